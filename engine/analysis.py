"""One analysis, from a Dataset and a Recipe to Results. The window and the command line both call this."""

from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np

from engine.cohort.cohort import Cohort, build_cohort
from engine.comparison.describe import describe_markers
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.job import Job
from engine.methods.catalogue import method_named
from engine.methods.fit import Fit
from engine.preprocess.pipeline import learn
from engine.preprocess.preprocessor import Preprocessor
from engine.recipe import Recipe
from engine.results import MethodResult, Results
from engine.solver.sample import Sample, make_sample
from engine.tuning.context import Context, single_threaded_blas

_PREPARING = 0.03


def run_analysis(dataset: Dataset, recipe: Recipe, job: Job | None = None) -> Results:
    """Publishes partial Results as it goes. A method that fails does not stop the others."""
    job = job or Job()
    with single_threaded_blas():
        results = prepare(dataset, recipe, job.part(0, _PREPARING))
        costs = [_paths(result, recipe) for result in results.methods.values()]
        bounds = pairwise(np.array([0, *accumulate(costs)]) / sum(costs))
        fitting = job.part(_PREPARING, 1)
        for result, (start, end) in zip(list(results.methods.values()), bounds, strict=True):
            results = _run_method(results, result, fitting.part(start, end, result.method.name))
            job.publish(lambda results=results: results, always=True)  # type: ignore[misc]
            if results.finished and results.described is None:
                described = describe_markers(
                    results.cohort, results.preprocessor, results.sample, fitting.part(end, end)
                )
                results = replace(results, described=described)
                job.publish(lambda results=results: results, always=True)  # type: ignore[misc]
    if not results.finished:
        raise Refusal(next(iter(results.methods.values())).problem)
    return results


def prepare(dataset: Dataset, recipe: Recipe, job: Job) -> Results:
    """Results in which every method is still waiting."""
    methods = _waiting(recipe)
    cohort = build_cohort(dataset, recipe.design, job.part(0, 0.3))
    preprocessor = learn(cohort, recipe.preprocessing, None, job.part(0.3, 0.7))
    sample = _sample(cohort, preprocessor, job.part(0.7, 1))
    spread = np.array([column.std() for column in sample.columns])
    return Results(recipe, cohort, preprocessor, sample, spread, methods)


def estimate_seconds(cohort: Cohort, preprocessor: Preprocessor, recipe: Recipe) -> float:
    """A rough figure for a recent computer, from the benchmark's time for one path."""
    rows, terms = len(cohort.rows), len(preprocessor.terms)
    in_model = min(rows, terms)
    one_path = 1e-3 + 4e-9 * rows * terms + 6e-11 * in_model**2 * (rows + 20 * in_model)
    return one_path * sum(_paths(result, recipe) for result in _waiting(recipe).values()) / Job().threads


def obstacles(cohort: Cohort, preprocessor: Preprocessor, recipe: Recipe) -> dict[str, str]:
    """For each chosen method that cannot run on these data, the reason."""
    remeasured = bool(cohort.design.gold or cohort.design.error_variances)
    methods = (result.method for result in _waiting(recipe).values())
    reasons = {method.id: method.obstacle(len(preprocessor.terms), remeasured) for method in methods}
    return {id: reason for id, reason in reasons.items() if reason}


def _waiting(recipe: Recipe) -> dict[str, MethodResult]:
    if not recipe.methods:
        raise Refusal("No method is chosen; choose at least one.")
    methods = {}
    for choice in recipe.methods:
        method = method_named(choice.id)
        methods[method.id] = MethodResult(method, method.with_defaults(choice.options))
    return methods


def _paths(result: MethodResult, recipe: Recipe) -> float:
    return result.method.paths(result.options, recipe.tuning.folds * recipe.tuning.repeats)


def _sample(cohort: Cohort, preprocessor: Preprocessor, job: Job) -> Sample:
    if not preprocessor.terms:
        raise Refusal(
            "Preprocessing dropped every predictor; they are constant, or mostly missing or below limit."
        )
    X = preprocessor.apply(cohort.dataset, cohort.rows, job=job)
    forced = [index for index, term in enumerate(preprocessor.terms) if term.forced]
    return make_sample(
        X,
        cohort.y,
        cohort.family,
        forced=forced,
        subjects=cohort.subjects,
        gold=preprocessor.apply_gold(cohort.dataset, cohort.rows),
        error_variances=_error_variances(cohort, preprocessor),
    )


def _error_variances(cohort: Cohort, preprocessor: Preprocessor) -> list[float] | None:
    given = cohort.design.error_variances
    for name, variance in given.items():
        if name not in preprocessor.markers or not variance > 0:
            raise Refusal(f"An error variance must be above 0 and for a measured predictor; see “{name}”.")
    return [given.get(term.name, 0.0) for term in preprocessor.terms] if given else None


def _run_method(results: Results, result: MethodResult, job: Job) -> Results:
    def running(fit: Fit) -> Results:
        return results.with_method(replace(result, state="running", fit=fit))

    recipe = results.recipe
    context = Context(recipe.tuning, recipe.seed, job.wrapping(running), polish="all")
    context.job.publish(Fit, always=True)
    try:
        fit = result.method.run(results.sample, result.options, context)
    except Refusal as refusal:
        return results.with_method(replace(result, state="failed", problem=str(refusal)))
    return results.with_method(replace(result, state="done", fit=fit).with_lambda(recipe.tuning.rule))
