# Writes survival.json: what the survival package says of simulated times to event. From the repository's root:
#   Rscript tests/oracle/survival.R
library(survival)
tight <- coxph.control(eps = 1e-11, iter.max = 100)

set.seed(2)
n <- 120
x <- round(matrix(rnorm(n * 4), n) + rnorm(n) / 2, 1)
x[, 4] <- as.numeric(x[, 4] > 0.3)
eta <- drop(x %*% c(0.8, -0.5, 0, 0.5))
# The third column acts early only, so that its hazards are not proportional.
early <- rexp(n, exp(eta + 1.5 * x[, 3]))
exact <- ifelse(early < 0.4, early, 0.4 + rexp(n, exp(eta - x[, 3])))
censoring <- pmin(rexp(n, 0.4), 2)
subject <- sample(50, n, replace = TRUE)
times <- list(distinct = round(pmin(exact, censoring), 6), tied = ceiling(4 * pmin(exact, censoring)) / 4)
event <- as.numeric(exact <= censoring)
horizon <- 0.75
# Predictions with many ties of their own, as log cumulative hazards by the horizon.
score <- round(eta - 0.4, 1)
risk <- 1 - exp(-exp(score))

answer <- function(name, ties) {
  time <- times[[name]]
  y <- Surv(time, event)
  alone <- function(j, ...) coxph(y ~ x[, j], ties = ties, control = tight, ...)
  fit <- coxph(y ~ x[, 1] + x[, c(2, 4)] + x[, 3], ties = ties, control = tight)
  curve <- survfit(y ~ 1, conf.type = "log-log")
  steps <- summary(curve)
  # Just after the horizon for events, and just before it for censoring.
  weights <- rttright(Surv(time + 1e-4 * (1 - event), event) ~ 1, times = horizon + 5e-5, renorm = FALSE)
  case <- time <= horizon & event == 1
  pairs <- outer(weights * case, weights * !case)
  slope <- coxph(y ~ score, robust = TRUE, control = tight)
  never <- as.numeric(event == 0 & seq_len(n) %% 4 == 0)
  endless <- suppressWarnings(coxph(y ~ never, ties = ties, control = tight))
  drop_at <- function(b) 2 * (endless$loglik[2] - coxph(y ~ offset(b * never), ties = ties)$loglik) - qchisq(0.95, 1)
  list(
    times = name, ties = ties,
    slope = sapply(1:4, function(j) unname(coef(alone(j)))),
    error = sapply(1:4, function(j) sqrt(vcov(alone(j))[1])),
    robust_error = sapply(1:4, function(j) sqrt(vcov(coxph(y ~ x[, j], ties = ties, control = tight, cluster = subject))[1])),
    endless_p = pchisq(2 * diff(endless$loglik), 1, lower.tail = FALSE),
    endless_high = uniroot(drop_at, c(-10, 0), tol = 1e-10)$root,
    drift = unname(cox.zph(fit)$table),
    model_risk = 1 - as.vector(summary(survfit(coxph(y ~ ., data.frame(x), ties = ties, control = tight), data.frame(x)), times = horizon)$surv),
    curve = list(times = steps$time, survival = steps$surv, low = steps$lower, high = steps$upper, at_risk = steps$n.risk),
    follow_up = unname(quantile(survfit(Surv(time, 1 - event) ~ 1), 0.5, conf.int = FALSE)),
    c_index = concordance(y ~ score, reverse = TRUE)$concordance,
    c_error = sqrt(concordance(y ~ score, reverse = TRUE)$var),
    auc = sum(pairs * (sign(outer(score, score, "-")) + 1) / 2) / sum(pairs),
    brier = sum(weights * (case - risk)^2) / sum(weights),
    calibration_slope = unname(c(coef(slope), confint(slope))),
    observed_to_expected = (1 - summary(curve, times = horizon)$surv) / mean(risk)
  )
}
grid <- expand.grid(name = names(times), ties = c("efron", "breslow"), stringsAsFactors = FALSE)
jsonlite::write_json(list(
  versions = list(R = R.version.string, survival = as.character(packageVersion("survival"))),
  x = x, times = times, event = event, subject = subject, score = score, horizon = horizon,
  cases = unname(do.call(Map, c(answer, grid)))
), "tests/oracle/survival.json", digits = I(12), auto_unbox = TRUE)
