# Times psych on a CSV of 0/1 items. Usage: Rscript tetrachoric.R DATA.csv ANSWER.json
suppressMessages({library(data.table); library(psych); library(jsonlite)})
paths <- commandArgs(TRUE)
x <- as.matrix(fread(paths[1]))
seconds <- system.time(first <- eigen(tetrachoric(x, correct = 0, smooth = FALSE)$rho)$vectors[, 1])[["elapsed"]]
write_json(list(seconds = seconds, weights = abs(first)), paths[2], auto_unbox = TRUE, digits = 10)
