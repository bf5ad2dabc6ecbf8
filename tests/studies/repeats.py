"""How much wider the intervals are with two repeats than with three, in the smallest study that gets two.

python -m tests.studies.repeats [STUDIES]
"""

import sys

import numpy as np

from engine.recipe import LARGE_CLASS
from tests.studies.designs import Scenario


def widths(scenario, seed, repeats):
    estimates = scenario.analysed(seed, repeats=repeats).held_out("lasso").performance.estimates
    return {name: each.high - each.low for name, each in estimates.items()}


def main(studies=5):
    for family in ("binomial", "gaussian"):
        for name, effects in (("weak", (0.1, -0.1, 0.1)), ("usual", (0.7, -0.5, 0.5, 0.3))):
            scenario = Scenario(family, name, 2 * LARGE_CLASS, 50, effects)
            pairs = [(widths(scenario, seed, 2), widths(scenario, seed, 3)) for seed in range(int(studies))]
            ratios = {key: np.mean([two[key] / three[key] for two, three in pairs]) for key in pairs[0][0]}
            print(scenario, *(f"{key} {ratio:.3f}" for key, ratio in ratios.items()), sep="; ", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
