"""The days from one column of dates to another."""

import re

import numpy as np

from engine.data.dataset import Column, Dataset, Status
from engine.data.reading import Interval
from engine.errors import Refusal
from engine.runtime.arrays import Floats

_IN_NUMBERS = re.compile(r"(\d{1,4})[-/.年] ?(\d\d?)[-/.月] ?(\d{1,4})")
# The day from which a spreadsheet counts, in days from 1970.
_SPREADSHEET_EPOCH = -25_569


def interval_column(dataset: Dataset, interval: Interval) -> Column:
    """Where both orders of day and month could be meant, only one may leave no interval negative."""
    columns = [dataset.column(name) for name in (interval.start, *interval.ends)]
    found: list[Floats] = []
    for day_first in (True, False):
        days = [days_of(column, day_first) for column in columns]
        if all(each is not None for each in days):
            start, *ends = np.array(days)
            end = np.array(ends)[np.isnan(ends).argmin(axis=0), np.arange(dataset.rows)]
            if not (found and np.array_equal(found[0], end - start, equal_nan=True)):
                found.append(end - start)
    found = [each for each in found if not (each < 0).any()] or found[:1]
    if len(found) != 1:
        why = "could have the day or the month first" if found else "are not all dates of one form"
        raise Refusal(
            f"The cells of “{interval.start}” and “{interval.ends[0]}” {why}; write them as 2024-03-31."
        )
    status = np.where(np.isnan(found[0]), Status.MISSING, Status.MEASURED).astype(np.uint8)
    return Column(interval.name, "numeric", found[0].round(6), status, unit="days")


def days_of(column: Column, day_first: bool) -> Floats | None:
    """Since 1970. None where a cell is no date in that order."""
    # Imported here, since it is slow to load and few studies need it.
    import pandas as pd

    texts = pd.Series([_in_iso_order(level, day_first) for level in column.levels], dtype=str)
    if texts.str.fullmatch(r"\d{5}").all():
        days = texts.to_numpy(float) + _SPREADSHEET_EPOCH
    else:
        dates = pd.to_datetime(texts, format="mixed", errors="coerce", utc=True)
        days = ((dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)).to_numpy(float)
    if column.kind != "date" or np.isnan(days).any():
        return None
    return np.append(days, np.nan)[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def _in_iso_order(text: str, day_first: bool) -> str:
    if not (match := _IN_NUMBERS.match(text)):
        return text
    year, month, day = match.groups()
    if len(year) != 4:
        year, month, day = (day, month, year) if day_first else (day, year, month)
    # No month is 13, and a parser would then swap it with the day.
    if int(month) > 12:
        return ""
    century = "" if len(year) == 4 else "20" if int(year) < 50 else "19"
    return f"{century}{year}-{int(month):02}-{int(day):02}{text[match.end() :].removeprefix('日')}"
