"""Holds the panes, and makes each when it is first needed or, a little at a time, before that."""

from collections.abc import Callable, Iterator

from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from gui.frame.steps import SIMULATION, STEPS
from gui.panes.pane import Shell
from gui.panes.simulation.pane import SimulationPane


class PaneStack(QStackedWidget):
    def __init__(self, shell: Callable[[], Shell], *others: QWidget) -> None:
        super().__init__()
        self._shell = shell
        self._panes: dict[int, QWidget] = {}
        for page in others:
            self.addWidget(page)

    def pane(self, step: int) -> QWidget:
        pane = self._made(step)
        if self.indexOf(pane) < 0:
            self.addWidget(pane)
        return pane

    def prepare(self) -> Iterator[None]:
        """Between the pieces of the work, the window can answer the user."""
        # The first of these looks through the system's icon themes.
        QLineEdit(clearButtonEnabled=True)
        for step in range(len(STEPS)):
            yield
            self._made(step)
            yield
            pane = self.pane(step)
            yield
            pane.ensurePolished()

    def _made(self, step: int) -> QWidget:
        if step not in self._panes:
            self._panes[step] = _pane_class(step)(self._shell())
        return self._panes[step]


def _pane_class(step: int) -> Callable[[Shell], QWidget]:
    if step == SIMULATION:
        return SimulationPane
    # The others import the slow half of the engine, so they are made after it has loaded.
    from gui.panes.dataset.pane import DatasetPane
    from gui.panes.method.pane import MethodPane
    from gui.panes.prediction.pane import PredictionPane
    from gui.panes.preprocessing.pane import PreprocessingPane
    from gui.panes.results.pane import ResultsPane

    return (DatasetPane, PreprocessingPane, MethodPane, ResultsPane, PredictionPane)[step]
