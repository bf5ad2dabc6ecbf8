"""One model's coefficients, as a table for a paper."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from engine.cohort.blocks import is_whole
from engine.methods.evidence import Agreement, Frequencies, WaldTests
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.report.selection.confidence import confidence_field, standing
from engine.report.selection.tuning import CHOICE_LABELS
from engine.results import MethodResult, Results
from engine.runtime.arrays import Floats, Indices
from engine.solver.model import Model
from engine.text.numbers import format_cell, with_commas
from engine.text.wording import counted

_MOST_POOLED = 3
SELECTION_INTERVALS = (
    "Intervals allow for the selection, by taking in the other models that fit the data. One that stops at no "
    "effect means that some of those do without the marker."
)


def selection_size(results: Results, result: MethodResult) -> str:
    selected = len(results.marker_columns(result.model)) if result.model else 0
    if not result.method.selects:
        return f"{counted(selected, 'marker')}, as specified"
    return f"{f'{selected:,}' if selected else 'none'} of {counted(results.candidates, 'marker')} selected"


def lambda_label(result: MethodResult) -> str:
    if result.choice is None or result.fit.curve is None:
        return ""
    return f"{CHOICE_LABELS[result.choice]} = {format_cell(result.fit.curve.lambdas[result.index])}"


def order_note(results: Results, markers: Indices) -> str:
    """With a leading space. Nothing where the effects per SD show the order."""
    if len(markers) < 2 or results.are_amounts(markers).all():
        return ""
    return " The order is by effect per standard deviation, so a rare level ranks low for its effect."


def per_labels(results: Results, model: Model, shown: Indices) -> list[str]:
    """What one unit of each term is. The levels that a model leaves out have become part of the reference."""
    steps, labels = results.preprocessor, dict[int, str]()
    for category, first in zip(steps.categories, steps.category_terms.tolist(), strict=True):
        compared = dict(enumerate(category.compared, first))
        pooled = [category.reference, *(level for place, level in compared.items() if not model.sizes[place])]
        others = " or ".join(pooled) if len(pooled) <= _MOST_POOLED else "the levels not listed"
        others = "all other levels" if len(pooled) == len(compared) > _MOST_POOLED else others
        labels |= {place: f"{level} vs {others}" for place, level in compared.items() if model.sizes[place]}
    return [labels.get(index) or per_amount(results, index, 1.0) for index in shown.tolist()]


def per_amount(results: Results, index: int, step: float) -> str:
    term, dilution = results.terms[index], results.preprocessor.dilution
    if term.per != "unit":
        return term.per
    unit = results.unit(term.column)
    if (
        dilution
        and not dilution.by_quotient
        and results.preprocessor.is_divided(results.preprocessor.markers.index(term.column))
    ):
        return f"{with_commas(step)} in its ratio to {dilution.divisor}"
    if not unit or "=" in unit:
        return "unit" if step == 1 else f"{with_commas(step)} units"
    if step == 1 and unit in ("years", "months", "weeks", "days", "hours", "minutes", "seconds", "points"):
        unit = unit[:-1]
    return f"{with_commas(step)} {'percentage point' + 's' * (step != 1) if unit == '%' else unit}"


def coefficient_table(results: Results, result: MethodResult) -> Table:
    model, name = result.model, result.method.name
    if model is None:
        waiting = result.problem or "The coefficients appear when the method has finished."
        return Table(name, (Field("Marker", ()),), when_empty=waiting)
    shown = np.concatenate([results.markers(model), np.flatnonzero(results.sample.forced)])
    intervals, terms, shown = results.intervals(result), shown, shown.repeat(model.family.width)
    names = results.names(shown)
    fields = [Field("Marker", [*names, "(Intercept)"]), *effect_fields(results, model, terms, intervals)]
    if tests := result.fit.shown(WaldTests):
        fields.append(
            Field("p", [*tests.p[terms].ravel(), None], "p-value", "With the model's other terms held fixed.")
        )
    if ratio := model.family.ratio_label:
        advice = f"The natural log of the {ratio.lower()} for one unit, doubling or level."
        fields.append(
            Field("Coefficient", _with_intercept(model, terms), "number", advice, intervals is None)
        )
    for evidence in result.fit.evidence:
        if isinstance(evidence, Frequencies):
            shares = np.where(results.sample.forced, np.nan, evidence.shares)[shown]
            fields.append(Field("Selected in", [*shares, None], "percent", "The share of the resamples."))
        if isinstance(evidence, Agreement) and (plain := evidence.uncorrected) is not None:
            advice = "From the plain lasso on the markers as they were measured."
            uncorrected = _with_intercept(plain, terms)
            fields.append(Field("Uncorrected coefficient", uncorrected, "number", advice))
    notes = [""] * len(shown)
    if (confidence := results.confidence) and results.candidates and result.method.selects:
        fields.append(confidence_field(confidence, results, shown))
        notes = standing(confidence, results, shown)
    if any(
        notes := [
            "Always included" if results.terms[at].forced else note
            for at, note in zip(shown, notes, strict=True)
        ]
    ):
        fields.append(Field("Note", [*notes, ""]))
    penalty = f" · {lambda_label(result)}" if result.choice else ""
    title = f"{name}: {selection_size(results, result)}{penalty}"
    rows = len(names) + model.family.is_plain
    cut = tuple(replace(field, cells=field.cells[:rows]) for field in fields)
    footnote = _footnote(results, result, intervals is not None) + order_note(results, results.markers(model))
    return Table(title, cut, footnote, [*names, ""][:rows], "No marker was selected.")


def effect_fields(
    results: Results, model: Model, shown: Indices, intervals: Floats | None, stepped: bool = False
) -> list[Field]:
    """The effect with any interval, what it is per, and that per SD. The last cells are the intercept's.

    A ratio is per a round amount, and with `stepped` a change in the outcome is too.
    """
    intervals = None if intervals is None else intervals[:, shown].reshape(2, len(shown) * model.family.width)
    classes = (
        [Field("Class", [*results.target.link.lines * len(shown), ""])] if model.family.width > 1 else []
    )
    coefficients, shown = model.effects[shown].ravel(), shown.repeat(model.family.width)
    spread = results.spread[shown]
    pers = np.array(per_labels(results, model, shown), object)
    per_sd = np.where(results.are_amounts(shown), coefficients * spread, np.nan)
    per_advice = "The change in the marker that the effect is for."
    sd_advice = "Per standard deviation of the marker, so that markers can be compared."
    ratio = model.family.ratio_label

    def limits(printed: Callable[[Floats], list[Any]]) -> list[Field]:
        if intervals is None or np.isnan(intervals).all():
            return []
        low, high = map(printed, intervals)
        return [Field("95% CI from", low, "number"), Field("95% CI to", high, "number", ends_interval=True)]

    # A bend is per as much as its marker, so that the two can be multiplied.
    steps = np.array(
        [
            round_amount(results, at - results.terms[at].is_bend) if ratio or stepped else 1.0
            for at in shown.tolist()
        ]
    )
    labels = [
        per if step == 1 else per_amount(results, at, step)
        for at, per, step in zip(shown.tolist(), pers, steps, strict=True)
    ]
    if not ratio:
        return [
            Field(
                "Coefficient",
                [*coefficients * steps, model.intercept],
                "number",
                "The change in the outcome.",
            ),
            *limits(lambda ends: [*ends * steps, None]),
            Field("Per", [*labels, ""], advice=per_advice),
            Field("Coefficient per SD", [*per_sd, None], "number", sd_advice),
        ]
    ratio_advice = (
        f"Above 1, a rise in the marker goes with higher {wording_for(results).rises}, with the others "
        "held fixed."
    )
    return [
        *classes,
        Field(ratio, _ratios(coefficients * steps), "number", ratio_advice),
        *limits(lambda ends: _ratios(ends * steps)),
        Field("Per", [*labels, ""], advice=per_advice),
        Field(f"{ratio} per SD", _ratios(per_sd), "number", sd_advice, intervals is None),
    ]


def _with_intercept(model: Model, terms: Indices) -> list[float | None]:
    return [*model.effects[terms].ravel(), model.intercept if model.family.is_plain else None]


def round_amount(results: Results, term: int) -> float:
    """A ratio per unit is unreadable where one unit is far more, or far less, than the marker ever varies."""
    if results.terms[term].per != "unit" or not results.spread[term] > 0:
        return 1.0
    step = 10 ** np.floor(np.log10(results.spread[term]) + 0.3)
    return max(step, 1.0) if step < 1 and is_whole(results.sample.columns[[term]])[0] else step


def _ratios(logs: Floats) -> list[Any]:
    return [*np.exp(logs.clip(-700, 700)), None]


def _footnote(results: Results, result: MethodResult, has_intervals: bool) -> str:
    ratio, meaning = results.sample.family.ratio_label, wording_for(results).effects_are
    sentences = [f"Coefficients {meaning}."]
    if ratio:
        sentences = [f"{ratio}s {meaning}. Coefficients are per single unit, doubling or level."]
    if not result.method.selects:
        robust = "" if results.cohort.subjects is None else ", with errors clustered by subject"
        robust += ", pooled over the imputations" * bool(
            results.sample.imputations and results.sample.gaps is not None
        )
        sentences.append(
            f"Intervals and p-values are Wald's{robust}, and hold if the markers were named beforehand."
        )
    elif not result.method.gives_panel:
        shrunk = "The markers' estimates are shrunk towards no effect, and have no p-values or intervals."
        unshrunk = (
            "The markers' estimates are unpenalised and ignore the selection, so they tend to be too large."
        )
        sentences.append(shrunk if result.fit.is_shrunk else unshrunk)
    if has_intervals and result.method.selects:
        sentences.append(
            SELECTION_INTERVALS
            if result.method.gives_panel
            else "The always-included predictors' intervals allow for the selection."
        )
    if result.model is not None and any(results.terms[at].is_bend for at in result.model.selected):
        how = "multiply it by" if ratio else "add"
        sentences.append(
            f"A curved marker's own row holds up to its median; above that, {how} its “extra above” row."
        )
    if results.target_prevalence is not None:
        sentences.append(
            "This intercept is for the study's own prevalence; the equation's is for the target's."
        )
    if result.choice == "hand-picked":
        sentences.append("λ was picked by hand, not by cross-validation.")
    return " ".join([*sentences, *result.fit.notes])
