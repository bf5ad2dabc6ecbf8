"""How well one fixed model predicts in a new cohort."""

from engine.prediction.predictor import Predictor
from engine.report.blocks.section import Block, Paragraph, blocks_of, headed
from engine.report.outcome import wording_for
from engine.report.validation.held_out import Calls, Rival, Series, with_interval
from engine.text.numbers import percent
from engine.validation.intervals import ENOUGH
from engine.validation.measures import assess
from engine.validation.performance import Predictions
from engine.validation.thresholds import confusion

_FEWEST = 3


def external_test(
    predictor: Predictor, predictions: Predictions, name: str = "new cohort", rivals: tuple[Rival, ...] = ()
) -> tuple[Paragraph, list[Block]]:
    """What it found, and the evidence. The outcome is known in every row."""
    wording, rows = wording_for(predictor.results, predictor.horizon), len(predictions.y)
    if rows < _FEWEST or not wording.can_test(predictions):
        why = f"The model cannot be tested here: that needs at least {_FEWEST} rows {wording.test_needs}."
        return Paragraph(why, caution=True), []
    performance = assess(predictions, predictor.results.recipe.validation)
    cautions = wording.calibration_cautions(performance)
    if wording.test_size(predictions) < ENOUGH:
        needs = f"at least {ENOUGH} {wording.precise_test_needs}"
        cautions.append(f"The estimates in the {name} are imprecise: a test should have {needs}.")
    size = wording.rows_tested(predictions)
    finding = f"In the {name} ({size}), the {wording.score_name} was {with_interval(performance.score)}"
    if performance.beats_chance:
        finding += f". {wording.score_in_words(performance)}"
    else:
        finding += ", so there is no good evidence that the model predicts better than chance."
    own, calls = Series("Model", "accent", performance, predictions, rivals), calls_at(predictor, predictions)
    source = f"The {name}."
    return Paragraph(finding, "How well it predicts"), [
        *headed("", cautions + wording.test_cautions(predictions), caution=True),
        wording.measures_table(f"Performance in the {name}", "Value", performance, ""),
        *wording.plots([own], source, calls),
        *blocks_of(wording.details(own, source, calls, predictor.group_limits)),
    ]


def calls_at(predictor: Predictor, predictions: Predictions) -> Calls | None:
    if predictor.threshold is None or predictor.cutoff is None or not predictions.has_both_classes:
        return None
    footnote = (
        "The threshold is the model's own, and was not chosen here. Predictive values are for this cohort's "
        f"overall risk, {percent(predictions.prevalence)}."
    )
    return Calls(predictor.threshold, confusion(predictions, predictor.cutoff), footnote)
