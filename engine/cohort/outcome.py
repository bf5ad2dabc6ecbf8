"""A column and the user's choices to the outcome's numbers."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.cohort.blocks import at_limits, is_missing, is_whole
from engine.cohort.design import Design, Group, Outcome
from engine.cohort.event import plain_event
from engine.cohort.follow_up import follow_up_times
from engine.cohort.levels import MOST_CODES, find_levels, in_group, levels_of
from engine.cohort.rows import Selection, filter_rows
from engine.cohort.vocabulary import CENSORED_LEVELS, REFERENCE_LEVELS
from engine.data.dataset import Column, Dataset, Status
from engine.errors import Refusal
from engine.wording import counted, listed

Family = Literal["binomial", "gaussian", "cox"]

MOST_LEVELS_OFFERED = 100
CENSORED, BLANK = "censored", "empty"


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


@dataclass(frozen=True, eq=False)
class BuiltOutcome:
    selection: Selection
    values: Floats
    """For every row of the dataset; meaningful on the selected ones. 1 for an event, where there are any."""
    family: Family
    event: str | None = None
    reference: str | None = None
    times: Floats | None = None
    """Of follow-up, for every row as `values` is."""
    other_endings: tuple[str, ...] = ()
    """For a time to event: the levels that are neither the event nor plain censoring."""

    @property
    def observed(self) -> Floats:
        """The selected rows' values."""
        return self.values[self.selection.rows]

    @property
    def y(self) -> Floats:
        """As the solver takes it."""
        if self.times is None:
            return self.observed
        return np.column_stack([self.times[self.selection.rows], self.observed])


def offer_outcome(dataset: Dataset, design: Design, name: str) -> OutcomeOffer:
    """Among the rows that pass the design's filters; as the event column, if the design has a time."""
    column = dataset.column(name)
    column = _with_blanks_named(column, design.outcome)
    offer = _offer(column, filter_rows(dataset, design).rows)
    return _as_event_column(offer, column) if design.outcome and design.outcome.time is not None else offer


def build_outcome(dataset: Dataset, design: Design) -> BuiltOutcome:
    outcome = design.outcome
    if outcome is None:
        raise Refusal("Choose the outcome column (--outcome).")
    if outcome.family not in (None, *get_args(Family)):
        raise Refusal(f"There is no outcome family “{outcome.family}”; choose binomial, gaussian or cox.")
    if outcome.family is not None and (outcome.family == "cox") != (outcome.time is not None):
        raise Refusal("The family cox and a follow-up time (--time) go together; give both, or neither.")
    column = _with_blanks_named(dataset.column(outcome.column), outcome)
    missing = is_missing(column, np.arange(dataset.rows))
    selection = filter_rows(dataset, design).without(missing, f"“{column.name}” is missing")
    if outcome.time is not None:
        return _time_to_event(dataset, column, selection, outcome)
    offer = _offer(column, selection.rows)
    if offer.distinct < 2:
        held = f"is “{offer.levels[0][0]}” in every row used" if offer.levels else "has under two values"
        raise Refusal(f"The outcome “{column.name}” {held}; choose an outcome that varies.")
    has_groups = outcome.event is not None or outcome.reference is not None
    if outcome.family == "gaussian" and has_groups:
        raise Refusal("A continuous outcome has no event or reference; remove them, or make it binomial.")
    if (outcome.family or ("binomial" if has_groups else offer.family)) == "gaussian":
        return _continuous(column, selection, outcome)
    return _binary(column, selection, outcome, offer)


def is_event_row(dataset: Dataset, design: Design) -> Mask:
    """Of a time to event, for every row, whether or not it has a time."""
    assert design.outcome is not None
    column = _with_blanks_named(dataset.column(design.outcome.column), design.outcome)
    return _side(column, _chosen_event(column, filter_rows(dataset, design).rows, design.outcome))[0]


def _other_endings(column: Column, outcome: Outcome, is_event: Mask) -> tuple[str, ...]:
    """Of the levels without the event, all but those that say censored, or else all but the commonest."""
    others = levels_of(column, np.flatnonzero(~is_event))
    reference = outcome.reference
    named = (reference,) if isinstance(reference, str) else reference.levels if reference else ()
    censored = {label for label in others.labels if label.casefold() in CENSORED_LEVELS or label in named}
    if len(others.labels) > MOST_CODES or (not censored and len(others.labels) < 2):
        return ()
    return tuple(
        label for label in others.labels if label not in (censored or {others.labels[others.counts.argmax()]})
    )


def _with_blanks_named(column: Column, outcome: Outcome | None) -> Column:
    if outcome is None or not outcome.blank_is_reference or column.name != outcome.column:
        return column
    levels = levels_of(column, np.arange(len(column.values)))
    values = np.where(levels.codes < 0, len(levels.labels), levels.codes).astype(np.float64)
    return Column(
        column.name, "categorical", values, np.zeros(len(values), np.uint8), (*levels.labels, BLANK)
    )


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
        controls = [label for label in found.labels if label.casefold() in REFERENCE_LEVELS]
        control = controls[0] if len(controls) == 1 and len(levels) > 2 and not is_numeric else None
        return OutcomeOffer(levels, len(levels), missing, None, None, control, span)
    event = plain_event(column.name, found.labels)
    reference = next(label for label in found.labels if label != event) if event else None
    return OutcomeOffer(levels, 2, missing, "binomial", event, reference, span)


def _continuous(column: Column, selection: Selection, outcome: Outcome) -> BuiltOutcome:
    if column.kind != "numeric":
        raise Refusal(
            f"“{column.name}” does not hold numbers, so it cannot be a continuous outcome; "
            "choose its event and reference (--event, --reference)."
        )
    # Leaving out the rows beyond a limit would cut off the outcome's ends, so they stand at their limit.
    values = at_limits(column)
    if outcome.log:
        if ((values := values + outcome.log_shift)[selection.rows] <= 0).any():
            raise Refusal(
                f"“{column.name}” is zero or less in some rows, which have no log; correct or empty them."
            )
        values = np.log2(np.where(values > 0, values, np.nan))
    return BuiltOutcome(selection, values, "gaussian")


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


def _as_event_column(offer: OutcomeOffer, column: Column) -> OutcomeOffer:
    labels = [label for label, _ in offer.levels]
    if (event := plain_event(column.name, labels)) is None:
        return replace(offer, family=None, event=None, reference=None)
    return replace(offer, family="cox", event=event, reference=next((e for e in labels if e != event), None))


def _chosen_event(column: Column, rows: Indices, outcome: Outcome) -> str | Group:
    offer, event, reference = _as_event_column(_offer(column, rows), column), outcome.event, outcome.reference
    if event is None:
        event = offer.event if reference is None else _only_other_level(column, reference, rows, offer)
    if event is None:
        raise Refusal(_event_needed(column, offer))
    return event


def _time_to_event(dataset: Dataset, column: Column, selection: Selection, outcome: Outcome) -> BuiltOutcome:
    time, other = dataset.column(outcome.time or ""), outcome.time_if_missing
    if time.name == column.name:
        raise Refusal(
            f"“{time.name}” cannot be both the event and the time; the outcome is the column that says "
            "who had the event (--outcome), and the time is how long each was followed (--time)."
        )
    times = follow_up_times(time, selection.rows)
    event = _chosen_event(column, selection.rows, outcome)
    is_event, label = _side(column, event)
    if isinstance(other, str):
        times = np.where(np.isnan(times), follow_up_times(dataset.column(other), selection.rows), times)
    elif other is not None:
        times[np.isnan(times) & ~is_event] = other
    selection = selection.without(np.isnan(times), f"“{time.name}” is missing")
    endings = _other_endings(column, outcome, is_event | ~np.isin(np.arange(dataset.rows), selection.rows))
    if outcome.reference is not None:
        sides = Outcome(column=column.name, event=event, reference=outcome.reference)
        selection = _binary(column, selection, sides, _offer(column, selection.rows)).selection
    return BuiltOutcome(selection, is_event.astype(np.float64), "cox", label, CENSORED, times, endings)


def _event_needed(column: Column, offer: OutcomeOffer) -> str:
    if offer.distinct < 2:
        held = (
            f"is “{offer.levels[0][0]}” in every row used" if offer.levels else "has no value beside a time"
        )
        return f"No row has an event: “{column.name}” {held}; choose the column that says who had the event."
    way_out = (
        "choose which is the event (--event), and the others count as censored"
        if offer.levels
        else "choose the column that says who had the event"
    )
    return f"The event column “{column.name}” has {_values_held(offer)}; {way_out}."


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


def _values_held(offer: OutcomeOffer) -> str:
    levels = listed([f"“{label}” ({count:,})" for label, count in offer.levels], 10)
    return counted(offer.distinct, "different value") + (f", {levels}" if levels else "")


def _choice_needed(column: Column, offer: OutcomeOffer) -> str:
    if offer.levels:
        way_out = "choose which is the event and which the reference (--event, --reference)"
    else:
        way_out = "cut it into an event and a reference range" if offer.span else "choose another column"
    otherwise = ", or treat it as continuous (--family gaussian)" if offer.span else ""
    return f"The outcome “{column.name}” has {_values_held(offer)}; {way_out}{otherwise}."
