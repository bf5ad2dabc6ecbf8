"""95% intervals for a model's coefficients. Each is an array of two lines, the low ends and the high."""

import numpy as np
from scipy.special import stdtr, stdtrit

from engine.methods.correlates import correlates
from engine.methods.evidence import Confidence, WaldTests
from engine.methods.refit import PANEL_PRIOR_SD, with_forced
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.solver.standardise import standardise
from engine.solver.unpenalised import Likelihood

TAIL = 0.025
_Z = float(stdtrit(np.inf, 1 - TAIL))
# Wide enough that it hardly shrinks even a strong marker's effect.
_VAGUE_PRIOR_SD = 5.0
_MOST_HELD_FIXED = 100


def wald_errors(
    sample: Sample, model: Model, variables: Indices, job: Job, prior_sd: float = np.inf
) -> Floats:
    """With their degrees of freedom. At the model's own coefficients, as if it held these variables alone."""
    likelihood = Likelihood(standardise(sample.only(variables), precise=True), job, prior_sd)
    rows = np.append(np.arange(likelihood.variables), likelihood.intercept)
    others = np.setdiff1d(model.selected, variables)
    offset = sample.values(others).mean(axis=1) @ model.coef[others]
    few = Model(model.family, model.baseline + offset, model.coef[variables])
    found = likelihood.errors(rows, likelihood.data.beta_of(few)[rows])
    error, freedom = np.full((2, *model.effects.shape), np.nan)
    error[variables], freedom[variables] = found
    return np.array([error, freedom])


def wald_tests(model: Model, error: Floats, freedom: Floats) -> WaldTests:
    reach = np.multiply.outer([-1, 1], stdtrit(freedom, 1 - TAIL) * error)
    with np.errstate(divide="ignore", invalid="ignore"):
        return WaldTests(model.effects + reach, 2 * stdtr(freedom, -np.abs(model.effects / error)))


def averaged_intervals(
    sample: Sample, models: list[tuple[Indices, int]], probabilities: Floats, job: Job
) -> Floats:
    """Over models, each with how often it was drawn. An interval reaches zero unless its marker is all but sure."""
    intervals = _mixed(sample, models, job)
    # A weak marker that was left out lends its effect to a covariate that it resembles (Belloni et al. 2014).
    alike = (
        [others for others in correlates(sample, np.flatnonzero(sample.forced)) if len(others)]
        if sample.forced.any()
        else []
    )
    if alike:
        closest = np.concatenate(alike)[
            np.argsort(np.concatenate([np.arange(len(each)) for each in alike]), kind="stable")
        ]
        likeliest = np.union1d(
            np.flatnonzero(probabilities > 0.5), sample.whole(closest[: max(map(len, alike))])
        )
        intervals[:, sample.forced] = _covering(intervals, _mixed(sample, [(likeliest, 1)], job))[
            :, sample.forced
        ]
    unsure = probabilities < 1 - TAIL
    intervals[:, unsure] = _covering(intervals[:, unsure], 0 * intervals[:, unsure])
    return intervals


def _mixed(sample: Sample, models: list[tuple[Indices, int]], job: Job) -> Floats:
    used = with_forced(sample, np.concatenate([variables for variables, _ in models]))
    likelihood = Likelihood(standardise(sample.only(used), precise=True), job, _VAGUE_PRIOR_SD)
    always, classes = (
        likelihood.independent(likelihood.always),
        (sample.family.width,) * (sample.family.width > 1),
    )
    sums = np.zeros((3, len(used), *classes))
    for variables, count in models:
        rows = np.union1d(always, likelihood.of(used.searchsorted(variables[~sample.forced[variables]])))
        beta, terms = likelihood.maximise(rows).beta, likelihood.terms(rows)
        coef, (errors, freedom) = likelihood.model(rows, beta).effects, likelihood.errors(rows, beta)
        squares = coef**2 + (stdtrit(freedom, 1 - TAIL) / _Z * errors) ** 2
        sums[:, terms] += count * np.array([np.ones_like(coef), coef, squares])[:, terms]
    mean, square = sums[1:] / np.maximum(sums[0], 1)
    intervals = np.zeros((2, sample.variables, *classes))
    intervals[:, used] = mean + np.multiply.outer([-_Z, _Z], np.sqrt(np.maximum(square - mean**2, 0)))
    return intervals


def allowing_for_selection(sample: Sample, model: Model, confidence: Confidence, job: Job) -> Floats:
    """The averaged intervals, stretched over the model's own, so that each holds its estimate."""
    assert confidence.intervals is not None
    selected = model.selected
    strength = np.where(
        sample.forced[selected], np.inf, model.sizes[selected] * sample.values(selected).std(axis=1)
    )
    variables = np.sort(
        selected[np.argsort(-strength, kind="stable")[: _MOST_HELD_FIXED + sample.forced.sum()]]
    )
    return _covering(
        confidence.intervals,
        wald_tests(model, *wald_errors(sample, model, variables, job, PANEL_PRIOR_SD)).intervals,
    )


def _covering(first: Floats, second: Floats) -> Floats:
    return np.array([np.minimum(first[0], second[0]), np.maximum(first[1], second[1])])
