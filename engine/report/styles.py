"""The user's changes to figures."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.presentation import Ends, FigureStyle, Presentation
from engine.report.blocks.figure import Axis, Band, Bars, Diagram, Figure, Line, Points
from engine.report.blocks.section import Section


def styled(sections: Iterable[Section], choices: Presentation) -> tuple[Section, ...]:
    return tuple(
        replace(
            section,
            blocks=tuple(
                _figure(each, choices) if isinstance(each, Figure) else each for each in section.blocks
            ),
        )
        for section in sections
    )


def _figure(figure: Figure, choices: Presentation) -> Figure:
    if figure.identity not in choices.figures and choices.figure_width is None:
        return figure
    style = choices.figures.get(figure.identity, FigureStyle())
    # A diagram's text is placed for the usual width, and would overlap in a narrower one.
    width = style.width or (None if isinstance(figure, Diagram) else choices.figure_width)
    x, y = (
        _axis(axis, ends, _drawn(figure, upright))
        for axis, ends, upright in ((figure.x, style.x, False), (figure.y, style.y, True))
    )
    return replace(
        figure,
        title=style.title or figure.title,
        x=x,
        y=y,
        size=(width, style.height),
        styled_as=figure.identity,
    )


def _axis(axis: Axis, ends: Ends, drawn: list[float]) -> Axis:
    """An end that is not given, or that the scale cannot show, stays where it was."""
    if ends == (None, None) or not drawn:
        return axis
    usual = axis.limits or (min(drawn), max(drawn))
    low, high = (
        own if end is None or (axis.log and end <= 0) else end for end, own in zip(ends, usual, strict=True)
    )
    return replace(axis, limits=(low, high)) if low < high else axis


def _drawn(figure: Figure, upright: bool) -> list[float]:
    parts = [np.empty(0)]
    for layer in figure.layers:
        if isinstance(layer, Line | Points):
            parts.append(layer.y if upright else layer.x)
        elif isinstance(layer, Band):
            parts += [layer.low, layer.high] if upright else [layer.x]
        elif isinstance(layer, Bars):
            parts += [layer.end, np.ravel(layer.start)] if upright != layer.horizontal else [layer.positions]
    values = np.concatenate(parts)
    return values[np.isfinite(values)].tolist()
