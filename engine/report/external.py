"""How well one fixed model predicts in a new cohort."""

from itertools import chain

import numpy as np

from engine.prediction.predictor import Predictor
from engine.report.held_out import Calls, figure_parts
from engine.report.outcome import moment
from engine.report.section import Paragraph, Section
from engine.report.validation_measures import (
    calibration_cautions,
    measures_table,
    percent,
    performance_sentences,
)
from engine.report.validation_plots import Series
from engine.validation.intervals import ENOUGH
from engine.validation.measures import assess, headline_score
from engine.validation.performance import Predictions
from engine.validation.thresholds import confusion
from engine.wording import counted

_TITLE, _SOURCE = "External validation", "The new cohort."
_FEWEST = 3
# What a test needs of its rows, and what a precise one counts.
_NEEDS = {
    "binomial": ("whose outcomes are not all the same", "subjects with the event and as many without"),
    "gaussian": ("whose outcomes are not all the same", "subjects"),
    "cox": (
        "of which one was followed beyond another's event",
        "events by the horizon, and as many followed beyond it",
    ),
}


def external_section(predictor: Predictor, predictions: Predictions) -> Section:
    """The outcome is known in every row."""
    training, settings, y = predictor.results.cohort, predictor.results.recipe.validation, predictions.y
    family, rows = training.family, len(y)
    if rows < _FEWEST or (
        np.isnan(headline_score(family, predictions)) if family == "cox" else not np.ptp(y)
    ):
        why = f"The model cannot be tested here: that needs at least {_FEWEST} rows {_NEEDS[family][0]}."
        return Section(_TITLE, (Paragraph(why, caution=True),))
    performance = assess(family, predictions, settings)
    events = int(np.count_nonzero(y[:, 1] if family == "cox" else y))
    at = moment(training, predictions.horizon) if family == "cox" else percent(settings.specificity)
    cautions = calibration_cautions(performance)
    if (rows if family == "gaussian" else predictions.smaller_class) < ENOUGH:
        cautions.append(
            f"The figures are imprecise: an external validation should have at least {ENOUGH} {_NEEDS[family][1]}."
        )
    if family == "cox" and y[:, 0].max() < predictions.horizon:
        cautions.append(
            f"No one was followed until {at}, the model's horizon; check that “{training.time}” is in the "
            "training file's units."
        )
    size = counted(rows, "row") + ("" if family == "gaussian" else f", {events:,} with the event")
    series = [Series("Model", "accent", performance, predictions)]
    parts = figure_parts(training, series, _SOURCE, _calls(predictor, predictions), predictor.group_limits)
    blocks = (
        Paragraph(
            f"In the new cohort ({size}), {performance_sentences(performance)}", "How well it predicts"
        ),
        *(Paragraph(text, caution=True) for text in cautions),
        measures_table("Performance in the new cohort", "Value", performance, at, ""),
        *chain(*parts.values()),
    )
    return Section(_TITLE, blocks)


def _calls(predictor: Predictor, predictions: Predictions) -> Calls | None:
    if predictor.threshold is None or predictor.cutoff is None or not predictions.has_both_classes:
        return None
    footnote = (
        "The threshold is the model's own, and was not chosen here. Predictive values are for this cohort's "
        f"overall risk, {percent(predictions.prevalence)}."
    )
    return Calls(predictor.threshold, confusion(predictions, predictor.cutoff), footnote)
