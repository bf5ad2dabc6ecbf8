"""The figures in which resampling and stepwise methods show their working."""

import numpy as np

from engine.methods.evidence import Frequencies, RankedScores, StabilityPaths, Steps
from engine.report.blocks.figure import Axis, Bars, Figure, Guide, Layer, Line, Points
from engine.report.blocks.table import Field, Table
from engine.report.selection.tuning import marker_lines
from engine.results import MethodResult, Results
from engine.runtime.arrays import Floats, Indices, Mask

_BARS = 15
_RANKS = 60
_FEW_COUNTS = 8


def _ranked(results: Results, values: Floats) -> tuple[Indices, list[str]]:
    """The candidates with a value above zero, from the highest down."""
    order = np.argsort(-values, kind="stable")
    order = order[(values[order] > 0) & ~results.sample.forced[order]]
    return order, results.names(order)


def _counting_axis(label: str, counts: int) -> Axis:
    """From 0. Over a few counts, an axis of numbers would have ticks at halves."""
    return Axis(label, names=tuple(map(str, range(counts))) if counts <= _FEW_COUNTS else ())


def frequency_figure(results: Results, result: MethodResult, frequencies: Frequencies) -> Figure:
    order, names = _ranked(results, frequencies.shares)
    percent, threshold = 100 * frequencies.shares[order[:_BARS]], 100 * frequencies.threshold
    # Bootstrap ranking asks for more than the threshold, so a finished model decides.
    kept = percent >= threshold if result.model is None else np.isin(order[:_BARS], result.model.selected)
    label = "Above the threshold so far" if result.model is None else "In the model"

    def bars(shown: Mask, colour: str, label: str) -> Bars:
        places, markers = np.flatnonzero(shown).astype(float), results.names(order[:_BARS][shown])
        return Bars(places, percent[shown], horizontal=True, colour=colour, label=label, markers=markers)

    layers: list[Layer] = [bars(kept, result.method.colour, label if kept.any() else "")]
    layers.append(bars(~kept, "faint", ""))
    if threshold:
        layers.append(Guide(threshold, label=f"Threshold, {threshold:g}%"))
    name = result.method.name
    fields = Field("Marker", names), Field("Selected in", frequencies.shares[order], "percent")
    footnote = f"Of {frequencies.resamples:,} resamples. Markers that were never selected are not listed."
    return Figure(
        f"{result.method.id}-frequencies",
        "Selection frequency",
        Axis(f"Selected in % of {frequencies.resamples:,} resamples", limits=(0, 100)),
        Axis("", names=tuple(names[:_BARS]), reversed=True),
        tuple(layers) if names else (),
        f"{name}: the {len(percent)} markers that were selected most often.",
        Table(f"{name} frequencies", fields, footnote, names),
        "No resample has selected a marker.",
    )


def scores_figure(results: Results, result: MethodResult, ranking: RankedScores) -> Figure:
    order, names = _ranked(results, ranking.scores)
    always = (ranking.kept[order] == ranking.rounds) & (ranking.rounds > 0)
    last_kept = int(np.flatnonzero(always).max(initial=-1)) + 1
    shown = min(len(order), max(_RANKS, last_kept + 10))
    ranks, scores = np.arange(1.0, shown + 1), ranking.scores[order[:shown]]
    layers: list[Layer] = [Line(ranks, scores, "faint", thin=True)]
    groups = (True, result.method.colour, "Above it in every round"), (False, "muted", "Others")
    for kept, colour, label in groups:
        places = np.flatnonzero(always[:shown] == kept)
        layers.append(Points(ranks[places], scores[places], colour, label, results.names(order[places])))
    if last_kept:
        layers.insert(0, Guide(last_kept + 0.5, label="Breakpoint"))
    name = result.method.name
    fields = (
        Field("Marker", names),
        Field("Score", ranking.scores[order], "number"),
        Field(f"Rounds above the breakpoint, of {ranking.rounds}", ranking.kept[order], "count"),
    )
    return Figure(
        f"{result.method.id}-scores",
        "Ranked scores",
        Axis("Rank"),
        Axis("Mean coefficient per SD (absolute)"),
        tuple(layers) if names else (),
        f"{name}: the {shown} highest scores, averaged over the rounds.",
        Table(f"{name} scores", fields, markers=names),
        "No resample has selected a marker.",
    )


def stability_figure(results: Results, result: MethodResult, paths: StabilityPaths) -> Figure:
    order = np.argsort(-paths.shares[-1], kind="stable")
    names = results.columns(paths.variables[order])
    shares = np.vstack([np.zeros(len(order)), paths.shares[:, order]])
    entered = np.arange(len(shares), dtype=float)
    lines = marker_lines(entered, 100 * shares, names)
    name, label = result.method.name, "Markers let into each half-sample's model"
    fields = (Field(f"First {count}", row, "percent") for count, row in enumerate(shares[1:], 1))
    return Figure(
        f"{result.method.id}-stability",
        "Stability paths",
        _counting_axis(label, len(entered)),
        Axis("Selected in % of half-samples", limits=(0, 103)),
        (*lines, Guide(100 * paths.threshold, vertical=False, label="Threshold")) if lines else (),
        f"{name}: how often each marker was among the first to enter the lasso path.",
        Table(f"{name} paths", (Field("Marker", names), *fields), markers=names),
        "No marker has entered a path.",
    )


def steps_figure(results: Results, result: MethodResult, steps: Steps) -> Figure:
    names = results.columns(steps.variables)
    numbers = np.arange(len(steps.criterion), dtype=float)
    layers: list[Layer] = [
        Line(numbers, steps.criterion, "muted", thin=True),
        Points(numbers[:1], steps.criterion[:1], "ink", "Start"),
    ]
    for added, colour, label in ((1, "accent", "Added"), (0, "contrast", "Removed")):
        places = np.flatnonzero(steps.added == added)
        if len(places):
            markers = [names[place] for place in places]
            layers.append(Points(numbers[places + 1], steps.criterion[places + 1], colour, label, markers))
    actions = ["Start", *("Added" if added else "Removed" for added in steps.added)]
    fields = (
        Field("Step", numbers, "count"),
        Field("Action", actions),
        Field("Marker", ["", *names]),
        Field("AIC", steps.criterion, "number"),
    )
    x, trace = _counting_axis("Step", len(numbers)), Table(f"{result.method.name} trace", fields)
    caption = "Each step adds or removes the marker that lowers the AIC most."
    return Figure(f"{result.method.id}-steps", "Steps", x, Axis("AIC"), tuple(layers), caption, trace)
