import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data import cells
from engine.data.formats.scanner import END_OF_CELL, END_OF_ROW, scan
from engine.data.vocabulary import Vocabulary

FINITE = st.floats(allow_nan=False, allow_infinity=False)


def parse(text, **marks):
    return cells.parse_cell(cells.clean(text), cells.mark_table(marks))


def scanned(texts):
    vocabulary = Vocabulary({})
    numbers, codes, _ = scan((END_OF_CELL.join(texts) + END_OF_ROW).encode(), vocabulary)
    return numbers, codes, vocabulary


@pytest.mark.parametrize(
    ("trait", "value", "texts"),
    [
        (cells.BELOW, 0.2, ["<0.2", "< 0,2", "≤0.2", "<=.2", "＜0.2", "<2e-1", "<0.2 pg/mL"]),
        (cells.BELOW, math.nan, ["<LOD", "< LLOQ", "<LOW>", "BDL", "bdl", "OOR <", "OOR<", "≤ LOD"]),
        (cells.ABOVE, 5000, [">5000", "≥ 5 000", ">5,000.0"]),
        (cells.ABOVE, math.nan, ["> ULOQ", "<HIGH>", "OOR >"]),
        (cells.MISSING, math.nan, ["NA", "n/a", "NaN", ".", "***", "---", "QNS", "No Data", "#N/A"]),
        (cells.BLANK, math.nan, ["", " \t", "\u00a0"]),
        (cells.STAR, 12.3, ["*12.3"]),
        (cells.TWO_STARS, 12.3, ["**12.3"]),
        (cells.NUMBER, -1234.5, ["-1234.5", "−1,234.5", "-1.234,5", "-1 234,5", "-1'234.5", "-1,2345E3"]),
        (cells.WORDS, math.nan, ["ND", "None", "inf", "1e999", "1,23,4", "1_000", "10²", "5-10", "1.2.3"]),
    ],
)
def test_what_a_cell_says(trait, value, texts):
    for text in texts:
        assert parse(text).traits & 0xFF == trait, text
        np.testing.assert_equal(parse(text).value, value, text)


def test_marks_can_be_added_and_switched_off():
    assert parse("n d", ND="below").traits == cells.BELOW
    assert parse("NA", NA="text").traits == cells.WORDS


@given(FINITE, st.sampled_from(["", "<", "> ", "*"]), st.sampled_from(".,"))
def test_any_number_survives_its_spelling(number, prefix, mark):
    assert parse(f" {prefix}{number!r} ".replace(".", mark)).value == number


@given(st.integers(1000, 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_grouped_thousands(whole, marks):
    assert parse(f"{whole:_}".replace("_", marks[0]) + marks[1] + "25").value == whole + 0.25


@given(st.text())
def test_any_text_is_exactly_one_thing(text):
    cell = parse(text)
    assert (cell.traits & 0xFF).bit_count() == 1
    assert not math.isinf(cell.value)


@given(st.lists(st.text("0123456789.,-+eE <*x", max_size=9) | FINITE.map(repr), min_size=1))
def test_the_bulk_scanner_agrees_with_the_grammar(texts):
    numbers, codes, vocabulary = scanned(texts)
    for text, number, traits in zip(texts, numbers, vocabulary.traits(codes), strict=True):
        np.testing.assert_equal(number, parse(text).value, text)
        assert traits == parse(text).traits or "e" in text.lower(), text


@given(st.lists(st.text("ab<é", min_size=1, max_size=30), min_size=1))
def test_the_scanner_keeps_each_text(texts):
    _, codes, vocabulary = scanned(texts * 2)
    assert [vocabulary.text(code, math.nan) for code in codes] == texts * 2


@pytest.mark.parametrize("spelling", ["%r", "%.17g", "%.3f", "%.15f", "%.18e", "%.25f"])
def test_numbers_are_correctly_rounded(spelling):
    random = np.random.default_rng(0)
    texts = [
        spelling % value for value in (random.normal(size=20_000) * random.lognormal(0, 4, 20_000)).tolist()
    ]
    assert scanned(texts)[0].tolist() == list(map(float, texts))
