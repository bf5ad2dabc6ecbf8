"""What the results say of any outcome that counts events."""

from abc import ABC
from typing import ClassVar

from engine.outcomes.event_figures import (
    calibration_figure,
    decision_figure,
    roc_figure,
    threshold_figure,
    threshold_table,
)
from engine.outcomes.event_target import EventTarget
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Section
from engine.report.blocks.table import Table
from engine.report.outcome import Wording
from engine.report.validation.held_out import Calls, Series
from engine.text.numbers import percent
from engine.validation.performance import Performance, Predictions


class EventWording(Wording, ABC):
    target: EventTarget
    ranking: ClassVar[str]
    """What the headline measure counts, up to “the higher risk”."""

    @property
    def at(self) -> str:
        return self.target.moment(self.horizon)

    def setting_rows(self) -> list[tuple[str, str]]:
        return [("Event", self.target.event), ("Reference", self.target.reference)]

    def score_in_words(self, performance: Performance) -> str:
        score = performance.score.value
        share = percent(round(score, 3 if score > 0.99 else 2))
        return f"{self.ranking} the higher risk {share} of the time."

    def threshold_sentences(self, method_id: str, where: str = "") -> list[str]:
        counts, threshold = self.results.confusion(method_id), self.results.threshold(method_id)
        if counts is None or not threshold:
            return []
        by_hand = " (set by hand)" if self.results.moved_threshold is not None else ""
        sensitivity, specificity = (
            f"{each.value:.0%} (95% CI {each.low:.0%} to {each.high:.0%})"
            for each in (counts.sensitivity, counts.specificity)
        )
        return [
            f"With a risk of {percent(threshold)} or more as positive{by_hand},{where} sensitivity was {sensitivity} "
            f"and specificity {specificity}."
        ]

    def plots(self, series: list[Series], source: str, calls: Calls | None) -> list[Figure]:
        roc = roc_figure(series, source, calls.confusion if calls else None, self.at)
        decision = [decision_figure(series, source, calls.target_prevalence, self.at)] if calls else []
        return [roc, calibration_figure(series[0], source, self.at), *decision]

    def threshold_sections(
        self, own: Series, source: str, calls: Calls | None, *counts: Table
    ) -> list[Section]:
        if calls is None:
            return []
        figure, table = threshold_figure(own, source, calls, self.at), threshold_table(calls, self.at)
        return [Section("Threshold", (figure, *counts, table))]

    def plots_by_method(self, series: list[Series]) -> list[Figure]:
        source = "All methods were tested on the same held-out folds."
        return [roc_figure(series, source, None, self.at, alone=False)]

    def rows_tested(self, predictions: Predictions) -> str:
        return f"{super().rows_tested(predictions)}, {predictions.target.events:,} with the event"

    def test_size(self, predictions: Predictions) -> float:
        return predictions.smaller_class
