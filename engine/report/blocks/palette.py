"""The colours of every figure, by name. The series are Okabe and Ito's colour-blind-safe set, extended."""

# Each colour on a light and on a dark background.
_SERIES = (
    ("#0072b2", "#56b4e9"),
    ("#d55e00", "#f5853f"),
    ("#009e73", "#2fc79a"),
    ("#cc79a7", "#e39cc4"),
    ("#e69f00", "#f0c24b"),
    ("#56b4e9", "#a5d8f5"),
    ("#5d3a9b", "#a88be0"),
    ("#8c6d31", "#c4a468"),
    ("#882255", "#e0628f"),
    ("#999933", "#c9c95c"),
    ("#33454f", "#c3d0d8"),
    ("#c2410c", "#ff9d6b"),
    ("#0f766e", "#4fd1c0"),
    ("#3949ab", "#93a0f5"),
)
_NAMED = {
    "accent": _SERIES[0],
    "contrast": _SERIES[1],
    "ink": ("#1d2630", "#e6ebf0"),
    "muted": ("#66727f", "#9aa6b2"),
    "faint": ("#c5ccd4", "#4a5561"),
}

SEQUENTIAL = ("#f3f7fb", "#7db8dc", "#0072b2", "#08306b")
DIVERGING = ("#0a5a96", "#7db8dc", "#f7f7f7", "#f2a672", "#b34700")
# On a dark background the values that matter least must be the darkest, not the brightest.
DARK_SEQUENTIAL = ("#27323d", "#1f6a9a", "#56b4e9", "#d5edfb")
DARK_DIVERGING = ("#7cc6f2", "#2b6f9e", "#303944", "#a35a28", "#ffa25f")


def series(index: int) -> str:
    """The key of the colour for one of several things that are told apart."""
    return f"series-{index % len(_SERIES)}"


def hex_colour(key: str, dark: bool = False) -> str:
    pair = _NAMED.get(key) or _SERIES[int(key.removeprefix("series-"))]
    return pair[dark]
