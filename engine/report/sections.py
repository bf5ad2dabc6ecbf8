"""Which tables and figures go where, in the window and in the workbook."""

from engine.report.coefficients import coefficient_table, selection_size
from engine.report.figure import Figure
from engine.report.preprocessing import data_sections
from engine.report.section import Section
from engine.report.settings import settings_section
from engine.report.summary import summary_section
from engine.report.tuning import cv_figure, grid_figure, path_figure
from engine.results import MethodResult, Results


def headline(results: Results) -> str:
    """The primary method's result in one line."""
    if not results.finished:
        return "No result yet"
    size = selection_size(results, results.finished[0][1])
    return size[0].upper() + size[1:]


def method_section(results: Results, method_id: str) -> Section:
    """One method's evidence, as far as it has got, and then its coefficients."""
    result = results.methods[method_id]
    return Section(result.method.name, (*_figures(results, result), coefficient_table(results, result)))


def overview_sections(results: Results) -> tuple[Section, ...]:
    return (summary_section(results),)


def workbook_sections(results: Results) -> tuple[Section, ...]:
    methods = (
        Section(result.method.name, (coefficient_table(results, result), *_figures(results, result)))
        for result, _ in results.finished
    )
    data = data_sections(results.cohort, results.preprocessor)
    return (summary_section(results), *methods, *data, settings_section(results))


def _figures(results: Results, result: MethodResult) -> list[Figure]:
    curve = result.fit.curve
    figures = [] if curve is None else [cv_figure(result, curve), path_figure(results, result, curve)]
    return figures + [grid_figure(result, grid) for grid in result.fit.evidence]
