"""The Simulation pane. It needs no data file, so it can be opened before the engine has loaded."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar

from engine.runtime.job import Job
from gui.look.theme import TIGHT
from gui.panes.pane import Pane, Shell
from gui.widgets.explanations import explaining_link, of_simulation
from gui.widgets.layout import button, column, stacked
from gui.widgets.notice import Placeholder
from gui.widgets.text import duration
from gui.worker import Task, Worker

if TYPE_CHECKING:
    from gui.panes.simulation.bench import Bench

PURPOSE = "Which method, and how many subjects?"


class SimulationPane(Pane):
    state_changed = Signal()

    def __init__(self, shell: Shell) -> None:
        super().__init__("Simulation")
        self._shell = shell
        self._loader = Worker(self)
        self.bench: Bench | None = None
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress of the simulation")
        self.bar.setFixedWidth(140)
        self.export_button = button("Export workbook…", self.export)
        self.run_button = button("Simulate", self._run_or_stop, "primary")
        self._loading = Placeholder("Getting ready")
        self._stack = stacked(self._loading)
        self.explain = explaining_link(shell.links, self.explanation)
        header = self.header(self.bar, self.explain, self.export_button, self.run_button)
        self.setLayout(column(header, self._stack, gap=TIGHT, grow=self._stack))
        self.follow(shell.study.dataset_changed, shell.study.recipe_changed)
        self._show_state()

    @property
    def is_running(self) -> bool:
        return self.bench is not None and self.bench.lab.runner.is_busy

    @property
    def can_run(self) -> bool:
        return self.bench is not None and self.bench.lab.study is not None

    @property
    def can_export(self) -> bool:
        return self.bench is not None and self.bench.lab.can_export

    def explanation(self) -> str:
        tabs = self.bench.findings.tabs if self.bench else None
        return of_simulation(tabs.tabText(tabs.currentIndex()) if tabs and tabs.isVisible() else "")

    def refresh(self) -> None:
        if self.bench is not None:
            self.bench.lab.follow_data()
        elif not self._loader.is_busy:
            self._loader.start(Task("Loading", self._load, lambda _: self._open(), self._loading.say))

    def run(self) -> None:
        if self.bench is not None:
            self.bench.lab.run()

    def stop(self) -> None:
        if self.bench is not None:
            self.bench.lab.runner.cancel()

    def export(self) -> None:
        if self.bench is not None:
            self.bench.ask_for_workbook()

    def _load(self, job: Job) -> None:
        self._shell.study.load_modules()
        import gui.panes.simulation.bench  # noqa: F401

    def _open(self) -> None:
        from gui.panes.simulation.bench import Bench

        self.bench = Bench(self._shell)
        self._stack.addWidget(self.bench)
        self._stack.setCurrentWidget(self.bench)
        self.bench.lab.changed.connect(self._show_state)
        self._show_state()

    def _run_or_stop(self) -> None:
        if self.is_running:
            self.stop()
        else:
            self.run()

    def _show_state(self) -> None:
        lab = self.bench.lab if self.bench else None
        progress, findings = (lab.runner.progress, lab.findings) if lab else (None, None)
        self.bar.setVisible(progress is not None)
        self.explain.setVisible(findings is not None)
        self.run_button.setEnabled(self.can_run)
        self.export_button.setEnabled(self.can_export)
        self.state_changed.emit()
        if progress is None:
            self.subtitle.setText((lab and lab.news) or PURPOSE)
            self.run_button.setText("Resume" if findings and not findings.is_complete else "Simulate")
            return
        left = "" if progress.seconds_left is None else f", about {duration(progress.seconds_left)} left"
        self.subtitle.setText(progress.text + left)
        self.bar.setValue(round(progress.fraction * self.bar.maximum()))
        self.run_button.setText("Stop")
