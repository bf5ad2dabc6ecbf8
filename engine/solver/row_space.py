"""Ridge regression on wide data, as a problem with no more variables than rows.

The coefficients lie in the span of the rows, and a rotation keeps their length.
"""

from dataclasses import replace

import numpy as np

from engine.runtime.arrays import Floats
from engine.solver.model import Path
from engine.solver.model import lengths as sizes_of
from engine.solver.penalty import Penalty
from engine.solver.standardise import Standardised, standardise

_VARIABLES_PER_ROW = 10
# The decomposition cannot be cancelled, and with this many rows is over in a moment.
_MOST_ROWS = 500
_LEAST_VARIANCE = 1e-12


def is_wide_ridge(rows: int, penalty: Penalty, data: Standardised | None = None) -> bool:
    """With the `data`, only the variables that vary are counted."""
    if rows > _MOST_ROWS or penalty.quadratic is not None or penalty.l1.any():
        return False
    if np.count_nonzero(penalty.ridge) < _VARIABLES_PER_ROW * rows:
        return False
    return (
        data is None
        or int(np.count_nonzero(penalty.ridge * data.terms.any(axis=1))) >= _VARIABLES_PER_ROW * rows
    )


class RowSpace:
    """`data` has the unpenalised variables, then the principal components of the others."""

    def __init__(self, data: Standardised, penalty: Penalty) -> None:
        sample, self._wide = data.sample, data
        self._free = np.flatnonzero(penalty.ridge == 0)
        # In these units every variable has the same penalty.
        self._unit = np.where(penalty.ridge > 0, penalty.ridge, np.inf) ** -0.5
        Z = self._rescaled()
        squares, vectors = np.linalg.eigh(Z.T @ Z)
        kept = squares > _LEAST_VARIANCE * squares[-1]
        lengths = np.sqrt(squares[kept])
        self._to_rows = vectors[:, kept] / lengths

        free = len(self._free)
        columns = np.empty((free + len(lengths), len(data.rows)))
        columns[:free], columns[free:] = data.Z[self._free, : len(data.rows)], (vectors[:, kept] * lengths).T
        narrow = replace(
            sample,
            columns=columns,
            target=sample.target.take(data.rows),
            forced=np.arange(len(columns)) < free,
            groups=np.arange(len(columns)),
            bends=None,
            costs=None,
            rows=np.arange(len(data.rows)),
            weights=data.weights[: len(data.rows)] * sample.size,
            all_subjects=None,
            remeasured=None,
        )
        self.data = standardise(narrow)
        self.penalty = Penalty(np.zeros(len(columns)), np.where(narrow.forced, 0, self.data.scale**-2))

    def _rescaled(self) -> Floats:
        return self._wide.terms[:, : len(self._wide.rows)] * self._unit[:, None]

    def restored(self, path: Path) -> Path:
        """A path of `data`, as one of the original variables."""
        wide, free, family = self._wide, len(self._free), path.family
        narrow = np.moveaxis(path.dense(), 1, -1)
        values = narrow[..., free:] @ self._to_rows.T @ self._rescaled().T
        values *= self._unit
        values[..., self._free] = narrow[..., :free]
        values /= wide.scale
        intercept = (path.intercept - family.widened(values @ wide.centre)) * family.has_intercept
        values = np.moveaxis(values, -1, 1)
        used = np.flatnonzero(sizes_of(values, 2).any(axis=0))
        values = values if len(used) == len(wide.scale) else values[:, used]
        return replace(
            path, intercept=intercept, variables=used, values=values, centre=wide.centre, scale=wide.scale
        )
