"""Whether the study check is quiet on clean studies, and plates neither create signal nor remove it.

python -m tests.studies.study_check clean|plates [SEED]
python -m tests.studies.study_check real
"""

import sys

import numpy as np

from engine.analysis import run_analysis
from engine.data.read import read_dataset
from engine.recipe import Recipe, Validation
from engine.tuning.losses import auc as area
from tests.engine.check.studies import Study, clean, headline, on_plates
from tests.real_data import REAL_FOLDER, REAL_SETS

CLEAN_STUDIES, PLATE_STUDIES, SEEDS = 200, 20, 3
VALIDATION = Validation(trees=False)
# The true AUC, the share of cases on two plates of four, and the limits.
PLATES = (
    (0.5, 0.8, "shared"),
    (0.5, 0.8, "by plate"),
    (0.9, 0.8, "none"),
    (0.9, 0.8, "shared"),
    (0.9, 0.8, "by plate"),
    (0.915, 0.8, "shared"),
    (0.9, 0.5, "none"),
    (0.9, 0.5, "shared"),
    (0.9, 0.9, "none"),
)


def questions_in_clean_studies(seed=1):
    asked = 0
    for number in range(CLEAN_STUDIES):
        findings = clean(np.random.default_rng([seed, number])).check().findings
        asked += bool(findings)
        for each in findings:
            print(number, each.title, each.evidence)
    print(f"{asked} of {CLEAN_STUDIES} clean studies were asked a question")


def best_possible(auc, limits):
    """The AUC of the sum of the true markers within plates, with what lies below a limit lost."""
    areas = []
    for number in range(PLATE_STUDIES):
        cells = on_plates(np.random.default_rng(number), auc, 0.5, limits, 8000)
        texts = cells.iloc[:, :4].astype(str)
        logs = np.log(texts.map(lambda text: float(text.lstrip("<")) / (2**0.5 if "<" in text else 1))).sum(
            axis=1
        )
        areas += [
            area(its.Case.to_numpy(float), logs[its.index].to_numpy()) for _, its in cells.groupby("Plate")
        ]
    return np.mean(areas)


def plates(seed=1):
    print("True AUC  Cases  Limits    Best   Validated, with its SE")
    for auc, share, limits in PLATES:
        randoms = (np.random.default_rng([seed, number]) for number in range(PLATE_STUDIES))
        studies = [Study(on_plates(each, auc, share, limits), roles={"Plate": "batch"}) for each in randoms]
        scores = np.array([headline(each.results(VALIDATION)) for each in studies])
        error = scores.std(ddof=1) / len(scores) ** 0.5
        print(
            f"{auc:8}  {share:5.0%}  {limits:8}  {best_possible(auc, limits):.3f}  {scores.mean():.3f}  {error:.3f}",
            flush=True,
        )


def real_sets():
    for name, design in REAL_SETS.items():
        dataset = read_dataset(REAL_FOLDER / name)
        recipes = (Recipe(design=design, validation=VALIDATION, seed=seed) for seed in range(SEEDS))
        print(
            f"{name:34}{np.mean([headline(run_analysis(dataset, each)) for each in recipes]):.4f}", flush=True
        )


if __name__ == "__main__":
    study, *seeds = sys.argv[1:]
    {"clean": questions_in_clean_studies, "plates": plates, "real": real_sets}[study](*map(int, seeds))
