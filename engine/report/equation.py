"""A model's equation in words, and as a table from which a reader can work it out."""

import math
from dataclasses import dataclass

from engine.errors import Refusal
from engine.prediction.equation import Amount, Equation, Factor, Input
from engine.prediction.predictor import Predictor
from engine.report.section import Paragraph
from engine.report.table import Field, Table
from engine.wording import quoted

_MOST_WRITTEN_OUT = 200
_FULL_DIGITS = 13


@dataclass(frozen=True)
class Link:
    """How a family's prediction follows from the linear predictor, LP."""

    heading: str
    meaning: str
    formula: str
    is_probability: bool


_LINKS = {
    "binomial": Link(
        "Predicted risk",
        "the probability that {outcome} is {event} and not {reference}",
        "1 / (1 + exp(−LP))",
        True,
    ),
    "gaussian": Link("Predicted value", "the expected value of {outcome}", "LP", False),
}


def link_of(predictor: Predictor) -> Link:
    if predictor.model.family.name not in _LINKS:
        raise Refusal("A time-to-event model has no prediction equation or report; save the project instead.")
    return _LINKS[predictor.model.family.name]


def what_is_predicted(predictor: Predictor) -> str:
    cohort, link = predictor.results.cohort, link_of(predictor)
    meaning = link.meaning.format(outcome=cohort.outcome, event=cohort.event, reference=cohort.reference)
    target = predictor.results.recipe.validation.prevalence if link.is_probability else None
    prevalence = "" if target is None else f", where the prevalence is {100 * target:.3g}%"
    return f"{predictor.result.method.name} predicts {meaning}{prevalence}."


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
    predictor, link = equation.predictor, link_of(equation.predictor)
    sentences = [
        what_is_predicted(predictor),
        f"{link.heading} = {link.formula}, where the linear predictor LP is the intercept plus each coefficient "
        "times its term."
        if equation.inputs
        else f"{link.heading} = {link.formula}. The model holds no marker, so LP is its intercept for everyone.",
        *conditions_of_use(predictor),
    ]
    return Paragraph(" ".join(sentences))


def written_out(equation: Equation) -> list[Paragraph]:
    """A term to a line; nothing where the terms are too many to read."""
    terms = [term for each in equation.inputs for term in _terms(each, _FULL_DIGITS) if term[1]]
    if len(terms) > _MOST_WRITTEN_OUT:
        return []
    lines = [f"LP = {_number(equation.intercept, _FULL_DIGITS)}"]
    lines += [
        f"{'+' if value > 0 else '−'} {_number(abs(value), _FULL_DIGITS)} × {text}" for text, value in terms
    ]
    return [Paragraph("\n".join(lines), "The equation in full")]


def equation_table(equation: Equation, digits: int | None = None) -> Table:
    """With `digits` it is for print: rounded, and silent on limits that no value of the study reached."""

    def cell(value: float | str | None) -> float | str | None:
        return _number(value, digits) if digits and isinstance(value, float) else value

    rows: list[tuple[float | str | None, ...]] = [("Intercept", equation.intercept, *[None] * 4)]
    markers = [""]
    for each in equation.inputs:
        for place, (text, coefficient) in enumerate(_terms(each, digits or _FULL_DIGITS)):
            stand_ins: list[float | str | None] = _stand_ins(each) if place == 0 else [None] * 4
            if digits and isinstance(each, Amount):
                stand_ins[1:] = [
                    v if seen else None for v, seen in zip(stand_ins[1:], each.occurred, strict=True)
                ]
            rows.append((text, coefficient, *stand_ins))
            markers.append(each.name)
    terms, coefficients, *columns = ([cell(value) for value in column] for column in zip(*rows, strict=True))
    headers = ("If missing", "If below limit", "If above limit", "If zero or less")
    stand_in_fields = [
        Field(header, cells, "number", "What stands in for the marker, in its own units.")
        for header, cells in zip(headers, columns, strict=True)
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
        return f"[{amount.name} {amount.comparison} {_number(amount.cut, digits)}]"
    return f"log2({amount.name})" if amount.is_logged else amount.name


def _terms(each: Input, digits: int) -> list[tuple[str, float]]:
    if isinstance(each, Amount):
        return [(_term_of(each, digits), each.coefficient)]
    return [(f"[{each.name} is {level}]", value) for level, value in each.coefficients.items() if value]


def _stand_ins(each: Input) -> list[float | str | None]:
    if isinstance(each, Factor):
        return [each.if_missing, None, None, None]
    if each.cut is None:
        return [each.if_missing, each.if_below, each.if_above, each.floor]
    # The median that fills a gap is often the cut itself, and a rounded amount would not say which side it is.
    return [*(f"Term is {term:g}" for term in each.terms([math.nan, each.if_below, each.if_above])), None]


def _footnote(equation: Equation, headers: list[str]) -> str:
    amounts = [each for each in equation.inputs if isinstance(each, Amount)]
    has_factors = len(amounts) < len(equation.inputs)
    sentences = (
        (amounts, "Markers are in the data file's units."),
        (headers, "The columns on the right give what stands in for a value, before any log is taken."),
        (
            has_factors or any(each.cut is not None for each in amounts),
            "A term in square brackets is 1 where it is true, and otherwise 0.",
        ),
        (has_factors, "A level that the study did not have counts as missing."),
    )
    return " ".join(sentence for applies, sentence in sentences if applies)


def _number(value: float, digits: int) -> str:
    return f"{value:z.{digits}g}".replace("-", "−", value < 0)
