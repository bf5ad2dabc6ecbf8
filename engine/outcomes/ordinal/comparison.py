"""A proportional-odds regression of the outcome on each term, all maximised together."""

from typing import NamedTuple

import numpy as np
from scipy import special

from engine.comparison.estimates import Basis, Estimates, Subjects, trusted_wald, wald
from engine.comparison.protocol import Comparison
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.solver.unpenalised import climb_together

# The cuts beyond the outer grades.
_FAR = 600.0


class OddsFit(NamedTuple):
    """A line for each regression."""

    height: Floats
    beta: Floats
    """The cuts, and then the slope."""
    step: Floats
    promise: Floats
    information: Floats
    """On the slope."""
    scores: Floats
    curvatures: Floats
    """Each row's part in the slope's score and information, with the cuts allowed for."""


class OrdinalComparison(Comparison):
    needs_regression = True

    def regress(self, x: Floats, y: Floats, subjects: Subjects | None, job: Job) -> Estimates:
        best, converged, gain = regress_grades(x, y, job)
        slope, ratio = best.beta[:, -1], np.maximum(2 * gain, 1e-300)
        found = trusted_wald(
            slope, best.information, ratio, converged, subjects, lambda: (best.scores, best.curvatures)
        )
        # The error that makes Wald's test agree with the likelihood ratio, in which a subject counts once.
        unusual, ratio = found.basis != Basis.USUAL, ratio * (subjects.count / len(y) if subjects else 1)
        by_ratio = wald(slope[unusual], np.abs(slope[unusual]) / np.sqrt(ratio[unusual]))
        by_ratio.basis[:] = found.basis[unusual]
        found.put(unusual, by_ratio)
        endless = never_overlap(x, y) | never_overlap(-x, y)
        found.slope[endless], found.basis[endless] = np.inf * slope[endless], Basis.SEPARATED
        found.low[endless] = found.high[endless] = np.nan
        return found


def never_overlap(x: Floats, y: Floats) -> Mask:
    return np.all(
        [x[:, y <= cut].max(axis=1) <= x[:, y > cut].min(axis=1) for cut in np.unique(y)[:-1]], axis=0
    )


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def regress_grades(x: Floats, y: Floats, job: Job) -> tuple[OddsFit, Mask, Floats]:
    """With which converged, and how far each log-likelihood rose from that of no effect."""
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    start = np.append(-special.logit(counts.cumsum()[:-1] / len(y)), 0)
    best = _at(x, codes, np.tile(start, (len(x), 1)))
    null = best.height.copy()

    def try_step(moving: Indices, stride: Floats) -> OddsFit:
        job.check()
        length = stride * np.minimum(1, (2 + np.abs(best.beta[:, -1])) / np.abs(best.step[:, -1]))
        return _at(x[moving], codes, (best.beta + length[:, None] * best.step)[moving])

    return best, climb_together(best, lambda: best.promise, try_step), best.height - null


def _at(x: Floats, codes: Indices, beta: Floats) -> OddsFit:
    members, cuts = (
        np.eye(beta.shape[1])[codes],
        np.pad(beta[:, :-1], ((0, 0), (1, 1)), constant_values=((0, 0), (_FAR, -_FAR))),
    )
    eta, counts, each = x * beta[:, -1:], members.sum(axis=0), np.arange(beta.shape[1] - 1)
    short, over = special.expit(-eta - cuts[:, codes]), special.expit(eta + cuts[:, codes + 1])
    pull = 1 / np.expm1(-np.diff(cuts))
    height = np.log((1 - short) * (1 - over)).sum(axis=1) - np.log1p(pull) @ counts
    lower, upper, between = short * (1 - short), over * (1 - over), counts * pull * (1 + pull)

    def by_cut(from_above: Floats, from_below: Floats, of_gap: Floats | float = 0.0, sign: int = 1) -> Floats:
        return (from_above @ members + of_gap)[:, 1:] + sign * (from_below @ members + of_gap)[:, :-1]

    among = np.zeros((len(x), len(each), len(each)))
    among[:, each, each] = by_cut(lower, upper, between) + 1e-12
    among[:, each[1:], each[:-1]] = among[:, each[:-1], each[1:]] = -between[:, 1:-1]
    slopes, mixed = by_cut(short, over, counts * pull, -1), by_cut(lower * x, upper * x)
    among[~np.isfinite(height)] = np.eye(len(each))
    moves, centres = np.moveaxis(np.linalg.solve(among, np.stack([slopes, mixed], -1)), -1, 0)
    padded = np.pad(centres, ((0, 0), (1, 1)))
    above, below = x - padded[:, codes], x - padded[:, codes + 1]
    scores, curvatures = (
        short * above - over * below + pull[:, codes] * (above - below),
        lower * above**2 + upper * below**2,
    )
    information = curvatures.sum(axis=1) + np.vecdot(between, np.diff(padded) ** 2)
    turn = scores.sum(axis=1) / information
    step, promise = (
        np.column_stack([moves - turn[:, None] * centres, turn]),
        np.vecdot(moves, slopes) + turn**2 * information,
    )
    return OddsFit(
        np.where(np.isfinite(height + promise), height, -np.inf),
        beta,
        step,
        promise,
        information,
        scores,
        curvatures,
    )


PART = OrdinalComparison
