"""Any method, fitted so that it compares rows within their batches.

Each batch's case mix joins the fit as one more unpenalised variable, which leaves the markers nothing to gain
from telling batches apart. It is then taken out again, since a new subject has no such batch.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.methods.evidence import Agreement, Confidence, Evidence, Frequencies, RankedScores, WaldTests
from engine.methods.fit import Fit
from engine.solver.model import Calibration, Model, Path
from engine.solver.sample import Sample
from engine.tuning.context import Context


def within_batches(fit: Callable[[Sample, Context], Fit], sample: Sample, context: Context) -> Fit:
    """The plain fit, where the sample's batches do not follow the outcome."""
    if sample.case_mix is None:
        return fit(sample, context)
    mix = np.atleast_2d(sample.case_mix.T)
    compared = sample.take(~np.isnan(mix[0, sample.rows]))
    if len(mix := mix[np.ptp(mix[:, compared.rows], axis=1) > 0]):
        compared = compared.adjusted_for(np.nan_to_num(mix))
    found = fit(compared, context.showing(lambda partial: _narrowed(partial, sample.variables)))
    return _recentred(_narrowed(found, sample.variables), sample)


def _narrowed(fit: Fit, count: int) -> Fit:
    """Of the first `count` variables."""
    return replace(
        fit,
        model=fit.model and _model(fit.model, count),
        curve=fit.curve and replace(fit.curve, path=_path(fit.curve.path, count)),
        evidence=tuple(_evidence(each, count) for each in fit.evidence),
        sizes=tuple(_model(each, count) for each in fit.sizes),
    )


def _model(model: Model, count: int) -> Model:
    return replace(model, coef=model.coef[:count], calibration=_calibration(model.calibration, count))


def _path(path: Path, count: int) -> Path:
    kept = path.variables < count
    return replace(
        path,
        variables=path.variables[kept],
        values=path.values[:, kept],
        centre=path.centre[:count],
        scale=path.scale[:count],
        calibration=_calibration(path.calibration, count),
    )


def _calibration(calibration: Calibration | None, count: int) -> Calibration | None:
    return calibration and replace(calibration, slopes=calibration.slopes[:, :count])


def _evidence(evidence: Evidence, count: int) -> Evidence:
    if isinstance(evidence, Frequencies):
        return replace(evidence, shares=evidence.shares[:count])
    if isinstance(evidence, RankedScores):
        return replace(evidence, scores=evidence.scores[:count], kept=evidence.kept[:count])
    if isinstance(evidence, Confidence):
        intervals = None if evidence.intervals is None else evidence.intervals[:, :count]
        return replace(evidence, probabilities=evidence.probabilities[:count], intervals=intervals)
    if isinstance(evidence, WaldTests):
        return WaldTests(evidence.intervals[:, :count], evidence.p[:count])
    if isinstance(evidence, Agreement) and evidence.uncorrected is not None:
        return replace(evidence, uncorrected=_model(evidence.uncorrected, count))
    return evidence


def _recentred(fit: Fit, sample: Sample) -> Fit:
    """With the intercepts at which the mean prediction is right for the study as a whole."""
    if fit.model is None or not sample.family.has_intercept:
        return fit

    def recentred(model: Model) -> Model:
        eta = model.linear_predictor(sample.columns.T)[None, sample.rows]
        return model.shifted(sample.family.intercept_shifts(sample.y, eta))

    fit = replace(fit, model=recentred(fit.model), sizes=tuple(map(recentred, fit.sizes)))
    if fit.curve is None:
        return fit
    path = fit.curve.path
    intercept = path.intercept + sample.family.intercept_shifts(sample.y, path.linear_predictors(sample))
    return replace(fit, curve=replace(fit.curve, path=replace(path, intercept=intercept)))
