"""Fewer rows of a very common outcome, so that the sampler can move between models.

Each such row's latent value echoes the model that drew it and says next to nothing of its own, so thousands of them
hold the chain where it is. Choosing rows by their outcome alone makes no idle marker seem to matter.
"""

import numpy as np

from engine.runtime.arrays import Floats, Mask

MOST_PER_RARE = 50


def thinned(sides: Floats) -> Mask:
    """Which rows to keep. `sides` are as `Family.latent` gives them."""
    kept = np.ones(len(sides), bool)
    for common in (np.flatnonzero(sides == side) for side in (-1, 1)):
        if 0 < (most := MOST_PER_RARE * (len(sides) - len(common))) < len(common):
            kept[np.random.default_rng(0).permutation(common)[most:]] = False
    return kept
