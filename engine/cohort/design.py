"""The user's choices about what each column is for, and which rows take part."""

from typing import Literal

import msgspec

from engine.text.numbers import in_full, percent

Role = Literal["predictor", "always-included", "batch", "subject", "identifier", "ignored"]
Ties = Literal["efron", "breslow"]
# What the study check asks about: the table, the outcome, a column's values, and what a column is for.
Topic = Literal[
    "records", "sparse",
    "blank", "event", "dates", "time", "competing", "matched", "skewed", "far",
    "missing-code", "reversed", "codes",
    "subject", "batch", "order", "afterwards", "calendar",
]  # fmt: skip


class Group(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Some of a column's values: the named `levels`, or numbers from `low` up to but not including `high`."""

    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    label: str = ""
    """What results call the group, such as "Overweight"."""

    def describe(self) -> str:
        if self.levels:
            return " or ".join(self.levels)
        if self.low is None:
            return "any value" if self.high is None else f"under {in_full(self.high)}"
        if self.high is None:
            return f"{in_full(self.low)} or more"
        return f"{in_full(self.low)} to under {in_full(self.high)}"


class Outcome(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    column: str
    family: str | None = None
    event: str | Group | None = None
    reference: str | Group | None = None
    """Rows that are neither the event nor the reference are left out. For a time to event it is what counts
    as censored; where only the event is given, every other value does."""
    time: str | None = None
    """The column of follow-up times. It makes the outcome a time to event, and `column` the event column."""
    ties: Ties = "efron"
    blank_is_reference: bool = False
    """An empty cell means that there was no event."""
    time_if_missing: str | float | None = None
    """The column that has the time where `time` has none; or the time to which such censored rows were followed."""
    competing: bool | None = None
    """Whether a third status that counts as censoring rules the event out. Unless denied, risks are net risks."""
    competing_events: tuple[str, ...] = ()
    """The statuses that are modelled as ruling it out."""
    strata: str | None = None
    """The column by which the baseline hazard may differ."""
    entry: str | None = None
    """The column of the times from which the rows were at risk, on the scale of `time`."""
    matched: str | None = None
    """The column that names each case's set of controls."""
    classes: tuple[str | Group, ...] = ()
    """Of several: the reference or the lowest grade first. Rows in none are left out."""
    log: bool = False
    log_shift: float = 0.0
    """A continuous outcome with `log` is analysed as log2 of its value plus this."""

    @property
    def names_sides(self) -> bool:
        return self.event is not None or self.reference is not None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.purposes)

    @property
    def purposes(self) -> dict[str, str]:
        other = self.time_if_missing if isinstance(self.time_if_missing, str) and self.time else None
        named = (
            (self.column, "The outcome is built from it."),
            *((each, "The time to the event, or to censoring.") for each in (self.time, other)),
            (self.entry, "The time from which each row was at risk."),
            (self.strata, "Each of its values has a baseline hazard of its own."),
            (self.matched, "Cases are compared with the controls of their own set."),
        )
        return {name: purpose for name, purpose in named if name is not None}

    @property
    def is_simple(self) -> bool:
        """Whether nothing but its column's values says what kind it is."""
        return self.time is None and self.matched is None and not self.classes


class RowFilter(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    column: str
    group: Group
    keep: bool = True
    """Whether the group's rows are the ones kept, or the ones left out."""


class Omission(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A sample that is left out by hand."""

    column: str | None
    value: str
    """Its ID in that column; without one, the number of its data row."""
    reason: str


class QualityControl(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Repeated measurements of one pooled sample, which show how steady each marker's assay is."""

    column: str
    text: str = "QC"
    """What their cells say, or else contain."""
    most_cv: float = 0.3


class Holdout(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The subjects that are kept for one final test: a group of a column, those from a date on, or a share."""

    column: str | None = None
    group: Group | None = None
    since: str | None = None
    share: float | None = None

    def describe(self) -> str:
        if self.column is None:
            return f"a random {percent(self.share or 0)}"
        return f"those whose “{self.column}” is {self.group.describe() if self.group else f'{self.since} or later'}"


class Design(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    outcome: Outcome | None = None
    roles: dict[str, Role] = {}
    """Only the roles that the user set; every other column keeps its suggested role."""
    gold: dict[str, str] = {}
    """Marker to the column that holds its gold-standard measurement."""
    error_variances: dict[str, float] = {}
    """Marker to its error variance on the scale analysed, where that is known and not to be estimated."""
    references: dict[str, str] = {}
    """Predictor to the level that its others are compared with. Numbers named here are categories."""
    filters: tuple[RowFilter, ...] = ()
    omitted: tuple[Omission, ...] = ()
    quality: QualityControl | None = None
    holdout: Holdout | None = None
    complete_cases: bool = False
    only: tuple[str, ...] = ()
    """If any are named, no other column is a predictor unless it is always included."""
    comparators: tuple[str, ...] = ()
    """Markers or existing scores that each model is set against. They need not be predictors."""
    costs: dict[str, float] = {}
    """What each marker costs to measure, in any one unit. The others cost 1."""
    checked: dict[str, tuple[Topic, ...]] = {}
    """For each column, the study check's questions that were answered. The answers are the other choices."""
