"""How short, how right and how sure the panels are.

python -m tests.studies.panels planted [STUDIES [SEED [FAMILY ...]]]
python -m tests.studies.panels kinds [STUDIES [SEED]]
python -m tests.studies.panels real [SPLITS [SEED]]
"""

import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

import engine
from engine.solver.family import family_named
from engine.tuning.folds import assign_folds
from engine.validation.measures import headline_score
from engine.validation.performance import Predictions
from tests.studies.planted import EXTRAS, PLAIN, REAL_OUTCOMES, real_sample


def score(model, X, y):
    return headline_score(
        Predictions(family_named(model.family.name).target(y), model.linear_predictor(X)[None])
    )


def one_planted(design, family, seed, number):
    random = np.random.default_rng([seed, number, design.people])
    study, found = design.draw(random, family), {}
    select = partial(engine.select, study.X, study.y, family=family, threads=1, **study.arguments)
    panel = select("bayesian-panel", seed=number)
    lasso, best = select("lasso", seed=number), select("best-panel", size=design.true)

    def markers(columns):
        return set(study.groups[columns]) - set(study.groups[study.forced])

    confirmed, true = markers(panel.confirmed), study.true_markers
    found["false"] = [len(confirmed - true) / max(len(confirmed), 1)]
    found["power"] = [len(confirmed & true) / len(true)]
    if number % 4 == 0:
        other = markers(select("bayesian-panel", seed=number + 10**6).confirmed)
        found["agree"] = [marker in confirmed & other for marker in confirmed | other]
    found["size"], found["lasso"] = [len(markers(panel.selected))], [len(markers(lasso.selected))]
    found["gain"] = [score(panel, *study.fresh) - score(lasso, *study.fresh)]
    found["sets"] = [bool(markers(each) & true) for each in panel.interchangeable]
    # A subject's own level makes a population's effects smaller than those that were planted.
    for name, model in (
        {"cover": panel, "best": best, "always": lasso}.items() if design.extra != "visits" else ()
    ):
        # Another method's model would run the same sampler again.
        vars(model).setdefault("_evidence", panel._evidence)
        columns = study.forced if name == "always" else np.setdiff1d(model.selected, study.forced)
        low, high = model.intervals[columns].T if len(columns) else (0, 0)
        found[name] = list((low <= study.beta[columns]) & (study.beta[columns] <= high))
    noise = design.draw(random, family, is_noise=True)
    empty = engine.select(noise.X, noise.y, "bayesian-panel", family, number, 1, **noise.arguments)
    found["noise"] = [len(empty.selected) > len(noise.forced)]
    return found


def one_of_a_kind(design, family, seed, number):
    """Several classes, grades or matched sets, on a continuous study's markers and signal."""
    random = np.random.default_rng([seed, number, design.people])
    study, found = design.draw(random, "gaussian"), {}
    X = study.X[: len(study.X) // 3 * 3]
    for signal in (X @ study.beta, np.zeros(len(X))):
        sets, odds = None, np.outer(signal, [0, 1, -0.5]) + random.gumbel(size=(len(X), 3))
        y = (
            np.digitize(signal + random.logistic(size=len(X)), [-1.5, 0, 1])
            if family == "ordinal"
            else odds.argmax(axis=1)
        )
        if family == "matched":
            sets, odds = np.arange(len(X)) // 3, odds[:, 1].reshape(-1, 3)
            y = (odds == odds.max(axis=1, keepdims=True)).ravel()
        panel = engine.select(X, y, "bayesian-panel", family, number, 1, strata=sets)
        confirmed, true = set(panel.confirmed), study.true_markers
        found.setdefault("false", [len(confirmed - true) / max(len(confirmed), 1)])
        found.setdefault("power", [len(confirmed & true) / len(true)])
        found["noise"] = [len(panel.selected) > 0]
    return found


def one_split(name, seed, number):
    sample, random = real_sample(name), np.random.default_rng([seed, number])
    X, y, is_held_out = sample.columns.T, sample.y, assign_folds(sample, 5, 1, random)[0] == 0
    subjects = None if sample.subjects is None else sample.subjects[~is_held_out]
    select = partial(
        engine.select,
        X[~is_held_out],
        y[~is_held_out],
        seed=number,
        threads=1,
        groups=sample.groups,
        subjects=subjects,
    )
    panel, lasso, test = select("bayesian-panel"), select("lasso"), (X[is_held_out], y[is_held_out])
    first, second = set(panel.confirmed), set(select("bayesian-panel", seed=number + 10**6).confirmed)
    return {
        "gain": [score(panel, *test) - score(lasso, *test)],
        "size": [len(set(sample.groups[panel.selected]))],
        "lasso": [len(set(sample.groups[lasso.selected]))],
        "agree": [column in first & second for column in first | second],
        **{f"best {size}": [score(select("best-panel", size=size), *test)] for size in (3, 5)},
    }


def report(name, studies):
    pooled = defaultdict(list)
    for study in studies:
        for key, values in study.items():
            pooled[key] += values
    figures = (
        f"{key} {np.mean(values):.{1 if key in ('size', 'lasso') else 3}f}"
        for key, values in pooled.items()
        if values
    )
    print(f"{name:22}", *figures, sep="  ", flush=True)
    return studies


def main(part, count=100, seed=1, *families):
    numbers, seed = range(int(count)), int(seed)
    with ProcessPoolExecutor() as pool:

        def run(title, work, cases):
            everything = []
            for name, case in cases.items():
                everything += report(name, list(pool.map(partial(work, *case, seed), numbers, chunksize=5)))
            report(title, everything)

        if part == "real":
            run("All", one_split, {name: (name,) for name in REAL_OUTCOMES})
        for family in ("multinomial", "ordinal", "matched") if part == "kinds" else ():
            run(f"All, {family}", one_of_a_kind, {each.name: (each, family) for each in PLAIN})
        for family in (families or ("binomial", "gaussian", "cox")) if part == "planted" else ():
            for title, designs in (("plain", PLAIN), ("others", EXTRAS)):
                run(f"All {title}, {family}", one_planted, {each.name: (each, family) for each in designs})


if __name__ == "__main__":
    main(*sys.argv[1:])
