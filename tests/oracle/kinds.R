# Writes kinds.json: several classes, grades, matched sets, strata and late entry. From the repository's root:
#   Rscript tests/oracle/kinds.R
suppressMessages({library(glmnet); library(survival); library(MASS); library(nnet); library(sandwich)})
set.seed(23)
n <- 150
x <- round(matrix(rnorm(n * 6), n) + 0.5 * rnorm(n), 3) * rep(c(1, 2, 1, 0.5, 1, 3), each = n) + 2
wide <- round(matrix(rnorm(30 * 60), 30), 2)
gumbel <- function(rows, count) -log(-log(matrix(runif(rows * count), rows)))
classes <- max.col(cbind(0, x[, 1] - 2, (x[, 2] - 2) / 2, 2 - x[, 3]) + gumbel(n, 4)) - 1
wide_classes <- max.col(2 * wide[, 1:3] + gumbel(30, 3)) - 1
folds <- rep(1:5, length.out = n)
subject <- rep(1:50, 3)

grouped <- function(x, y, alpha, factor = rep(1, ncol(x))) {
  fit <- function(f, ...) f(x, y, family = "multinomial", type.multinomial = "grouped", alpha = alpha,
                            penalty.factor = factor, control = list(thresh = 1e-16, maxit = 1e8), ...)
  lambdas <- suppressWarnings(fit(glmnet))$lambda[seq(1, 55, 6)]
  cv <- suppressWarnings(fit(cv.glmnet, lambda = lambdas, foldid = folds[seq_along(y)]))
  list(alpha = alpha, factor = factor, lambdas = lambdas, cv_mean = cv$cvm, intercept = unname(cv$glmnet.fit$a0),
       coef = unname(lapply(cv$glmnet.fit$beta, function(each) unname(as.matrix(each)))))
}
wald <- function(fit, variance = vcov(fit)) list(coef = unname(coef(fit)), errors = unname(sqrt(diag(variance))))
nominal <- multinom(classes ~ x[, 1:3], trace = FALSE, reltol = 1e-16, maxit = 1000, Hess = TRUE)

grade <- findInterval(x[, 1] - x[, 2] / 3 + rlogis(n), c(0, 1.2, 2.5))
graded <- function(terms) polr(factor(grade) ~ x[, terms], Hess = TRUE, control = list(reltol = 1e-16, maxit = 1000))
odds <- graded(1:3)

sets <- rep(1:50, rep(c(2, 3, 4), length.out = 50) + c(1, rep(0, 49)))
pull <- x[, 1] - x[, 3] / 2 + gumbel(n, 1)
case <- as.numeric(pull == ave(pull, sets, FUN = max))

stratum <- rep(1:3, c(70, 50, 30))[sample(n)]
entry <- round(runif(n, 0, 1.5) * rbinom(n, 1, 0.7), 1)
ends <- cbind(runif(n, 0, 4), rexp(n, stratum * 0.3 * exp(0.7 * (x[, 1] - 2))), rexp(n, 0.3))
time <- round(entry + ceiling(apply(ends, 1, min) * 10) / 10, 1)
status <- max.col(-ends) - 1
d <- data.frame(a = x[, 1], b = x[, 2], c = x[, 3], stratum, entry, time, event = status == 1, y = Surv(time, factor(status, 0:2)))
timed <- function(formula, ties) {
  fit <- coxph(formula, d, ties = ties, eps = 1e-12, toler.chol = 1e-14, model = TRUE)
  c(wald(fit), list(ties = ties, alone = wald(coxph(update(formula, . ~ . - b - c), d, ties = ties)),
    robust = unname(sqrt(diag(vcov(coxph(formula, d, ties = ties, cluster = subject))))), c_index = concordance(fit)$concordance,
    risks = 1 - as.vector(summary(survfit(fit, d[1:6, ]), times = 2)$surv), drift = unname(cox.zph(fit)$table[, "chisq"])))
}
long <- finegray(y ~ a + b + c + strata(stratum) + stratum, d, etype = "1")

jsonlite::write_json(list(
  versions = c(list(R = R.version.string), sapply(c("glmnet", "survival", "MASS", "nnet", "sandwich"), function(p) as.character(packageVersion(p)), simplify = FALSE)),
  x = x, wide = wide, folds = folds, subject = subject, classes = classes, wide_classes = wide_classes,
  paths = list(grouped(x, classes, 1), grouped(x, classes, 0.4, c(0, 1, 1, 2, 1, 1)), grouped(wide, wide_classes, 1)),
  nominal = c(wald(nominal), list(predicted = unname(fitted(nominal)[1:4, ]))),
  grade = grade, odds = c(wald(odds), list(cuts = unname(odds$zeta), predicted = unname(fitted(odds)[1:4, ]), alone = wald(graded(1)),
    robust = unname(sqrt(diag(vcovCL(odds, subject, cadjust = FALSE)))), c_index = concordance(grade ~ odds$lp)$concordance)),
  sets = sets, case = case, conditional = c(wald(clogit(case ~ x[, 1:3] + strata(sets))), list(alone = wald(clogit(case ~ x[, 1] + strata(sets))))),
  stratum = stratum, entry = entry, time = time, status = status,
  strata = timed(Surv(time, event) ~ a + b + c + strata(stratum), "efron"),
  late = timed(Surv(entry, time, event) ~ a + b + c, "efron"),
  both = timed(Surv(entry, time, event) ~ a + b + c + strata(stratum), "breslow"),
  incidence = 1 - summary(survfit(Surv(entry, time, event) ~ 1, d), times = 2)$surv,
  competing = wald(coxph(Surv(fgstart, fgstop, fgstatus) ~ a + b + c + strata(stratum), long, weights = fgwt, robust = FALSE))
), "tests/oracle/kinds.json", digits = I(10), auto_unbox = TRUE)
