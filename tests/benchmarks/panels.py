"""The time that the panels take beside the lasso and Bolasso, on one thread; and the memory of a very wide study.

python -m tests.benchmarks.panels
"""

import resource
from functools import partial
from time import perf_counter

import numpy as np
from msgspec.structs import replace

import engine
from engine.analysis import run_analysis
from engine.methods.catalogue import FIND, PANEL
from engine.recipe import Validation
from engine.runtime.job import Job
from tests.studies.designs import Scenario


def seconds(work, times=3):
    def once():
        start = perf_counter()
        work()
        return perf_counter() - start

    return min(once() for _ in range(times))


def main():
    for family, people, markers in [
        *((each, 1000, 100) for each in ("binomial", "gaussian", "cox")),
        ("binomial", 200, 50_000),
    ]:
        scenario = Scenario(
            family, "", people, markers, (0.7, -0.6, 0.5, 0.5, -0.4, 0.4, 0.3, -0.3, 0.3, 0.2)
        )
        dataset, times = scenario.draw(np.random.default_rng(0)), 2 if markers < 1000 else 1
        recipe = replace(scenario.recipe(), validation=Validation())
        aims = {"lasso": recipe.methods, "default aim": FIND.methods, "best panel": PANEL.methods}
        aims = aims if markers < 1000 else {"default aim": FIND.methods}
        found = {
            f"{name}, validated": seconds(
                partial(run_analysis, dataset, replace(recipe, methods=methods), Job(1)), times
            )
            for name, methods in aims.items()
        }
        sample = run_analysis(dataset, replace(recipe, validation=Validation(enabled=False))).sample
        for method in ("bayesian-panel", "bolasso") if markers < 1000 else ("bayesian-panel",):
            found[method] = seconds(
                lambda s=sample, m=method, f=family: engine.select(s.columns.T, s.y, m, f, threads=1), times
            )
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            family,
            f"{people} x {markers}:",
            "; ".join(f"{name} {each:.2f} s" for name, each in found.items()),
            f"; peak {peak:.2f} GB",
            flush=True,
        )


if __name__ == "__main__":
    main()
