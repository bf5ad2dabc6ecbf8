"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

import engine
from engine.examples import EXAMPLES
from gui.steps import STEPS
from gui.theme import Appearance, apply_theme
from gui.widgets.text import without_shortcut

if TYPE_CHECKING:
    from gui.window import Window

APPEARANCES: dict[Appearance, str] = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}
Keys = QKeySequence.StandardKey | str


def _add(menu: QMenu, text: str, act: Callable[[], object], keys: Keys = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: act())
    return action


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        bar = window.menuBar()

        file = bar.addMenu("&File")
        _add(file, "&Open…", window.browse, QKeySequence.StandardKey.Open)
        self._recent = file.addMenu("Open &recent")
        examples = file.addMenu("Open e&xample")
        for example in EXAMPLES:
            _add(examples, without_shortcut(example.title), partial(window.open_example, example))
        file.addSeparator()
        self.export = _add(file, "&Export workbook…", window.exporter.ask_for_workbook, "Ctrl+E")
        file.addSeparator()
        _add(file, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

        analysis = bar.addMenu("&Analysis")
        self.run = _add(analysis, "&Run", window.run, "Ctrl+R")
        self.cancel = _add(analysis, "&Cancel", window.activity.cancel, "Ctrl+.")

        view = bar.addMenu("&View")
        for index, step in enumerate(STEPS):
            _add(view, f"&{step.title}", partial(window.show_step, index), f"Ctrl+{index + 1}")
        view.addSeparator()
        appearance, group = view.addMenu("&Appearance"), QActionGroup(window)
        self.appearances: dict[Appearance, QAction] = {}
        for choice, text in APPEARANCES.items():
            action = self.appearances[choice] = _add(appearance, text, partial(self._set_appearance, choice))
            action.setCheckable(True)
            action.setChecked(choice == window.preferences.appearance)
            group.addAction(action)

        _add(bar.addMenu("&Help"), "&About Lariat", self._about).setMenuRole(QAction.MenuRole.AboutRole)

    def show_recent(self) -> None:
        paths = self._window.preferences.recent_files()
        for action in self._recent.actions():
            self._recent.removeAction(action)
            action.deleteLater()
        for path in paths:
            _add(self._recent, without_shortcut(path.name), partial(self._window.open_file, path))
        self._recent.addSeparator()
        _add(self._recent, "&Clear this list", self._window.forget_recent)
        self._recent.setEnabled(bool(paths))

    def _set_appearance(self, appearance: Appearance) -> None:
        self._window.preferences.appearance = appearance
        apply_theme(appearance)

    def _about(self) -> None:
        text = "Chooses biomarkers with the lasso and its relatives. It works offline."
        QMessageBox.about(self._window, "About Lariat", f"Lariat {engine.__version__}\n\n{text}")
