"""Conditional logistic regression."""

from dataclasses import replace

import numpy as np

from engine.errors import Refusal
from engine.outcomes.kaplan_meier import laid_out, strata_of
from engine.outcomes.matched.target import MatchedSets
from engine.outcomes.partial_likelihood import PartialLikelihood
from engine.runtime.arrays import Floats, Indices
from engine.solver.family import family_named
from engine.solver.likelihood import LARGEST_LOG_ODDS
from engine.solver.sample import Sample, TermGroups


class Conditional(PartialLikelihood):
    name, deviance_label, ratio_label = "matched", "Conditional deviance", "Odds ratio"

    def target(self, y: Floats) -> MatchedSets:
        return MatchedSets(y)

    def laid_out(self, y: Floats, strata: Indices | None, entry: Floats | None) -> Floats:
        if strata is None or entry is not None or y.ndim != 1:
            raise Refusal(
                "For the family matched, y is 1 for a case and 0 for a control, and strata names each row's set."
            )
        if (
            not np.isin(y, (0, 1)).all()
            or (np.bincount(strata, y) != 1).any()
            or np.bincount(strata).min() < 2
        ):
            raise Refusal("Each matched set must have one case, coded 1, and at least one control, coded 0.")
        return laid_out(np.column_stack([np.ones(len(y)), y]), strata, None)

    def checked(self, y: Floats) -> Floats:
        if not 0 < y[:, 1].mean() < 1:
            raise Refusal("A matched study needs cases and controls.")
        return y

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        """As for a binary outcome, the odds are clipped, so that one confident mistake cannot decide the tuning."""
        order = self.order(y)
        sets, eta = TermGroups.of(strata_of(y[order])), np.atleast_2d(eta).take(order, axis=1)
        eta = eta - sets.spread(np.maximum.reduceat(eta, sets.starts, axis=1))
        return super().deviance(y[order], weights[order], np.maximum(eta, -LARGEST_LOG_ODDS))

    def for_sampler(self, sample: Sample) -> Sample:
        """Orthonormal contrasts within each set, which are independent rows of a linear model with no intercept."""
        rows = sample.rows[self.order(sample.y)]
        sets = TermGroups.of(strata_of(sample.target.y[rows]))
        values, depth = (
            np.vstack([sample.columns[:, rows], sample.target.observed[rows]]),
            np.arange(len(rows)) - sets.first,
        )
        values -= sets.spread(sets.sums(values) / sets.sizes)
        # Each set sums to zero, so a running total starts anew in each.
        later = np.flatnonzero(depth)
        contrasts = (depth[later] * values[:, later] - values.cumsum(axis=1)[:, later - 1]) / np.sqrt(
            depth * (depth + 1)
        )[later]
        # With every other set turned over, the sampler's own intercept takes nothing from the markers.
        contrasts *= sets.spread((-1.0) ** np.arange(len(sets.sizes)))[later]
        linear, count = family_named("gaussian"), len(later)
        return replace(
            sample,
            columns=np.ascontiguousarray(contrasts[:-1]),
            target=linear.target(contrasts[-1]),
            family=linear,
            rows=np.arange(count),
            weights=np.ones(count),
            all_subjects=None,
        )


PART = Conditional
