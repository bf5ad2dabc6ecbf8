"""What follows from the data and the choices before any run, for the first two panes and the rail."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from engine.check.finding import Finding
from engine.check.study import check_study
from engine.cohort.cohort import Cohort
from engine.cohort.design import Outcome, Role
from engine.cohort.offer import OutcomeOffer
from engine.cohort.outcome import build_outcome, offer_outcome
from engine.cohort.roles import ColumnRole, decide_roles, likely_outcomes
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.preprocess.decisions import preprocessing_warnings
from engine.preprocess.leftovers import absent_columns
from engine.preprocess.pipeline import learn
from engine.preprocess.preprocessor import Preprocessor
from engine.recipe import Recipe
from engine.report.blocks.table import Table
from engine.report.data.preprocessing import marker_log, preprocessing_summary
from engine.report.data.variables import outcome_summary, variable_table
from engine.runtime.job import Job
from gui.worker import explain


@dataclass(frozen=True, eq=False, kw_only=True)
class Preview:
    """It goes as far as the choices allow, and `problem` says what stopped it."""

    absent: tuple[str, ...] = ()
    """Columns that the choices name and the data lacks."""
    likely_outcomes: tuple[str, ...] = ()
    outcome: Outcome | None = None
    """The one that `offer` and `outcome_summary` describe."""
    offer: OutcomeOffer | None = None
    outcome_summary: str = ""
    """Empty until the outcome is settled."""
    outcome_groups: tuple[str, ...] = ()
    roles: dict[str, ColumnRole] = field(default_factory=dict)
    settable: dict[str, Role] = field(default_factory=dict)
    """The roles of the columns that can be given another; the outcome cannot."""
    findings: tuple[Finding, ...] = ()
    """The study check's open questions."""
    variables: Table | None = None
    cohort: Cohort | None = None
    preprocessor: Preprocessor | None = None
    marker_log: Table | None = None
    summary: str = ""
    warnings: tuple[str, ...] = ()
    problem: str = ""


def build_preview(dataset: Dataset, recipe: Recipe, job: Job) -> Preview:
    design = recipe.design
    preview = Preview(absent=absent_columns(dataset, design, recipe.preprocessing), outcome=design.outcome)
    try:
        if design.outcome is None:
            preview = replace(preview, likely_outcomes=likely_outcomes(dataset))
        else:
            preview = replace(preview, offer=offer_outcome(dataset, design, design.outcome.column))
            with suppress(Refusal):
                if len((outcome := build_outcome(dataset, design)).target.y):
                    preview = replace(
                        preview,
                        outcome_summary=outcome_summary(outcome),
                        outcome_groups=outcome.target.groups[0],
                    )
            check = check_study(dataset, recipe, job)
            preview = replace(preview, findings=check.findings)
            if check.findings or (cohort := check.cohort) is None:
                raise Refusal("The study check has a question; answer it in the Dataset step.")
            preview = replace(preview, cohort=cohort)
            preprocessor = learn(cohort, recipe.preprocessing, None, job)
            preview = replace(
                preview,
                preprocessor=preprocessor,
                marker_log=marker_log(cohort, preprocessor),
                summary=preprocessing_summary(preprocessor),
                warnings=(
                    *cohort.warnings,
                    *preprocessing_warnings(preprocessor),
                    *preprocessor.warnings_for(dataset, cohort.rows),
                ),
            )
    except Refusal as refusal:
        preview = replace(preview, problem=explain(refusal))
    roles = preview.cohort.roles if preview.cohort else decide_roles(dataset, design, job)
    return replace(
        preview,
        roles={role.name: role for role in roles},
        settable={each.name: each.role for each in roles if each.role not in ("outcome", "gold-standard")},
        variables=variable_table(dataset, roles),
    )
