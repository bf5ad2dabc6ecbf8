"""The methods section's account of preprocessing, marker by marker."""

from engine.cohort.roles import MOST_MISSING
from engine.methods.papers import PAPERS
from engine.preprocess.decisions import dropped_predictors
from engine.preprocess.screening import MOST_BELOW_LIMIT
from engine.preprocess.step import MOST_NAMED, named
from engine.results import Results
from engine.text.wording import Citations, listed


def preprocessing_sentences(results: Results, cite: Citations) -> list[str]:
    def cited(reference: str) -> str:
        """A preset's name stands for its paper."""
        return cite(PAPERS[reference].citation if reference in PAPERS else reference)

    learned, overrides, sentences = results.preprocessor, results.preprocessor.plan.overrides, []
    if dropped := [name for name in dropped_predictors(learned) if name not in overrides]:
        sentences.append(
            f"Predictors that were constant, over {MOST_MISSING:.0%} missing, or over {MOST_BELOW_LIMIT:.0%} below the "
            f"detection limit with too few detected, were dropped: {named(dropped)}."
        )
    for step in learned.steps:
        sentences += step.sentences(learned, cited)
    answered = {name for name, topics in results.recipe.design.checked.items() if "reversed" in topics}
    if by_hand := [name for name in overrides if name not in answered]:
        sentences.append(
            f"For {listed(by_hand, MOST_NAMED)}, choices made by hand took the place of some of these rules."
        )
    coded = (
        "Categories were coded as indicators, and all" if any(c.kept for c in learned.categories) else "All"
    )
    return [
        *sentences,
        f"{coded} predictors were standardised for fitting; coefficients are given on the unstandardised scale.",
        "Steps that consulted the outcome did so in training rows only."
        if learned.drawn or any(step.consulted_outcome() for step in learned.steps)
        else "No preprocessing step depended on the outcome.",
    ]
