"""The figures that show how lambda and the other tuning parameters were chosen."""

import numpy as np

from engine.methods.evidence import TuningGrid
from engine.report.blocks.figure import Axis, Band, Cells, Figure, Guide, Layer, Line, Points
from engine.report.blocks.palette import series
from engine.report.blocks.table import Field, Table
from engine.report.selection.univariable import BETWEEN_CLASSES
from engine.results import LambdaChoice, MethodResult, Results
from engine.runtime.arrays import Floats
from engine.tuning.curve import CrossValidation

CHOICE_LABELS: dict[LambdaChoice, str] = {
    "min": "Minimum λ",
    "1se": "1-SE λ",
    "bic": "BIC λ",
    "hand-picked": "Hand-picked λ",
}

_PAST_MINIMUM = 20
_NAMED_PATHS = 6
_DRAWN_PATHS = 120


def cv_figure(result: MethodResult, curve: CrossValidation) -> Figure:
    name, colour = result.method.name, result.method.colour
    band, shown = curve.cv_mean + np.outer([-1, 1], curve.cv_se), _lambdas_shown(result, curve)
    layers: list[Layer] = []
    if np.isfinite(curve.cv_se).any():
        layers.append(Band(curve.lambdas, band[0], band[1], colour, "± 1 standard error"))
    if curve.has_errors:
        layers.append(Line(curve.lambdas, curve.cv_mean, colour, "Mean"))
    if result.choice is not None:
        for rule in ("min", "1se"):
            at = [curve.index(rule)]
            label = CHOICE_LABELS[rule]
            layers.append(Points(curve.lambdas[at], curve.cv_mean[at], "ink", label, hollow=rule == "1se"))
        layers.append(_lambda_line(result, curve))
    fields = (
        Field("Penalty λ", curve.lambdas, "number"),
        Field("Terms in the model", np.count_nonzero(curve.path.sizes, axis=1), "count"),
        Field(curve.loss_label, curve.cv_mean, "number"),
        Field("Standard error", curve.cv_se, "number"),
        Field("Note", _lambda_notes(result, curve)),
    )
    return Figure(
        f"{result.method.id}-cv",
        "Cross-validated error",
        _lambda_axis(curve, shown),
        Axis(curve.loss_label, limits=_with_margin(band[:, :shown]) if shown < band.shape[1] else None),
        tuple(layers),
        f"The error on held-out rows in {curve.folds}-fold cross-validation. It served to choose λ, "
        "so its minimum flatters the model.",
        Table(f"{name} CV curve", fields),
        "The curve appears when the first fold is done.",
    )


def path_figure(results: Results, result: MethodResult, curve: CrossValidation) -> Figure:
    path, shown = curve.path, _lambdas_shown(result, curve)
    has_classes = path.family.width > 1
    coefficients = (np.ptp(path.values, axis=2) if has_classes else path.values) * results.spread[
        path.variables
    ]
    # By entry while the paths are drawn, so that colours hold still; then by size in the chosen model.
    order = path.entry_order()
    if result.choice is not None:
        order = order[np.argsort(-np.abs(coefficients[result.index, order]), kind="stable")]
    order = order[coefficients[:shown, order].any(axis=0) & ~results.sample.forced[path.variables[order]]]
    drawn = f" Of {len(order):,} markers, {_DRAWN_PATHS} are drawn." if len(order) > _DRAWN_PATHS else ""
    drawn += f" Each coefficient is {BETWEEN_CLASSES}." * has_classes
    names = results.names(path.variables[order[:_DRAWN_PATHS]])
    values = coefficients[:, order[:_DRAWN_PATHS]]
    chosen = (
        _NAMED_PATHS
        if result.choice is None
        else min(int(np.count_nonzero(values[result.index])), _NAMED_PATHS)
    )
    layers: list[Layer] = [*marker_lines(path.lambdas, values, names, chosen)]
    if result.choice is not None and layers:
        layers.append(_lambda_line(result, curve))
    fields = [Field("Penalty λ", path.lambdas[:shown], "number")]
    fields += [Field(name, column, "number") for name, column in zip(names, values[:shown].T, strict=True)]
    return Figure(
        f"{result.method.id}-paths",
        "Coefficient paths",
        _lambda_axis(curve, shown),
        Axis("Coefficient per SD", limits=_with_margin(values[:shown]) if shown < len(values) else None),
        tuple(layers),
        f"Each line is one marker, and the legend names the strongest at the chosen λ.{drawn}",
        Table(f"{result.method.name} paths", tuple(fields), "Coefficients per standard deviation."),
        "No marker enters the model at any penalty." if result.state == "done" else "Fitting…",
    )


def marker_lines(x: Floats, values: Floats, names: list[str], named: int = _NAMED_PATHS) -> list[Line]:
    """A line for each column of `values`. The first few are coloured, named, and drawn on top."""
    lines = [
        Line(x, column, series(rank), name, name)
        if rank < named
        else Line(x, column, "faint", marker=name, thin=True)
        for rank, (column, name) in enumerate(zip(values.T[:_DRAWN_PATHS], names, strict=False))
    ]
    return [*lines[named:], *lines[:named]]


def _lambdas_shown(result: MethodResult, curve: CrossValidation) -> int:
    """Far past the minimum the models are all overfitted, and their size would flatten the rest of the plot."""
    if result.choice is None:
        return len(curve.lambdas)
    return min(len(curve.lambdas), max(curve.index("min") + _PAST_MINIMUM, result.index + 1))


def _lambda_axis(curve: CrossValidation, shown: int) -> Axis:
    limits = None
    if shown < len(curve.lambdas):
        limits = float(curve.lambdas[shown - 1]) / 1.02, float(curve.lambdas[0]) * 1.05
    return Axis("Penalty λ (stronger on the left)", log=True, reversed=True, limits=limits)


def _with_margin(values: Floats) -> tuple[float, float] | None:
    if not values.size or not np.ptp(values) > 0:
        return None
    margin = 0.05 * float(np.ptp(values))
    return float(values.min()) - margin, float(values.max()) + margin


def grid_figure(result: MethodResult, grid: TuningGrid) -> Figure:
    name, best = result.method.name, [grid.best]
    fields = (
        *(Field(*parameter, "number") for parameter in zip(grid.parameters, grid.settings.T, strict=True)),
        Field(grid.error_label, grid.errors, "number"),
        Field("Terms in the model", grid.selected, "count"),
        Field("Note", ["Chosen" if index == grid.best else "" for index in range(len(grid.errors))]),
    )
    layers: tuple[Layer, ...]
    if len(grid.parameters) == 1:
        values = grid.settings[:, 0]
        x, y = Axis(grid.parameters[0]), Axis(grid.error_label)
        layers = (
            Line(values, grid.errors, result.method.colour),
            Points(values, grid.errors, result.method.colour),
            Points(values[best], grid.errors[best], "ink", "Chosen"),
        )
    else:
        (across, column), (up, row) = (np.unique(values, return_inverse=True) for values in grid.settings.T)
        cells = np.full((len(up), len(across)), np.nan)
        cells[row, column] = grid.errors
        x = Axis(grid.parameters[0], names=tuple(f"{value:g}" for value in across))
        y = Axis(grid.parameters[1], names=tuple(f"{value:g}" for value in up))
        layers = (
            Cells(cells, float(np.nanmin(cells)), float(np.nanmax(cells)), grid.error_label),
            Points(column[best].astype(float), row[best].astype(float), "contrast", "Chosen"),
        )
    caption = f"{name}: the lowest error over λ at each setting, all on the same folds."
    numbers = Table(f"{name} tuning", fields)
    return Figure(f"{result.method.id}-grid", "Tuning", x, y, layers, caption, numbers)


def _lambda_line(result: MethodResult, curve: CrossValidation) -> Guide:
    label = "Hand-picked λ" if result.choice == "hand-picked" else "Chosen λ"
    return Guide(float(curve.lambdas[result.index]), colour="ink", label=label, draggable=True)


def _lambda_notes(result: MethodResult, curve: CrossValidation) -> list[str]:
    notes: list[list[str]] = [[] if converged else ["Did not converge"] for converged in curve.converged]
    if result.choice is not None:
        notes[curve.index("min")].append(CHOICE_LABELS["min"])
        notes[curve.index("1se")].append(CHOICE_LABELS["1se"])
        notes[result.index].append("hand-picked" if result.choice == "hand-picked" else "chosen")
    return [", ".join(note) for note in notes]
