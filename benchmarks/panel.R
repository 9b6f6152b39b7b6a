# Rscript panel.R FAMILY DATA.bin ROWS. Prints the seconds for 11 calls, then the slopes on all rows.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages({library(glmnet); library(survival)})
d <- matrix(readBin(arguments[2], "double", file.size(arguments[2]) / 8), as.integer(arguments[3]))
x <- d[, -(1:3)]
cox <- arguments[1] == "cox"
y <- if (cox) Surv(d[, 3], d[, 2]) else d[, 1]
set.seed(1)
folds <- sample(rep_len(1:10, nrow(x)))
took <- system.time(for (fold in 1:11) {
  rows <- folds != fold
  fit <- cv.glmnet(x[rows, ], y[rows], family = if (cox) "cox" else "binomial", nfolds = 5,
                   nlambda = 40, lambda.min.ratio = 0.02, penalty.factor = c(0, rep(1, ncol(x) - 1)))
})[["elapsed"]]
cat(took, tail(as.numeric(coef(fit, s = "lambda.min")), ncol(x)))
