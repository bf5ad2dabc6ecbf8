"""A sample as the kernels take it: each variable centred and scaled on the sample's own rows alone."""

from typing import NamedTuple

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.family import Response
from engine.solver.model import Model
from engine.solver.products import Products, can_condense, condense, products_of
from engine.solver.sample import Sample, TermGroups
from engine.solver.scaling import centre_within, scale_columns
from engine.solver.state import ROWS_PER_REGISTER, Reals, Rows, aligned_empty, new_rows


class Standardised(NamedTuple):
    sample: Sample
    Z: Reals
    """The variables, then the intercepts. A constant variable is all zeros."""
    centre: Floats
    scale: Floats
    """The 1/n standard deviation; 1 for a constant variable."""
    response: Response
    weights: Floats
    rows: Indices
    """The sample's rows, in the order that the family wants."""
    quadratic: Floats | None = None
    """Where Z is condensed, the rest of the loss's Hessian."""

    def correlations(self) -> Floats:
        """Between the variables; zero for a constant one."""
        scaled = self.terms * np.sqrt(self.weights)
        return scaled @ scaled.T + (0 if self.quadratic is None else self.quadratic[:-1, :-1])

    def room_for(self, rows: int) -> "Standardised":
        """A copy for the kernels to write a training set of at most so many rows into."""
        if self.quadratic is not None:
            return self._replace(Z=self.Z.copy(), quadratic=self.quadratic.copy())
        Z, weights = aligned_empty((len(self.Z), _padded(rows)), np.float32), np.zeros(_padded(rows))
        Z[-1] = 1
        return self._replace(
            Z=Z, weights=weights, response=self.response._replace(parts=weights[None].copy())
        )

    @property
    def terms(self) -> Reals:
        return self.Z[: self.sample.variables]

    def new_rows(self) -> Rows:
        family = self.sample.family
        return new_rows(family.code, self.response.parts, self.weights, family.width, family.intercepts)

    def beta_of(self, model: Model | None) -> Floats:
        """The solver's variables for a model, or for that of no terms."""
        family, response = self.sample.family, self.response
        beta = np.zeros(len(self.Z) * family.width)
        beta[-family.intercepts :] = response.null_intercept
        if model is not None:
            intercepts = (
                model.baseline[0] + family.widened(np.asarray(self.centre @ model.coef)) - response.shift
            )
            beta[: -family.intercepts] = (
                family.folded(model.coef) * self.scale[:, None]
            ).ravel() / response.scale
            beta[-family.intercepts :] = (
                family.folded(intercepts).ravel() * family.has_intercept / response.scale
            )
        return beta

    def per_unit(self, terms: Indices | slice, beta: Floats, intercepts: Floats) -> tuple[Floats, Floats]:
        """Baselines and coefficients, from the solver's: models by `terms` by width, and models by intercepts."""
        family, response, count = self.sample.family, self.response, len(beta)
        coef = beta * response.scale / self.scale[terms, None]
        offsets = family.widened(family.unfolded(self.centre[terms] @ coef))
        own = family.unfolded(intercepts.reshape(count, family.intercepts // family.width, family.width))
        baselines = own.reshape(count, *family.lines) * response.scale + response.shift - offsets
        return baselines if family.has_intercept else np.zeros(count), family.unfolded(coef)


def standardise(sample: Sample, precise: bool = False, keep_rows: bool = False) -> Standardised:
    """Unless it is `precise` or must `keep_rows`, the result may have other rows that give the same loss."""
    if can_condense(sample) and not (precise or keep_rows):
        return condensed(sample, products_of(sample, Job(1)))
    rows, order = len(sample.rows), sample.family.order(sample.y)
    cuts, places = sample.family.cut_points, sample.rows[order]
    y = sample.target.y.take(places, axis=0)
    Z = aligned_empty(
        (sample.variables + max(cuts, 1), _padded(rows + cuts)), np.float64 if precise else np.float32
    )
    weights, scratch = np.zeros(Z.shape[1]), np.zeros(Z.shape[1])
    weights[:rows] = sample.weights[order] / sample.size
    centre, scale = np.empty((2, sample.variables))
    scale_columns(sample.columns, places, weights, scratch, Z, centre, scale)
    Z[sample.variables :] = sample.family.has_intercept and not cuts
    if cuts:
        Z[:, -cuts:] = np.eye(len(Z), cuts, -sample.variables)
    if (strata := sample.family.strata(y)) is not None:
        centre_within(Z, np.append(TermGroups.of(strata).starts, rows))
    response = sample.family.response(y, weights[:rows])
    parts = np.zeros((len(response.parts), len(weights)))
    parts[:, :rows] = response.parts
    return Standardised(sample, Z, centre, scale, response._replace(parts=parts), weights, places)


def _padded(rows: int) -> int:
    return rows + -rows % ROWS_PER_REGISTER


def condensed(sample: Sample, products: Products) -> Standardised:
    lines, weights = sample.variables + 1, np.full(ROWS_PER_REGISTER, 1 / ROWS_PER_REGISTER)
    Z, quadratic = aligned_empty((lines, len(weights)), np.float32), np.empty((lines, lines))
    centre, scale = np.empty((2, lines))
    condense(products, -1, Z, quadratic, centre, scale)
    response = Response(np.full((1, len(weights)), 1.0), 0.0, 0.5, centre[-1], scale[-1])
    return Standardised(sample, Z, centre[:-1], scale[:-1], response, weights, sample.rows, quadratic)
