# Standard errors under estimated poverty lines. Run in this folder: Rscript answers.R
suppressMessages({library(laeken); library(survey)})
set.seed(1)
cluster <- rep(1:150, each = 10)
stratum <- cluster %% 2L
households <- data.frame(
  stratum, cluster,
  weight = round(runif(150, 50, 200))[cluster],
  income = round(1000 * exp(0.4 * rnorm(150)[cluster] + 0.55 * rnorm(1500) + 0.2 * stratum), 2)
)
jsonlite::write_json(households, "households.json", dataframe = "columns")

at_risk <- arpr("income", weights = "weight", data = households)
at_risk <- variance(
  "income", weights = "weight", design = "stratum", cluster = "cluster", data = households,
  indicator = at_risk, bootType = "naive", R = 5000, seed = 1
)

# laeken has no gap or severity of Foster, Greer and Thorbecke, so survey replicates those.
design <- svydesign(~cluster, strata = ~stratum, weights = ~weight, data = households)
replicates <- as.svrepdesign(design, type = "subbootstrap", replicates = 5000)
depth <- withReplicates(replicates, function(w, data) {
  gap <- pmax(1 - data$income / (0.6 * weightedMedian(data$income, w)), 0)
  100 * c(weighted.mean(gap, w), weighted.mean(gap^2, w))
})

pair <- function(estimate, se) list(estimate = unname(estimate), se = unname(se))
answers <- list(
  rate = pair(at_risk$value, sqrt(at_risk$var)),
  gap = pair(coef(depth)[1], SE(depth)[1]),
  severity = pair(coef(depth)[2], SE(depth)[2])
)
jsonlite::write_json(answers, "answers.json", auto_unbox = TRUE, digits = 8, pretty = TRUE)
