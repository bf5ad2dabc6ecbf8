"""Step 5: a missing amount becomes the training median."""

from dataclasses import dataclass

import numpy as np

from engine.preprocess.logarithm import Logarithm
from engine.preprocess.plan import Override, overridden
from engine.runtime.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Filling:
    value: Floats
    """On the scale of the steps before it."""

    def apply(self, values: Floats, markers: Indices | slice) -> Floats:
        np.copyto(values, self.value[markers, None], where=np.isnan(values))
        return values


def learn_filling(medians: Floats, logarithm: Logarithm, overrides: dict[int, Override]) -> Filling:
    typed = overridden(np.full(len(medians), np.nan), overrides, "fill")
    typed = logarithm.apply(typed[:, None], slice(None))[:, 0]
    return Filling(np.where(np.isnan(typed), medians, typed))
