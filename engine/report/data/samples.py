"""A map of the samples, with the odd ones pointed out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.cohort.blocks import evenly_spaced
from engine.cohort.cohort import Cohort
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.rows import sample_names
from engine.comparison.odd_samples import oddness, principal_components
from engine.errors import Refusal
from engine.preprocess.preprocessor import Preprocessor
from engine.report.blocks.figure import Figure, Points
from engine.report.blocks.table import Field, Table
from engine.report.data.batches import MOST_MARKERS, MOST_ROWS, components_figure
from engine.report.data.distributions import RowGroup

_MOST_LISTED = 100


class SampleMap(NamedTuple):
    figure: Figure
    odd: Table
    """It has a row for each odd sample, and so stays on the screen."""


def sample_map(cohort: Cohort, learned: Preprocessor, by_batch: bool = False) -> SampleMap:
    markers = sorted(
        np.flatnonzero((learned.marker_terms >= 0) & (learned.profile.distinct > MOST_CODES)),
        key=learned.markers.__getitem__,
    )
    if len(markers) < 3:
        raise Refusal("A map of the samples needs at least three measured markers.")
    # Before extremes are moved in, which would hide what is looked for.
    values = learned.values_after(
        learned.before(learned.fences),
        cohort.dataset,
        cohort.rows,
        np.array(markers)[evenly_spaced(len(markers), MOST_MARKERS)],
    )
    along, off, limit = oddness(values)
    farthest = np.argsort(-np.maximum(along, off), kind="stable")
    odd = farthest[: min(np.count_nonzero(np.maximum(along, off) > limit), _MOST_LISTED)]
    shown = np.union1d(evenly_spaced(len(cohort.rows), MOST_ROWS), odd)
    name, (labels, codes), what = (
        cohort.target.column,
        cohort.target.groups,
        ("Outcome", "The outcome's groups"),
    )
    outcomes = np.array(labels, object)[codes[odd]]
    if by_batch and cohort.batch is not None:
        levels = levels_of(cohort.batch, cohort.rows)
        name, labels, codes, what = cohort.batch.name, levels.labels, levels.codes, ("Batch", "Batches")
    groups = [
        RowGroup(label, rows)
        for code, label in enumerate(labels)
        if len(rows := np.flatnonzero(codes[shown] == code))
    ]
    figure = components_figure("samples", f"Samples by {name}", values[:, shown], groups, what)
    across, up = principal_components(values[:, shown])[1][:2, shown.searchsorted(odd)]
    marked = [Points(across, up, "ink", "Odd")] if len(odd) else []
    fields = (
        Field("Sample", sample_names(cohort.dataset, cohort.rows[odd])),
        Field(cohort.target.column, outcomes),
        Field(
            "Distance",
            np.maximum(along, off)[odd],
            "number",
            "In robust standard deviations of all the samples' distances.",
        ),
        Field(
            "How it differs",
            np.where(along > off, "Extreme overall", "Unusual pattern")[odd],
        ),
    )
    footnote = (
        "Check these against the laboratory's records. Being unusual is no reason to leave a sample out: "
        "those of the sickest patients often are."
    )
    return SampleMap(
        replace(figure, layers=(*figure.layers, *marked)),
        Table("Odd samples", fields, footnote, when_empty="No sample lies far from the others."),
    )
