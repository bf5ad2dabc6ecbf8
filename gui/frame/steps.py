"""The steps of an analysis: each one's title, its line in the rail and its pane.

Panes import the slow half of the engine, so they are made after it has loaded.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.wording import counted
from gui.frame.rail import Status
from gui.panes.pane import Pane, Shell
from gui.panes.simulation.pane import PURPOSE, SimulationPane

if TYPE_CHECKING:
    from gui.window import Window


@dataclass(frozen=True)
class Step:
    title: str
    purpose: str
    status: Callable[["Window"], Status]
    page: str
    """Its page in the manual."""
    make_pane: Callable[[Shell], Pane]


def _dataset_status(window: "Window") -> Status:
    study = window.study
    if study.dataset is None:
        return Status("Open a file")
    if study.recipe.design.outcome is None:
        return Status("Pick the outcome", "attention")
    if study.preview is None or study.previewer.is_busy:
        return Status("Checking…")
    if findings := study.preview.findings:
        return Status(counted(len(findings), "question"), "attention")
    if (cohort := study.preview.cohort) is None:
        return Status("Needs a decision", "attention")
    from engine.report.variables import dataset_summary

    return Status(dataset_summary(study.dataset, cohort), "ready")


def _preprocessing_status(window: "Window") -> Status:
    study = window.study
    preview = study.preview
    if preview is None or preview.cohort is None:
        return Status("Automatic")
    if preview.preprocessor is None:
        return Status("Needs a decision", "attention")
    if preview.warnings:
        return Status(counted(len(preview.warnings), "warning"), "attention")
    return Status(preview.summary, "ready")


def _method_status(window: "Window") -> Status:
    study = window.study
    if study.dataset is None:
        return Status("Lasso, or others")
    from engine.methods.catalogue import METHODS

    chosen = study.recipe.methods
    if not chosen:
        return Status("Tick a method", "attention")
    return Status(METHODS[chosen[0].id].name if len(chosen) == 1 else counted(len(chosen), "method"), "ready")


def _results_status(window: "Window") -> Status:
    study = window.study
    if study.is_out_of_date:
        return Status("Out of date", "attention")
    if study.runner.is_busy:
        return Status("Running…")
    if study.run_problem:
        return Status("Could not finish", "attention")
    if study.results is None:
        return Status("Not run yet")
    if study.is_stopped:
        return Status("Stopped early", "attention")
    if failed := sum(each.state == "failed" for each in study.results.methods.values()):
        return Status(counted(failed, "method") + " failed", "attention")
    from engine.report.sections import headline

    return Status(headline(study.results).removesuffix(" selected"), "ready")


def _prediction_status(window: "Window") -> Status:
    attempt = window.scorer.attempt
    if attempt is None:
        return Status("Scoring…" if window.scorer.worker.is_busy else "Score new subjects")
    if attempt.scores is None:
        return Status("Needs a decision", "attention")
    return Status(f"{counted(attempt.scores.dataset.rows, 'row')} scored", "ready")


def _simulation_status(window: "Window") -> Status:
    return Status("Running…" if window.simulation.is_running else "Plan a study")


def _dataset_pane(shell: Shell) -> Pane:
    from gui.panes.dataset.pane import DatasetPane

    return DatasetPane(shell)


def _preprocessing_pane(shell: Shell) -> Pane:
    from gui.panes.preprocessing.pane import PreprocessingPane

    return PreprocessingPane(shell)


def _method_pane(shell: Shell) -> Pane:
    from gui.panes.method.pane import MethodPane

    return MethodPane(shell)


def _results_pane(shell: Shell) -> Pane:
    from gui.panes.results.pane import ResultsPane

    return ResultsPane(shell)


def _prediction_pane(shell: Shell) -> Pane:
    from gui.panes.prediction.pane import PredictionPane

    return PredictionPane(shell)


STEPS = (
    Step("Dataset", "Here you will pick the outcome.", _dataset_status, "study-check.md", _dataset_pane),
    Step(
        "Preprocessing",
        "Here you will see how each marker is prepared, and why.",
        _preprocessing_status,
        "preprocessing.md",
        _preprocessing_pane,
    ),
    Step(
        "Method", "Here you will choose how markers are selected.", _method_status, "methods.md", _method_pane
    ),
    Step(
        "Results",
        "Here you will see the selected markers, and export them.",
        _results_status,
        "validation.md",
        _results_pane,
    ),
    Step(
        "Prediction",
        "Here you will use the model on new subjects.",
        _prediction_status,
        "window.md#scoring-a-new-file",
        _prediction_pane,
    ),
    Step("Simulation", PURPOSE, _simulation_status, "simulation.md", SimulationPane),
)
DATASET, PREPROCESSING, METHOD, RESULTS, PREDICTION, SIMULATION = range(len(STEPS))
