"""The one piece of state in the window: the data, the user's choices, and what follows from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from engine.cohort.design import Design
from engine.data.dataset import Dataset
from engine.data.reading import Reading
from engine.job import Job
from engine.preprocess.plan import Plan
from engine.recipe import Recipe
from engine.warmup import Warmup
from gui.loading import load_slow_modules
from gui.worker import Task, Worker

if TYPE_CHECKING:
    from engine.results import Results
    from gui.preview import Preview

Lambda = Literal["min", "1se"] | float


@dataclass
class _Run:
    recipe: Recipe
    lambdas: dict[str, Lambda]
    """The user's own choices, which outlive each partial result."""
    threshold: float | None = None
    results: "Results | None" = None
    problem: str = ""
    is_stopped: bool = False


class Study(QObject):
    """Panes read its values, call its methods and redraw on its signals. Every value is immutable."""

    dataset_changed = Signal()
    recipe_changed = Signal()
    preview_changed = Signal()
    results_changed = Signal()
    opened = Signal()
    unreadable = Signal(object, Reading, str)
    """A file or pasted text that could not be opened, how it was read, and why."""
    failed = Signal(str)
    """Something could not be done, and nothing was lost by it."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.source: Path | str | None = None
        """The data file, or pasted text. None for a project, which holds the cells only as they were read."""
        self.dataset: Dataset | None = None
        self.recipe = Recipe()
        self.preview: Preview | None = None
        """While `previewer` is busy, this still describes the choices before the last change."""
        self.warmup = Warmup()
        self.reader, self.previewer, self.runner = Worker(self), Worker(self), Worker(self)
        self._run: _Run | None = None

    @property
    def results(self) -> "Results | None":
        """Partial while a run goes on. Never results that other choices gave."""
        return self._run.results if self._run and not self.is_out_of_date else None

    @property
    def is_out_of_date(self) -> bool:
        return self._run is not None and self._run.recipe != self.recipe

    @property
    def is_stopped(self) -> bool:
        return self._run is not None and self._run.is_stopped

    @property
    def run_problem(self) -> str:
        return self._run.problem if self._run and not self.is_out_of_date else ""

    @property
    def can_export(self) -> bool:
        return self.results is not None and not self.runner.is_busy

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    def open(self, source: Path | str, design: Design | None = None, reading: Reading | None = None) -> None:
        """A file, or pasted text. The methods and their tuning carry over from the last one."""
        reading = reading or Reading()
        give_up = partial(self.unreadable.emit, source, reading)
        self._read(source, reading, give_up, design=design or Design(), preprocessing=Plan())

    def reread(self, reading: Reading) -> None:
        assert self.source is not None
        self._read(self.source, reading, self.failed.emit)

    def change(self, **choices: Any) -> None:
        """Replace fields of the recipe. A run goes on, and is out of date until they are put back."""
        self._set_recipe(replace(self.recipe, **choices))

    def change_design(self, **choices: Any) -> None:
        self.change(design=replace(self.recipe.design, **choices))

    def restore_run_settings(self) -> None:
        if self._run is not None:
            self._set_recipe(self._run.recipe)

    def run(self) -> None:
        from engine.analysis import run_analysis

        dataset = self.dataset
        assert dataset is not None
        self.runner.cancel()
        earlier, run = self._run, _Run(self.recipe, {})

        def work(job: Job) -> "Results":
            return run_analysis(dataset, run.recipe, job)

        def show(results: "Results") -> None:
            for method_id, choice in run.lambdas.items():
                results = results.with_lambda(method_id, choice)
            run.results = results if run.threshold is None else results.with_threshold(run.threshold)
            self.results_changed.emit()

        def end_early(problem: str = "") -> None:
            """Methods that finished are kept. Where none did, so are the results from before."""
            run.problem, run.is_stopped = problem, True
            if run.results is None or not run.results.finished:
                run.results = None
                if earlier is not None and earlier.results is not None:
                    self._run = earlier
            if problem and (self._run is not run or run.results is not None):
                self.failed.emit(problem)
            self.results_changed.emit()

        self._run = run
        self.runner.start(
            Task("Starting", self.warmup.wait, lambda _: None, self.failed.emit, None, end_early)
        )
        self.runner.enqueue(Task("Preparing the data", work, show, end_early, show, end_early))
        self.results_changed.emit()

    def choose_lambda(self, method_id: str, choice: Lambda) -> None:
        if self._run is not None and self._run.results is not None:
            self._run.lambdas[method_id] = choice
            self._run.results = self._run.results.with_lambda(method_id, choice)
            self.results_changed.emit()

    def move_threshold(self, risk: float) -> None:
        if self._run is not None and self._run.results is not None:
            self._run.threshold = risk
            self._run.results = self._run.results.with_threshold(risk)
            self.results_changed.emit()

    def _read(
        self, source: Path | str, reading: Reading, give_up: Callable[[str], None], **choices: Any
    ) -> None:
        def work(job: Job) -> Dataset:
            load_slow_modules()
            from engine.data.read import read_dataset, read_pasted

            if isinstance(source, str):
                return read_pasted(source, reading, job)
            return read_dataset(source, reading, job)

        def adopt(dataset: Dataset) -> None:
            self.runner.cancel()
            self.source, self.dataset, self.preview, self._run = source, dataset, None, None
            self.recipe = replace(self.recipe, reading=reading, **choices)
            self._rebuild_preview()
            for signal in (self.dataset_changed, self.recipe_changed, self.results_changed):
                signal.emit()
            self.opened.emit()

        title = f"Opening {source.name}" if isinstance(source, Path) else "Reading the pasted table"
        self.reader.start(Task(title, work, adopt, give_up))

    def _set_recipe(self, recipe: Recipe) -> None:
        before, self.recipe = self.recipe, recipe
        if recipe == before:
            return
        if (recipe.design, recipe.preprocessing) != (before.design, before.preprocessing):
            self._rebuild_preview()
        self.recipe_changed.emit()
        self.results_changed.emit()

    def _rebuild_preview(self) -> None:
        from gui.preview import Preview, build_preview

        dataset, recipe = self.dataset, self.recipe
        assert dataset is not None

        def adopt(preview: Preview) -> None:
            self.preview = preview
            self.preview_changed.emit()

        def give_up(problem: str) -> None:
            adopt(Preview(problem=problem))

        self.previewer.start(
            Task("Checking the data", lambda job: build_preview(dataset, recipe, job), adopt, give_up)
        )
        self.preview_changed.emit()
