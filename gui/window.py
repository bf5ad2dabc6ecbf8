"""The main window: the rail, the pane in view, and the messages and progress that belong to no one pane."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QWidget

from engine.cohort.examples import EXAMPLES, Example
from gui.files.document import Document
from gui.files.exporter import Exporter
from gui.files.file_dialogs import is_project
from gui.files.opener import FileOpener, local_file
from gui.files.recovery import Recovery
from gui.files.saver import Saver
from gui.frame.activity_bar import ActivityBar
from gui.frame.analyses import AnalysisPicker
from gui.frame.menus import Menus
from gui.frame.pane_stack import PaneStack
from gui.frame.rail import Rail
from gui.frame.steps import DATASET, METHOD, PREDICTION, RESULTS, SIMULATION, STEPS, step_statuses
from gui.loading import Loader, load_slow_modules
from gui.look.theme import apply_theme, icon
from gui.panes.pane import Pane, Shell
from gui.panes.simulation.pane import SimulationPane
from gui.panes.start import TUTORIAL, StartScreen
from gui.preferences import Preferences
from gui.state.history import History
from gui.state.scorer import FileScorer
from gui.state.study import Study
from gui.state.workspace import Workspace
from gui.support.help import show_help
from gui.widgets.layout import column, frame, row, set_kind
from gui.widgets.links import Links
from gui.widgets.notice import Notice, Placeholder
from gui.widgets.number_edit import NumberEdit, enter_what_is_typed
from gui.worker import stop_workers

if TYPE_CHECKING:
    from gui.panes.dataset.pane import DatasetPane

USUAL_SIZE, SMALLEST_SIZE = QSize(1360, 840), QSize(940, 560)


class Window(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.study = study = Study(self, load_slow_modules)
        self.workspace = Workspace(study)
        self.history = History(study, self.workspace)
        self.scorer = FileScorer(study)
        self.links = Links(self)
        self.links.other_name = self._other_name
        self.saver = Saver(self, study, preferences)
        self.document = Document(self, study, self.saver)
        self.recovery = Recovery(study, self.document, preferences.recovery_folder)
        self.exporter = Exporter(study, self.document, self.saver)
        self.loader = Loader(self, study.warmup, study.failed.emit)
        self.step = DATASET
        self._may_close = False

        self.analyses = AnalysisPicker(study, self.workspace, self.links)
        self.rail = Rail([step.title for step in STEPS], PREDICTION, self.analyses)
        self.problem, self.leftover = Notice("problem", closable=True), Notice("caution")
        self.opener = FileOpener(self, study, preferences, self.problem)
        self.start = StartScreen(self.opener, self.links)
        self._needs_data = Placeholder()
        self._stack = PaneStack(lambda: self.shell, self.start, self._needs_data)
        self._workers = (self.saver.worker, study.reader, study.runner, self.scorer.worker)
        self.activity = ActivityBar(self._workers)
        page = column(self.leftover, self.problem, self._stack, self.activity, gap=0, grow=self._stack)
        self.setCentralWidget(frame(row(self.rail, page, gap=0, grow=page)))
        files = self.opener, self.document, self.exporter
        self.menus = menus = Menus(
            self, study, self.scorer, *files, preferences, self.history, self.analyses.menu.actions()
        )
        services = study, self.links, self.scorer, self.saver, preferences
        commands = menus.run, menus.export, menus.report, menus.score, menus.export_scores
        self.shell = Shell(*services, *commands)
        self.simulation = cast(SimulationPane, self._stack.pane(SIMULATION))
        keys = menus.run.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.rail.run_button.setText(f"Run   {keys}")

        self.setWindowIcon(icon("lariat"))
        self.setAcceptDrops(True)
        self.setMinimumSize(SMALLEST_SIZE)
        if not self.restoreGeometry(preferences.geometry):
            self.resize(USUAL_SIZE.boundedTo(self.screen().availableSize() * 0.95))
        self._connect()
        self._show_title()
        self._show_recent()
        self.show_step(DATASET)
        self._stack.setFocus()

    @property
    def pane(self) -> QWidget:
        return cast(QWidget, self._stack.currentWidget())

    def follow_appearance(self) -> None:
        apply_theme(self.preferences.appearance)

    def warm_up(self) -> None:
        """Once the window is on screen, get ready for the first file and the first run."""
        if not self.isVisible():
            return
        self.recovery.look()
        self.loader.start(self._stack.prepare())

    def open_file(self, path: Path) -> None:
        self.clear_messages()
        if is_project(path):
            self.document.open(path)
        else:
            self.study.open(path)

    def open_example(self, example: Example) -> None:
        self.clear_messages()
        self.study.open(example.path, example.design)

    def score_file(self, path: Path) -> None:
        self.clear_messages()
        self.saver.protect(path)
        self.scorer.open(path)
        self.show_step(PREDICTION)

    def run(self) -> None:
        self.clear_messages()
        if not self._take_what_is_typed():
            return
        if self.step == SIMULATION:
            self.simulation.run()
        elif self.study.recipe.design.outcome is None:
            self.show_step(DATASET)
            self.problem.say("Pick the outcome first: the column that the markers should predict.")
        elif self.study.preview and self.study.preview.findings and not self.study.previewer.is_busy:
            self.show_step(DATASET)
            cast("DatasetPane", self.pane).tabs.open("Study check")
            self.problem.say("Answer the study check first, or accept its suggestions.")
        elif not self.study.recipe.methods:
            self.show_step(METHOD)
            self.problem.say("Tick at least one method first.")
        else:
            self.study.run()
            self.show_step(RESULTS)

    def cancel(self) -> None:
        if self.step == SIMULATION and self.simulation.is_running:
            self.simulation.stop()
        else:
            self.activity.cancel()

    def export_workbook(self) -> None:
        if self.step == SIMULATION:
            self.simulation.export()
        else:
            self.exporter.ask_for_results("xlsx")

    def show_step(self, index: int) -> None:
        self.step = index
        self.rail.steps[index].setChecked(True)
        if self.study.dataset is not None or index == SIMULATION:
            self._stack.setCurrentWidget(self._stack.pane(index))
        else:
            offer = ("Open a file…", self.opener.browse)
            self._needs_data.say("Open a data file first", STEPS[index].purpose, offer)
            self._stack.setCurrentWidget(self.start if index == DATASET else self._needs_data)
        self._show_status()

    def go_to(self, index: int) -> None:
        """As `show_step`, and the keyboard follows."""
        self.show_step(index)
        self.pane.setFocus()

    def forget_recent(self) -> None:
        self.preferences.forget_files()
        self._show_recent()

    def clear_messages(self) -> None:
        self.problem.say("")
        self.activity.tell("")

    def shut_down(self) -> None:
        """Asks nothing, so the recovery copy is only removed where the user has agreed to close."""
        self.preferences.geometry = self.saveGeometry()
        self.preferences.save()
        self.hide()
        self.loader.stop()
        stop_workers(self)
        self.study.warmup.stop()
        self.recovery.end(keep_copy=not self._may_close)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_file(event.mimeData()) is not None:
            set_kind(self.start.drop_zone, "dropping")
            event.acceptProposedAction()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        set_kind(self.start.drop_zone, "drop")

    def dropEvent(self, event: QDropEvent) -> None:
        set_kind(self.start.drop_zone, "drop")
        if (path := local_file(event.mimeData())) is None:
            return
        if self.step == PREDICTION and self.study.dataset is not None and not is_project(path):
            self.score_file(path)
        else:
            self.open_file(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._may_close or self.document.is_settled:
            self._may_close = True
            self.shut_down()
        else:
            event.ignore()
            self.document.guard(self._close_as_agreed)

    def _take_what_is_typed(self) -> bool:
        """False where the field then complains of it."""

        def problems() -> set[str]:
            return {
                each.text
                for each in self.pane.findChildren(Notice)
                if each.isVisible() and each.property("kind") == "problem"
            }

        before = problems()
        enter_what_is_typed(self)
        return problems() <= before and not any(
            each.has_complained and each.isModified()
            for each in self.pane.findChildren(NumberEdit)
            if each.isVisible()
        )

    def _close_as_agreed(self) -> None:
        self._may_close = True
        self.close()

    def _connect(self) -> None:
        study, exporter, opener, menus = self.study, self.exporter, self.opener, self.menus
        self.rail.step_picked.connect(self.show_step)
        self.rail.run_button.clicked.connect(menus.run.trigger)
        menus.run.triggered.connect(self.run)
        menus.cancel.triggered.connect(self.cancel)
        menus.export.triggered.connect(self.export_workbook)
        menus.help.triggered.connect(self._help_on_pane)
        self.links.explain.connect(partial(show_help, self))
        menus.step_picked.connect(self.go_to)
        menus.recent_cleared.connect(self.forget_recent)
        opener.began.connect(self.clear_messages)
        opener.picked_to_score.connect(self.score_file)
        opener.file_picked.connect(self.open_file)
        opener.example_picked.connect(self.open_example)
        self.links.copy_table.connect(exporter.copy_table)
        self.links.save_table.connect(exporter.ask_for_table)
        self.links.save_figure.connect(exporter.ask_for_figure)
        exporter.copied.connect(self.activity.tell)
        self.saver.saved.connect(self._show_saved)
        self.workspace.changed.connect(self._show_title)
        self.document.changed.connect(self._show_title)
        self.document.used.connect(self._remember)
        self.recovery.leftovers_changed.connect(self._offer_leftover)
        study.failed.connect(self.problem.say)
        study.opened.connect(self._show_opened)
        study.recipe_changed.connect(self.clear_messages)
        for worker in self._workers:
            worker.changed.connect(self._show_status)
        for signal in (
            study.preview_changed,
            study.results_changed,
            self.history.changed,
            self.simulation.state_changed,
        ):
            signal.connect(self._show_status)

    def _other_name(self, marker: str) -> str:
        if (results := self.study.results) is None:
            return marker
        # Loaded by now, but too slow to import before the window shows.
        from engine.report.labelled import other_name

        return other_name(results, marker)

    def _help_on_pane(self) -> None:
        in_view = self.pane.explanation() if isinstance(self.pane, Pane) else ""
        show_help(self, in_view or (TUTORIAL if self.pane is self.start else STEPS[self.step].page))

    def _show_opened(self) -> None:
        path = self.study.path
        if path is not None and all(path != example.path for example in EXAMPLES):
            self._remember(path)
        self.links.select_marker("")
        self.links.study_opened.emit()
        self.go_to(DATASET if self.study.results is None else RESULTS)

    def _show_saved(self, path: Path) -> None:
        self.problem.say("")
        self.activity.tell(f"Saved {path.name}", path)

    def _remember(self, path: Path) -> None:
        self.preferences.remember_file(path)
        self._show_recent()

    def _show_recent(self) -> None:
        for view in (self.start, self.menus):
            view.show_recent(self.preferences.recent_files())

    def _show_title(self) -> None:
        # Qt puts the system's own mark of unsaved work in place of [*], and shows a doubled one as it is.
        name = self.document.name.replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – Lariat" if name else "Lariat")
        self.setWindowModified(self.document.is_modified and bool(name))

    def _offer_leftover(self) -> None:
        recovery = self.recovery
        if not recovery.leftovers:
            self.leftover.say("")
            return
        newest = recovery.leftovers[0]
        self.leftover.say(
            f"Lariat did not close properly. It has your unsaved work on “{newest.origin.name}”, as it was "
            f"at {newest.saved:%H:%M on %d %B %Y}.",
            ("Recover", partial(recovery.recover, newest)),
            ("Discard", partial(recovery.discard, newest)),
        )

    def _show_status(self) -> None:
        statuses = step_statuses(self.study, self.scorer, self.simulation.is_running)
        for step_button, status in zip(self.rail.steps, statuses, strict=True):
            step_button.show_status(status)
        simulation = self.simulation if self.step == SIMULATION else None
        self.menus.show_state(simulation, is_busy=self.activity.busy_worker is not None)
        self.rail.run_button.setEnabled(self.menus.run.isEnabled())
