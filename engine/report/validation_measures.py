"""One model's measures in words and tables, whether its predictions were held out or are for a new cohort."""

import numpy as np

from engine.report.table import Field, Format, Table, format_cell
from engine.validation.performance import Estimate, Performance
from engine.validation.thresholds import Confusion

# Each measure's name, and how to read it.
_MEASURES = {
    "auc": ("AUC", "0.5 is chance, and 1 is perfect"),
    "sensitivity_at_specificity": ("Sensitivity at {} specificity", "Higher is better"),
    "brier": ("Brier score", "Lower is better"),
    "r2": ("R²", "0 is chance, and 1 is perfect"),
    "rmse": ("RMSE", "The typical error"),
    "calibration_slope": ("Calibration slope", "1 is ideal; less is too extreme"),
    "calibration_intercept": ("Calibration intercept", "0 is ideal; less overestimates"),
    "mean_error": ("Mean error", "0 is ideal; less overestimates"),
}
_AT_THRESHOLD = {
    "sensitivity": ("Sensitivity", "Events called positive"),
    "specificity": ("Specificity", "Non-events called negative"),
    "ppv": ("Positive predictive value", "Positives with the event"),
    "npv": ("Negative predictive value", "Negatives without the event"),
    "accuracy": ("Accuracy", "Rows called rightly"),
}


def percent(share: float) -> str:
    return f"{float(f'{100 * share:.3g}'):.15g}%"


def measure_name(key: str, specificity: float = np.nan) -> str:
    return _MEASURES[key][0].format(percent(specificity))


def with_interval(estimate: Estimate) -> str:
    """For a score, which runs up to 1."""
    value, low, high = (decimals(end) for end in (estimate.value, estimate.low, estimate.high))
    return f"{value} (95% CI {low} to {high})"


def decimals(score: float) -> str:
    """Two, unless that would pass off a score as perfect, or as nothing."""
    places = 3 if 0.99 < score < 1 or 0 < abs(score) < 0.005 else 2
    return f"{score:z.{places}f}".replace("-", "−")


def beats_chance(performance: Performance) -> bool:
    return performance.score.low > {"auc": 0.5, "r2": 0.0}[performance.headline]


def performance_sentences(performance: Performance) -> str:
    score = performance.score
    opening = f"the {measure_name(performance.headline)} was {with_interval(score)}"
    if not beats_chance(performance):
        return f"{opening}, so there is no good evidence that the model predicts better than chance."
    if performance.headline == "auc":
        return (
            f"{opening}: of two subjects, one with the event and one without, the model gives the first "
            f"the higher risk {percent(round(score.value, 3 if score.value > 0.99 else 2))} of the time."
        )
    return (
        f"{opening}: the model explains {score.value:.0%} of the variation in the outcome, and is typically "
        f"wrong by {format_cell(performance.estimates['rmse'].value)} (RMSE)."
    )


def calibration_cautions(performance: Performance) -> list[str]:
    slope = performance.estimates["calibration_slope"]
    if not beats_chance(performance) or not (slope.high < 1 or slope.low > 1):
        return []
    fault = "too extreme" if slope.value < 1 else "too close to the average"
    return [
        f"The predictions are {fault} (calibration slope {decimals(slope.value)}, where 1 is ideal), so they "
        "rank subjects better than they tell any one subject's outlook."
    ]


def estimate_fields(header: str, estimates: list[Estimate], format: Format = "number") -> list[Field]:
    return [
        Field(header, [estimate.value for estimate in estimates], format),
        Field("95% CI from", [estimate.low for estimate in estimates], format),
        Field("95% CI to", [estimate.high for estimate in estimates], format),
    ]


def measures_table(
    title: str, header: str, performance: Performance, specificity: float, footnote: str, *beside: Field
) -> Table:
    estimates = performance.estimates
    if np.isnan(estimates["calibration_slope"].value):
        footnote += " There is no calibration slope where predictions do not vary, or part the groups fully."
    fields = (
        Field("Measure", [measure_name(key, specificity) for key in estimates]),
        *estimate_fields(header, list(estimates.values())),
        *beside,
        Field("How to read it", [_MEASURES[key][1] for key in estimates]),
    )
    return Table(title, fields, footnote.strip())


def threshold_estimates(confusion: Confusion) -> dict[str, Estimate]:
    return {key: getattr(confusion, key) for key in _AT_THRESHOLD}


def threshold_table(confusion: Confusion, threshold: float, footnote: str) -> Table:
    names, meanings = zip(*_AT_THRESHOLD.values(), strict=True)
    estimates = estimate_fields("Value", list(threshold_estimates(confusion).values()), "percent")
    fields = (Field("Measure", names), *estimates, Field("How to read it", meanings))
    return Table(f"Calling a risk of {percent(threshold)} or more positive", fields, footnote)


def confusion_table(confusion: Confusion, event: str, reference: str, footnote: str = "") -> Table:
    def column(header: str, positive: float, negative: float) -> Field:
        total = round(positive + negative)
        return Field(header, [round(positive), total - round(positive), total], "count")

    fields = (
        Field("Model's result", ["Positive", "Negative", "Total"]),
        column(f"Observed: {event}", confusion.true_positives, confusion.false_negatives),
        column(f"Observed: {reference}", confusion.false_positives, confusion.true_negatives),
    )
    return Table("Confusion matrix", fields, footnote)
