"""Which tables and figures go where, in the window and in the workbook."""

from collections.abc import Callable
from typing import NamedTuple

from engine.report.blocks.section import Section, with_blocks
from engine.report.data.flow import flow_figure
from engine.report.data.preprocessing import data_sections
from engine.report.data.variables import row_flow
from engine.report.model.pages import model_parts
from engine.report.paper.settings import settings_section
from engine.report.paper.summary import summary_section
from engine.report.selection.coefficients import coefficient_table, selection_size
from engine.report.selection.comparison import consensus_blocks, heat_maps, long_tables, selected_names
from engine.report.selection.method import measurement_error, method_figures, method_page
from engine.report.validation.account import validation_parts, validation_sheets
from engine.results import Results


class Working(Section):
    """A method's live plots over its coefficients."""


def headline(results: Results) -> str:
    """The primary method's result in one line."""
    if not results.finished:
        return "No result yet"
    size = selection_size(results, results.finished[0][1])
    return size[0].upper() + size[1:]


def headline_with_verdict(results: Results) -> str:
    """Without the gain over any covariates, which takes a pass over the rows."""
    held_out = results.held_out(results.primary_id)
    fails = held_out is not None and not held_out.performance.beats_chance
    return f"Not shown to predict better than chance · {headline(results)}" if fails else headline(results)


def method_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    """One method's evidence so far, over its coefficients. Measurement error is a part of its own."""
    result = results.methods[method_id]
    tables, figures = measurement_error(results, result)
    evidence = Working("Markers", (*method_figures(results, result), coefficient_table(results, result)))
    return with_blocks(evidence, Section("Measurement error", (*figures, *tables)))


class Tab(NamedTuple):
    """A tab of the window's results. One of its parts is in view at a time."""

    title: str
    purpose: str
    parts: Callable[[Results, str], tuple[Section, ...]]
    is_by_method: bool = False


def _summary_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    return (summary_section(results),)


def _comparison_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    if results.described is None:
        return ()
    consensus, maps = consensus_blocks(results), tuple(heat_maps(results))
    return with_blocks(Section("Consensus", consensus), Section("Heat map", maps), *long_tables(results))


def _data_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    return (
        Section("Flow", (flow_figure(results.cohort),)),
        *_data_sections(results),
        settings_section(results),
    )


def _data_sections(results: Results) -> tuple[Section, ...]:
    selected = selected_names(results) if results.described else []
    return data_sections(results.cohort, results.preprocessor, selected)


SELECTION = Tab("Selection", "How a method chose its markers, and what it chose.", method_parts, True)
VALIDATION = Tab(
    "Validation", "How well a method predicts in subjects that it has not seen.", validation_parts, True
)
TABS = (
    SELECTION,
    Tab("Summary", "What was found, how well it predicts, and what to be wary of.", _summary_parts),
    Tab("Compare", "The methods side by side, each marker on its own, and Table 1.", _comparison_parts),
    VALIDATION,
    Tab("Model", "A method's effects, nomogram and equation.", model_parts, True),
    Tab("Data", "The rows analysed, what was done to each marker, and the settings.", _data_parts),
)


def workbook_sections(results: Results, *before_settings: Section) -> tuple[Section, ...]:
    methods = (Section(result.method.name, method_page(results, result)) for result, _ in results.finished)
    compared = []
    if results.described:
        consensus = Section("Consensus", (*consensus_blocks(results), *heat_maps(results)))
        compared = [consensus, *long_tables(results)]
    return (
        summary_section(results),
        *methods,
        *validation_sheets(results),
        *compared,
        Section("Data", (row_flow(results.cohort),)),
        *_data_sections(results),
        *before_settings,
        settings_section(results),
    )
