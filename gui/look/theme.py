"""The window's colours, spacing and icons, light and dark."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import resources
from engine.report.palette import hex_colour
from gui.look.stylesheet import STYLESHEET

ThemeChoice = Literal["system", "light", "dark"]

ICONS = Path(resources.__file__).parent / "icons"
TIGHT, GAP, WIDE, MARGIN = 4, 8, 16, 24


@dataclass(frozen=True)
class Colours:
    page: str
    panel: str
    hover: str
    line: str
    outline: str
    ink: str
    muted: str
    disabled: str
    accent: str
    accent_fill: str
    accent_pressed: str
    accent_wash: str
    caution: str
    caution_wash: str
    problem: str
    problem_wash: str


LIGHT = Colours(
    page="#ffffff",
    panel="#f4f6f9",
    hover="#e9edf2",
    line="#e2e7ed",
    outline="#c3ccd6",
    ink=hex_colour("ink"),
    muted="#5c6875",
    disabled="#9aa5b1",
    accent="#0b6aa8",
    accent_fill="#0b6aa8",
    accent_pressed="#085688",
    accent_wash="#e0eef8",
    caution="#a86400",
    caution_wash="#fdf4e1",
    problem="#b3261e",
    problem_wash="#fceceb",
)
DARK = Colours(
    page="#1b2128",
    panel="#232a33",
    hover="#2d3641",
    line="#303944",
    outline="#4a5561",
    ink=hex_colour("ink", dark=True),
    muted=hex_colour("muted", dark=True),
    disabled="#66727f",
    accent="#6cbcec",
    accent_fill="#1b76b4",
    accent_pressed="#155f92",
    accent_wash="#213c51",
    caution="#f0c24b",
    caution_wash="#3a3220",
    problem="#f4978e",
    problem_wash="#412728",
)


def is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128


def colours() -> Colours:
    return DARK if is_dark() else LIGHT


def figure_colour(key: str, opacity: float = 1.0) -> QColor:
    colour = QColor(hex_colour(key, is_dark()))
    colour.setAlphaF(opacity)
    return colour


def icon(name: str) -> QIcon:
    return QIcon(str(ICONS / f"{name}.svg"))


def apply_theme(appearance: ThemeChoice) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = application.styleHints()
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    # This colours the title bar and native dialogs, where the platform lets us.
    hints.setColorScheme(schemes.get(appearance, Qt.ColorScheme.Unknown))
    chosen = DARK if schemes.get(appearance, hints.colorScheme()) == Qt.ColorScheme.Dark else LIGHT
    size = application.font().pointSizeF()
    sizes = {"small": 0.92, "heading": 1.12, "title": 1.6, "brand": 2.4}
    points = {name: f"{size * ratio:.1f}pt" for name, ratio in sizes.items()}
    sheet = STYLESHEET.substitute(asdict(chosen), icons=ICONS.as_posix(), **points)
    # Setting it restyles every widget.
    if sheet != application.styleSheet():
        application.setPalette(_palette(chosen))
        application.setStyleSheet(sheet)


def _palette(chosen: Colours) -> QPalette:
    palette = QPalette(QColor(chosen.panel), QColor(chosen.page))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase), chosen.page),
        ((role.AlternateBase,), chosen.panel),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText), chosen.ink),
        ((role.PlaceholderText,), chosen.muted),
        ((role.Highlight,), chosen.accent_wash),
        ((role.Link, role.Accent), chosen.accent),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.disabled))
    return palette
