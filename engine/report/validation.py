"""How well a model predicts: in nested validation, or in an external cohort."""

import math

import numpy as np
from scipy.special import logit

from engine.arrays import Floats, Indices
from engine.recipe import Validation
from engine.report.section import Block, Paragraph, Section
from engine.report.table import Field
from engine.report.tuning import CHOICE_LABELS
from engine.report.validation_measures import (
    calibration_cautions,
    confusion_table,
    measures_table,
    percent,
    performance_sentences,
    threshold_estimates,
    threshold_table,
)
from engine.report.validation_methods import gain, method_blocks, series_of, unvalidated_sentences
from engine.report.validation_plots import (
    Series,
    calibration_figure,
    decision_figure,
    observed_figure,
    roc_figure,
    threshold_figure,
)
from engine.results import MethodResult, Results
from engine.solver.model import Model
from engine.validation.measures import assess, headline_score
from engine.validation.performance import Estimate, Predictions
from engine.validation.record import HeldOut
from engine.validation.thresholds import confusion
from engine.wording import counted

_FEW_EXTERNAL = 100
_FEWEST_EXTERNAL = 3


def validation_section(results: Results, method_id: str | None = None) -> Section:
    """One method in full, the primary one unless another is named, and then all side by side."""
    return Section("Validation", (*_one_method(results, method_id), *method_blocks(results)))


def validation_sheets(results: Results) -> tuple[Section, ...]:
    side_by_side = tuple(method_blocks(results))
    first = Section("Validation", tuple(_one_method(results, None)))
    return (first, Section("Validation by method", side_by_side)) if side_by_side else (first,)


def validation_figures(results: Results, method_id: str) -> dict[str, float | str | None]:
    """For JSON. An interval's ends add `_low` and `_high` to the name; what cannot be estimated is None."""
    held_out, model = results.held_out(method_id), results.methods[method_id].model
    if held_out is None or model is None:
        return {"problem": results.why_not_validated(method_id)}
    performance = held_out.performance
    estimates = dict(performance.estimates)
    numbers = {f"apparent_{performance.headline}": apparent_score(results, model)}
    if performance.curves is not None:
        estimates |= threshold_estimates(results.confusion(held_out))
        numbers["threshold"] = results.threshold(model)
    if results.covariates_held_out is not None:
        estimates["gain_over_covariates"] = gain(results, held_out, results.covariates_held_out)
    flat = {name: end for key, estimate in estimates.items() for name, end in _ends(key, estimate).items()}
    return {key: value if math.isfinite(value) else None for key, value in (flat | numbers).items()}


def apparent_score(results: Results, model: Model) -> float:
    return headline_score(results.cohort.family, results.apparent(model))


def design_sentence(results: Results) -> str:
    """What was done, as a methods section would say it."""
    assert results.validation is not None
    repeats, folds = len(results.validation.folds), results.validation.fold_count
    repeated = f", repeated {repeats} times" * (repeats > 1)
    few = " (the study is too small for more folds)" * (folds < results.recipe.validation.folds)
    together = " Each subject's rows stayed together." * (results.cohort.subjects is not None)
    return (
        f"Performance was estimated by nested {folds}-fold cross-validation{repeated}{few}. Preprocessing, "
        f"tuning and selection were done anew in each training set, and tested on the rows held out.{together}"
    )


def external_section(
    family: str,
    y: Floats,
    linear_predictor: Floats,
    threshold: float | None,
    *,
    subjects: Indices | None = None,
    specificity: float = Validation().specificity,
) -> Section:
    """One fixed model on new rows that all have an outcome. `threshold` is a risk, for a binary outcome."""
    title, is_binary = "External validation", family == "binomial"
    predictions = Predictions(np.asarray(y, float), np.asarray(linear_predictor, float)[None], subjects)
    rows, events = len(y), int(np.count_nonzero(y))
    if rows < _FEWEST_EXTERNAL or np.ptp(predictions.y) == 0:
        reason = f"that needs at least {_FEWEST_EXTERNAL} rows whose outcomes are not all the same"
        return Section(title, (Paragraph(f"The model cannot be tested here: {reason}.", caution=True),))
    performance = assess(family, predictions, Validation(specificity=specificity))
    cohort = counted(rows, "row") + f", {events:,} with the event" * is_binary
    cautions = calibration_cautions(performance)
    if (min(events, rows - events) if is_binary else rows) < _FEW_EXTERNAL:
        needed = f"{_FEW_EXTERNAL} subjects" + " with the event and as many without" * is_binary
        cautions.append(f"The figures are imprecise: an external validation should have at least {needed}.")
    blocks: list[Block] = [
        Paragraph(
            f"In the new cohort ({cohort}), {performance_sentences(performance)}", "How well it predicts"
        ),
        *(Paragraph(text, caution=True) for text in cautions),
        measures_table("Performance in the new cohort", "Value", performance, specificity, ""),
    ]
    series, source = Series("Model", "accent", performance), "The new cohort."
    if not is_binary:
        return Section(title, (*blocks, observed_figure(series, source, predictions, "outcome")))
    assert threshold is not None
    counts = confusion(predictions, float(logit(threshold)))
    blocks += [
        roc_figure([series], source, counts),
        calibration_figure(series, source),
        decision_figure([series], source),
        threshold_figure(series, source, threshold, movable=False),
        threshold_table(counts, threshold, "The threshold is the model's own, and was not chosen here."),
        confusion_table(counts, "event", "no event"),
    ]
    return Section(title, tuple(blocks))


def _ends(key: str, estimate: Estimate) -> dict[str, float]:
    interval = {} if math.isnan(estimate.low) else {f"{key}_low": estimate.low, f"{key}_high": estimate.high}
    return {key: estimate.value, **interval}


def _one_method(results: Results, method_id: str | None) -> list[Block]:
    if not results.finished:
        return [Paragraph("Validation starts when the methods have finished.")]
    result, model = next(
        (each for each in results.finished if each[0].method.id == method_id), results.finished[0]
    )
    cautions: list[Block] = [Paragraph(text, caution=True) for text in unvalidated_sentences(results)]
    held_out = results.held_out(result.method.id)
    if held_out is None:
        return cautions
    cohort, performance, settings = results.cohort, held_out.performance, results.recipe.validation
    name = result.method.name + (f" ({CHOICE_LABELS[result.choice]})" if result.choice else "")
    apparent = assess(cohort.family, results.apparent(model), settings).estimates
    beside = Field(
        "Apparent",
        [_without_noise(apparent[key].value, estimate) for key, estimate in performance.estimates.items()],
        "number",
        "On the rows that the model was fitted to, which flatters it.",
    )
    footnote = "Report the validated figures. Apparent ones are from the rows that the model was fitted to."
    if performance.curves is not None and settings.prevalence is not None:
        footnote += " Calibration and the Brier score are at the study's own prevalence."
    blocks: list[Block] = [
        Paragraph(design_sentence(results), "How it was validated"),
        *cautions,
        measures_table(
            f"{name}: performance", "Validated", performance, settings.specificity, footnote, beside
        ),
    ]
    if performance.curves is not None:
        return blocks + _binary_blocks(results, result, model, held_out)
    series, source = series_of(results, [(result, held_out)])[0], f"{result.method.name}, on held-out rows."
    return [*blocks, observed_figure(series, source, results.predictions(held_out), cohort.outcome)]


def _without_noise(value: float, beside: Estimate) -> float:
    """A fit's errors average to zero on its own rows, but for rounding."""
    return 0.0 if abs(value) < 1e-5 * (beside.high - beside.low) else value


def _binary_blocks(results: Results, result: MethodResult, model: Model, held_out: HeldOut) -> list[Block]:
    series, source = series_of(results, [(result, held_out)]), f"{result.method.name}, on held-out rows."
    counts, threshold, repeats = results.confusion(held_out), results.threshold(model), len(held_out.eta)
    averaged = f" Counts are means of the {repeats} repeats, rounded." * (repeats > 1)
    return [
        roc_figure(series, f"{source} The folds' curves are averaged.", counts),
        calibration_figure(series[0], source),
        decision_figure(series, source),
        threshold_figure(series[0], source, threshold, movable=True),
        threshold_table(counts, threshold, _threshold_footnote(results)),
        confusion_table(
            counts, results.cohort.event or "", results.cohort.reference or "", source + averaged
        ),
    ]


def _threshold_footnote(results: Results) -> str:
    settings = results.recipe.validation
    aim = {
        "prevalence": "its prevalence",
        "youden": "the risk with the highest sensitivity plus specificity",
        "specificity": f"the risk that gave {percent(settings.specificity)} specificity",
    }[settings.threshold]
    sentence = f"On held-out rows. Each training set chose its own threshold: {aim}."
    if results.moved_threshold is not None:
        sentence = (
            "On held-out rows. The threshold was set by hand; if these figures guided it, they flatter it."
        )
    if settings.prevalence is None:
        return f"{sentence} Predictive values hold only where the event is as common as in this study."
    return f"{sentence} Risks, predictive values and accuracy are for a prevalence of {percent(settings.prevalence)}."
