"""The flow of participants from the file to the analysis, as boxes and lines."""

from collections.abc import Sequence

import numpy as np

from engine.cohort.cohort import Cohort
from engine.cohort.holdout import REASON
from engine.prediction.testing import HELD_OUT
from engine.report.blocks.figure import Axis, Diagram, Label, Line

_TRUNK, _SIDE = 0.4, 0.75
_BRANCH = 0.2
_STEP, _MOST_BRANCHES = 2, 3


def flow_figure(cohort: Cohort, tested: Sequence[tuple[str, Cohort]] = ()) -> Diagram:
    """`tested` are the cohorts that the final model was tested on, with their names."""
    boxes = [Label(_TRUNK, 0, f"Records in the data\nn = {cohort.dataset.rows:,}", "boxed")]
    strokes: list[list[tuple[float, float]]] = []
    depth = 1.6
    for reason, count in cohort.left_out:
        why = "Set aside for the final test" if reason == REASON else f"Excluded: {reason}"
        if reason == REASON and (own := dict(tested).get(HELD_OUT)):
            why, count = f"Hold-out set{_classes(cohort, own)}", 0
        boxes.append(
            Label(
                _SIDE,
                depth,
                f"{why}\nn = {count:,}" if count else why,
                "boxed",
            )
        )
        strokes.append([(_TRUNK, depth), (_SIDE, depth)])
        depth += _STEP
    subjects = "" if cohort.subjects is None else f", from {cohort.subjects.max() + 1:,} subjects"
    boxes.append(
        Label(
            _TRUNK,
            depth,
            f"{'Development' if tested else 'Analysed'}\nn = {len(cohort.rows):,}{subjects}",
            "boxed",
        )
    )
    strokes.append([(_TRUNK, 0), (_TRUNK, depth)])
    if len(classes := cohort.target.class_names) > _MOST_BRANCHES:
        listing = "\n".join(
            f"{name}: n = {count:,} ({count / len(cohort.rows):.1%})" for name, _, count in classes
        )
        boxes.append(Label(_TRUNK, depth + (drop := _STEP + len(classes) / 6), listing, "boxed"))
        strokes.append([(_TRUNK, depth), (_TRUNK, depth + drop)])
        depth += drop + len(classes) / 5
    elif classes:
        fork, end = depth + _STEP / 2, depth + _STEP
        reach = _BRANCH * (len(classes) + 1) / 3
        places = np.linspace(_TRUNK - reach, _TRUNK + reach, len(classes)).tolist()
        for x, (name, _, count) in zip(places, classes, strict=True):
            boxes.append(Label(x, end, f"{name}\nn = {count:,} ({count / len(cohort.rows):.1%})", "boxed"))
            strokes.append([(_TRUNK, depth), (_TRUNK, fork), (x, fork), (x, end)])
        depth = end
    for name, other in (each for each in tested if each[0] != HELD_OUT):
        text = f"Separate {name}{_classes(cohort, other)}"
        depth += (height := 0.45 * len(text.splitlines())) / 2 + 1.2
        boxes.append(Label(_TRUNK, depth, text, "boxed"))
        depth += height / 2 - 0.4
    across, down = np.array([point for stroke in strokes for point in (*stroke, (np.nan, np.nan))]).T
    return Diagram(
        "flow",
        "Flow of participants",
        Axis("", limits=(0, 1)),
        Axis("", reversed=True, limits=(-0.8, depth + 0.8), names=("",) * round(depth + 1)),
        (Line(across, down, "ink", thin=True),),
        "A record is counted under the first reason that applies." if len(cohort.left_out) > 1 else "",
        labels=tuple(boxes),
    )


def _classes(study: Cohort, other: Cohort) -> str:
    lost = sum(count for _, count in other.left_out)
    classes = study.target.classes_among(other.target)
    lines = [f", n = {len(other.rows):,}", *[f"after {lost:,} were excluded"] * bool(lost)]
    return "\n".join(
        [
            *lines,
            *(f"{label}, n = {count:,}" for label, _, count in classes if len(classes) <= _MOST_BRANCHES),
        ]
    )
