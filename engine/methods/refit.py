"""The final model of a method that only names its markers."""

import numpy as np

from engine.methods.evidence import Evidence
from engine.methods.fit import Fit
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.solver.standardise import standardise
from engine.solver.unpenalised import Likelihood

PANEL_PRIOR_SD = 1.0


def with_forced(sample: Sample, selected: Indices) -> Indices:
    return np.union1d(sample.whole(selected), np.flatnonzero(sample.forced)).astype(np.intp)


def panel_model(sample: Sample, selected: Indices, job: Job) -> Model:
    """With a light ridge, which keeps a few strong markers from fitting a small study perfectly."""
    variables = with_forced(sample, selected)
    likelihood = Likelihood(standardise(sample.only(variables), precise=True), job, PANEL_PRIOR_SD)
    estimable = np.union1d(likelihood.independent(likelihood.always), np.flatnonzero(likelihood.ridge))
    return likelihood.model(estimable, likelihood.maximise(estimable).beta).among(variables, sample.variables)


def refit(sample: Sample, selected: Indices, job: Job, *evidence: Evidence) -> Fit:
    """Without a penalty, on these variables' markers and the always-included ones."""
    variables = with_forced(sample, selected)
    likelihood = Likelihood(standardise(sample.only(variables), precise=True), job)
    estimable = likelihood.independent(np.arange(len(variables)))
    notes = []
    if redundant := len(variables) - np.count_nonzero(estimable < len(variables)):
        notes.append(
            f"The final fit leaves out {redundant} of the terms, which the others determine exactly."
        )
    maximum = likelihood.maximise(estimable)
    model = likelihood.model(estimable, maximum.beta)
    if not maximum.exists:
        model, note = sample.family.fit_separated(likelihood, estimable)
        notes.append(note)
    return Fit(model.among(variables, sample.variables), None, evidence, tuple(notes), is_shrunk=False)


def with_refitted_intercept(sample: Sample, coef: Floats, job: Job) -> Model:
    variables = np.flatnonzero(coef)
    data = standardise(sample.only(variables), precise=True)
    likelihood, beta = Likelihood(data, job), coef[variables] * data.scale / data.response.scale
    fitted = likelihood.maximise(likelihood.intercept, offset=beta @ data.Z[:-1])
    everything = np.append(np.arange(len(variables)), fitted.variables)
    return likelihood.model(everything, np.append(beta, fitted.beta)).among(variables, sample.variables)
