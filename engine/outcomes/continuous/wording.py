"""Changes in an amount, and the errors of its predictions."""

from typing import ClassVar

from engine.outcomes.continuous.target import Continuous
from engine.report.blocks.figure import Axis, Figure, Points
from engine.report.outcome import SLOPE, MeasureName, Wording
from engine.report.validation.held_out import (
    MOST_POINTS_DRAWN,
    Calls,
    Series,
    diagonal,
    group_layers,
    group_table,
)
from engine.report.validation.smooth import amount_curve
from engine.text.numbers import format_cell
from engine.text.wording import Citations
from engine.validation.performance import Performance


class ContinuousWording(Wording):
    target: Continuous
    measures: ClassVar = {
        "r2": MeasureName("R²", "0 is chance, and 1 is perfect"),
        "rmse": MeasureName("RMSE", "The typical error", "number"),
        "calibration_slope": SLOPE,
        "mean_error": MeasureName("Mean error", "0 is ideal; less overestimates", "number"),
    }
    smoothing = (
        "The smooth calibration curve came from a regression on a restricted cubic spline of the prediction."
    )
    within_batches = "accuracy was measured within them"

    @property
    def rises(self) -> str:
        return self.target.measure

    def outcome_sentence(self) -> str:
        return f"The outcome, {self.target.measure}, is continuous."

    def participant_sentences(self) -> list[str]:
        scale = "" if self.target.log_shift is None else f", and was analysed as {self.target.measure}"
        return [f"The outcome was {self.results.with_unit(self.target.column)}, a continuous measure{scale}."]

    def regression(self, cite: Citations) -> str:
        return "linear regression"

    def measure_sentences(self, cite: Citations) -> list[str]:
        return [
            "Accuracy was measured by R² and the root mean squared error (RMSE), and calibration by the slope of "
            "observed on predicted values and the mean error (observed minus predicted)."
        ]

    @property
    def unit_of_errors(self) -> str:
        return self.results.unit(self.target.column) if self.target.log_shift is None else ""

    def score_in_words(self, performance: Performance) -> str:
        unit = self.unit_of_errors
        return (
            f"The model explains {performance.score.value:.0%} of the variation in the outcome, and is typically "
            f"wrong by {format_cell(performance.estimates['rmse'].value)}{unit and ' '}{unit} (RMSE)."
        )

    def plots(self, series: list[Series], source: str, calls: Calls | None) -> list[Figure]:
        return [
            _observed_figure(
                series[0],
                source,
                self.results.with_unit(self.target.column)
                if self.target.log_shift is None
                else self.target.measure,
            )
        ]

    @property
    def prediction_meaning(self) -> str:
        kind = "expected" if self.target.log_shift is None else "typical (geometric mean)"
        return f"the {kind} value of {self.target.column}"


def _observed_figure(series: Series, source: str, outcome: str) -> Figure:
    predictions = series.predictions
    groups, step = series.performance.groups, -(-len(predictions.y) // MOST_POINTS_DRAWN)
    predicted, observed = predictions.scores[0, ::step], predictions.y[::step]
    ends = float(min(predicted.min(), observed.min())), float(max(predicted.max(), observed.max()))
    points = Points(predicted, observed, "faint", "Rows" if step == 1 else f"One row in {step:,}")
    title, x, y = "Observed against predicted", Axis(f"{outcome}, predicted"), Axis(f"{outcome}, observed")
    layers = (
        points,
        diagonal(*ends, "Ideal"),
        *amount_curve(predictions),
        *group_layers(groups, series.colour, 1),
    )
    caption = f"{source} Groups are of rows with similar predictions; the diagonal is perfect calibration."
    numbers = group_table(title, groups, "Mean predicted", "Mean observed", "number")
    return Figure("validation-observed", title, x, y, layers, caption, numbers)


PART = ContinuousWording
