# Writes methods.json: the selection methods, built from R's own packages. From the repository's root:
#   Rscript tests/oracle/methods.R
library(glmnet)
library(survival)
tight <- list(thresh = 1e-16, maxit = 1e7)

efron <- read.csv("resources/examples/efron.csv")
alzheimer <- read.csv("resources/examples/alzheimer.csv", check.names = FALSE)
markers <- as.matrix(Filter(is.numeric, alzheimer))
impaired <- as.numeric(alzheimer$Class == "Impaired")
data <- list(
  efron = list(x = as.matrix(efron[names(efron) != "progression"]), y = efron$progression, family = "gaussian"),
  few = list(x = markers[, 1:15], y = impaired, family = "binomial"),
  many = list(x = markers[, 1:40], y = impaired, family = "binomial")
)
sd_n <- function(x) apply(x, 2, function(v) sqrt(mean((v - mean(v))^2)))
folds_of <- function(y) (rank(y, ties.method = "first") - 1) %% 5 + 1

# glmnet rescales penalty factors, and so lambda is scaled the other way.
weighted <- function(x, y, family, weights, lambdas) {
  total <- sum(ifelse(is.finite(weights), weights, 1))
  glmnet(x, y, family, penalty.factor = weights, lambda = lambdas * total / length(weights), control = tight)
}
loss <- function(family, y, eta) {
  if (family == "gaussian") return(colMeans((y - eta)^2))
  p <- pmin(pmax(plogis(eta), 1e-5), 1 - 1e-5)
  -2 * colMeans(y * log(p) + (1 - y) * log(1 - p))
}

# The first estimate comes from each training set, or once from all rows.
adaptive <- function(name, start, gamma, once = FALSE) {
  case <- data[[name]]
  folds <- folds_of(case$y)
  alpha <- c(mle = NA, ridge = 0, lasso = 1)[[start]]
  if (start != "mle") {
    grid <- glmnet(case$x, case$y, case$family, alpha = alpha)$lambda
    first_lambda <- cv.glmnet(case$x, case$y, family = case$family, alpha = alpha, lambda = grid, foldid = folds,
                              control = tight)$lambda.min
  }
  weights_from <- function(rows) {
    x <- case$x[rows, ]
    y <- case$y[rows]
    b <- if (start == "mle") coef(glm(y ~ x, family = case$family))
         else coef(glmnet(x, y, case$family, alpha = alpha, lambda = first_lambda, control = tight))[, 1]
    abs(b[-1] * sd_n(x) / if (case$family == "gaussian") sd_n(cbind(y)) else 1)^-gamma
  }
  all <- weights_from(TRUE)
  largest <- max(abs(crossprod(scale(case$x, scale = sd_n(case$x)), case$y)) / length(case$y) / all)
  lambdas <- largest * 1e-4^(0:59 / 99)
  losses <- sapply(1:5, function(fold) {
    rows <- folds != fold
    fit <- weighted(case$x[rows, ], case$y[rows], case$family, if (once) all else weights_from(rows), lambdas)
    loss(case$family, case$y[!rows], predict(fit, case$x[!rows, ]))
  })
  list(data = name, start = start, gamma = gamma, once = once, lambdas = lambdas,
       cv_mean = as.numeric(losses %*% tabulate(folds) / length(folds)),
       coef = unname(t(as.matrix(weighted(case$x, case$y, case$family, all, lambdas)$beta))[c(10, 30, 50), ]))
}

araveeporn <- function(alpha, gamma) {
  x <- data$many$x
  y <- data$many$y
  grid <- glmnet(x, y, alpha = alpha)$lambda
  folds <- folds_of(y)
  lambda <- cv.glmnet(x, y, alpha = alpha, lambda = grid, foldid = folds, control = tight)$lambda.min
  first <- glmnet(x, y, control = tight)
  bic <- length(y) * log(colMeans((y - predict(first, x))^2)) + first$df * log(length(y))
  factor <- (abs(first$beta[, which.min(bic)]) + (alpha < 1) / length(y))^-gamma
  fit <- glmnet(x, y, "binomial", alpha = alpha, lambda = lambda, penalty.factor = factor, control = tight)
  list(alpha = alpha, gamma = gamma, coef = as.numeric(fit$beta))
}

stepwise <- function(name, forced = integer()) {
  case <- data[[name]]
  frame <- data.frame(y = case$y, unname(case$x))
  fit <- MASS::stepAIC(glm(y ~ ., case$family, frame), trace = 0,
                       scope = list(lower = reformulate(c("1", sprintf("X%d", forced + 1))), upper = ~.))
  list(data = name, forced = I(forced), selected = as.integer(sub("X", "", names(coef(fit))[-1])) - 1,
       coef = unname(coef(fit)))
}

settings <- expand.grid(p = c(30, 100, 3571), cutoff = c(0.6, 0.75, 0.9), PFER = c(1, 3), B = c(50, 200))
stability <- lapply(seq_len(nrow(settings)), function(k) {
  found <- do.call(stabs::stabsel_parameters, as.list(settings[k, ]))
  c(as.list(settings[k, ]), q = found$q, bound = found$PFER)
})
entry <- glmnet(data$many$x, data$many$y, "binomial", control = tight)$beta
first_five <- which(entry[, max(which(colSums(t(apply(entry != 0, 1, cummax))) <= 5))] != 0) - 1

bootstrap <- function(seed) {
  set.seed(seed)
  rows <- sort(sample(nrow(data$many$x), replace = TRUE))
  x <- data$many$x[rows, ]
  y <- data$many$y[rows]
  folds <- folds_of(data$many$y[unique(rows)])[match(rows, unique(rows))]
  cv <- cv.glmnet(x, y, family = "binomial", foldid = folds, lambda = glmnet(x, y, "binomial")$lambda, control = tight)
  list(counts = tabulate(rows, nrow(data$many$x)), coef = as.numeric(coef(cv, s = "lambda.min"))[-1])
}

packages <- c("glmnet", "MASS", "stabs")
jsonlite::write_json(list(
  versions = c(list(R = R.version.string), sapply(packages, function(p) as.character(packageVersion(p)), simplify = FALSE)),
  adaptive = list(adaptive("efron", "mle", 2), adaptive("few", "mle", 1), adaptive("many", "ridge", 0.5),
                  adaptive("many", "lasso", 1), adaptive("efron", "lasso", 1), adaptive("many", "mle", 1, once = TRUE),
                  adaptive("many", "lasso", 1, once = TRUE)),
  araveeporn = list(araveeporn(1, 0), araveeporn(0.5, 0), araveeporn(1, 1), araveeporn(0.5, 2)),
  stepwise = list(stepwise("efron"), stepwise("few"), stepwise("many"), stepwise("many", c(0, 5))),
  stability = stability, first_to_enter = unname(first_five), bootstrap = lapply(1:10, bootstrap)
), "tests/oracle/methods.json", digits = I(10), auto_unbox = TRUE)
