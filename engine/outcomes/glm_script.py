"""A generalised linear model, in R."""

from engine.cohort.target import Target
from engine.export.script import FitsInR

_LASSO = """\
fit <- glmnet::glmnet(x, data$y, family = "{family}", lambda = lambda * mean(factors),
                      penalty.factor = factors, thresh = 1e-20, maxit = 1e7)
b <- as.numeric(fit$beta)
"""


def glm_fits(target: Target) -> FitsInR:
    family = target.family_name
    return FitsInR({"y": target.y}, _LASSO.format(family=family), f"glm(data$y ~ x, family = {family})")
