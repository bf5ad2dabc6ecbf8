"""Excel formulas that read a typed entry as a file's cell is read, and turn it into its term.

Users' text is never part of a formula: it stands in cells, to which the formulas refer. Text is compared
with FIND and EXACT, which take no character for a wildcard.
"""

import math
from collections.abc import Callable

import numpy as np
from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

from engine.data.reading import Stars
from engine.prediction.equation import QUANTILES, Amount, Estimator, Factor
from engine.preprocess.imputation import HELPERS
from engine.runtime.arrays import Floats

NAME, ENTRY, RANGE, STATUS, USED, TERM, COEFFICIENT, PART = range(8)
# Hidden columns: the formulas' working; then a marker's quantiles, or a category's levels and their coefficients.
KEY, NUMBER, MISSING_MARKS, BELOW_MARKS, ABOVE_MARKS, BEYOND, FILL, OWN_AMOUNT, OWN_TERM = range(8, 17)
DOUBT, KNOWN = 17, 18
# From KNOWN on, whether each of its helpers is known, and then their standardised terms.
LEVELS = KNOWN + 2 * HELPERS
MISSING, UNSEEN, UNREAD = "Missing", "Not in the list", "Not a number"
BELOW, ABOVE, OUTSIDE, READ = "Below limit", "Above limit", "Outside the range", "As entered"
VAGUE = "Limit: typical value"
DOUBTFUL = UNREAD, UNSEEN, OUTSIDE, VAGUE
SEPARATOR = "|"


def for_amount(row: int, amount: Amount, stars: Stars | None, dilution: str) -> dict[int, str]:
    """By column. `dilution` is a formula for the sample's."""
    status, used, coefficient, number, fill = _cells(row, STATUS, OWN_AMOUNT, COEFFICIENT, NUMBER, FILL)
    stand_ins = {MISSING: amount.if_missing, BELOW: amount.if_below, ABOVE: amount.if_above, VAGUE: fill}
    bounded = amount.bounded.format(amount=used)
    formula = amount.formula.format(amount=bounded, is_missing=f'{status}="{MISSING}"')
    parsing = _parsing(row, stars)
    if amount.is_divided:
        parsing[NUMBER] = (
            f'IFERROR(({parsing[NUMBER]}){f"-LOG({dilution},2)" if amount.is_log2 else f"/{dilution}"},"")'
        )
    return {
        **parsing,
        **_classifying(row, amount, stars),
        USED: _used(row, amount),
        OWN_AMOUNT: _first_of(
            [(f'{status}="{text}"', f"{value}") for text, value in stand_ins.items()], number
        ),
        OWN_TERM: f'IF(ISNUMBER({used}),{formula},"")',
        TERM: xl_rowcol_to_cell(row, OWN_TERM),
        DOUBT: f'IF({status}="{MISSING}",1,0)',
        PART: part_of(row, amount, coefficient),
    }


def _used(row: int, amount: Amount) -> str:
    own = xl_rowcol_to_cell(row, OWN_AMOUNT)
    return f'IF(ISNUMBER({own}),{amount.bounded.format(amount=own)},"")'


def for_estimate(
    row: int, amount: Amount, estimator: Estimator, rows: list[int]
) -> tuple[dict[int, str], dict[int, str]]:
    """The cells for the helpers in these rows, and array formulas for the term and the doubt."""
    cells, (_, centre, scale, correlations) = {}, estimator
    for place, other in enumerate(rows):
        (status, term), known = _cells(other, STATUS, OWN_TERM), xl_rowcol_to_cell(row, KNOWN + place)
        cells[KNOWN + place] = f'IF(AND(ISNUMBER({term}),{status}<>"{MISSING}"),1,0)'
        cells[KNOWN + HELPERS + place] = (
            f"IF({known}=1,({term}-({centre.item(place + 1)!r}))/{scale.item(place + 1)!r},0)"
        )
    known, z = (xl_range(row, at, row, at + len(rows) - 1) for at in (KNOWN, KNOWN + HELPERS))
    among = f"{_constant(correlations[1:, 1:])}*{known}*TRANSPOSE({known})+{_constant(np.eye(len(rows)))}*(1-{known})"
    with_own = _constant(correlations[:1, 1:])

    def weighed(values: str) -> str:
        if len(rows) == 1:
            return f"({correlations.item(0, 1) / correlations.item(1, 1)!r})*SUM({values})"
        return f"SUM(MMULT({values},MINVERSE({among}))*{with_own})"

    status, own = _cells(row, STATUS, OWN_TERM)
    is_estimated = f'AND({status}="{MISSING}",SUM({known})>0)'
    return cells | {USED: f'IF({is_estimated},"Estimated",{_used(row, amount)})'}, {
        TERM: f"IF({is_estimated},{centre.item(0)!r}+{scale.item(0)!r}*{weighed(z)},{own})",
        DOUBT: f'IF({status}="{MISSING}",1-{weighed(f"{with_own}*{known}")}/{correlations.item(0, 0)!r},0)',
    }


def _constant(matrix: Floats) -> str:
    return "{" + ";".join(",".join(map(repr, line)) for line in matrix.tolist()) + "}"


def part_of(row: int, each: Amount | Factor, coefficient: str = "") -> str:
    """What the row's entry adds to a linear predictor. Without a cell for the coefficient, the formula holds it."""
    if isinstance(each, Factor):
        levels, values = (
            xl_range(row, LEVELS, row, LEVELS + len(each.levels) - 1),
            ",".join(map(repr, each.levels.values())),
        )
        return _of_level(row, each, levels, f"{{{values}}}")
    term, doubt = _cells(row, TERM, DOUBT)
    distance = f"({term}-({each.knot!r}))"
    bend = (
        f"+({each.bend!r})*({distance}+SQRT({distance}^2+{each.reach**2!r}*{doubt}))/2" if each.bend else ""
    )
    coefficient = coefficient or f"({each.coefficient!r})"
    return f'IF(ISNUMBER({term}),{term}*{coefficient}{bend},"")'


def _parsing(row: int, stars: Stars | None) -> dict[int, str]:
    """NUMBER is the entry's number, or its limit; empty text where it has neither."""
    entry, text = _cells(row, ENTRY, KEY)
    unspaced = f'SUBSTITUTE(SUBSTITUTE({entry}&"","\u00a0","")," ","")'
    for sign in "<>=≤≥" if stars is None else "<>=≤≥*":
        text = f'SUBSTITUTE({text},"{sign}","")'
    # With no comma to group thousands, 1,5 is refused and not taken for 15.
    parsed = f'IFERROR(_xlfn.NUMBERVALUE({text},".","\'"),"")'
    return {
        KEY: f'IFERROR(LOWER(SUBSTITUTE({unspaced},"−","-")),"")',
        NUMBER: f'IF(ISNUMBER({entry}),{entry},IF({text}="","",{parsed}))',
    }


def _classifying(row: int, amount: Amount, stars: Stars | None) -> dict[int, str]:
    """BEYOND counts the study's quantiles on the entry's side of its limit, and FILL is the middle one."""
    key, number, beyond, fill = _cells(row, KEY, NUMBER, BEYOND, FILL)
    typical, middle = xl_range(row, LEVELS, row, LEVELS + QUANTILES - 1), f"ROUNDUP({beyond}/2,0)"
    no_number, (is_below, is_above) = f"NOT(ISNUMBER({number}))", _are_beyond(row, stars)
    counts, fills = [(no_number, "0")], []
    statuses = [(f'OR({key}="",{_is_among(key, row, MISSING_MARKS)})', f'"{MISSING}"')]
    for test, sign, place, own, status in (
        (is_below, "<", middle, amount.if_below, BELOW),
        (is_above, ">", f"{QUANTILES + 1}-{middle}", amount.if_above, ABOVE),
    ):
        counts.append((test, f"SUMPRODUCT(1*({typical}{sign}{number}))"))
        fills.append((test, f"IF({beyond}>0,INDEX({typical},1,{place}),{own!r})"))
        statuses.append((test, f'IF({fill}={own!r},"{status}","{VAGUE}")'))
    statuses.append((no_number, f'"{UNREAD}"'))
    if amount.is_divided and not amount.is_log2:
        statuses.append((f"{number}=0", f'"{BELOW}"'))
    for sign, limit, status in zip("<>", amount.common_limits, (BELOW, ABOVE), strict=True):
        if not math.isnan(limit):
            statuses.append((f"{number}{sign}{limit!r}", f'"{status}"'))
    statuses.append((f"OR({number}<{amount.span[0]!r},{number}>{amount.span[1]!r})", f'"{OUTSIDE}"'))
    status = _first_of(statuses, f'"{READ}"')
    return {BEYOND: _first_of(counts, "0"), FILL: _first_of(fills, '""'), STATUS: status}


def _are_beyond(row: int, stars: Stars | None) -> tuple[str, str]:
    """The tests for below a limit, and for above one."""
    key = xl_rowcol_to_cell(row, KEY)
    below = f'{_is_among(key, row, BELOW_MARKS)},LEFT({key},1)="<",LEFT({key},1)="≤"'
    above = f'{_is_among(key, row, ABOVE_MARKS)},LEFT({key},1)=">",LEFT({key},1)="≥"'
    if stars == "limit":
        below += f',AND(EXACT(LEFT({key},1),"*"),NOT(EXACT(LEFT({key},2),"**")))'
        above += f',EXACT(LEFT({key},2),"**")'
    return f"OR({below})", f"OR({above})"


def for_factor(row: int, factor: Factor, levels: str, coefficients: str) -> dict[int, str]:
    entry, status, coefficient, key, fill = _cells(row, ENTRY, STATUS, COEFFICIENT, KEY, FILL)
    folded = _folding(factor)
    trimmed = f'TRIM(SUBSTITUTE({entry}&"","\u00a0"," "))'
    is_known = f"SUMPRODUCT(1*EXACT({folded(levels)},{key}))>0"
    is_missing = f'OR({key}="",{_is_among(f"LOWER({key})", row, MISSING_MARKS)})'
    return {
        KEY: f'IFERROR({folded(trimmed)},"")',
        STATUS: _first_of([(is_known, f'"{READ}"'), (is_missing, f'"{MISSING}"')], f'"{UNSEEN}"'),
        USED: f'IF({status}="{READ}",{trimmed},{fill})',
        COEFFICIENT: _of_level(row, factor, levels, coefficients),
        PART: coefficient,
    }


def _folding(factor: Factor) -> Callable[[str], str]:
    """Letter case counts only where it alone tells two levels apart, as in Bb and bb."""
    return (
        "{}" if len({level.lower() for level in factor.levels}) < len(factor.levels) else "LOWER({})"
    ).format


def _of_level(row: int, factor: Factor, levels: str, coefficients: str) -> str:
    folded = _folding(factor)
    return f"SUMPRODUCT(EXACT({folded(levels)},{folded(xl_rowcol_to_cell(row, USED))})*{coefficients})"


def _cells(row: int, *columns: int) -> list[str]:
    return [xl_rowcol_to_cell(row, column) for column in columns]


def _is_among(key: str, row: int, marks: int) -> str:
    return f'ISNUMBER(FIND("{SEPARATOR}"&{key}&"{SEPARATOR}",{xl_rowcol_to_cell(row, marks)}))'


def _first_of(cases: list[tuple[str, str]], otherwise: str) -> str:
    return "".join(f"IF({test},{value}," for test, value in cases) + otherwise + ")" * len(cases)
