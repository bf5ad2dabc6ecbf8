"""A model's equation in words, and as a table from which a reader can work it out."""

import math

from engine.data.formulas import names_in
from engine.prediction.equation import Amount, Equation, Input
from engine.prediction.predictor import Predictor
from engine.preprocess.filling import IF_MISSING
from engine.preprocess.step import StandIn
from engine.report.blocks.section import Paragraph, headed
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.text.numbers import significant
from engine.text.wording import listed, quoted

_MOST_WRITTEN_OUT = 200
FULL_DIGITS, READABLE_DIGITS = 13, 5


def prediction_name(predictor: Predictor) -> str:
    return wording_for(predictor.results, predictor.horizon).prediction_name


def prediction_formula(predictor: Predictor) -> str:
    return f"{prediction_name(predictor)} = {predictor.link.formula}"


def what_is_predicted(predictor: Predictor) -> str:
    wording = wording_for(predictor.results, predictor.horizon)
    meaning = f"The model predicts {wording.prediction_meaning}."
    notes = wording.risk_notes()
    if predictor.update is not None:
        notes = [f"It is recalibrated to the {predictor.update.cohort}, and holds for people like those."]
    return " ".join([meaning, *wording.risk_cautions(), *notes])


def conditions_of_use(predictor: Predictor) -> list[str]:
    """Where one subject's prediction differs from what a scored file would give."""
    sentences = []
    if predictor.batch_column is not None:
        sentences.append(
            f"A single subject is not corrected for batch (“{predictor.batch_column}”), although the model was "
            "fitted to corrected values."
        )
    if dilution := predictor.results.preprocessor.dilution:
        meaning = (
            ", the middle of its markers' ratios to their medians in the study"
            if dilution.by_quotient
            else ""
        )
        sentences.append(
            f"“Dilution” stands for {dilution.divisor}{meaning}. The markers' ranges and stand-ins are those "
            "after dividing by it."
        )
    formulas = predictor.results.cohort.dataset.reading.formulas
    used = {
        *predictor.needed,
        *(name for each in formulas if each.name in predictor.needed for name in names_in(each)),
    }
    sentences += [f"{each.name} is computed as {each.text}." for each in formulas if each.name in used]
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
    return [] if predictor.update else wording.baseline_tables(predictor.model.for_measured_values(), digits)


def written_out(equation: Equation, digits: int) -> list[Paragraph]:
    """A term to a line; nothing where the terms are too many to read."""
    texts = []
    for line in equation.lines:
        terms = [term for each in line.inputs for term in _terms(each, digits) if term[1]]
        if len(terms) * len(equation.lines) > _MOST_WRITTEN_OUT:
            return []
        start = f"LP{line.name and f' for {line.name}'} = {significant(line.intercept, digits)}"
        added = (
            f"{'+' if value > 0 else '−'} {significant(abs(value), digits)} × {text}" for text, value in terms
        )
        texts.append("\n".join([start, *added]))
    if digits == FULL_DIGITS:
        return headed("The equation in full", texts)
    return headed(
        "The equation, rounded", [*texts, "Saved as CSV, the table's coefficients keep every digit."]
    )


def equation_table(equation: Equation, digits: int, printed: bool = False) -> Table:
    """`digits` is for numbers within text. In print all are text, and limits that no value reached are left out."""

    def cell(value: float | str | None) -> float | str | None:
        return significant(value, digits) if printed and isinstance(value, float) else value

    columns, sharing = equation.distinct_lines, equation.lines[len(equation.distinct_lines) - 1 :]
    terms = [f"Intercept for {line.name}" for line in sharing] if len(sharing) > 1 else ["Intercept"]
    markers, coefficients = (
        [""] * len(terms),
        [[each.intercept for each in (sharing if len(sharing) > 1 else [line])] for line in columns],
    )
    for cells, line in zip(coefficients, columns, strict=True):
        cells += [value for each in line.inputs for _, value in _terms(each, digits)]
    by_row: list[dict[str, float | str | None]] = [{}] * len(terms)
    footnotes: dict[str, str] = {}
    for each in equation.inputs:
        stand_ins = each.stand_ins if isinstance(each, Amount) else [StandIn(IF_MISSING, each.if_missing)]
        footnotes |= {one.header: one.footnote for one in stand_ins}
        shown = {one.header: cell(one.value) for one in stand_ins if one.occurred or not printed}
        for place, (text, _) in enumerate(_terms(each, digits)):
            markers.append(each.name)
            terms.append(text)
            by_row.append(shown if place == 0 else {})
    headers = [header for header in footnotes if any(row.get(header) is not None for row in by_row)]
    advice = "What stands in for the marker, in its own units."
    fields = [
        Field(line.name if len(columns) > 1 else "Coefficient", list(map(cell, cells)), "number")
        for line, cells in zip(columns, coefficients, strict=True)
    ]
    fields += [Field(header, [row.get(header) for row in by_row], "number", advice) for header in headers]
    return Table(
        f"{equation.predictor.result.method.name}: the prediction equation",
        (Field("Term", terms), *fields),
        _footnote(equation, [footnotes[header] for header in headers], digits, printed),
        markers,
    )


def _terms(each: Input, digits: int) -> list[tuple[str, float]]:
    if isinstance(each, Amount):
        text, knot = each.text.format(name=each.name, cut=significant(each.cut or 0, digits)), each.knot or 0
        beyond = f"max({text} {'−' if knot >= 0 else '+'} {significant(abs(knot), digits)}, 0)"
        return [(text, each.coefficient), *([(beyond, each.bend)] if each.bend else [])]
    return [(f"[{each.name} is {level}]", value) for level, value in each.levels.items() if value]


def _footnote(equation: Equation, on_columns: list[str], digits: int, is_printed: bool) -> str:
    amounts = [each for each in equation.inputs if isinstance(each, Amount)]
    has_factors = len(amounts) < len(equation.inputs)
    common = [
        f"{each.name} {side} {significant(limit, FULL_DIGITS)}"
        for each in amounts
        for side, limit in zip(("under", "over"), each.common_limits, strict=True)
        if not math.isnan(limit)
    ]
    bent = [
        f"{significant(each.reach / 2, digits)} for {each.name}"
        for each in amounts
        if each.bend and each.reach
    ]
    sentences = (
        (amounts, _units_sentence(equation)),
        (
            any(
                each.estimator([each.name, *equation.predictor.needed, *equation.predictor.helpers])
                for each in amounts
            ),
            "“If missing” is for working by hand. The calculator holds the regressions that estimate a missing "
            "value from the other markers.",
        ),
        (
            bent,
            f"Where a marker is missing, its term with “max” is its usual size: {listed(bent, len(bent))}.",
        ),
        (on_columns, "Stand-ins are in the marker's own units, before any log2 in its term is taken."),
        (
            has_factors or any(each.cut is not None for each in amounts),
            "A term in square brackets is 1 where it is true, and otherwise 0.",
        ),
        *((sentence, sentence) for sentence in on_columns),
        (
            amounts and not is_printed,
            "A limit inside the study's range, such as >60, stands for the study's middle value on that side.",
        ),
        (common, f"These count as beyond the limit too: {listed(common, len(common))}."),
        (has_factors, "A level that the study did not have counts as missing."),
    )
    return " ".join(sentence for applies, sentence in sentences if applies)


def _units_sentence(equation: Equation) -> str:
    results, names = (
        equation.predictor.results,
        [each.name for each in equation.inputs if isinstance(each, Amount)],
    )
    known = [f"{name}, {unit}" for name in names if (unit := results.unit(name))]
    others = "Other markers are" if known else "Markers are"
    return " ".join(
        [
            *([f"Units: {'; '.join(known)}."] if known else []),
            *([f"{others} in the units in which they were recorded."] if len(known) < len(names) else []),
        ]
    )
