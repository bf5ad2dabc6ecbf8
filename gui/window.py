"""The main window: the rail, the pane in view, and the messages and progress that belong to no one pane."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QMimeData, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from engine.examples import EXAMPLES, Example
from gui.activity_bar import ActivityBar
from gui.exporter import Exporter
from gui.file_dialogs import ask_to_open
from gui.loading import load_kernels, load_slow_modules
from gui.menus import Menus
from gui.panes.pane import Shell
from gui.panes.start import StartScreen
from gui.preferences import Preferences
from gui.rail import Rail
from gui.steps import DATASET, METHOD, RESULTS, STEPS
from gui.study import Study
from gui.theme import apply_theme, icon
from gui.widgets.layout import column, frame, row, set_kind
from gui.widgets.links import Links
from gui.widgets.notice import Notice, Placeholder
from gui.worker import Task, Worker, stop_workers

USUAL_SIZE, SMALLEST_SIZE = QSize(1360, 840), QSize(940, 560)
MILLISECONDS_BETWEEN_PANES = 20


class Window(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.study = study = Study(self)
        self.links = Links(self)
        self.exporter = Exporter(self, study, preferences)
        self.step = DATASET
        self._panes: dict[int, QWidget] = {}

        self.rail = Rail([step.title for step in STEPS])
        self.problem = Notice("problem", closable=True)
        self.start = StartScreen()
        self._needs_data = Placeholder()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self._stack.addWidget(self._needs_data)
        self.activity = ActivityBar([self.exporter.worker, study.reader, study.runner])
        page = column(self.problem, self._stack, self.activity, gap=0, grow=self._stack)
        self.setCentralWidget(frame(row(self.rail, page, gap=0, grow=page)))
        self.menus = Menus(self)
        keys = self.menus.run.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.rail.run_button.setText(f"Run   {keys}")

        self.setWindowTitle("Lariat")
        self.setWindowIcon(icon("lariat"))
        self.setAcceptDrops(True)
        self.setMinimumSize(SMALLEST_SIZE)
        if not self.restoreGeometry(preferences.geometry):
            self.resize(USUAL_SIZE.boundedTo(self.screen().availableSize() * 0.95))
        self._connect()
        self._show_recent()
        self._show_status()
        self.show_step(DATASET)
        self._stack.setFocus()

    @property
    def pane(self) -> QWidget:
        return cast(QWidget, self._stack.currentWidget())

    def follow_appearance(self) -> None:
        apply_theme(self.preferences.appearance)

    def warm_up(self) -> None:
        """Once the window is on screen, get ready for the first file and the first run."""
        loader, problem = Worker(self), self.problem.say
        self.study.warmup.start()
        loader.enqueue(
            Task("Loading", lambda job: load_slow_modules(), lambda _: self._make_panes(), problem)
        )
        loader.enqueue(Task("Loading", partial(load_kernels, self.study.warmup), lambda _: None, problem))

    def browse(self) -> None:
        ask_to_open(self, self.preferences, self.open_file)

    def open_file(self, path: Path) -> None:
        self._clear_messages()
        self.study.open(path)

    def open_example(self, example: Example) -> None:
        self._clear_messages()
        self.study.open(example.path, example.design)

    def run(self) -> None:
        self._clear_messages()
        if self.study.recipe.design.outcome is None:
            self.show_step(DATASET)
            self.problem.say("Pick the outcome first: the column that the markers should predict.")
            return
        if not self.study.recipe.methods:
            self.show_step(METHOD)
            self.problem.say("Tick at least one method first.")
            return
        self.study.run()
        self.show_step(RESULTS)

    def show_step(self, index: int) -> None:
        self.step = index
        self.rail.steps[index].setChecked(True)
        if self.study.dataset is None:
            self._needs_data.say(
                "Open a data file first", STEPS[index].purpose, ("Open a file…", self.browse)
            )
            self._stack.setCurrentWidget(self.start if index == DATASET else self._needs_data)
            return
        self._stack.setCurrentWidget(self._pane_of(index))

    def forget_recent(self) -> None:
        self.preferences.forget_files()
        self._show_recent()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()) is not None:
            set_kind(self.start.drop_zone, "dropping")
            event.acceptProposedAction()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        set_kind(self.start.drop_zone, "drop")

    def dropEvent(self, event: QDropEvent) -> None:
        set_kind(self.start.drop_zone, "drop")
        if (path := _dropped_file(event.mimeData())) is not None:
            self.open_file(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.geometry = self.saveGeometry()
        self.preferences.save()
        self.hide()
        stop_workers(self)
        self.study.warmup.stop()

    def _pane_of(self, index: int) -> QWidget:
        if index not in self._panes:
            shell = Shell(self.study, self.links, self.menus.run, self.menus.export)
            self._panes[index] = STEPS[index].make_pane(shell)
            self._stack.addWidget(self._panes[index])
            self._panes[index].ensurePolished()
        return self._panes[index]

    def _make_panes(self, first: int = 0) -> None:
        """One at a time and ahead of need, so that opening a file does not stall on it."""
        if first < len(STEPS):
            self._pane_of(first)
            QTimer.singleShot(MILLISECONDS_BETWEEN_PANES, self, lambda: self._make_panes(first + 1))

    def _connect(self) -> None:
        study, exporter = self.study, self.exporter
        self.rail.step_picked.connect(self.show_step)
        self.rail.run_button.clicked.connect(self.menus.run.trigger)
        self.start.browse.connect(self.browse)
        self.start.file_picked.connect(self.open_file)
        self.start.example_picked.connect(self.open_example)
        self.links.copy_table.connect(exporter.copy_table)
        self.links.save_table.connect(exporter.ask_for_table)
        self.links.save_figure.connect(exporter.ask_for_figure)
        exporter.saved.connect(self._show_saved)
        exporter.copied.connect(self.activity.tell)
        exporter.failed.connect(self.problem.say)
        study.failed.connect(self.problem.say)
        study.unreadable.connect(lambda source, reading, problem: self.problem.say(problem))
        study.opened.connect(self._show_opened)
        study.recipe_changed.connect(self._clear_messages)
        for worker in (study.reader, study.runner, exporter.worker):
            worker.changed.connect(self._show_status)
        for signal in (study.preview_changed, study.results_changed):
            signal.connect(self._show_status)

    def _show_opened(self) -> None:
        path, dataset = self.study.path, self.study.dataset
        assert dataset is not None
        if path is not None and all(path != example.path for example in EXAMPLES):
            self.preferences.remember_file(path)
            self._show_recent()
        self.setWindowTitle(f"{dataset.name} – Lariat")
        self.links.select_marker("")
        self.show_step(DATASET)
        self.pane.setFocus()

    def _show_saved(self, path: Path) -> None:
        self.problem.say("")
        self.activity.tell(f"Saved {path.name}", path)

    def _show_recent(self) -> None:
        self.start.show_recent(self.preferences.recent_files())
        self.menus.show_recent()

    def _clear_messages(self) -> None:
        self.problem.say("")
        self.activity.tell(self.study.path.name if self.study.path else "")

    def _show_status(self) -> None:
        for step, step_button in zip(STEPS, self.rail.steps, strict=True):
            step_button.show_status(step.status(self.study))
        for control in (self.menus.run, self.rail.run_button):
            control.setEnabled(self.study.dataset is not None)
        self.menus.export.setEnabled(self.study.can_export)
        self.menus.cancel.setEnabled(self.activity.busy_worker is not None)


def _dropped_file(content: QMimeData) -> Path | None:
    urls = content.urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None
