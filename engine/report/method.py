"""One method's page: its evidence, as far as it has got, and its coefficients."""

from engine.methods.evidence import (
    Agreement,
    Evidence,
    Frequencies,
    RankedScores,
    StabilityPaths,
    Steps,
    TuningGrid,
)
from engine.report.agreement import agreement_figures, agreement_table
from engine.report.coefficients import coefficient_table
from engine.report.evidence import frequency_figure, scores_figure, stability_figure, steps_figure
from engine.report.figure import Figure
from engine.report.table import Table
from engine.report.tuning import cv_figure, grid_figure, path_figure
from engine.results import MethodResult, Results


def method_figures(results: Results, result: MethodResult) -> list[Figure]:
    curve = result.fit.curve
    figures = [] if curve is None else [cv_figure(result, curve), path_figure(results, result, curve)]
    return figures + [
        figure for evidence in result.fit.evidence for figure in _drawn(results, result, evidence)
    ]


def method_tables(results: Results, result: MethodResult) -> list[Table]:
    errors = [agreement_table(results, part) for part in result.fit.evidence if isinstance(part, Agreement)]
    return [coefficient_table(results, result), *errors]


def _drawn(results: Results, result: MethodResult, evidence: Evidence) -> list[Figure]:
    match evidence:
        case TuningGrid():
            return [grid_figure(result, evidence)]
        case Frequencies():
            return [frequency_figure(results, result, evidence)]
        case RankedScores():
            return [scores_figure(results, result, evidence)]
        case StabilityPaths():
            return [stability_figure(results, result, evidence)]
        case Steps():
            return [steps_figure(results, result, evidence)]
        case Agreement():
            return agreement_figures(results, result, evidence)
