# Writes panels.json: ordinary regressions, stepwise with a factor, and one marker's ROC curve. From the repository's root:
#   Rscript tests/oracle/panels.R
library(survival)
set.seed(16)
n <- 150
subject <- rep(1:50, 3)
d <- data.frame(a = round(rnorm(n) + rnorm(50)[subject], 3), b = round(rnorm(n, 5, 2), 3), c = round(rnorm(n), 3),
                f = factor(sample(1:4, n, TRUE)), g = factor(sample(1:3, n, TRUE)))
signal <- 0.7 * d$a - 0.3 * d$b + 1.2 * (d$f == 3) + rnorm(50)[subject] / 2
y <- list(gaussian = round(signal + rnorm(n), 3), binomial = rbinom(n, 1, plogis(signal + 1)),
          cox = cbind(ceiling(4 * rexp(n, exp(signal))), rbinom(n, 1, 0.75)))

regression <- function(family) {
  d$y <- if (family == "cox") Surv(y$cox[, 1], y$cox[, 2]) else y[[family]]
  fit <- switch(family, gaussian = lm(y ~ a + b + c + f + g, d), cox = coxph(y ~ a + b + c + f + g, d, model = TRUE),
                binomial = glm(y ~ a + b + c + f + g, binomial, d, epsilon = 1e-12))
  terms <- names(coef(fit)) != "(Intercept)"
  sandwich <- if (family == "cox") vcov(coxph(y ~ a + b + c + f + g, d, cluster = subject)) else
    sandwich::vcovCL(fit, subject, type = "HC0", cadjust = FALSE)
  table <- summary(fit)$coefficients
  list(coef = unname(coef(fit)[terms]), p = unname(table[terms, ncol(table)]),
       intervals = unname((if (family == "binomial") confint.default else confint)(fit)[terms, ]),
       sandwich = unname(sqrt(diag(sandwich))[terms]),
       stepwise = attr(terms(MASS::stepAIC(fit, trace = 0)), "term.labels"))
}

marker <- replace(round(exp(-d$a), 2), 1:20, NA)
curve <- pROC::roc(y$binomial, marker, quiet = TRUE)
points <- pROC::coords(curve, "all")
best <- points[points$specificity >= 0.9, ]
best <- best[which.max(best$sensitivity + best$specificity / 1000), ]

packages <- c("survival", "sandwich", "MASS", "pROC")
jsonlite::write_json(list(
  versions = c(list(R = R.version.string), sapply(packages, function(p) as.character(packageVersion(p)), simplify = FALSE)),
  x = unname(model.matrix(~ a + b + c + f + g, d)[, -1]), groups = c("a", "b", "c", "f", "f", "f", "g", "g"),
  subject = subject, y = y, fits = sapply(names(y), regression, simplify = FALSE),
  marker = list(values = marker, auc = as.numeric(curve$auc), sensitivity = best$sensitivity)
), "tests/oracle/panels.json", digits = I(10), auto_unbox = TRUE, na = "null")
