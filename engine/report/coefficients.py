"""One model's coefficients, as a table for a paper."""

import numpy as np

from engine.cohort.wording import counted
from engine.report.table import Field, Table, format_cell
from engine.report.tuning import CHOICE_LABELS
from engine.results import MethodResult, Results
from engine.solver.model import Model


def selection_size(results: Results, model: Model) -> str:
    selected = len(results.markers(model))
    return f"{f'{selected:,}' if selected else 'none'} of {counted(results.candidates, 'marker')} selected"


def lambda_label(result: MethodResult) -> str:
    if result.choice is None or result.fit.curve is None:
        return ""
    return f"{CHOICE_LABELS[result.choice]} = {format_cell(result.fit.curve.lambdas[result.index])}"


def coefficient_table(results: Results, result: MethodResult) -> Table:
    model, name = result.model, result.method.name
    if model is None:
        waiting = result.problem or "The coefficients appear when the method has finished."
        return Table(name, (Field("Marker", ()),), when_empty=waiting)
    forced = np.flatnonzero(results.sample.forced)
    shown = np.concatenate([results.markers(model), forced])
    terms, coefficients = [results.terms[index] for index in shown], model.coef[shown]
    names = [term.name for term in terms]
    fields = [
        Field("Marker", [*names, "(Intercept)"]),
        Field(
            "Per",
            [*(term.per for term in terms), ""],
            advice="The change in the marker that the effect is for.",
        ),
        Field("Coefficient", [*coefficients, model.intercept], "number", _coefficient_advice(results)),
        Field(
            "Coefficient per SD",
            [*(coefficients * results.spread[shown]), None],
            "number",
            "Per standard deviation of the marker, so that markers can be compared.",
        ),
    ]
    if results.cohort.family == "binomial":
        advice = "Above 1, the event is likelier as the marker rises, with the other markers held fixed."
        with np.errstate(over="ignore"):
            fields.insert(1, Field("Odds ratio", [*np.exp(coefficients), None], "number", advice))
    if len(forced):
        fields.append(Field("Note", [*("Always included" * term.forced for term in terms), ""]))
    chosen_by = f" ({lambda_label(result)})" if result.choice else ""
    return Table(
        f"{name}: {selection_size(results, model)}{chosen_by}",
        tuple(fields),
        _footnote(results, result),
        [*names, ""],
    )


def _coefficient_advice(results: Results) -> str:
    if results.cohort.family == "binomial":
        return "The change in the log odds of the event."
    return "The change in the outcome, in its own units."


def _footnote(results: Results, result: MethodResult) -> str:
    cohort = results.cohort
    effect = f"Coefficients are changes in {cohort.outcome}."
    if cohort.family == "binomial":
        effect = f"Odds ratios are for {cohort.outcome}: {cohort.event} against {cohort.reference}."
    sentences = [
        effect,
        "Penalised estimates are shrunk towards no effect, and have no p-values or intervals.",
    ]
    if result.choice == "hand-picked":
        sentences.append("λ was picked by hand, not by cross-validation.")
    return " ".join([*sentences, *result.fit.notes])
