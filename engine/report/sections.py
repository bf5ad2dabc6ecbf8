"""Which tables and figures go where, in the window and in the workbook."""

from engine.report.coefficients import selection_size
from engine.report.comparison import compare_section, comparison_sections, selected_names
from engine.report.method import method_figures, method_tables
from engine.report.preprocessing import data_sections
from engine.report.section import Section
from engine.report.settings import settings_section
from engine.report.summary import summary_section
from engine.report.validation import validation_section, validation_sheets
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


def overview_sections(results: Results, method_id: str | None = None) -> tuple[Section, ...]:
    """Validation shows the named method in full, or else the primary one."""
    compare = (compare_section(results),) if results.described else ()
    return (summary_section(results), *compare, validation_section(results, method_id))


def workbook_sections(results: Results) -> tuple[Section, ...]:
    methods = (
        Section(result.method.name, (*method_tables(results, result), *method_figures(results, result)))
        for result, _ in results.finished
    )
    comparison, selected = (
        (comparison_sections(results), selected_names(results)) if results.described else ((), [])
    )
    data = data_sections(results.cohort, results.preprocessor, selected)
    return (
        summary_section(results),
        *methods,
        *validation_sheets(results),
        *comparison,
        *data,
        settings_section(results),
    )
