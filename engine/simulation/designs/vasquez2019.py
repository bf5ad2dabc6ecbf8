"""Vasquez et al. 2019: every marker is measured with error, and a few again, exactly, in some subjects."""

import numpy as np

from engine.errors import Refusal
from engine.results import Results
from engine.runtime.options import Option, Share
from engine.simulation.designs.design import NEW_SUBJECTS, Draw, Population, first_of, numbered
from engine.simulation.designs.effects import RandomEffects, effect_settings
from engine.simulation.designs.outcomes import linear
from engine.solver.sample import make_sample
from engine.text.wording import counted
from engine.tuning.context import Context

_TRACKED = 5


class NoisyAssay(RandomEffects, frozen=True, kw_only=True, tag="noisy-assay"):
    error_sd: float
    residual_sd: float
    corrected: int
    validation_share: float

    TITLE = "Measurement error"
    PAPER = "vasquez2019"
    HEADLINES = ("median_squared_error", "mean_false_positives", "mean_true_positives", "median_r2")
    SETTINGS = (
        *effect_settings((1, 1, 1, 1, 1), "the change in the outcome per standard deviation"),
        Option(
            "error_sd", "SD of the assay's error", "A marker's true values have SD 1.", 0.5, low=0.01, high=5
        ),
        Option(
            "residual_sd",
            "Residual SD",
            "Variation in the outcome that no marker explains. The paper's numbers are met with none.",
            0.0,
            high=100,
        ),
        Option(
            "corrected",
            "Markers measured again",
            "This many of the first markers also have a gold standard.",
            5,
            high=100,
            whole=True,
        ),
        Share(
            "validation_share",
            "Share of subjects measured again",
            "They are chosen at random.",
            0.1,
            low=0.01,
        ),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.corrected > self.predictors:
            raise Refusal("More markers are measured again than there are; lower their number.")
        if not self.signals and not self.residual_sd:
            raise Refusal(
                "With no true effect and no residual the outcome never varies; give it one of them."
            )

    def population(self, data: Results | None, context: Context) -> Population:
        return Population(
            self._draw,
            self.predictors,
            numbered("W", self.predictors),
            first_of(self.signals, self.predictors),
            np.arange(min(_TRACKED, self.predictors)),
            has_gold=self.corrected > 0,
        )

    def describe(self) -> str:
        again = f"The gold standard is known for {counted(self.corrected, 'marker')} in {self.validation_share:.0%}"
        return (
            f"{self.describe_effects()}, and a continuous outcome. Every marker is measured with an error of SD "
            f"{self.error_sd:g}. "
            + (f"{again} of subjects." if self.corrected else "None is measured again.")
        )

    def _draw(self, size: int, random: np.random.Generator) -> Draw:
        coef = self.draw_coef(random)
        true, error = random.standard_normal((2, size + NEW_SUBJECTS, self.predictors))
        measured, y = true + self.error_sd * error, linear(self.residual_sd)(true @ coef, random)
        # The subjects are in random order already.
        again = np.s_[: round(self.validation_share * size), : self.corrected]
        gold = np.full((size, self.predictors), np.nan)
        gold[again] = true[again]
        training = make_sample(measured[:size], y[:size], "gaussian", gold=gold)
        return Draw(training, (measured[size:], y[size:]), coef)
