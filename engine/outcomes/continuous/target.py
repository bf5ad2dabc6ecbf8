"""An amount, as it is or as its log."""

from dataclasses import dataclass

import numpy as np

from engine.cohort.association import level_means
from engine.cohort.blocks import at_limits, read_blocks
from engine.cohort.design import Outcome
from engine.cohort.offer import OutcomeOffer, offer_of
from engine.cohort.rows import Selection
from engine.cohort.target import BuiltOutcome, Link, Target
from engine.data.dataset import Column, Dataset
from engine.errors import Flag, Refusal
from engine.runtime.arrays import Floats, Indices
from engine.text.numbers import in_full, rounded
from engine.text.wording import counted


@dataclass(frozen=True, eq=False)
class Continuous(Target):
    log_shift: float | None = None
    """Where `y` is log2 of the column's value plus this."""

    name, settings = "gaussian", ("trees", "simulation")

    @classmethod
    def claims(cls, outcome: Outcome, offer: OutcomeOffer) -> bool:
        return outcome.is_simple and offer.is_amount and not outcome.names_sides

    @classmethod
    def build(cls, dataset: Dataset, column: Column, selection: Selection, outcome: Outcome) -> BuiltOutcome:
        offer_of(column, selection.rows).require_variety(column.name)
        if outcome.names_sides:
            raise Refusal("A continuous outcome has no event or reference; remove them, or make it binomial.")
        if column.kind != "numeric":
            cause = f"“{column.name}” does not hold numbers, so it cannot be a continuous outcome"
            raise Refusal(cause, "choose its event and reference", Flag("--event, --reference"))
        # Leaving out the rows beyond a limit would cut off the outcome's ends, so they stand at their limit.
        values = at_limits(column)[selection.rows]
        if not outcome.log:
            return BuiltOutcome(selection, cls(values, column.name))
        if ((shifted := values + outcome.log_shift) <= 0).any():
            raise Refusal(
                f"“{column.name}” is zero or less in some rows, which have no log; correct or empty them."
            )
        return BuiltOutcome(selection, cls(np.log2(shifted), column.name, outcome.log_shift))

    @property
    def measure(self) -> str:
        """What the model predicts."""
        if self.log_shift is None:
            return self.column
        plus = f" + {in_full(self.log_shift)}" if self.log_shift else ""
        return f"log2({self.column}{plus})"

    @property
    def link(self) -> Link:
        if (shift := self.log_shift) is None:
            return Link(np.asarray, float, "LP", "{0}", False)
        less = f" − {in_full(shift)}" if shift else ""
        return Link(
            lambda eta: np.exp2(eta) - shift,
            lambda value: float(np.log2(max(value + shift, 1e-300))),
            f"2^LP{less}",
            f"2^{{0}}{less.replace(' − ', '-')}",
            False,
        )

    def case_mix(self, batches: Indices) -> Floats:
        return level_means(batches, self.y)

    @property
    def summary(self) -> str:
        span = f"from {rounded(self.y.min())} to {rounded(self.y.max())}"
        return f"Linear regression. Continuous, {span} in {counted(len(self.y), 'row')}"

    @property
    def brief(self) -> str:
        return "continuous"

    def notes(self, outcome: Outcome, column: Column, rows: Indices) -> list[str]:
        if beyond := int(next(read_blocks([column], rows)).beyond.sum()):
            return [f"The outcome is beyond a limit in {counted(beyond, 'row')}, and is taken to be at it."]
        return []


PART = Continuous
