"""The choices about how results are shown. They change no fit, so they need no new run."""

import msgspec

from engine.errors import Refusal

Ends = tuple[float | None, float | None]
# In millimetres.
FIGURE_WIDTHS = {
    None: "A report's page (160 mm)",
    85.0: "One column (85 mm)",
    120.0: "One and a half (120 mm)",
    175.0: "Two columns (175 mm)",
}
_SMALLEST, _LARGEST = 50, 300


class Naming(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What is empty comes from the file."""

    label: str = ""
    unit: str = ""
    levels: dict[str, str] = {}


class FigureStyle(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    title: str = ""
    x: Ends = (None, None)
    y: Ends = (None, None)
    width: float | None = None
    height: float | None = None

    def __post_init__(self) -> None:
        require_size(self.width, self.height)
        if any(low is not None and high is not None and low >= high for low, high in (self.x, self.y)):
            raise Refusal("An axis must end above where it begins.")


class Presentation(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    labels: dict[str, Naming] = {}
    described: tuple[str, ...] | None = None
    """The columns of Table 1. None is those that look clinical."""
    subgroups: tuple[str, ...] | None = None
    """The columns by which performance is also given. None is sex and age, where there are such."""
    figures: dict[str, FigureStyle] = {}
    figure_width: float | None = None
    recalibrate: bool = False
    """Whether the equation, the calculator and scored files are recalibrated to the test cohort."""

    def __post_init__(self) -> None:
        require_size(self.figure_width)


def require_size(*millimetres: float | None) -> None:
    if not all(each is None or _SMALLEST <= each <= _LARGEST for each in millimetres):
        raise Refusal(f"A figure's width and height must be from {_SMALLEST} to {_LARGEST} mm.")
