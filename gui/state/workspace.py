"""A project's named analyses, of which the study shows one at a time."""

from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from engine.data.dataset import Dataset
from engine.recipe import Recipe
from gui.state.run import Run, run_of
from gui.state.study import Study, Work

if TYPE_CHECKING:
    from engine.project.project import Project
    from engine.results import Results


@dataclass(eq=False)
class Shelf:
    """Holds an analysis's latest run while another is open. Undoing a choice does not undo a run."""

    run: Run | None = None


class Entry(NamedTuple):
    name: str
    shelf: Shelf
    source: Path | str | None
    dataset: Dataset
    recipe: Recipe


class Workspace(QObject):
    changed = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._study, self._entries, self.place = study, tuple[Entry, ...](), 0
        study.among_others = self._with_others
        study.emptied.connect(self._begin)
        study.recipe_changed.connect(self._share_labels)

    @property
    def entries(self) -> tuple[Entry, ...]:
        study = self._study
        if study.dataset is None:
            return ()
        own = self._entries[self.place]._replace(
            source=study.source, dataset=study.dataset, recipe=study.recipe
        )
        return *self._entries[: self.place], own, *self._entries[self.place + 1 :]

    @property
    def results(self) -> list[tuple[str, "Results | None"]]:
        """None where they are missing or out of date."""
        runs = ((each, self._run_of(each)) for each in self.entries)
        return [
            (
                each.name,
                run.results if run and run.kept is run and run.is_for(each.dataset, each.recipe) else None,
            )
            for each, run in runs
        ]

    def switch(self, place: int) -> None:
        self.restore(self.entries, place)

    def duplicate(self) -> None:
        """With its results, which stay current until a choice is changed."""
        entries, kept = self.entries, (run := self._study.last_run) and run.kept
        name = next(
            name
            for number in count(2)
            if (name := f"Analysis {number}") not in {each.name for each in entries}
        )
        copy = replace(kept, choices=dict(kept.choices), earlier=None) if kept else None
        self.restore((*entries, entries[self.place]._replace(name=name, shelf=Shelf(copy))), len(entries))

    def rename(self, name: str) -> None:
        entries, name = self.entries, " ".join(name.split())
        if not name or name in (each.name for each in entries if each is not entries[self.place]):
            self._study.failed.emit("An analysis needs a name that no other has.")
            return
        self.restore(
            tuple(
                each._replace(name=name) if place == self.place else each
                for place, each in enumerate(entries)
            ),
            self.place,
        )

    def delete(self) -> None:
        if len(entries := self.entries) > 1:
            self.restore(entries[: self.place] + entries[self.place + 1 :], max(self.place - 1, 0))

    def restore(self, entries: tuple[Entry, ...], place: int) -> None:
        study, left, wanted = self._study, self._entries[self.place].shelf, entries[place]
        if wanted.shelf is not left:
            study.runner.cancel()
        left.run, self._entries, self.place = study.last_run, entries, place
        study.restore(wanted.source, wanted.dataset, wanted.recipe, wanted.shelf.run)
        self.changed.emit()

    def _share_labels(self) -> None:
        """They belong to the data, so every analysis has the same."""
        labels = self._study.recipe.presentation.labels
        self._entries = tuple(
            each._replace(
                recipe=structs.replace(
                    each.recipe, presentation=structs.replace(each.recipe.presentation, labels=labels)
                )
            )
            for each in self._entries
        )

    def _run_of(self, entry: Entry) -> Run | None:
        return self._study.last_run if entry.shelf is self._entries[self.place].shelf else entry.shelf.run

    def _with_others(self, work: Work) -> Work:
        others = (
            Work(
                each.dataset,
                each.recipe,
                each.shelf.run.results if each.shelf.run and each.shelf.run.kept else None,
                each.name,
            )
            for place, each in enumerate(self._entries)
            if place != self.place
        )
        return work._replace(name=self._entries[self.place].name, others=tuple(others), place=self.place)

    def _begin(self, project: "Project | None") -> None:
        study = self._study
        assert study.dataset is not None
        self._entries, self.place = (
            (Entry("Analysis 1", Shelf(), study.source, study.dataset, study.recipe),),
            0,
        )
        if project is not None:
            entries = (
                Entry(each.name, Shelf(run_of(each, None)), None, each.dataset, each.recipe)
                for each in project.analyses
            )
            self._entries, self.place = tuple(entries), min(project.place, len(project.others))
        self.changed.emit()
