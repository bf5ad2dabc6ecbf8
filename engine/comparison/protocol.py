"""How a kind of outcome is set against each marker alone."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from engine.cohort.target import Target
from engine.comparison.characteristics import Characteristic, Units
from engine.comparison.estimates import Estimates, Subjects
from engine.data.dataset import Dataset
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job


@dataclass(frozen=True)
class Comparison(ABC):
    target: Target

    needs_regression = False
    """Whether only the regression can test Table 1's groups."""

    @abstractmethod
    def regress(self, x: Floats, y: Floats, subjects: Subjects | None, job: Job) -> Estimates:
        """`x` has a standardised line for each term."""

    def groups(self) -> tuple[tuple[str, ...], Indices]:
        """Table 1's columns, and each row's."""
        return self.target.groups

    def characteristics(self, dataset: Dataset, units: Units) -> list[Characteristic]:
        """What Table 1 says of the outcome itself."""
        return []


def comparison_for(target: Target) -> Comparison:
    return target.part("comparison")(target)
