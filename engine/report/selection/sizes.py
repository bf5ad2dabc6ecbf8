"""What each further marker of a panel buys."""

from typing import NamedTuple

import numpy as np

from engine.report.blocks.figure import Axis, Band, Figure, Guide, Layer, Line, Points
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.report.selection.markers import rivals_of
from engine.report.validation.held_out import estimate_fields
from engine.results import MethodResult, Results
from engine.text.numbers import with_commas
from engine.text.wording import listed
from engine.validation.measures import headline_score
from engine.validation.performance import Estimate

_MOST_NAMED_SIZES = 20


class Size(NamedTuple):
    added: str
    cost: float
    """Of the whole panel."""
    validated: Estimate


def sizes_of(results: Results, result: MethodResult) -> list[Size]:
    validated = results.validation.methods.get(result.method.id) if results.validation else None
    sizes, before = [], set[str]()
    for size, model in enumerate(result.fit.sizes, 1):
        held_out = validated.by_rule.get(str(size)) if validated else None
        names = set(results.marker_columns(model))
        score = held_out.performance.score if held_out else Estimate()
        sizes.append(Size(", ".join(sorted(names - before)), _cost(results, names), score))
        before = names
    return sizes


def cost_sentences(results: Results, names: list[str]) -> list[str]:
    costs = results.cohort.design.costs
    unpriced = "" if set(names) <= costs.keys() else ", with 1 for each marker that was given no cost"
    return (
        [
            f"{'Together they cost' if len(names) > 1 else 'It costs'} "
            f"{with_commas(_cost(results, set(names)))}{unpriced}."
        ]
        if costs and names
        else []
    )


def _cost(results: Results, names: set[str]) -> float:
    return sum(results.cohort.design.costs.get(name, 1.0) for name in sorted(names))


def sizes_table(results: Results, result: MethodResult) -> Table:
    sizes, footnote = sizes_of(results, result), ""
    added = [size.added for size in sizes]
    fields = [Field("Markers", range(1, len(sizes) + 1), "count"), Field("Marker added", added)]
    fields.append(Field("Chosen", ["Yes" if index == result.index else "" for index in range(len(sizes))]))
    if results.cohort.design.costs:
        fields.append(Field("Total cost", [size.cost for size in sizes], "number"))
    if results.held_out(result.method.id):
        fields += estimate_fields(
            f"Validated {wording_for(results).score_name}", [size.validated for size in sizes]
        )
        footnote = "The search was repeated in each training set, which may have found other markers."
    if forced := results.always_included:
        footnote = f"Every panel also includes {listed(forced, len(forced))}. {footnote}".strip()
    return Table("Panels by size", tuple(fields), footnote, added)


def size_figure(results: Results, result: MethodResult) -> Figure:
    sizes, name, colour = sizes_of(results, result), wording_for(results).score_name, result.method.colour
    counts, added = np.arange(1.0, len(sizes) + 1), [size.added for size in sizes]
    apparent = np.array([headline_score(results.apparent(model)) for model in result.fit.sizes])
    value, low, high = np.array([list(vars(size.validated).values()) for size in sizes]).T
    layers: list[Layer] = [Line(counts, apparent, "muted", "Apparent", dashed=True, thin=True)]
    if is_validated := not np.isnan(value).any():
        layers = [
            Band(counts, low, high, colour, "95% CI"),
            *layers,
            Line(counts, value, colour, "Validated"),
        ]
    layers.append(
        Points(
            counts, value if is_validated else apparent, colour if is_validated else "muted", markers=added
        )
    )
    rivals = [
        (each.name, headline_score(each.predictions), each.colour)
        for each in rivals_of(results.comparators, [colour])
    ]
    if alone := results.covariates_held_out:
        rivals.append(("Without markers", alone.performance.score.value, "muted"))
    layers += [
        Line(counts[[0, -1]] + [-0.4, 0.4], np.full(2, level), its, label, thin=True)
        for label, level, its in rivals
    ]
    layers.append(
        Guide(result.index + 1.0, colour="ink", label="Chosen size", draggable=True, follows_clicks=True)
    )
    table = sizes_table(results, result)
    ticks = ("", *map(str, range(1, len(sizes) + 1))) if len(sizes) <= _MOST_NAMED_SIZES else ()
    return Figure(
        f"{result.method.id}-sizes",
        f"{name} by the size of the panel",
        Axis("Markers in the panel", limits=(0.5, len(sizes) + 0.5), names=ticks),
        Axis(name),
        tuple(layers),
        f"Each size is the one before with one more marker. {table.footnote}".strip(),
        Table(
            f"{name} by size", (*table.fields, Field(f"Apparent {name}", apparent, "score")), table.footnote
        ),
    )
