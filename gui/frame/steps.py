"""The steps of an analysis, and each one's line in the rail."""

from typing import NamedTuple

from engine.methods.choice import FIND_METHODS
from engine.text.wording import counted, listed
from gui.frame.rail import StepStatus
from gui.panes.simulation.pane import PURPOSE
from gui.state.scorer import FileScorer
from gui.state.study import Study


class RailStep(NamedTuple):
    title: str
    purpose: str
    page: str
    """Its page in the manual."""


STEPS = (
    RailStep("Dataset", "Here you will pick the outcome.", "guide/your-data.md"),
    RailStep(
        "Preprocessing",
        "Here you will see how each marker is prepared, and why.",
        "guide/your-data.md#check-the-preprocessing",
    ),
    RailStep("Method", "Here you will choose how markers are selected.", "guide/aims.md"),
    RailStep("Results", "Here you will see the selected markers, and export them.", "guide/results.md"),
    RailStep("Prediction", "Here you will use the model on new subjects.", "guide/new-subjects.md"),
    RailStep("Simulation", PURPOSE, "guide/planning.md"),
)
DATASET, PREPROCESSING, METHOD, RESULTS, PREDICTION, SIMULATION = range(len(STEPS))


def step_statuses(study: Study, scorer: FileScorer, is_simulating: bool) -> tuple[StepStatus, ...]:
    return (
        _dataset_status(study),
        _preprocessing_status(study),
        _method_status(study),
        _results_status(study),
        _prediction_status(scorer),
        StepStatus("Running…" if is_simulating else "Plan a study"),
    )


def _dataset_status(study: Study) -> StepStatus:
    if study.dataset is None:
        return StepStatus("Open a file")
    if study.recipe.design.outcome is None:
        return StepStatus("Pick the outcome", "attention")
    if study.preview is None or study.previewer.is_busy:
        return StepStatus("Checking…")
    if findings := study.preview.findings:
        return StepStatus(counted(len(findings), "question"), "attention")
    if (cohort := study.preview.cohort) is None:
        return StepStatus("Needs a decision", "attention")
    from engine.report.data.variables import dataset_summary

    return StepStatus(dataset_summary(study.dataset, cohort), "ready")


def _preprocessing_status(study: Study) -> StepStatus:
    preview = study.preview
    if preview is None or preview.cohort is None:
        return StepStatus("Automatic")
    if preview.preprocessor is None:
        return StepStatus("Needs a decision", "attention")
    if preview.warnings:
        return StepStatus(counted(len(preview.warnings), "warning"), "attention")
    return StepStatus(preview.summary, "ready")


def _method_status(study: Study) -> StepStatus:
    if study.dataset is None:
        return StepStatus("Lasso, or others")
    from engine.methods.catalogue import METHODS

    chosen = study.recipe.methods
    if not chosen:
        return StepStatus("Tick a method", "attention")
    names = listed([METHODS[choice.id].name for choice in chosen])
    return StepStatus(
        names if len(chosen) == 1 or chosen == FIND_METHODS else counted(len(chosen), "method"), "ready"
    )


def _results_status(study: Study) -> StepStatus:
    if study.is_out_of_date:
        return StepStatus("Out of date", "attention")
    if study.runner.is_busy:
        return StepStatus("Running…")
    if study.run_problem:
        return StepStatus("Could not finish", "attention")
    if study.results is None:
        return StepStatus("Not run yet")
    if study.is_stopped:
        return StepStatus("Stopped early", "attention")
    if failed := sum(each.state == "failed" for each in study.results.methods.values()):
        return StepStatus(counted(failed, "method") + " failed", "attention")
    from engine.report.sections import headline

    return StepStatus(headline(study.results).removesuffix(" selected"), "ready")


def _prediction_status(scorer: FileScorer) -> StepStatus:
    if scorer.attempt is None:
        return StepStatus("Scoring…" if scorer.worker.is_busy else "Score new subjects")
    if scorer.scores is None:
        return StepStatus("Needs a decision", "attention")
    return StepStatus(f"{counted(scorer.scores.dataset.rows, 'row')} scored", "ready")
