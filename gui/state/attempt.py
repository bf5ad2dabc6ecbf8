"""Scores a new file as far as it can be scored, on the worker's thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from engine.data.dataset import Dataset
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.prediction.matching import Matching, match_columns, read_new_file
from engine.prediction.predictor import Predictor
from engine.prediction.scoring import OpenQuestion, Scores, score
from engine.prediction.testing import model_in_use
from engine.report.blocks.section import Section
from engine.report.model.scores import score_report
from engine.results import Results
from engine.runtime.job import Job
from gui.worker import explain


@dataclass(frozen=True)
class Request:
    path: Path
    reading: Reading = field(default_factory=Reading)
    mapping: dict[str, str] = field(default_factory=dict)
    """From a training column to the new file's."""
    method: str | None = None
    batches: Literal["new", "same", "align"] = "new"
    factors: dict[str, float] = field(default_factory=dict)
    """For markers in other units."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Attempt:
    """It goes as far as the file allows, and `problem` says what stopped it."""

    predictor: Predictor | None = None
    dataset: Dataset | None = None
    matching: Matching | None = None
    scores: Scores | None = None
    sections: tuple[Section, ...] = ()
    problem: str = ""
    answers: Sequence[tuple[str, dict[str, Any]]] = ()
    """Where the problem is a question: each answer's label, and its changes to the request."""


def attempt_scoring(results: Results, request: Request, job: Job) -> Attempt:
    is_finished = any(result.method.id == request.method for result, _ in results.finished)
    predictor = model_in_use(results, request.method if is_finished else None)
    attempt = Attempt(predictor=predictor)
    known = {column.name for column in results.cohort.dataset.columns}
    mapping = {ours: theirs for ours, theirs in request.mapping.items() if ours in known}
    try:
        dataset = read_new_file(predictor, request.path, request.reading, mapping, job.part(0, 0.7))
        attempt = replace(attempt, dataset=dataset, matching=match_columns(predictor, dataset, mapping))
        scores = score(
            predictor,
            dataset,
            mapping,
            job.part(0.7, 1),
            new_batches=False if request.batches == "same" else None,
            align=request.batches == "align",
            factors=request.factors,
        )
        return replace(attempt, scores=scores, sections=score_report(scores).sections)
    except OpenQuestion as question:
        return replace(attempt, problem=explain(question), answers=question.answers)
    except Refusal as refusal:
        questions = attempt.dataset.questions if attempt.dataset else ()
        asked = (each.answers for each in questions if str(refusal) in (each.text, *each.refusals))
        answers = [(each.label, {"reading": each.reading}) for each in next(asked, ())]
        return replace(attempt, problem=explain(refusal), answers=answers)
