"""Every method in every family, on one thread and on two, and beside R where R has a plain loop for it.

python -m tests.benchmarks.methods [SEED]
"""

import sys
from functools import partial

import numpy as np

import engine
from engine.methods.catalogue import METHODS, PRESETS
from engine.runtime.warmup import compile_kernels
from tests.benchmarks.cases import CASES
from tests.benchmarks.timing import r_seconds, seconds

BOLASSO = (
    "for (b in 1:100) {{ rows <- sample(nrow(X), replace = TRUE); "
    "cv.glmnet(X[rows, ], {y}, family = '{family}', foldid = sample(rep_len(1:10, nrow(X)))[rows]) }}"
)
IN_R = {
    "elastic-net": "folds <- sample(rep_len(1:10, length(y))); "
    "for (a in 0:10 / 10) cv.glmnet(X, y, family = 'binomial', alpha = a, foldid = folds)",
    "bolasso": BOLASSO.format(y="y[rows]", family="binomial"),
    "stepwise": "MASS::stepAIC(glm(y ~ ., binomial, data.frame(y = y, X)), trace = 0)",
}


def time_methods(X, y, family):
    gold = np.full(X.shape, np.nan)
    gold[:100, :5] = X[:100, :5] + np.random.default_rng(0).normal(0, 0.1, (100, 5))
    times = {}
    for method in METHODS:
        run = partial(engine.select, X, y, method, family, gold=gold if method == "corrected-lasso" else None)
        repeats = 1 if method == "bootstrap-ranking" else 3
        one, two = times[method] = [seconds(partial(run, threads=threads), repeats) for threads in (1, 2)]
        print(f"{family:10}{method:22}{one:10.3f}{two:10.3f}{one / two:8.2f}", flush=True)
    return times


def main(seed=0):
    compile_kernels()
    print(f"{'Family':10}{'Method':22}{'1 thread':>10}{'2 threads':>10}{'Gain':>8}")
    X, y, family = CASES["panel"].draw(int(seed))
    times = time_methods(X, y, family)
    in_r = {
        method: r_seconds(code, 2 if method == "elastic-net" else 1, X=X, y=y)
        for method, code in IN_R.items()
    }
    for method, theirs in in_r.items():
        print(f"{method} in R: {theirs:.2f} s, {theirs / times[method][0]:.1f} times Lariat's on one thread")
    six = next(preset for preset in PRESETS if preset.name == "Vasquez 2016").methods
    together = sum(times[choice.id][1] for choice in six)
    print(
        f"Vasquez 2016's six on two threads: {together:.2f} s, {together / in_r['elastic-net']:.2f} of R's elastic net"
    )
    others = {
        "y[rows]": CASES["linear"].draw(int(seed)),
        "survival::Surv(y[rows, 1], y[rows, 2]), cox.ties = 'efron'": CASES["panel"].draw_times(int(seed)),
    }
    for outcome, (X, y, family) in others.items():
        ours = time_methods(X, y, family)["bolasso"][0]
        theirs = r_seconds(BOLASSO.format(y=outcome, family=family), 1, X=X, y=y)
        print(f"bolasso in R, {family}: {theirs:.2f} s, {theirs / ours:.1f} times Lariat's on one thread")


if __name__ == "__main__":
    main(*sys.argv[1:])
