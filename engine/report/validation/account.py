"""How well a model predicts: in nested validation, or in an external cohort."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Block, Paragraph, Section, blocks_of, headed, with_blocks
from engine.report.blocks.table import Field, Table
from engine.report.outcome import Wording, wording_for
from engine.report.selection.tuning import CHOICE_LABELS
from engine.report.validation.comparators import comparator_sections
from engine.report.validation.held_out import Calls
from engine.report.validation.methods import (
    method_blocks,
    series_of,
    stability_table,
    unvalidated_sentences,
    validated_methods,
)
from engine.report.validation.other_cohorts import sections_of_tests
from engine.report.validation.subgroups import subgroup_table, subgroups_of
from engine.results import MethodResult, Results
from engine.solver.model import Model
from engine.text.numbers import percent
from engine.text.wording import listed
from engine.validation.measures import assess, headline_score
from engine.validation.performance import Estimate, Performance

_MOST_NAMED = 3
_NO_THRESHOLD = (
    "There are no figures at a threshold, since the model, or that of many a training set, holds no marker."
)


@dataclass(frozen=True)
class Account:
    """One method's validation, for the window, the workbook and the report to arrange."""

    design: Sequence[Paragraph] = ()
    cautions: Sequence[Paragraph] = ()
    measures: Sequence[Table] = ()
    remarks: Sequence[Paragraph] = ()
    plots: Sequence[Figure] = ()
    details: Sequence[Section] = ()

    @property
    def blocks(self) -> tuple[Block, ...]:
        own: list[Block] = [*self.design, *self.cautions, *self.measures, *self.remarks, *self.plots]
        return *own, *blocks_of(self.details)


def validation_parts(results: Results, method_id: str | None = None) -> tuple[Section, ...]:
    """On a screen the plots come before the measures, and the account of the design comes last."""
    own = account_of(results, method_id)
    first = Section("Performance", (*own.cautions, *own.plots, *own.measures, *own.design, *own.remarks))
    return with_blocks(first, *own.details, *_other_cohorts(results, method_id), *_all_methods(results))


def validation_sheets(results: Results) -> tuple[Section, ...]:
    by_method = Section("Validation by method", blocks_of(_all_methods(results)))
    return with_blocks(
        Section("Validation", account_of(results).blocks), *_other_cohorts(results, None), by_method
    )


def account_of(results: Results, method_id: str | None = None, in_paper: bool = False) -> Account:
    """Of the primary method, unless another is named. A paper has one model, and prints its plots and details."""
    if not results.finished:
        return Account(remarks=[Paragraph("Validation starts when the methods have finished.")])
    named = (each for each in results.finished if each[0].method.id == method_id)
    result, model = next(named, results.finished[0])
    wording, id, unvalidated = wording_for(results), result.method.id, unvalidated_sentences(results)
    if (held_out := results.held_out(id)) is None:
        return Account(
            cautions=headed("", unvalidated, caution=True),
            details=[*comparator_sections(results, id), *wording.assumptions(model)],
        )
    threshold, counts, calls = results.threshold(id), results.confusion(id), None
    if threshold is not None and counts is not None:
        calls = Calls(threshold, counts, _threshold_footnote(results, id), results.target_prevalence)
    series, source = series_of(results, [(result, held_out)]), f"{result.method.name}, on held-out rows."
    if in_paper:
        source, beside = "Predictions are from the nested cross-validation.", results.always_included
        series[0] = series[0]._replace(name="Model", colour="accent")
        if len(beside) <= _MOST_NAMED:
            series[1:] = [each._replace(name=f"{listed(beside)} alone") for each in series[1:]]
    details = wording.details(series[0], source, calls, results.group_limits(model))
    if in_paper:
        return Account(plots=wording.plots(series, source, calls), details=details)
    subgroups = subgroups_of(results, results.unlabelled.cohort, series[0].predictions)
    by_subgroup = subgroup_table(results, subgroups, "Performance by subgroup")
    return Account(
        [Paragraph(design_sentence(results), "How it was validated")],
        headed("", [*unvalidated, *wording.risk_cautions()], caution=True),
        [_measures_table(wording, result, model, held_out.performance)],
        [Paragraph(_NO_THRESHOLD)] if calls is None and "threshold" in results.target.settings else [],
        wording.plots(series, source, calls),
        [
            *comparator_sections(results, id),
            *details,
            *wording.assumptions(model),
            Section("Subgroups", (by_subgroup,) if by_subgroup.rows else ()),
        ],
    )


def validation_figures(results: Results, method_id: str) -> dict[str, object]:
    """For JSON."""
    held_out, model = results.held_out(method_id), results.methods[method_id].model
    if held_out is None or model is None:
        return {"problem": results.why_not_validated(method_id)}
    performance = held_out.performance
    estimates = dict(performance.estimates)
    numbers = {f"apparent_{performance.headline}": apparent_score(results, model)}
    if (counts := results.confusion(method_id)) is not None:
        estimates |= counts.estimates
    if (threshold := results.threshold(method_id)) is not None:
        numbers["threshold"] = threshold
    if results.covariates_held_out is not None:
        estimates["gain_over_covariates"] = results.gain(held_out, results.covariates_held_out)
    details = wording_for(results).validation_details(results.predictions(held_out))
    return {**flattened(estimates | {key: Estimate(value) for key, value in numbers.items()}), **details}


def flattened(estimates: Mapping[str, Estimate]) -> dict[str, float | str | None]:
    """An interval's ends add `_low` and `_high` to the name; what cannot be estimated is None."""
    flat = {}
    for key, estimate in estimates.items():
        flat[key] = estimate.value
        if not math.isnan(estimate.low):
            flat |= {f"{key}_low": estimate.low, f"{key}_high": estimate.high}
    return {key: value if math.isfinite(value) else None for key, value in flat.items()}


def apparent_score(results: Results, model: Model) -> float:
    return headline_score(results.apparent(model))


def design_sentence(results: Results) -> str:
    """What was done, as a methods section would say it."""
    assert results.validation is not None
    repeats, folds = len(results.validation.folds), results.validation.fold_count
    repeated = f", repeated {repeats} times" if repeats > 1 else ""
    few = " (the study is too small for more folds)" if folds < results.recipe.validation.folds else ""
    together = " Each subject's rows stayed together." if results.cohort.subjects is not None else ""
    within = ""
    if results.uneven_batches is not None:
        within = f" As the batches differed in outcome, {wording_for(results).within_batches}."
    return (
        f"Performance was estimated by nested {folds}-fold cross-validation{repeated}{few}. Preprocessing, "
        f"tuning and selection were done anew in each training set, and tested on the rows held out.{together}{within}"
    )


def _other_cohorts(results: Results, method_id: str | None) -> list[Section]:
    finished = [result.method.id for result, _ in results.finished]
    return sections_of_tests(results, method_id if method_id in finished else finished[0]) if finished else []


def _all_methods(results: Results) -> list[Section]:
    if not (methods := validated_methods(results)):
        return []
    return [
        Section("All methods", tuple(method_blocks(results, methods))),
        Section("Stability", (stability_table(results, methods),)),
    ]


def _measures_table(wording: Wording, result: MethodResult, model: Model, performance: Performance) -> Table:
    results = wording.results
    name = result.method.name + (f" ({CHOICE_LABELS[result.choice]})" if result.choice else "")
    apparent = assess(results.apparent(model), results.recipe.validation).estimates
    values = [_without_noise(apparent[key].value, each) for key, each in performance.estimates.items()]
    advice = "On the rows that the model was fitted to, which flatters it."
    beside = Field("Apparent", values, wording.measure_format, advice)
    footnote = "Apparent figures are from the rows that the model was fitted to, and tend to flatter it."
    if results.target_prevalence is not None:
        footnote += " Calibration and the Brier score are at the study's own prevalence."
    return wording.measures_table(f"{name}: performance", "Validated", performance, footnote, beside)


def _without_noise(value: float, beside: Estimate) -> float:
    """A fit's errors average to zero on its own rows, but for rounding."""
    return 0.0 if abs(value) < 1e-5 * (beside.high - beside.low) else value


def _threshold_footnote(results: Results, method_id: str) -> str:
    sentence = f"The threshold is {threshold_aim(results, method_id)}."
    if results.moved_threshold is not None:
        sentence = "The threshold was set by hand; if these figures guided it, they flatter it."
    return " ".join(["On held-out rows.", sentence, *wording_for(results).risk_notes()])


def threshold_aim(results: Results, method_id: str) -> str:
    settings, held_out = results.recipe.validation, "the risk at which the cross-validated predictions"
    has_prevalence = "prevalence" in results.target.settings
    return {
        "prevalence": "a risk equal to the prevalence" if has_prevalence else "the study's overall risk",
        "youden": f"{held_out}, once smoothed, had the highest sensitivity plus specificity (Youden's index)",
        "specificity": f"{held_out} reached {percent(settings.specificity)} specificity",
        "sensitivity": f"{held_out} reached {percent(settings.sensitivity)} sensitivity",
    }[results.threshold_rule(method_id)]
