"""A study's plots: the methods side by side, or against the sample size, and how often each marker is chosen."""

import numpy as np

from engine.report.blocks.figure import Axis, Band, Bars, Figure, Guide, Layer, Line, Points
from engine.runtime.arrays import Floats, Indices
from engine.simulation.arms import Arm
from engine.simulation.findings import SimulationFindings
from engine.simulation.published import published
from engine.simulation.report.wording import measure_of

ENOUGH = 0.8
"""A sample is large enough when every true marker is found in this share of the replicates."""

_NOTHING_YET = "Waiting for the first replicate."
_MOST_MARKERS_DRAWN = 200


def _estimates(
    findings: SimulationFindings, key: str, cells: list[tuple[int, str]]
) -> tuple[Floats, Floats, Floats, Floats]:
    """The values, the ends of their 95% Monte Carlo intervals, and the published values."""
    design, is_share = findings.study.design, measure_of(key, findings).is_share
    value, error = np.transpose([findings.cells[cell].estimate(key) for cell in cells])
    paper = np.array([published(design, *cell).get(key, np.nan) for cell in cells])
    margin, scale = 1.96 * np.nan_to_num(error), 100 if is_share else 1
    seen = [
        [findings.cells[cell].estimate(f"{end}_{key.split('_', 1)[1]}").value for cell in cells]
        for end in ("min", "max")
    ]
    # With few replicates an interval would reach impossible values, such as 6 of 5 markers.
    ends = np.clip([value - margin, value + margin], *np.array(seen))
    return scale * value, scale * ends[0], scale * ends[1], scale * paper


def _published(x: Floats, y: Floats) -> list[Layer]:
    known = ~np.isnan(x + y)
    return [Points(x[known], y[known], "ink", "Published", hollow=True)] if known.any() else []


def _side_by_side(findings: SimulationFindings, key: str) -> list[Layer]:
    arms, (size,) = findings.arms, findings.study.sizes
    value, low, high, paper = _estimates(findings, key, [(size, arm.id) for arm in arms])
    places, layers = np.arange(len(arms), dtype=float), list[Layer]()
    for index in np.flatnonzero(~np.isnan(value)):
        colour = arms[index].colour
        layers.append(Line(np.array([low[index], high[index]]), places[[index, index]], colour))
        layers.append(Points(value[[index]], places[[index]], colour))
    # A little below, so that a value that is met exactly does not hide its match.
    return layers + _published(paper, places + 0.25)


def _against_size(findings: SimulationFindings, key: str) -> list[Layer]:
    sizes, layers = np.array(findings.study.sizes, float), list[Layer]()
    for arm in findings.arms:
        value, low, high, _ = _estimates(findings, key, [(size, arm.id) for size in findings.study.sizes])
        if (known := ~np.isnan(value)).any():
            layers.insert(0, Band(sizes[known], low[known], high[known], arm.colour))
            layers += [
                Line(sizes, value, arm.colour, arm.name),
                Points(sizes[known], value[known], arm.colour),
            ]
    if key == "mean_all_found":
        layers.append(Guide(100 * ENOUGH, vertical=False, label=f"{ENOUGH:.0%}"))
    return layers


def headline_figure(findings: SimulationFindings, key: str) -> Figure:
    study, measure = findings.study, measure_of(key, findings)
    amount = Axis(key.split("_")[0].capitalize() + (", %" if measure.is_share else ""))
    if len(study.sizes) == 1:
        names = Axis("", names=tuple(arm.name for arm in findings.arms), reversed=True)
        x, y, layers, shape = amount, names, _side_by_side(findings, key), "Lines"
    else:
        x, y, layers, shape = Axis(study.design.SIZE_LABEL), amount, _against_size(findings, key), "Bands"
    caption = f"{measure.advice} {shape} are 95% Monte Carlo intervals."
    return Figure(f"simulation-{key}", measure.label, x, y, tuple(layers), caption, when_empty=_NOTHING_YET)


def frequency_figure(findings: SimulationFindings, arm: Arm) -> Figure:
    """At the largest sample size."""
    population, size = findings.population, findings.study.sizes[-1]
    signals, percent = population.known_signals, 100 * findings.cells[size, arm.id].frequencies
    drawn: Indices = np.sort(np.lexsort((-percent, ~signals))[:_MOST_MARKERS_DRAWN])
    groups = [(False, "muted", "No effect"), (True, arm.colour, "True marker")]
    layers = []
    for is_signal, colour, label in [(False, arm.colour, "")] if population.signals is None else groups:
        places = np.flatnonzero((signals[drawn] == is_signal) & ~np.isnan(percent[drawn]))
        if names := [population.markers[index] for index in drawn[places]]:
            positions, ends = places.astype(float) + 1, percent[drawn[places]]
            layers.append(Bars(positions, ends, colour=colour, label=label, markers=names))
    which = "Markers" if len(drawn) == len(percent) else f"{len(drawn)} leading markers"
    x, y = Axis(f"{which}, in order"), Axis("Selected in % of replicates", limits=(0, 100))
    key, caption = f"simulation-frequency-{arm.id}", f"{findings.study.design.SIZE_LABEL}: {size:,}."
    return Figure(key, arm.name, x, y, tuple(layers), caption, when_empty=_NOTHING_YET)
