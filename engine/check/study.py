"""All the questions of a study, in the order in which their answers depend on one another."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from engine.check import layout, purposes, values
from engine.check.afterwards import asked_about
from engine.check.finding import Finding, merged, with_reading
from engine.check.outcome import outcome_questions, questions_for
from engine.check.survey import survey_of
from engine.cohort.cohort import Cohort, build_cohort
from engine.data.amendments import amended
from engine.data.dataset import Dataset
from engine.data.reading import Reading
from engine.errors import Flag, Refusal
from engine.recipe import Recipe
from engine.runtime.job import Job
from engine.text.wording import quoted

Rereader = Callable[[Reading], Dataset]
Answers = Mapping[str, Collection[str]]
"""The ids of the replies that the user has chosen, by column."""


@dataclass(frozen=True, eq=False)
class Check:
    findings: tuple[Finding, ...]
    """Those that are open. Each was found with the earlier ones answered as suggested."""
    dataset: Dataset
    recipe: Recipe
    cohort: Cohort | None
    """All three are with every question answered. There is no cohort where the answers lead to a refusal."""

    def require_answered(self) -> None:
        if not self.findings:
            return
        first, *later = self.findings
        replies = " or ".join(f'"{first.columns[0]}={reply.id}"' for reply in first.replies)
        columns = list(dict.fromkeys(name for each in later for name in each.columns[:3]))
        others = f" The study check also asks about {quoted(columns, 20)}." if later else ""
        raise Refusal(
            f"{first.title} {first.evidence}{others} The suggested answer is “{first.replies[0].label}”",
            "give yours in the study check",
            Flag(f"--answer {replies}, or --accept-suggestions for all"),
        )


def check_study(
    dataset: Dataset, recipe: Recipe, job: Job | None = None, given: Answers | None = None
) -> Check:
    job, asked, unanswered = job or Job(), list[Finding](), list[Finding]()
    settled, given = recipe.design.checked, given or {}
    while True:
        try:
            cohort, findings = _next_questions(dataset, recipe, job)
        except Refusal:
            if not asked:
                raise
            return Check(tuple(merged(unanswered)), dataset, recipe, None)
        if not findings:
            _require_asked({name: ids for name, ids in given.items() if name not in settled}, asked)
            return Check(tuple(merged(unanswered)), dataset, recipe, cohort)
        for finding in findings:
            chosen = [reply for reply in finding.replies if reply.id in given.get(finding.columns[0], ())]
            unanswered += [] if chosen else [finding]
            recipe = finding.answered(recipe, (chosen or finding.replies)[0])
        dataset, asked = amended(dataset, recipe.reading), asked + findings


def _require_asked(given: Answers, asked: list[Finding]) -> None:
    """An answer that did nothing would leave the user believing that it had."""
    for name, ids in given.items():
        known = [reply.id for each in asked if each.columns[0] == name for reply in each.replies]
        if not known:
            raise Refusal(f"The study check has no question about “{name}”; leave out its answer.")
        if unknown := sorted(set(ids) - set(known)):
            raise Refusal(f"“{unknown[0]}” is no answer about “{name}”; choose among {quoted(known)}.")


def with_suggested_reading(dataset: Dataset, recipe: Recipe, read: Rereader) -> tuple[Dataset, Recipe]:
    """The file read again, for as long as a question about its cells has a suggested answer."""
    while suggested := [
        each for question in dataset.questions for each in question.answers if each.is_suggested
    ]:
        marks = recipe.reading.marks | suggested[0].reading.marks
        if marks == recipe.reading.marks:
            break
        recipe = with_reading(recipe, marks=marks)
        dataset = read(recipe.reading)
    return dataset, recipe


def _next_questions(dataset: Dataset, recipe: Recipe, job: Job) -> tuple[Cohort | None, list[Finding]]:
    """The first that are open, each about one column."""

    def first_open(stages: Iterator[list[Finding]]) -> list[Finding]:
        checked = recipe.design.checked
        for stage in stages:
            job.check()
            if found := [each for each in stage if each.topic not in checked.get(each.columns[0], ())]:
                return found
        return []

    def before_the_cohort() -> Iterator[list[Finding]]:
        yield layout.records(dataset, recipe)
        yield from outcome_questions(dataset, recipe.design, job)

    def of_the_cohort(cohort: Cohort) -> Iterator[list[Finding]]:
        yield from values.questions(cohort, recipe, job)
        yield layout.sparse_markers(cohort, recipe, job)
        yield purposes.doubtful_roles(cohort)
        survey, questions = survey_of(cohort, job), questions_for(type(cohort.target))
        yield purposes.row_order(survey)
        yield purposes.hidden_batch(survey)
        yield asked_about(survey, questions.known_afterwards(survey.of_people))
        yield asked_about(survey, questions.of_follow_up(survey))
        yield purposes.labelling_codes(survey.of_people)

    if findings := first_open(before_the_cohort()):
        return None, findings
    cohort = build_cohort(dataset, recipe.design, job, recipe.preprocessing.divide_by)
    return cohort, first_open(of_the_cohort(cohort))
