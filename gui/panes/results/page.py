"""What every tab of the results does: it builds its content on a worker, and never shows stale content."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget, QWidget

from engine.errors import Refusal
from engine.results import MethodResult, Results
from gui.panes.pane import Shell
from gui.panes.results.builder import Builder
from gui.widgets.notice import Placeholder
from gui.worker import explain

# A shorter wait passes unnoticed, and a word about it would only flicker.
MILLISECONDS_UNNOTICED = 300


class ResultsPage(QWidget):
    is_by_method = True

    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._study = shell, shell.study
        self.method_id = ""
        self._built_from: tuple[object, ...] = ()
        self.placeholder = Placeholder()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._slow = QTimer(self, singleShot=True, interval=MILLISECONDS_UNNOTICED)
        self._slow.timeout.connect(lambda: self.placeholder.say("", "Preparing…"))
        self._builder = Builder(self)
        self._builder.built.connect(self._slow.stop)
        self._builder.built.connect(self._show_built)
        self._builder.failed.connect(lambda problem: self._say("This could not be drawn", problem))

    def show_results(self, results: Results, method_id: str) -> None:
        if self.is_by_method and method_id != self.method_id:
            self.forget()
        self.method_id = method_id
        self._show(results, results.methods[method_id])

    def forget(self) -> None:
        """What is on screen is no longer current."""
        self._say("")

    def _show(self, results: Results, result: MethodResult) -> None:
        raise NotImplementedError

    def _show_built(self, built: Any) -> None:
        raise NotImplementedError

    def _build(self, sources: tuple[object, ...], build: Callable[[], object]) -> None:
        """Only if its sources have changed: most updates of a run concern some other method."""
        if sources != self._built_from:
            if not self._built_from:
                self.placeholder.say("")
                self._slow.start()
            self._built_from = sources
            self._builder.request(build)

    def _say(self, title: str, detail: str = "") -> None:
        self._builder.discard()
        self._slow.stop()
        self._built_from = ()
        self.placeholder.say(title, detail)
        self._stack.setCurrentWidget(self.placeholder)

    def _explain_unfinished(self, result: MethodResult) -> None:
        name = result.method.name
        if result.state == "failed":
            self._say(f"{name} could not finish", explain(Refusal(result.problem)))
        elif self._study.is_stopped:
            self._say(f"{name} was stopped", "Run again to see its result.")
        else:
            self._say(f"{name} is {'running' if result.state == 'running' else 'waiting its turn'}")


def state_of(result: MethodResult) -> tuple[object, ...]:
    """Equal for as long as the method has nothing new to show."""
    return result.state, result.fit, result.choice, result.index
