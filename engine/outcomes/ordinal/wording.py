"""The odds of a higher grade."""

from typing import ClassVar

from engine.comparison.estimates import Basis
from engine.outcomes.class_wording import OTHER_MEASURES, ClassWording
from engine.outcomes.ordinal.proportional_odds import ODDS
from engine.report.blocks.section import Section
from engine.report.outcome import FROM_CHANCE, MeasureName
from engine.solver.model import Model
from engine.text.numbers import percent
from engine.text.wording import Citations
from engine.validation.performance import Performance

_MCCULLAGH = "McCullagh P. Regression models for ordinal data. J R Stat Soc B 1980;42:109–142."
_SCORE_TEST = (
    "Peterson B, Harrell FE. Partial proportional odds models for ordinal response variables. "
    "Appl Stat 1990;39:205–217."
)


class OrdinalWording(ClassWording):
    measures: ClassVar = {"c_index": MeasureName("C-index", FROM_CHANCE), **OTHER_MEASURES}
    against = "the categories above a cut against those below it"
    latent_model = (
        "linear regression of the outcome's normal scores (its lowest and highest values counting as "
        "censored)"
    )
    table_one_test = "p is for a trend over the categories, from a univariable proportional-odds regression."
    bases: ClassVar = {
        Basis.SEPARATED: "the categories do not overlap, so no estimate is finite; p comes from the likelihood ratio.",
    }

    @property
    def rises(self) -> str:
        return self.target.column

    @property
    def effects_are(self) -> str:
        return f"are for a higher {self.target.column}, at any cut between its categories"

    def outcome_sentence(self) -> str:
        return (
            f"The outcome, {self.target.column}, had {self.target.brief}; from the lowest up, "
            f"{self.target.with_counts}."
        )

    def regression(self, cite: Citations) -> str:
        return f"proportional-odds logistic regression {cite(_MCCULLAGH)}"

    def model_sentences(self, cite: Citations) -> list[str]:
        tested = (
            "Proportional odds were checked by a score test in an unpenalised fit of the model's "
            f"terms {cite(_SCORE_TEST)}."
            if ODDS.tests(self.results, self.results.finished[0][1])
            else ""
        )
        return [tested] if tested else []

    def measure_sentences(self, cite: Citations) -> list[str]:
        return [
            "Discrimination was measured by the C-index over all pairs of subjects in different "
            "categories, and by the area "
            "under the ROC curve (AUC) at each cut and for each pair of categories.",
            "Calibration was assessed by each cut's curve and slope, and by the slope of a proportional-odds "
            "regression on the linear predictor. The Brier score was averaged over the cuts.",
            *super().measure_sentences(cite),
        ]

    def score_in_words(self, performance: Performance) -> str:
        share = percent(round(performance.score.value, 3 if performance.score.value > 0.99 else 2))
        return f"Of two subjects in different categories, the model ranks the higher one higher {share} of the time."

    def assumptions(self, model: Model) -> list[Section]:
        return [Section("Proportional odds", (ODDS.table(self.results, model),))]

    def assumption_cautions(self, model: Model) -> list[str]:
        return ODDS.cautions(self.results, model)

    def intercept_sentences(self) -> list[str]:
        return [
            "Each cut has its own intercept. A single category's probability is the difference between two neighbours."
        ]


PART = OrdinalWording
