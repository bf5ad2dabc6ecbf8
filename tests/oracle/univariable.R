# Writes univariable.json: simulated data, and one regression for each column. From the repository's root:
#   Rscript tests/oracle/univariable.R
library(sandwich)
set.seed(1)
tight <- glm.control(epsilon = 1e-14, maxit = 200)

n <- 90
subject <- sample(c(1:40, sample(40, n - 40, replace = TRUE)))
own <- matrix(rnorm(120), 40)[subject, ]
x <- round(data.frame(stable = own[, 1], mixed = own[, 2] + rnorm(n), noise = runif(n) * 50,
                      flag = rbinom(n, 1, 0.4)), 3)
x$stage <- sample(c("a", "b", "c"), n, replace = TRUE, prob = c(0.5, 0.25, 0.25))
signal <- x$stable - 0.6 * x$mixed + (x$stage == "c") + own[, 3]
outcomes <- list(binary = rbinom(n, 1, plogis(signal)), continuous = round(signal + rnorm(n), 3))

one <- function(values, y, family, cluster = NULL) {
  fit <- if (family == "binary") glm(y ~ values, binomial, control = tight) else lm(y ~ values)
  if (is.null(cluster)) {
    limits <- if (family == "binary") confint.default(fit) else confint(fit)
    return(unname(c(coef(fit)[2], limits[2, ], coef(summary(fit))[2, 4])))
  }
  error <- sqrt(vcovCL(fit, cluster = cluster)[2, 2])
  freedom <- length(unique(cluster)) - 1
  slope <- unname(coef(fit)[2])
  c(slope, slope + qt(c(0.025, 0.975), freedom) * error, 2 * pt(-abs(slope / error), freedom))
}
with_q <- function(rows) unname(cbind(rows, p.adjust(rows[, 4], "BH")))
each <- function(family, cluster = NULL) {
  y <- outcomes[[family]]
  levels <- lapply(c("b", "c"), function(level) {
    pair <- x$stage %in% c("a", level)
    one(as.numeric(x$stage[pair] == level), y[pair], family, cluster[pair])
  })
  with_q(do.call(rbind, c(lapply(x[1:4], one, y, family, cluster), levels)))
}

# Profile likelihood from its definition, by searches in one dimension; with Firth's penalty for an indicator.
profiled <- function(values, y) {
  firth <- length(unique(values)) == 2
  height <- function(a, b) {
    eta <- a + b * values
    penalty <- if (firth) determinant(crossprod(cbind(1, values) * sqrt(dlogis(eta))))$modulus / 2 else 0
    sum(plogis(eta * (2 * y - 1), log.p = TRUE)) + max(-1e6, penalty)
  }
  peak <- function(f, reach) optimize(f, c(-reach, reach), maximum = TRUE, tol = 1e-11)
  profile <- function(b) peak(function(a) height(a, b), 8 + abs(b))$objective
  outwards <- sign(cor(values, y))
  ends <- tapply(values * outwards, y, range)
  infinite <- !firth && ends[[1]][2] <= ends[[2]][1]
  reach <- if (firth) 15 else 2000
  top <- if (infinite) list(maximum = outwards * reach, objective = profile(outwards * reach)) else peak(profile, reach)
  gap <- function(b) 2 * (top$objective - profile(b)) - qchisq(0.95, 1)
  limit <- function(end) uniroot(gap, sort(c(top$maximum, end)), tol = 1e-9)$root
  far <- if (infinite) outwards * Inf else limit(outwards * reach)
  c(if (infinite) far else top$maximum, sort(c(limit(0), far)),
    pchisq(2 * (top$objective - profile(0)), 1, lower.tail = FALSE))
}
y <- rep(0:1, c(18, 12))
apart <- c(seq(-2, -0.3, length.out = 18), seq(0.3, 2, length.out = 12))
separated <- round(data.frame(
  apart = apart, falling = -apart, touching = pmax(0, c(rep(0, 22), 1:8 / 4)),
  carrier = rep(0:1, c(25, 5)), copy = y, outlier = replace(apart, 30, 5000), nearly = replace(apart, 18, 0.36)
), 3)

cases <- list(
  binary = each("binary"), continuous = each("continuous"),
  binary_clustered = each("binary", subject), continuous_clustered = each("continuous", subject)
)
alzheimer <- read.csv("resources/examples/alzheimer.csv", check.names = FALSE)
impaired <- as.numeric(alzheimer$Class == "Impaired")
jsonlite::write_json(list(
  versions = list(R = R.version.string, sandwich = as.character(packageVersion("sandwich"))),
  columns = c("slope", "low", "high", "p", "q"),
  x = as.list(x), subject = subject, outcomes = outcomes, cases = cases,
  separated = list(x = as.list(separated), y = y, profiled = lapply(separated, profiled, y),
                   wald_p = lapply(separated, function(v) suppressWarnings(one(v, y, "binary"))[4])),
  alzheimer = with_q(t(sapply(Filter(is.numeric, alzheimer), one, impaired, "binary")))
), "tests/oracle/univariable.json", digits = I(10), auto_unbox = TRUE)
