"""The two tables that a paper turns on: the model's effects, and its performance in each cohort."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.cohort.levels import shown_order
from engine.methods.evidence import WaldTests
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.report.paper.summary import selection_shares
from engine.report.selection.coefficients import effect_fields, per_amount, round_amount
from engine.report.selection.confidence import confidence_field
from engine.report.selection.univariable import alone_table, interval_text, univariable_footnote
from engine.report.validation.other_cohorts import CohortAccount
from engine.results import Results
from engine.runtime.arrays import Indices, Mask
from engine.text.numbers import Format, percent, ratio, typeset, typeset_alike
from engine.text.wording import capitalised, lowered
from engine.validation.measures import assess
from engine.validation.performance import Estimate

AT_THRESHOLD = {
    "sensitivity": "Sensitivity at the threshold",
    "specificity": "Specificity at the threshold",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}
_MOST_CLASSES_WITH_INTERVALS = 3


def terms_shown(results: Results) -> Indices:
    """The strongest column first, and a category's levels in their own order."""
    terms = np.concatenate([results.markers(results.finished[0][1]), np.flatnonzero(results.sample.forced)])
    learned = results.preprocessor
    for category, first in zip(learned.categories, learned.category_terms.tolist(), strict=True):
        order = first + np.array(
            shown_order(results.cohort.dataset.column(category.name), category.compared), np.intp
        )
        terms[np.isin(terms, order)] = order[np.isin(order, terms)]
    return terms


def printed_effects(results: Results, terms: Indices) -> list[tuple[str, str, str]]:
    """For each term, and each class in turn: the effect, any interval, and what it is per."""
    result, model = results.finished[0]
    intervals = results.intervals(result) if model.family.width <= _MOST_CLASSES_WITH_INTERVALS else None
    if intervals is not None and model.family.width > 1:
        intervals = np.where(_lacks_a_level(results), np.nan, intervals)
    found = {each.header: each.cells[:-1] for each in effect_fields(results, model, terms, intervals, True)}
    values = found[model.family.ratio_label or "Coefficient"]
    ends = (found.get(each, [np.nan] * len(values)) for each in ("95% CI from", "95% CI to"))
    return [
        (*_effect(results, numbers), per) for *numbers, per in zip(values, *ends, found["Per"], strict=True)
    ]


def _lacks_a_level(results: Results) -> Mask:
    """By term and contrast: where one of the two classes has a single value, the data set no bound to the effect."""
    is_fixed = np.array(
        [np.ptp(results.sample.columns[:, rows], axis=1) == 0 for rows in results.target.classes]
    )
    return (is_fixed[1:] | is_fixed[0]).T


def _effect(results: Results, numbers: Sequence[float]) -> tuple[str, str]:
    value, low, high = map(ratio, numbers) if results.sample.family.ratio_label else typeset_alike(numbers)
    return value, interval_text(low, high).replace(" to ", "\u00a0to\u00a0")


def unadjusted_table(results: Results, terms: Indices) -> Table:
    """Per the same amounts as the model's effects, so that the two can be compared."""
    terms = terms[[not results.terms[at].is_bend for at in terms.tolist()]]
    table = alone_table(results, terms, "Unadjusted associations of the model's predictors")
    if results.sample.family.width > 1:
        return table
    found, name = results.descriptives.univariable, results.sample.family.ratio_label
    steps = np.array([round_amount(results, at) for at in terms.tolist()])
    numbers = steps * np.array([found.slope, found.low, found.high])[:, terms]
    if name:
        numbers = np.exp(np.where(np.isfinite(numbers), numbers, np.nan).clip(-700, 700))
    values, ends = zip(*(_effect(results, each) for each in numbers.T.tolist()), strict=True)
    fields = (
        Field("Predictor", results.columns(terms)),
        Field("Per", [per_amount(results, at, step) for at, step in zip(terms.tolist(), steps, strict=True)]),
        Field(f"{name or 'Coefficient'} (95% CI)", list(map(_with_ends, values, ends))),
        *table.fields[4:],
    )
    meaning = f"{name or 'Coefficient'}s {wording_for(results).effects_are}."
    return replace(table, fields=fields, footnote=f"{meaning} {univariable_footnote(results, terms)}")


def _with_ends(value: str, ends: str) -> str:
    return f"{value or '–'} ({ends})" if ends else value or "–"


def interval_name(results: Results) -> str:
    """One that allows for the selection is no confidence interval in the usual sense."""
    return "95% interval" if results.finished[0][0].method.selects else "95% CI"


def ends_at_no_effect(results: Results, terms: Indices) -> bool:
    intervals = results.intervals(results.finished[0][0])
    return intervals is not None and bool((intervals[:, terms] == 0).any())


def effects_table(results: Results) -> Table:
    (result, model), terms, wording = results.finished[0], terms_shown(results), wording_for(results)
    width, name, found = (
        model.family.width,
        model.family.ratio_label or "Coefficient",
        printed_effects(results, terms),
    )
    cells, has_intervals = [_with_ends(*each[:2]) for each in found], any(ends for _, ends, _ in found)
    heading = name + f" ({interval_name(results)})" * has_intervals
    names = [
        results.terms[at].name if results.terms[at].is_bend else results.terms[at].column
        for at in terms.tolist()
    ]
    fields = [Field("Predictor", names), Field("Per", [per for *_, per in found[::width]])]
    fields += [
        Field(heading if width == 1 else f"{line}: {lowered(heading)}", cells[at::width])
        for at, line in enumerate(results.target.link.lines if width > 1 else [""])
    ]
    notes = [f"{name}s {wording.effects_are}, each with the other predictors held fixed."]
    # Such as an empty cell, which explains an extreme ratio.
    notes += wording.assumption_cautions(model) if width > 1 else []
    if (tests := result.fit.shown(WaldTests)) and width == 1:
        fields.append(Field("p", tests.p[terms], "p-value"))
    if result.method.selects:
        notes.append(_on_selection(results, has_intervals))
    if (confidence := results.confidence) and result.method.selects and results.candidates:
        sure = confidence_field(confidence, results, terms)
        confirmed = set(results.columns(confidence.confirmed))
        fields[0] = Field(
            "Predictor",
            [name + "*" * (name in confirmed) for name in names],
        )
        fields.append(replace(sure, header="Inclusion probability", cells=sure.cells[:-1]))
        notes.append(
            f"*Meets the Bayesian criterion for a false discovery rate of {percent(confidence.rate)}."
        )
    if result.method.selects and (held_out := results.held_out(result.method.id)):
        shares = selection_shares(results, held_out)
        fields.append(
            Field(
                "Selected in",
                [
                    None if results.terms[at].forced else shares[results.terms[at].column]
                    for at in terms.tolist()
                ],
                "percent",
            )
        )
        notes.append(
            f"The last column is the share of the cross-validation's {len(held_out.panels)} training sets in which "
            "the predictor was selected."
        )
    if any(results.terms[at].is_bend for at in terms.tolist()):
        notes.append(
            "A curved effect holds up to the value named, and above it is combined with its “extra” term."
        )
    chosen = len(results.marker_columns(model))
    notes.append(
        f"The model includes {chosen:,} of {results.candidates:,} candidates."
        if result.method.selects
        else ""
    )
    return Table(
        "Predictors in the final model", tuple(fields), " ".join(filter(None, notes)), results.names(terms)
    )


def _on_selection(results: Results, has_intervals: bool) -> str:
    result = results.finished[0][0]
    if result.method.gives_panel:
        return "Estimates are shrunk by their prior." + has_intervals * (
            " To allow for the selection, each interval spans a Wald and a model-averaged one, so it need not be "
            "symmetric."
            + " One that ends at no effect does so because some sampled models omit the predictor."
            * ends_at_no_effect(results, terms_shown(results))
        )
    own = (
        "are penalised, and so shrunk towards no effect"
        if result.fit.is_shrunk
        else "ignore the selection, and tend to be too large"
    )
    return f"The selected predictors' estimates {own}; they have no valid confidence intervals."


def at_fixed_specificity(results: Results) -> Estimate | None:
    """The cross-validated sensitivity, where the threshold was set to reach a specificity."""
    id = results.primary_id
    if results.moved_threshold is not None or results.threshold_rule(id) != "specificity":
        return None
    held_out = results.held_out(id) if results.confusion(id) else None
    return held_out.performance.estimates.get("sensitivity_at_specificity") if held_out else None


def performance_table(results: Results, tests: list[CohortAccount]) -> Table:
    (result, model), wording = results.finished[0], wording_for(results)
    id, columns = result.method.id, dict[str, dict[str, Estimate]]()
    if (held_out := results.held_out(id)) is not None:
        apparent = assess(results.apparent(model), results.recipe.validation).estimates
        counts = results.confusion(id)
        columns["Apparent"] = {key: Estimate(each.value) for key, each in apparent.items()}
        columns["Cross-validated"] = dict(held_out.performance.estimates) | (
            counts.estimates if counts else {}
        )
    for each in tests:
        at_threshold = each.calls.confusion.estimates if each.calls else {}
        columns[capitalised(each.tested.name)] = dict(each.tested.performance.estimates) | at_threshold
    names = {
        key: (capitalised(wording.measure_name(key)), measure.format)
        for key, measure in wording.measures.items()
    }
    names |= {
        key: (name, "percent")
        for key, name in AT_THRESHOLD.items()
        if any(key in each for each in columns.values())
    }
    names = {
        key: (name, "percent" if key.startswith("sensitivity") else format)
        for key, (name, format) in names.items()
    }
    fields = [Field("Measure", [name for name, _ in names.values()] if columns else [])]
    rows = [
        _cells([each.get(key, Estimate()) for each in columns.values()], format)
        for key, (_, format) in names.items()
    ]
    fields += map(Field, columns, zip(*rows, strict=True))
    notes = ["Values are estimates (95% CI)."]
    notes += [
        "Apparent figures come from the subjects that the model was fitted to, and tend to be optimistic; an apparent "
        "calibration slope above 1 reflects the shrinkage."
    ] * (held_out is not None)
    if "ppv" in names and (threshold := results.threshold(id)) is not None:
        by = results.target.moment(results.horizon)
        notes.append(
            f"The threshold for a positive result is a predicted risk of {percent(threshold)}{by and f' by {by}'}."
        )
        notes += [
            "Intervals at the threshold take it as given; those at a fixed specificity allow for where it falls."
        ] * ("sensitivity_at_specificity" in names)
        notes += [
            "The threshold was chosen on the cross-validated predictions, so only other subjects can test it."
        ] * (results.moved_threshold is None and results.threshold_rule(id) != "prevalence")
        prevalence = results.target_prevalence
        notes += (
            [f"Cross-validated predictive values are for a prevalence of {percent(prevalence)}."]
            if prevalence
            else []
        )
    return Table("Performance of the model", tuple(fields), " ".join(notes))


def _cells(estimates: list[Estimate], format: Format) -> list[str]:
    """One measure's, to the same decimals."""
    numbers = [round(number, 9) + 0.0 for each in estimates for number in (each.value, each.low, each.high)]
    texts = typeset_alike(numbers) if format == "number" else [typeset(each, format) for each in numbers]
    return [
        _with_ends(value, low and high and f"{low}\u00a0to\u00a0{high}")
        for value, low, high in zip(texts[::3], texts[1::3], texts[2::3], strict=True)
    ]
