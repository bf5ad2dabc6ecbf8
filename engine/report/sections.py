"""Which tables and figures go where, in the window and in the workbook."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.report.blocks.figure import empty_figure
from engine.report.blocks.section import Section, with_blocks
from engine.report.blocks.table import Table
from engine.report.data.flow import flow_figure
from engine.report.data.people import people_table
from engine.report.data.preprocessing import data_sections
from engine.report.data.variables import row_flow
from engine.report.labelled import labelled, names_of
from engine.report.model.pages import model_parts
from engine.report.paper.settings import settings_section
from engine.report.paper.summary import summary_section
from engine.report.selection.coefficients import coefficient_table, selection_size
from engine.report.selection.comparison import consensus_blocks, heat_maps, long_tables, selected_names
from engine.report.selection.confidence import confidence_blocks
from engine.report.selection.markers import dot_plot, marker_order, markers_section, markers_table
from engine.report.selection.method import measurement_error, method_figures, method_page
from engine.report.selection.sizes import sizes_table
from engine.report.styles import styled
from engine.report.validation.account import validation_parts, validation_sheets
from engine.results import Results
from engine.text.wording import capitalised

# The table stays the same while its rows are clicked, and is slow to make.
_MARKER_TABLES = WeakKeyDictionary[Results, Table]()


class Working(Section):
    """A method's live plots over its coefficients."""


def headline(results: Results) -> str:
    """The primary method's result in one line."""
    if not results.finished:
        return "No result yet"
    return capitalised(selection_size(results, results.finished[0][0]))


def headline_with_verdict(results: Results) -> str:
    """Without the gain over any covariates, which takes a pass over the rows."""
    held_out = results.held_out(results.primary_id)
    fails = held_out is not None and not held_out.performance.beats_chance
    if fails:
        return f"Not shown to predict better than chance · {headline(results)}"
    (result, model), confidence = results.finished[0], results.confidence
    confirmed = (
        np.isin(confidence.confirmed, model.selected).sum() if confidence and result.method.selects else 0
    )
    return f"{headline(results)}, {confirmed:,} of them confirmed" if confirmed else headline(results)


def method_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    """One method's evidence so far, over its coefficients. Measurement error is a part of its own."""
    result = results.methods[method_id]
    tables, figures = measurement_error(results, result)
    return with_blocks(
        Working("Markers", (*method_figures(results, result), coefficient_table(results, result))),
        Section("Sizes", (sizes_table(results, result),) if result.fit.sizes else ()),
        Section("Confidence", confidence_blocks(results) if result.model else ()),
        Section("Measurement error", (*figures, *tables)),
    )


class Tab(NamedTuple):
    """A tab of the window's results. One of its parts is in view at a time."""

    title: str
    purpose: str
    parts: Callable[[Results, str], tuple[Section, ...]]
    is_by_method: bool = False

    def shown(self, results: Results, subject: str) -> tuple[Section, ...]:
        """Under the labels, and with the user's changes to figures."""
        return styled(self.parts(labelled(results), subject), results.recipe.presentation)


def _summary_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    return (summary_section(results),)


def _comparison_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    if results.described is None:
        return ()
    consensus, maps = consensus_blocks(results), tuple(heat_maps(results))
    among = Section("Consensus", consensus), Section("Heat map", maps)
    # One method has none to agree with, and its consensus would pass for its panel.
    parts = (*among, *long_tables(results)) if results.finished[1:] else (*long_tables(results), *among)
    return with_blocks(*parts)


def _marker_parts(results: Results, name: str) -> tuple[Section, ...]:
    """Of the column or term that is named, or else of the first marker."""
    if results.described is None:
        return ()
    name = names_of(results).of(name)
    name = next((term.column for term in results.terms if term.name == name), name)
    is_known = any(
        each.name == name and each.kind in ("numeric", "categorical")
        for each in results.cohort.dataset.columns
    )
    found = results.alone([name] if is_known else marker_order(results)[:1])
    figure = (
        dot_plot(results, found[0])
        if found
        else empty_figure("marker-dots", name, "It has too few values to judge.")
    )
    if (table := _MARKER_TABLES.get(results)) is None:
        table = _MARKER_TABLES[results] = markers_table(results)
    return (Section("Each marker", (figure, table)),)


def _data_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    return (
        Section("Flow", (flow_figure(results.cohort),)),
        *_data_sections(results),
        settings_section(results),
    )


def _report_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    return (Section("Table 1", (people_table(results),)),)


def _data_sections(results: Results) -> tuple[Section, ...]:
    selected = selected_names(results) if results.described else []
    return data_sections(results.cohort, results.preprocessor, selected)


SELECTION = Tab("Selection", "How a method chose its markers, and what it chose.", method_parts, True)
VALIDATION = Tab(
    "Validation", "How well a method predicts in subjects that it has not seen.", validation_parts, True
)
MARKERS = Tab("Markers", "Each marker on its own: its dots by outcome, and its cut-off.", _marker_parts)
REPORT = Tab(
    "Report",
    "What goes into Table 1 and the subgroups, the figures' width, and the test cohorts.",
    _report_parts,
)
TABS = (
    SELECTION,
    Tab("Summary", "What was found, how well it predicts, and what to be wary of.", _summary_parts),
    MARKERS,
    Tab("Compare", "The methods side by side, each marker's own effect, and Table 1.", _comparison_parts),
    VALIDATION,
    Tab("Model", "A method's effects, nomogram and equation.", model_parts, True),
    Tab("Data", "The rows analysed, what was done to each marker, and the settings.", _data_parts),
    REPORT,
)


def workbook_sections(results: Results, *before_settings: Section) -> tuple[Section, ...]:
    methods = (Section(result.method.name, method_page(results, result)) for result, _ in results.finished)
    compared = []
    if results.described:
        consensus = Section("Consensus", (*consensus_blocks(results), *heat_maps(results)))
        compared = [consensus, markers_section(results), *long_tables(results)]
    return (
        summary_section(results),
        *methods,
        *with_blocks(Section("Confidence", confidence_blocks(results))),
        *validation_sheets(results),
        *compared,
        Section("Data", (row_flow(results.cohort),)),
        *_data_sections(results),
        *before_settings,
        settings_section(results, is_exported=True),
    )
