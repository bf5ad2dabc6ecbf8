# Writes cox.json: Cox paths from glmnet and fits from survival. From the repository's root:
#   Rscript tests/oracle/cox.R
library(glmnet)
library(survival)
tight <- list(thresh = 1e-14, maxit = 1e7)

set.seed(1)
x <- round(matrix(rnorm(150 * 12), 150) + rnorm(150), 2)
time <- ceiling(3 * pmin(rexp(150, exp(x[, 1:3] %*% c(0.8, -0.6, 0.4))), 2))
tied <- list(x = x, time = time, event = as.numeric(runif(150) < 0.75))

# The rows with no gaps, and the columns that hold numbers.
table <- na.omit(read.csv("../shared/data/mayo_pbc.csv", na.strings = ""))
predictors <- Filter(is.numeric, table[setdiff(names(table), c("time", "death", "id"))])
data <- list(tied = tied, pbc = list(x = as.matrix(predictors), time = table$time, event = table$death))

answer <- function(name, ties, alpha) {
  case <- data[[name]]
  y <- Surv(case$time, case$event)
  folds <- (rank(case$event, ties.method = "first") - 1) %% 5 + 1
  shared <- list(x = case$x, y = y, family = "cox", alpha = alpha, cox.ties = ties, control = tight)
  path <- do.call(glmnet, shared)
  cv <- do.call(cv.glmnet, c(shared, list(lambda = path$lambda, foldid = folds)))
  fit <- coxph(y ~ case$x, ties = ties, control = coxph.control(eps = 1e-11))
  baseline <- basehaz(fit, centered = FALSE)
  steps <- MASS::stepAIC(coxph(y ~ ., data.frame(unname(case$x)), ties = ties), direction = "both", trace = 0)
  list(data = name, ties = ties, alpha = alpha, lambdas = path$lambda, coef = unname(t(as.matrix(path$beta))),
       cv_mean = cv$cvm, cv_se = cv$cvsd, lambda_min = cv$lambda.min, lambda_1se = cv$lambda.1se,
       unpenalised = unname(coef(fit)), hazard = baseline$hazard[baseline$time %in% case$time[case$event == 1]],
       stepwise = as.integer(sub("X", "", names(coef(steps)))) - 1)
}
grid <- expand.grid(name = names(data), ties = c("efron", "breslow"), alpha = c(1, 0.5), stringsAsFactors = FALSE)
packages <- c("glmnet", "survival", "MASS")
jsonlite::write_json(list(
  versions = c(list(R = R.version.string), sapply(packages, function(p) as.character(packageVersion(p)), simplify = FALSE)),
  tied = tied, cases = unname(do.call(Map, c(answer, grid)))
), "tests/oracle/cox.json", digits = I(10), auto_unbox = TRUE)
