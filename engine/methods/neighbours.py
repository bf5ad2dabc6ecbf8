"""What adding a marker to a fitted model promises, by the score test, which needs no refit."""

import numpy as np

from engine.runtime.arrays import Floats
from engine.solver.sample import TermGroups
from engine.solver.unpenalised import Likelihood, Maximum

_CELLS_PER_BLOCK = 1 << 18


def promised_falls(
    likelihood: Likelihood, current: Maximum, markers: TermGroups
) -> tuple[Floats, Floats, Floats]:
    """For each marker, the fall in the loss and how many terms it would add; and the model's covariance."""
    inside, ridge, lines = current.variables, likelihood.ridge, likelihood.lines(current.variables)
    likelihood.at(current.beta @ lines)
    weighted = likelihood.weigh(lines)
    covariance = np.linalg.pinv(weighted @ lines.T + np.diag(ridge[inside]), hermitian=True)
    is_taken = np.isin(np.arange(likelihood.variables), [*inside, *likelihood.always])
    is_outside, (falls, terms) = markers.sums(is_taken) == 0, np.zeros((2, len(markers.starts)))
    for size in np.unique(markers.sizes[is_outside]).tolist():
        alike = np.flatnonzero(is_outside & (markers.sizes == size))
        for some in np.array_split(
            alike, min(len(alike), 1 + alike.size * size * lines.shape[1] // _CELLS_PER_BLOCK)
        ):
            likelihood.job.check()
            variables = markers.starts[some, None] + np.arange(size)
            Z, shape = likelihood.lines(variables.ravel()), (len(some), size, -1)
            own = likelihood.weigh(Z).reshape(shape) @ Z.reshape(shape).mT
            shared = Z @ weighted.T
            unique = own - (shared @ covariance).reshape(shape) @ shared.reshape(shape).mT
            scores = (Z @ likelihood.residual).reshape(shape)
            values, turns = (unique[:, 0], np.ones_like(unique)) if size == 1 else np.linalg.eigh(unique)
            is_new = values > 1e-9 * np.trace(own, axis1=1, axis2=2)[:, None]
            curvature = np.where(is_new, values + ridge[variables], np.inf)
            falls[some], terms[some] = (
                ((turns.mT @ scores)[..., 0] ** 2 / curvature).sum(axis=1) / 2,
                is_new.sum(axis=1),
            )
    return falls, terms, covariance
