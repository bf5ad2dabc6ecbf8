"""The window's colours, spacing and icons, light and dark."""

from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

import resources
from engine.report.blocks.palette import hex_colour
from gui.look.stylesheet import STYLESHEET

ThemeChoice = Literal["system", "light", "dark"]

ICONS = Path(resources.__file__).parent / "icons"
TIGHT, GAP, WIDE, MARGIN = 4, 8, 16, 24


class Colours:
    def __init__(self, *, dark: bool) -> None:
        self.page = "#1b2128" if dark else "#ffffff"
        self.panel = "#232a33" if dark else "#f4f6f9"
        self.hover = "#2d3641" if dark else "#e9edf2"
        self.line = "#303944" if dark else "#e2e7ed"
        self.outline = "#4a5561" if dark else "#c3ccd6"
        self.ink = hex_colour("ink", dark)
        self.muted = hex_colour("muted", dark=True) if dark else "#5c6875"
        self.disabled = "#66727f" if dark else "#9aa5b1"
        self.accent = "#6cbcec" if dark else "#0b6aa8"
        self.accent_fill = "#1b76b4" if dark else "#0b6aa8"
        self.accent_pressed = "#155f92" if dark else "#085688"
        self.accent_wash = "#213c51" if dark else "#e0eef8"
        self.caution = "#f0c24b" if dark else "#a86400"
        self.caution_wash = "#3a3220" if dark else "#fdf4e1"
        self.problem = "#f4978e" if dark else "#b3261e"
        self.problem_wash = "#412728" if dark else "#fceceb"


LIGHT, DARK = Colours(dark=False), Colours(dark=True)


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
    sheet = STYLESHEET.substitute(vars(chosen), icons=ICONS.as_posix(), **points)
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
