"""Whether nested validation is honest on real data whose outcomes are shuffled.

python -m tests.studies.validation golub FILE.csv.gz
python -m tests.studies.validation mtbls79 FILE.csv
python -m tests.studies.validation pbc FILE.csv
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.analysis import run_analysis
from engine.cohort.design import Design, Outcome
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.methods.choice import MethodChoice
from engine.recipe import Recipe, Validation
from engine.runtime.job import Job

SHUFFLES = 20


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


if __name__ == "__main__":
    {"golub": golub, "mtbls79": mtbls79, "pbc": pbc}[sys.argv[1]](*sys.argv[2:])
