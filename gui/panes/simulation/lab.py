"""The pane's state: the study as it is set up, the data that it starts from, and what it has found."""

from contextlib import suppress

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from engine.analysis import prepare
from engine.errors import Refusal
from engine.recipe import Recipe
from engine.results import Results
from engine.runtime.job import Job
from engine.simulation.findings import SimulationFindings
from engine.simulation.journal import usual_folder
from engine.simulation.report.sections import progress_text
from engine.simulation.runner import run_study
from engine.simulation.scenarios import DATA_DESIGNS, SCENARIOS, study_of_data
from engine.simulation.study import SimulationStudy, load_study, save_study
from gui.state.study import Study
from gui.worker import Task, Worker

FIRST_SCENARIO = "vasquez2016-3-overweight-1000"


class Lab(QObject):
    changed = Signal()
    replaced = Signal()
    """The study is another one, not an edit: its form must be made anew."""

    def __init__(self, analysis: Study, parent: QObject) -> None:
        super().__init__(parent)
        self._analysis = analysis
        self._last_run = usual_folder() / "last-study.json"
        self.runner, self.preparer = Worker(self), Worker(self)
        self.runner.changed.connect(self.changed)
        self.runner.progressed.connect(self.changed)
        self.study: SimulationStudy | None = SCENARIOS[FIRST_SCENARIO].study
        """None while the settings cannot be used, and `problem` says why."""
        self.problem = ""
        self.data_design: str | None = None
        self.data: Results | None = None
        self._prepared_from: object = None
        self._found: tuple[SimulationFindings, Results | None] | None = None
        # So that a study that was running when Lariat closed is one click from going on.
        with suppress(Refusal):
            self.study = load_study(self._last_run)

    @property
    def findings(self) -> SimulationFindings | None:
        """Never those that other settings or other data gave."""
        if self._found is None:
            return None
        findings, data = self._found
        return findings if findings.study == self.study and data is self.data else None

    @property
    def has_run(self) -> bool:
        return self._found is not None

    @property
    def can_export(self) -> bool:
        return self.findings is not None and self.findings.replicates > 0 and not self.runner.is_busy

    @property
    def news(self) -> str:
        if (findings := self.findings) is None:
            return ""
        return ("" if findings.is_complete else "Stopped after ") + progress_text(findings)

    def edit(self, study: SimulationStudy | None, problem: str = "") -> None:
        """A run stops when its settings change. Nothing is lost, since it can resume."""
        if study != self.study:
            self.runner.cancel()
        self.study, self.problem = study, problem
        self.changed.emit()

    def adopt(self, study: SimulationStudy) -> None:
        if study.design.NEEDS_DATA:
            self.start_from_data(
                next(id for id, kind in DATA_DESIGNS.items() if type(study.design) is kind), study
            )
            return
        self.preparer.cancel()
        self.data_design = self.data = self._prepared_from = None
        self._replace(study)

    def start_from_data(self, design: str, keep: SimulationStudy | None = None) -> None:
        self.preparer.cancel()
        dataset, recipe = self._analysis.dataset, self._analysis.recipe
        self.data_design, self.data, self._prepared_from = design, None, self._source()
        if dataset is None or recipe.design.outcome is None:
            self._replace(None, "This study starts from your data: open a file and pick its outcome first.")
            return
        recipe = replace(recipe, methods=recipe.methods or Recipe().methods)

        def work(job: Job) -> tuple[Results, SimulationStudy]:
            data = prepare(dataset, recipe, job)
            return data, keep or study_of_data(design, data)

        def adopt(prepared: tuple[Results, SimulationStudy]) -> None:
            self.data = prepared[0]
            self._replace(prepared[1])

        self.preparer.start(Task("Preparing", work, adopt, lambda problem: self._replace(None, problem)))
        self._replace(None)

    def follow_data(self) -> None:
        if self.data_design is None or self._prepared_from == self._source():
            return
        data, analysis = self.data, self._analysis
        is_same_question = (
            data is not None
            and data.cohort.dataset is analysis.dataset
            and data.recipe.design.outcome == analysis.recipe.design.outcome
        )
        self.start_from_data(self.data_design, self.study if is_same_question else None)

    def run(self) -> None:
        study, data, last_run = self.study, self.data, self._last_run
        if study is None or self.runner.is_busy:
            return

        def work(job: Job) -> SimulationFindings:
            if data is None:
                # The study itself says so if its folder cannot be written.
                with suppress(OSError, Refusal):
                    last_run.parent.mkdir(parents=True, exist_ok=True)
                    save_study(study, last_run)
            return run_study(study, data, job, last_run.parent)

        def show(findings: SimulationFindings) -> None:
            self._found = findings, data
            self.changed.emit()

        def fail(problem: str) -> None:
            self.problem = problem

        self.problem = ""
        self.runner.start(Task("Starting", self._analysis.warmup.wait, lambda _: None, fail))
        self.runner.enqueue(Task("Starting", work, show, fail, show))

    def _source(self) -> object:
        analysis = self._analysis
        return analysis.dataset, analysis.recipe.design, analysis.recipe.preprocessing

    def _replace(self, study: SimulationStudy | None, problem: str = "") -> None:
        self.edit(study, problem)
        self.replaced.emit()
