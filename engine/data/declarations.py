"""The marks and missing codes of a Reading as one list, which the user can add to and take from."""

from typing import NamedTuple

from msgspec.structs import replace

from engine.data.cells import NUMBER, clean, fold, parse_cell
from engine.data.reading import DEFAULT_MARKS, Meaning, Reading
from engine.errors import Refusal


class Declaration(NamedTuple):
    text: str
    meaning: Meaning
    column: str | None = None
    """None: in every column."""
    is_built_in: bool = False


def declarations(reading: Reading) -> list[Declaration]:
    """The user's, and then the built-in ones that those leave in force."""
    own = [Declaration(text, meaning) for text, meaning in reading.marks.items()]
    own += [Declaration(code, "missing") for code in reading.missing_codes]
    replaced = {fold(each.text) for each in own}
    for column, codes in reading.column_missing_codes.items():
        own += [Declaration(code, "missing", column) for code in codes]
    return own + [
        Declaration(text, meaning, None, True)
        for text, meaning in DEFAULT_MARKS.items()
        if fold(text) not in replaced
    ]


def declared(reading: Reading, text: str, meaning: Meaning, column: str | None = None) -> Reading:
    """With this in place of what was said of the same text before."""
    if not (text := clean(text)):
        raise Refusal("Type the mark or code as it stands in the file, such as ND or -99.")
    if meaning != "missing" and parse_cell(text, {}).traits & NUMBER:
        raise Refusal(f"A number such as {text} can only be declared missing; a limit is written as <0.2.")
    if meaning != "missing" and column is not None:
        raise Refusal("Only a missing code can be for one column; declare this mark for all columns.")
    reading = undeclared(reading, text, column)
    if column is not None:
        codes = (*reading.column_missing_codes.get(column, ()), text)
        return replace(reading, column_missing_codes=reading.column_missing_codes | {column: codes})
    if meaning == "missing" and parse_cell(text, {}).traits & NUMBER:
        return replace(reading, missing_codes=(*reading.missing_codes, text))
    return replace(reading, marks=reading.marks | {text: meaning})


def undeclared(reading: Reading, text: str, column: str | None = None) -> Reading:
    def others(codes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(code for code in codes if fold(code) != fold(text))

    if column is None:
        marks = {mark: reading.marks[mark] for mark in others(tuple(reading.marks))}
        return replace(reading, marks=marks, missing_codes=others(reading.missing_codes))
    by_column = reading.column_missing_codes | {column: others(reading.column_missing_codes.get(column, ()))}
    return replace(reading, column_missing_codes={name: codes for name, codes in by_column.items() if codes})
