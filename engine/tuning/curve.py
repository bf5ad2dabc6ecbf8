"""A path with its cross-validated error, and the rules that choose a lambda from it."""

from dataclasses import dataclass

import numpy as np

from engine.errors import Refusal
from engine.runtime.arrays import Floats, Mask
from engine.solver.model import Path
from engine.tuning.settings import Rule


@dataclass(frozen=True, eq=False)
class CrossValidation:
    path: Path
    """Fitted on all rows."""
    cv_mean: Floats
    cv_se: Floats
    """Both are NaN until enough folds have finished."""
    converged: Mask
    """Per lambda, on all rows and in every fold. Any other lambda is never chosen."""
    loss_label: str
    folds: int
    bic: Floats | None = None

    @property
    def lambdas(self) -> Floats:
        return self.path.lambdas

    @property
    def coef(self) -> Floats:
        """One row per lambda, on the predictors' own scale; lambdas by classes by columns, where there are several."""
        return np.moveaxis(self.path.dense(), 1, -1)

    @property
    def intercept(self) -> Floats:
        return self.path.intercept

    @property
    def lambda_min(self) -> float:
        return float(self.lambdas[self.index("min")])

    @property
    def lambda_1se(self) -> float:
        return float(self.lambdas[self.index("1se")])

    @property
    def has_errors(self) -> bool:
        return bool((self.converged & np.isfinite(self.cv_mean)).any())

    def score(self, rule: Rule) -> float:
        """What one setting of the other tuning parameters is compared with another by."""
        return float(self._criterion(rule).min(initial=np.inf))

    def index(self, rule: Rule) -> int:
        """The largest lambda at the minimum, or within one standard error of it."""
        criterion = self._criterion(rule)
        if np.isinf(criterion).all():
            raise Refusal(
                "The solver did not converge at any penalty; look for extreme values in the predictors."
            )
        best = int(criterion.argmin())
        allowance = self.cv_se[best] if rule == "1se" else 0.0
        # Identical models differ in the last digits, and the largest of their lambdas is wanted.
        return int(np.argmax(criterion <= criterion[best] + allowance + 1e-9 * abs(criterion[best])))

    def _criterion(self, rule: Rule) -> Floats:
        values = self.bic if rule == "bic" and self.bic is not None else self.cv_mean
        return np.where(self.converged & np.isfinite(values), values, np.inf)


@np.errstate(invalid="ignore")
def mean_and_error(losses: Floats, sizes: Floats, folds: int) -> tuple[Floats, Floats]:
    """From one row of losses per fold. Repeats steady the error's estimate, but do not shrink it."""
    nothing = np.full(losses.shape[1], np.nan)
    if len(sizes) == 0:
        return nothing, nothing
    mean = sizes @ losses / sizes.sum()
    if len(sizes) == 1:
        return mean, nothing
    return mean, np.sqrt(sizes @ (losses - mean) ** 2 / sizes.sum() / (min(folds, len(sizes)) - 1))
