"""Odds, risks and the prevalence at which they hold."""

from typing import ClassVar

from engine.cohort.design import Group
from engine.comparison.estimates import Basis
from engine.outcomes.event_wording import EventWording
from engine.report.blocks.section import Section
from engine.report.blocks.table import Field, Table
from engine.report.outcome import FROM_CHANCE, SLOPE, MeasureName
from engine.report.validation.held_out import Calls, Series
from engine.runtime.arrays import Floats
from engine.text.numbers import percent
from engine.text.wording import Citations
from engine.validation.performance import Performance
from engine.validation.thresholds import Confusion


class BinaryWording(EventWording):
    measures: ClassVar = {
        "auc": MeasureName("AUC", FROM_CHANCE),
        "sensitivity_at_specificity": MeasureName(
            "Sensitivity at {} specificity", "Higher is better", compared=False
        ),
        "brier": MeasureName("Brier score", "Lower is better"),
        "calibration_slope": SLOPE,
        "calibration_intercept": MeasureName("Calibration intercept", "0 is ideal; less overestimates"),
    }
    within_batches = (
        "held-out rows were weighted so that both groups were spread alike over them, for the AUC, sensitivity "
        "and specificity"
    )
    bases: ClassVar = {
        Basis.NEARLY_SEPARATED: "p and CI come from the likelihood ratio (Firth's, for a level), "
        "as Wald's test understates the evidence."
    }
    latent_model = "probit regression"
    tree_error = MeasureName("error", "An error is a wrong call at a risk of 50%.", "percent")
    precise_test_needs = "subjects with the event and as many without"
    ranking = "Of two subjects, one with the event and one without, the model gives the first"

    @property
    def prevalence(self) -> float:
        return self.results.target_prevalence or float(self.target.y.mean())

    @property
    def rises(self) -> str:
        column, event = self.target.column, self.target.event
        return f"odds of {column}" if self._is_flag else f"odds that {column} is “{event}”"

    @property
    def effects_are(self) -> str:
        return f"are for {self.aim}"

    def outcome_sentence(self) -> str:
        return self.target.definition

    def participant_sentences(self) -> list[str]:
        target, outcome = self.target, self.results.cohort.design.outcome
        assert outcome is not None
        event, reference = (
            f" ({side.describe()})" if isinstance(side, Group) and side.label else ""
            for side in (outcome.event, outcome.reference)
        )
        if self._is_flag and not event:
            return [f"The outcome was {target.column}, as present or absent."]
        return [
            f"The outcome was {target.column}: {target.event}{event} against {target.reference}{reference}."
        ]

    @property
    def _is_flag(self) -> bool:
        return self.target.event.casefold() in ("1", "y", "yes", "true", "present")

    @property
    def aim(self) -> str:
        target = self.target
        return (
            target.column if self._is_flag else f"{target.column} ({target.event} versus {target.reference})"
        )

    def count_sentences(self) -> list[str]:
        target, some = self.target, f"{self.target.events:,} ({self.target.y.mean():.1%})"
        if self._is_flag:
            return [f"Of these, {some} had {target.column} and {target.others:,} did not."]
        return [
            f"Of these, {some} were in the {target.event} group and {target.others:,} in the {target.reference} group."
        ]

    def regression(self, cite: Citations) -> str:
        return "logistic regression"

    def measure_sentences(self, cite: Citations) -> list[str]:
        return [
            "Discrimination was measured by the area under the ROC curve (AUC) of all the cross-validated predictions.",
            "Calibration was assessed by its curve, its slope, and its intercept with the slope "
            "fixed at 1, and overall accuracy by the Brier score.",
        ]

    def risk_sentences(self) -> list[str]:
        prevalence = percent(self.prevalence)
        if self.results.target_prevalence is None:
            return [f"Risks and predictive values are for the study's own prevalence of {prevalence}."]
        return [f"Risks were adjusted to a prevalence of {prevalence} by moving the intercept."]

    def risk_notes(self) -> list[str]:
        """Whether cases and controls were sampled apart cannot be seen in the data."""
        if self.results.target_prevalence is not None:
            return [f"Risks and predictive values are for a prevalence of {percent(self.prevalence)}."]
        return [
            f"Risks and predictive values hold where the prevalence is {percent(self.prevalence)}, as in this study; "
            "elsewhere, or if cases and controls were sampled apart, they must be adjusted to the target prevalence."
        ]

    def figures_used(self) -> dict[str, object]:
        return {"prevalence": self.prevalence}

    @property
    def measured_at(self) -> str:
        return percent(self.results.recipe.validation.specificity)

    def performance_sentences(self, method_id: str, performance: Performance) -> list[str]:
        return self.threshold_sentences(method_id, f" where the prevalence is {percent(self.prevalence)},")

    def details(self, own: Series, source: str, calls: Calls | None, limits: Floats) -> list[Section]:
        if calls is None:
            return []
        repeats = len(own.predictions.eta)
        footnote = f"{source} Counts are means of the {repeats} repeats, rounded." if repeats > 1 else source
        if calls.target_prevalence is not None:
            footnote += " They are the study's own, so the predictive values at the target prevalence differ."
        counts = _confusion_table(calls.confusion, self.target.event, self.target.reference, footnote)
        return self.threshold_sections(own, source, calls, counts)

    @property
    def prediction_meaning(self) -> str:
        target = self.target
        return f"the probability that {target.column} is “{target.event}” rather than “{target.reference}”"


def _confusion_table(confusion: Confusion, event: str, reference: str, footnote: str) -> Table:
    def column(header: str, positive: float, negative: float) -> Field:
        total = round(positive + negative)
        return Field(header, [round(positive), total - round(positive), total], "count")

    fields = (
        Field("Model's result", ["Positive", "Negative", "Total"]),
        column(f"Observed: {event}", confusion.true_positives, confusion.false_negatives),
        column(f"Observed: {reference}", confusion.false_positives, confusion.true_negatives),
    )
    return Table("Confusion matrix", fields, footnote)


PART = BinaryWording
