"""The one piece of state in the window: the data, the user's choices, and what follows from them."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from engine.cohort.design import Design
from engine.data.dataset import Dataset
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.methods.choice import FIND_METHODS
from engine.preprocess.plan import Plan
from engine.presentation import Presentation
from engine.recipe import Recipe
from engine.runtime.job import Job
from engine.runtime.warmup import Warmup
from gui.state.run import ModelChoice, Run, run_of
from gui.worker import Task, Worker

if TYPE_CHECKING:
    from engine.check.finding import Finding, Reply
    from engine.project.project import Project
    from engine.results import OtherCohort, Results
    from gui.state.preview import Preview

# What belongs to one file: facts about its study, and a quick look without validation.
ANEW: dict[str, Any] = {"horizon": None, "prevalence": None, "enabled": True}


class Work(NamedTuple):
    """All that a project holds."""

    dataset: Dataset
    recipe: Recipe
    results: "Results | None"
    name: str = ""
    others: "tuple[Work, ...]" = ()
    place: int = 0


class Study(QObject):
    """Panes read its values, call its methods and redraw on its signals. Every value is immutable."""

    dataset_changed = Signal()
    recipe_changed = Signal()
    preview_changed = Signal()
    results_changed = Signal()
    emptied = Signal(object)
    """Just before `opened`, with the project if it is one."""
    opened = Signal()
    """Another study took this one's place."""
    unreadable = Signal(object, object, str)
    """A file or pasted text that could not be opened, its Reading, and why."""
    failed = Signal(str)
    """Something could not be done, and nothing was lost by it."""

    def __init__(self, parent: QObject, load_modules: Callable[[], None]) -> None:
        super().__init__(parent)
        self.load_modules = load_modules
        """Imports the slow half of the program. Whatever opens a file calls it first, on its worker."""
        self.source: Path | str | None = None
        """The data file, or pasted text. None for a project, which holds the cells only as they were read."""
        self.dataset: Dataset | None = None
        self.recipe = Recipe(methods=FIND_METHODS)
        self.preview: Preview | None = None
        """While `previewer` is busy, this still describes the choices before the last change."""
        self.guard: Callable[[Callable[[], None]], None] = lambda proceed: proceed()
        """Has its say before another file replaces the work."""
        self.among_others: Callable[[Work], Work] = lambda work: work
        """Adds the project's other analyses."""
        self.warmup = Warmup()
        self.reader, self.previewer, self.runner = Worker(self), Worker(self), Worker(self)
        self._run: Run | None = None

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @property
    def last_run(self) -> Run | None:
        return self._run

    @property
    def results(self) -> "Results | None":
        """Partial while a run goes on. Never results that other choices gave."""
        return self._run.results if self._run and not self.is_out_of_date else None

    @property
    def work(self) -> Work | None:
        if self.dataset is None:
            return None
        kept = self._run and self._run.kept
        return self.among_others(Work(self.dataset, self.recipe, kept.results if kept else None))

    @property
    def is_out_of_date(self) -> bool:
        return self._run is not None and not self._run.is_for(self.dataset, self.recipe)

    @property
    def is_stopped(self) -> bool:
        run = self._run
        if run is None or self.runner.is_busy:
            return False
        return run.lacks_methods or (run.recipe.validation.enabled and run.lacks_validation)

    @property
    def run_problem(self) -> str:
        return self._run.problem if self._run and not self.is_out_of_date else ""

    @property
    def can_export(self) -> bool:
        return self.results is not None and not self.runner.is_busy

    @property
    def can_validate(self) -> bool:
        """Where the validation was stopped, or switched off."""
        return self.can_export and self._run is not None and self._run.lacks_validation

    def open(self, source: Path | str, design: Design | None = None, reading: Reading | None = None) -> None:
        """A file, or pasted text. The methods and their tuning carry over from the last one."""
        reading = reading or Reading()

        def begin(dataset: Dataset) -> None:
            recipe = replace(
                self.recipe,
                reading=reading,
                design=design or Design(),
                preprocessing=Plan(),
                presentation=Presentation(),
            )
            self._begin(source, dataset, replace(recipe, validation=replace(recipe.validation, **ANEW)), None)

        give_up = partial(self.unreadable.emit, source, reading)
        self._read(source, reading, lambda dataset: self.guard(partial(begin, dataset)), give_up)

    def adopt(self, project: "Project", source: Path | None = None) -> None:
        self._begin(source, project.dataset, project.recipe, project)

    def reread(self, reading: Reading, source: Path | str | None = None, **choices: Any) -> None:
        """The other choices stay, and the results go out of date."""
        source = source or self.source
        assert source is not None

        def adopt(dataset: Dataset) -> None:
            self.runner.cancel()
            self._set_data(source, dataset, replace(self.recipe, reading=reading, **choices))

        self._read(source, reading, adopt, self.failed.emit)

    def change(self, **choices: Any) -> None:
        """Replace fields of the recipe. A run goes on, and is out of date until they are put back."""
        self._set_recipe(replace(self.recipe, **choices))

    def present(self, **choices: Any) -> None:
        """These need no new run."""
        self.change(presentation=replace(self.recipe.presentation, **choices))

    def attach(self, external: "OtherCohort | None") -> None:
        """The cohort on which this run, and those after it, are tested."""
        if (run := self._run) is not None and run.results is not None:
            run.external, run.results = external, dataclasses.replace(run.results, external=external)
            self.results_changed.emit()

    def restore(self, source: Path | str | None, dataset: Dataset, recipe: Recipe, run: Run | None) -> None:
        """To an earlier state, or to another analysis."""
        self.reader.cancel()
        if dataset is self.dataset and run is self._run:
            self._set_recipe(recipe)
            self.results_changed.emit()
            return
        is_own = run is self._run
        self.runner.cancel()
        self._run = self._run if is_own else run
        self._set_data(source, dataset, recipe)

    def change_design(self, **choices: Any) -> None:
        self.change(design=replace(self.recipe.design, **choices))

    def answer(self, finding: "Finding", reply: "Reply") -> None:
        # Until the next preview, the finding on screen may be one that has just been answered.
        if not (self.previewer.is_busy or self.reader.is_busy):
            self.amend(finding.answered(self.recipe, reply), self.failed.emit)

    def amend(self, recipe: Recipe, complain: Callable[[str], None]) -> None:
        """For a reading that needs no more than the cells at hand."""
        from engine.data.amendments import amended

        self._amend(lambda dataset, job: (amended(dataset, recipe.reading), recipe), complain)

    def accept_suggestions(self) -> None:
        from engine.check.study import check_study, with_suggested_reading

        source, recipe = self.source, self.recipe

        def work(dataset: Dataset, job: Job) -> tuple[Dataset, Recipe]:
            now = recipe
            if source is not None:
                dataset, now = with_suggested_reading(
                    dataset, now, partial(self._read_source, source, job=job)
                )
            with suppress(Refusal):
                check = check_study(dataset, now, job)
                return check.dataset, check.recipe
            return dataset, now

        self._amend(work, self.failed.emit)

    def restore_run_settings(self) -> None:
        if (run := self._run) is None:
            return
        if run.dataset is self.dataset:
            self._set_recipe(run.recipe)
        else:
            self._set_data(run.source, run.dataset, run.recipe)

    def run(self) -> None:
        from engine.analysis import run_analysis

        assert self.dataset is not None
        self.runner.cancel()
        run = Run(self.source, self.dataset, self.recipe, earlier=self._run and self._run.kept)
        run.external = run.earlier.external if run.earlier else None
        self._start(run, "Preparing the data", partial(run_analysis, run.dataset, run.recipe))

    def validate(self) -> None:
        """What is still to do, without fitting again."""
        from engine.analysis import run_validation

        if not self.can_validate or (run := self._run) is None or run.results is None:
            return
        run.recipe = replace(run.recipe, validation=replace(run.recipe.validation, enabled=True))
        run.results = dataclasses.replace(run.results, recipe=run.recipe)
        self._set_recipe(run.recipe)
        self._start(run, "Validating", partial(run_validation, run.results))

    def choose(self, method_id: str, choice: ModelChoice) -> None:
        if self._run is not None and self._run.results is not None:
            self._run.choices[method_id] = choice
            self._run.results = self._run.results.with_choice(method_id, choice)
            self.results_changed.emit()

    def move_threshold(self, risk: float | None) -> None:
        """None goes back to the recipe's rule."""
        if self._run is not None and self._run.results is not None:
            self._run.threshold = risk
            self._run.results = self._run.results.with_threshold(risk)
            self.results_changed.emit()

    def _start(self, run: Run, title: str, work: Callable[[Job], "Results"]) -> None:
        def show(results: "Results") -> None:
            run.take(results)
            self.results_changed.emit()

        def finish(results: "Results") -> None:
            run.earlier = None
            show(results)

        def end_early(problem: str = "") -> None:
            """Methods that finished are kept. Where none did, so are the results from before."""
            if (kept := run.kept) is not run:
                run.results = None
            self._run, run.problem, run.earlier = kept or run, problem, None
            if problem and kept is not None:
                self.failed.emit(problem)
            self.results_changed.emit()

        self._run, run.problem = run, ""
        self.runner.start(
            Task("Starting", self.warmup.wait, lambda _: None, self.failed.emit, None, end_early)
        )
        self.runner.enqueue(Task(title, work, finish, end_early, show, end_early))
        self.results_changed.emit()

    def _read(
        self,
        source: Path | str,
        reading: Reading,
        adopt: Callable[[Dataset], None],
        give_up: Callable[[str], None],
    ) -> None:
        title = f"Opening {source.name}" if isinstance(source, Path) else "Reading the pasted table"
        self.reader.start(Task(title, partial(self._read_source, source, reading), adopt, give_up))

    def _read_source(self, source: Path | str, reading: Reading, job: Job) -> Dataset:
        self.load_modules()
        from engine.data.read import read_dataset, read_pasted

        if isinstance(source, str):
            return read_pasted(source, reading, job)
        return read_dataset(source, reading, job)

    def _amend(
        self, work: Callable[[Dataset, Job], tuple[Dataset, Recipe]], complain: Callable[[str], None]
    ) -> None:
        def adopt(answered: tuple[Dataset, Recipe]) -> None:
            dataset, now = answered
            recipe = replace(
                self.recipe, reading=now.reading, design=now.design, preprocessing=now.preprocessing
            )
            if dataset is self.dataset:
                self._set_recipe(recipe)
            else:
                self.runner.cancel()
                self._set_data(self.source, dataset, recipe)

        assert self.dataset is not None
        self.reader.start(Task("Checking the data", partial(work, self.dataset), adopt, complain))

    def _begin(
        self, source: Path | str | None, dataset: Dataset, recipe: Recipe, project: "Project | None"
    ) -> None:
        self.reader.cancel()
        self.runner.cancel()
        self._run = run_of(project, source if isinstance(source, Path) else None) if project else None
        self.source, self.dataset, self.recipe = source, dataset, recipe
        self.emptied.emit(project)
        self._set_data(source, dataset, recipe)
        self.opened.emit()

    def _set_data(self, source: Path | str | None, dataset: Dataset, recipe: Recipe) -> None:
        self.source, self.dataset, self.recipe, self.preview = source, dataset, recipe, None
        self._present()
        self._rebuild_preview()
        for signal in (self.dataset_changed, self.recipe_changed, self.results_changed):
            signal.emit()

    def _set_recipe(self, recipe: Recipe) -> None:
        before, self.recipe = self.recipe, recipe
        if recipe == before:
            return
        self._present()
        if (recipe.design, recipe.preprocessing) != (before.design, before.preprocessing):
            self._rebuild_preview()
        self.recipe_changed.emit()
        self.results_changed.emit()

    def _present(self) -> None:
        if self._run is not None:
            self._run.present(self.recipe.presentation)

    def _rebuild_preview(self) -> None:
        from gui.state.preview import Preview, build_preview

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
