"""Solving chosen points of a path again in double precision, for the models that are reported."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.runtime.job import Job
from engine.solver.model import Path, lengths
from engine.solver.path import PRECISE_TOLERANCE, PathSolver
from engine.solver.penalty import Penalty
from engine.solver.sample import Sample
from engine.solver.standardise import standardise


def polish(sample: Sample, penalty: Penalty, path: Path, indices: Sequence[int], job: Job) -> Path:
    """`indices` increase. A point that cannot be improved stays as it is.

    Only the variables in use are copied into double precision; the others are checked, and join if they must.
    """
    places = np.array(indices, np.intp)
    lambdas = path.lambdas[places]
    in_use = np.full(sample.variables, penalty.quadratic is not None)
    in_use[path.variables[path.sizes[places].any(axis=0)]] = True
    while True:
        in_use = penalty.magnitudes(in_use * 1.0) > 0
        variables = np.flatnonzero(in_use)
        rough = path.model(places[0])
        start = replace(rough, coef=rough.coef[variables])
        data = standardise(sample.only(variables), precise=True)
        solver = PathSolver(data, penalty.only(variables), lambdas, job, start=start)
        wanted = np.zeros(sample.variables, bool)
        for solved, lam in enumerate(lambdas, 1):
            slope = penalty.magnitudes(solver.advance(solved).gradient_in(sample, path.centre, path.scale))
            wanted |= slope > max(lam, 1e-100) * penalty.l1 + PRECISE_TOLERANCE * data.response.scale
        if not (wanted & ~in_use).any():
            break
        in_use |= wanted

    precise = solver.path()
    changed = places[precise.converged]
    every = np.union1d(path.variables, variables[precise.variables])
    values, intercept = (
        np.zeros((len(path.lambdas), len(every), *path.values.shape[2:])),
        path.intercept.copy(),
    )
    values[:, np.searchsorted(every, path.variables)] = path.values
    values[changed] = 0
    columns = np.searchsorted(every, variables[precise.variables])
    values[np.ix_(changed, columns)] = precise.values[precise.converged]
    intercept[changed] = precise.intercept[precise.converged]
    used = lengths(values, 2).any(axis=0)
    return replace(path, intercept=intercept, variables=every[used], values=values[:, used])
