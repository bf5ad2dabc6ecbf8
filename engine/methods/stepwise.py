"""Stepwise selection by AIC in both directions, as MASS::stepAIC makes it.

Refitting every neighbouring model is what makes stepwise slow. Here a quadratic approximation (the Wald and
score statistics) ranks the moves, and only those that could still be the best are refitted.
"""

from collections.abc import Iterator

import numpy as np

from engine.methods.evidence import Steps
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.methods.neighbours import promised_falls
from engine.methods.refit import refit
from engine.runtime.arrays import Floats
from engine.solver.sample import Sample
from engine.solver.standardise import standardise
from engine.solver.unpenalised import Likelihood, Maximum
from engine.tuning.context import Context

_LARGEST_FULL_MODEL = 500
_MOST_CONTENDERS = 30
_MOST_STEPS = 1000
# How far the true change in the loss may be from its quadratic approximation, as a factor.
_DOUBT = 1.5
# For a level without events, the loss falls by twice what its score foretells.
_DOUBT_OF_ADDING = 2.0


class _Neighbours:
    def __init__(self, likelihood: Likelihood) -> None:
        self._likelihood, self._data, self._markers = (
            likelihood,
            likelihood.data,
            likelihood.markers,
        )
        self._subjects = likelihood.data.sample.subject_count
        is_exact = self._data.sample.family.is_least_squares
        self._doubt, self._doubt_of_adding = (1.0, 1.0) if is_exact else (_DOUBT, _DOUBT_OF_ADDING)

    def aic(self, loss: Floats | float, terms: Floats | int) -> Floats:
        deviance = 2 * np.maximum(loss, 1e-14) * self._data.response.scale**2
        return self._data.sample.family.fit_criterion(deviance, self._subjects) + 2 * terms

    def start(self) -> tuple[Maximum, bool]:
        """The full model if it can be fitted, else the empty one; and whether it is the full one."""
        likelihood, variables = self._likelihood, self._likelihood.variables
        if variables < min(self._subjects - 1, _LARGEST_FULL_MODEL):
            independent = likelihood.independent(np.arange(variables))
            if (
                len(independent)
                == np.count_nonzero(self._data.Z.any(axis=1)) * self._data.sample.family.width
            ):
                full = likelihood.maximise(independent)
                if full.exists:
                    return full, True
        return likelihood.maximise(likelihood.independent(likelihood.always)), False

    def best_neighbour(self, current: Maximum) -> Maximum | None:
        """None also once all rows are separated, when only rounding would tell the moves apart."""
        if not current.exists and current.loss * self._subjects < 1:
            return None
        best, best_aic = None, float(self.aic(current.loss, len(current.variables))) - 1e-7
        for hope, variables, start in self._moves(current):
            if hope >= best_aic:
                break
            # A coefficient on its way to infinity is no place to start from.
            estimate = self._likelihood.maximise(variables, start if current.exists else None)
            aic = float(self.aic(estimate.loss, len(variables)))
            if aic < best_aic:
                best, best_aic = estimate, aic
        return best

    def _moves(self, current: Maximum) -> Iterator[tuple[float, np.ndarray, Floats]]:
        """The most promising first: the lowest AIC to hope for, the variables, and where to start."""
        likelihood, markers, inside = self._likelihood, self._markers, current.variables
        falls, terms, covariance = promised_falls(likelihood, current, markers)
        hopes = self.aic(current.loss - falls * self._doubt_of_adding, len(inside) + terms) - 1e-12 * falls
        # Close to one term per subject, AIC falls without bound.
        hopes[(terms == 0) | (len(inside) >= self._subjects / 2)] = np.inf
        owners = np.append(markers.spread(np.arange(len(hopes))), -1).take(inside, mode="clip")
        for marker in np.unique(owners[~np.isin(inside, likelihood.always)]).tolist():
            own = np.flatnonzero(owners == marker)
            beta, block = current.beta[own], covariance[own[:, None], own]
            rise = (
                beta
                @ (beta / max(block.item(), 1e-300) if len(own) == 1 else np.linalg.pinv(block) @ beta)
                / 2
            )
            hopes[marker] = self.aic(current.loss + rise / self._doubt, len(inside) - len(own))
        for marker in np.argsort(hopes, kind="stable")[:_MOST_CONTENDERS].tolist():
            if not (stays := owners != marker).all():
                yield hopes[marker], inside[stays], current.beta[stays]
                continue
            new = markers.members([marker])
            if len(new) > terms[marker] > 0:
                new = np.setdiff1d(likelihood.independent(np.append(inside, new)), inside)[
                    : int(terms[marker])
                ]
            yield hopes[marker], np.append(inside, new), np.append(current.beta, np.zeros(len(new)))


def fit_stepwise(sample: Sample, options: Options, context: Context) -> Fit:
    job = context.job
    likelihood = Likelihood(standardise(sample, precise=True), job)
    search = _Neighbours(likelihood)
    current, from_full = search.start()
    changed, added, criteria = list[int](), list[bool](), [search.aic(current.loss, len(current.variables))]

    def steps() -> Steps:
        return Steps(np.array(changed, np.intp), np.array(added, np.intp), np.array(criteria, float))

    expected = min(sample.variables, sample.size / 2) + 1
    while len(changed) < _MOST_STEPS and (better := search.best_neighbour(current)):
        changed.append(likelihood.terms(np.setxor1d(current.variables, better.variables))[0])
        added.append(len(better.variables) > len(current.variables))
        criteria.append(search.aic(better.loss, len(better.variables)))
        current = better
        job.progress(f"step {len(changed)}", min(len(changed) / expected, 0.95))
        job.publish(lambda: Fit(evidence=(steps(),)))

    fit = refit(sample, likelihood.terms(current.variables), job, steps())
    note = "It started from the empty model, since the full one cannot be fitted."
    return fit if from_full else fit.noting(note)


STEPWISE = Method(
    id="stepwise",
    name="Stepwise",
    advice="The traditional method, for comparison. It keeps many false markers and overstates their effects.",
    citation="Venables WN, Ripley BD. Modern Applied Statistics with S. 4th ed. New York: Springer; 2002.",
    colour="series-9",
    fit=fit_stepwise,
    describe=lambda options, family: (
        "Markers were selected stepwise by AIC, in both directions, from the full model "
        "where it could be fitted and otherwise from the empty one."
    ),
    paths=lambda options, folds: 100,
    published={"guo2015": {}},
)
