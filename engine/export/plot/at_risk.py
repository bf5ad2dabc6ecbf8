"""The numbers at risk under the time axis of Kaplan–Meier curves. Lengths are in points."""

from typing import Any

from matplotlib.axes import Axes

from engine.export.plot.labels import TICK_SIZE
from engine.report.palette import hex_colour
from engine.report.survival_curves import SurvivalCurves

_BELOW_AXIS = 44
_PITCH = 12
_NAME_GAP = 18


def draw_at_risk(axes: Axes, curves: SurvivalCurves) -> float:
    """Returns the height that they take."""

    def write(text: str, time: float, line: int, across: float = 0, **look: Any) -> None:
        axes.annotate(
            text,
            (time, 0),
            (across, -_BELOW_AXIS - _PITCH * line),
            xycoords=axes.get_xaxis_transform(),
            textcoords="offset points",
            size=TICK_SIZE,
            annotation_clip=False,
            **look,
        )

    axes.set_xticks(curves.times, [f"{time:,.10g}" for time in curves.times])
    write("At risk", 0, 0, -_NAME_GAP, ha="right", weight="bold")
    for line, group in enumerate(curves.at_risk, 1):
        write(group.name, 0, line, -_NAME_GAP, ha="right", color=hex_colour(group.colour))
        for time, count in zip(curves.times, group.counts, strict=True):
            write(f"{count:,}", time, line, ha="center")
    return _PITCH * (len(curves.at_risk) + 1.5)
