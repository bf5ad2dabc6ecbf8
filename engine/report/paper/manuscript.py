"""What goes into the Word report: the part of the results that a paper would print."""

from collections.abc import Iterable
from dataclasses import replace

from engine.prediction.equation import equation_of
from engine.prediction.predictor import Predictor, predictor_for
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Block, Paragraph, Section, with_blocks
from engine.report.blocks.table import Field, Table
from engine.report.data.flow import flow_figure
from engine.report.data.table_one import table_one
from engine.report.model.equation import baseline_tables, equation_paragraph, equation_table
from engine.report.model.nomogram import nomogram_figure
from engine.report.model.pages import coefficient_figure, curve_figures
from engine.report.model.points import points_blocks
from engine.report.paper.methods_text import methods_text
from engine.report.paper.summary import cautions, findings
from engine.report.selection.comparison import consensus_paragraphs, methods_table
from engine.report.selection.method import method_page
from engine.report.validation.account import account_of
from engine.report.validation.methods import side_by_side_tables
from engine.results import Results
from engine.text.numbers import typeset

_PRINTED_DIGITS = 5
_MOST_CHARACTERISTICS = 30
_MOST_NOMOGRAM_SCALES = 25


def manuscript_title(results: Results) -> str:
    return f"Selection of markers to predict {results.target.column}"


def manuscript_sections(results: Results) -> tuple[Section, ...]:
    """The primary method in full, and the others beside it."""
    predictor, text = predictor_for(results), methods_text(results)
    result = predictor.result
    effects = coefficient_figure(results, result, predictor.model)
    # No flow where it would only repeat one number.
    flow = [flow_figure(results.cohort)] if results.cohort.left_out or results.target.class_names else []
    parts: dict[str, Iterable[Block]] = {
        # Their tables come later in full.
        "Summary": [Paragraph(each.text) for each in findings(results) if isinstance(each, Paragraph)],
        "Methods": text.paragraphs,
        "Participants": (*flow, *_characteristics(predictor)),
        "Selected markers": [
            _for_print(each) if isinstance(each, Table) else each
            for each in method_page(results, result, effects)
        ],
        "Predictive performance": _performance(results),
        "Comparison of methods": _comparison(results),
        "Prediction model": _model(predictor),
        "References": text.references,
        "Cautions for the authors": map(Paragraph, cautions(results)),
    }
    sections = (Section(title, tuple(filter(_has_content, blocks))) for title, blocks in parts.items())
    return with_blocks(*sections)


def _characteristics(predictor: Predictor) -> list[Table]:
    """Table 1. Of a large panel, only what is in the model."""
    results = predictor.results
    if results.described is None:
        return []
    table = table_one(results)
    columns = (results.terms[index].column for index in predictor.model.selected)
    wanted = {*(role.name for role in results.cohort.roles if role.role == "outcome"), *columns}
    rows = [row for row, marker in enumerate(table.markers) if marker in wanted]
    if len(set(table.markers)) <= _MOST_CHARACTERISTICS or len(rows) in (0, table.rows):
        return [table]
    fields = (replace(field, cells=[field.cells[row] for row in rows]) for field in table.fields)
    why = (
        "Only predictors in the model are shown. Markers were selected for their link to the outcome, so their "
        "differences are likely to be overstated."
    )
    filled = tuple(field for field in fields if any(field.cells))
    return [Table(table.title, filled, f"{why} {table.footnote}")]


def _performance(results: Results) -> list[Block]:
    """Without the prose, which the methods and the cautions hold."""
    blocks = account_of(results).blocks
    figures = [block for block in blocks if isinstance(block, Figure) and block.printed]
    tables = [block for block in blocks if isinstance(block, Table) and block.printed]
    return [*map(_for_print, tables + side_by_side_tables(results)), *figures]


def _for_print(table: Table) -> Table:
    """With each interval in one column, without the screen's advice, and narrow enough for an upright page."""
    fields: list[Field] = []
    for field in table.fields:
        if field.ends_interval:
            pairs = zip(fields[-1].cells, field.cells, strict=True)
            ends = ([typeset(end, field.format) for end in pair] for pair in pairs)
            fields[-1] = Field("95% CI", ["\u00a0to\u00a0".join(pair) if all(pair) else "" for pair in ends])
        elif field.printed:
            fields.append(field)
    return replace(table, fields=tuple(fields))


def _comparison(results: Results) -> list[Block]:
    """The table that holds all that the others and the map show, and the consensus in words."""
    if results.described is None or len(results.finished) < 2:
        return []
    return [methods_table(results, narrow=True), *consensus_paragraphs(results)]


def _model(predictor: Predictor) -> list[Block]:
    equation = equation_of(predictor)
    drawn = [nomogram_figure(equation)] if len(equation.inputs) <= _MOST_NOMOGRAM_SCALES else []
    tables = equation_table(equation, _PRINTED_DIGITS), *baseline_tables(predictor, _PRINTED_DIGITS)
    return [
        equation_paragraph(equation),
        *tables,
        *drawn,
        *curve_figures(equation),
        *points_blocks(predictor.results, predictor.result),
    ]


def _has_content(block: Block) -> bool:
    if isinstance(block, Figure):
        return bool(block.layers)
    return not isinstance(block, Table) or block.rows > 0
