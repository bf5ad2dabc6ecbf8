"""The methods on real data: that each runs, whatever the units, order or threads; and the correction of BMI.

python -m tests.studies.methods
"""

import time
from dataclasses import replace

import numpy as np
import pandas as pd

import engine
from engine.analysis import run_analysis
from engine.data.read import read_dataset
from engine.methods.catalogue import METHODS
from engine.methods.choice import MethodChoice
from engine.recipe import Recipe, Validation
from engine.runtime.job import Job
from tests.real_data import REAL_FOLDER, REAL_SETS

FEWER = {"bolasso": {"samples": 40}, "bootstrap-ranking": {"samples": 20, "rounds": 2}}


def selections(dataset, design, threads):
    methods = tuple(MethodChoice(id, FEWER.get(id, {})) for id in METHODS)
    recipe = Recipe(design=design, methods=methods, validation=Validation(enabled=False))
    results = run_analysis(dataset, recipe, Job(threads))
    found = {id: result.problem for id, result in results.methods.items()}
    for result, model in results.finished:
        found[result.method.id] = {results.terms[index].name: model.coef[index] for index in model.selected}
    return found


def in_other_units_and_order(dataset, design):
    """Counts and codes keep their units, as does a marker that has a gold standard."""
    random, paired = np.random.default_rng(0), {*design.gold, *design.gold.values()}
    columns = [
        replace(column, values=column.values * 10.0 ** random.integers(-3, 4))
        if column.kind == "numeric" and column.name not in paired and (column.values % 1 > 0).any()
        else column
        for column in dataset.columns
    ]
    return replace(dataset, columns=tuple(columns[index] for index in random.permutation(len(columns))))


def every_method_on_every_set():
    for name, design in REAL_SETS.items():
        dataset, began = read_dataset(REAL_FOLDER / name), time.perf_counter()
        found = selections(dataset, design, 2)
        sizes = " ".join("-" if isinstance(model, str) else str(len(model)) for model in found.values())
        moved = selections(in_other_units_and_order(dataset, design), design, 2)
        changed = [id for id in found if set(found[id]) != set(moved[id])]
        same = selections(dataset, design, 1) == found
        print(f"{name}: selected {sizes}; changed by units or order: {changed or 'none'}; ", end="")
        print(f"same on 1 thread: {same} ({time.perf_counter() - began:.0f} s)", flush=True)


def correction_of_bmi(draws=50):
    table = pd.read_csv(REAL_FOLDER / "nhanes_reported_vs_measured.csv").dropna()
    y, measured = (table["diabetes"] == "yes").to_numpy(float), table["bmi_measured"].to_numpy()
    others = table.drop(columns=["diabetes", "SEQN", *table.filter(regex="_reported|_measured")])
    others = pd.get_dummies(others, drop_first=True).to_numpy(float)
    X, corrected = np.column_stack([table["bmi_reported"], others]), []
    for draw in range(draws):
        gold, kept = np.full(X.shape, np.nan), np.random.default_rng(draw).random(len(X)) < 0.2
        gold[kept, 0] = measured[kept]
        corrected.append(engine.select(X, y, "corrected-lasso", gold=gold).coef[0])
    print(f"BMI coefficient: reported {engine.select(X, y).coef[0]:.4f}", end=", ")
    print(f"corrected {np.mean(corrected):.4f} (SD {np.std(corrected):.4f} over {draws} subsets)", end=", ")
    print(f"measured {engine.select(np.column_stack([measured, others]), y).coef[0]:.4f}")


if __name__ == "__main__":
    correction_of_bmi()
    every_method_on_every_set()
