# The work of benchmarks/surveys.py in R: five methods, five folds and the full fit, and a
# bootstrap of held-out BPAC alone. Usage: Rscript study.R DATA.csv ANSWER.json
suppressMessages({library(data.table); library(leaps); library(quantreg); library(jsonlite)})
paths <- commandArgs(TRUE)
d <- as.data.frame(fread(paths[1]))
d$y <- log(d$consumption / 1000); d$poor <- as.numeric(d$y < 0); d$w <- d$weight / mean(d$weight)
items <- setdiff(names(d), c("hhid", "region", "cluster", "weight", "consumption", "y", "poor", "w"))

bpac <- function(poor, chosen, w) 100 * (sum(w * poor * chosen) - abs(sum(w * chosen) - sum(w * poor))) / sum(w * poor)
best_cut <- function(score, poor, w) {
  o <- order(score)
  at <- which.max(cumsum((w * poor)[o]) - abs(cumsum(w[o]) - sum(w * poor)))
  mean(score[o][at + 0:1])
}
ten <- function(d, target) {
  found <- regsubsets(as.matrix(d[items]), d[[target]], weights = d$w, nvmax = 10, method = "forward")
  items[summary(found)$which[10, -1]]
}
best_quantile <- function(d, x) {  # bisection over percentiles, as povspec searches
  fit <- function(p) rq(reformulate(x, "y"), p / 100, d, weights = w, method = "fn")
  low <- 1; high <- 99; tried <- list()
  while (high - low > 1) {
    p <- (low + high) %/% 2
    tried[[length(tried) + 1]] <- q <- fit(p)
    if (sum(d$w * (predict(q, d) < 0)) > sum(d$w * d$poor)) low <- p else high <- p
  }
  tried[[which.max(sapply(tried, function(q) bpac(d$poor, predict(q, d) < 0, d$w)))]]
}
train <- function(d) {
  a <- ten(d, "y"); b <- ten(d, "poor")
  ols <- lm(reformulate(a, "y"), d, weights = w)
  lpm <- lm(reformulate(b, "poor"), d, weights = w)
  probit <- glm(reformulate(b, "poor"), quasibinomial("probit"), d, weights = w)
  q <- best_quantile(d, a)
  pc <- prcomp(d[a], scale. = TRUE); way <- sign(cor(pc$x[, 1], d$y))
  scores <- list(ols = function(n) predict(ols, n), lpm = function(n) -predict(lpm, n),
                 probit = function(n) -predict(probit, n), quantile = function(n) predict(q, n),
                 pca = function(n) way * predict(pc, n)[, 1])
  cuts <- sapply(scores, function(s) best_cut(s(d), d$poor, d$w)); cuts["quantile"] <- 0
  list(select = function(n) sapply(names(scores), function(m) scores[[m]](n) < cuts[m]),
       r_squared = c(summary(ols)$r.squared, summary(lpm)$r.squared))
}

set.seed(1)
clusters <- unique(d[c("region", "cluster")]); own <- match(d$cluster, clusters$cluster)
fold <- sample(rep_len(1:5, nrow(clusters)))[own]
chosen <- matrix(FALSE, nrow(d), 5)
for (k in 1:5) chosen[fold == k, ] <- train(d[fold != k, ])$select(d[fold == k, ])
whole <- train(d)
strata <- split(seq_len(nrow(clusters)), clusters$region)
replicates <- replicate(1000, {
  times <- numeric(nrow(clusters))
  for (s in strata) times[s] <- tabulate(sample(length(s), length(s) - 1, TRUE), length(s)) * length(s) / (length(s) - 1)
  w <- d$w * times[own]
  sapply(1:5, function(m) bpac(d$poor, chosen[, m], w))
})
write_json(list(r_squared = whole$r_squared, in_sample = apply(whole$select(d), 2, bpac, poor = d$poor, w = d$w),
                intervals = apply(replicates, 1, quantile, c(0.025, 0.975))), paths[2], digits = 10)
