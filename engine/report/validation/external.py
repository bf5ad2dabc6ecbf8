"""How well one fixed model predicts in a new cohort."""

from engine.prediction.predictor import Predictor
from engine.report.blocks.section import Block, Paragraph, blocks_of, headed
from engine.report.outcome import wording_for
from engine.report.validation.held_out import Calls, Series, with_interval
from engine.text.numbers import percent
from engine.validation.intervals import ENOUGH
from engine.validation.measures import assess
from engine.validation.performance import Predictions
from engine.validation.thresholds import confusion

_SOURCE, _FEWEST = "The new cohort.", 3


def external_test(predictor: Predictor, predictions: Predictions) -> tuple[Paragraph, list[Block]]:
    """What it found, and the evidence. The outcome is known in every row."""
    wording, rows = wording_for(predictor.results, predictor.horizon), len(predictions.y)
    if rows < _FEWEST or not wording.can_test(predictions):
        why = f"The model cannot be tested here: that needs at least {_FEWEST} rows {wording.test_needs}."
        return Paragraph(why, caution=True), []
    performance = assess(predictions, predictor.results.recipe.validation)
    cautions = wording.calibration_cautions(performance)
    if wording.test_size(predictions) < ENOUGH:
        needs = f"at least {ENOUGH} {wording.precise_test_needs}"
        cautions.append(f"The figures are imprecise: an external validation should have {needs}.")
    size = wording.rows_tested(predictions)
    finding = f"In the new cohort ({size}), the {wording.score_name} was {with_interval(performance.score)}"
    if performance.beats_chance:
        finding += f". {wording.score_in_words(performance)}"
    else:
        finding += ", so there is no good evidence that the model predicts better than chance."
    own, calls = Series("Model", "accent", performance, predictions), _calls(predictor, predictions)
    return Paragraph(finding, "How well it predicts"), [
        *headed("", cautions + wording.test_cautions(predictions), caution=True),
        wording.measures_table("Performance in the new cohort", "Value", performance, ""),
        *wording.plots([own], _SOURCE, calls),
        *blocks_of(wording.details(own, _SOURCE, calls, predictor.group_limits)),
    ]


def _calls(predictor: Predictor, predictions: Predictions) -> Calls | None:
    if predictor.threshold is None or predictor.cutoff is None or not predictions.has_both_classes:
        return None
    footnote = (
        "The threshold is the model's own, and was not chosen here. Predictive values are for this cohort's "
        f"overall risk, {percent(predictions.prevalence)}."
    )
    return Calls(predictor.threshold, confusion(predictions, predictor.cutoff), footnote)
