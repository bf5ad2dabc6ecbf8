"""Excel formulas that read a typed entry as a file's cell is read, and turn it into its term.

Users' text is never part of a formula: it stands in cells, to which the formulas refer. Text is compared
with FIND and EXACT, which take no character for a wildcard.
"""

from typing import NamedTuple

from engine.data.reading import Stars
from engine.prediction.equation import Amount

MISSING, UNSEEN, UNREAD = "Missing", "Unseen, so missing", "Not a number"
BELOW, ABOVE, OUTSIDE, READ = "Below limit", "Above limit", "Outside the range", "As entered"
SEPARATOR = "|"


class Cells(NamedTuple):
    """The addresses that one input's formulas use."""

    entry: str
    status: str
    used: str
    key: str
    number: str
    missing_marks: str
    below_marks: str
    above_marks: str


def amount_key(cells: Cells) -> str:
    entry = f'SUBSTITUTE(SUBSTITUTE({cells.entry}&"","\u00a0","")," ","")'
    return f'IFERROR(LOWER(SUBSTITUTE({entry},"−","-")),"")'


def amount_number(cells: Cells, stars: Stars | None) -> str:
    """Empty text where the entry is no number."""
    text = f'SUBSTITUTE({cells.key},"*","")' if stars == "extrapolated" else cells.key
    # With no comma to group thousands, 1,5 is refused and not taken for 15.
    parsed = f'IFERROR(_xlfn.NUMBERVALUE({text},".","\'"),"")'
    return f'IF(ISNUMBER({cells.entry}),{cells.entry},IF({text}="","",{parsed}))'


def amount_status(cells: Cells, amount: Amount, stars: Stars | None) -> str:
    key, number, (low, high) = cells.key, cells.number, amount.span
    cases = [
        (f'OR({key}="",{_is_among(key, cells.missing_marks)})', MISSING),
        (f'OR({_is_among(key, cells.below_marks)},LEFT({key},1)="<",LEFT({key},1)="≤")', BELOW),
        (f'OR({_is_among(key, cells.above_marks)},LEFT({key},1)=">",LEFT({key},1)="≥")', ABOVE),
    ]
    if stars == "limit":
        cases += [(f'EXACT(LEFT({key},2),"**")', ABOVE), (f'EXACT(LEFT({key},1),"*")', BELOW)]
    cases += [(f"NOT(ISNUMBER({number}))", UNREAD), (f"OR({number}<{low!r},{number}>{high!r})", OUTSIDE)]
    return _first_of([(test, f'"{status}"') for test, status in cases], f'"{READ}"')


def amount_used(cells: Cells, amount: Amount) -> str:
    stand_ins = ((MISSING, amount.if_missing), (BELOW, amount.if_below), (ABOVE, amount.if_above))
    cases = [(f'{cells.status}="{status}"', repr(value)) for status, value in stand_ins]
    return _first_of(cases, cells.number)


def amount_term(cells: Cells, amount: Amount) -> str:
    used = cells.used if amount.floor is None else f"IF({cells.used}>0,{cells.used},{amount.floor!r})"
    if amount.cut is None:
        term = f"LN({used})/LN(2)" if amount.is_logged else used
    else:
        # A missing value often stands exactly at the cut, where rounding must not choose its side.
        filled = f'IF({cells.status}="{MISSING}",{amount.terms([float("nan")])[0]:g},'
        term = f"{filled}IF({used}{amount.comparison.replace('≥', '>=')}{amount.cut!r},1,0))"
    return f'IF(ISNUMBER({cells.used}),{term},"")'


def level_key(cells: Cells) -> str:
    return f'IFERROR(LOWER(TRIM(SUBSTITUTE({cells.entry}&"","\u00a0"," "))),"")'


def level_status(cells: Cells, levels: str) -> str:
    is_missing = f'OR({cells.key}="",{_is_among(cells.key, cells.missing_marks)})'
    cases = [
        (f"SUMPRODUCT(1*EXACT(LOWER({levels}),{cells.key}))>0", f'"{READ}"'),
        (is_missing, f'"{MISSING}"'),
    ]
    return _first_of(cases, f'"{UNSEEN}"')


def level_used(cells: Cells, if_missing: str) -> str:
    return f'IF({cells.status}="{READ}",TRIM(SUBSTITUTE({cells.entry}&"","\u00a0"," ")),{if_missing})'


def level_coefficient(cells: Cells, levels: str, coefficients: str) -> str:
    return f"SUMPRODUCT(EXACT(LOWER({levels}),LOWER({cells.used}))*{coefficients})"


def _is_among(key: str, marks: str) -> str:
    return f'ISNUMBER(FIND("{SEPARATOR}"&{key}&"{SEPARATOR}",{marks}))'


def _first_of(cases: list[tuple[str, str]], otherwise: str) -> str:
    return "".join(f"IF({test},{value}," for test, value in cases) + otherwise + ")" * len(cases)
