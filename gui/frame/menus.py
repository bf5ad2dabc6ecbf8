"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QGraphicsView, QMainWindow, QMenu, QWidget

from engine.cohort.examples import EXAMPLES
from engine.report.blocks.figure import Figure
from engine.report.blocks.table import Table
from gui.files.document import Document
from gui.files.exporter import Exporter
from gui.files.opener import FileOpener
from gui.frame.steps import STEPS
from gui.look.theme import ThemeChoice, apply_theme
from gui.panes.simulation.pane import SimulationPane
from gui.panes.start import TUTORIAL
from gui.preferences import Preferences
from gui.state.history import History
from gui.state.scorer import FileScorer
from gui.state.study import Study
from gui.support.about import show_about
from gui.support.help import show_help
from gui.widgets.layout import Act
from gui.widgets.notice import Offer
from gui.widgets.table_view import TableView
from gui.widgets.text import without_shortcut

APPEARANCES: dict[ThemeChoice, str] = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}
Standard = QKeySequence.StandardKey


def _add(menu: QMenu, text: str, act: Act | None, keys: Standard | str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    if act is not None:
        action.triggered.connect(lambda: act())
    return action


def _fill(menu: QMenu, items: Sequence[Offer]) -> None:
    """With names that come from the user's files."""
    for action in menu.actions():
        menu.removeAction(action)
        action.deleteLater()
    for text, act in items:
        _add(menu, without_shortcut(text), act)
    menu.setEnabled(bool(items))


class Menus(QObject):
    """`run`, `cancel`, `export` and `help` depend on the step in view, so the window connects them."""

    recent_cleared = Signal()
    step_picked = Signal(int)

    def __init__(
        self,
        window: QMainWindow,
        study: Study,
        scorer: FileScorer,
        opener: FileOpener,
        document: Document,
        exporter: Exporter,
        preferences: Preferences,
        history: History,
        analyses: Sequence[QAction],
    ) -> None:
        super().__init__(window)
        self._window, self._study, self._scorer = window, study, scorer
        self._opener, self._exporter, self._preferences = opener, exporter, preferences
        bar = window.menuBar()
        self._make_file(bar.addMenu("&File"), opener, document)
        edit, self._history = bar.addMenu("&Edit"), history
        self.undo = _add(edit, "&Undo", history.undo, Standard.Undo)
        self.redo = _add(edit, "&Redo", history.redo)
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        edit.addSeparator()
        self.paste = _add(edit, "&Paste a table as new data", opener.paste)
        self._make_analysis(menu := bar.addMenu("&Analysis"), opener)
        menu.addSeparator()
        menu.addActions(analyses)
        self._make_export(bar.addMenu("E&xport"))
        self._make_view(bar.addMenu("&View"))
        self._make_help(bar.addMenu("&Help"))

    def show_recent(self, paths: list[Path]) -> None:
        _fill(self._recent, [(path.name, partial(self._opener.file_picked.emit, path)) for path in paths])
        self._recent.addSeparator()
        _add(self._recent, "&Clear this list", self.recent_cleared.emit)

    def show_state(self, simulation: SimulationPane | None, is_busy: bool) -> None:
        """`simulation` is given while it is the pane in view."""
        study, has_data = self._study, self._study.dataset is not None
        for action in self._needing_data:
            action.setEnabled(has_data)
        # With data open, a stray Ctrl+V must not replace them.
        self.paste.setShortcut(QKeySequence() if has_data else QKeySequence(Standard.Paste))
        self.run.setEnabled(simulation.can_run if simulation else has_data)
        self.cancel.setEnabled(is_busy or bool(simulation and simulation.is_running))
        self.export.setEnabled(simulation.can_export if simulation else study.can_export)
        for action in (self.report, *self._more_files):
            action.setEnabled(study.can_export and simulation is None)
        self.undo.setEnabled(self._history.can_reach(self._history.past) and simulation is None)
        self.redo.setEnabled(self._history.can_reach(self._history.future) and simulation is None)
        self.validate.setEnabled(study.can_validate)
        self.score.setEnabled(study.can_export)
        self.export_scores.setEnabled(self._scorer.scores is not None)

    def _make_file(self, menu: QMenu, opener: FileOpener, document: Document) -> None:
        _add(menu, "&Open…", opener.browse, Standard.Open)
        _add(menu, "Open with &import options…", opener.browse_with_options, "Ctrl+Shift+O")
        self._recent = menu.addMenu("Open &recent")
        examples = [(example.title, partial(opener.example_picked.emit, example)) for example in EXAMPLES]
        _fill(menu.addMenu("Open e&xample"), examples)
        reread = _add(menu, "Read the &data file again…", opener.browse_to_reread)
        menu.addSeparator()
        save = _add(menu, "&Save project", lambda: document.save_to(document.path), Standard.Save)
        save_as = _add(menu, "Save project &as…", lambda: document.save_to(None), "Ctrl+Shift+S")
        menu.addSeparator()
        save_recipe = _add(menu, "Save re&cipe…", self._exporter.ask_for_recipe)
        load_recipe = _add(menu, "&Load recipe…", opener.browse_for_recipe)
        menu.addSeparator()
        _add(menu, "&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
        self._needing_data = (reread, save, save_as, save_recipe, load_recipe)

    def _make_analysis(self, menu: QMenu, opener: FileOpener) -> None:
        self.run = _add(menu, "&Run", None, "Ctrl+R")
        self.cancel = _add(menu, "&Cancel", None, "Ctrl+.")
        self.validate = _add(menu, "&Validate now", self._study.validate, "Ctrl+Shift+R")
        menu.addSeparator()
        self.score = _add(menu, "&Score a new file…", opener.browse_to_score)

    def _make_export(self, menu: QMenu) -> None:
        self.export = _add(menu, "Excel &workbook…", None, "Ctrl+E")
        self.report = _add(
            menu, "Word &report…", partial(self._exporter.ask_for_results, "docx"), "Ctrl+Shift+E"
        )
        self._more_files = [
            _add(menu, text, partial(self._exporter.ask_for_results, suffix))
            for text, suffix in (("&All figures…", "zip"), ("R &script and its data…", "R"))
        ]
        self.export_scores = _add(menu, "&Predictions…", self._export_scores)
        menu.addSeparator()
        self._in_view = [menu.addMenu(text) for text in ("Save a &figure", "Save a &table", "&Copy a table")]
        menu.aboutToShow.connect(self._list_what_is_in_view)

    def _make_view(self, menu: QMenu) -> None:
        for index, step in enumerate(STEPS):
            _add(menu, step.title, partial(self.step_picked.emit, index), f"Ctrl+{index + 1}")
        menu.addSeparator()
        appearance, group = menu.addMenu("&Appearance"), QActionGroup(self)
        self.appearances: dict[ThemeChoice, QAction] = {}
        for choice, text in APPEARANCES.items():
            action = self.appearances[choice] = _add(appearance, text, partial(self._set_appearance, choice))
            action.setCheckable(True)
            action.setChecked(choice == self._preferences.appearance)
            group.addAction(action)

    def _make_help(self, menu: QMenu) -> None:
        self.help = _add(menu, "Help on this &pane", None, "F1")
        _add(menu, "&Tutorial", partial(show_help, self._window, TUTORIAL))
        _add(menu, "&Glossary", partial(show_help, self._window, "guide/glossary.md"))
        _add(menu, "&Menus and keys", partial(show_help, self._window, "reference/window.md#menus-and-keys"))
        _add(menu, "&About Lariat", partial(show_about, self._window)).setMenuRole(QAction.MenuRole.AboutRole)

    def _list_what_is_in_view(self) -> None:
        """Those in the pane's open tab, so that each can be exported from the keyboard."""
        exporter, (save_figure, save_table, copy_table) = self._exporter, self._in_view
        figures, tables = what_is_in_view(self._window)
        _fill(save_figure, [(f"{each.title}…", partial(exporter.ask_for_figure, each)) for each in figures])
        _fill(save_table, [(f"{each.title}…", partial(exporter.ask_for_table, each)) for each in tables])
        _fill(copy_table, [(each.title, partial(exporter.copy_table, each)) for each in tables])

    def _export_scores(self) -> None:
        assert self._scorer.scores is not None
        self._exporter.ask_for_scores(self._scorer.scores)

    def _set_appearance(self, appearance: ThemeChoice) -> None:
        self._preferences.appearance = appearance
        apply_theme(appearance)


def what_is_in_view(parent: QWidget) -> tuple[list[Figure], list[Table]]:
    """A table comes as it is sorted and filtered."""
    views = parent.findChildren(TableView)
    tables = [view.model.excerpt() for view in views if view.isVisible() and view.model.table.rows]
    # A window with no plots must not wait for the plotting library.
    if not parent.findChildren(QGraphicsView):
        return [], tables
    from gui.plots.canvas import Canvas

    canvases = parent.findChildren(Canvas)
    return [each.figure for each in canvases if each.isVisible() and each.figure.layers], tables
