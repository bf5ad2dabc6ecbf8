"""The recipe in the appendix of Araveeporn (2021), which all four of its methods follow.

Lambda comes from a least-squares cross-validation without the adaptive weights, even for a binary outcome, and
the weights come from a least-squares lasso chosen by BIC, on the predictors' own scale.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.errors import Refusal
from engine.methods.fit import Fit
from engine.runtime.arrays import Floats
from engine.solver.family import family_named
from engine.solver.path import PathSolver, automatic_ending, automatic_lambdas, lambdas_down_to
from engine.solver.penalty import elastic_net, glmnet_factor
from engine.solver.sample import Sample
from engine.solver.standardise import standardise
from engine.text.numbers import significant
from engine.tuning.context import Context
from engine.tuning.cross_validation import Fixed, Search, bic, tune


def fit_as_araveeporn(
    sample: Sample, context: Context, alpha: float, weigh: Callable[[Floats], Floats] | None = None
) -> Fit:
    """`weigh` turns the first step's coefficients into penalty factors."""
    if not sample.family.is_plain:
        raise Refusal(
            "Araveeporn's recipe is for a binary or a continuous outcome; switch off “As published”."
        )
    job, linear = context.job, replace(sample, family=family_named("gaussian"))
    search = Search(Fixed(elastic_net(linear, alpha)))
    lam = tune(linear, search, context.stage(0, 0.9, "least squares")).curve.lambda_min
    factor = None
    if weigh is not None:
        data, lasso = standardise(linear), elastic_net(linear)
        lambdas = automatic_lambdas(data, lasso, job)
        path = PathSolver(data, lasso, lambdas, job, ending=automatic_ending(data)).advance().path()
        first = path.model(int(bic(path, linear).argmin())).coef
        factor = glmnet_factor(np.where(sample.forced, 0.0, weigh(first)))
    data, penalty = standardise(sample, precise=True), elastic_net(sample, alpha, factor=factor)
    lambdas = lambdas_down_to(lam, automatic_lambdas(data, penalty, job)[0])
    note = f"λ = {significant(lam, 3)} was tuned by least squares, without any adaptive weights."
    return Fit(PathSolver(data, penalty, lambdas, job).advance().path().model(-1), notes=(note,))
