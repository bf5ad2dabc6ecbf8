"""Scores a new file as far as it can be scored, on the worker's thread."""

from dataclasses import dataclass, replace

from engine.data.dataset import Answer, Dataset
from engine.errors import Refusal
from engine.job import Job
from engine.prediction.matching import Matching, match_columns, read_new_file
from engine.prediction.predictor import Predictor, predictor_for
from engine.prediction.scoring import Scores, score
from engine.report.scores import score_sections
from engine.report.section import Section
from engine.results import Results
from gui.panes.prediction.scorer import Request
from gui.worker import explain


@dataclass(frozen=True, eq=False, kw_only=True)
class Attempt:
    """It goes as far as the file allows, and `problem` says what stopped it."""

    predictor: Predictor | None = None
    dataset: Dataset | None = None
    matching: Matching | None = None
    scores: Scores | None = None
    sections: tuple[Section, ...] = ()
    problem: str = ""
    answers: tuple[Answer, ...] = ()
    """Where the problem is a question about how to read the file."""


def attempt_scoring(results: Results, request: Request, job: Job) -> Attempt:
    is_finished = any(result.method.id == request.method for result, _ in results.finished)
    predictor = predictor_for(results, request.method if is_finished else None)
    attempt = Attempt(predictor=predictor)
    known = {column.name for column in results.cohort.dataset.columns}
    mapping = {ours: theirs for ours, theirs in request.mapping.items() if ours in known}
    try:
        dataset = read_new_file(predictor, request.path, request.reading, mapping, job.part(0, 0.7))
        attempt = replace(attempt, dataset=dataset, matching=match_columns(predictor, dataset, mapping))
        scores = score(predictor, dataset, mapping, job.part(0.7, 1), new_batches=request.new_batches)
        return replace(attempt, scores=scores, sections=score_sections(scores))
    except Refusal as refusal:
        questions = attempt.dataset.questions if attempt.dataset else ()
        asked = (each.answers for each in questions if str(refusal) in (each.text, *each.refusals))
        return replace(attempt, problem=explain(refusal), answers=next(asked, ()))
