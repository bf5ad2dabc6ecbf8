"""A small study as a laboratory would send it, with awkward names, for prediction and export tests."""

import csv

import numpy as np

from engine.analysis import run_analysis
from engine.cohort.design import Design, Outcome
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.methods.choice import MethodChoice
from engine.preprocess.plan import Override, Plan
from engine.recipe import Recipe, Validation

NAMES = ("=1+1", "<b>x</b>", "$a_b$", "TNF-α", "年龄")
LOGGED, SPLIT, CATEGORY, LIMITED, PLAIN = NAMES
LEVELS = ("never", "=2+2", "a*")


def subjects(rows=240, seed=0, plates="ABCD"):
    """Rows of cells as text."""
    random, made = np.random.default_rng(seed), []
    for row in range(rows):
        z, level = random.normal(size=6), int(random.integers(3))
        eta = z[:4] @ [1.2, -1.2, 1.2, 1.0] + (0, 1.5, -1.5)[level]
        plate = row % len(plates)
        amounts = np.exp(z[:3] + 0.2 * plate) * (10, 3, 2)
        limited = "<0.6" if amounts[2] < 0.6 else ">15" if amounts[2] > 15 else f"{amounts[2]:.4g}"
        made.append(
            {
                "Sample ID": f"S{seed}-{row:04}",
                "Plate": plates[plate],
                LOGGED: "-99" if row % 23 == 5 else f"{amounts[0]:.5g}",
                SPLIT: f"{amounts[1]:.3g}",
                CATEGORY: LEVELS[level],
                LIMITED: "low" if row % 50 == 7 else limited,
                PLAIN: f"{50 + 8 * z[3]:.0f}",
                "Noise": f"{z[4]:.4f}",
                "Gold": f"{10 * np.exp(z[0] + 0.3 * random.normal()):.5g}" if row % 3 == 0 else "",
                "Status": "ill" if eta - 0.8 + random.logistic() > 0 else "well",
                "Score": f"{100 + 5 * eta + 3 * z[5]:.6f}",
            }
        )
    return made


def followed(rows, seed=0):
    """With a time to death, which the score hastens."""
    random, timed = np.random.default_rng([seed, 1]), []
    for row in rows:
        death, last_seen = (
            random.exponential(30 * np.exp((100 - float(row["Score"])) / 10)),
            random.uniform(10, 80),
        )
        timed.append(
            row
            | {"Months": f"{min(death, last_seen):.0f}", "Vital": "dead" if death < last_seen else "alive"}
        )
    return timed


def saved(rows, path, without=()):
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(
            stream, [name for name in rows[0] if name not in without], extrasaction="ignore"
        )
        writer.writeheader()
        writer.writerows(rows)
    return path


def recipe(outcome="Status", methods=("lasso",), plate="batch", filters=(), **validation):
    others = {name: "ignored" for name in ("Score", "Status") if name != outcome}
    return Recipe(
        reading=Reading(marks={"low": "below"}, column_missing_codes={LOGGED: ("-99",)}),
        design=Design(
            outcome=Outcome(column=outcome, time="Months" if outcome == "Vital" else None),
            roles={"Plate": plate, **others},
            gold={LOGGED: "Gold"},
            filters=filters,
        ),
        preprocessing=Plan(overrides={SPLIT: Override(split="median")}),
        methods=tuple(map(MethodChoice, methods)),
        validation=Validation(**{"enabled": False, "folds": 3, "repeats": 1, "trees": False, **validation}),
    )


def analysed(folder, chosen, rows=None):
    path = saved(rows or subjects(), folder / "study.csv")
    return run_analysis(read_dataset(path, chosen.reading), chosen)
