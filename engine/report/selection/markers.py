"""Each marker as a test on its own: how well it parts the outcome, from what value, and its dots."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from engine.cohort.blocks import evenly_spaced
from engine.cohort.levels import shown_levels
from engine.report.blocks.figure import Axis, Figure, Guide, Layer, Line, Points
from engine.report.blocks.palette import series
from engine.report.blocks.section import Section
from engine.report.blocks.table import Field, Table
from engine.report.data.distributions import RowGroup, bar_chart
from engine.report.data.variables import WIDE_RANGE
from engine.report.outcome import wording_for
from engine.report.validation.held_out import Rival, estimate_fields, with_interval
from engine.results import Results
from engine.text.numbers import percent
from engine.text.wording import capitalised
from engine.validation.alone import Alone

_MOST_LISTED, _MOST_CELLS, _MOST_PRINTED, _MOST_DOTS = 500, 3_000_000, 6, 600
_GOLDEN = (5**0.5 - 1) / 2


def marker_order(results: Results) -> list[str]:
    """Every predictor and comparator: the primary method's markers, the comparators, and the rest by their own p."""
    terms = np.argsort(results.descriptives.univariable.p, kind="stable")
    own = results.marker_columns(results.finished[0][1])[:_MOST_PRINTED]
    return list(dict.fromkeys([*own, *results.cohort.design.comparators, *results.columns(terms)]))


def markers_section(results: Results) -> Section:
    figures = (dot_plot(results, each) for each in results.alone(marker_order(results)[:_MOST_PRINTED]))
    return Section("Each marker", (markers_table(results), *figures))


def markers_table(results: Results) -> Table:
    names = marker_order(results)
    shown = names[: max(4 * _MOST_PRINTED, min(_MOST_LISTED, _MOST_CELLS // len(results.cohort.rows)))]
    found = sorted(results.alone(shown), key=lambda each: -each.score.value)
    footnote = f"{alone_footnote(results)} The best of many markers is partly the luckiest."
    if len(shown) < len(names):
        footnote += (
            f" Of {len(names):,} columns, the {len(shown):,} with the clearest link to the outcome are shown."
        )
    fields = (Field("Marker", [each.name for each in found]), *alone_fields(results, found))
    return Table("Each marker as a test", fields, footnote, [each.name for each in found])


def rivals_of(comparators: list[Alone], taken: Collection[str]) -> tuple[Rival, ...]:
    """The comparators, in colours that are not taken."""
    colours = chain(
        (series(place) for place in (4, 3, 6, 7, 8, 9) if series(place) not in taken), repeat("ink")
    )
    return tuple(
        Rival(f"{each.name} alone", colour, each.predictions)
        for each, colour in zip(comparators, colours, strict=False)
    )


def alone_fields(results: Results, found: list[Alone]) -> list[Field]:
    fields = [
        Field("Rows", [int(each.known.sum()) for each in found], "count", "Those in which it is known."),
        *estimate_fields(capitalised(wording_for(results).score_name), [each.score for each in found]),
    ]
    if "threshold" not in results.target.settings:
        return fields
    fields.append(
        Field(
            "Positive at",
            [positive_when(results, each) for each in found],
            advice="In the marker's own units.",
        )
    )
    for measure in ("sensitivity", "specificity"):
        shares = [each.confusion.estimates[measure].value if each.confusion else None for each in found]
        fields.append(Field(measure.capitalize(), shares, "percent"))
    return fields


def positive_when(results: Results, alone: Alone) -> str:
    unit = results.unit(alone.name) if alone.amounts is not None else ""
    return (
        alone.positive_when.replace(" or ", f" {unit} or ", 1)
        if unit and "=" not in unit
        else alone.positive_when
    )


def alone_footnote(results: Results) -> str:
    sentence = (
        "Each is measured directly, on the rows where it is known and in whichever direction does better."
    )
    if "threshold" not in results.target.settings:
        return sentence
    settings, by = results.recipe.validation, results.target.moment(results.horizon)
    aim = {
        "specificity": f"give {percent(settings.specificity)} specificity",
        "sensitivity": f"give {percent(settings.sensitivity)} sensitivity",
    }.get(settings.threshold, "are Youden's")
    corrected = ", after the correction for batch," if results.preprocessor.combat else ""
    corrected = (
        f", after dividing by {each.divisor}," if (each := results.preprocessor.dilution) else corrected
    )
    return (
        f"{sentence} Cut-offs are in the marker's own units{corrected} and {aim} in these same "
        f"rows{f', for an event by {by}' if by else ''}. There is none where that would give everyone the same result."
    )


def dot_plot(results: Results, alone: Alone) -> Figure:
    labels, group = results.target.groups
    sides = [np.flatnonzero(group[alone.known] == code) for code in range(len(labels))]
    caption = (
        f"On its own, the {wording_for(results).score_name} of {alone.name} is {with_interval(alone.score)}."
    )
    if (counts := alone.confusion) is not None:
        sensitivity, specificity = counts.sensitivity.value, counts.specificity.value
        caption += (
            f" With {alone.positive_when} as positive, sensitivity is {sensitivity:.0%} and specificity "
            f"{specificity:.0%}."
        )
    title, key = (
        f"{alone.name}: {wording_for(results).score_name} {with_interval(alone.score)}",
        "marker-dots",
    )
    if alone.amounts is None:
        levels = shown_levels(results.cohort.dataset.column(alone.name), results.cohort.rows[alone.known])
        # In a legend, a bare number says nothing.
        named = [f"{results.target.column} {each}" if each[:1].isdigit() else each for each in labels]
        return replace(
            bar_chart(key, title, alone.name, levels, list(map(RowGroup, named, sides))),
            caption=caption,
            numbers=None,
        )
    layers: list[Layer] = []
    for place, rows in enumerate(sides):
        if len(values := np.sort(alone.amounts[rows])):
            drawn = values[evenly_spaced(len(values), _MOST_DOTS)]
            across = place + 0.6 * (np.arange(len(drawn)) * _GOLDEN % 1 - 0.5)
            layers.append(Points(across, drawn, series(place), like=max(map(len, sides))))
            layers.append(
                Line(
                    place + np.array([-0.36, 0.36]),
                    np.full(2, np.median(values)),
                    "ink",
                    "Median" if place == 1 else "",
                )
            )
    if alone.cutoff is not None:
        layers.append(Guide(alone.cutoff, vertical=False, label=f"Cut-off, {alone.positive_when}"))
    if max(map(len, sides)) > _MOST_DOTS:
        caption += f" At most {_MOST_DOTS} dots of a group are drawn, evenly through its values."
    as_read = results.cohort.dataset.column(alone.name).values[results.cohort.rows]
    if alone.amounts.min() > 0 and (as_read == 0).any():
        caption += " Zeros are drawn at the small value that stands in for them."
    is_wide = alone.amounts.min() > 0 and alone.amounts.max() > WIDE_RANGE * alone.amounts.min()
    x = Axis(
        results.target.column,
        limits=(-0.6, len(labels) - 0.4),
        names=tuple(f"{label} ({len(rows):,})" for label, rows in zip(labels, sides, strict=True)),
    )
    return Figure(
        key, title, x, Axis(results.with_unit(alone.name), log=bool(is_wide)), tuple(layers), caption
    )
