"""One lasso path beside glmnet's and adelie's: the same data and lambdas, on one thread.

python -m tests.benchmarks.paths [SEED]

adelie needs an older numpy, so it runs in an environment of its own: name that Python in ADELIE_PYTHON.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import engine
from engine.runtime.job import Job
from engine.solver.path import PathSolver
from engine.solver.penalty import elastic_net
from engine.solver.sample import make_sample
from engine.solver.standardise import standardise
from engine.tuning.context import single_threaded_blas
from tests.benchmarks.cases import CASES
from tests.benchmarks.timing import r_seconds, seconds

# adelie is handed standardised columns in its own order, which the other two must make for themselves.
ADELIE = """
import sys, timeit, adelie, numpy as np
case = np.load(sys.argv[1])
X, y = np.asfortranarray((case["X"] - case["X"].mean(0)) / case["X"].std(0)), case["y"]
glm, lambdas = getattr(adelie.glm, sys.argv[2])(y), case["lambdas"]
fit = lambda: adelie.grpnet(X, glm, lmda_path=lambdas, early_exit=False, progress_bar=False, n_threads=1)
print(min(timeit.repeat(fit, number=1, repeat=5)))
"""


def adelie_seconds(X, y, family, lambdas):
    if "ADELIE_PYTHON" not in os.environ:
        return float("nan")
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder) / "case.npz", X=X, y=y, lambdas=lambdas)
        command = [os.environ["ADELIE_PYTHON"], "-c", ADELIE, "case.npz", family]
        return float(subprocess.check_output(command, cwd=folder, env={**os.environ, "OMP_NUM_THREADS": "1"}))


def one_path(X, y, family, lambdas):
    sample = make_sample(X, y, family)
    return PathSolver(standardise(sample), elastic_net(sample), lambdas, Job(1)).advance().path()


def compare(name, X, y, family):
    lambdas = engine.cross_validate(X, y, family).lambdas
    with single_threaded_blas():
        ours = seconds(lambda: one_path(X, y, family, lambdas), 10)
    glmnet = r_seconds(f"glmnet(X, y, '{family}', lambda = lambdas)", X=X, y=y, lambdas=lambdas)
    adelie = adelie_seconds(X, y, family, lambdas)
    print(
        f"{name:12}{glmnet:11.4f}{adelie:11.4f}{ours:11.4f}{np.nanmin([glmnet, adelie]) / ours:8.1f}",
        flush=True,
    )


def main(seed=0):
    print(f"{'Case':12}{'glmnet, s':>11}{'adelie, s':>11}{'Lariat, s':>11}{'Ratio':>8}")
    for name, case in CASES.items():
        compare(name, *case.draw(int(seed)))


if __name__ == "__main__":
    main(*sys.argv[1:])
