"""A labelled study of each kind, analysed from a DataFrame."""

import numpy as np
import pandas as pd
from scipy.special import expit

import engine

LABELS = {
    "zq1": ("Ferritin", "µg/L", ""),
    "zq2": ("Albumin", "g/L", ""),
    "zq3": ("Urea", "mmol/L", ""),
    "zq4": ("Smoking", "", "0 = Never; 1 = Ever"),
    "zqbin": ("Sepsis", "", "0 = No; 1 = Yes"),
    "zqnum": ("Gait speed", "cm/s", ""),
    "zqgrade": ("Fibrosis", "", ""),
    "zqtime": ("Follow-up", "years", ""),
    "age": ("Age", "years", ""),
}
KINDS = {
    "binary": {"outcome": "zqbin", "event": "1", "compare": "zq1"},
    "panel": {"outcome": "zqbin", "event": "1", "method": "bayesian-panel", "adjust": "age", "hold_out": 0.3},
    "continuous": {"outcome": "zqnum"},
    "survival": {"outcome": "zqbin", "event": "1", "time": "zqtime", "horizon": 2},
    "ordinal": {"outcome": "zqgrade", "order": [0, 1, 2]},
}
OUTCOMES = ("zqbin", "zqnum", "zqgrade", "zqtime")


def people(seed, count=240, shift=0.0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(4, count))
    eta = 1.3 * x[0] - x[1] + shift
    return pd.DataFrame(
        {
            "age": (60 + 9 * x[3]).round(),
            "sex": random.choice(["F", "M"], count),
            "zq1": np.exp(4 + x[0]).round(2),
            "zq2": (40 + 4 * x[1]).round(2),
            "zq3": (7 + x[2]).round(2),
            "zq4": random.integers(2, size=count),
            "zqbin": (random.random(count) < expit(eta)).astype(int),
            "zqnum": (90 + 8 * eta + 9 * random.normal(size=count)).round(1),
            "zqgrade": np.digitize(eta + random.logistic(size=count), [-1, 1]),
            "zqtime": (0.1 + random.exponential(4 * np.exp(-eta / 2))).round(1),
        }
    )


def analysed(kind, data=None, **more):
    options, data = KINDS[kind] | more, people(0) if data is None else data
    unused = [name for name in OUTCOMES if name not in (options["outcome"], options.get("time"))]
    lines = [(name, *rest) for name, rest in LABELS.items() if name not in unused]
    dictionary = pd.DataFrame(lines, columns=["name", "label", "unit", "levels"])
    return engine.analyse(
        data.drop(columns=unused), dictionary=dictionary, accept_suggestions=True, **options
    )
