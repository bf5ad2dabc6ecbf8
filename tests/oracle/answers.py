"""The stored answers of the scripts in this folder, and the data that they were computed from."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from engine.cohort.examples import FOLDER

_SETS = {
    "alzheimer": ("Class", "Impaired"),
    "wisconsin": ("diagnosis", "malignant"),
    "efron": ("progression", None),
    "golub": ("leukemia_type", "AML"),
}


@cache
def answers(name):
    return json.loads((Path(__file__).parent / f"{name}.json").read_text("utf-8"))


def numeric_data(name, request=None):
    """X, y and the family. Golub's data may not be bundled, so a test that asks for them can be skipped."""
    outcome, event = _SETS[name]
    if name == "golub":
        table = pd.read_csv(request.getfixturevalue("shared") / "data/golub_leukemia.csv.gz")
    else:
        table = pd.read_csv(FOLDER / f"{name}.csv")
    y = table.pop(outcome)
    X = table.select_dtypes("number").to_numpy(float)
    return (
        (X, y.to_numpy(float), "gaussian") if event is None else (X, (y == event).to_numpy(float), "binomial")
    )


def survival_case(case):
    """The outcome and the family of one of survival.json's cases."""
    stored = answers("survival")
    y = np.column_stack([stored["times"][case["times"]], stored["event"]])
    return y, "cox" if case["ties"] == "efron" else "cox-breslow"
