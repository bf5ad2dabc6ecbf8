"""The figures and tables of predicted risks. `at` is the horizon in words, where there is one."""

from collections.abc import Sequence

import numpy as np

from engine.cohort.blocks import evenly_spaced
from engine.report.blocks.figure import Axis, Figure, Guide, Layer, Line, Points
from engine.report.blocks.table import Field, Table
from engine.report.validation.held_out import (
    MOST_POINTS_DRAWN,
    Calls,
    Rival,
    Series,
    diagonal,
    estimate_fields,
    group_layers,
    group_table,
)
from engine.report.validation.smooth import risk_curve
from engine.text.numbers import decimals, percent
from engine.validation.roc import roc_of
from engine.validation.thresholds import Confusion, by_threshold

_PERCENT = (-1.0, 101.0)

_AT_THRESHOLD = {
    "sensitivity": ("Sensitivity", "Events called positive"),
    "specificity": ("Specificity", "Non-events called negative"),
    "ppv": ("Positive predictive value", "Positives with the event"),
    "npv": ("Negative predictive value", "Negatives without the event"),
    "accuracy": ("Accuracy", "Rows called rightly"),
}


def roc_figure(
    series: Sequence[Series], source: str, at_threshold: Confusion | None, at: str, alone: bool = True
) -> Figure:
    layers: list[Layer] = [diagonal(0, 100, "Chance")]
    rates, is_known = np.linspace(0, 1, 101), series[0].predictions.has_both_classes
    fields = [Field("Specificity", 1 - rates, "percent")]
    curves: list[Series | Rival] = [*series, *series[0].rivals]
    for each in curves if is_known else ():
        roc = roc_of(each.predictions)
        area = float(np.trapezoid(roc.true_positive, roc.false_positive))
        shown = evenly_spaced(len(roc.true_positive), MOST_POINTS_DRAWN)
        x, y = 100 * roc.false_positive[shown], 100 * roc.true_positive[shown]
        layers.append(Line(x, y, each.colour, f"{each.name}, AUC {decimals(area)}"))
        fields.append(Field(f"Sensitivity, {each.name}", roc.sensitivity_at(rates), "percent"))
    if at_threshold is not None:
        x, y = 100 * np.array([[1 - at_threshold.specificity.value], [at_threshold.sensitivity.value]])
        layers.append(Points(x, y, "ink", "At the threshold"))
    name = "ROC curve" if alone else "ROC curves"
    title = f"{name} at {at}" if at else name
    who = " Those with the event by then are set against those still free of it." if at else ""
    return Figure(
        "validation-roc" if alone else "validation-roc-methods",
        title if alone else f"{title} by method",
        Axis("False positive rate, 100 − specificity (%)", limits=_PERCENT),
        Axis("Sensitivity (%)", limits=_PERCENT),
        tuple(layers) if is_known else (),
        f"{source}{who} The diagonal is chance.",
        Table(name, tuple(fields)) if is_known else None,
        "Too few rows had an event by the horizon, or were followed beyond it.",
    )


def calibration_figure(series: Series, source: str, at: str) -> Figure:
    groups, curve = series.performance.groups, risk_curve(series.predictions)
    top = min(100.0, 105 * float(np.max(np.fmax(groups.high, groups.predicted), initial=0.01)))
    limits = (-top / 100, 1.01 * top)
    return Figure(
        "validation-calibration",
        f"Calibration at {at}" if at else "Calibration",
        Axis("Predicted risk (%)", limits=limits),
        Axis(
            f"Observed {'risk, allowing for censoring' if at else 'share with the event'} (%)", limits=limits
        ),
        (diagonal(0, top, "Ideal"), *curve, *group_layers(groups, series.colour, 100)),
        f"{source} Points are groups of rows with similar predictions; the diagonal is perfect calibration.",
        group_table("Calibration", groups, "Mean predicted risk", "Observed", "percent"),
    )


# Of the highest net benefit that there can be.
_VISIBLE = 0.02


def decision_figure(series: Sequence[Series], source: str, prevalence: float | None, at: str) -> Figure:
    """`prevalence` is a target, if there is one."""
    all_curves = [by_threshold(each.predictions, prevalence) for each in series]
    curves, named = all_curves[0], list(zip(series, all_curves, strict=True))
    x, prevalence = 100 * curves.thresholds, curves.prevalence
    layers = (
        Line(x, np.zeros(len(x)), "ink", "Treat none", thin=True),
        Line(x, curves.treat_all, "muted", "Treat all", dashed=True),
        *(Line(x, its.net_benefit, each.colour, each.name) for each, its in named),
    )
    fields = (
        Field("Threshold", curves.thresholds, "percent"),
        *(Field(each.name, its.net_benefit, "number") for each, its in named),
        Field("Treat all", curves.treat_all, "number"),
    )
    # The longest stretch, since a curve may touch the others here and there.
    edges = np.flatnonzero(
        np.diff(
            curves.net_benefit > np.maximum(curves.treat_all, 0) + _VISIBLE * prevalence,
            prepend=False,
            append=False,
        )
    )
    start, end = max(edges.reshape(-1, 2).tolist(), key=lambda ends: ends[1] - ends[0], default=(0, 0))
    where = (
        f", which its estimate does from {percent(curves.thresholds[start])} to "
        f"{percent(curves.thresholds[end - 1])}"
    )
    return Figure(
        "validation-decision",
        f"Decision curve at {at}" if at else "Decision curve",
        Axis(_threshold_axis(at), limits=(0, float(x[0] + x[-1]))),
        Axis("Net benefit", limits=(-0.2 * prevalence, 1.1 * prevalence)),
        layers,
        f"{source} At {'an overall risk' if at else 'a prevalence'} of {percent(prevalence)}, the model is of use at "
        f"the thresholds where its line lies above both “Treat all” and “Treat none”{where * (end > start + 1)}.",
        Table("Decision curve", fields, "Net benefit: true positives per subject, less weighted false ones."),
    )


def threshold_figure(series: Series, source: str, calls: Calls, at: str) -> Figure:
    """Only the study's own threshold can be moved, and not in a new cohort."""
    threshold, movable = calls.threshold, series.predictions.folds is not None
    curves = by_threshold(series.predictions, calls.target_prevalence, threshold)
    x = 100 * curves.thresholds
    layers = (
        Line(x, 100 * curves.sensitivity, "accent", "Sensitivity"),
        Line(x, 100 * curves.specificity, "contrast", "Specificity"),
        Guide(100 * threshold, colour="ink", label=f"Threshold, {percent(threshold)}", draggable=movable),
    )
    fields = (
        Field("Threshold", curves.thresholds, "percent"),
        Field("Sensitivity", curves.sensitivity, "percent"),
        Field("Specificity", curves.specificity, "percent"),
    )
    return Figure(
        "validation-threshold",
        "Sensitivity and specificity by threshold",
        Axis(_threshold_axis(at), limits=(0, min(100.0, 1.01 * float(x[-1])))),
        Axis("Correctly classified (%)", limits=_PERCENT),
        layers,
        f"{source} A lower threshold misses fewer events, and raises more false alarms.",
        Table("Thresholds", fields),
        printed=False,
    )


def _threshold_axis(at: str) -> str:
    return f"Threshold: predicted risk{f' by {at}' if at else ''} (%)"


def threshold_table(calls: Calls, at: str) -> Table:
    names, meanings = zip(*_AT_THRESHOLD.values(), strict=True)
    estimates = estimate_fields("Value", list(calls.confusion.estimates.values()), "percent")
    fields = (Field("Measure", names), *estimates, Field("How to read it", meanings, printed=False))
    title = f"Calling a risk of {percent(calls.threshold)} or more{f' by {at}' if at else ''} positive"
    return Table(title, fields, calls.footnote, printed=False)
