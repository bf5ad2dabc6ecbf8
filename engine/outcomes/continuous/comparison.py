"""A least-squares line of the outcome on each term."""

import numpy as np

from engine.cohort.blocks import at_limits
from engine.comparison.characteristics import Characteristic, Units, summarise_amount
from engine.comparison.estimates import Basis, Estimates, Subjects, not_estimable, wald
from engine.comparison.protocol import Comparison
from engine.data.dataset import Dataset
from engine.preprocess.logarithm import MOST_SKEWNESS
from engine.preprocess.summaries import skewness
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job


class ContinuousComparison(Comparison):
    def regress(self, x: Floats, y: Floats, subjects: Subjects | None, job: Job) -> Estimates:
        rows = len(y)
        if (subjects.count if subjects else rows) < 3:
            return not_estimable(len(x))
        information = np.vecdot(x, x)
        slope, residuals = _line(x, y - y.mean(), information)
        if subjects is None:
            return wald(slope, np.sqrt(np.vecdot(residuals, residuals) / (rows - 2) / information), rows - 2)
        error, too_few = subjects.robust_error(x * residuals, x * x)
        estimates = wald(slope, error * np.sqrt((rows - 1) / (rows - 2)), subjects.count - 1)
        estimates.put(too_few, _counting_subjects_once(x[too_few], y, subjects))
        return estimates

    def groups(self) -> tuple[tuple[str, ...], Indices]:
        return ("Overall",), np.zeros(len(self.target.y), np.intp)

    def characteristics(self, dataset: Dataset, units: Units) -> list[Characteristic]:
        column = dataset.column(self.target.column)
        is_skewed = abs(skewness(at_limits(column)[None, units.rows])[0]) > MOST_SKEWNESS
        return [summarise_amount(column, units, is_skewed)]


def _line(x: Floats, y: Floats, information: Floats) -> tuple[Floats, Floats]:
    slope = np.vecdot(x, y) / information
    return slope, y - slope[:, None] * x


def _counting_subjects_once(x: Floats, y: Floats, subjects: Subjects) -> Estimates:
    shares, freedom = subjects.shares, subjects.count - 2
    x = (x - np.vecdot(x, shares)[:, None] / subjects.count) * np.sqrt(shares)
    information = np.vecdot(x, x)
    slope, residuals = _line(x, (y - y @ shares / subjects.count) * np.sqrt(shares), information)
    error = np.sqrt(np.vecdot(residuals, residuals) / freedom / information)
    return wald(slope, error, freedom, Basis.FEW_SUBJECTS)


PART = ContinuousComparison
