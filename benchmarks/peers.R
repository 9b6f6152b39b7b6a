# Times one piece of work in R: Rscript peers.R WORK DATA.csv. Prints the best of its runs.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages({
  library(survival); library(prodlim); library(Hmisc); library(rms); library(pROC); library(riskRegression)
})
d <- as.data.frame(data.table::fread(arguments[2]))
old <- "x0 + x1 + x2 + x3"
new <- paste(old, "+ x4")

refits <- function(fit, outcome, ...) {
  for (terms in c(old, new)) {
    validate(fit(as.formula(paste(outcome, "~", terms)), data = d, x = TRUE, y = TRUE, ...), B = 200)
  }
}

imputed_refits <- function() {
  names <- paste0("x", 0:9)
  sets <- mice::mice(d[c("y", names)], m = 20, printFlag = FALSE)
  for (set in mice::complete(sets, "all")) {
    for (terms in list(names[-10], names)) {
      validate(lrm(reformulate(terms, "y"), data = set, x = TRUE, y = TRUE), B = 200)
    }
  }
}

study <- function(n) {
  x <- cbind(1, rnorm(n), rnorm(n))
  y <- rbinom(n, 1, plogis(x %*% c(-2.6, log(8) / 2, log(1.5) / 2)))
  small <- glm.fit(x[, 1:2], y, family = binomial())$fitted.values
  large <- glm.fit(x, y, family = binomial())$fitted.values
  roc.test(roc(y, small, quiet = TRUE), roc(y, large, quiet = TRUE))
  improveProb(small, large, y)
}

work <- switch(arguments[1],
  delong = function() {
    Score(list(old = d$old, new = d$new), y ~ 1, data = d, metrics = "auc", null.model = FALSE)
  },
  improve_prob = function() improveProb(d$old, d$new, d$y),
  harrell = function() concordancefit(Surv(d$time, d$died), d$new, reverse = TRUE),
  rcorrp_1 = function() rcorrp.cens(d$old, d$new, Surv(d$time, d$died), method = 1),
  rcorrp_2 = function() rcorrp.cens(d$old, d$new, Surv(d$time, d$died), method = 2),
  censored = function() {
    Score(list(old = d$old, new = d$new), Hist(time, died) ~ 1, data = d, times = 1,
          null.model = FALSE, cens.model = "km")
  },
  logistic = function() refits(lrm, "y"),
  cox = function() refits(cph, "Surv(time, died)"),
  fine_gray = function() cmprsk::crr(d$first, d$cause, d[paste0("x", 0:9)], variance = FALSE),
  imputed = imputed_refits,
  power = function() for (i in 1:1000) study(5000),
  screen = function() {
    for (name in grep("^prot_", names(d), value = TRUE)) {
      coxph(as.formula(paste("Surv(time, died) ~", old, "+", name)), data = d)
    }
  }
)
seconds <- system.time(work())[["elapsed"]]
# After the warm-up, quick work is run five more times and slow work once, unless it is very slow.
for (run in seq_len(if (seconds < 1) 5 else if (seconds < 10) 1 else 0)) {
  seconds <- min(seconds, system.time(work())[["elapsed"]])
}
cat(seconds, "\n")
