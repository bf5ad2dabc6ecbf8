"""The predictions for a new file, and their test against its outcomes."""

from dataclasses import replace

import numpy as np

from engine.data.dataset import cell_text
from engine.prediction.scoring import Scores
from engine.report.equation import prediction_name, what_is_predicted
from engine.report.external import external_section
from engine.report.risk_groups import group_names, limits_sentence
from engine.report.section import Block, Paragraph, Section
from engine.report.table import Field, Table
from engine.report.verdict import Verdict, verdict_on
from engine.validation.performance import Predictions
from engine.wording import counted


def score_sections(scores: Scores) -> tuple[Section, ...]:
    """Unlike every other export, these hold a row for each subject."""
    tests = external_sections(scores)
    # The study's verdict, and then what this file's own outcomes say.
    verdicts = (
        verdict_of(scores).paragraph(),
        *(replace(each.blocks[0], heading="") for each in tests if isinstance(each.blocks[0], Paragraph)),
    )
    return Section("Predictions", (*verdicts, prediction_table(scores))), scoring_notes(scores), *tests


def prediction_table(scores: Scores) -> Table:
    """In the file's order."""
    link, rows = scores.predictor.link, scores.dataset.rows
    fields = [Field("Row", np.arange(1, rows + 1), "count")]
    if (identifier := scores.identifier) is not None:
        fields = [Field(identifier.name, [cell_text(identifier, row) for row in range(rows)])]
    fields.append(Field(prediction_name(scores.predictor), scores.predictions, "number"))
    if link.formula != "LP":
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
    blocks: list[Block] = [
        Paragraph(
            f"Scored {counted(scores.dataset.rows, 'row')} of {scores.dataset.name}. {_meaning(scores)}"
        ),
        *(Paragraph(text, caution=True) for text in scores.warnings),
        *(Paragraph(text) for text in scores.notes),
    ]
    return Section("Notes", tuple(blocks))


def external_sections(scores: Scores) -> tuple[Section, ...]:
    """One, or none where the file has no outcomes to test against."""
    external, predictor = scores.external, scores.predictor
    if external is None:
        return ()
    eta = scores.linear_predictor[None, external.rows]
    section = external_section(
        predictor, Predictions(external.y, eta, external.subjects, horizon=predictor.horizon)
    )
    left_out = [Paragraph(f"{counted(count, 'row')} left out: {why}.") for why, count in external.left_out]
    return (Section(section.title, (*section.blocks[:1], *left_out, *section.blocks[1:])),)


def verdict_of(scores: Scores) -> Verdict:
    """From the study that made the model."""
    return verdict_on(scores.predictor.results, scores.predictor.result.method.id)


def _meaning(scores: Scores) -> str:
    predictor = scores.predictor
    sentences = [what_is_predicted(predictor)]
    if predictor.threshold is not None:
        sentences.append(f"A risk of {predictor.threshold:.4g} or more is positive.")
    if len(predictor.group_limits):
        sentences.append(limits_sentence(predictor.results.cohort, predictor.horizon, predictor.group_limits))
        sentences.append("The groups do not depend on the threshold.")
    return " ".join(sentences)
