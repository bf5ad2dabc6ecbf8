"""Vasquez et al. 2016: a few correlated true markers in a serum panel, and a binary outcome."""

from typing import Literal

import numpy as np

from engine.results import Results
from engine.runtime.arrays import Floats
from engine.runtime.options import Option, Share
from engine.simulation.designs.design import Draw, Population, first_of, numbered, with_each_class
from engine.simulation.designs.effects import RandomEffects, effect_settings
from engine.simulation.designs.outcomes import intercept_for, logistic
from engine.solver.sample import make_sample
from engine.tuning.context import Context


class SerumPanel(RandomEffects, frozen=True, kw_only=True, tag="serum-panel"):
    correlation: float
    correlated: Literal["signals", "all"]
    event_rate: float

    TITLE = "Serum panel"
    PAPER = "vasquez2016"
    HEADLINES = ("median_selected", "median_true_positives", "mean_false_positives", "median_auc")
    SETTINGS = (
        *effect_settings((0.2, 0.4, 0.6, -0.6, 0.8), "its log odds ratio per standard deviation"),
        Option("correlation", "Correlation", "Between any two of the correlated markers.", 0.2, high=0.99),
        Option(
            "correlated",
            "Correlated markers",
            "The paper's counts are met when only the true markers are correlated.",
            "signals",
            choices=(("signals", "True ones"), ("all", "All")),
        ),
        Share("event_rate", "Event rate", "The share of subjects with the event.", 0.4, low=0.01, high=0.99),
    )

    def population(self, data: Results | None, context: Context) -> Population:
        signals = first_of(self.signals, self.predictors)
        return Population(self._draw, self.predictors, numbered("X", self.predictors), signals)

    def describe(self) -> str:
        which = "All markers" if self.correlated == "all" else "The true markers"
        return (
            f"{self.describe_effects()}. {which} are correlated at {self.correlation:g}, and "
            f"{self.event_rate:.0%} of subjects have the event. Each model is tested on as many new subjects."
        )

    def _draw(self, size: int, random: np.random.Generator) -> Draw:
        coef, rho = self.draw_coef(random), self.correlation
        spread = np.sqrt((1 - rho) * coef @ coef + rho * coef.sum() ** 2)
        outcome = logistic(intercept_for(self.event_rate, spread))
        group = self.predictors if self.correlated == "all" else self.signals

        def subjects() -> tuple[Floats, Floats]:
            columns = random.standard_normal((self.predictors, size))
            columns[:group] *= np.sqrt(1 - rho)
            columns[:group] += np.sqrt(rho) * random.standard_normal(size)
            return columns.T, outcome(coef @ columns, random)

        return Draw(make_sample(*with_each_class(subjects), "binomial"), with_each_class(subjects), coef)
