"""Which tables and figures go where, in the window and in the workbook."""

from collections.abc import Callable
from typing import NamedTuple

from engine.report.coefficients import selection_size
from engine.report.comparison import compare_section, comparison_sections, selected_names
from engine.report.figure import Figure
from engine.report.flow import flow_figure
from engine.report.method import method_figures, method_tables
from engine.report.model import model_section
from engine.report.preprocessing import data_sections
from engine.report.section import Section
from engine.report.settings import settings_section
from engine.report.summary import summary_section
from engine.report.validation import validation_parts, validation_section, validation_sheets
from engine.results import Results


def headline(results: Results) -> str:
    """The primary method's result in one line."""
    if not results.finished:
        return "No result yet"
    size = selection_size(results, results.finished[0][1])
    return size[0].upper() + size[1:]


def method_section(results: Results, method_id: str) -> Section:
    """One method's evidence, as far as it has got, and then its coefficients."""
    result = results.methods[method_id]
    return Section(result.method.name, (*method_figures(results, result), *method_tables(results, result)))


class Tab(NamedTuple):
    """A tab of the window's results, once a method has finished. One of its parts is in view at a time."""

    title: str
    purpose: str
    parts: Callable[[Results, str], tuple[Section, ...]]
    is_by_method: bool = False


def _summary_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    return (summary_section(results),)


def _comparison_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    return comparison_sections(results) if results.described else ()


def _model_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    blocks = model_section(results, method_id).blocks
    figures = [block for block in blocks if isinstance(block, Figure)]
    return (
        *(Section(title, (figure,)) for title, figure in zip(("Effects", "Nomogram"), figures, strict=True)),
        Section("Equation", tuple(block for block in blocks if not isinstance(block, Figure))),
    )


def _data_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    counts, *others = _data_sections(results)
    flow = Section("Flow", (flow_figure(results.cohort), *counts.blocks))
    return (flow, *others, settings_section(results))


def _data_sections(results: Results) -> tuple[Section, ...]:
    selected = selected_names(results) if results.described else []
    return data_sections(results.cohort, results.preprocessor, selected)


TABS = (
    Tab("Summary", "What was found, how well it predicts, and what to be wary of.", _summary_parts),
    Tab("Compare", "The methods side by side, each marker on its own, and Table 1.", _comparison_parts),
    Tab("Validation", "How well a method predicts in subjects that it has not seen.", validation_parts, True),
    Tab("Model", "A method's effects, nomogram and equation.", _model_parts, True),
    Tab("Data", "The rows analysed, what was done to each marker, and the settings.", _data_parts),
)


def overview_sections(results: Results, method_id: str | None = None) -> tuple[Section, ...]:
    """Validation shows the named method in full, or else the primary one."""
    compare = (compare_section(results),) if results.described else ()
    return (summary_section(results), *compare, validation_section(results, method_id))


def workbook_sections(results: Results) -> tuple[Section, ...]:
    methods = (
        Section(result.method.name, (*method_tables(results, result), *method_figures(results, result)))
        for result, _ in results.finished
    )
    return (
        summary_section(results),
        *methods,
        *validation_sheets(results),
        *(comparison_sections(results) if results.described else ()),
        *_data_sections(results),
        settings_section(results),
    )
