# Times quantreg on a CSV of y, w and the columns. Usage: Rscript quantile.R DATA.csv ANSWER.json
suppressMessages({library(data.table); library(quantreg); library(jsonlite)})
paths <- commandArgs(TRUE)
d <- as.matrix(fread(paths[1])); y <- d[, 1]; w <- d[, 2]; x <- cbind(1, d[, -(1:2)])
loss <- function(tau, method) {
  r <- y - x %*% suppressWarnings(rq.fit(x * w, y * w, tau, method))$coefficients
  weighted.mean(r * (tau - (r < 0)), w)
}
least <- function(times, work) min(replicate(times, system.time(work())[["elapsed"]]))
taus <- seq(0.12, 0.69, 0.03)
write_json(list(fn = least(3, function() loss(0.3, "fn")), pfn = least(5, function() loss(0.3, "pfn")),
                twenty = system.time(losses <- sapply(taus, loss, "pfn"))[["elapsed"]],
                loss = loss(0.3, "fn"), losses = losses), paths[2], auto_unbox = TRUE, digits = 12)
