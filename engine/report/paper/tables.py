"""The two tables that a paper turns on: the model's effects, and its performance in each cohort."""

from dataclasses import replace

import numpy as np

from engine.methods.evidence import WaldTests
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.report.paper.exhibits import for_print
from engine.report.paper.summary import selection_shares
from engine.report.selection.coefficients import effect_fields
from engine.report.selection.confidence import confidence_field
from engine.report.validation.other_cohorts import CohortAccount
from engine.results import Results
from engine.runtime.arrays import Indices
from engine.text.numbers import Format, percent, typeset
from engine.text.wording import capitalised
from engine.validation.measures import assess
from engine.validation.performance import Estimate

AT_THRESHOLD = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}
_MOST_CLASSES_WITH_INTERVALS = 3


def terms_shown(results: Results) -> Indices:
    return np.concatenate([results.markers(results.finished[0][1]), np.flatnonzero(results.sample.forced)])


def effects_table(results: Results) -> Table:
    (result, model), terms, wording = results.finished[0], terms_shown(results), wording_for(results)
    width, intervals = model.family.width, results.intervals(result)
    intervals = intervals if width <= _MOST_CLASSES_WITH_INTERVALS else None
    found = {
        each.header: each
        for each in for_print(Table("", tuple(effect_fields(results, model, terms, intervals, True)))).fields
    }
    name = model.family.ratio_label or "Coefficient"
    cells = [typeset(each) for each in found[name].cells]
    if has_intervals := "95% CI" in found:
        cells = [
            f"{cell} ({ends})" if ends else cell
            for cell, ends in zip(cells, found["95% CI"].cells, strict=True)
        ]
    heading = name + " (95% CI)" * has_intervals
    names = [
        results.terms[at].name if results.terms[at].is_bend else results.terms[at].column
        for at in terms.tolist()
    ]
    fields = [Field("Predictor", names), Field("Per", found["Per"].cells[:-1:width])]
    fields += [
        Field(heading if width == 1 else line, cells[at:-1:width])
        for at, line in enumerate(results.target.link.lines if width > 1 else [""])
    ]
    notes = [
        f"{name}s{' (95% CI)' * (has_intervals and width > 1)} {wording.effects_are}, each with the "
        "other predictors held fixed."
    ]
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
        fields.append(replace(sure, cells=sure.cells[:-1]))
        notes.append(
            "Confidence is the posterior inclusion probability. *Meets the Bayesian criterion "
            f"for a false discovery rate of {percent(confidence.rate)}."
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
            f"The last column is of the {len(held_out.panels)} training sets of the cross-validation."
        )
    if any(results.terms[at].is_bend for at in terms.tolist()):
        notes.append(
            "A curved effect holds up to the value named, and above it is combined with its “extra” term."
        )
    chosen = len(results.marker_columns(model))
    notes.append(
        f"{chosen:,} of {results.candidates:,} candidates were selected." if result.method.selects else ""
    )
    return Table(
        "Predictors in the final model", tuple(fields), " ".join(filter(None, notes)), results.names(terms)
    )


def _on_selection(results: Results, has_intervals: bool) -> str:
    result = results.finished[0][0]
    if result.method.gives_panel:
        return (
            "Intervals allow for the selection; one that ends at no effect does so because some "
            "plausible models omit the predictor." * has_intervals
        )
    own = (
        "are penalised, and so shrunk towards no effect"
        if result.fit.is_shrunk
        else "ignore the selection, and tend to be too large"
    )
    return f"The selected predictors' estimates {own}; they have no valid confidence intervals."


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
    fields += [
        Field(heading, [_cell(each.get(key, Estimate()), format) for key, (_, format) in names.items()])
        for heading, each in columns.items()
    ]
    notes = ["Values are estimates (95% CI)."]
    notes += [
        "Apparent figures come from the subjects that the model was fitted to, and tend to be optimistic."
    ] * (held_out is not None)
    if "ppv" in names and (threshold := results.threshold(id)) is not None:
        by = results.target.moment(results.horizon)
        notes.append(
            f"The last four are for a predicted risk of {percent(threshold)} or more{by and f' by {by}'} as positive."
        )
        prevalence = results.target_prevalence
        notes += (
            [f"Cross-validated predictive values are for a prevalence of {percent(prevalence)}."]
            if prevalence
            else []
        )
    return Table("Performance of the model", tuple(fields), " ".join(notes))


def _cell(estimate: Estimate, format: Format) -> str:
    value, low, high = (
        typeset(round(each, 9) + 0.0, format) for each in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} ({low}\u00a0to\u00a0{high})" if low and high else value or "–"
