"""The figures that show how lambda and the other tuning parameters were chosen."""

import numpy as np

from engine.methods.fit import TuningGrid
from engine.report.figure import Axis, Band, Cells, Figure, Guide, Layer, Line, Points
from engine.report.palette import series
from engine.report.table import Field, Table
from engine.results import Choice, MethodResult, Results
from engine.tuning.curve import CrossValidation

CHOICE_LABELS: dict[Choice, str] = {
    "min": "Minimum λ",
    "1se": "1-SE λ",
    "bic": "BIC λ",
    "hand-picked": "Hand-picked λ",
}

_LAMBDA_AXIS = Axis("Penalty λ (stronger on the left)", log=True, reversed=True)
_NAMED_PATHS = 6
_DRAWN_PATHS = 120


def cv_figure(result: MethodResult, curve: CrossValidation) -> Figure:
    name, colour = result.method.name, result.method.colour
    layers: list[Layer] = []
    if np.isfinite(curve.cv_se).any():
        low, high = curve.cv_mean - curve.cv_se, curve.cv_mean + curve.cv_se
        layers.append(Band(curve.lambdas, low, high, colour, "± 1 standard error"))
    if curve.has_errors:
        layers.append(Line(curve.lambdas, curve.cv_mean, colour, "Mean"))
    if result.choice is not None:
        for rule in ("min", "1se"):
            at = [curve.index(rule)]
            label = CHOICE_LABELS[rule]
            layers.append(Points(curve.lambdas[at], curve.cv_mean[at], "ink", label, hollow=rule == "1se"))
        layers.append(_lambda_line(result, curve))
    numbers = Table(
        f"{name} CV curve",
        (
            Field("Penalty λ", curve.lambdas, "number"),
            Field("Terms in the model", np.count_nonzero(curve.path.values, axis=1), "count"),
            Field(curve.loss_label, curve.cv_mean, "number"),
            Field("Standard error", curve.cv_se, "number"),
            Field("Note", _lambda_notes(result, curve)),
        ),
    )
    return Figure(
        f"{result.method.id}-cv",
        "Cross-validated error",
        _LAMBDA_AXIS,
        Axis(curve.loss_label),
        tuple(layers),
        f"{name}: the error on held-out rows in {curve.folds}-fold cross-validation. It served to choose λ, "
        "so its minimum flatters the model.",
        numbers,
        "The curve appears when the first fold is done.",
    )


def path_figure(results: Results, result: MethodResult, curve: CrossValidation) -> Figure:
    path = curve.path
    coefficients = path.values * results.spread[path.variables]
    entry = np.argmax(coefficients != 0, axis=0)
    size_at_entry = np.abs(coefficients[entry, np.arange(len(entry))])
    # In order of entry, so that a marker keeps its colour while the paths are drawn.
    order = np.lexsort((-size_at_entry, entry, results.sample.forced[path.variables]))[:_DRAWN_PATHS]
    names = [results.terms[variable].name for variable in path.variables[order]]
    lines = [
        Line(path.lambdas, coefficients[:, column], series(rank), name, name)
        if rank < _NAMED_PATHS
        else Line(path.lambdas, coefficients[:, column], "faint", marker=name, thin=True)
        for rank, (column, name) in enumerate(zip(order, names, strict=True))
    ]
    layers: list[Layer] = [*lines[_NAMED_PATHS:], *lines[:_NAMED_PATHS]]
    if result.choice is not None and layers:
        layers.append(_lambda_line(result, curve))
    drawn = f" Of {len(entry):,} terms, the first {len(order)} to enter are drawn." * (
        len(entry) > len(order)
    )
    fields = (
        Field(name, coefficients[:, column], "number") for column, name in zip(order, names, strict=True)
    )
    return Figure(
        f"{result.method.id}-paths",
        "Coefficient paths",
        _LAMBDA_AXIS,
        Axis("Coefficient per standard deviation"),
        tuple(layers),
        f"{result.method.name}: each line is one term. The legend names the first to enter the model.{drawn}",
        Table(
            f"{result.method.name} paths",
            (Field("Penalty λ", path.lambdas, "number"), *fields),
            "Coefficients per standard deviation.",
        ),
        "No marker enters the model at any penalty." if result.state == "done" else "Fitting…",
    )


def grid_figure(result: MethodResult, grid: TuningGrid) -> Figure:
    name, best = result.method.name, [grid.best]
    parameters = (
        Field(label, values, "number") for label, values in zip(grid.parameters, grid.settings.T, strict=True)
    )
    numbers = Table(
        f"{name} tuning",
        (
            *parameters,
            Field(grid.error_label, grid.errors, "number"),
            Field("Terms in the model", grid.selected, "count"),
            Field("Note", ["Chosen" * (index == grid.best) for index in range(len(grid.errors))]),
        ),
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
