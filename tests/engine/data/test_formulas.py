"""Computed columns."""

import numpy as np
import pytest

from engine.data.formulas import EXAMPLES, computed, names_in
from engine.data.read import read_pasted
from engine.data.reading import Formula
from engine.errors import Refusal

CELLS = read_pasted(
    "IL-6 [pg/mL]\tAge\tCreatinine\tSex\tBorn\tSeen\n"
    "4\t50\t0.6\tF\t1970-01-21\t2020-01-21\n<2\t60\t1.2\tM\t1960-02-13\t1960-03-14\n\t70\t0\tF\t1950-05-25\t\n"
)
# CKD-EPI 2021.
EGFR = (
    '142 * min(Creatinine / if(Sex = "F", 0.7, 0.9), 1) ^ if(Sex = "F", -0.241, -0.302)'
    ' * max(Creatinine / if(Sex = "F", 0.7, 0.9), 1) ^ -1.2 * 0.9938 ^ Age * if(Sex = "f", 1.012, 1)'
)
NAN = np.nan


def values(text):
    return computed(CELLS, Formula("New", text)).column("New").values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[IL-6 [pg/mL]] / Age", [0.08, 1 / 60, NAN]),
        ("=Age / Creatinine", [50 / 0.6, 50, NAN]),
        ("-2^2 + 2^3^0 + round(2.5) + LN(exp(1))", [2, 2, 2]),
        ("55 < Age <= 60 or not Sex <> 'F'", [1, 1, 1]),
        ("[IL-6 [pg/mL]] > 3 and Age > 0", [1, 0, NAN]),
        ("days(Born, Seen)", [18262, 30, NAN]),
        (EGFR, [142 * (6 / 7) ** -0.241 * 0.9938**50 * 1.012, 142 * (4 / 3) ** -1.2 * 0.9938**60, NAN]),
    ],
)
def test_a_formula_gives_what_is_worked_out_by_arithmetic(text, expected):
    np.testing.assert_allclose(values(text), expected)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("log(Age)", "log10"),
        ("Age * 1,5", "decimals with a point"),
        ("(Age", "brackets"),
        ("Sex + 1", "compare it with a value"),
        ('Sex = "Female"', "not “Female”"),
        ("Seen - Born", "days"),
        ("Weight / 2", "Weight"),
        ("open('x')", "open"),
        ("Age / 0", "no number in any row"),
        ("-" * 990 + "Age", "cannot be read"),
    ],
)
def test_a_formula_that_cannot_be_meant_is_refused(text, said):
    with pytest.raises(Refusal, match=said):
        values(text)


def test_the_examples_can_be_read():
    assert all(names_in(Formula(*each)) for each in EXAMPLES.items())
