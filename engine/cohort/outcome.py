"""A column and the user's choices to the outcome's numbers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.cohort.blocks import at_limits, is_missing, is_whole
from engine.cohort.design import Design, Group, Outcome
from engine.cohort.levels import MOST_CODES, find_levels, in_group, levels_of
from engine.cohort.rows import Selection, filter_rows
from engine.cohort.vocabulary import EVENT_LEVELS, REFERENCE_LEVELS
from engine.cohort.wording import counted, listed
from engine.data.dataset import Column, Dataset, Status
from engine.errors import Refusal

Family = Literal["binomial", "gaussian"]

MOST_LEVELS_OFFERED = 100


@dataclass(frozen=True)
class OutcomeOffer:
    """What a column allows as the outcome."""

    levels: tuple[tuple[str, int], ...]
    """Label and count; empty where there are too many to choose among."""
    distinct: int
    missing: int
    family: Family | None
    """What it is without any choice; None where it needs one, or cannot be an outcome."""
    event: str | None
    reference: str | None
    span: tuple[float, float] | None
    """Least and greatest number, where it can be continuous or cut."""

    @property
    def needs_choice(self) -> bool:
        return self.family is None and self.distinct > 2


@dataclass(frozen=True, eq=False)
class BuiltOutcome:
    selection: Selection
    values: Floats
    """For every row of the dataset; meaningful on the selected ones."""
    family: Family
    event: str | None = None
    reference: str | None = None

    @property
    def y(self) -> Floats:
        return self.values[self.selection.rows]


def offer_outcome(dataset: Dataset, design: Design, name: str) -> OutcomeOffer:
    """Among the rows that pass the design's filters."""
    return _offer(dataset.column(name), filter_rows(dataset, design).rows)


def build_outcome(dataset: Dataset, design: Design) -> BuiltOutcome:
    outcome = design.outcome
    if outcome is None:
        raise Refusal("Choose the outcome column (--outcome).")
    if outcome.family not in (None, "binomial", "gaussian"):
        raise Refusal(f"There is no outcome family “{outcome.family}”; choose binomial or gaussian.")
    column = dataset.column(outcome.column)
    missing = is_missing(column, np.arange(dataset.rows))
    selection = filter_rows(dataset, design).without(missing, f"“{column.name}” is missing")
    offer = _offer(column, selection.rows)
    if offer.distinct < 2:
        held = f"is “{offer.levels[0][0]}” in every row used" if offer.levels else "has under two values"
        raise Refusal(f"The outcome “{column.name}” {held}; choose an outcome that varies.")
    has_groups = outcome.event is not None or outcome.reference is not None
    if outcome.family == "gaussian" and has_groups:
        raise Refusal("A continuous outcome has no event or reference; remove them, or make it binomial.")
    if (outcome.family or ("binomial" if has_groups else offer.family)) == "gaussian":
        return _continuous(column, selection)
    return _binary(column, selection, outcome, offer)


def _offer(column: Column, rows: Indices) -> OutcomeOffer:
    missing = int(is_missing(column, rows).sum())
    distinct = np.unique(column.values[rows])
    distinct = distinct[~np.isnan(distinct)]
    is_numeric = column.kind == "numeric"
    is_amount = is_numeric and len(distinct) > 2 and (len(distinct) > MOST_CODES or not is_whole(distinct))
    # Cells such as "<2" are no level of their own.
    is_amount |= bool(np.isin(column.status[rows], (Status.BELOW_LIMIT, Status.ABOVE_LIMIT)).any())
    span = (float(distinct[0]), float(distinct[-1])) if is_numeric and len(distinct) else None
    if is_amount or len(distinct) > MOST_LEVELS_OFFERED:
        return OutcomeOffer((), len(distinct), missing, "gaussian" if is_amount else None, None, None, span)
    found = levels_of(column, rows)
    levels = tuple(zip(found.labels, found.counts.tolist(), strict=True))
    if len(levels) != 2:
        return OutcomeOffer(levels, len(levels), missing, None, None, None, span)
    (reference, _), (event, _) = sorted(levels, key=_likeness_to_event)
    return OutcomeOffer(levels, 2, missing, "binomial", event, reference, span)


def _likeness_to_event(level: tuple[str, int]) -> tuple[bool, bool, int]:
    label, count = level[0].casefold(), level[1]
    return label in EVENT_LEVELS, label not in REFERENCE_LEVELS, -count


def _continuous(column: Column, selection: Selection) -> BuiltOutcome:
    if column.kind != "numeric":
        raise Refusal(
            f"“{column.name}” does not hold numbers, so it cannot be a continuous outcome; "
            "choose its event and reference (--event, --reference)."
        )
    # Leaving out the rows beyond a limit would cut off the outcome's ends, so they stand at their limit.
    return BuiltOutcome(selection, at_limits(column), "gaussian")


def _binary(column: Column, selection: Selection, outcome: Outcome, offer: OutcomeOffer) -> BuiltOutcome:
    event, reference = outcome.event, outcome.reference
    if event is None and reference is None:
        event, reference = offer.event, offer.reference
    if event is None and reference is not None:
        event = _only_other_level(column, reference, selection.rows, offer)
    elif reference is None and event is not None:
        reference = _only_other_level(column, event, selection.rows, offer)
    if event is None or reference is None:
        raise Refusal(_choice_needed(column, offer))
    (is_event, event_label), (is_reference, reference_label) = _side(column, event), _side(column, reference)
    if (is_event & is_reference).any():
        raise Refusal(f"The event and the reference of “{column.name}” overlap; give each value to only one.")
    reason = f"“{column.name}” is neither {event_label} nor {reference_label}"
    selection = selection.without(~(is_event | is_reference), reason)
    return BuiltOutcome(selection, is_event.astype(np.float64), "binomial", event_label, reference_label)


def _side(column: Column, side: str | Group) -> tuple[Mask, str]:
    if isinstance(side, Group):
        return in_group(column, side), side.label or side.describe()
    levels = levels_of(column, np.arange(len(column.values)))
    index = find_levels(column, [side], levels.labels)[0]
    return levels.codes == index, levels.labels[index]


def _only_other_level(column: Column, side: str | Group, rows: Indices, offer: OutcomeOffer) -> str | None:
    """With more than one, none is assumed: QC rows and "refused" codes must never become controls."""
    others = levels_of(column, rows[~_side(column, side)[0][rows]]).labels if offer.levels else ()
    return others[0] if len(others) == 1 else None


def _choice_needed(column: Column, offer: OutcomeOffer) -> str:
    levels = listed([f"“{label}” ({count:,})" for label, count in offer.levels], 10)
    held = counted(offer.distinct, "different value") + (f", {levels}" if levels else "")
    if offer.levels:
        way_out = "choose which is the event and which the reference (--event, --reference)"
    else:
        way_out = "cut it into an event and a reference range" if offer.span else "choose another column"
    otherwise = ", or treat it as continuous (--family gaussian)" if offer.span else ""
    return f"The outcome “{column.name}” has {held}; {way_out}{otherwise}."
