"""The data by batch, before and after its correction."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Indices
from engine.cohort.blocks import evenly_spaced
from engine.cohort.cohort import Cohort
from engine.cohort.levels import levels_of
from engine.data.dataset import Column
from engine.preprocess.preprocessor import Preprocessor
from engine.preprocess.summaries import deviations
from engine.report import palette
from engine.report.distributions import RowGroup, box_plot
from engine.report.figure import Axis, Figure, Points
from engine.report.table import Field, Table

MOST_MARKERS = 300
MOST_ROWS = 2000
MOST_IN_LEGEND = 12
STAGES = (("batch-before", "before correction"), ("batch-after", "after correction"))


def batch_figures(cohort: Cohort, preprocessor: Preprocessor, name: str | None = None) -> tuple[Figure, ...]:
    """Before and after: boxes for the named marker, or principal components of all that are corrected."""
    if cohort.batch is None or preprocessor.combat is None:
        return _nothing("Give a plate or batch column the role Batch to correct for it.")
    if name is not None:
        if name not in preprocessor.markers:
            return _nothing(f"“{name}” is not a measured marker, so it is not corrected.")
        return _boxes(cohort, cohort.batch, preprocessor, name)
    corrected = sorted(np.flatnonzero(preprocessor.combat.adjusted), key=preprocessor.markers.__getitem__)
    if len(corrected) < 2:
        return _nothing("Under two markers are corrected; select one to see it by batch.")
    markers = np.array(corrected)[evenly_spaced(len(corrected), MOST_MARKERS)]
    rows = cohort.rows[evenly_spaced(len(cohort.rows), MOST_ROWS)]
    stages = _stages(cohort, preprocessor, rows, markers)
    groups = _batches(cohort.batch, rows)
    return tuple(
        _components(key, f"Samples by {cohort.batch.name}, {stage}", values, groups)
        for (key, stage), values in zip(STAGES, stages, strict=True)
    )


def _stages(cohort: Cohort, preprocessor: Preprocessor, rows: Indices, markers: Indices) -> list[Floats]:
    """A line per marker, before and after the correction, with nothing filled."""
    assert preprocessor.combat is not None
    before = preprocessor.before(preprocessor.combat)
    stages = before, (*before, preprocessor.combat)
    return [preprocessor.values_after(steps, cohort.dataset, rows, markers) for steps in stages]


def _nothing(advice: str) -> tuple[Figure, ...]:
    return tuple(
        Figure(key, f"By batch, {stage}", Axis(""), Axis(""), (), when_empty=advice) for key, stage in STAGES
    )


def _batches(batch: Column, rows: Indices) -> list[RowGroup]:
    levels = levels_of(batch, rows)
    return [RowGroup(label, np.flatnonzero(levels.codes == code)) for code, label in enumerate(levels.labels)]


def _boxes(cohort: Cohort, batch: Column, preprocessor: Preprocessor, name: str) -> tuple[Figure, ...]:
    index = preprocessor.markers.index(name)
    stages = np.concatenate(_stages(cohort, preprocessor, cohort.rows, np.array([index])))
    axis = Axis(preprocessor.rule(index).axis.format(name=name))
    low, high = float(np.fmin.reduce(stages, axis=None)), float(np.fmax.reduce(stages, axis=None))
    if low < high:
        # One scale for both, or the correction could not be seen.
        axis = replace(axis, limits=(low - (high - low) / 20, high + (high - low) / 20))
    groups = _batches(batch, cohort.rows)
    return tuple(
        box_plot(key, f"{name}, {stage}", batch.name, axis, values, groups)
        for (key, stage), values in zip(STAGES, stages, strict=True)
    )


def _components(key: str, title: str, values: Floats, groups: list[RowGroup]) -> Figure:
    centred = deviations(values)[2]
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    scaled = centred / np.where(lengths > 0, lengths, 1)
    variances, loadings = np.linalg.eigh(scaled @ scaled.T)
    leading = loadings[:, [-1, -2]]
    scores = (leading * np.where(leading.sum(axis=0) < 0, -1, 1)).T @ scaled * np.sqrt(values.shape[1])
    between = sum(float((scaled[:, g.members].sum(axis=1) ** 2).sum()) / len(g.members) for g in groups)
    layers = tuple(
        Points(
            scores[0, group.members],
            scores[1, group.members],
            palette.series(index),
            group.label if len(groups) <= MOST_IN_LEGEND else "",
        )
        for index, group in enumerate(groups)
    )
    x, y = (Axis(f"Component {n} ({variances[-n] / variances.sum():.0%} of variance)") for n in (1, 2))
    fields = (
        Field("Batch", [group.label for group in groups]),
        Field("Rows", [len(group.members) for group in groups], "count"),
        Field("Mean of component 1", [layer.x.mean() for layer in layers], "number"),
        Field("Mean of component 2", [layer.y.mean() for layer in layers], "number"),
    )
    caption = f"Batches account for {between / variances.sum():.1%} of the variance of {len(values)} markers."
    return Figure(key, title, x, y, layers, caption, Table(title, fields))
