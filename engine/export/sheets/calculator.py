"""A sheet that predicts for one subject with live formulas. It is saved with every entry empty."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from engine.data.cells import fold, mark_table
from engine.export.sheets import formulas
from engine.export.sheets.columns import PADDING, SCREEN_WIDTH
from engine.export.sheets.printing import Pages
from engine.export.sheets.styles import BODY_SIZE, STYLES, Styles, number_format
from engine.export.typesetting import line_count, printable
from engine.job import Job
from engine.prediction.equation import QUANTILES, Amount, Equation, Factor
from engine.report.equation import conditions_of_use, prediction_name, what_is_predicted
from engine.report.risk_groups import group_names, limits_sentence
from engine.report.section import Section
from engine.report.verdict import verdict_on
from engine.validation.roc import ROUNDING
from engine.wording import rounded

# Headers, and widths in points.
_COLUMNS = (
    ("Marker", 145),
    ("Value", 70),
    ("In the study", 100),
    ("Read as", 112),
    ("Value used", 62),
    ("Term", 52),
    ("Coefficient", 62),
    ("Adds to LP", 60),
)
_NAME, _ENTRY, _RANGE, _STATUS, _USED, _TERM, _COEFFICIENT, _PART = range(len(_COLUMNS))
# Hidden columns: the formulas' working; then a marker's quantiles, or a category's levels and their coefficients.
_KEY, _NUMBER, _MISSING_MARKS, _BELOW_MARKS, _ABOVE_MARKS, _BEYOND, _FILL, _LEVELS = range(8, 16)
_LINE = 13
_INSTRUCTIONS = (
    "Type one subject's values into the yellow cells, in the units of the study's data file. Leave a missing "
    "value empty. For a value beyond a limit, type it as the laboratory gave it, such as <0.2, <LOD or >5000."
)
_RESEARCH_ONLY = "For research. Test the model in another cohort before it guides anyone's care."


@dataclass(frozen=True)
class Calculator(Section):
    equation: Equation


class CalculatorSheet:
    def __init__(self, workbook: Workbook, worksheet: Any, styles: Styles, equation: Equation) -> None:
        self._sheet, self._styles, self._equation = worksheet, styles, equation
        self._reading = equation.predictor.results.cohort.dataset.reading
        self._marks = mark_table(self._reading.marks)
        self._row = 0
        entry = {
            "bg_color": "#fff8d6",
            "border": 1,
            "border_color": "#c9bd82",
            "align": "right",
            "valign": "vcenter",
        }
        self._amount_entry = workbook.add_format(entry)
        self._level_entry = workbook.add_format({**entry, "num_format": "@"})
        self._text = workbook.add_format({**STYLES["cell"], "indent": 1})
        self._level = workbook.add_format({**STYLES["cell"], "align": "right", "shrink": True})
        self._alert = workbook.add_format({"font_color": "#b34700", "bold": True})
        predictor = equation.predictor
        is_risk = predictor.link.is_probability
        digits = "0.0%" if is_risk else number_format(float(predictor.results.cohort.y.std()), "number", 0)
        answer = {"bold": True, "font_size": 14, "align": "right", "valign": "vcenter", "shrink": True}
        self._answer = workbook.add_format({**answer, "num_format": digits})

    def write(self, job: Job) -> None:
        sheet, predictor, inputs = self._sheet, self._equation.predictor, self._equation.inputs
        sheet.hide_gridlines(2)
        for index, (_, width) in enumerate(_COLUMNS):
            sheet.set_column_pixels(index, index, math.ceil(width * 96 / 72))
        most_levels = max((len(each.coefficients) for each in inputs if isinstance(each, Factor)), default=0)
        sheet.set_column(_KEY, _LEVELS + max(2 * most_levels, QUANTILES), None, None, {"hidden": True})
        Pages(sheet, sum(width for _, width in _COLUMNS))
        self._prose("Calculator", "title")
        verdict = verdict_on(predictor.results, predictor.result.method.id)
        self._prose(verdict.text, "paragraph" if verdict.is_favourable else "caution")
        sentences = [what_is_predicted(predictor), *([_INSTRUCTIONS] if inputs else [])]
        if len(predictor.group_limits):
            sentences.insert(
                1, limits_sentence(predictor.results.cohort, predictor.horizon, predictor.group_limits)
            )
        self._prose(" ".join(sentences), "paragraph")
        self._prose(" ".join([*conditions_of_use(predictor), _RESEARCH_ONLY]), "caution")
        self._row += 1
        first = self._row + 6 + bool(len(predictor.group_limits))
        self._answers(first, first + len(inputs))
        self._row = first - 1
        sheet.repeat_rows(self._row)
        for index, (header, _) in enumerate(_COLUMNS):
            is_text = index in (_NAME, _RANGE, _STATUS)
            style = self._styles.cell(
                "header", "left" if is_text else "right", is_text and index > 0, False, None
            )
            sheet.write_string(self._row, index, header, style)
        self._row += 1
        for number, each in enumerate(inputs):
            job.progress("Writing the calculator", number / len(inputs))
            self._input(each)
        self._string(_NAME, "Intercept")
        sheet.write_number(self._row, _PART, self._equation.intercept, self._numeric("0.0000"))
        status = xl_rowcol_to_cell(first, _STATUS)
        doubtful = ",".join(
            f'{status}="{text}"'
            for text in (formulas.UNREAD, formulas.UNSEEN, formulas.OUTSIDE, formulas.VAGUE)
        )
        rule = {"type": "formula", "criteria": f"=OR({doubtful})", "format": self._alert}
        sheet.conditional_format(first, _STATUS, self._row, _STATUS, rule)
        sheet.set_selection(first, _ENTRY, first, _ENTRY)

    def _answers(self, first: int, last: int) -> None:
        """`first` and `last` are the rows of the inputs, with the intercept's."""
        equation, predictor = self._equation, self._equation.predictor
        statuses, parts = xl_range(first, _STATUS, last, _STATUS), xl_range(first, _PART, last, _PART)
        total = xl_rowcol_to_cell(self._row + 1, _ENTRY)
        empty = equation.intercept + sum(each.part_if_missing for each in equation.inputs)

        def once_read(formula: str) -> str:
            return f'IF(ISNUMBER({total}),{formula},"Check the values")'

        self._sheet.set_row(self._row, 22)
        self._sheet.write_string(self._row, _NAME, prediction_name(predictor), self._styles.prose("answer"))
        mean = once_read(predictor.link.spreadsheet.format(total))
        self._formula(_ENTRY, mean, float(predictor.link.mean(np.array(empty))), self._answer)
        self._row += 1
        self._string(_NAME, "Linear predictor (LP)")
        self._formula(
            _ENTRY,
            f'IF(COUNTIF({statuses},"{formulas.UNREAD}")>0,"",SUM({parts}))',
            empty,
            self._numeric("0.0000"),
        )
        self._row += 1
        self._string(_NAME, "Missing values filled")
        filled = "+".join(f'COUNTIF({statuses},"{text}")' for text in (formulas.MISSING, formulas.UNSEEN))
        self._formula(_ENTRY, filled, len(equation.inputs), self._numeric("0"))
        self._row += 1
        # With nothing entered there is no one to call positive or negative.
        nothing = (
            f"OR({xl_rowcol_to_cell(self._row - 1, _ENTRY)}={len(equation.inputs)},NOT(ISNUMBER({total})))"
        )

        def called(title: str, limits: list[float], names: list[str]) -> None:
            place = "+".join(f"({total}>={limit!r})" for limit in limits)
            choices = ",".join(f'"{name}"' for name in names)
            self._string(_NAME, title)
            self._formula(_ENTRY, f'IF({nothing},"–",CHOOSE(1+{place},{choices}))', "–", self._level)
            self._row += 1

        if predictor.cutoff is not None:
            called(
                f"Result, positive from {predictor.threshold:.1%}",
                [predictor.cutoff - ROUNDING],
                ["Negative", "Positive"],
            )
        if len(limits := predictor.group_limits):
            called("Risk group", limits.tolist(), group_names(limits))

    def _input(self, each: Amount | Factor) -> None:
        row, sheet, reading = self._row, self._sheet, self._reading
        columns = (_ENTRY, _STATUS, _USED, _KEY, _NUMBER, _MISSING_MARKS, _BELOW_MARKS, _ABOVE_MARKS)
        *first, beyond, stand_in = (xl_rowcol_to_cell(row, column) for column in (*columns, _BEYOND, _FILL))
        cells = formulas.Cells._make(
            [*first, xl_range(row, _LEVELS, row, _LEVELS + QUANTILES - 1), beyond, stand_in]
        )
        seen = (
            " to ".join(map(rounded, each.rule.span))
            if isinstance(each, Amount)
            else ", ".join(each.coefficients)
        )
        lines = max(_lines(each.name, _COLUMNS[_NAME][1]), _lines(seen, _COLUMNS[_RANGE][1] - 9))
        sheet.set_row(row, min(409, 4 + _LINE * lines))
        self._string(_NAME, each.name)
        self._string(_RANGE, seen)
        codes = map(fold, (*reading.missing_codes, *reading.column_missing_codes.get(each.name, ())))
        for column, meaning in (
            (_MISSING_MARKS, "missing"),
            (_BELOW_MARKS, "below"),
            (_ABOVE_MARKS, "above"),
        ):
            texts = [text for text, its in self._marks.items() if its == meaning]
            texts += codes if meaning == "missing" else ()
            sheet.write_string(row, column, printable(formulas.SEPARATOR.join(["", *texts, ""])))
        if isinstance(each, Amount):
            self._amount(each, cells)
        else:
            self._factor(each, cells)
        self._row += 1

    def _amount(self, amount: Amount, cells: formulas.Cells) -> None:
        row, stars = self._row, self._reading.stars
        self._sheet.write_blank(row, _ENTRY, None, self._amount_entry)
        self._formula(_KEY, formulas.amount_key(cells), "")
        self._formula(_NUMBER, formulas.amount_number(cells, stars), "")
        self._sheet.write_row(row, _LEVELS, amount.typical.tolist())
        self._formula(_BEYOND, formulas.amount_beyond(cells, stars), 0)
        self._formula(_FILL, formulas.amount_stand_in(cells, amount, stars), "")
        self._formula(_STATUS, formulas.amount_status(cells, amount, stars), formulas.MISSING, self._text)
        self._formula(
            _USED, formulas.amount_used(cells, amount), amount.if_missing, self._like(amount.if_missing)
        )
        term = float(amount.terms([math.nan])[0])
        self._formula(_TERM, formulas.amount_term(cells, amount), term, self._like(term))
        self._sheet.write_number(row, _COEFFICIENT, amount.coefficient, self._like(amount.coefficient))
        term_cell, coefficient = xl_rowcol_to_cell(row, _TERM), xl_rowcol_to_cell(row, _COEFFICIENT)
        part = f'IF(ISNUMBER({term_cell}),{term_cell}*{coefficient},"")'
        self._formula(_PART, part, amount.part_if_missing, self._numeric("0.0000"))

    def _factor(self, factor: Factor, cells: formulas.Cells) -> None:
        row, sheet, count = self._row, self._sheet, len(factor.coefficients)
        levels, values = (
            xl_range(row, first, row, first + count - 1) for first in (_LEVELS, _LEVELS + count)
        )
        sheet.write_blank(row, _ENTRY, None, self._level_entry)
        sheet.data_validation(
            row, _ENTRY, row, _ENTRY, {"validate": "list", "source": f"={levels}", "show_error": False}
        )
        sheet.write_string(row, _FILL, printable(factor.if_missing))
        for place, (level, value) in enumerate(factor.coefficients.items()):
            sheet.write_string(row, _LEVELS + place, printable(level))
            sheet.write_number(row, _LEVELS + count + place, value)
        self._formula(_KEY, formulas.level_key(cells, factor), "")
        self._formula(_STATUS, formulas.level_status(cells, factor, levels), formulas.MISSING, self._text)
        used = formulas.level_used(cells, xl_rowcol_to_cell(row, _FILL))
        self._formula(_USED, used, printable(factor.if_missing), self._level)
        part = factor.part_if_missing
        self._formula(
            _COEFFICIENT,
            formulas.level_coefficient(cells, factor, levels, values),
            part,
            self._numeric("0.000"),
        )
        self._formula(_PART, xl_rowcol_to_cell(row, _COEFFICIENT), part, self._numeric("0.0000"))

    def _formula(self, column: int, formula: str, value: float | str, style: Any = None) -> None:
        """`value` is what a viewer shows that does not calculate."""
        self._sheet.write_formula(self._row, column, f"={formula}", style, value)

    def _string(self, column: int, text: str) -> None:
        style = self._styles.cell("cell", "left", column > 0, False, None)
        self._sheet.write_string(self._row, column, printable(text), style)

    def _numeric(self, code: str) -> Any:
        return self._styles.cell("cell", "right", False, False, code)

    def _like(self, typical: float) -> Any:
        """For numbers of about this size."""
        return self._numeric(number_format(typical, "number", 0))

    def _prose(self, text: str, style: str) -> None:
        format = self._styles.prose(style)
        self._sheet.set_row(self._row, 9 + _LINE * _lines(text, sum(width for _, width in _COLUMNS) - 9))
        self._sheet.merge_range(self._row, 0, self._row, _PART, "", format)
        self._sheet.write_string(self._row, 0, printable(text), format)
        self._row += 1


def _lines(text: str, width: float) -> int:
    return line_count(text, BODY_SIZE * SCREEN_WIDTH, width - PADDING)
