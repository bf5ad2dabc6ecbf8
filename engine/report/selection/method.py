"""One method's page: its evidence, as far as it has got, and its coefficients."""

from engine.methods.evidence import (
    Agreement,
    Confidence,
    Frequencies,
    RankedScores,
    StabilityPaths,
    Steps,
    TuningGrid,
)
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Block
from engine.report.blocks.table import Table
from engine.report.selection.agreement import agreement_figures, agreement_table
from engine.report.selection.coefficients import coefficient_table
from engine.report.selection.confidence import ON_SCREEN, ConfidenceWords, confidence_figure, while_sampling
from engine.report.selection.evidence import frequency_figure, scores_figure, stability_figure, steps_figure
from engine.report.selection.sizes import size_figure, sizes_table
from engine.report.selection.tuning import cv_figure, grid_figure, path_figure
from engine.results import MethodResult, Results


def method_figures(
    results: Results, result: MethodResult, words: ConfidenceWords = ON_SCREEN
) -> list[Figure]:
    curve = result.fit.curve
    figures = [] if curve is None else [cv_figure(result, curve), path_figure(results, result, curve)]
    figures += [size_figure(results, result)] if result.fit.sizes else []
    for evidence in result.fit.evidence:
        match evidence:
            case Confidence():
                said = words if result.model else while_sampling(evidence)
                figures.append(confidence_figure(results, evidence, result.method.colour, said))
            case TuningGrid():
                figures.append(grid_figure(result, evidence))
            case Frequencies():
                figures.append(frequency_figure(results, result, evidence))
            case RankedScores():
                figures.append(scores_figure(results, result, evidence))
            case StabilityPaths():
                figures.append(stability_figure(results, result, evidence))
            case Steps():
                figures.append(steps_figure(results, result, evidence))
    return figures


def measurement_error(results: Results, result: MethodResult) -> tuple[list[Table], list[Figure]]:
    parts = [part for part in result.fit.evidence if isinstance(part, Agreement)]
    figures = [figure for part in parts for figure in agreement_figures(results, result, part)]
    return [agreement_table(results, part) for part in parts], figures


def method_page(
    results: Results, result: MethodResult, words: ConfidenceWords = ON_SCREEN
) -> tuple[Block, ...]:
    """The tables and then the figures, as a page has them."""
    tables, figures = measurement_error(results, result)
    tables += [sizes_table(results, result)] if result.fit.sizes else []
    return coefficient_table(results, result), *tables, *method_figures(results, result, words), *figures
