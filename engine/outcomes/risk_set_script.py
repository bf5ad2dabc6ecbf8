"""A partial likelihood, in R."""

from engine.export.script import FitsInR
from engine.runtime.arrays import Floats

_LASSO = """\
# Not every version of glmnet has Efron's rule for ties, so coxph gives the gradient and glmnet takes each step.
sds <- apply(x, 2, function(v) sqrt(mean((v - mean(v))^2)))
z <- scale(x, scale = sds)
b <- numeric(ncol(x))
for (step in 1:2000) {{
  eta <- drop(z %*% b)
  residual <- residuals(coxph({response} ~ offset(eta){strata}, data, ties = "{ties}", timefix = FALSE))
  w <- pmax(data$event - residual, 1e-9)
  fit <- glmnet::glmnet(z, eta + residual / w, weights = w, lambda = lambda * mean(factors) / mean(w),
                        penalty.factor = factors, standardize = FALSE, thresh = 1e-20, maxit = 1e7)
  moved <- max(abs(as.numeric(fit$beta) - b))
  b <- as.numeric(fit$beta)
  if (moved < 1e-9) break
}}
b <- b / sds
"""


def cox_fits(y: Floats, ties: str) -> FitsInR:
    outcome = dict(zip(("time", "event", "stratum", "entry"), y.T, strict=False))
    response = f"Surv({'entry, ' * ('entry' in outcome)}time, event)"
    strata = " + strata(stratum)" * ("stratum" in outcome)
    return FitsInR(
        outcome,
        _LASSO.format(response=response, strata=strata, ties=ties),
        f'coxph({response} ~ x{strata}, data, ties = "{ties}", timefix = FALSE)',
        "library(survival)\n",
    )
