"""What every step's pane has: a title, and a way to redraw only while it is in view."""

from dataclasses import dataclass

from PySide6.QtCore import SignalInstance
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from gui.files.saver import Saver
from gui.look.theme import MARGIN, WIDE
from gui.preferences import Preferences
from gui.state.scorer import FileScorer
from gui.state.study import Study
from gui.widgets.layout import LayoutPart, order_focus, row
from gui.widgets.links import Links
from gui.widgets.text import OneLine, label


@dataclass(frozen=True)
class Shell:
    """What the window hands to each pane."""

    study: Study
    links: Links
    scorer: FileScorer
    saver: Saver
    preferences: Preferences
    run: QAction
    export: QAction
    """The workbook."""
    report: QAction
    score: QAction
    export_scores: QAction


class Pane(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.subtitle = OneLine(kind="muted")
        self._is_behind = True

    def explanation(self) -> str:
        """The link to where the manual explains the result in view, if there is one."""
        return ""

    def header(self, *controls: LayoutPart) -> QHBoxLayout:
        title = label(self.accessibleName(), "title")
        margins = (MARGIN, WIDE, MARGIN, 0)
        return row(title, self.subtitle, *controls, gap=WIDE, margins=margins, grow=self.subtitle)

    def follow(self, *signals: SignalInstance) -> None:
        for signal in signals:
            signal.connect(self._catch_up)

    def refresh(self) -> None:
        """Show the study as it is now."""
        raise NotImplementedError

    def focusNextPrevChild(self, is_forward: bool) -> bool:
        order_focus(self)
        return super().focusNextPrevChild(is_forward)

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_behind:
            self._catch_up()

    def _catch_up(self) -> None:
        self._is_behind = not self.isVisible()
        if self.isVisible():
            self.refresh()
