"""Multinomial logistic regression. A model's coefficients sum to zero over the classes, as glmnet's grouped ones do."""

import numpy as np
from scipy import linalg

from engine.outcomes.class_family import ClassFamily
from engine.outcomes.multinomial.target import Classes
from engine.runtime.arrays import Floats, Indices
from engine.solver.family import Response, family_named
from engine.solver.likelihood import MULTINOMIAL
from engine.solver.sample import Sample
from engine.solver.thinning import thinned

_MOST_SCALINGS = 500


class Multinomial(ClassFamily):
    code, kind = MULTINOMIAL, Classes

    def __init__(self, count: int = 0) -> None:
        super().__init__(count)
        self.width, self.lines = count - 1, (count,)
        self._contrasts = -linalg.helmert(max(count, 2))

    def folded(self, coef: Floats) -> Floats:
        return coef @ self._contrasts.T

    def unfolded(self, beta: Floats) -> Floats:
        return beta @ self._contrasts

    def effects(self, coef: Floats) -> Floats:
        return coef[..., 1:] - coef[..., :1]

    def response(self, y: Floats, weights: Floats) -> Response:
        shares, entropy = self.shares(y, weights)
        return Response((np.arange(self.count)[:, None] == y) * 1.0, self.folded(np.log(shares)), entropy)

    def deviance(self, y: Floats, weights: Floats, eta: Floats) -> Floats:
        by_class = np.moveaxis(eta, -1, 0) - eta[..., np.arange(len(y)), self.classes(y)]
        return self.deviance_of(1 / np.exp(np.minimum(by_class, 100)).sum(axis=0), weights)

    def intercept_shifts(self, y: Floats, eta: Floats) -> Floats:
        shifts, wanted = (
            np.zeros((len(eta), self.count)),
            np.bincount(self.classes(y), minlength=self.count) / len(y),
        )
        for _ in range(_MOST_SCALINGS):
            shifts += (
                step := np.log((wanted + 1e-12) / (self.mean(eta + shifts[:, None]).mean(axis=1) + 1e-12))
            )
            if np.abs(step).max() < 1e-8:
                break
        return shifts - shifts.mean(axis=1, keepdims=True)

    def _steps(self, y: Floats) -> tuple[Indices, list[Indices]]:
        """The classes from the commonest down, and the rows that are left when each has its turn."""
        order = np.argsort(-np.bincount(self.classes(y), minlength=self.count), kind="stable")
        return order, [np.flatnonzero(np.isin(y, order[step:])) for step in range(self.width)]

    def sampled_sides(self, y: Floats) -> list[Floats]:
        return [2 * (y[own] == code) - 1.0 for code, own in zip(*self._steps(y), strict=False)]

    def for_sampler(self, sample: Sample) -> Sample:
        """The likelihood factors into each class against those that are left. A marker is in all of these or none."""
        y, (order, blocks) = sample.y, self._steps(sample.y)
        blocks = [own[thinned(sides)] for own, sides in zip(blocks, self.sampled_sides(y), strict=True)]
        places, block = np.concatenate(blocks), np.repeat(np.arange(self.width), list(map(len, blocks)))
        columns = np.zeros((sample.variables + 1, self.width, len(places)))
        for step, own in enumerate(blocks):
            values = sample.columns[:, sample.rows[own]]
            columns[:-1, step, block == step], columns[-1, step] = (
                values - values.mean(axis=1, keepdims=True),
                block == step,
            )
        binary, subjects = family_named("binomial"), sample.subjects
        return Sample(
            columns.reshape(-1, len(places)),
            binary.target((y[places] == order[block]) * 1.0),
            binary,
            np.append(sample.forced, True).repeat(self.width),
            np.append(sample.groups, -2).repeat(self.width),
            np.arange(len(places)),
            np.ones(len(places)),
            None if subjects is None else subjects[places],
        )


PART = Multinomial
