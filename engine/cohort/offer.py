"""What a column allows as the outcome."""

from dataclasses import dataclass

import numpy as np

from engine.cohort.blocks import is_missing, is_whole
from engine.cohort.design import Outcome
from engine.cohort.event import plain_event
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.vocabulary import REFERENCE_LEVELS
from engine.data.dataset import Column, Status
from engine.errors import Refusal
from engine.runtime.arrays import Indices
from engine.text.wording import counted, listed

MOST_LEVELS_OFFERED, MOST_CLASSES = 100, 20
BLANK = "empty"


@dataclass(frozen=True)
class OutcomeOffer:
    levels: tuple[tuple[str, int], ...]
    """Label and count; empty where there are too many to choose among."""
    distinct: int
    missing: int
    is_amount: bool
    event: str | None
    reference: str | None
    span: tuple[float, float] | None
    """Least and greatest number, where it can be continuous or cut."""

    @property
    def values_held(self) -> str:
        levels = listed([f"“{label}” ({count:,})" for label, count in self.levels], 10)
        return counted(self.distinct, "different value") + (f", {levels}" if levels else "")

    def require_variety(self, name: str) -> None:
        if self.distinct < 2:
            held = f"is “{self.levels[0][0]}” in every row used" if self.levels else "has under two values"
            raise Refusal(f"The outcome “{name}” {held}; choose an outcome that varies.")


def with_blanks_named(column: Column, outcome: Outcome | None) -> Column:
    if outcome is None or not outcome.blank_is_reference or column.name != outcome.column:
        return column
    levels = levels_of(column)
    values = np.where(levels.codes < 0, len(levels.labels), levels.codes).astype(np.float64)
    status = np.zeros(len(values), np.uint8)
    return Column(column.name, "categorical", values, status, (*levels.labels, BLANK))


def offer_of(column: Column, rows: Indices) -> OutcomeOffer:
    missing = int(is_missing(column, rows).sum())
    distinct = np.unique(column.values[rows])
    distinct = distinct[~np.isnan(distinct)]
    is_numeric = column.kind == "numeric"
    is_amount = is_numeric and len(distinct) > 2 and (len(distinct) > MOST_CODES or not is_whole(distinct))
    # Cells such as "<2" are no level of their own.
    is_amount |= bool(np.isin(column.status[rows], (Status.BELOW_LIMIT, Status.ABOVE_LIMIT)).any())
    span = (float(distinct[0]), float(distinct[-1])) if is_numeric and len(distinct) else None
    if is_amount or len(distinct) > MOST_LEVELS_OFFERED:
        return OutcomeOffer((), len(distinct), missing, is_amount, None, None, span)
    found = levels_of(column, rows)
    levels = tuple(zip(found.labels, found.counts.tolist(), strict=True))
    event = reference = None
    controls = [label for label in found.labels if label.casefold() in REFERENCE_LEVELS]
    if len(levels) == 2 and (event := plain_event(column.name, found.labels)):
        reference = next(label for label in found.labels if label != event)
    elif len(levels) > 2 and len(controls) == 1 and not is_numeric:
        reference = controls[0]
    return OutcomeOffer(levels, len(levels), missing, False, event, reference, span)
