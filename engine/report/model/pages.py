"""One method's model, ready to be used: its equation, the size of its effects, and its nomogram."""

import numpy as np

from engine.prediction.equation import Amount, Equation, equation_of
from engine.prediction.testing import model_in_use
from engine.report.blocks.figure import Axis, Bars, Cells, Figure, Guide, Layer, Line, Points
from engine.report.blocks.palette import series
from engine.report.blocks.section import Block, Paragraph, Section, with_blocks
from engine.report.model.equation import (
    FULL_DIGITS,
    READABLE_DIGITS,
    baseline_tables,
    equation_paragraph,
    equation_table,
    written_out,
)
from engine.report.model.nomogram import nomogram_figure
from engine.report.model.points import points_blocks
from engine.report.outcome import wording_for
from engine.report.selection.univariable import effect_meaning, effect_name, effects
from engine.results import MethodResult, Results
from engine.runtime.arrays import Indices
from engine.solver.model import Model
from engine.text.numbers import rounded

_MOST_PLOTTED, _MOST_CURVES = 40, 12


def model_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    result = results.methods[method_id]
    if result.model is None:
        waiting = Paragraph(result.problem or "The model appears when the method has finished.")
        return (Section("Equation", (waiting,)),)
    equation = equation_of(model_in_use(results, method_id))
    return with_blocks(
        Section("Effects", (coefficient_figure(results, result, result.model),)),
        Section("Curves", curve_figures(equation)),
        Section("Points score", points_blocks(results, result)),
        Section("Nomogram", (nomogram_figure(equation),)),
        Section("Equation", _equation_blocks(equation, READABLE_DIGITS)),
    )


def model_section(results: Results, method_id: str) -> Section:
    predictor = model_in_use(results, method_id)
    equation = equation_of(predictor)
    figures = coefficient_figure(results, predictor.result, predictor.model), nomogram_figure(equation)
    return Section("Model", (*_equation_blocks(equation, FULL_DIGITS), *figures, *curve_figures(equation)))


def curve_figures(equation: Equation) -> tuple[Figure, ...]:
    """Of the markers whose effects bend, the widest-ranging first."""
    results, bent = (
        equation.predictor.results,
        [each for each in equation.inputs if isinstance(each, Amount) and each.bend],
    )
    is_ratio, figures = bool(results.sample.family.ratio_label), list[Figure]()
    for each in sorted(bent, key=lambda each: -np.ptp(each.parts(each.typical)))[:_MOST_CURVES]:
        is_log = each.floor is not None and each.typical[0] > 0
        amounts = np.union1d(
            (np.geomspace if is_log else np.linspace)(each.typical[0], each.typical[-1], 40), each.bends_at
        )
        name, lines = results.sample.family.ratio_label or "Change", equation.distinct_lines
        layers: list[Layer] = [Guide(float(is_ratio), vertical=False)]
        for place, line in enumerate(lines):
            own = next(
                other for other in line.inputs if isinstance(other, Amount) and other.name == each.name
            )
            change = own.parts(amounts) - own.parts([own.bends_at])
            style = (
                (series(place), line.name)
                if len(lines) > 1
                else (equation.predictor.result.method.colour, "")
            )
            layers.append(Line(amounts, np.exp(change) if is_ratio else change, *style, each.name))
        caption = (
            f"{name if is_ratio else 'Value'}s {wording_for(results).effects_are}, against the median "
            f"of {rounded(each.bends_at)}, with the other markers "
            "held fixed. The middle 98% of the study's values are shown."
        )
        y = Axis(f"{name} against the median", log=is_ratio)
        figures.append(
            Figure(
                f"curve-{len(figures)}",
                f"Effect of {each.name}",
                Axis(results.with_unit(each.name), log=is_log),
                y,
                tuple(layers),
                caption,
            )
        )
    return tuple(figures)


def _equation_blocks(equation: Equation, digits: int) -> tuple[Block, ...]:
    baselines = baseline_tables(equation.predictor)
    return (
        equation_paragraph(equation),
        equation_table(equation, digits),
        *written_out(equation, digits),
        *baselines,
    )


def coefficient_figure(results: Results, result: MethodResult, model: Model) -> Figure:
    markers, forced = results.markers(model), model.selected[results.sample.forced[model.selected]]
    if model.family.width > 1:
        return _class_map(results, result, model, markers, forced)
    is_ratio = bool(model.family.ratio_label)
    strengths = effects(results, markers, model.coef[markers])
    strongest = markers[np.argsort(-np.abs(np.log(strengths) if is_ratio else strengths), kind="stable")]
    strongest = markers if results.sample.bends is not None else strongest
    shown = np.concatenate([strongest[:_MOST_PLOTTED], forced[:_MOST_PLOTTED]])
    # A column of two codes is one term, whose name does not say which code is set against which.
    names = tuple(
        f"{term.name}: {term.per}" if term.name == term.column and " vs " in term.per else term.name
        for term in (results.terms[at] for at in shown.tolist())
    )
    sizes = effects(results, shown, model.coef[shown])
    has_levels = not results.are_amounts(shown).all()
    places, is_forced = np.arange(float(len(shown))), results.sample.forced[shown]
    groups = (
        (~is_forced & (model.coef[shown] > 0), "contrast", ""),
        (~is_forced & (model.coef[shown] < 0), "accent", ""),
        (is_forced, "muted", "Always included"),
    )
    intervals = results.intervals(result)
    is_forest = intervals is not None and bool(np.isfinite(intervals[:, shown]).all())
    layers: list[Layer] = [
        Points(sizes[own], places[own], colour, label, results.names(shown[own]))
        if is_forest
        else Bars(
            places[own], sizes[own], float(is_ratio), 0.65, True, colour, label, results.names(shown[own])
        )
        for own, colour, label in groups
        if own.any()
    ]
    ends = (
        np.full((2, len(shown)), np.nan)
        if intervals is None
        else effects(results, shown, intervals[:, shown])
    )
    if has_intervals := bool(np.isfinite(ends).any()):
        whiskers = np.vstack([ends, np.full(len(shown), np.nan)]).T.ravel()
        layers.insert(0 if is_forest else len(layers), Line(whiskers, places.repeat(3), "ink", thin=True))
    caption = [
        effect_meaning(results),
        "A category's effect is against its reference level." if has_levels else "",
        "Orange is an increase, and blue a decrease." if len(markers) else "",
        "Lines are 95% intervals." if has_intervals else "",
    ]
    if len(markers) > _MOST_PLOTTED:
        caption.append(f"The strongest {_MOST_PLOTTED} of {len(markers):,} are shown.")
    return Figure(
        "coefficients",
        f"{result.method.name}: effects in the model",
        Axis(f"{effect_name(results)} per SD{' or level' if has_levels else ''}", log=is_ratio),
        Axis("", reversed=True, names=names),
        (*layers, Guide(float(is_ratio), colour="ink", dashed=False)) if layers else (),
        " ".join(filter(None, caption)),
        when_empty="No marker was selected.",
    )


def _class_map(
    results: Results, result: MethodResult, model: Model, markers: Indices, forced: Indices
) -> Figure:
    shown = np.concatenate([markers[:_MOST_PLOTTED], forced[:_MOST_PLOTTED]])
    per_sd = (model.coef - model.coef.mean(axis=1, keepdims=True))[shown] * results.spread[shown, None]
    reach = float(np.abs(per_sd).max(initial=0))
    more = (
        f" The strongest {_MOST_PLOTTED} of {len(markers):,} are shown."
        if len(markers) > _MOST_PLOTTED
        else ""
    )
    return Figure(
        "coefficients",
        f"{result.method.name}: effects in the model",
        Axis("", names=results.target.link.classes),
        Axis("", reversed=True, names=tuple(results.names(shown))),
        (Cells(per_sd, -reach, reach, "Log odds per SD", diverging=True),) if len(shown) else (),
        "A higher value makes the orange classes likelier, and the blue less likely, with the other "
        f"markers held fixed. Effects are centred on the mean of the classes, so the reference has one too.{more}",
        when_empty="No marker was selected.",
    )
