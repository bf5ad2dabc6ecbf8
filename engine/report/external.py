"""How well one fixed model predicts in a new cohort."""

import numpy as np
from scipy.special import logit

from engine.arrays import Floats, Indices
from engine.cohort.cohort import Cohort
from engine.recipe import Validation
from engine.report.outcome import moment
from engine.report.risk_groups import risk_group_blocks
from engine.report.section import Block, Paragraph, Section
from engine.report.validation_measures import (
    calibration_cautions,
    confusion_table,
    measures_table,
    percent,
    performance_sentences,
    threshold_table,
)
from engine.report.validation_plots import (
    Series,
    calibration_figure,
    decision_figure,
    observed_figure,
    roc_figure,
    threshold_figure,
)
from engine.validation.concordance import harrell_c
from engine.validation.measures import assess
from engine.validation.performance import Performance, Predictions
from engine.validation.thresholds import confusion
from engine.wording import counted

_TITLE, _SOURCE = "External validation", "The new cohort."
_FEW = 100
_FEWEST = 3


def external_section(
    family: str,
    y: Floats,
    linear_predictor: Floats,
    threshold: float | None,
    *,
    subjects: Indices | None = None,
    specificity: float = Validation().specificity,
) -> Section:
    """Of a binary or continuous outcome, known in every row. `threshold` is a risk, for a binary one."""
    predictions = Predictions(np.asarray(y, float), np.asarray(linear_predictor, float)[None], subjects)
    rows, events, is_binary = len(y), int(np.count_nonzero(y)), family == "binomial"
    if rows < _FEWEST or np.ptp(predictions.y) == 0:
        return _untestable(f"{_FEWEST} rows whose outcomes are not all the same")
    performance = assess(family, predictions, Validation(specificity=specificity))
    cautions = []
    if (min(events, rows - events) if is_binary else rows) < _FEW:
        cautions.append(_imprecise("subjects" + " with the event and as many without" * is_binary))
    blocks = _opening(performance, rows, events if is_binary else None, percent(specificity), cautions)
    series = Series("Model", "accent", performance)
    if not is_binary:
        return Section(_TITLE, (*blocks, observed_figure(series, _SOURCE, predictions, "outcome")))
    assert threshold is not None
    counts = confusion(predictions, float(logit(threshold)))
    blocks += [
        roc_figure([series], _SOURCE, counts),
        calibration_figure(series, _SOURCE),
        decision_figure([series], _SOURCE),
        threshold_figure(series, _SOURCE, threshold, movable=False),
        threshold_table(
            counts,
            threshold,
            f"The threshold is the model's own, and was not chosen here. "
            f"Predictive values are for this cohort's prevalence, {percent(events / rows)}.",
        ),
        confusion_table(counts, "event", "no event"),
    ]
    return Section(_TITLE, tuple(blocks))


def external_time_to_event_section(training: Cohort, predictions: Predictions) -> Section:
    y, at = predictions.y, moment(training, predictions.horizon)
    if len(y) < _FEWEST or np.isnan(harrell_c(y, predictions.eta[0])):
        return _untestable(f"{_FEWEST} rows, one of them followed beyond another's event")
    performance, events = assess("cox", predictions, Validation()), int(y[:, 1].sum())
    cautions = [_imprecise("events")] * (events < _FEW)
    if y[:, 0].max() < predictions.horizon:
        cautions.append(
            f"No one was followed until {at}, the model's horizon; check that “{training.time}” is in the "
            "training file's units."
        )
    blocks = _opening(performance, len(y), events, at, cautions)
    series = Series("Model", "accent", performance)
    blocks += [roc_figure([series], _SOURCE, at=at), calibration_figure(series, _SOURCE, at)]
    return Section(_TITLE, (*blocks, *risk_group_blocks(training, predictions, _SOURCE)))


def _opening(
    performance: Performance, rows: int, events: int | None, at: str, cautions: list[str]
) -> list[Block]:
    size = counted(rows, "row") + ("" if events is None else f", {events:,} with the event")
    return [
        Paragraph(
            f"In the new cohort ({size}), {performance_sentences(performance)}", "How well it predicts"
        ),
        *(Paragraph(text, caution=True) for text in (*calibration_cautions(performance), *cautions)),
        measures_table("Performance in the new cohort", "Value", performance, at, ""),
    ]


def _imprecise(needed: str) -> str:
    return f"The figures are imprecise: an external validation should have at least {_FEW} {needed}."


def _untestable(needed: str) -> Section:
    return Section(
        _TITLE, (Paragraph(f"The model cannot be tested here: that needs at least {needed}.", caution=True),)
    )
