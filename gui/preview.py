"""What follows from the data and the choices before any run, for the first two panes and the rail."""

from dataclasses import dataclass, replace

from engine.cohort.cohort import Cohort, build_cohort
from engine.cohort.outcome import OutcomeOffer, offer_outcome
from engine.cohort.roles import ColumnRole, decide_roles, likely_outcomes
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.job import Job
from engine.preprocess.decisions import preprocessing_warnings
from engine.preprocess.pipeline import learn
from engine.preprocess.preprocessor import Preprocessor
from engine.recipe import Recipe
from engine.report.preprocessing import marker_log, preprocessing_summary
from engine.report.table import Table
from engine.report.variables import variable_table
from gui.worker import explain


@dataclass(frozen=True, eq=False, kw_only=True)
class Preview:
    """It goes as far as the choices allow, and `problem` says what stopped it."""

    likely_outcomes: tuple[str, ...] = ()
    outcome_column: str | None = None
    offer: OutcomeOffer | None = None
    roles: tuple[ColumnRole, ...] = ()
    variables: Table | None = None
    cohort: Cohort | None = None
    preprocessor: Preprocessor | None = None
    marker_log: Table | None = None
    summary: str = ""
    warnings: tuple[str, ...] = ()
    problem: str = ""


def build_preview(dataset: Dataset, recipe: Recipe, job: Job) -> Preview:
    design, preview = recipe.design, Preview()
    try:
        if design.outcome is None:
            preview = replace(preview, likely_outcomes=likely_outcomes(dataset))
        else:
            name = design.outcome.column
            preview = replace(preview, outcome_column=name, offer=offer_outcome(dataset, design, name))
            preview = replace(preview, cohort=(cohort := build_cohort(dataset, design, job)))
            preprocessor = learn(cohort, recipe.preprocessing, None, job)
            preview = replace(
                preview,
                preprocessor=preprocessor,
                marker_log=marker_log(cohort, preprocessor),
                summary=preprocessing_summary(preprocessor),
                warnings=(*cohort.warnings, *preprocessing_warnings(preprocessor)),
            )
    except Refusal as refusal:
        preview = replace(preview, problem=explain(refusal))
    roles = preview.cohort.roles if preview.cohort else decide_roles(dataset, design, job)
    return replace(preview, roles=roles, variables=variable_table(dataset, roles))
