"""The lasso corrected for measurement error (Vasquez et al. 2019).

For a continuous outcome the error's covariance is taken out of the Gram matrix:

    G = Z'Z / n - (share of rows without a gold standard) * S

The other outcomes have no such correction of the loss, and use regression calibration.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.methods.evidence import Agreement
from engine.methods.fit import Fit, tuned_fit
from engine.methods.measurement import EIGENVALUE_FLOOR, Errors, align, floored, regression_calibration
from engine.methods.method import LARGEST_SQUARE, Method, Options
from engine.methods.papers import PAPERS
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.runtime.options import Option
from engine.solver.family import Family
from engine.solver.model import Calibration, Model, Path
from engine.solver.penalty import Penalty, elastic_net
from engine.solver.sample import Sample
from engine.solver.standardise import Standardised, standardise
from engine.tuning.context import Context
from engine.tuning.cross_validation import Fixed, Search

_UNCORRECTED_SHARE = 0.3


def _error_in_gram(errors: Errors, learned_on: Indices, rows: Indices, scale: Floats) -> Floats:
    correction = np.zeros((len(scale), len(scale)))
    remaining = errors.covariance(learned_on) * errors.remaining_share(rows)
    correction[np.ix_(errors.variables, errors.variables)] = remaining
    return correction / np.outer(scale, scale)


def _corrected_search(errors: Errors, corrects_loss: bool) -> Search:
    def penalties(data: Standardised, job: Job) -> Callable[[None], Penalty]:
        gram, rows = data.correlations(), data.sample.rows
        corrected, _ = floored(gram - _error_in_gram(errors, rows, rows, data.scale), EIGENVALUE_FLOOR)
        return lambda setting: elastic_net(data.sample, quadratic=(corrected - gram) / 2)

    def corrected_loss(path: Path, training: Sample, held_out: Sample) -> Floats:
        Z = (held_out.values(np.arange(held_out.variables)) - path.centre[:, None]) / path.scale[:, None]
        gram = Z @ Z.T / held_out.size
        # Unclipped, a fold could reward coefficients without bound.
        clipped, _ = floored(gram - _error_in_gram(errors, training.rows, held_out.rows, path.scale), 0.0)
        beta = path.dense() * path.scale
        plain = held_out.family.deviance(held_out.y, held_out.weights, path.linear_predictors(held_out))
        return plain + np.sum(beta @ (clipped - gram) * beta, axis=1)

    # The corrected loss can pass through zero, which is no sign of a perfect fit.
    return Search(penalties, end="never", scorer=corrected_loss if corrects_loss else None)


def _with_columns(sample: Sample, variables: Indices, values: Floats) -> Sample:
    columns = sample.columns.copy()
    columns[variables] = values
    return replace(sample, columns=columns)


def _predicting_through(fit: Fit, calibration: Calibration) -> Fit:
    assert fit.model is not None and fit.curve is not None
    curve = replace(fit.curve, path=replace(fit.curve.path, calibration=calibration))
    return replace(fit, model=replace(fit.model, calibration=calibration), curve=curve)


def fit_corrected_lasso(sample: Sample, options: Options, context: Context) -> Fit:
    assert sample.remeasured is not None
    errors = align(
        sample,
        sample.remeasured,
        replicates=options["second"] == "replicate",
        rescale=options["as_published"] is None,
        diagonal=options["covariance"] == "diagonal",
    )
    lasso = Search(Fixed(elastic_net(sample)))
    combined = _with_columns(sample, errors.variables, errors.combined)
    if not options["correct"]:
        note = "Second measurements were put in, but nothing was corrected."
        return tuned_fit(combined, lasso, context).noting(note)

    uncorrected = None
    if context.is_shown:
        stage = context.stage(0, _UNCORRECTED_SHARE, "uncorrected")
        plain = replace(stage, tuning=context.tuning, polish="chosen")
        uncorrected, context = tuned_fit(sample, lasso, plain).model, context.rest(_UNCORRECTED_SHARE)
    calibration, was_floored = regression_calibration(sample, errors)
    if sample.family.is_least_squares:
        fit = tuned_fit(combined, _corrected_search(errors, options["cv_loss"] == "corrected"), context)
        data = standardise(combined)
        gram = data.correlations() - _error_in_gram(errors, sample.rows, sample.rows, data.scale)
        was_floored = floored(gram, EIGENVALUE_FLOOR)[1]
    else:
        true_values = calibration.true_values(sample.columns.T, errors.second.T).T
        fit = tuned_fit(_with_columns(sample, errors.variables, true_values), lasso, context)
    fit = replace(_predicting_through(fit, calibration), evidence=(_agreement(sample, errors, uncorrected),))
    if not was_floored:
        return fit
    return fit.noting(
        "The errors are as large as what tells some predictors apart, so the corrected covariance was not "
        f"positive definite; its eigenvalues were raised to {EIGENVALUE_FLOOR}. Read the effects with caution."
    )


def _agreement(sample: Sample, errors: Errors, uncorrected: Model | None) -> Agreement:
    differences = sample.values(errors.variables) - errors.second[:, sample.rows]
    paired = [difference[~np.isnan(difference)] for difference in differences]
    moments = [(d.mean(), d.std(ddof=1)) if len(d) > 1 else (np.nan, np.nan) for d in paired]
    bias, spread = np.transpose(moments)
    variance = errors.covariance(sample.rows).diagonal()
    reliability = 1 - variance / np.maximum(errors.first[:, sample.rows].var(axis=1, ddof=1), 1e-300)
    pairs = np.array([len(difference) for difference in paired])
    return Agreement(errors.variables, pairs, bias, spread, errors.slope, variance, reliability, uncorrected)


def _describe(options: Options, family: Family) -> str:
    source = "replicates" if options["second"] == "replicate" else "gold-standard measurements"
    if not options["correct"]:
        return f"Markers were selected by the lasso, with {source} put in where they were available."
    correction = (
        f"subtracting it from the Gram matrix, and tuned on the {options['cv_loss']} held-out error"
        if family.is_least_squares
        else "regression calibration"
    )
    return (
        f"Markers were selected by the lasso, corrected for a {options['covariance']} covariance of measurement "
        f"errors (estimated from {source}, or given) by {correction}."
    )


CORRECTED_LASSO = Method(
    id="corrected-lasso",
    name="Corrected lasso",
    advice="When some markers were measured again, by a better assay or in replicate: it undoes the "
    "weakening of effects by measurement error.",
    citation=PAPERS["vasquez2019"].citation,
    colour="series-10",
    fit=fit_corrected_lasso,
    describe=_describe,
    paths=lambda options, folds: 3 * (folds + 1),
    published={"vasquez2019": {"cv_loss": "plain", "covariance": "full"}},
    most_predictors=LARGEST_SQUARE,
    needs_remeasured=True,
    own_options=(
        Option(
            "second",
            "The second measurement is",
            "A gold standard is taken to have no error; a replicate has as much as the first measurement.",
            "gold",
            choices=(("gold", "A gold standard"), ("replicate", "A replicate")),
        ),
        Option(
            "cv_loss",
            "Tune for",
            "For a continuous outcome. The plain error selects almost no false markers, but shrinks the effects.",
            "corrected",
            choices=(
                ("corrected", "Accurate effects (corrected error)"),
                ("plain", "Fewest false positives (plain error)"),
            ),
        ),
        Option(
            "covariance",
            "Errors of different markers",
            "Choose correlated if the markers share a source of error, such as one dilution, and pairs are many.",
            "diagonal",
            choices=(("diagonal", "Independent"), ("full", "Correlated")),
        ),
        Option(
            "correct",
            "Correct for the error",
            "Switch it off to see what putting in the second measurements does alone.",
            True,
        ),
    ),
)
