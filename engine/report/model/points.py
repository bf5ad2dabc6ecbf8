"""A short model as a score to add up by hand."""

import numpy as np

from engine.cohort.levels import shown_order
from engine.methods.points import Scored, rows_of
from engine.prediction.testing import model_in_use
from engine.report.blocks.section import Block, Paragraph
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.report.validation.held_out import with_interval
from engine.report.validation.verdict import verdict_on
from engine.results import MethodResult, Results
from engine.text.numbers import decimals
from engine.validation.measures import measures_for
from engine.validation.record import AS_POINTS

_MOST_TOTALS = 45


def points_blocks(results: Results, result: MethodResult) -> tuple[Block, ...]:
    if (
        (score := results.points(result)) is None
        or not score.items
        or model_in_use(results, result.method.id).update
    ):
        return ()
    wording, sample = wording_for(results), score.sample_of(results.sample)
    rows = [(item.column, *row) for item in score.items for row in _rows_shown(results, item)]
    markers, values, points = zip(*rows, strict=True)
    # Every row is named, since the window can sort and filter them.
    names = [results.with_unit(name) for name in markers]
    fields = Field("Marker", names), Field("Value", values), Field("Points", points, "count")
    footnote = "Add the points, and look the total up in the next table."
    if set(markers) & set(results.preprocessor.kept(results.preprocessor.profile.below_limit > 0)):
        footnote += " A result below a detection limit counts as the stand-in that the equation gives for it."
    if dilution := results.preprocessor.dilution:
        footnote += f" Markers are first divided by {dilution.divisor}."
    if results.preprocessor.combat is not None:
        footnote += " The bands are for values corrected for batch."
    model = (
        measures_for(results.target)
        .at_horizon(score.model, sample, results.horizon)
        .shifted(results.log_odds_shift)
    )
    low, high = 0, sum(int(item.points.max()) for item in score.items)
    totals = np.unique(np.append(np.arange(low, high, -(-(high - low) // _MOST_TOTALS) or 1), high))
    endings = [f", {level}" for level in results.target.baseline_levels] or [""]
    predicted = [
        field
        for stratum, ending in enumerate(endings)
        for field in wording.prediction_fields(
            model.linear_predictor(totals[:, None], strata=stratum), ending
        )
    ]
    meaning = " ".join(
        [
            f"This is {wording.prediction_meaning}.",
            *wording.risk_cautions(),
            *wording.risk_notes(),
        ]
    )
    return (
        _how_good(results, result),
        Table(f"{result.method.name}: points score", fields, footnote, markers),
        Table(
            "From total points to a prediction", (Field("Total points", totals, "count"), *predicted), meaning
        ),
    )


def _rows_shown(results: Results, item: Scored) -> list[tuple[str, int]]:
    *rows, missing = rows_of(item)
    if item.cuts is None:
        rows = [rows[at] for at in shown_order(results.cohort.dataset.column(item.column), item.labels)]
    return [*rows, missing]


def _how_good(results: Results, result: MethodResult) -> Paragraph:
    id, name = result.method.id, wording_for(results).score_name
    own, full = results.held_out(id, AS_POINTS), results.held_out(id)
    if own is None or full is None or not full.performance.beats_chance:
        return verdict_on(results, id).paragraph()
    text = (
        f"The points score has a validated {name} of {with_interval(own.performance.score)}, against "
        f"{decimals(full.performance.score.value)} for the full equation. Its bands and points were "
        "made anew in each training set."
    )
    if own.performance.beats_chance:
        return Paragraph(text)
    return Paragraph(
        f"{text} It is not shown to predict better than chance, and should not be used.", caution=True
    )
