"""One method's model, ready to be used: its equation, the size of its effects, and its nomogram."""

import numpy as np

from engine.prediction.equation import Equation, equation_of
from engine.prediction.predictor import predictor_for
from engine.report.blocks.figure import Axis, Bars, Figure, Guide, Layer
from engine.report.blocks.section import Block, Paragraph, Section
from engine.report.model.equation import baseline_tables, equation_paragraph, equation_table, written_out
from engine.report.model.nomogram import nomogram_figure
from engine.report.selection.univariable import effect_meaning, effect_name, effects
from engine.results import MethodResult, Results
from engine.solver.model import Model

_MOST_PLOTTED = 40


def model_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    result = results.methods[method_id]
    if result.model is None:
        waiting = Paragraph(result.problem or "The model appears when the method has finished.")
        return (Section("Equation", (waiting,)),)
    equation = equation_of(predictor_for(results, method_id))
    return (
        Section("Effects", (coefficient_figure(results, result, result.model),)),
        Section("Nomogram", (nomogram_figure(equation),)),
        Section("Equation", _equation_blocks(equation)),
    )


def model_section(results: Results, method_id: str) -> Section:
    predictor = predictor_for(results, method_id)
    equation = equation_of(predictor)
    figures = coefficient_figure(results, predictor.result, predictor.model), nomogram_figure(equation)
    return Section("Model", (*_equation_blocks(equation), *figures))


def _equation_blocks(equation: Equation) -> tuple[Block, ...]:
    baselines = baseline_tables(equation.predictor)
    return equation_paragraph(equation), equation_table(equation), *written_out(equation), *baselines


def coefficient_figure(results: Results, result: MethodResult, model: Model) -> Figure:
    markers, forced = results.markers(model), model.selected[results.sample.forced[model.selected]]
    is_ratio = bool(model.family.ratio_label)
    strengths = effects(results, markers, model.coef[markers])
    strongest = markers[np.argsort(-np.abs(np.log(strengths) if is_ratio else strengths), kind="stable")]
    shown = np.concatenate([strongest[:_MOST_PLOTTED], forced[:_MOST_PLOTTED]])
    names, sizes = tuple(results.names(shown)), effects(results, shown, model.coef[shown])
    has_levels = not results.are_amounts(shown).all()
    places, is_forced = np.arange(float(len(shown))), results.sample.forced[shown]
    groups = (
        (~is_forced & (model.coef[shown] > 0), "contrast", ""),
        (~is_forced & (model.coef[shown] < 0), "accent", ""),
        (is_forced, "muted", "Always included"),
    )
    layers: list[Layer] = [
        Bars(places[own], sizes[own], float(is_ratio), 0.65, True, colour, label, results.names(shown[own]))
        for own, colour, label in groups
        if own.any()
    ]
    caption = [
        effect_meaning(results),
        "A level's effect is against the levels that are not shown." if has_levels else "",
        "Penalised estimates have no intervals." if result.fit.is_shrunk else "",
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
