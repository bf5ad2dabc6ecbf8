"""What the families of three or more classes have in common."""

from abc import ABC

import numpy as np

from engine.cohort.offer import MOST_CLASSES
from engine.errors import Refusal
from engine.outcomes.class_target import ClassTarget
from engine.runtime.arrays import Floats, Indices
from engine.solver.family import Family, family_named

# As for a binary outcome, so that one confident mistake cannot decide the tuning.
LEAST_PROBABILITY = 1e-5


class ClassFamily(Family, ABC):
    """There is one for each number of classes, since a resample may lack some. With none, it stands for them all."""

    deviance_label, ratio_label = "Deviance", "Odds ratio"
    kind: type[ClassTarget]

    def __init__(self, count: int = 0) -> None:
        self.count, self.intercepts = count, count - 1
        self.name = f"{self.kind.name}-{count}" if count else self.kind.name

    @classmethod
    def variants(cls) -> list[Family]:
        return [cls(count) for count in (0, *range(3, MOST_CLASSES + 1))]

    def suited_to(self, y: Floats) -> Family:
        if self.count:
            return self
        if not 2 <= y.max(initial=0) < MOST_CLASSES:
            raise Refusal(
                f"For the family {self.name}, y must hold 3 to {MOST_CLASSES} classes, coded 0, 1, 2 and so on."
            )
        return family_named(f"{self.name}-{int(y.max()) + 1}")

    def target(self, y: Floats) -> ClassTarget:
        return self.kind(y, levels=tuple(map(str, range(self.count))))

    def checked(self, y: Floats) -> Floats:
        if not np.array_equal(np.unique(y), np.arange(self.count)):
            raise Refusal(
                f"The outcome's {self.count} classes must be coded 0 to {self.count - 1}, and each must occur."
            )
        return y

    def classes(self, y: Floats) -> Indices:
        return y.astype(np.intp)

    def shares(self, y: Floats, weights: Floats) -> tuple[Floats, float]:
        """Of the classes, with their entropy."""
        shares = np.maximum(np.bincount(self.classes(y), weights, self.count), 1e-9)
        return shares, float(-shares @ np.log(shares))

    def mean(self, eta: Floats) -> Floats:
        return self.target(np.empty(0)).link.mean(eta)

    def deviance_of(self, own: Floats, weights: Floats) -> Floats:
        """From each row's probability of its own class."""
        return -2 * np.log(own.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)) @ weights / weights.sum()
