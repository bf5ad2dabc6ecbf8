"""The methods side by side, and the markers on which they agree."""

from dataclasses import replace

import numpy as np

from engine.report.blocks.figure import Axis, Cells, Figure, Points
from engine.report.blocks.section import Block, Paragraph, Section
from engine.report.blocks.table import Field, Table
from engine.report.data.marker_values import markers_described
from engine.report.data.people import people_table
from engine.report.outcome import wording_for
from engine.report.selection.univariable import (
    BETWEEN_CLASSES,
    alone_table,
    effect_meaning,
    effect_name,
    effects,
    naming_fields,
    univariable_fields,
    univariable_footnote,
    univariable_table,
)
from engine.results import Results
from engine.runtime.arrays import Floats, Indices
from engine.text.wording import counted, listed

SIGNIFICANT_P = 0.05
MOST_LISTED = 500
MOST_MAPPED = 40
_HEADING = "Consensus panel (not validated)"


def consensus(results: Results) -> Indices:
    """The terms that every finished method selected and whose univariable p is under 0.05, by that p."""
    if results.described is None:
        return np.array([], np.intp)
    coefficients, p = _coefficients(results), results.descriptives.univariable.p
    terms = _ranked(results, coefficients)
    return terms[(coefficients[:, terms] != 0).all(axis=0) & (p[terms] < SIGNIFICANT_P)]


def selected_names(results: Results) -> list[str]:
    """Every term that a method selected: by the number of methods, and then by univariable p."""
    return results.names(_ranked(results, _coefficients(results)))


def consensus_paragraphs(results: Results) -> list[Paragraph]:
    coefficients, panel = _coefficients(results), consensus(results)
    cautions = (Paragraph(text, caution=True) for text in _cautions(results, coefficients, panel))
    return [Paragraph(_finding(results, coefficients, panel), _HEADING), *cautions]


def consensus_blocks(results: Results) -> tuple[Block, ...]:
    panel = consensus(results)
    return *consensus_paragraphs(results), *([_panel_table(results, panel)] if len(panel) else [])


def long_tables(results: Results) -> tuple[Section, ...]:
    """Each stands alone, so that a sheet can freeze and repeat its header."""
    return (
        Section("Comparison", (methods_table(results),)),
        Section("Univariable", (univariable_table(results),)),
        Section("Table 1", (people_table(results),)),
        Section("Marker values", (markers_described(results),)),
    )


def _coefficients(results: Results) -> Floats:
    """Finished methods by terms, with 0 for the always-included ones, which no method selects."""
    models = [model.spans for _, model in results.finished]
    return np.reshape(models, (len(models), len(results.terms))) * ~results.sample.forced


def _ranked(results: Results, coefficients: Floats) -> Indices:
    votes = np.count_nonzero(coefficients, axis=0)
    terms = np.flatnonzero(votes)
    return terms[np.lexsort((results.descriptives.univariable.p[terms], -votes[terms]))]


def _method_names(results: Results) -> list[str]:
    return [result.method.name for result, _ in results.finished]


def _finding(results: Results, coefficients: Floats, panel: Indices) -> str:
    methods, votes = _method_names(results), np.count_nonzero(coefficients, axis=0)
    by_all = {1: methods[0], 2: "both methods"}.get(len(methods), f"all {len(methods)} methods")
    agreed = int((votes == len(methods)).sum())
    if not votes.any():
        return "No marker was selected, so there is no consensus panel."
    if not agreed:
        empty = [name for name, row in zip(methods, coefficients, strict=True) if not row.any()]
        cause = f" {listed(empty)} selected none." if empty else ""
        most = int(votes.max())
        leaders = [results.terms[i].name for i in _ranked(results, coefficients) if votes[i] == most]
        nearest = f" Nearest, with {most} of the {len(methods)}: {listed(leaders, 8)}." if most > 1 else ""
        return f"No marker was selected by {by_all}, so there is no consensus panel.{cause}{nearest}"
    columns = {results.terms[index].column for index in np.flatnonzero(votes == len(methods))}
    # Elsewhere a category counts as one marker, however many of its levels were selected.
    what = ("marker was", "markers were") if len(columns) == agreed else ("", "markers or levels were")
    selected = f"{counted(agreed, *what)} selected by {by_all}"
    alone = f"linked to {results.target.column} in a univariable test (p < {SIGNIFICANT_P})"
    if not len(panel):
        none = "it is not" if agreed == 1 else "none is"
        return f"{selected}, but {none} {alone}, so there is no consensus panel."
    share = f"{len(panel):,} of them" if len(panel) < agreed else "it" if agreed == 1 else "each"
    verb = "are" if 1 < len(panel) < agreed else "is"
    names = listed(results.names(panel), 8)
    sentences = [
        f"{selected}, and {share} {verb} also {alone}: {names}.",
        "The panel was chosen on all of these data and has not been tested on any others.",
    ]
    if len(results.methods) == 1:
        sentences.append("Run more methods to see whether they agree.")
    return " ".join(sentences)


def _cautions(results: Results, coefficients: Floats, panel: Indices) -> list[str]:
    everyone = results.methods.values()
    absent = [result for result in everyone if result.model is None]
    signs = coefficients[:, panel] * results.descriptives.univariable.slope[panel] < 0
    opposed = results.names(panel[signs.any(axis=0)])
    cautions = (
        ("Not counted yet, being unfinished: {}.", [r.method.name for r in absent if r.state != "failed"]),
        ("Not counted, having given no result: {}.", [r.method.name for r in absent if r.state == "failed"]),
        ("λ was picked by hand for {}.", [r.method.name for r in everyone if r.choice == "hand-picked"]),
        ("For {}, the effect in a model is the opposite of the effect alone.", opposed),
    )
    return [sentence.format(listed(names)) for sentence, names in cautions if names]


def _panel_table(results: Results, panel: Indices) -> Table:
    table = alone_table(results, panel[:MOST_LISTED], "Markers of the consensus panel, each on its own")
    picked = "These markers were picked for their results, so their effects are likely to be overstated."
    return replace(table, footnote=f"{table.footnote} {picked}{_cut_short(len(panel), MOST_LISTED)}")


def methods_table(results: Results) -> Table:
    coefficients = _coefficients(results)
    terms = _ranked(results, coefficients)
    shown, effect = terms[:MOST_LISTED], effect_name(results).lower()
    names, per = naming_fields(results, shown)
    chosen = np.where(coefficients[:, shown] != 0, coefficients[:, shown], np.nan)
    advice = f"The {effect} in this method's model; empty where it did not select the marker."
    fields = [
        Field(name, values, "number", advice)
        for name, values in zip(_method_names(results), effects(results, shown, chosen), strict=True)
    ]
    if len(fields) > 1:
        votes = np.count_nonzero(coefficients[:, shown], axis=0)
        fields.append(Field("Methods", votes, "count", "How many methods selected the marker."))
    forced = results.always_included
    sentences = (
        effect_meaning(results),
        f"Under each method is the {effect} in its model; an empty cell means not selected.",
        *([f"Every method's model is adjusted for {listed(forced, 12)}."] if forced else []),
        univariable_footnote(results, shown),
    )
    return Table(
        f"{effect_name(results)}s of the selected markers, by method",
        (names, per, *fields, *univariable_fields(results, shown, f"Univariable {effect}")),
        " ".join(sentences) + _cut_short(len(terms), MOST_LISTED),
        list(names.cells),
        "No marker was selected.",
    )


def heat_maps(results: Results) -> list[Figure]:
    """One, or none where there is nothing to set side by side."""
    coefficients = _coefficients(results)
    terms = _ranked(results, coefficients)
    if len(coefficients) < 2 or not len(terms):
        return []
    shown = terms[:MOST_MAPPED]
    names = tuple(results.names(shown))
    per_sd = (coefficients[:, shown] * results.spread[shown]).T
    largest, (rows, methods) = np.abs(per_sd).max(axis=0), np.nonzero(per_sd)
    # One fit that all but separates the outcome would leave the other methods' cells blank.
    reach = float(min(largest.max(), 2 * np.quantile(largest[largest > 0], 0.5, method="lower")))
    beyond = " Coefficients beyond the scale take the colour of its end." if reach < largest.max() else ""
    cells = Cells(np.where(per_sd != 0, per_sd, np.nan), -reach, reach, "Coefficient per SD", diverging=True)
    # A small coefficient is almost as pale as none.
    dots = Points(methods.astype(float), rows.astype(float), "muted", "Selected", results.names(shown[rows]))
    caption = f"Orange goes with higher {wording_for(results).rises}, and blue with lower.{beyond}"
    if results.sample.family.width > 1:
        caption = f"Each coefficient is {BETWEEN_CLASSES}.{beyond}"
    caption += _cut_short(len(terms), MOST_MAPPED)
    x, y = Axis("", names=tuple(_method_names(results))), Axis("", reversed=True, names=names)
    return [Figure("comparison", "Markers selected by each method", x, y, (cells, dots), caption)]


def _cut_short(total: int, most: int) -> str:
    return f" The first {most:,} of {total:,} markers are shown." if total > most else ""
