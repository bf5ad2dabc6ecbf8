"""A model's equation in words, and as a table from which a reader can work it out."""

import math

from engine.prediction.equation import Amount, Equation, Factor, Input
from engine.prediction.predictor import Predictor
from engine.report.blocks.section import Paragraph
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.text.numbers import significant
from engine.text.wording import listed, quoted

_MOST_WRITTEN_OUT = 200
_FULL_DIGITS = 13
_STAND_INS = ("If missing", "If below limit", "If above limit", "If zero or less", "At least", "At most")


def prediction_name(predictor: Predictor) -> str:
    return wording_for(predictor.results, predictor.horizon).prediction_name


def prediction_formula(predictor: Predictor) -> str:
    return f"{prediction_name(predictor)} = {predictor.link.formula}"


def what_is_predicted(predictor: Predictor) -> str:
    wording = wording_for(predictor.results, predictor.horizon)
    meaning = f"{predictor.result.method.name} predicts {wording.prediction_meaning}."
    return " ".join([meaning, *wording.risk_cautions(), *wording.risk_notes()])


def conditions_of_use(predictor: Predictor) -> list[str]:
    """Where one subject's prediction differs from what a scored file would give."""
    sentences = []
    if predictor.batch_column is not None:
        sentences.append(
            f"A single subject is not corrected for batch (“{predictor.batch_column}”), although the model was "
            "fitted to corrected values."
        )
    if predictor.model.calibration is not None:
        unused = f", without {quoted(predictor.gold_columns)}" if predictor.gold_columns else ""
        sentences.append(
            f"The coefficients are for markers as measured{unused}. They include the calibration for measurement "
            "error, which draws on the other predictors, so they differ from the corrected effects."
        )
    return sentences


def equation_paragraph(equation: Equation) -> Paragraph:
    predictor, formula = equation.predictor, prediction_formula(equation.predictor)
    sentences = [
        what_is_predicted(predictor),
        f"{formula}, where the linear predictor LP is the intercept plus each coefficient times its term."
        if equation.inputs
        else f"{formula}. The model holds no marker, so LP is its intercept for everyone.",
        *wording_for(predictor.results).intercept_sentences(),
        *conditions_of_use(predictor),
    ]
    return Paragraph(" ".join(sentences))


def baseline_tables(predictor: Predictor, digits: int | None = None) -> list[Table]:
    wording = wording_for(predictor.results, predictor.horizon)
    return wording.baseline_tables(predictor.model.for_measured_values(), digits)


def written_out(equation: Equation) -> list[Paragraph]:
    """A term to a line; nothing where the terms are too many to read."""
    terms = [term for each in equation.inputs for term in _terms(each, _FULL_DIGITS) if term[1]]
    if len(terms) > _MOST_WRITTEN_OUT:
        return []
    lines = [f"LP = {significant(equation.intercept, _FULL_DIGITS)}"]
    lines += [
        f"{'+' if value > 0 else '−'} {significant(abs(value), _FULL_DIGITS)} × {text}"
        for text, value in terms
    ]
    return [Paragraph("\n".join(lines), "The equation in full")]


def equation_table(equation: Equation, digits: int | None = None) -> Table:
    """With `digits` it is for print: rounded, and silent on limits that no value of the study reached."""

    def cell(value: float | str | None) -> float | str | None:
        return significant(value, digits) if digits and isinstance(value, float) else value

    rows: list[tuple[float | str | None, ...]] = [
        ("Intercept", equation.intercept, *[None] * len(_STAND_INS))
    ]
    markers = [""]
    for each in equation.inputs:
        for place, (text, coefficient) in enumerate(_terms(each, digits or _FULL_DIGITS)):
            stand_ins: list[float | str | None] = _stand_ins(each) if place == 0 else []
            stand_ins += [None] * (len(_STAND_INS) - len(stand_ins))
            if digits and isinstance(each, Amount):
                stand_ins[1:4] = [
                    v if seen else None for v, seen in zip(stand_ins[1:4], each.occurred, strict=True)
                ]
                stand_ins[4:] = stand_ins[4:] if each.had_extremes else [None, None]
            rows.append((text, coefficient, *stand_ins))
            markers.append(each.name)
    terms, coefficients, *columns = ([cell(value) for value in column] for column in zip(*rows, strict=True))
    stand_in_fields = [
        Field(header, cells, "number", "What stands in for the marker, in its own units.")
        for header, cells in zip(_STAND_INS, columns, strict=True)
        if any(value is not None for value in cells)
    ]
    return Table(
        f"{equation.predictor.result.method.name}: the prediction equation",
        (Field("Term", terms), Field("Coefficient", coefficients, "number"), *stand_in_fields),
        _footnote(equation, [field.header for field in stand_in_fields]),
        markers,
    )


def _term_of(amount: Amount, digits: int) -> str:
    if amount.cut is not None:
        return f"[{amount.name} {amount.comparison} {significant(amount.cut, digits)}]"
    return f"log2({amount.name})" if amount.is_logged else amount.name


def _terms(each: Input, digits: int) -> list[tuple[str, float]]:
    if isinstance(each, Amount):
        return [(_term_of(each, digits), each.coefficient)]
    return [(f"[{each.name} is {level}]", value) for level, value in each.coefficients.items() if value]


def _stand_ins(each: Input) -> list[float | str | None]:
    if isinstance(each, Factor):
        return [each.if_missing]
    if each.cut is None:
        return [each.if_missing, each.if_below, each.if_above, each.floor, *(each.fences or ())]
    # The median that fills a gap is often the cut itself, and a rounded amount would not say which side it is.
    return [*(f"Term is {term:g}" for term in each.terms([math.nan, each.if_below, each.if_above])), None]


def _footnote(equation: Equation, headers: list[str]) -> str:
    amounts = [each for each in equation.inputs if isinstance(each, Amount)]
    has_factors = len(amounts) < len(equation.inputs)
    common = [
        f"{each.name} {side} {significant(limit, _FULL_DIGITS)}"
        for each in amounts
        for side, limit in zip(("under", "over"), each.common_limits, strict=True)
        if not math.isnan(limit)
    ]
    sentences = (
        (amounts, "Markers are in the data file's units."),
        (headers, "The columns on the right give what stands in for a value, before any log is taken."),
        (
            has_factors or any(each.cut is not None for each in amounts),
            "A term in square brackets is 1 where it is true, and otherwise 0.",
        ),
        ("At most" in headers, "A value outside “At least” and “At most” is moved to the nearer."),
        (
            amounts,
            "A limit inside the study's range, such as >60, stands for the study's middle value on that side.",
        ),
        (common, f"These count as beyond the limit too: {listed(common, len(common))}."),
        (has_factors, "A level that the study did not have counts as missing."),
    )
    return " ".join(sentence for applies, sentence in sentences if applies)
