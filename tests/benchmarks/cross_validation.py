"""engine.cross_validate beside R's cv.glmnet: the same data, folds and lambdas, on one thread.

python -m tests.benchmarks.cross_validation [SEED]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import engine
from engine.analysis import prepare
from engine.data.read import read_dataset
from engine.recipe import Recipe
from engine.runtime.job import Job
from engine.runtime.warmup import compile_kernels
from tests.benchmarks.cases import CASES, Case
from tests.benchmarks.timing import geometric_mean, r_seconds, seconds
from tests.oracle.optimality import kkt_violation
from tests.real_data import REAL_FOLDER, REAL_SETS


def compare(name, X, y, family):
    folds = np.argsort(np.argsort(y[:, 1] if family == "cox" else y, kind="stable")) % 10
    cv = engine.cross_validate(X, y, family, folds=folds, threads=1)
    repeats = 2 if X.size >= 1e6 else 5 if X.size >= 2e4 else 20
    ours = seconds(
        lambda: engine.cross_validate(X, y, family, folds=folds, lambdas=cv.lambdas, threads=1), repeats
    )
    outcome = "survival::Surv(y[, 1], y[, 2]), cox.ties = 'efron'" if family == "cox" else "y"
    code = f"cv.glmnet(X, {outcome}, family = '{family}', foldid = folds + 1, lambda = lambdas)"
    theirs = r_seconds(code, repeats, X=X, y=y, folds=folds, lambdas=cv.lambdas)
    violation = kkt_violation(X, y, family, cv.lambdas, cv.intercept, cv.coef).max()
    shape = f"{len(X):,} x {X.shape[1]:,}"
    print(f"{name:30}{shape:>14}{theirs:11.3f}{ours:10.4f}{theirs / ours:8.1f}{violation:12.1e}", flush=True)
    return theirs / ours


def compare_all(cases):
    ratios = [compare(*case) for case in cases]
    print(f"Geometric mean {geometric_mean(ratios):.1f}, lowest {min(ratios):.1f}")


def prepared(name):
    sample = prepare(read_dataset(REAL_FOLDER / name), Recipe(design=REAL_SETS[name]), Job()).sample
    return np.ascontiguousarray(sample.columns.T), sample.y, sample.family.name


def resident_kilobytes(field):
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status[field].split()[0])


def print_peak_memory():
    """Linux only. The idle process has the kernels loaded and no data."""
    compile_kernels()
    idle = resident_kilobytes("VmRSS")
    X, y, family = CASES["tall"].draw()
    for threads in (1, 2):
        engine.cross_validate(X, y, family, threads=threads)
        above = (resident_kilobytes("VmHWM") - idle) * 1024 / X.nbytes
        print(f"Peak memory above idle, tall, {threads} thread(s): {above:.2f} x the matrix, itself included")


def print_compile_time():
    with tempfile.TemporaryDirectory() as empty:
        for state in ("Compiling the kernels", "Loading them from the cache"):
            began = time.perf_counter()
            environment = {**os.environ, "XDG_CACHE_HOME": empty}
            subprocess.run([sys.executable, "-m", "engine.runtime.warmup"], env=environment, check=True)
            print(f"{state}, in a new process: {time.perf_counter() - began:.1f} s")


def main(seed=0):
    if sys.platform == "linux":
        print_compile_time()
        subprocess.run([sys.executable, "-m", "engine.runtime.warmup"], check=True)
        print_peak_memory()
    print(f"{'Case':30}{'Shape':>14}{'glmnet, s':>11}{'Lariat, s':>10}{'Ratio':>8}{'Violation':>12}")
    compare_all((name, *case.draw(int(seed))) for name, case in CASES.items())
    compare_all(
        ("cox", *Case(*shape, 0.2, None).draw_times(int(seed))) for shape in ((1000, 100), (200, 5000))
    )
    if REAL_FOLDER.is_dir():
        compare_all((name, *prepared(name)) for name in REAL_SETS)


if __name__ == "__main__":
    main(*sys.argv[1:])
