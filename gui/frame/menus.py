"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from engine.examples import EXAMPLES
from gui.files.in_view import what_is_in_view
from gui.files.recipes import ask_to_save_recipe
from gui.frame.steps import SIMULATION, STEPS
from gui.look.theme import Appearance, apply_theme
from gui.support.about import show_about
from gui.support.help import show_help
from gui.widgets.text import without_shortcut

if TYPE_CHECKING:
    from gui.window import Window

APPEARANCES: dict[Appearance, str] = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}
Standard = QKeySequence.StandardKey
Item = tuple[str, Callable[[], object]]


def _add(menu: QMenu, text: str, act: Callable[[], object], keys: Standard | str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: act())
    return action


def _fill(menu: QMenu, items: Sequence[Item]) -> None:
    """With names that come from the user's files."""
    for action in menu.actions():
        menu.removeAction(action)
        action.deleteLater()
    for text, act in items:
        _add(menu, without_shortcut(text), act)
    menu.setEnabled(bool(items))


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        bar = window.menuBar()
        self._make_file(bar.addMenu("&File"))
        self.paste = _add(bar.addMenu("&Edit"), "&Paste a table as new data", window.opener.paste)
        self._make_analysis(bar.addMenu("&Analysis"))
        self._make_export(bar.addMenu("E&xport"))
        self._make_view(bar.addMenu("&View"))
        self._make_help(bar.addMenu("&Help"))

    def show_recent(self) -> None:
        window = self._window
        paths = window.preferences.recent_files()
        _fill(self._recent, [(path.name, partial(window.open_file, path)) for path in paths])
        self._recent.addSeparator()
        _add(self._recent, "&Clear this list", window.forget_recent)

    def show_state(self) -> None:
        window, study = self._window, self._window.study
        has_data, attempt = study.dataset is not None, window.scorer.attempt
        simulation = window.simulation if window.step == SIMULATION else None
        for action in self._needing_data:
            action.setEnabled(has_data)
        # With data open, a stray Ctrl+V must not replace them.
        self.paste.setShortcut(QKeySequence() if has_data else QKeySequence(Standard.Paste))
        self.run.setEnabled(simulation.can_run if simulation else has_data)
        self.cancel.setEnabled(
            window.activity.busy_worker is not None or bool(simulation and simulation.is_running)
        )
        self.export.setEnabled(simulation.can_export if simulation else study.can_export)
        self.report.setEnabled(study.can_export and simulation is None)
        self.validate.setEnabled(study.can_validate)
        self.score.setEnabled(study.can_export)
        self.export_scores.setEnabled(attempt is not None and attempt.scores is not None)

    def _make_file(self, menu: QMenu) -> None:
        window = self._window
        opener, document = window.opener, window.document
        _add(menu, "&Open…", opener.browse, Standard.Open)
        _add(menu, "Open with &import options…", opener.browse_with_options, "Ctrl+Shift+O")
        self._recent = menu.addMenu("Open &recent")
        examples = [(example.title, partial(window.open_example, example)) for example in EXAMPLES]
        _fill(menu.addMenu("Open e&xample"), examples)
        reread = _add(menu, "Read the &data file again…", opener.browse_to_reread)
        menu.addSeparator()
        save = _add(menu, "&Save project", document.save, Standard.Save)
        save_as = _add(menu, "Save project &as…", document.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        recipes = (
            _add(
                menu, "Save re&cipe…", lambda: ask_to_save_recipe(window.study, window.saver, document.stem)
            ),
            _add(menu, "&Load recipe…", opener.browse_for_recipe),
        )
        menu.addSeparator()
        _add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
        self._needing_data = (reread, save, save_as, *recipes)

    def _make_analysis(self, menu: QMenu) -> None:
        window = self._window
        self.run = _add(menu, "&Run", window.run, "Ctrl+R")
        self.cancel = _add(menu, "&Cancel", window.cancel, "Ctrl+.")
        self.validate = _add(menu, "&Validate now", window.study.validate, "Ctrl+Shift+R")
        menu.addSeparator()
        self.score = _add(menu, "&Score a new file…", window.opener.browse_to_score)

    def _make_export(self, menu: QMenu) -> None:
        window = self._window
        self.export = _add(menu, "Excel &workbook…", window.export_workbook, "Ctrl+E")
        self.report = _add(menu, "Word &report…", window.exporter.ask_for_report, "Ctrl+Shift+E")
        self.export_scores = _add(menu, "&Predictions…", self._export_scores)
        menu.addSeparator()
        self._in_view = [menu.addMenu(text) for text in ("Save a &figure", "Save a &table", "&Copy a table")]
        menu.aboutToShow.connect(self._list_what_is_in_view)

    def _make_view(self, menu: QMenu) -> None:
        window = self._window
        for index, step in enumerate(STEPS):
            _add(menu, step.title, partial(window.go_to, index), f"Ctrl+{index + 1}")
        menu.addSeparator()
        appearance, group = menu.addMenu("&Appearance"), QActionGroup(window)
        self.appearances: dict[Appearance, QAction] = {}
        for choice, text in APPEARANCES.items():
            action = self.appearances[choice] = _add(appearance, text, partial(self._set_appearance, choice))
            action.setCheckable(True)
            action.setChecked(choice == window.preferences.appearance)
            group.addAction(action)

    def _make_help(self, menu: QMenu) -> None:
        window = self._window
        _add(menu, "Help on this &pane", lambda: show_help(window, STEPS[window.step].page), "F1")
        _add(menu, "&Menus and keys", partial(show_help, window, "window.md#menus-and-keys"))
        _add(menu, "&About Lariat", partial(show_about, window)).setMenuRole(QAction.MenuRole.AboutRole)

    def _list_what_is_in_view(self) -> None:
        """Those in the pane's open tab, so that each can be exported from the keyboard."""
        exporter, (save_figure, save_table, copy_table) = self._window.exporter, self._in_view
        figures, tables = what_is_in_view(self._window.pane)
        _fill(save_figure, [(f"{each.title}…", partial(exporter.ask_for_figure, each)) for each in figures])
        _fill(save_table, [(f"{each.title}…", partial(exporter.ask_for_table, each)) for each in tables])
        _fill(copy_table, [(each.title, partial(exporter.copy_table, each)) for each in tables])

    def _export_scores(self) -> None:
        attempt = self._window.scorer.attempt
        assert attempt is not None and attempt.scores is not None
        self._window.exporter.ask_for_scores(attempt.scores)

    def _set_appearance(self, appearance: Appearance) -> None:
        self._window.preferences.appearance = appearance
        apply_theme(appearance)
