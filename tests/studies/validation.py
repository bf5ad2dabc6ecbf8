"""Whether nested validation is honest: on shuffled outcomes, and against large fresh samples.

python -m tests.studies.validation golub FILE.csv.gz
python -m tests.studies.validation mtbls79 FILE.csv
python -m tests.studies.validation pbc FILE.csv
python -m tests.studies.validation simulated [REPLICATES [binary|continuous|time]]
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from engine.analysis import run_analysis
from engine.cohort.design import Design, Outcome
from engine.cohort.outcome import build_outcome
from engine.data.dataset import Column, Dataset
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.job import Job
from engine.methods.choice import MethodChoice
from engine.recipe import Recipe, Validation
from engine.validation.measures import headline_score
from engine.validation.performance import Predictions

SHUFFLES = 20
FRESH_ROWS = 20_000
# Rows, markers, the effects of the first few, and the intercept of a binary outcome, or "cox".
SCENARIOS = {
    "binary, 300 x 50": (300, 50, (0.8, -0.6, 0.6, 0.4, 0.2), -0.5),
    "binary, 100 x 200": (100, 200, (1.2, -1, 1, 0.8), -0.5),
    "binary, 60 x 20, strong": (60, 20, (2.5, -2, 2), 0.0),
    "binary, 500 x 30, rare": (500, 30, (0.8, -0.6, 0.6), -3.0),
    "continuous, 150 x 50": (150, 50, (0.6, -0.4, 0.4, 0.2), None),
    "time to event, 200 x 50": (200, 50, (0.6, -0.4, 0.4, 0.2), "cox"),
}


def analysed(dataset, design, seed, method="lasso", repeats=3, **options):
    validation, methods = Validation(repeats=repeats, trees=False), (MethodChoice(method, options),)
    return run_analysis(
        dataset, Recipe(design=design, methods=methods, validation=validation, seed=seed), Job(1)
    )


def with_values(dataset, name, values):
    columns = (replace(c, values=values) if c.name == name else c for c in dataset.columns)
    return replace(dataset, columns=tuple(columns))


def print_shuffled(label, runs):
    scores = [results.held_out(next(iter(results.methods))).performance.score for results in runs]
    values = np.array([score.value for score in scores])
    error, above = values.std(ddof=1) / len(values) ** 0.5, sum(score.low > 0.5 for score in scores)
    print(f"{label}: mean {values.mean():.3f} (SE {error:.3f}); {above} of {len(values)} intervals above 0.5")


def golub(path):
    dataset = read_dataset(Path(path), Reading(), Job())
    design, labels = Design(outcome=Outcome(column="leukemia_type")), dataset.column("leukemia_type").values
    shuffled = [
        with_values(dataset, "leukemia_type", np.random.default_rng(seed).permutation(labels))
        for seed in range(SHUFFLES)
    ]
    for method, settings in (
        ("lasso", {}),
        ("iterated-lasso", {}),
        ("bolasso", {"repeats": 1, "samples": 30}),
    ):
        runs = (analysed(each, design, seed, method, **settings) for seed, each in enumerate(shuffled))
        print_shuffled(f"{method} {settings or ''}".strip(), runs)


def mtbls79(path):
    dataset = read_dataset(Path(path), Reading(), Job())
    _, first, animals = np.unique(dataset.column("animal").values, return_index=True, return_inverse=True)
    labels = dataset.column("species").values[first]
    shuffled = [
        with_values(dataset, "species", np.random.default_rng(seed).permutation(labels)[animals])
        for seed in range(SHUFFLES)
    ]
    # A column that looks like a batch has no default role; every other column keeps its own.
    for role in ("batch", "ignored"):
        design = Design(outcome=Outcome(column="species"), roles={"Batch": role})
        print_shuffled(
            f"Batch as {role}", (analysed(each, design, seed) for seed, each in enumerate(shuffled))
        )


def pbc(path):
    """The time and the event are shuffled together. The status column would then be a fair predictor."""
    dataset = read_dataset(Path(path), Reading(), Job())
    design = Design(outcome=Outcome(column="death", time="time"), roles={"status": "ignored"})

    def shuffled(seed):
        order, changed = np.random.default_rng(seed).permutation(dataset.rows), dataset
        for name in design.outcome.columns:
            changed = with_values(changed, name, dataset.column(name).values[order])
        return changed

    for method in ("lasso", "stepwise"):
        print_shuffled(method, (analysed(shuffled(seed), design, seed, method) for seed in range(SHUFFLES)))


def draw(random, rows, markers, effects, intercept):
    X = 0.8**0.5 * random.normal(size=(markers, rows)) + 0.2**0.5 * random.normal(size=rows)
    signal = np.array(effects) @ X[: len(effects)]
    if intercept is None:
        named = {"y": signal + random.normal(size=rows)}
    elif intercept == "cox":
        event, censoring = random.exponential(np.exp(-signal)), random.uniform(0, 2, rows)
        named = {"y": (event < censoring) * 1.0, "time": np.minimum(event, censoring)}
    else:
        named = {"y": (random.random(rows) < expit(signal + intercept)) * 1.0}
    named |= {f"marker {index}": values for index, values in enumerate(X)}
    columns = (Column(name, "numeric", values, np.zeros(rows, np.uint8)) for name, values in named.items())
    return Dataset("simulated", tuple(columns), Reading())


def simulated(replicates=200, kind=""):
    """The truth is how the model fitted to all of a study's rows does on fresh ones."""
    print(f"{'Scenario':26}{'Validated':>10}{'Fresh':>8}{'Bias':>8}{'Coverage':>10}{'Width':>8}")
    for name, (rows, *truth) in SCENARIOS.items():
        if not name.startswith(kind):
            continue
        outcome = Outcome(column="y", time="time" if truth[-1] == "cox" else None)
        random, found = np.random.default_rng(0), []
        fresh = draw(random, FRESH_ROWS, *truth)
        y = build_outcome(fresh, Design(outcome=outcome)).y
        for seed in range(int(replicates)):
            results = analysed(draw(random, rows, *truth), Design(outcome=outcome), seed)
            X = results.preprocessor.apply(fresh, np.arange(FRESH_ROWS))
            predictions = Predictions(y, results.finished[0][1].linear_predictor(X)[None])
            score = results.held_out("lasso").performance.score
            found.append(
                (score.value, score.low, score.high, headline_score(results.cohort.family, predictions))
            )
        value, low, high, true = np.transpose(found)
        print(
            f"{name:26}{value.mean():10.3f}{true.mean():8.3f}{(value - true).mean():8.3f}"
            f"{np.mean((low <= true) & (true <= high)):10.1%}{(high - low).mean():8.3f}"
        )


if __name__ == "__main__":
    {"golub": golub, "mtbls79": mtbls79, "pbc": pbc, "simulated": simulated}[sys.argv[1]](*sys.argv[2:])
