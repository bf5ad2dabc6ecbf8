"""The new file, the choices about it, and the scores that follow from them and the study's results."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal

from gui.state.study import Study
from gui.worker import Task, Worker

if TYPE_CHECKING:
    from engine.prediction.scoring import Scores
    from engine.results import Results
    from gui.state.attempt import Attempt, Request


class FileScorer(QObject):
    changed = Signal()

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._study = study
        self.worker = Worker(self)
        self.request: Request | None = None
        self._asked: tuple[Request, Results] | None = None
        self._attached: Request | None = None
        self.attempt: Attempt | None = None
        """Never one that another model, file or matching gave."""
        study.opened.connect(partial(self._set_request, None))
        study.results_changed.connect(self._drop_if_stale)

    @property
    def scores(self) -> "Scores | None":
        return self.attempt.scores if self.attempt else None

    def open(self, path: Path) -> None:
        from gui.state.attempt import Request

        self._set_request(Request(path, method=self.request.method if self.request else None))
        self.score()

    def change(self, **choices: Any) -> None:
        assert self.request is not None
        self._set_request(replace(self.request, **choices))
        self.score()

    def remove_join(self) -> None:
        """The test that it gave must not stay in the results, nor a recalibration to it."""
        assert self.request is not None
        if self.request is self._attached:
            self._study.present(recalibrate=False)
            self._study.attach(None)
        self.change(reading=structs.replace(self.request.reading, join=None))

    def match(self, ours: str, theirs: str | None) -> None:
        assert self.request is not None
        kept = {
            name: other for name, other in self.request.mapping.items() if name != ours and other != theirs
        }
        self.change(mapping=kept if theirs is None else kept | {ours: theirs})

    def catch_up(self) -> None:
        """Score again if the model has changed, but not merely because the user cancelled."""
        if self._asked is None:
            self.score()

    def score(self) -> None:
        from gui.state.attempt import Attempt, attempt_scoring

        request, results = self.request, self._study.results
        if request is None or results is None or not self._study.can_export:
            return

        def show(attempt: Attempt) -> None:
            self.attempt = attempt
            if attempt.scores and attempt.scores.external and request is not self._attached:
                # The results then change, and the file is scored by them in turn.
                self._attached = request
                self._study.attach(attempt.scores.kept)
            self.changed.emit()

        def give_up(problem: str) -> None:
            show(Attempt(problem=problem))

        self._asked, self.attempt = (request, results), None
        work = partial(attempt_scoring, results, request)
        self.worker.start(Task(f"Scoring {request.path.name}", work, show, give_up, None, self.changed.emit))
        self.changed.emit()

    def _set_request(self, request: "Request | None") -> None:
        self.request = request
        self._drop_if_stale()

    def _drop_if_stale(self) -> None:
        current = self._study.results if self._study.can_export else None
        if self._asked is not None and self._asked != (self.request, current):
            self._asked = self.attempt = None
            self.worker.cancel()
