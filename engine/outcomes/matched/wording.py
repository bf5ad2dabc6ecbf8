"""Odds within matched sets."""

from typing import ClassVar

import numpy as np
from scipy.special import logit

from engine.comparison.estimates import Basis
from engine.outcomes.matched.measures import chances_within_sets, margins_over_controls
from engine.outcomes.matched.target import MatchedSets
from engine.report.blocks.figure import Axis, Bars, Figure, Guide
from engine.report.blocks.table import Field, Table
from engine.report.outcome import FROM_CHANCE, SLOPE, MeasureName, Wording
from engine.report.validation.held_out import Calls, Series, diagonal, group_layers, group_table
from engine.report.validation.smooth import risk_curve
from engine.text.numbers import percent, round_step
from engine.text.wording import Citations, counted
from engine.validation.performance import Performance, Predictions

_CONDITIONAL = (
    "Breslow NE, Day NE, Halvorsen KT, Prentice RL, Sabai C. Estimation of multiple relative risk functions in matched "
    "case-control studies. Am J Epidemiol 1978;108:299–307."
)


class MatchedWording(Wording):
    target: MatchedSets
    measures: ClassVar = {
        "auc": MeasureName(
            "AUC within sets", FROM_CHANCE, interval="Wilson's, on the effective number of sets"
        ),
        "case_ranked_first": MeasureName("Case ranked first", "The share of the sets; higher is better"),
        "calibration_slope": SLOPE,
    }
    latent_model = "linear regression of contrasts within the sets"
    within_batches = "a case was compared only with controls of its own batch"
    bases: ClassVar = {
        Basis.SEPARATED: "in every set the case lies at the same extreme, so there is no finite estimate; p and the "
        "bound come from the likelihood ratio.",
    }
    table_one_test = "p is from a univariable conditional logistic regression, within the sets."
    test_needs, precise_test_needs = "in matched sets", "matched sets"

    @property
    def rises(self) -> str:
        return "odds of being a case"

    @property
    def effects_are(self) -> str:
        return f"are for {self.target.column}: {self.target.event} against {self.target.reference}, within matched sets"

    def outcome_sentence(self) -> str:
        target = self.target
        return (
            f"There were {counted(target.events, 'case')} ({target.column}: {target.event}) and "
            f"{counted(target.others, 'control')} ({target.reference}), matched {target.ratio} by {target.matched}."
        )

    def participant_sentences(self) -> list[str]:
        target = self.target
        return [
            f"Each case ({target.column}: {target.event}) was compared with its own controls, matched {target.ratio}."
        ]

    def count_sentences(self) -> list[str]:
        return [
            f"There were {counted(self.target.events, 'case')} and {counted(self.target.others, 'control')}."
        ]

    def regression(self, cite: Citations) -> str:
        return f"conditional logistic regression within the matched sets {cite(_CONDITIONAL)}"

    def measure_sentences(self, cite: Citations) -> list[str]:
        return [
            "Each matched set was held out whole. Discrimination was measured by the area under the ROC curve (AUC) "
            "within sets, which is the mean share of its own controls that a case outranked.",
            "Calibration was assessed by each subject's chance of being its set's case, and by the "
            "slope of a conditional "
            "logistic regression on the cross-validated linear predictor.",
        ]

    def risk_notes(self) -> list[str]:
        return [
            "Matched sets give no absolute risk, and odds can be compared only between people who would match."
        ]

    def risk_sentences(self) -> list[str]:
        return self.risk_notes()

    def setting_rows(self) -> list[tuple[str, str]]:
        return [
            ("Case", self.target.event),
            ("Control", self.target.reference),
            ("Matched sets", self.target.matched),
        ]

    def figures_used(self) -> dict[str, object]:
        return {"matched": self.target.matched, "sets": self.target.events}

    def score_in_words(self, performance: Performance) -> str:
        share = percent(round(performance.score.value, 3 if performance.score.value > 0.99 else 2))
        return f"Of a case and one of its own controls, the model gives the case the higher odds {share} of the time."

    def plots(self, series: list[Series], source: str, calls: Calls | None) -> list[Figure]:
        own, limits = series[0], (-1.0, 101.0)
        curve = risk_curve(own.predictions, logit(chances_within_sets(own.predictions)))
        calibration = Figure(
            "validation-calibration",
            "Calibration within sets",
            Axis("Predicted chance of being the set's case (%)", limits=limits),
            Axis("Share that were cases (%)", limits=limits),
            (diagonal(0, 100, "Ideal"), *curve, *group_layers(own.performance.groups, own.colour, 100)),
            f"{source} Rows are grouped by that chance; the diagonal marks perfect calibration.",
            group_table("Calibration", own.performance.groups, "Mean predicted", "Observed", "percent"),
        )
        return [_margins_figure(own, source), calibration]

    def rows_tested(self, predictions: Predictions) -> str:
        return predictions.target.brief

    def test_size(self, predictions: Predictions) -> float:
        return predictions.is_event.sum()

    @property
    def prediction_name(self) -> str:
        return "Relative odds"

    @property
    def prediction_meaning(self) -> str:
        return f"the odds that {self.target.column} is “{self.target.event}”, as a multiple of the average control's"

    def intercept_sentences(self) -> list[str]:
        return ["The intercept only sets the study's average control to 1."]


def _margins_figure(own: Series, source: str) -> Figure:
    margins, weights = margins_over_controls(own.predictions)
    step = round_step(2 * float(np.quantile(np.abs(margins[:, weights > 0]), 0.98)) or 1.0) / 2
    bins = (np.sign(margins) * np.minimum(np.floor(np.abs(margins) / step) + 0.5, 15.5))[:, weights > 0]
    centres, places = np.unique(bins * step, return_inverse=True)
    shares = np.bincount(places.ravel(), np.tile(weights[weights > 0], len(bins))) / len(bins)
    sides = (
        (centres > 0, own.colour, "Case higher"),
        (centres < 0, "faint", "Control higher"),
        (centres == 0, "muted", "Tied"),
    )
    bars = (
        Bars(centres[at], 100 * shares[at], 0.0, 0.95 * step, False, colour, label)
        for at, colour, label in sides
        if at.any()
    )
    x = Axis("Log odds of the case, less those of its control")
    return Figure(
        "validation-margins",
        "Cases against their own controls",
        x,
        Axis("Pairs (%)"),
        (*bars, Guide(0.0, colour="ink")),
        f"{source} The share to the right of the line is the AUC within sets.",
        Table(
            "Cases against controls", (Field(x.label, centres, "number"), Field("Pairs", shares, "percent"))
        ),
    )


PART = MatchedWording
