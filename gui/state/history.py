"""Undo and Redo. Each step is all the choices as they stood, so no kind of choice can be forgotten."""

from collections import deque
from collections.abc import Sequence
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple
from weakref import ref

from PySide6.QtCore import QObject, Signal

from gui.state.run import ModelChoice, Run
from gui.state.study import Study
from gui.state.workspace import Entry, Workspace

if TYPE_CHECKING:
    from engine.results import OtherCohort

_MOST_STEPS = 200
# A line that is dragged gives many choices, which are one step.
_SECONDS_OF_ONE_DRAG = 0.6


class _Picks(NamedTuple):
    """What was chosen on a run's results."""

    choices: dict[str, ModelChoice]
    threshold: float | None
    external: "OtherCohort | None"


class _Moment(NamedTuple):
    entries: tuple[Entry, ...]
    place: int
    run: "ref[Run] | None"
    picks: _Picks | None


class History(QObject):
    changed = Signal()

    def __init__(self, study: Study, workspace: Workspace) -> None:
        super().__init__(study)
        self._study, self._workspace = study, workspace
        self.past, self.future = deque[_Moment](maxlen=_MOST_STEPS), list[_Moment]()
        self._now, self._is_moving, self._dragged_at = self._moment(), False, -_SECONDS_OF_ONE_DRAG
        study.opened.connect(self._forget)
        for signal in (study.results_changed, workspace.changed):
            signal.connect(self._record)

    def can_reach(self, moments: Sequence[_Moment]) -> bool:
        """Not if that would stop a run."""
        if not moments or not self._study.runner.is_busy:
            return bool(moments)
        there, here = (each.entries[each.place] for each in (moments[-1], self._now))
        return there.shelf is here.shelf and there.dataset is here.dataset

    def undo(self) -> None:
        if self.can_reach(self.past):
            self.future.append(self._now)
            self._go_to(self.past.pop())

    def redo(self) -> None:
        if self.can_reach(self.future):
            self.past.append(self._now)
            self._go_to(self.future.pop())

    def _moment(self) -> _Moment:
        run = self._study.last_run
        picks = _Picks(dict(run.choices), run.threshold, run.external) if run else None
        return _Moment(self._workspace.entries, self._workspace.place, ref(run) if run else None, picks)

    def _record(self) -> None:
        if self._is_moving:
            return
        before, self._now = self._now, (now := self._moment())
        if before.entries != now.entries:
            self._dragged_at = -_SECONDS_OF_ONE_DRAG
        elif before.run != now.run or before.picks == now.picks:
            return
        else:
            is_dragged, self._dragged_at = monotonic() - self._dragged_at < _SECONDS_OF_ONE_DRAG, monotonic()
            if is_dragged:
                return
        self.past.append(before)
        self.future.clear()
        self.changed.emit()

    def _go_to(self, moment: _Moment) -> None:
        self._is_moving, self._dragged_at = True, -_SECONDS_OF_ONE_DRAG
        if (run := moment.run and moment.run()) and moment.picks and run.results is not None:
            for method_id in run.choices.keys() - moment.picks.choices.keys():
                run.results = run.results.with_choice(method_id, run.recipe.tuning.rule)
            run.choices, run.threshold, run.external = dict(moment.picks.choices), *moment.picks[1:]
            run.take(run.results)
        self._workspace.restore(moment.entries, moment.place)
        self._now, self._is_moving = self._moment(), False
        self.changed.emit()

    def _forget(self) -> None:
        self.past.clear()
        self.future.clear()
        self._now = self._moment()
        self.changed.emit()
