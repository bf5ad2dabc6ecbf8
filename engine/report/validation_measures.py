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
    "c_index": ("C-index", "0.5 is chance, and 1 is perfect"),
    "auc_at_horizon": ("AUC at {}", "0.5 is chance, and 1 is perfect"),
    "brier_at_horizon": ("Brier score at {}", "Lower is better"),
    "observed_to_expected": ("Observed/expected at {}", "1 is ideal; less overestimates"),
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


def measure_name(key: str, at: str = "") -> str:
    """`at` is the fixed specificity or the horizon, in words."""
    return _MEASURES[key][0].format(at)


def with_interval(estimate: Estimate) -> str:
    """For a score, which runs up to 1."""
    value, low, high = (decimals(end) for end in (estimate.value, estimate.low, estimate.high))
    return f"{value} (95% CI {low} to {high})"


def decimals(score: float) -> str:
    """Two, unless that would pass off a score as perfect, or as nothing."""
    places = 3 if 0.99 < score < 1 or 0 < abs(score) < 0.005 else 2
    return f"{score:z.{places}f}".replace("-", "−")


def performance_sentences(performance: Performance) -> str:
    score = performance.score
    opening = f"the {measure_name(performance.headline)} was {with_interval(score)}"
    if not performance.beats_chance:
        return f"{opening}, so there is no good evidence that the model predicts better than chance."
    return f"{opening}. {score_in_words(performance)}"


def score_in_words(performance: Performance) -> str:
    score = performance.score
    often = f"the higher risk {percent(round(score.value, 3 if score.value > 0.99 else 2))} of the time"
    if performance.headline == "auc":
        return f"Of two subjects, one with the event and one without, the model gives the first {often}."
    if performance.headline == "c_index":
        return f"Of two subjects, the model gives the one who has the event first {often}."
    return (
        f"The model explains {score.value:.0%} of the variation in the outcome, and is typically "
        f"wrong by {format_cell(performance.estimates['rmse'].value)} (RMSE)."
    )


def calibration_cautions(performance: Performance) -> list[str]:
    return [*_slope_cautions(performance), *_level_cautions(performance)]


def _level_cautions(performance: Performance) -> list[str]:
    ratio = performance.estimates.get("observed_to_expected", Estimate())
    if not (ratio.high < 1 or ratio.low > 1):
        return []
    return [
        f"The risks are too {'high' if ratio.value < 1 else 'low'} on average: by the horizon, the observed risk "
        f"was {decimals(ratio.value)} times that predicted."
    ]


def _slope_cautions(performance: Performance) -> list[str]:
    slope = performance.estimates["calibration_slope"]
    if not performance.beats_chance or not (slope.high < 1 or slope.low > 1):
        return []
    fault = "too extreme" if slope.value < 1 else "too close to the average"
    return [
        f"The predictions are {fault} (calibration slope {decimals(slope.value)}, where 1 is ideal), so they "
        "rank subjects better than they tell any one subject's outlook."
    ]


def measure_format(*keys: str) -> Format:
    """Errors are in the outcome's units, and can be of any size."""
    return "score" if {"rmse", "mean_error"}.isdisjoint(keys) else "number"


def estimate_fields(header: str, estimates: list[Estimate], format: Format = "score") -> list[Field]:
    return [
        Field(header, [estimate.value for estimate in estimates], format),
        Field("95% CI from", [estimate.low for estimate in estimates], format),
        Field("95% CI to", [estimate.high for estimate in estimates], format, ends_interval=True),
    ]


def measures_table(
    title: str, header: str, performance: Performance, at: str, footnote: str, *beside: Field
) -> Table:
    estimates = performance.estimates
    if np.isnan(estimates["calibration_slope"].value):
        footnote += (
            " There is no calibration slope where models often hold no marker, or part the groups fully."
        )
    if "auc_at_horizon" in estimates and np.isnan(estimates["auc_at_horizon"].value):
        footnote += " The AUC needs more rows with an event by the horizon, or more followed beyond it."
    fields = (
        Field("Measure", [measure_name(key, at) for key in estimates]),
        *estimate_fields(header, list(estimates.values()), measure_format(*estimates)),
        *beside,
        Field("How to read it", [_MEASURES[key][1] for key in estimates], printed=False),
    )
    return Table(title, fields, footnote.strip())


def threshold_estimates(confusion: Confusion) -> dict[str, Estimate]:
    return {key: getattr(confusion, key) for key in _AT_THRESHOLD}


def threshold_table(confusion: Confusion, threshold: float, footnote: str, at: str = "") -> Table:
    names, meanings = zip(*_AT_THRESHOLD.values(), strict=True)
    estimates = estimate_fields("Value", list(threshold_estimates(confusion).values()), "percent")
    fields = (Field("Measure", names), *estimates, Field("How to read it", meanings, printed=False))
    return Table(
        f"Calling a risk of {percent(threshold)} or more{f' by {at}' if at else ''} positive",
        fields,
        footnote,
    )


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
