"""What a kind of outcome adds to the study check."""

from collections.abc import Iterator

from engine.check.afterwards import Suspicion
from engine.check.finding import Finding
from engine.check.survey import Survey
from engine.check.values import missing_codes
from engine.cohort.design import Design, Outcome
from engine.cohort.outcome import build_outcome, kind_of
from engine.cohort.rows import filter_rows
from engine.cohort.target import BuiltOutcome, Target
from engine.data.dataset import Dataset
from engine.runtime.arrays import Indices
from engine.runtime.job import Job


class OutcomeQuestions:
    """Each list of findings is only worked out once the earlier ones are answered."""

    def before_building(
        self, dataset: Dataset, design: Design, outcome: Outcome, rows: Indices
    ) -> Iterator[list[Finding]]:
        return iter(())

    def once_built(
        self, dataset: Dataset, design: Design, outcome: Outcome, built: BuiltOutcome
    ) -> Iterator[list[Finding]]:
        return iter(())

    def known_afterwards(self, survey: Survey) -> list[Suspicion]:
        """The columns that may only have been known once the outcome was. The survey has a row for each subject."""
        return []

    def of_follow_up(self, survey: Survey) -> list[Suspicion]:
        """The columns that come with the follow-up, such as another endpoint's."""
        return []


def questions_for(kind: type[Target]) -> OutcomeQuestions:
    return kind.part("questions")()


def outcome_questions(dataset: Dataset, design: Design, job: Job) -> Iterator[list[Finding]]:
    if (outcome := design.outcome) is None:
        return
    dataset.require_settled(outcome.columns)
    rows = filter_rows(dataset, design).rows
    are_both_named = isinstance(outcome.event, str) and isinstance(outcome.reference, str)
    yield missing_codes([dataset.column(name) for name in outcome.columns[are_both_named:]], rows, job)
    questions = questions_for(kind_of(dataset, design))
    yield from questions.before_building(dataset, design, outcome, rows)
    yield from questions.once_built(dataset, design, outcome, build_outcome(dataset, design))
