"""Follow-up times, each of which ends in the event or is censored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import structs

from engine.cohort.association import FALSE_ALARM, level_means
from engine.cohort.blocks import read_blocks, squared_correlation
from engine.cohort.design import Group, Outcome, Ties
from engine.cohort.giveaway import banding, parting
from engine.cohort.levels import levels_of, match_labels
from engine.cohort.offer import OutcomeOffer
from engine.cohort.rows import Selection
from engine.cohort.target import BuiltOutcome, Link
from engine.cohort.vocabulary import EVENT_LEVELS, names_endpoint, time_unit
from engine.data.dataset import Column, Dataset
from engine.errors import Flag, Refusal
from engine.outcomes.event_target import FEWEST_IN_CLASS, EventTarget, side_of, two_sides
from engine.outcomes.kaplan_meier import (
    CENSORED,
    COMPETING,
    ENTRY,
    EVENT,
    at_risk,
    has_entry,
    kaplan_meier,
    laid_out,
    still_followed,
    strata_of,
)
from engine.outcomes.risk_sets import RiskSets, latest_first, status_at
from engine.outcomes.survival.building import (
    chosen_event,
    competing_rows,
    entry_times,
    follow_up_times,
    other_endings,
    stratum_codes,
)
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.text.numbers import to_digits, with_commas
from engine.text.wording import counted

# No marker explains this share of the follow-up times, which censoring cuts short at random.
_SAME_TIME = 0.9


@dataclass(frozen=True, eq=False)
class Survival(EventTarget):
    reference: str = "censored"
    time: str = "time"
    """The column of follow-up times; `column` is that of the events."""
    ties: Ties = "efron"
    competing: tuple[str, ...] = ()
    """The statuses that may rule the event out, but count as censoring. With any, the model's risks are net risks."""
    rivals: tuple[str, ...] = ()
    """Those that are modelled as competing events."""

    strata: str | None = None
    stratum_labels: tuple[str, ...] = ()
    entry: str | None = None

    name, can_be_certain = "cox", False
    settings = ("simulation", "horizon", "threshold", "specificity", "sensitivity")

    @classmethod
    def claims(cls, outcome: Outcome, offer: OutcomeOffer) -> bool:
        return outcome.time is not None

    @classmethod
    def build(cls, dataset: Dataset, column: Column, selection: Selection, outcome: Outcome) -> BuiltOutcome:
        time, other = dataset.column(outcome.time or ""), outcome.time_if_missing
        if time.name == column.name:
            raise Refusal(
                f"“{time.name}” cannot be both the event and the time",
                *("the outcome is the column that says who had the event", Flag("--outcome")),
                *(", and the time is how long each was followed", Flag("--time")),
            )
        times = follow_up_times(time, selection.rows)
        event = chosen_event(column, selection.rows, outcome)
        is_event, label = side_of(column, event)
        if isinstance(other, str):
            times = np.where(np.isnan(times), follow_up_times(dataset.column(other), selection.rows), times)
        elif other is not None:
            times[np.isnan(times) & ~is_event] = other
        selection = selection.without(np.isnan(times), f"“{time.name}” is missing")
        is_rival, rivals = competing_rows(column, outcome.competing_events, is_event)
        censored = selection.rows[~(is_event | is_rival)[selection.rows]]
        endings = () if outcome.competing is False else other_endings(column, outcome, censored)
        if outcome.reference is not None:
            selection = two_sides(column, selection, event, outcome.reference, is_rival)[0]
        selection, entries = entry_times(dataset, outcome, selection, times)
        selection, labels, strata = stratum_codes(dataset, outcome, selection)
        y = np.column_stack([times, np.select([is_event, is_rival], [EVENT, COMPETING], CENSORED)])[
            selection.rows
        ]
        y = laid_out(y, strata, None if entries is None else entries[selection.rows])
        target = cls(
            y,
            column.name,
            label,
            "censored",
            time.name,
            outcome.ties,
            endings,
            rivals,
            outcome.strata,
            labels,
            outcome.entry,
        )
        return BuiltOutcome(selection, target)

    def settled(self, outcome: Outcome, dataset: Dataset) -> Outcome:
        settled, names = super().settled(outcome, dataset), {column.name for column in dataset.columns}
        if self.time not in names:
            raise Refusal(f"The file lacks the follow-up time, “{self.time}”.")
        # “Censored” is no level, and the end of the study says nothing of how long these subjects were followed.
        reference = settled.reference if isinstance(outcome.reference, Group) else outcome.reference
        other_time = outcome.time_if_missing if outcome.time_if_missing in names else None
        # A small cohort may have had none of them.
        present = match_labels(self.rivals, levels_of(dataset.column(self.column)).labels) >= 0
        rivals = tuple(label for label, is_present in zip(self.rivals, present, strict=True) if is_present)
        return structs.replace(
            settled,
            entry=self.entry if self.entry in names else None,
            reference=reference,
            time_if_missing=other_time,
            competing_events=rivals,
        )

    @property
    def family_name(self) -> str:
        return ("fine-gray" if self.rivals else "cox") + ("" if self.ties == "efron" else "-breslow")

    @property
    def link(self) -> Link:
        """LP is the log cumulative hazard by the horizon."""
        return Link(
            lambda eta: -np.expm1(-np.exp(np.minimum(eta, 700))),
            lambda risk: np.log(-np.log1p(-risk)),
            "1 − exp(−exp(LP))",
            "1-EXP(-EXP(MAX(MIN({0},6),-700)))",
            True,
        )

    @property
    def compared_within(self) -> tuple[str, Indices] | None:
        return (self.strata, strata_of(self.y)) if self.strata else None

    @property
    def baseline_levels(self) -> tuple[str, ...]:
        return self.stratum_labels

    @property
    def baselines(self) -> Indices:
        return strata_of(self.y)

    @property
    def times(self) -> Floats:
        return self.y[:, 0]

    @property
    def clocks(self) -> list[Floats]:
        """The times; and with late entry, how long each was followed."""
        return [self.times, self.times - self.y[:, ENTRY]] if has_entry(self.y) else [self.times]

    @property
    def start(self) -> float:
        """From when anyone was at risk."""
        return max(float(self.y[:, ENTRY].min()), 0) if has_entry(self.y) else 0.0

    @property
    def setting(self) -> Floats:
        return self.y[:, ENTRY:].T

    @property
    def observed(self) -> Floats:
        return (self.y[:, 1] == EVENT).astype(np.float64)

    @property
    def competed(self) -> int:
        return int(np.sum(self.y[:, 1] == COMPETING))

    @property
    def censored(self) -> int:
        return self.others - self.competed

    @property
    def estimator(self) -> str:
        """Of an observed risk."""
        return "Aalen–Johansen" if self.rivals else "Kaplan–Meier"

    @property
    def rival(self) -> str:
        return " or ".join(map(self._in_words, self.rivals))

    def events_by(self, horizon: float) -> tuple[Floats, Floats]:
        """Rows whose status at the horizon is known stand in for those censored before it (Uno et al. 2007)."""
        has_event, is_free = status_at(self.y, horizon)
        if has_entry(self.y):
            # The chance of being under observation at a time is the share at risk over the share that survives.
            until = np.minimum(self.times, horizon)
            weights = (
                len(until) * kaplan_meier(self.y).just_before(until) / np.maximum(at_risk(self.y, until), 1)
            )
            return has_event.astype(np.float64), (has_event | is_free) * weights
        followed = still_followed(self.y).just_before(np.minimum(self.times, horizon))
        return has_event.astype(np.float64), (has_event | is_free) / followed

    @cached_property
    def signal(self) -> Floats:
        """The event, less that expected by the row's time."""
        order, expected = latest_first(self.y), np.empty(len(self.y))
        sets = RiskSets(self.y[order], "breslow")
        expected[order] = sets.given(1 / sets.over(np.ones(len(order))))
        return self.observed - expected

    @property
    def groups(self) -> tuple[tuple[str, ...], Indices]:
        return ("Censored", "Event", "Competing event")[: 2 + bool(self.rivals)], self.y[:, 1].astype(np.intp)

    def case_mix(self, batches: Indices) -> Floats:
        return np.log(level_means(batches, self.observed) / level_means(batches, self.observed - self.signal))

    def require_enough(self) -> None:
        if self.events < FEWEST_IN_CLASS:
            raise Refusal(
                f"“{self.column}” is {self.event} in {counted(self.events, 'row')}, but an analysis needs at least "
                f"{FEWEST_IN_CLASS} events; add rows or choose another event."
            )
        self._require_variety(self.times, "The follow-up time")

    def information(self, subjects: Indices | None) -> tuple[int, str]:
        what = "events" if subjects is None else "subjects with the event"
        return self._count(self.observed == 1, subjects), what

    def told_by(
        self, coded: Sequence[Column], offered: Sequence[Column], rows: Indices, job: Job
    ) -> set[str]:
        """Also those that hold the follow-up time in another unit, or another endpoint."""
        telling = parting(coded, rows, self.observed, job) | banding(coded, rows, self.times, job)
        amounts = [column for column in offered if column.kind == "numeric"]
        for block, times in (
            (block, times) for block in read_blocks(amounts, rows, job) for times in self.clocks
        ):
            known = ~np.isnan(block.values)
            share, freedom = (
                squared_correlation(block.values, known, times - times.mean()),
                known.sum(axis=1) - 2,
            )
            # About the chance of so high a correlation between unrelated columns.
            chance = (1 - share).clip(0, 1) ** (freedom.clip(0) / 2)
            is_same = (share > _SAME_TIME) & (chance < FALSE_ALARM / len(amounts))
            telling.update(amounts[block.span.start + index].name for index in np.flatnonzero(is_same))
        return telling | {column.name for column in offered if names_endpoint(column.name)}

    @property
    def unit(self) -> str:
        """Empty where the column's name gives none."""
        return time_unit(self.time)

    def moment(self, time: float) -> str:
        number, unit = with_commas(to_digits(time, 6)), self.unit[:-1] if time == 1 else self.unit
        return f"{number} {unit}" if unit else f"time {number}"

    @property
    def endpoint(self) -> str:
        """“Death”, for a column of that name that holds 1 or yes."""
        is_plain = self.event.casefold() in EVENT_LEVELS and not (self.competing or self.rivals)
        is_named = self.column.casefold() != "status"
        return self.column if is_plain and is_named else self._in_words(self.event)

    def _in_words(self, level: str) -> str:
        if level.casefold() in ("dead", "died", "deceased"):
            return "death"
        is_code = level.casefold() in EVENT_LEVELS or len(level) < 3 or any(map(str.isdigit, level))
        # Nor does “the hazard of Relapsed” read well.
        return f"{self.column} = {level}" if is_code or level.casefold().endswith("ed") else level

    def comparison(self) -> str:
        verb = "is" if self.censored == 1 else "are"
        rival = f", and {self.competed:,} had the competing event ({self.rival})" if self.rivals else ""
        return f"after the time in “{self.time}”; {counted(self.censored, 'row')} {verb} censored{rival}"

    @property
    def summary(self) -> str:
        model, rival = (
            ("Fine–Gray", f"{self.competed:,} with a competing one, ") if self.rivals else ("Cox", "")
        )
        within = f" within {len(self.stratum_labels):,} strata" if self.strata else ""
        return (
            f"{model} regression{within}{', with late entry' if self.entry else ''}. "
            f"{counted(self.events, 'row')} with the event, {rival}{self.censored:,} censored"
        )

    @property
    def class_names(self) -> list[tuple[str, str, int]]:
        return [
            (
                f"Event: {self.event if self.rivals else self.endpoint}",
                f"{self.column} {self.event} (the event)",
                self.events,
            ),
            *([("Competing event", f"{self.rival} (competing)", self.competed)] if self.rivals else []),
            ("Censored", self.reference, self.censored),
        ]


PART = Survival
