"""The predictions for a new file, and their test against its outcomes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.data.dataset import cell_text
from engine.prediction.predictor import Predictor
from engine.prediction.scoring import Scores
from engine.report.blocks.section import Paragraph, Section, headed
from engine.report.blocks.table import Field, Table
from engine.report.labelled import labelled, labelled_reason, labelled_target, names_of
from engine.report.model.equation import what_is_predicted
from engine.report.model.risk_groups import group_names, limits_sentence
from engine.report.outcome import wording_for
from engine.report.validation.external import external_test
from engine.report.validation.verdict import verdict_on
from engine.text.numbers import percent
from engine.text.wording import counted
from engine.validation.performance import Predictions


class ScoreReport(NamedTuple):
    """Unlike every other export, this holds a row for each subject."""

    verdict: Paragraph
    """From the study that made the model."""
    predictions: Section
    remarks: tuple[Section, ...]
    """The notes, and the external validation if the file has outcomes."""

    @property
    def sections(self) -> tuple[Section, ...]:
        return self.predictions, *self.remarks


def score_report(scores: Scores) -> ScoreReport:
    predictor, verdicts, remarks = _under_labels(scores), [], [scoring_notes(scores)]
    names = names_of(predictor.results)
    verdict = verdict_on(predictor.results, predictor.result.method.id).paragraph()
    if (external := scores.external) is not None:
        eta = scores.linear_predictor[None, external.rows]
        predictions = Predictions(
            labelled_target(external.target, names), eta, external.subjects, horizon=predictor.horizon
        )
        finding, evidence = external_test(predictor, predictions)
        left_out = [
            Paragraph(f"{counted(rows, 'row')} left out: {labelled_reason(why, names)}.")
            for why, rows in external.left_out
        ]
        verdicts.append(replace(finding, heading=""))
        remarks.append(Section("External validation", (finding, *left_out, *evidence)))
    scored = Section("Predictions", (verdict, *verdicts, prediction_table(scores)))
    return ScoreReport(verdict, scored, tuple(remarks))


def labelled_warnings(scores: Scores) -> list[str]:
    return list(map(names_of(labelled(scores.predictor.results)).in_text, scores.warnings))


def _under_labels(scores: Scores) -> Predictor:
    return replace(scores.predictor, results=labelled(scores.predictor.results))


def prediction_table(scores: Scores) -> Table:
    """In the file's order, and with its own heading over the IDs, by which a program joins the two."""
    shown = _under_labels(scores)
    link, rows, wording = shown.link, scores.dataset.rows, wording_for(shown.results, shown.horizon)
    fields = [Field("Row", np.arange(1, rows + 1), "count")]
    if (identifier := scores.identifier) is not None:
        fields = [Field(identifier.name, [cell_text(identifier, row) for row in range(rows)])]
    fields += wording.prediction_fields(scores.linear_predictor)
    predictor, outcome = scores.predictor, scores.predictor.results.cohort.design.outcome
    for entry in (each for each in scores.kept.dataset.columns if outcome and each.name == outcome.entry):
        own = predictor.model, scores.linear_predictor, entry.values, predictor.strata_of(scores.kept.dataset)
        fields += wording.own_fields(*own)
    if link.classes:
        fields.append(Field("Likeliest", np.array(link.classes, object)[scores.predictions.argmax(axis=1)]))
    elif link.formula != "LP":
        fields.append(Field("Linear predictor", scores.linear_predictor, "number"))
    if (positive := scores.positive) is not None:
        fields.append(Field("Result", np.where(positive, "Positive", "Negative")))
    fields += [
        Field("Values filled", scores.filled, "count", "Inputs that were missing, or of an unseen level."),
        Field("Values out of range", scores.outside, "count", "Inputs outside the training data's range."),
    ]
    if scores.vague.any():
        advice = (
            "Inputs that give only a limit inside the training range, such as >60. A typical value stands in."
        )
        fields.append(Field("Limits inside the range", scores.vague, "count", advice))
    if scores.batches:
        fields.append(Field("Batch correction", scores.batches))
    if len(limits := scores.predictor.group_limits):
        groups = limits.searchsorted(scores.linear_predictor, "right")
        fields.append(Field("Risk group", np.array(group_names(limits))[groups]))
    return Table("Predictions", tuple(fields), _meaning(scores))


def scoring_notes(scores: Scores) -> Section:
    method = scores.predictor.result.method.name
    opening = f"Scored {counted(scores.dataset.rows, 'row')} of {scores.dataset.name} ({method}). {_meaning(scores)}"
    warnings = headed("", labelled_warnings(scores), caution=True)
    return Section("Notes", (Paragraph(opening), *warnings, *map(Paragraph, scores.notes)))


def _meaning(scores: Scores) -> str:
    predictor = _under_labels(scores)
    sentences = [what_is_predicted(predictor)]
    if predictor.threshold is not None:
        sentences.append(f"A risk of {percent(predictor.threshold)} or more is positive.")
    if len(predictor.group_limits):
        sentences.append(limits_sentence(predictor.results.target, predictor.horizon, predictor.group_limits))
        sentences.append("The groups do not depend on the threshold.")
    return " ".join(sentences)
