"""Which tables and figures go where, in the window and in the workbook."""

from collections.abc import Callable
from typing import NamedTuple

from engine.report.coefficients import selection_size
from engine.report.comparison import comparison_sections, selected_names
from engine.report.figure import Figure
from engine.report.flow import flow_figure
from engine.report.method import method_figures, method_tables
from engine.report.model import model_section
from engine.report.preprocessing import data_sections
from engine.report.section import Block, Paragraph, Section
from engine.report.settings import settings_section
from engine.report.summary import summary_section
from engine.report.validation import validation_parts, validation_sheets
from engine.results import Results

EVIDENCE = "Markers"


def headline(results: Results) -> str:
    """The primary method's result in one line."""
    if not results.finished:
        return "No result yet"
    size = selection_size(results, results.finished[0][1])
    return size[0].upper() + size[1:]


def headline_with_verdict(results: Results) -> str:
    """Without the gain over any covariates, which takes a pass over the rows."""
    held_out = results.held_out(results.finished[0][0].method.id)
    fails = held_out is not None and not held_out.performance.beats_chance
    return f"Not shown to predict better than chance · {headline(results)}" if fails else headline(results)


def method_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    """One method's evidence so far, over its coefficients. Measurement error is a part of its own."""
    result = results.methods[method_id]
    coefficients, *errors = method_tables(results, result)
    figures = method_figures(results, result)
    agreement = [figure for figure in figures if "-agreement-" in figure.key]
    evidence = (figure for figure in figures if figure not in agreement)
    beside = [Section(errors[0].title, (*agreement, *errors))] if errors else []
    return (Section(EVIDENCE, (*evidence, coefficients)), *beside)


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
    consensus, *tables = comparison_sections(results)
    maps, panel = _figures_apart(consensus)
    heat_map = [Section("Heat map", maps)] if maps else []
    return (Section(consensus.title, panel), *heat_map, *tables)


def _validation_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    """On a screen the plots come before the measures, and the account of the design comes last."""
    first, *others = validation_parts(results, method_id)
    plots, rest = _figures_apart(first)
    cautions = [block for block in rest if isinstance(block, Paragraph) and block.caution]
    measures = sorted(
        (block for block in rest if block not in cautions), key=lambda b: isinstance(b, Paragraph)
    )
    return (Section(first.title, (*cautions, *plots, *measures)), *others)


def _model_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    figures, equation = _figures_apart(model_section(results, method_id))
    plots = (Section("Nomogram" if each.key == "nomogram" else "Effects", (each,)) for each in figures)
    return (*plots, Section("Equation", equation))


def _data_parts(results: Results, method_id: str) -> tuple[Section, ...]:
    _, *others = _data_sections(results)
    return (Section("Flow", (flow_figure(results.cohort),)), *others, settings_section(results))


def _figures_apart(section: Section) -> tuple[tuple[Figure, ...], tuple[Block, ...]]:
    figures = tuple(block for block in section.blocks if isinstance(block, Figure))
    return figures, tuple(block for block in section.blocks if not isinstance(block, Figure))


def _data_sections(results: Results) -> tuple[Section, ...]:
    selected = selected_names(results) if results.described else []
    return data_sections(results.cohort, results.preprocessor, selected)


SELECTION = Tab("Selection", "How a method chose its markers, and what it chose.", method_parts, True)
VALIDATION = Tab(
    "Validation", "How well a method predicts in subjects that it has not seen.", _validation_parts, True
)
TABS = (
    SELECTION,
    Tab("Summary", "What was found, how well it predicts, and what to be wary of.", _summary_parts),
    Tab("Compare", "The methods side by side, each marker on its own, and Table 1.", _comparison_parts),
    VALIDATION,
    Tab("Model", "A method's effects, nomogram and equation.", _model_parts, True),
    Tab("Data", "The rows analysed, what was done to each marker, and the settings.", _data_parts),
)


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
