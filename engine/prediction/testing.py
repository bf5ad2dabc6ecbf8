"""A final model's test in the rows that were held out, and in an external cohort; and its recalibration there."""

from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import logit

from engine.cohort.cohort import Cohort
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.methods.refit import refit
from engine.prediction.predictor import Predictor, Update, predictor_for
from engine.prediction.scoring import Scores, score
from engine.prediction.units import unit_question
from engine.results import OtherCohort, Results
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from engine.validation.measures import assess, measures_for
from engine.validation.performance import Performance, Predictions

_MOST_CHECKED = 200
HELD_OUT, EXTERNAL = "hold-out set", "external cohort"


@dataclass(frozen=True, eq=False)
class Tested:
    name: str
    cohort: Cohort
    """The study's, with these rows in place of its own."""
    predictions: Predictions
    performance: Performance
    warnings: tuple[str, ...]
    filled: int
    """The rows in which an input was missing."""
    shift: float
    """Taken from the model's log odds: the hold-out set has the study's prevalence, and not the target's."""

    @cached_property
    def line(self) -> tuple[float, float] | None:
        """The intercept and slope on the linear predictor that fit these rows best, where one pair can serve."""
        target, eta = self.predictions.target, self.predictions.eta[0]
        if eta.ndim > 1 or target.compared_within or not self.performance.beats_chance:
            return None
        sample = make_sample(eta[:, None], target, target.family_name)
        try:
            if np.isfinite(self.predictions.horizon):
                # Refused beyond the follow-up, where there is no baseline to estimate.
                measures_for(target).choose_horizon(self.predictions.horizon)
            fit = refit(sample, np.arange(1), Job(1))
            assert fit.model is not None
            model = measures_for(target).at_horizon(fit.model, sample, self.predictions.horizon)
        except Refusal:
            return None
        return None if fit.notes or model.coef[0] <= 0 else (float(model.baseline[0]), float(model.coef[0]))


_TESTS = WeakKeyDictionary[Results, dict[tuple[str, str], tuple[list[Tested], list[str]]]]()


def with_external(results: Results, scores: Scores) -> Results:
    if scores.external is None:
        why = next((each for each in scores.warnings if "no external validation" in each), "")
        raise Refusal(
            f"{scores.dataset.name} cannot test the model. {why or f'It lacks the outcome, “{results.target.column}”.'}"
        )
    return replace(results, external=scores.kept)


def tests_of(
    results: Results, method_id: str, horizon: float | None = None
) -> tuple[list[Tested], list[str]]:
    """Under the file's own names; with a sentence for each test that could not be made."""
    results = results.unlabelled
    known, key = _TESTS.setdefault(results, {}), (method_id, str(horizon))
    if key not in known:
        tests, problems = [], []
        for name, other in _other_cohorts(results).items():
            try:
                tests.append(_tested(name, other, predictor_for(results, method_id, horizon)))
            except Refusal as refusal:
                problems.append(f"The model could not be tested in the {name}. {refusal}")
        known[key] = tests, problems
    return known[key]


def model_in_use(results: Results, method_id: str | None = None, horizon: float | None = None) -> Predictor:
    """As `predictor_for`, but recalibrated to the last test cohort where that is asked for and can be done."""
    predictor = predictor_for(results, method_id, horizon)
    tests = (
        tests_of(results, predictor.result.method.id, horizon)[0]
        if results.recipe.presentation.recalibrate
        else []
    )
    if not tests or (line := tests[-1].line) is None:
        return predictor
    (intercept, slope), model = line, predictor.model.for_measured_values()
    tested = tests[-1]
    if prevalence := results.target_prevalence:
        intercept += float(logit(prevalence) - logit(tested.predictions.prevalence))
    fitted = intercept + slope * tested.predictions.eta[0]
    intercept -= slope * tested.shift
    model = replace(model, baseline=intercept + slope * model.baseline, coef=slope * model.coef)
    return replace(predictor, model=model, update=Update(predictor, intercept, slope, tested.name, fitted))


def _other_cohorts(results: Results) -> dict[str, OtherCohort]:
    found, dataset, held = {}, results.cohort.dataset, results.cohort.held
    if held is not None:
        columns = tuple(
            replace(each, values=each.values[held], status=each.status[held]) for each in dataset.columns
        )
        found[HELD_OUT] = OtherCohort(
            replace(dataset, columns=columns), tuple(each.name for each in columns), False, False, ()
        )
    return found | ({EXTERNAL: results.external} if results.external else {})


def _tested(name: str, other: OtherCohort, predictor: Predictor) -> Tested:
    results, factors = predictor.results, dict.fromkeys(other.settled, 1.0)
    if name == HELD_OUT:
        # Held rows are set aside from any other file, but here they are the test.
        predictor = replace(predictor, results=replace(results, cohort=replace(results.cohort, held=None)))
    scores = score(
        predictor,
        other.dataset,
        new_batches=other.new_batches,
        align=other.align,
        factors=factors,
    )
    if (external := scores.external) is None:
        raise Refusal(scores.warnings[-1] if scores.warnings else "It lacks the outcome.")
    external.target.require_enough()
    shift = results.log_odds_shift if name == HELD_OUT else 0.0
    dataset, unlike = _comparable(results, scores.kept.dataset, other.settled)
    predictions = Predictions(
        external.target,
        scores.linear_predictor[None, external.rows] - shift,
        external.subjects,
        horizon=predictor.horizon,
    )
    repeats = external.subjects is not None and len(np.unique(external.subjects)) < len(external.rows)
    cohort = replace(
        results.cohort,
        dataset=dataset,
        rows=external.rows,
        target=external.target,
        subjects=external.subjects if repeats else None,
        batch=None,
        left_out=external.left_out,
        held=None,
    )
    filled = int(np.count_nonzero(scores.filled[external.rows]))
    return Tested(
        name,
        cohort,
        predictions,
        assess(predictions, results.recipe.validation),
        (*other.conversions, *scores.warnings, *unlike),
        filled,
        shift,
    )


def _comparable(results: Results, dataset: Dataset, settled: tuple[str, ...]) -> tuple[Dataset, list[str]]:
    """Without the columns that only describe people, and seem to be in other units or codes than the study's."""
    cohort, shown = results.cohort, results.recipe.presentation
    assert cohort.design.outcome is not None
    amounts = {each.name for each in cohort.dataset.columns if each.kind == "numeric"} - {
        *settled,
        *cohort.design.outcome.columns,
    }
    named = {*(shown.described or ()), *(shown.subgroups or ()), *cohort.design.comparators}
    asked = (
        unit_question(cohort, each.name, each)
        for place, each in enumerate(dataset.columns)
        if each.name in amounts and (place < _MOST_CHECKED or each.name in named)
    )
    unlike = {
        each.name: f"“{each.name}” seems to be {each.difference}, so it is not compared. {each.evidence}"
        for each in asked
        if each
    }
    return replace(dataset, columns=tuple(each for each in dataset.columns if each.name not in unlike)), list(
        unlike.values()
    )
