"""How well a model predicts: in nested validation, or in an external cohort."""

import math
from itertools import chain

from engine.report.held_out import Calls, figure_parts
from engine.report.outcome import net_risks, prevalence_sentence
from engine.report.proportional_hazards import hazards_table
from engine.report.section import Block, Paragraph, Section
from engine.report.table import Field
from engine.report.tuning import CHOICE_LABELS
from engine.report.validation_measures import measure_format, measures_table, percent, threshold_estimates
from engine.report.validation_methods import (
    measured_at,
    method_blocks,
    series_of,
    stability_table,
    unvalidated_sentences,
    validated_methods,
)
from engine.results import MethodResult, Results
from engine.solver.model import Model
from engine.validation.measures import assess, headline_score
from engine.validation.performance import Estimate

_NO_THRESHOLD = (
    "There are no figures at a threshold, since the model, or that of many a training set, holds no marker."
)
_WITHIN_BATCHES = {
    "binomial": "As the batches differed in outcome, held-out rows were weighted so that both groups were spread "
    "alike over them, for the AUC, sensitivity and specificity.",
    "gaussian": "As the batches differed in outcome, accuracy was measured within them.",
    "cox": "As the batches differed in outcome, the C-index compared only rows of one batch.",
}


def validation_parts(results: Results, method_id: str | None = None) -> tuple[Section, ...]:
    """One method in full, the primary one unless another is named, and then all side by side."""
    parts = _one_method(results, method_id) | _all_methods(results)
    return tuple(Section(title, tuple(blocks)) for title, blocks in parts.items() if blocks)


def validation_sheets(results: Results) -> tuple[Section, ...]:
    sheets = {"Validation": _one_method(results, None), "Validation by method": _all_methods(results)}
    joined = (Section(title, tuple(chain(*parts.values()))) for title, parts in sheets.items())
    return tuple(section for section in joined if section.blocks)


def validation_figures(results: Results, method_id: str) -> dict[str, float | str | None]:
    """For JSON. An interval's ends add `_low` and `_high` to the name; what cannot be estimated is None."""
    held_out, model = results.held_out(method_id), results.methods[method_id].model
    if held_out is None or model is None:
        return {"problem": results.why_not_validated(method_id)}
    performance = held_out.performance
    estimates = dict(performance.estimates)
    numbers = {f"apparent_{performance.headline}": apparent_score(results, model)}
    if (counts := results.confusion(method_id)) is not None:
        estimates |= threshold_estimates(counts)
    if (threshold := results.threshold(method_id)) is not None:
        numbers["threshold"] = threshold
    if results.covariates_held_out is not None:
        estimates["gain_over_covariates"] = results.gain(held_out, results.covariates_held_out)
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
    within = "" if results.uneven_batches is None else f" {_WITHIN_BATCHES[results.cohort.family]}"
    return (
        f"Performance was estimated by nested {folds}-fold cross-validation{repeated}{few}. Preprocessing, "
        f"tuning and selection were done anew in each training set, and tested on the rows held out.{together}{within}"
    )


def _ends(key: str, estimate: Estimate) -> dict[str, float]:
    interval = {} if math.isnan(estimate.low) else {f"{key}_low": estimate.low, f"{key}_high": estimate.high}
    return {key: estimate.value, **interval}


def _all_methods(results: Results) -> dict[str, list[Block]]:
    methods = validated_methods(results)
    if not methods:
        return {}
    return {"All methods": method_blocks(results, methods), "Stability": [stability_table(results, methods)]}


def _one_method(results: Results, method_id: str | None) -> dict[str, list[Block]]:
    if not results.finished:
        return {"Performance": [Paragraph("Validation starts when the methods have finished.")]}
    result, model = next(
        (each for each in results.finished if each[0].method.id == method_id), results.finished[0]
    )
    hazards: list[Block] = [hazards_table(results, model)] if results.cohort.family == "cox" else []
    return _held_out_parts(results, result, model) | {"Proportional hazards": hazards}


def _held_out_parts(results: Results, result: MethodResult, model: Model) -> dict[str, list[Block]]:
    cautions: list[Block] = [Paragraph(text, caution=True) for text in unvalidated_sentences(results)]
    held_out = results.held_out(result.method.id)
    if held_out is None:
        return {"Performance": cautions}
    cohort, performance, settings = results.cohort, held_out.performance, results.recipe.validation
    name = result.method.name + (f" ({CHOICE_LABELS[result.choice]})" if result.choice else "")
    apparent = assess(cohort.family, results.apparent(model), settings).estimates
    beside = Field(
        "Apparent",
        [_without_noise(apparent[key].value, estimate) for key, estimate in performance.estimates.items()],
        measure_format(*apparent),
        "On the rows that the model was fitted to, which flatters it.",
    )
    footnote = "Apparent figures are from the rows that the model was fitted to, and tend to flatter it."
    if results.target_prevalence is not None:
        footnote += " Calibration and the Brier score are at the study's own prevalence."
    blocks: list[Block] = [
        Paragraph(design_sentence(results), "How it was validated"),
        *cautions,
        *(Paragraph(text, caution=True) for text in [net_risks(cohort)] if text),
        measures_table(
            f"{name}: performance", "Validated", performance, measured_at(results), footnote, beside
        ),
    ]
    id, source = result.method.id, f"{result.method.name}, on held-out rows."
    threshold, counts, calls = results.threshold(id), results.confusion(id), None
    if threshold is not None and counts is not None:
        calls = Calls(threshold, counts, _threshold_footnote(results, id), results.target_prevalence)
    elif cohort.events is not None:
        blocks.append(Paragraph(_NO_THRESHOLD))
    parts = figure_parts(
        cohort, series_of(results, [(result, held_out)]), source, calls, results.group_limits(model)
    )
    return parts | {"Performance": blocks + parts["Performance"]}


def _without_noise(value: float, beside: Estimate) -> float:
    """A fit's errors average to zero on its own rows, but for rounding."""
    return 0.0 if abs(value) < 1e-5 * (beside.high - beside.low) else value


def _threshold_footnote(results: Results, method_id: str) -> str:
    sentence = f"On held-out rows. The threshold is {threshold_aim(results, method_id)}."
    if results.moved_threshold is not None:
        sentence = (
            "On held-out rows. The threshold was set by hand; if these figures guided it, they flatter it."
        )
    return f"{sentence} {prevalence_sentence(results)}" if results.cohort.family == "binomial" else sentence


def threshold_aim(results: Results, method_id: str) -> str:
    settings, held_out = results.recipe.validation, "the risk at which the held-out predictions"
    return {
        "prevalence": "a risk equal to the prevalence"
        if results.cohort.family == "binomial"
        else "the study's overall risk",
        "youden": f"{held_out}, once smoothed, had the highest sensitivity plus specificity (Youden's index)",
        "specificity": f"{held_out} reached {percent(settings.specificity)} specificity",
        "sensitivity": f"{held_out} reached {percent(settings.sensitivity)} sensitivity",
    }[results.threshold_rule(method_id)]
