"""Excel formulas that read a typed entry as a file's cell is read, and turn it into its term.

Users' text is never part of a formula: it stands in cells, to which the formulas refer. Text is compared
with FIND and EXACT, which take no character for a wildcard.
"""

import math
from typing import NamedTuple

from engine.data.reading import Stars
from engine.prediction.equation import Amount, Factor

MISSING, UNSEEN, UNREAD = "Missing", "Unseen, so missing", "Not a number"
BELOW, ABOVE, OUTSIDE, READ = "Below limit", "Above limit", "Outside the range", "As entered"
VAGUE = "Limit: typical value"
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
    typical: str
    """The range of the study's quantiles."""
    beyond: str
    """How many of them lie on the entry's side of its limit."""
    stand_in: str


def amount_key(cells: Cells) -> str:
    entry = f'SUBSTITUTE(SUBSTITUTE({cells.entry}&"","\u00a0","")," ","")'
    return f'IFERROR(LOWER(SUBSTITUTE({entry},"−","-")),"")'


def amount_number(cells: Cells, stars: Stars | None) -> str:
    """The entry's number, or its limit; empty text where it has neither."""
    text = cells.key
    for sign in ("<", ">", "=", "≤", "≥", *["*"] * (stars is not None)):
        text = f'SUBSTITUTE({text},"{sign}","")'
    # With no comma to group thousands, 1,5 is refused and not taken for 15.
    parsed = f'IFERROR(_xlfn.NUMBERVALUE({text},".","\'"),"")'
    return f'IF(ISNUMBER({cells.entry}),{cells.entry},IF({text}="","",{parsed}))'


def amount_beyond(cells: Cells, stars: Stars | None) -> str:
    is_below, is_above = _are_beyond(cells, stars)
    counts = (f"SUMPRODUCT(1*({cells.typical}{sign}{cells.number}))" for sign in "<>")
    cases = [(f"NOT(ISNUMBER({cells.number}))", "0"), *zip((is_below, is_above), counts, strict=True)]
    return _first_of(cases, "0")


def amount_stand_in(cells: Cells, amount: Amount, stars: Stars | None) -> str:
    """Empty text unless the entry is beyond a limit."""
    middle, count = f"ROUNDUP({cells.beyond}/2,0)", len(amount.typical)
    sides = ((middle, amount.if_below), (f"{count + 1}-{middle}", amount.if_above))
    values = (f"IF({cells.beyond}>0,INDEX({cells.typical},1,{place}),{own!r})" for place, own in sides)
    return _first_of(list(zip(_are_beyond(cells, stars), values, strict=True)), '""')


def amount_status(cells: Cells, amount: Amount, stars: Stars | None) -> str:
    key, number, (low, high) = cells.key, cells.number, amount.rule.span
    cases = [(f'OR({key}="",{_is_among(key, cells.missing_marks)})', f'"{MISSING}"')]
    sides = zip(_are_beyond(cells, stars), (amount.if_below, amount.if_above), (BELOW, ABOVE), strict=True)
    cases += [(test, f'IF({cells.stand_in}={own!r},"{status}","{VAGUE}")') for test, own, status in sides]
    cases.append((f"NOT(ISNUMBER({number}))", f'"{UNREAD}"'))
    common = zip("<>", amount.common_limits, (BELOW, ABOVE), strict=True)
    cases += [
        (f"{number}{sign}{limit!r}", f'"{status}"') for sign, limit, status in common if not math.isnan(limit)
    ]
    return _first_of([*cases, (f"OR({number}<{low!r},{number}>{high!r})", f'"{OUTSIDE}"')], f'"{READ}"')


def amount_used(cells: Cells, amount: Amount) -> str:
    stand_ins = ((MISSING, amount.if_missing), (BELOW, amount.if_below), (ABOVE, amount.if_above))
    cases = [(f'{cells.status}="{status}"', repr(value)) for status, value in stand_ins]
    return _first_of([*cases, (f'{cells.status}="{VAGUE}"', cells.stand_in)], cells.number)


def amount_term(cells: Cells, amount: Amount) -> str:
    bounded = amount.rule.bounded.format(amount=cells.used)
    term = amount.rule.formula.format(amount=bounded, is_missing=f'{cells.status}="{MISSING}"')
    return f'IF(ISNUMBER({cells.used}),{term},"")'


def _are_beyond(cells: Cells, stars: Stars | None) -> tuple[str, str]:
    """The tests for below a limit, and for above one."""
    key = cells.key
    below = f'{_is_among(key, cells.below_marks)},LEFT({key},1)="<",LEFT({key},1)="≤"'
    above = f'{_is_among(key, cells.above_marks)},LEFT({key},1)=">",LEFT({key},1)="≥"'
    if stars == "limit":
        below += f',AND(EXACT(LEFT({key},1),"*"),NOT(EXACT(LEFT({key},2),"**")))'
        above += f',EXACT(LEFT({key},2),"**")'
    return f"OR({below})", f"OR({above})"


def level_key(cells: Cells, factor: Factor) -> str:
    entry = f'TRIM(SUBSTITUTE({cells.entry}&"","\u00a0"," "))'
    return f'IFERROR({_folded(entry, factor)},"")'


def level_status(cells: Cells, factor: Factor, levels: str) -> str:
    is_missing = f'OR({cells.key}="",{_is_among(f"LOWER({cells.key})", cells.missing_marks)})'
    cases = [
        (f"SUMPRODUCT(1*EXACT({_folded(levels, factor)},{cells.key}))>0", f'"{READ}"'),
        (is_missing, f'"{MISSING}"'),
    ]
    return _first_of(cases, f'"{UNSEEN}"')


def level_used(cells: Cells, if_missing: str) -> str:
    return f'IF({cells.status}="{READ}",TRIM(SUBSTITUTE({cells.entry}&"","\u00a0"," ")),{if_missing})'


def level_coefficient(cells: Cells, factor: Factor, levels: str, coefficients: str) -> str:
    return f"SUMPRODUCT(EXACT({_folded(levels, factor)},{_folded(cells.used, factor)})*{coefficients})"


def _folded(text: str, factor: Factor) -> str:
    """Letter case counts only where it alone tells two levels apart, as in Bb and bb."""
    case_counts = len({level.lower() for level in factor.coefficients}) < len(factor.coefficients)
    return text if case_counts else f"LOWER({text})"


def _is_among(key: str, marks: str) -> str:
    return f'ISNUMBER(FIND("{SEPARATOR}"&{key}&"{SEPARATOR}",{marks}))'


def _first_of(cases: list[tuple[str, str]], otherwise: str) -> str:
    return "".join(f"IF({test},{value}," for test, value in cases) + otherwise + ")" * len(cases)
