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
from engine.export.sheets.formulas import COEFFICIENT, ENTRY, LEVELS, NAME, PART, RANGE, STATUS, USED
from engine.export.sheets.printing import Pages
from engine.export.sheets.styles import BODY_SIZE, STYLES, Styles, number_format
from engine.export.typesetting import line_count, printable
from engine.prediction.equation import QUANTILES, Amount, Equation, Factor
from engine.report.blocks.section import Section
from engine.report.model.equation import conditions_of_use, prediction_name, what_is_predicted
from engine.report.model.risk_groups import group_names, limits_sentence
from engine.report.validation.verdict import verdict_on
from engine.runtime.job import Job
from engine.text.numbers import rounded
from engine.validation.roc import ROUNDING

# Headers, and widths in points, from NAME to PART.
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
_WIDTH = sum(width for _, width in _COLUMNS)
_MARKS = {"missing": formulas.MISSING_MARKS, "below": formulas.BELOW_MARKS, "above": formulas.ABOVE_MARKS}
_LINE = 13
_INSTRUCTIONS = (
    "Type one subject's values into the yellow cells, in the units of the study's data file. Leave a missing "
    "value empty. For a value beyond a limit, type it as the laboratory gave it, such as <0.2, <LOD or >5000."
)
_OUTSIDE = "A value is outside the study's range. Check its units."
_RESEARCH_ONLY = "For research. Test the model in another cohort before it guides anyone's care."


@dataclass(frozen=True)
class Calculator(Section):
    equation: Equation


class CalculatorSheet:
    def __init__(self, workbook: Workbook, worksheet: Any, styles: Styles, equation: Equation) -> None:
        self._sheet, self._styles, self._equation = worksheet, styles, equation
        self._reading = equation.predictor.results.cohort.dataset.reading
        self._marks = mark_table(self._reading.marks)
        self._row = self._spare = 0
        self._dilution, self._rows = "", dict[str, int]()
        right = {**STYLES["cell"], "align": "right"}
        entry = {**right, "bg_color": "#fff8d6", "border": 1, "border_color": "#c9bd82"}
        self._amount_entry = workbook.add_format(entry)
        self._level_entry = workbook.add_format({**entry, "num_format": "@"})
        self._text = workbook.add_format({**STYLES["cell"], "indent": 1})
        self._level = workbook.add_format({**right, "shrink": True})
        alert = {"font_color": "#b34700", "bold": True}
        self._alert = workbook.add_format(alert)
        self._beside_answer = workbook.add_format(
            {**STYLES["cell"], **alert, "indent": 1, "text_wrap": False}
        )
        predictor = equation.predictor
        is_risk = predictor.link.is_probability
        digits = (
            "0.0%" if is_risk else number_format(float(predictor.results.target.observed.std()), "number", 0)
        )
        self._titles = workbook.add_format({**STYLES["answer"], "shrink": True})
        self._answer = workbook.add_format(
            {**right, **STYLES["answer"], "shrink": True, "num_format": digits}
        )

    def write(self, job: Job) -> None:
        sheet, predictor, inputs = self._sheet, self._equation.predictor, self._equation.inputs
        sheet.hide_gridlines(2)
        for index, (_, width) in enumerate(_COLUMNS):
            sheet.set_column_pixels(index, index, math.ceil(width * 96 / 72))
        most_levels = max((len(each.levels) for each in inputs if isinstance(each, Factor)), default=0)
        self._spare = LEVELS + max(2 * most_levels, QUANTILES)
        sheet.set_column(formulas.KEY, self._spare + len(self._equation.later), None, None, {"hidden": True})
        Pages(sheet, _WIDTH)
        self._prose("Calculator", "title")
        verdict = verdict_on(predictor.results, predictor.result.method.id)
        self._prose(verdict.text, "paragraph" if verdict.is_favourable else "caution")
        sentences = [what_is_predicted(predictor)]
        if len(limits := predictor.group_limits):
            sentences.append(limits_sentence(predictor.results.target, predictor.horizon, limits))
        if inputs:
            sentences.append(_INSTRUCTIONS)
        if any(isinstance(each, Amount) and each.bend for each in inputs):
            sentences.append(
                "Where an effect is curved, the coefficient shown holds up to the marker's median."
            )
        if any(isinstance(each, Amount) and each.estimator(predictor.needed) for each in inputs):
            sentences.append(
                "Where the other entries tell something of a missing one, its term is estimated from them."
            )
        if self._equation.later:
            sentences.append(f"The last two columns are those of {self._equation.name}.")
        self._prose(" ".join(sentences), "paragraph")
        self._prose(" ".join([*conditions_of_use(predictor), _RESEARCH_ONLY]), "caution")
        self._row += 1
        first = self._row + 6 + bool(len(limits)) + max(len(predictor.link.classes) - 1, 0)
        dilution = predictor.results.preprocessor.dilution
        first += bool(dilution)
        self._rows = {each.name: row for row, each in enumerate(inputs, first)}
        self._answers(first, first + len(inputs))
        if dilution:
            entry = xl_rowcol_to_cell(self._row, ENTRY)
            self._dilution = f"IF(N({entry})>0,{entry},NA())"
            self._string(NAME, "Dilution" if dilution.by_quotient else dilution.divisor)
            sheet.write_blank(self._row, ENTRY, None, self._amount_entry)
            self._string(RANGE, "Required; 1 is usual" if dilution.by_quotient else "Required")
        self._row = first - 1
        sheet.repeat_rows(self._row)
        for index, (header, _) in enumerate(_COLUMNS):
            align = "left" if index in (NAME, RANGE, STATUS) else "right"
            style = self._styles.cell("header", align, index in (RANGE, STATUS), False, None)
            sheet.write_string(self._row, index, header, style)
        self._row += 1
        for number, each in enumerate(inputs):
            job.progress("Writing the calculator", number / len(inputs))
            for column, line in enumerate(self._equation.later, self._spare):
                self._formula(
                    column,
                    formulas.part_of(self._row, line.inputs[number]),
                    line.inputs[number].part_if_missing,
                )
            self._input(each)
        self._string(NAME, "Intercept")
        sheet.write_number(self._row, PART, self._equation.intercept, self._numeric("0.0000"))
        sheet.write_row(self._row, self._spare, [line.intercept for line in self._equation.later])
        status = xl_rowcol_to_cell(first, STATUS)
        doubtful = ",".join(f'{status}="{text}"' for text in formulas.DOUBTFUL)
        rule = {"type": "formula", "criteria": f"=OR({doubtful})", "format": self._alert}
        sheet.conditional_format(first, STATUS, self._row, STATUS, rule)
        sheet.set_selection(first, ENTRY, first, ENTRY)

    def _answers(self, first: int, last: int) -> None:
        """`first` and `last` are the rows of the inputs, with the intercept's."""
        equation, predictor = self._equation, self._equation.predictor
        statuses, parts = xl_range(first, STATUS, last, STATUS), xl_range(first, PART, last, PART)
        total = xl_rowcol_to_cell(self._row + max(len(predictor.link.classes), 1), ENTRY)
        empty = equation.intercept + sum(each.part_if_missing for each in equation.inputs)
        link = predictor.link
        if link.by_class:
            columns = range(self._spare, self._spare + len(equation.later))
            sums = [total, *(f"SUM({xl_range(first, column, last, column)})" for column in columns)]
            logs = [0.0] * (predictor.model.family.width > 1) + [
                line.intercept + sum(each.part_if_missing for each in line.inputs) for line in equation.lines
            ]
            answers = zip(
                (f"Probability of {name}" for name in link.classes),
                link.by_class(sums),
                link.mean(np.array(logs)),
                strict=True,
            )
        else:
            answers = zip(
                [prediction_name(predictor)],
                [link.spreadsheet.format(total)],
                link.mean(np.array([empty])),
                strict=True,
            )

        def counted(status: str) -> str:
            return f'COUNTIF({statuses},"{status}")'

        self._formula(RANGE, f'IF({counted(formulas.OUTSIDE)}>0,"{_OUTSIDE}","")', "", self._beside_answer)
        for title, formula, value in answers:
            self._sheet.set_row(self._row, 22)
            self._sheet.write_string(self._row, NAME, printable(title), self._titles)
            self._formula(
                ENTRY, f'IF(ISNUMBER({total}),{formula},"Check the values")', float(value), self._answer
            )
            self._row += 1
        unread = f"{counted(formulas.UNREAD)}+{counted(formulas.UNSEEN)}>0"
        self._line("Linear predictor (LP)", f'IF({unread},"",SUM({parts}))', empty, self._numeric("0.0000"))
        count = xl_rowcol_to_cell(self._row, ENTRY)
        self._line(
            "Missing values filled", counted(formulas.MISSING), len(equation.inputs), self._numeric("0")
        )
        # With nothing entered there is no one to call positive or negative.
        nothing = f"OR({count}={len(equation.inputs)},NOT(ISNUMBER({total})))"

        def called(title: str, limits: list[float], names: list[str]) -> None:
            place = "+".join(f"({total}>={limit!r})" for limit in limits)
            choices = ",".join(f'"{name}"' for name in names)
            self._line(title, f'IF({nothing},"–",CHOOSE(1+{place},{choices}))', "–", self._level)

        if predictor.cutoff is not None:
            title = f"Result, positive from {predictor.threshold:.1%}"
            called(title, [predictor.cutoff - ROUNDING], ["Negative", "Positive"])
        if len(limits := predictor.group_limits):
            called("Risk group", limits.tolist(), group_names(limits))

    def _line(self, title: str, formula: str, value: float | str, style: Any) -> None:
        self._string(NAME, title)
        self._formula(ENTRY, formula, value, style)
        self._row += 1

    def _input(self, each: Amount | Factor) -> None:
        row, sheet, reading = self._row, self._sheet, self._reading
        seen = " to ".join(map(rounded, each.span)) if isinstance(each, Amount) else ", ".join(each.levels)
        seen = f"{seen} {self._equation.predictor.results.unit(each.name)}".strip()
        lines = max(_lines(each.name, _COLUMNS[NAME][1]), _lines(seen, _COLUMNS[RANGE][1] - 9))
        sheet.set_row(row, min(409, 4 + _LINE * lines))
        self._string(NAME, each.name)
        self._string(RANGE, seen)
        codes = map(fold, (*reading.missing_codes, *reading.column_missing_codes.get(each.name, ())))
        for meaning, column in _MARKS.items():
            texts = [text for text, its in self._marks.items() if its == meaning]
            texts += codes if meaning == "missing" else ()
            sheet.write_string(row, column, printable(formulas.SEPARATOR.join(["", *texts, ""])))
        by_column = self._amount(each) if isinstance(each, Amount) else self._factor(each)
        self._formula(STATUS, by_column.pop(STATUS), formulas.MISSING, self._text)
        self._formula(PART, by_column.pop(PART), each.part_if_missing, self._numeric("0.0000"))
        for column, formula in by_column.items():
            self._formula(column, formula, 0 if column == formulas.BEYOND else "")
        self._row += 1

    def _amount(self, amount: Amount) -> dict[int, str]:
        """Returns the formulas that are left to write, as `_factor` does."""
        by_column = formulas.for_amount(self._row, amount, self._reading.stars, self._dilution)
        estimates: dict[int, str] = {}
        if estimator := amount.estimator(self._rows):
            cells, estimates = formulas.for_estimate(
                self._row, amount, estimator, [self._rows[name] for name in estimator.helpers]
            )
            by_column |= cells
        self._sheet.write_blank(self._row, ENTRY, None, self._amount_entry)
        self._sheet.write_row(self._row, LEVELS, amount.typical.tolist())
        self._sheet.write_number(self._row, COEFFICIENT, amount.coefficient, self._like(amount.coefficient))
        term = float(amount.terms([math.nan])[0])
        for column, value in (
            (USED, amount.if_missing),
            (formulas.OWN_AMOUNT, amount.if_missing),
            (formulas.OWN_TERM, term),
            (formulas.TERM, term),
            (formulas.DOUBT, 1.0),
        ):
            self._formula(column, by_column.pop(column), value, self._like(value))
            if column in estimates:
                cell, formula = (self._row, column), f"{{={estimates[column]}}}"
                self._sheet.write_array_formula(*cell, *cell, formula, self._like(value), value)
        return by_column

    def _factor(self, factor: Factor) -> dict[int, str]:
        row, sheet, count = self._row, self._sheet, len(factor.levels)
        levels, values = (xl_range(row, at, row, at + count - 1) for at in (LEVELS, LEVELS + count))
        sheet.write_blank(row, ENTRY, None, self._level_entry)
        choice = {"validate": "list", "source": f"={levels}", "show_error": False}
        sheet.data_validation(row, ENTRY, row, ENTRY, choice)
        sheet.write_string(row, formulas.FILL, printable(factor.if_missing))
        for place, (level, value) in enumerate(factor.levels.items()):
            sheet.write_string(row, LEVELS + place, printable(level))
            sheet.write_number(row, LEVELS + count + place, value)
        by_column = formulas.for_factor(row, factor, levels, values)
        self._formula(USED, by_column.pop(USED), printable(factor.if_missing), self._level)
        self._formula(COEFFICIENT, by_column.pop(COEFFICIENT), factor.part_if_missing, self._numeric("0.000"))
        return by_column

    def _formula(self, column: int, formula: str, value: float | str, style: Any = None) -> None:
        """`value` is what a viewer shows that does not calculate."""
        self._sheet.write_formula(self._row, column, f"={formula}", style, value)

    def _string(self, column: int, text: str) -> None:
        style = self._styles.cell("cell", "left", column > 0, False, None)
        self._sheet.write_string(self._row, column, printable(text), style)

    def _numeric(self, code: str) -> Any:
        return self._styles.cell("cell", "right", False, False, code)

    def _like(self, typical: float) -> Any:
        """For numbers of about this size. A typical 0, such as the log of 1, says nothing of the others."""
        return self._numeric(number_format(typical or 0.1, "number", 0))

    def _prose(self, text: str, style: str) -> None:
        format = self._styles.prose(style)
        self._sheet.set_row(self._row, 9 + _LINE * _lines(text, _WIDTH - 9))
        self._sheet.merge_range(self._row, 0, self._row, PART, "", format)
        self._sheet.write_string(self._row, 0, printable(text), format)
        self._row += 1


def _lines(text: str, width: float) -> int:
    return line_count(text, BODY_SIZE * SCREEN_WIDTH, width - PADDING)
