# Writes competing.json: Fine and Gray's model and the cumulative incidence, with tied times. From the repository's root:
#   Rscript tests/oracle/competing.R
library(survival)
set.seed(17)
n <- 160
d <- data.frame(a = round(rnorm(n), 3), b = round(rnorm(n, 5, 2), 3), c = rbinom(n, 1, 0.4))
ends <- cbind(runif(n, 0, 4), rexp(n, 0.5 * exp(0.8 * d$a - 0.5 * d$c)), rexp(n, 0.5 * exp(0.3 * (d$b - 5))))
status <- max.col(-ends) - 1
horizon <- 1.5

answers <- function(time, ties) {
  d$y <- Surv(time, factor(status, 0:2))
  long <- finegray(y ~ a + b + c, d, etype = "1")
  fit <- coxph(Surv(fgstart, fgstop, fgstatus) ~ a + b + c, long, weights = fgwt, ties = ties, robust = FALSE, model = TRUE,
               eps = 1e-12, toler.chol = 1e-14)
  incidence <- summary(survfit(y ~ 1, d), times = c(0.5, horizon, 2.5))
  alone <- coxph(Surv(fgstart, fgstop, fgstatus) ~ a, long, weights = fgwt, ties = ties, robust = FALSE)
  list(time = time, ties = ties, coef = unname(coef(fit)), intervals = unname(confint(fit)), alone = unname(confint(alone)),
       risks = 1 - as.vector(summary(survfit(fit, d[1:5, 1:3]), times = horizon)$surv),
       incidence = incidence$pstate[, 2], errors = incidence$std.err[, 2],
       weights = as.vector(rttright(y ~ 1, d, times = horizon)) * n)
}
exact <- round(apply(ends, 1, min), 6)
coarse <- ceiling(exact * 4) / 4 + 0.01
jsonlite::write_json(list(
  versions = list(R = R.version.string, survival = as.character(packageVersion("survival"))),
  x = unname(as.matrix(d)), status = status, horizon = horizon,
  cases = list(answers(exact, "efron"), answers(coarse, "efron"), answers(coarse, "breslow"))
), "tests/oracle/competing.json", digits = I(10), auto_unbox = TRUE)
