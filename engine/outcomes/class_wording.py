"""What the results say and show of any outcome of several classes."""

from abc import ABC
from dataclasses import replace
from typing import ClassVar

import numpy as np
from scipy.special import expit

from engine.cohort.blocks import evenly_spaced
from engine.outcomes.class_measures import ClassMeasures, calibration_of
from engine.outcomes.class_target import ClassTarget
from engine.report.blocks.figure import Axis, Figure, Layer, Line
from engine.report.blocks.palette import series as colour_of
from engine.report.blocks.section import Section
from engine.report.blocks.table import Field, Table
from engine.report.outcome import SLOPE, MeasureName, Wording
from engine.report.validation.held_out import (
    MOST_POINTS_DRAWN,
    Calls,
    Series,
    diagonal,
    estimate_fields,
    group_layers,
    group_table,
    with_interval,
)
from engine.report.validation.smooth import risk_curve
from engine.runtime.arrays import Floats
from engine.text.numbers import decimals, percent
from engine.text.wording import Citations, listed
from engine.validation.measures import assess, measures_for
from engine.validation.performance import Groups, Performance, Predictions
from engine.validation.roc import area, roc_of

_PERCENT = (-1.0, 101.0)
OTHER_MEASURES = {
    "accuracy": MeasureName("Accuracy", "How often the likeliest is the true one"),
    "brier": MeasureName("Brier score", "Lower is better"),
    "calibration_slope": SLOPE,
}


class ClassWording(Wording, ABC):
    target: ClassTarget
    against: ClassVar[str]
    """What each curve sets against what."""
    within_batches = "each pair of classes was weighted so that both were spread alike over them"
    test_needs = "of at least two classes"
    precise_test_needs = "subjects in each class"

    @property
    def _measures(self) -> ClassMeasures:
        measures = measures_for(self.target)
        assert isinstance(measures, ClassMeasures)
        return measures

    def participant_sentences(self) -> list[str]:
        levels = listed(self.target.levels, len(self.target.levels))
        return [f"The outcome was {self.target.column}, in {self.target.brief}: {levels}."]

    def count_sentences(self) -> list[str]:
        target, parts = self.target, []
        for level, count in zip(target.levels, target.counts, strict=True):
            where = f"had {target.named(level)}" if level[:1].isdigit() else f"were in the {level} group"
            parts.append(f"{count:,} ({count / len(target.y):.1%}) {where}")
        return [f"Of these, {listed(parts, len(parts))}."]

    def paper_sentences(self, predictions: Predictions) -> list[str]:
        never = [
            level
            for level, share in zip(self.target.levels, self._counts(predictions).sum(axis=0), strict=True)
            if not share
        ]
        which = f"{self.target.column} {listed(never, len(never), 'or')}"
        return [
            f"Always naming the commonest {self.target.noun[0]} would have an accuracy of {self._commonest}.",
            *[f"The model never gave {which} as the most probable {self.target.noun[0]}."] * bool(never),
        ]

    @property
    def _commonest(self) -> str:
        return decimals(max(self.target.counts) / len(self.target.y))

    def measure_sentences(self, cite: Citations) -> list[str]:
        return [
            f"Accuracy is the share of subjects whose most probable {self.target.noun[0]} was the true one. Net "
            f"benefit was not assessed, as no single decision threshold applies to several {self.target.noun[1]}."
        ]

    def _splits(self, predictions: Predictions) -> list[tuple[str, Predictions]]:
        return [each for each in self._measures.splits(predictions) if each[1].has_both_classes]

    def risk_notes(self) -> list[str]:
        return [
            f"The probabilities reflect how common the {self.target.noun[1]} were in this study, and may need "
            "recalibration elsewhere."
        ]

    def risk_sentences(self) -> list[str]:
        return self.risk_notes()

    def setting_rows(self) -> list[tuple[str, str]]:
        return [(self.target.noun[1].capitalize(), ", ".join(self.target.levels))]

    def figures_used(self) -> dict[str, object]:
        return {"classes": dict(zip(self.target.levels, self.target.counts, strict=True))}

    def validation_details(self, predictions: Predictions) -> dict[str, object]:
        levels, pairs = self.target.levels, self._measures.pairs(predictions)
        return {
            "pairwise_auc": {
                f"{levels[high]} vs {levels[low]}": area(pair).value for low, high, _, pair in pairs
            },
            "confusion": self._counts(predictions).tolist(),
        }

    def performance_sentences(self, method_id: str, performance: Performance) -> list[str]:
        held_out, levels, noun = self.results.held_out(method_id), self.target.levels, self.target.noun[0]
        assert held_out is not None
        pairs = [
            (area(pair), low, high)
            for low, high, _, pair in self._measures.pairs(self.results.predictions(held_out))
        ]
        worst, *pair = min(pairs, key=lambda each: each[0].value)
        low, high = (self.target.named(levels[each]) for each in pair)
        return [
            f"The likeliest {noun} is the true one for {percent(round(performance.estimates['accuracy'].value, 2))} of "
            f"subjects, against {percent(round(max(self.target.counts) / len(self.target.y), 2))} for "
            "always naming the commonest.",
            f"The hardest to tell apart are {low} and {high}, with an AUC of {with_interval(worst)}.",
        ]

    def plots(self, series: list[Series], source: str, calls: Calls | None) -> list[Figure]:
        splits = self._splits(series[0].predictions)
        return [self._roc_figure(splits, source), self._calibration_figure(splits, source)]

    def details(self, own: Series, source: str, calls: Calls | None, limits: Floats) -> list[Section]:
        tables = (
            self._confusion_table(own, source),
            self._pairs_table(own.predictions, source),
            self._splits_table(own.predictions, source),
        )
        return [Section(self.target.noun[1].capitalize(), tables)]

    def test_size(self, predictions: Predictions) -> float:
        return predictions.smaller_class

    @property
    def prediction_name(self) -> str:
        return "Probability"

    @property
    def prediction_meaning(self) -> str:
        return f"the probability of each {self.target.noun[0]} of {self.target.column}"

    def _roc_figure(self, splits: list[tuple[str, Predictions]], source: str) -> Figure:
        layers: list[Layer] = [diagonal(0, 100, "")]
        rates = np.linspace(0, 1, 101)
        fields = [Field("Specificity", 1 - rates, "percent")]
        for place, (name, split) in enumerate(splits):
            roc = roc_of(split)
            shown = evenly_spaced(len(roc.true_positive), MOST_POINTS_DRAWN)
            label = (
                f"{self.target.named(name)}, AUC "
                f"{decimals(float(np.trapezoid(roc.true_positive, roc.false_positive)))}"
            )
            layers.append(
                Line(100 * roc.false_positive[shown], 100 * roc.true_positive[shown], colour_of(place), label)
            )
            fields.append(Field(f"Sensitivity, {name}", roc.sensitivity_at(rates), "percent"))
        x, y = (
            Axis("False positive rate, 100 − specificity (%)", limits=_PERCENT),
            Axis("Sensitivity (%)", limits=_PERCENT),
        )
        caption = f"{source} Each curve sets {self.against}; the diagonal is chance."
        return Figure(
            "validation-roc", "ROC curves", x, y, tuple(layers), caption, Table("ROC curves", tuple(fields))
        )

    def _calibration_figure(self, splits: list[tuple[str, Predictions]], source: str) -> Figure:
        layers: list[Layer] = [diagonal(0, 100, "Ideal")]
        found = {name: calibration_of(split) for name, split in splits}
        for place, (name, split) in enumerate(splits):
            whiskers, points = group_layers(found[name], colour_of(place), 100)
            layers += [
                *risk_curve(split, colour=colour_of(place), label=""),
                whiskers,
                replace(points, label=self.target.named(name)),
            ]
        joined = Groups(
            *(
                np.concatenate(each)
                for each in zip(*(vars(groups).values() for groups in found.values()), strict=True)
            )
        )
        names = Field(self.target.column, [name for name, groups in found.items() for _ in groups.rows])
        return Figure(
            "validation-calibration",
            "Calibration",
            Axis("Predicted probability (%)", limits=_PERCENT),
            Axis("Observed share (%)", limits=_PERCENT),
            tuple(layers),
            f"{source} Points are groups of rows with similar probabilities, with 95% CIs, and lines "
            "are smooth curves; the "
            "diagonal is perfect calibration.",
            group_table("Calibration", joined, "Mean probability", "Observed", "percent", names),
        )

    def _counts(self, predictions: Predictions) -> Floats:
        """True by likeliest class, as means over the repeats."""
        count, called = len(self.target.levels), self._measures.likeliest(predictions)
        cells = np.bincount((predictions.y.astype(np.intp) * count + called).ravel(), minlength=count**2)
        return cells.reshape(count, count) / len(called)

    def _confusion_table(self, own: Series, source: str) -> Table:
        predictions = own.predictions
        counts, levels, is_right = (
            self._counts(predictions),
            self.target.levels,
            self._measures.likeliest(predictions) == predictions.y,
        )
        # Rounded as running totals, so that each row still adds up to its class.
        whole = np.diff(counts.cumsum(axis=1).round(), prepend=0)
        right = [
            self._measures.share(predictions, is_right, predictions.y == code) for code in range(len(levels))
        ]
        fields = (
            Field(f"True {self.target.column}", levels),
            *(
                Field(level, cells, "count", f"Rows for which {level} was the likeliest.")
                for level, cells in zip(levels, whole.T, strict=True)
            ),
            # Which class a model of noise names is an accident, for which no interval holds.
            *(
                estimate_fields("Correctly classified", right, "percent")
                if own.performance.beats_chance
                else ()
            ),
        )
        repeats = (
            f" Counts are means of the {len(is_right)} repeats, rounded so that each line adds up."
            if len(is_right) > 1
            else ""
        )
        footnote = (
            f"{source} Each column is the predicted {self.target.noun[0]}: the most probable one, a rule that "
            f"favours the common ones. Always naming the commonest has an accuracy of {self._commonest} in the "
            f"development data.{repeats}"
        )
        return Table("Confusion matrix", fields, footnote)

    def _pairs_table(self, predictions: Predictions, source: str) -> Table:
        pairs, levels = list(self._measures.pairs(predictions)), self.target.levels
        fields = (
            Field(self.target.column, [levels[high] for _, high, _, _ in pairs]),
            Field("Against", [levels[low] for low, _, _, _ in pairs]),
            *estimate_fields("AUC", [area(pair) for *_, pair in pairs]),
        )
        return Table(
            f"AUC for each pair of {self.target.noun[1]}",
            fields,
            f"{source} Each AUC is for the rows in those two {self.target.noun[1]}.",
        )

    def _splits_table(self, predictions: Predictions, source: str) -> Table:
        splits, as_made = self._splits(predictions), self._splits(replace(predictions, aligned=None))
        found = [assess(split, self.results.recipe.validation).estimates for _, split in splits]
        fields = (
            Field(self.target.column, [name for name, _ in splits]),
            *estimate_fields("AUC", [each["auc"] for each in found]),
            *estimate_fields(SLOPE.name, [each["calibration_slope"] for each in found]),
            Field("Mean predicted", [expit(split.eta).mean() for _, split in as_made], "percent"),
            Field("Observed", [split.y.mean() for _, split in as_made], "percent"),
        )
        return Table("AUC and calibration of each curve", fields, f"{source} Each sets {self.against}.")
