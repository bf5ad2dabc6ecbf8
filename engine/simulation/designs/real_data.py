"""Two experiments that resample the user's own rows, where the true effects are unknown."""

from dataclasses import replace

import numpy as np
from msgspec.structs import replace as replace_field

from engine.errors import Flag, Refusal
from engine.methods.lasso import LASSO
from engine.methods.measurement import FEWEST_PAIRS
from engine.preprocess.pipeline import learn
from engine.results import Results
from engine.runtime.arrays import Floats, Indices, Mask
from engine.simulation.designs.araveeporn2021 import ACCURACIES
from engine.simulation.designs.design import PREDICTORS, Draw, Population, SimulationDesign, with_each_class
from engine.solver.sample import Remeasured, Sample, make_sample
from engine.tuning.context import Context
from engine.tuning.folds import DealtUnits, units_of

_FEWEST_LEFT_FOR_TESTING = 5


def _some_subjects(units: DealtUnits, size: int, random: np.random.Generator) -> Mask:
    return random.permutation(units.total)[units.of_row] < size


def gold_standards(sample: Sample) -> tuple[Indices, Floats, Indices]:
    """The markers that have one, their values, and the rows that have them all."""
    known = sample.remeasured
    if known is None or np.isnan(known.values).all():
        raise Refusal("This experiment needs a gold standard", "pair a marker with one first", Flag("--gold"))
    paired = ~np.isnan(known.values).all(axis=1)
    complete = np.flatnonzero(~np.isnan(known.values[paired]).any(axis=0))
    if len(complete) < 2 * FEWEST_PAIRS:
        raise Refusal(
            f"This experiment needs {2 * FEWEST_PAIRS} rows that have every gold standard, and there are "
            f"{len(complete)}; pair fewer markers."
        )
    return known.variables[paired], known.values[paired], complete


class RandomSubsets(SimulationDesign, frozen=True, kw_only=True, tag="random-subsets"):
    """Araveeporn 2021, section 4."""

    predictors: int

    TITLE = "Random subsets of my data"
    PAPER = "araveeporn2021"
    NEEDS_DATA = True
    HEADLINES = (*ACCURACIES, "median_r2")
    SETTINGS = (replace(PREDICTORS, advice="How many of your markers each subset has.", default=20, low=1),)

    def population(self, data: Results | None, context: Context) -> Population:
        assert data is not None
        cohort, units = data.cohort, units_of(data.sample)
        if not data.sample.family.is_plain:
            raise Refusal(
                "Random subsets are drawn for a binary or a continuous outcome; use “Like my data” for yours."
            )
        forced = {term.column for term in data.terms if term.forced}
        candidates = list(dict.fromkeys(term.column for term in data.terms if not term.forced))
        if self.predictors > len(candidates):
            raise Refusal(f"Your data have {len(candidates):,} markers; a subset cannot have more.")

        def draw(size: int, random: np.random.Generator) -> Draw:
            def subjects() -> tuple[Mask, Floats]:
                chosen = _some_subjects(units, size, random)
                return chosen, cohort.target.y[chosen]

            names = forced | {
                candidates[index] for index in random.choice(len(candidates), self.predictors, False)
            }
            chosen, y = with_each_class(subjects, data.sample.family)
            subset = replace(
                cohort,
                predictors=tuple(column for column in cohort.predictors if column.name in names),
                design=replace_field(cohort.design, gold={}),
            )
            # Learned anew, since the rows left out will judge the model.
            preprocessor = learn(
                subset, data.recipe.preprocessing, np.flatnonzero(chosen), context.job.quiet()
            )
            X = preprocessor.apply(cohort.dataset, cohort.rows)
            training = make_sample(
                X[chosen],
                y,
                cohort.target.family_name,
                forced=[index for index, term in enumerate(preprocessor.terms) if term.forced],
                subjects=None if cohort.subjects is None else cohort.subjects[chosen],
                groups=[term.column for term in preprocessor.terms],
            )
            return Draw(training, (X[~chosen], cohort.target.y[~chosen]))

        return Population(draw, self.predictors, most_subjects=units.total - _FEWEST_LEFT_FOR_TESTING)

    def describe(self) -> str:
        return (
            f"Each data set is a random subset of your subjects, with {self.predictors:,} of your markers chosen at "
            "random. Preprocessing is learned on the subset, and each model is tested on the other subjects."
        )


class ValidationSubsets(SimulationDesign, frozen=True, kw_only=True, tag="validation-subsets"):
    """Vasquez et al. 2019, section 4."""

    TITLE = "Random validation subsets of my data"
    PAPER = "vasquez2019"
    NEEDS_DATA = True
    HEADLINES = ("median_remeasured_error", "mean_remeasured_found", "mean_selected")
    SIZE_LABEL = "Subjects measured again"

    def population(self, data: Results | None, context: Context) -> Population:
        assert data is not None
        sample = data.sample
        variables, gold, complete = gold_standards(sample)
        exact = sample.columns.copy()
        exact[np.ix_(variables, complete)] = gold[:, complete]
        # Per standard deviation, so that the errors of different markers can be added.
        spread = exact[:, complete].std(axis=1, keepdims=True)
        spread[spread == 0] = 1
        assayed = replace(sample, columns=sample.columns / spread, remeasured=None).take(complete)
        reference = LASSO.run(
            replace(assayed, columns=exact / spread), LASSO.with_defaults({}), context
        ).model
        assert reference is not None
        units, gold = units_of(assayed), gold / spread[variables]

        def draw(size: int, random: np.random.Generator) -> Draw:
            rows, kept = assayed.rows[_some_subjects(units, size, random)], np.full_like(gold, np.nan)
            kept[:, rows] = gold[:, rows]
            remeasured = Remeasured(variables, kept, np.full(len(variables), np.nan))
            return Draw(replace(assayed, remeasured=remeasured), coef=reference.coef)

        left_out = f"Only the {len(assayed.rows):,} rows that have every gold standard are used."
        return Population(
            draw,
            sample.variables,
            [term.name for term in data.terms],
            tracked=variables,
            has_gold=True,
            most_subjects=units.total,
            cautions=() if len(complete) == len(sample.rows) else (left_out,),
        )

    def describe(self) -> str:
        return (
            "Your data, with the gold standard hidden in all but a random subset of subjects. Errors are measured, "
            "per standard deviation, against the lasso that has the gold standard for everyone."
        )
