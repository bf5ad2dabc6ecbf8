# Writes glmnet.json: tightly converged cv.glmnet on real data. From the repository's root:
#   Rscript tests/oracle/glmnet.R
library(glmnet)

read_case <- function(path, outcome, event = NULL) {
  table <- read.csv(path, check.names = FALSE)
  y <- table[[outcome]]
  predictors <- table[names(table) != outcome]
  list(x = as.matrix(Filter(is.numeric, predictors)), y = if (is.null(event)) y else as.numeric(y == event),
       family = if (is.null(event)) "gaussian" else "binomial")
}
data <- list(
  alzheimer = read_case("resources/examples/alzheimer.csv", "Class", "Impaired"),
  wisconsin = read_case("resources/examples/wisconsin.csv", "diagnosis", "malignant"),
  efron = read_case("resources/examples/efron.csv", "progression"),
  golub = read_case("../shared/data/golub_leukemia.csv.gz", "leukemia_type", "AML")
)

answer <- function(name, alpha, uneven = FALSE) {
  case <- data[[name]]
  n <- nrow(case$x)
  p <- ncol(case$x)
  factor <- if (uneven) rep_len(c(0, 1, 2, 0.5, 3, 1, Inf), p) else rep(1, p)
  weights <- if (uneven) rep_len(c(1, 2, 0.5), n) else rep(1, n)
  folds <- (rank(case$y, ties.method = "first") - 1) %% 10 + 1
  shared <- list(x = case$x, y = case$y, family = case$family, alpha = alpha, weights = weights,
                 penalty.factor = factor, control = list(thresh = 1e-18, maxit = 1e8))
  lambdas <- do.call(glmnet, shared)$lambda
  cv <- do.call(cv.glmnet, c(shared, list(lambda = lambdas, foldid = folds)))
  model <- function(lambda) {
    b <- as.numeric(coef(cv, s = lambda))
    list(intercept = b[1], columns = I(which(b[-1] != 0) - 1), values = I(b[-1][b[-1] != 0]))
  }
  list(data = name, alpha = alpha, uneven = uneven, lambdas = cv$lambda, cv_mean = cv$cvm, cv_se = cv$cvsd,
       lambda_min = cv$lambda.min, lambda_1se = cv$lambda.1se, min = model(cv$lambda.min),
       `1se` = model(cv$lambda.1se))
}

cases <- c(
  lapply(names(data), answer, alpha = 1),
  lapply(names(data), answer, alpha = 0.5),
  lapply(c("wisconsin", "efron"), answer, alpha = 0),
  lapply(c("wisconsin", "efron"), answer, alpha = 0.7, uneven = TRUE)
)
versions <- list(R = R.version.string, glmnet = as.character(packageVersion("glmnet")))
jsonlite::write_json(list(versions = versions, cases = cases), "tests/oracle/glmnet.json", digits = I(12), auto_unbox = TRUE)
