"""The data by batch, before and after its correction."""

from dataclasses import replace

import numpy as np

from engine.cohort.blocks import evenly_spaced
from engine.cohort.cohort import Cohort
from engine.cohort.levels import levels_of
from engine.comparison.odd_samples import principal_components
from engine.preprocess.preprocessor import Preprocessor
from engine.preprocess.step import TermRule
from engine.report.blocks import palette
from engine.report.blocks.figure import Axis, Figure, Points, empty_figure
from engine.report.blocks.table import Field, Table
from engine.report.data.distributions import RowGroup, box_plot
from engine.runtime.arrays import Floats

MOST_MARKERS = 300
MOST_ROWS = 2000
MOST_IN_LEGEND = 12
STAGES = (("batch-before", "before correction"), ("batch-after", "after correction"))


def batch_figures(cohort: Cohort, preprocessor: Preprocessor, name: str | None = None) -> tuple[Figure, ...]:
    """Before and after: boxes for the named marker, or principal components of all that are corrected."""
    if cohort.batch is None or (combat := preprocessor.combat) is None:
        return _nothing("Give a plate or batch column the role Batch to correct for it.")
    if name is None:
        corrected = sorted(np.flatnonzero(combat.adjusted), key=preprocessor.markers.__getitem__)
        if len(corrected) < 2:
            return _nothing("Under two markers are corrected; select one to see it by batch.")
        markers = np.array(corrected)[evenly_spaced(len(corrected), MOST_MARKERS)]
        rows = cohort.rows[evenly_spaced(len(cohort.rows), MOST_ROWS)]
    elif name in preprocessor.markers:
        markers, rows = np.array([preprocessor.markers.index(name)]), cohort.rows
    else:
        return _nothing(f"“{name}” is not a measured marker, so it is not corrected.")
    around = preprocessor.before(combat), (*preprocessor.before(combat), combat)
    stages = [preprocessor.values_after(steps, cohort.dataset, rows, markers) for steps in around]
    levels = levels_of(cohort.batch, rows)
    groups = [RowGroup(label, np.flatnonzero(levels.codes == at)) for at, label in enumerate(levels.labels)]
    if name is not None:
        return _boxes(preprocessor.rule(markers[0]), cohort.batch.name, np.concatenate(stages), groups)
    return tuple(
        components_figure(key, f"Samples by {cohort.batch.name}, {stage}", values, groups)
        for (key, stage), values in zip(STAGES, stages, strict=True)
    )


def _nothing(advice: str) -> tuple[Figure, ...]:
    return tuple(empty_figure(key, f"By batch, {stage}", advice) for key, stage in STAGES)


def _boxes(rule: TermRule, batch: str, stages: Floats, groups: list[RowGroup]) -> tuple[Figure, ...]:
    axis = Axis(rule.axis)
    low, high = float(np.fmin.reduce(stages, axis=None)), float(np.fmax.reduce(stages, axis=None))
    if low < high:
        # One scale for both, or the correction could not be seen.
        axis = replace(axis, limits=(low - (high - low) / 20, high + (high - low) / 20))
    return tuple(
        box_plot(key, f"{rule.name}, {stage}", batch, axis, values, groups)
        for (key, stage), values in zip(STAGES, stages, strict=True)
    )


def components_figure(
    key: str, title: str, values: Floats, groups: list[RowGroup], what: tuple[str, str] = ("Batch", "Batches")
) -> Figure:
    scaled, scores, variances = principal_components(values)
    across, up = scores[:2]
    between = (
        sum(float((scaled[:, g.members].sum(axis=1) ** 2).sum()) / len(g.members) for g in groups)
        / values.shape[1]
    )
    has_legend = len(groups) <= MOST_IN_LEGEND
    layers = tuple(
        Points(
            across[group.members], up[group.members], palette.series(at), group.label if has_legend else ""
        )
        for at, group in enumerate(groups)
    )
    x, y = (Axis(f"Component {n} ({variances[n - 1] / variances.sum():.0%} of variance)") for n in (1, 2))
    fields = (
        Field(what[0], [group.label for group in groups]),
        Field("Rows", [len(group.members) for group in groups], "count"),
        Field("Mean of component 1", [layer.x.mean() for layer in layers], "number"),
        Field("Mean of component 2", [layer.y.mean() for layer in layers], "number"),
    )
    caption = (
        f"{what[1]} account for {between / variances.sum():.1%} of the variance of {len(values)} markers."
    )
    return Figure(key, title, x, y, layers, caption, Table(title, fields))
