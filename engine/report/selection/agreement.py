"""How the corrected markers agree with their second measurements."""

import numpy as np

from engine.methods.evidence import Agreement
from engine.report.blocks.figure import Axis, Figure, Guide, Points
from engine.report.blocks.table import Field, Table
from engine.results import MethodResult, Results

_MOST_FIGURES = 6
_PAIRS_PER_BIN = 10
_MOST_BINS = 10


def agreement_table(results: Results, agreement: Agreement) -> Table:
    names, margin = results.names(agreement.variables), 1.96 * agreement.spread
    slope_advice = "Its slope on the gold standard, if clearly not 1."
    fields = (
        Field("Marker", names),
        Field("Pairs", agreement.pairs, "count"),
        Field("Mean difference", agreement.bias, "number", "The first measurement minus the second."),
        Field("Lower limit of agreement", agreement.bias - margin, "number"),
        Field("Upper limit of agreement", agreement.bias + margin, "number"),
        Field("Slope corrected for", agreement.slope, "number", slope_advice),
        Field("Error variance", agreement.variance, "number"),
        Field("Reliability", agreement.reliability, "number", "The share of its variance that is not error."),
    )
    footnote = "On the scale analysed: log2 for a marker that was logged."
    return Table("Measurement error", fields, footnote, names)


def agreement_figures(results: Results, result: MethodResult, agreement: Agreement) -> list[Figure]:
    places = np.flatnonzero(agreement.pairs > 1)[:_MOST_FIGURES]
    return [_bland_altman(results, result, agreement, place) for place in places]


def _bland_altman(results: Results, result: MethodResult, agreement: Agreement, place: int) -> Figure:
    assert results.sample.remeasured is not None
    variable, second = agreement.variables[place], results.sample.remeasured.values[place]
    term, paired = results.terms[variable], ~np.isnan(second)
    first, second = results.sample.columns[variable][paired], second[paired]
    mean, difference = (first + second) / 2, first - second
    bias, margin = float(agreement.bias[place]), 1.96 * float(agreement.spread[place])
    bins = np.array_split(np.argsort(mean), np.clip(len(mean) // _PAIRS_PER_BIN, 1, _MOST_BINS))
    scale = ", log2" if term.per == "doubling" else ""
    x, y = Axis(f"Mean of the two measurements{scale}"), Axis(f"First minus second{scale}")
    layers = (
        Points(mean, difference, result.method.colour, hollow=True),
        Guide(bias, vertical=False, colour="ink", label="Mean difference", dashed=False),
        Guide(bias + margin, vertical=False, label="95% limits"),
        Guide(bias - margin, vertical=False),
    )
    fields = (
        Field("Pairs", [len(rows) for rows in bins], "count"),
        Field("Mean of the two", [mean[rows].mean() for rows in bins], "number"),
        Field("Mean difference", [difference[rows].mean() for rows in bins], "number"),
        Field("SD of the difference", [difference[rows].std(ddof=1) for rows in bins], "number"),
    )
    footnote = "Pairs are grouped by their mean, so that no row is one subject."
    key, reliability = f"{result.method.id}-agreement-{place}", agreement.reliability[place]
    caption = f"Bland–Altman plot of {len(mean):,} pairs. The reliability ratio is {reliability:.2f}."
    numbers = Table(f"Agreement, {term.name}", fields, footnote)
    return Figure(key, f"Agreement: {term.name}", x, y, layers, caption, numbers)
