"""Cross-validation of the further kinds of outcome, on one thread.

python -m tests.benchmarks.kinds [SEED]

Several classes are set beside R's cv.glmnet, and each other kind beside its binary or Cox counterpart.
"""

import sys
from functools import partial

import numpy as np

import engine
from tests.benchmarks.cases import MODERATE, Case
from tests.benchmarks.timing import r_seconds, seconds


def classes(rows, columns, count, correlation, seed):
    X, random = Case(rows, columns, correlation, None).draw(seed)[0], np.random.default_rng(seed + 1)
    pulls = X[:, :10] @ random.normal(scale=0.6, size=(10, count)) + random.gumbel(size=(rows, count))
    return X, pulls.argmax(axis=1)


def beside_glmnet(*shape):
    X, y = classes(*shape)
    folds = np.argsort(np.argsort(y, kind="stable")) % 10
    run = partial(engine.cross_validate, X, y, "multinomial", folds=folds, threads=1)
    lambdas = run().lambdas
    code = "cv.glmnet(X, y, family = 'multinomial', type.multinomial = 'grouped', foldid = folds + 1, lambda = lambdas)"
    ours, theirs = (
        seconds(partial(run, lambdas=lambdas), 3),
        r_seconds(code, 1, X=X, y=y, folds=folds, lambdas=lambdas),
    )
    print(f"{shape[:4]}: glmnet {theirs:.2f} s, Lariat {ours:.3f} s, {theirs / ours:.1f} times", flush=True)


def other_kinds(rows, columns, seed):
    """Each one's arguments, with the name of its counterpart."""
    case, random = Case(rows, columns, 0.2, 0.4), np.random.default_rng(seed + 2)
    (X, binary, _), timed = case.draw(seed), case.draw_times(seed)[1]
    signal = X[:, :5] @ MODERATE
    pulls = (signal + random.gumbel(size=rows)).reshape(-1, 4)
    other = np.where((timed[:, 1] == 0) & (random.random(rows) < 0.5), 2, timed[:, 1])
    grades = np.digitize(signal + random.logistic(size=rows), [-1.5, 0, 1.5])
    cases = (pulls == pulls.max(axis=1, keepdims=True)).ravel()
    run = partial(dict, X=X, threads=1)
    return {
        "binary": (run(y=binary, family="binomial"), "binary"),
        "cox": (run(y=timed, family="cox"), "cox"),
        "grades": (run(y=grades, family="ordinal"), "binary"),
        "matched 1:3": (run(y=cases, family="matched", strata=np.arange(rows) // 4), "binary"),
        "strata": (run(y=timed, family="cox", strata=random.integers(5, size=rows)), "cox"),
        "late entry": (
            run(y=timed, family="cox", entry=np.floor(timed[:, 0] * random.uniform(0, 0.6, rows))),
            "cox",
        ),
        "competing": (run(y=np.column_stack([timed[:, 0], other]), family="fine-gray"), "cox"),
        "classes": (run(y=classes(rows, columns, 4, 0.2, seed)[1], family="multinomial"), "classes"),
        "amount": (run(y=signal + random.normal(size=rows), family="gaussian"), "amount"),
    }


def main(seed=0):
    for shape in ((1000, 100, 4), (100, 5000, 3)):
        for correlation in (0.0, 0.2, 0.6):
            beside_glmnet(*shape, correlation, int(seed))
    times = {}
    for shape in ((1000, 100), (10_000, 100), (200, 5000)):
        kinds = other_kinds(*shape, int(seed))
        times[shape] = own = {
            name: seconds(partial(engine.cross_validate, **given), 2) for name, (given, _) in kinds.items()
        }
        print(
            shape,
            *(f"{name} {own[name] / own[like]:.1f}" for name, (_, like) in kinds.items() if name != like),
            sep=", ",
        )
    print(
        "Ten times the rows",
        *(f"{name} {took / times[1000, 100][name]:.1f}" for name, took in times[10_000, 100].items()),
        sep=", ",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
