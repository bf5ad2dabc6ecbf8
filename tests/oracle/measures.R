# Writes measures.json: fixed predictions, and R's measures of them. From the repository's root:
#   Rscript tests/oracle/measures.R
suppressMessages({ library(pROC); library(sandwich) })
set.seed(1)
tight <- glm.control(epsilon = 1e-14, maxit = 200)
n <- 240
subject <- rep(1:80, each = 3)
signal <- rnorm(80)[subject] + rnorm(n, sd = 0.6)
y <- rbinom(n, 1, plogis(signal - 0.7))
curve <- function(y, eta) roc(y, eta, levels = 0:1, direction = "<")
normal <- function(fit, term, covariance) {
  unname(coef(fit)[term] + c(0, -1, 1) * qnorm(0.975) * sqrt(covariance[term, term]))
}
robust <- function(fit, term) normal(fit, term, vcovHC(fit, "HC0"))
clustered <- function(fit, term, by) normal(fit, term, vcovCL(fit, by, type = "HC0", cadjust = FALSE))
wilson <- function(right, total) c(right / total, prop.test(right, total, correct = FALSE)$conf.int)

binary <- function(eta, threshold = 0.3) {
  r <- curve(y, eta)
  positive <- plogis(eta) >= threshold
  cells <- table(positive, y)
  sloped <- glm(y ~ eta, binomial, control = tight)
  list(
    eta = eta, threshold = threshold, auc = as.numeric(ci.auc(r, method = "delong"))[c(2, 1, 3)],
    sensitivity_at_specificity = coords(r, 0.9, input = "specificity", ret = "sensitivity")[[1]],
    youden = coords(r, "best", ret = "threshold")[[1]][1], brier = mean((y - plogis(eta))^2),
    calibration_slope = robust(sloped, 2), clustered_slope = clustered(sloped, 2, subject),
    calibration_intercept = robust(glm(y ~ offset(eta), binomial, control = tight), 1),
    sensitivity = wilson(cells[2, 2], sum(y)), specificity = wilson(cells[1, 1], sum(1 - y)),
    ppv = wilson(cells[2, 2], sum(positive)), npv = wilson(cells[1, 1], sum(!positive)),
    accuracy = wilson(sum(diag(cells)), n),
    net_benefit = (cells[2, 2] - cells[2, 1] * threshold / (1 - threshold)) / n
  )
}

etas <- round(replicate(2, 1.4 * signal - 0.4 + rnorm(n, sd = 0.5)), 4)
folds <- replicate(2, sample(rep(0:4, n / 5)))
stacked <- glm(rep(y, 2) ~ c(etas), binomial, control = tight)
amount <- round(3 + signal + rnorm(n), 4)
guess <- 3 + etas[, 1] / 2

jsonlite::write_json(list(
  versions = list(R = R.version.string, pROC = as.character(packageVersion("pROC")),
                  sandwich = as.character(packageVersion("sandwich"))),
  y = y, subject = subject, binary = list(distinct = binary(etas[, 1]), tied = binary(round(etas[, 2]))),
  folded = list(
    eta = t(etas), folds = t(folds), calibration_slope = clustered(stacked, 2, rep(1:n, 2))
  ),
  continuous = list(
    y = amount, eta = guess, r2 = 1 - sum((amount - guess)^2) / deviance(lm(amount ~ 1)),
    rmse = sqrt(mean((amount - guess)^2)), calibration_slope = robust(lm(amount ~ guess), 2),
    mean_error = robust(lm(amount ~ offset(guess)), 1)
  )
), "tests/oracle/measures.json", digits = I(12), auto_unbox = TRUE)
