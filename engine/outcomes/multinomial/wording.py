"""Each class's odds against the reference."""

from typing import ClassVar

from engine.cohort.cohort import is_category
from engine.cohort.levels import levels_of
from engine.outcomes.class_wording import OTHER_MEASURES, ClassWording
from engine.report.outcome import FROM_CHANCE, MeasureName
from engine.solver.model import Model
from engine.text.numbers import percent
from engine.text.wording import Citations
from engine.validation.performance import Performance

# Where so many would be expected by chance, an empty cell is no accident.
_EXPECTED = 10
_GROUPED = (
    "Simon N, Friedman J, Hastie T. A blockwise descent algorithm for group-penalized multiresponse and multinomial "
    "regression. arXiv:1311.6529, 2013."
)
_PAIRWISE = (
    "Van Calster B, Vergouwe Y, Looman CWN, Van Belle V, Timmerman D, Steyerberg EW. Assessing the discriminative "
    "ability of risk models for more than two outcome categories. Eur J Epidemiol 2012;27:761–770."
)


class MultinomialWording(ClassWording):
    measures: ClassVar = {"auc": MeasureName("mean pairwise AUC", FROM_CHANCE), **OTHER_MEASURES}
    against = "one class against all the others"
    latent_model = (
        "sequence of probit regressions that shared their predictors (each class against all rarer ones)"
    )
    table_one_test = (
        "p is for any difference between classes, from the score test of a univariable regression."
    )

    @property
    def rises(self) -> str:
        return f"odds of a class against {self.target.levels[0]}"

    @property
    def effects_are(self) -> str:
        return f"are for each class of {self.target.column} against {self.target.levels[0]}"

    def assumption_cautions(self, model: Model) -> list[str]:
        cohort, sentences = self.results.cohort, []
        for name in dict.fromkeys(self.results.columns(model.selected)):
            if is_category(column := cohort.dataset.column(name), cohort.design):
                found = levels_of(column, cohort.rows)
                sentences += [
                    f"No subject in class “{level}” had “{name}” recorded as {label}. That effect "
                    "rests on the penalty or prior, and has no interval: "
                    "the model still gives such subjects some probability of the class, "
                    f"and “{name}” accounts for a part of the discrimination."
                    for level, members in zip(self.target.levels, self.target.classes, strict=True)
                    for code, label in enumerate(found.labels)
                    if not (found.codes[members] == code).any()
                    and found.counts[code] * members.mean() >= _EXPECTED
                ]
        return sentences

    def outcome_sentence(self) -> str:
        return f"The outcome, {self.target.column}, had {self.target.brief}: {self.target.with_counts}."

    def regression(self, cite: Citations) -> str:
        source = f" {cite(_GROUPED)}" if any(each.fit.curve for each, _ in self.results.finished) else ""
        return (
            f"multinomial logistic regression, with {self.target.levels[0]} as the reference, in which a predictor "
            f"entered or left for all classes at once{source}"
        )

    def measure_sentences(self, cite: Citations) -> list[str]:
        return [
            "Discrimination was measured by the area under the ROC curve (AUC) for each pair of classes, ranked by "
            f"their odds against each other {cite(_PAIRWISE)}; their mean is the overall measure. The ROC "
            "curves set each class against all the others.",
            "Calibration was assessed by each class's curve and slope, and by an overall slope, estimated as one "
            "multiplier of all the linear predictors. The Brier score was summed over the classes.",
            *super().measure_sentences(cite),
        ]

    def score_in_words(self, performance: Performance) -> str:
        share = percent(round(performance.score.value, 3 if performance.score.value > 0.99 else 2))
        return (
            f"Given two subjects and their two classes, the model tells which is which {share} of the "
            "time, on average over the pairs of classes."
        )


PART = MultinomialWording
