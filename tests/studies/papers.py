"""Published against reproduced values: the tables of docs/reproduction.md, as Markdown.

python -m tests.studies.papers [THREADS]

Finished replicates are kept, as by `lariat simulate`, so it can be stopped and started again.
"""

import sys
from functools import partial

import numpy as np

from engine.api import cross_validate, select
from engine.job import Job
from engine.simulation.arms import ARMS
from engine.simulation.journal import usual_folder
from engine.simulation.published import guo_false_positives, printed, published
from engine.simulation.runner import run_study
from engine.simulation.scenarios import scenarios_matching
from engine.tuning.losses import auc

QUICK_IN_2016 = ("adaptive-lasso", "elastic-net", "iterated-lasso", "weighted-fusion")
QUICK_IN_GUO = ("stepwise", "stability-selection", "lasso", "iterated-lasso")
TOLERANCES_2016 = {"median_selected": 3, "median_true_positives": 1, "median_auc": 0.015}


class Result:
    def __init__(self, scenario, findings, arm):
        (size,), design = scenario.study.sizes, scenario.study.design
        self.scenario, self.arm, self.cell = scenario, arm, findings.cells[size, arm.id]
        self.printed, self.published = printed(design, size, arm.id), published(design, size, arm.id)

    def value(self, key):
        return self.cell.estimate(key).value

    def ours(self, key, places, scale=1):
        value, error = self.cell.estimate(key)
        return f"{scale * value:.{places}f} ± {scale * error:.{places}f}"

    def pair(self, key, places):
        return self.printed[key], self.ours(key, places)

    def difference(self, key):
        return self.value(key) - self.published[key]


def run(threads, pattern, replicates, *methods):
    options = "".join(f" --method {method}" for method in methods)
    print(f"    lariat simulate '{pattern}' --as-published --replicates {replicates}{options}")
    results = []
    for scenario in scenarios_matching(pattern):
        study = scenario.study.edited(replicates=replicates, as_published=True)
        findings = run_study(
            study.comparing(*methods) if methods else study, None, Job(threads), usual_folder()
        )
        results += [Result(scenario, findings, arm) for arm in findings.arms]
    return results


def show(headers, rows, *verdicts):
    lines = [headers, ["---"] * len(headers), *rows]
    print("", *(f"| {' | '.join(line)} |" for line in lines), "", *verdicts, "", sep="\n", flush=True)


def medians(result):
    return [
        text
        for key, places in zip(TOLERANCES_2016, (1, 1, 3), strict=True)
        for text in result.pair(key, places)
    ]


def is_close(result):
    return all(abs(result.difference(key)) <= tolerance for key, tolerance in TOLERANCES_2016.items())


def vasquez_2016(run):
    headers = ["Selected, paper", "Lariat", "True, paper", "Lariat", "AUC, paper", "Lariat"]
    lassos = run("vasquez2016-*", 200, "lasso")
    fixed = [result for result in lassos if not result.scenario.study.design.random_effects]
    show(
        ["Scenario", *headers, "Close"],
        [[each.scenario.title, *medians(each), "yes" if is_close(each) else "no"] for each in lassos],
        f"Close in scenarios 1 to 4: {sum(map(is_close, fixed))} of {len(fixed)}.",
    )
    others = run("vasquez2016-[34]-*", 50, *QUICK_IN_2016) + run(
        "vasquez2016-[34]-overweight-500", 50, "bolasso"
    )
    others.sort(key=lambda each: each.arm.name)
    show(
        ["Method", "Scenario", *headers],
        [[each.arm.name, each.scenario.title, *medians(each)] for each in others],
    )


def unscaled_coefficients(run):
    """The AUC if an adaptive fit's coefficients are left on the scale of its reweighted columns."""
    rows = []
    for scenario in scenarios_matching("vasquez2016-[34]-overweight-1000"):
        design, (size,) = scenario.study.design, scenario.study.sizes
        population, aucs = design.population(None, None), {"adaptive-lasso": [], "iterated-lasso": []}
        for seed in range(30):
            draw = population.draw(size, np.random.default_rng(seed))
            X, y, (new_X, new_y) = draw.training.columns.T, draw.training.y, draw.new
            fit = partial(select, X, y, seed=seed, threads=1, as_published="vasquez2016")
            unpenalised = cross_validate(X, y, lambdas=[0.0], threads=1).coef[0]
            for id, first in (("adaptive-lasso", unpenalised), ("iterated-lasso", fit("lasso").coef)):
                coef = fit(id).coef
                unscaled = np.divide(coef, np.abs(first), out=np.zeros_like(coef), where=first != 0)
                aucs[id].append([auc(new_y, new_X @ each) for each in (coef, unscaled)])
        for id, values in aucs.items():
            ours = (f"{median:.3f}" for median in np.median(values, axis=0))
            rows.append([ARMS[id].name, scenario.title, printed(design, size, id)["median_auc"], *ours])
    show(["Method", "Scenario", "AUC, paper", "Scaled back", "Not scaled back"], rows)


def vasquez_2019(run):
    results, error = run("vasquez2019-[1-4]-*", 100), "median_squared_error"
    # The plain lasso is the same whatever is measured again.
    results = [each for each in results if each.arm.id != "lasso" or not each.scenario.study.design.corrected]
    gaps = [
        each.difference(error) / each.published[error] for each in results if each.arm.id != "corrected-lasso"
    ]
    show(
        ["Scenario", "Method", "Squared error, paper", "Lariat", "False positives, paper", "Lariat"],
        [
            [each.scenario.title, each.arm.name, *each.pair(error, 3), *each.pair("mean_false_positives", 2)]
            for each in results
        ],
        f"Uncorrected errors differ from the paper's by {min(gaps):+.1%} to {max(gaps):+.1%}.",
    )


def araveeporn_2021(run):
    results, key = run("araveeporn2021-p20-*", 500), "mean_training_accuracy"
    gaps = [abs(each.difference(key)) for each in results if each.scenario.study.design.variance == 1]
    show(
        ["Variance", "Method", "Training %, paper", "Lariat", "New subjects %", "Selected, paper", "Lariat"],
        [
            [
                f"{each.scenario.study.design.variance:g}",
                each.arm.name,
                f"{100 * each.published[key]:.2f}",
                each.ours(key, 1, 100),
                each.ours("mean_test_accuracy", 1, 100),
                *each.pair("mean_selected", 1),
            ]
            for each in results
        ],
        f"At variance 1 the training accuracies differ from the paper's by at most {100 * max(gaps):.1f} points.",
    )


def guo_2015(run):
    key = "mean_false_positives"
    ranked = sorted(run("guo2015-r8-p100-n200", 20), key=lambda each: each.value(key))
    show(
        ["Method", "False positives in the paper", "Lariat", "True positives, of 8"],
        [
            [
                each.arm.name,
                guo_false_positives(each.arm.id),
                each.ours(key, 2),
                each.ours("mean_true_positives", 1),
            ]
            for each in ranked
        ],
    )
    results = run("guo2015-r8-p100-n*0", 50, *QUICK_IN_GUO)
    by_method = [[each for each in results if each.arm.id == id] for id in QUICK_IN_GUO]
    show(
        ["False positives", *(each.scenario.column for each in by_method[0])],
        [[row[0].arm.name, *(each.ours(key, 1) for each in row)] for row in by_method],
    )


if __name__ == "__main__":
    for paper in (vasquez_2016, unscaled_coefficients, vasquez_2019, araveeporn_2021, guo_2015):
        paper(partial(run, int(sys.argv[1]) if sys.argv[1:] else None))
