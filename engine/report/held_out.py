"""The figures and tables of one model, all drawn from one set of predictions: held out, or for a new cohort."""

from dataclasses import dataclass

from engine.arrays import Floats
from engine.cohort.cohort import Cohort
from engine.report.outcome import moment
from engine.report.risk_groups import risk_group_blocks
from engine.report.section import Block
from engine.report.validation_measures import confusion_table, threshold_table
from engine.report.validation_plots import (
    Series,
    calibration_figure,
    decision_figure,
    observed_figure,
    roc_figure,
    threshold_figure,
)
from engine.validation.thresholds import Confusion


@dataclass(frozen=True, eq=False)
class Calls:
    """Results called positive from one risk on."""

    threshold: float
    confusion: Confusion
    footnote: str
    target_prevalence: float | None = None


def figure_parts(
    cohort: Cohort, series: list[Series], source: str, calls: Calls | None, limits: Floats
) -> dict[str, list[Block]]:
    """`cohort` made the model, which is the first of `series`. `limits` are those of its risk groups."""
    own, predictions = series[0], series[0].predictions
    if cohort.family == "gaussian":
        return {"Performance": [observed_figure(own, source, cohort.measure)]}
    at = moment(cohort, predictions.horizon) if cohort.family == "cox" else ""
    parts: dict[str, list[Block]] = {
        "Performance": [
            roc_figure(series, source, calls.confusion if calls else None, at=at),
            calibration_figure(own, source, at),
        ]
    }
    if calls is not None:
        repeats, target = len(predictions.eta), calls.target_prevalence
        rounded = f" Counts are means of the {repeats} repeats, rounded." * (repeats > 1)
        counts = (
            []
            if at
            else [
                confusion_table(calls.confusion, cohort.event or "", cohort.reference or "", source + rounded)
            ]
        )
        parts["Performance"].append(decision_figure(series, source, target, at))
        parts["Threshold"] = [
            threshold_figure(own, source, calls.threshold, target, at),
            *counts,
            threshold_table(calls.confusion, calls.threshold, calls.footnote, at),
        ]
    return parts | ({"Risk groups": risk_group_blocks(cohort, predictions, limits, source)} if at else {})
