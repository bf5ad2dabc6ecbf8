"""The final model of a method that only names its markers."""

import numpy as np

from engine.methods.evidence import Evidence
from engine.methods.fit import Fit
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.model import Model, lengths
from engine.solver.path import PathSolver, lambdas_down_to
from engine.solver.penalty import Penalty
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
    estimable = likelihood.independent(np.arange(likelihood.variables))
    notes, strata = [], "" if sample.family.strata(sample.y) is None else ", or the sets compared within,"
    if redundant := len(variables) - len(likelihood.terms(estimable)):
        notes.append(
            f"The final fit leaves out {redundant} of the terms, which the others{strata} determine exactly."
        )
    maximum = likelihood.maximise(estimable)
    model = likelihood.model(estimable, maximum.beta)
    if not maximum.exists:
        model, note = sample.family.fit_separated(likelihood, estimable) or _weakly_ridged(likelihood)
        notes.append(note)
    return Fit(model.among(variables, sample.variables), None, evidence, tuple(notes), is_shrunk=False)


def _weakly_ridged(likelihood: Likelihood) -> tuple[Model, str]:
    data = likelihood.data
    ridge = Penalty(np.zeros(data.sample.variables), np.ones(data.sample.variables))
    solver = PathSolver(data, ridge, lambdas_down_to(1 / data.sample.size, 1), likelihood.job)
    note = "The selected markers predict some or all outcomes perfectly, so the final fit has a weak ridge penalty."
    return solver.advance().path().model(-1), note


def with_refitted_intercept(sample: Sample, coef: Floats, job: Job) -> Model:
    variables = np.flatnonzero(lengths(coef, 1))
    likelihood = Likelihood(standardise(sample.only(variables), precise=True), job)
    own, model = (
        np.arange(likelihood.variables),
        Model(sample.family, np.zeros((1, *sample.family.lines)), coef[variables]),
    )
    beta = likelihood.data.beta_of(model)[own]
    fitted = likelihood.maximise(likelihood.intercept, offset=beta @ likelihood.lines(own))
    everything = np.append(own, fitted.variables)
    return likelihood.model(everything, np.append(beta, fitted.beta)).among(variables, sample.variables)
