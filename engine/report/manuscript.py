"""What goes into the Word report: the part of the results that a paper would print."""

from dataclasses import replace
from itertools import takewhile

from engine.prediction.equation import equation_of
from engine.prediction.predictor import Predictor, predictor_for
from engine.report.comparison import compare_section
from engine.report.equation import equation_paragraph, equation_table
from engine.report.figure import Figure
from engine.report.method import method_figures, method_tables
from engine.report.methods_text import methods_text
from engine.report.model import coefficient_figure
from engine.report.nomogram import nomogram_figure
from engine.report.section import Block, Paragraph, Section
from engine.report.summary import cautions, summary_section
from engine.report.table import Table
from engine.report.table_one import table_one
from engine.report.validation import validation_sheets
from engine.report.validation_plots import THRESHOLD_KEY
from engine.report.variables import row_flow
from engine.results import Results

_PRINTED_DIGITS = 5


def manuscript_title(results: Results) -> str:
    return f"Selection of markers to predict {results.cohort.outcome}"


def manuscript_sections(results: Results) -> tuple[Section, ...]:
    """The primary method in full, and the others beside it."""
    predictor, text = predictor_for(results), methods_text(results)
    described = results.described is not None
    is_compared = described and len(results.finished) > 1
    sections = (
        Section("Summary", _summary(results)),
        Section("Methods", text.paragraphs),
        Section("Participants", (row_flow(results.cohort), *([table_one(results)] if described else []))),
        Section("Selected markers", _selection(predictor)),
        Section("Comparison of methods", _printed(compare_section(results).blocks) if is_compared else ()),
        Section("Predictive performance", _performance(predictor)),
        Section("Prediction model", _model(predictor)),
        Section("Limitations", tuple(Paragraph(caution) for caution in cautions(results))),
        Section("References", text.references),
    )
    return tuple(section for section in sections if section.blocks)


def _summary(results: Results) -> tuple[Block, ...]:
    """The findings. Their tables come later in full, and so do the cautions."""
    paragraphs = [block for block in summary_section(results).blocks if isinstance(block, Paragraph)]
    findings = takewhile(lambda each: not each.caution and each.heading != "Notes", paragraphs)
    return tuple(Paragraph(each.text) for each in findings)


def _selection(predictor: Predictor) -> tuple[Block, ...]:
    results, result = predictor.results, predictor.result
    figures = [coefficient_figure(results, result, predictor.model), *method_figures(results, result)]
    return _printed((*method_tables(results, result), *figures))


def _performance(predictor: Predictor) -> tuple[Block, ...]:
    """Without what the methods and the limitations say, and without the help meant for the screen."""
    own, *side_by_side = validation_sheets(predictor.results)
    blocks: list[Block] = []
    for block in own.blocks:
        if isinstance(block, Table):
            blocks.append(
                replace(block, fields=tuple(f for f in block.fields if f.header != "How to read it"))
            )
        elif isinstance(block, Figure) and block.key != THRESHOLD_KEY:
            blocks.append(block)
    tables = (block for section in side_by_side for block in section.blocks if isinstance(block, Table))
    return _printed((*blocks, *(table for table in tables if table.fields[0].header == "Method")))


def _model(predictor: Predictor) -> tuple[Block, ...]:
    equation = equation_of(predictor)
    table = equation_table(equation, _PRINTED_DIGITS)
    return _printed((equation_paragraph(equation), table, nomogram_figure(equation)))


def _printed(blocks: tuple[Block, ...]) -> tuple[Block, ...]:
    return tuple(block for block in blocks if _has_content(block))


def _has_content(block: Block) -> bool:
    if isinstance(block, Figure):
        return bool(block.layers)
    return not isinstance(block, Table) or block.rows > 0
