"""Published against reproduced values: the tables of docs/reference/reproduction.md, as Markdown.

python -m tests.studies.papers [--threads N] [TABLE ...]

Finished replicates are kept, as by `lariat simulate`, so it can be stopped and started again.
"""

from argparse import ArgumentParser
from functools import partial

import numpy as np

from engine.api import cross_validate, select
from engine.runtime.job import Job
from engine.simulation.arms import ARMS
from engine.simulation.journal import usual_folder
from engine.simulation.published import guo_false_positives, printed, published
from engine.simulation.runner import run_study
from engine.simulation.scenarios import scenarios_matching
from engine.tuning.losses import auc

OTHERS_IN_2016 = ("adaptive-lasso", "elastic-net", "iterated-lasso", "bolasso", "weighted-fusion")
QUICK_IN_GUO = ("stepwise", "stability-selection", "lasso", "iterated-lasso")
HEADERS_2016 = ("Selected, paper", "Lariat", "True, paper", "Lariat", "AUC, paper", "Lariat")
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


def run(threads, pattern, replicates, *methods, as_published=True):
    options = " --as-published" * as_published + "".join(f" --method {method}" for method in methods)
    print(f"    lariat simulate '{pattern}' --replicates {replicates}{options}")
    results = []
    for scenario in scenarios_matching(pattern):
        study = scenario.study.edited(replicates=replicates, as_published=as_published)
        findings = run_study(
            study.comparing(*methods) if methods else study, None, Job(threads), usual_folder()
        )
        results += [Result(scenario, findings, arm) for arm in findings.arms]
    for each in results:
        if each.cell.failed:
            print(f"{each.arm.name} failed {each.cell.failed} times in {each.scenario.id}.")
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


def short_title(result):
    return result.scenario.title.removeprefix("Scenario ")


def lasso_2016(run):
    results = run("vasquez2016-[1-4]-*", 200, "lasso")
    show(
        ["Scenario", *HEADERS_2016],
        [[short_title(each), *medians(each)] for each in results],
        f"Close to the paper: {sum(map(is_close, results))} of {len(results)}.",
    )


def others_2016(run):
    results = sorted(run("vasquez2016-[34]-*", 50, *OTHERS_IN_2016), key=lambda each: each.arm.name)
    show(
        ["Method", "Scenario", *HEADERS_2016],
        [[each.arm.name, short_title(each), *medians(each)] for each in results],
    )


def defaults_2016(run):
    scenario, leaky = "vasquez2016-3-overweight-1000", ("adaptive-lasso", "iterated-lasso", "bolasso")
    defaults = run(
        scenario, 50, "lasso", *leaky, "bootstrap-ranking", "stability-selection", as_published=False
    )
    measures = (("mean_false_positives", 2), ("mean_true_positives", 2), ("median_auc", 3))
    show(
        ["Method", "Form", "False positives", "True, of 5", "AUC"],
        [
            [each.arm.name, form, *(each.ours(*measure) for measure in measures)]
            for form, results in (("default", defaults), ("as published", run(scenario, 50, *leaky)))
            for each in results
        ],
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
            rows.append(
                [
                    ARMS[id].name,
                    scenario.title.removeprefix("Scenario "),
                    printed(design, size, id)["median_auc"],
                    *ours,
                ]
            )
    show(["Method", "Scenario", "AUC, paper", "Scaled back", "Not scaled back"], rows)


def folds_per_alpha(run):
    """How many markers the elastic net selects if each alpha is judged on folds of its own."""
    (scenario,), counts = scenarios_matching("vasquez2016-3-overweight-1000"), []
    design, (size,) = scenario.study.design, scenario.study.sizes
    for seed in range(30):
        training = design.population(None, None).draw(size, np.random.default_rng(seed)).training
        tuned = partial(cross_validate, training.columns.T, training.y, threads=1)
        lasso, others = tuned(seed=10), (tuned(alpha=step / 10, seed=step) for step in range(10))
        best = min(lasso, *others, key=lambda curve: np.nanmin(curve.cv_mean))
        counts.append([np.count_nonzero(each.coef[np.nanargmin(each.cv_mean)]) for each in (lasso, best)])
    show(["Lasso", "Elastic net"], [[f"{median:g}" for median in np.median(counts, axis=0)]])


def vasquez_2019(run):
    error, false = "median_squared_error", "mean_false_positives"
    # Scenarios 2 and 4 differ from 1 and 3 only in what is measured again.
    plain = run("vasquez2019-[13]-corrected0", 200)
    results = run("vasquez2019-[1-4]-corrected[1-5]", 100, "substitution", "corrected-lasso")
    substituted, corrected = results[::2], results[1::2]
    gaps = [each.difference(error) / each.published[error] for each in plain + substituted]
    counts = [each.value(false) for each in plain + substituted]
    rows = [[short_title(each), *each.pair(error, 3), "", "", *each.pair(false, 2)] for each in plain] + [
        [short_title(each), *alone.pair(error, 3), *each.pair(error, 3), *each.pair(false, 2)]
        for alone, each in zip(substituted, corrected, strict=True)
    ]
    headers = ("Uncorrected error", "Corrected error", "False positives")
    show(
        ["Scenario", *(text for header in headers for text in (f"{header}, paper", "Lariat"))],
        sorted(rows, key=lambda row: row[0][0]),
        f"Uncorrected errors differ from the paper's by {min(gaps):+.1%} to {max(gaps):+.1%}.",
        f"Uncorrected false positives are {min(counts):.1f} to {max(counts):.1f}.",
    )


def closed_form_2019(run):
    """The paper's recipe without Lariat's solver. With only the true markers in it, it is a linear system."""
    rows, lambdas, random = [], np.linspace(0, 0.7, 141), np.random.default_rng(0)

    def path(Z, y, errors):
        Z, y, pairs = Z - Z.mean(axis=0), y - y.mean(), errors[~np.isnan(errors[:, 0])]
        gram = Z.T @ Z / len(y) - (1 - len(pairs) / len(y)) * np.cov(pairs.T)
        return np.linalg.solve(gram, (Z.T @ y / len(y))[:, None] - lambdas)

    for scenario in scenarios_matching("vasquez2019-[1-4]-corrected5"):
        design, (size,), found = scenario.study.design, scenario.study.sizes, []
        for _ in range(200):
            X, errors = random.normal(size=(size, 5)), random.normal(0, design.error_sd, (size, 5))
            again = (np.arange(size) < design.validation_share * size)[:, None]
            Z, y, errors = np.where(again, X, X + errors), X.sum(axis=1), np.where(again, errors, np.nan)
            loss = sum(
                ((y[out, None] - Z[out] @ path(Z[~out], y[~out], errors[~out])) ** 2).sum(axis=0)
                for out in random.permutation(size) % 10 == np.arange(10)[:, None]
            )
            total, best = ((path(Z, y, errors) - 1) ** 2).sum(axis=0), lambdas[loss.argmin()]
            found.append([best, *np.interp([best, 0.9 * best], lambdas, total)])
        paper = printed(design, size, "corrected-lasso")["median_squared_error"]
        rows.append(
            [
                scenario.title.removeprefix("Scenario "),
                paper,
                *(f"{each:.3f}" for each in np.median(found, axis=0)),
            ]
        )
    show(["Scenario", "Error, paper", "Tuned λ", "Error at that λ", "At 0.9 λ"], rows)


def defaults_2019(run):
    results = run("vasquez2019-1-corrected5", 100, as_published=False)
    show(
        ["Method", "Squared error", "False positives"],
        [
            [each.arm.name, each.ours("median_squared_error", 3), each.ours("mean_false_positives", 2)]
            for each in results
        ],
    )


def araveeporn_2021(run):
    results, key = run("araveeporn2021-p20-n15-var1", 500), "mean_training_accuracy"
    gaps = [abs(each.difference(key)) for each in results]
    show(
        ["Method", "Training %, paper", "Lariat", "New subjects %", "Selected, paper", "Lariat"],
        [
            [
                each.arm.name,
                f"{100 * each.published[key]:.2f}",
                each.ours(key, 1, 100),
                each.ours("mean_test_accuracy", 1, 100),
                *each.pair("mean_selected", 1),
            ]
            for each in results
        ],
        f"The training accuracies differ from the paper's by at most {100 * max(gaps):.1f} points.",
    )


def guo_2015(run):
    key = "mean_false_positives"
    ranked = sorted(run("guo2015-r8-p100-n200", 100), key=lambda each: each.value(key))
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
    results = run("guo2015-r8-p100-n[125]00", 100, *QUICK_IN_GUO)
    by_method = [[each for each in results if each.arm.id == id] for id in QUICK_IN_GUO]
    show(
        ["False positives", *(each.scenario.column for each in by_method[0])],
        [[row[0].arm.name, *(each.ours(key, 1) for each in row)] for row in by_method],
    )


if __name__ == "__main__":
    tables = {
        table.__name__: table
        for table in (
            lasso_2016,
            others_2016,
            unscaled_coefficients,
            folds_per_alpha,
            defaults_2016,
            vasquez_2019,
            closed_form_2019,
            defaults_2019,
            araveeporn_2021,
            guo_2015,
        )
    }
    parser = ArgumentParser()
    parser.add_argument("names", nargs="*", metavar="TABLE", help=f"default: {' '.join(tables)}")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    for name in arguments.names or tables:
        tables[name](partial(run, arguments.threads))
