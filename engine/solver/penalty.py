"""The one penalty, on standardised coefficients b:

lambda * sum(l1 * |b| + ridge * b^2 / 2) + b'Pb

A category's indicators have one L1 term between them, on their Euclidean norm, as have a term's several classes.
"""

from dataclasses import dataclass

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.solver.model import lengths
from engine.solver.sample import Sample, TermGroups


@dataclass(frozen=True, eq=False)
class Penalty:
    l1: Floats
    """Infinity keeps a variable out of the model."""
    ridge: Floats
    quadratic: Floats | None = None
    """P. The loss plus b'Pb must be convex."""
    groups: TermGroups | None = None
    """Where some variables share an L1 term. Their weights are equal."""

    def magnitudes(self, values: Floats) -> Floats:
        """Each variable's, or its group's."""
        sizes = lengths(values, 1)
        return sizes if self.groups is None else self.groups.spread(self.groups.sums(sizes**2)) ** 0.5

    def only(self, variables: Indices) -> "Penalty":
        """They must be whole groups, and all the variables where there is a quadratic form."""
        groups = self.groups and TermGroups.of(self.groups.first[variables])
        return Penalty(self.l1[variables], self.ridge[variables], self.quadratic, groups)

    @property
    def entry_weights(self) -> Floats:
        """What sets the largest lambda. Ridge has none, so it is treated as one part in 1,000 lasso."""
        return np.maximum(self.l1, 0.001 * (self.l1 + self.ridge))


def glmnet_factor(factor: Floats) -> Floats:
    """Rescaled to sum to the number of variables. As in glmnet, an excluded variable counts as 1."""
    total = np.where(np.isinf(factor), 1.0, factor).sum()
    return factor * len(factor) / total if total else factor


def elastic_net(
    sample: Sample,
    alpha: float = 1.0,
    *,
    factor: Floats | None = None,
    l1_weights: Floats | None = None,
    quadratic: Floats | None = None,
) -> Penalty:
    """`factor` multiplies both terms and `l1_weights` the L1 term alone. Forced variables get neither."""
    both = np.ones(sample.variables) if factor is None else factor
    on_l1 = both if l1_weights is None else both * l1_weights
    if groups := sample.categories if alpha else None:
        # Where the weights are reciprocals of a first estimate, a group's is then that of its root mean square.
        with np.errstate(divide="ignore", over="ignore"):
            pooled = groups.spread(groups.sizes / groups.sums(on_l1**-2.0) ** 0.5)
        on_l1 = np.where(groups.spread(groups.sizes) > 1, pooled, on_l1)
    excluded = np.isinf(on_l1) & ~sample.forced
    free = sample.forced | excluded
    l1 = alpha * np.where(free, 0.0, on_l1)
    l1[excluded] = np.inf
    return Penalty(l1, (1 - alpha) * np.where(free, 0.0, both), quadratic, groups)
