"""One analysis, from a Dataset and a Recipe to Results. The window and the command line both call this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from msgspec import structs

from engine.check.study import check_study
from engine.cohort.blocks import CELLS_PER_BLOCK
from engine.cohort.cohort import Cohort
from engine.cohort.target import Target
from engine.comparison.describe import describe_markers
from engine.data.dataset import Dataset
from engine.errors import Cancelled, Refusal
from engine.methods.bayesian_panel import BAYESIAN_PANEL, confidence_in
from engine.methods.catalogue import method_named
from engine.methods.evidence import Confidence
from engine.methods.fit import Fit
from engine.methods.method import Method
from engine.preprocess.pipeline import learn
from engine.preprocess.preprocessor import Preprocessor
from engine.recipe import Recipe, Validation, grows_trees, validation_repeats
from engine.results import MethodResult, Results
from engine.runtime.job import Job
from engine.runtime.software import software_versions
from engine.solver.family import family_named
from engine.text.wording import listed
from engine.tuning.context import Context, single_threaded_blas
from engine.tuning.settings import Rule
from engine.validation.measures import measures_for
from engine.validation.nested import OuterLoop, Trial, covariates_alone, outer_folds, with_stated_scales
from engine.validation.preparation import training_sample
from engine.validation.record import AS_POINTS, NestedValidation, Validated
from engine.validation.trees import check_with_trees

_PREPARING = 0.02
# What preprocessing a training set, and growing its trees for one method, cost in lasso paths.
_PREPROCESSING_PATHS = 2
_TREE_PATHS, _QUICK_PATHS = 10, 30
# The sampler's reported run, which is many times as long as a training set's.
_CONFIDENCE_PATHS = 150
_SWITCHABLE_RULES: tuple[Rule, ...] = ("min", "1se")


class Stopped(Cancelled):
    """Cancelled after a method had finished. `run_validation` can take up from `results`."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


class Seconds(NamedTuple):
    fitting: float
    validation: float


def run_analysis(dataset: Dataset, recipe: Recipe, job: Job | None = None) -> Results:
    """Fits and then validates, publishing partial Results. A method that fails does not stop the others."""
    job = job or Job()
    with single_threaded_blas():
        results = prepare(dataset, recipe, job.part(0, _PREPARING))
        fitting, validating = _parts(job.part(_PREPARING, 1), _costs(recipe, results.target))
        results = _follow(results, _fit(results, fitting), job)
    if not results.finished:
        first = next(iter(results.methods.values()))
        raise _obstacle(first.method, results.cohort, results.preprocessor) or Refusal(first.problem)
    return run_validation(results, validating) if recipe.validation.enabled else results


def run_validation(results: Results, job: Job | None = None, settings: Validation | None = None) -> Results:
    """Validates what is still to do, or everything anew if `settings` differ. The recipe then says so too."""
    job = job or Job()
    settings = structs.replace(settings or results.recipe.validation, enabled=True)
    if settings != results.recipe.validation:
        recipe = structs.replace(results.recipe, validation=settings)
        horizon = measures_for(results.target).choose_horizon(settings.horizon)
        results = replace(results, recipe=recipe, horizon=horizon, validation=None)
    results = replace(results, software=tuple(dict.fromkeys(results.software + software_versions())))
    with single_threaded_blas():
        return _follow(results, _validate(results, job), job)


def prepare(dataset: Dataset, recipe: Recipe, job: Job) -> Results:
    """Results in which every method is still waiting."""
    methods = _waiting(recipe)
    check = check_study(dataset, recipe, job.part(0, 0.3))
    check.require_answered()
    cohort = check.cohort
    assert cohort is not None
    horizon = measures_for(cohort.target).choose_horizon(recipe.validation.horizon)
    preprocessor = learn(cohort, recipe.preprocessing, None, job.part(0.3, 0.7))
    sample = training_sample(cohort, preprocessor, np.arange(len(cohort.rows)), job.part(0.7, 1))
    blocks = np.array_split(sample.columns, min(sample.variables, 1 + sample.cells // CELLS_PER_BLOCK))
    spread = np.concatenate([block.std(axis=1) for block in blocks])
    return Results(recipe, cohort, preprocessor, sample, spread, methods, software_versions(), horizon)


def estimate_stages(cohort: Cohort, preprocessor: Preprocessor, recipe: Recipe) -> Seconds:
    """Rough figures for a recent computer, from the benchmark's time for one path."""
    rows, terms = len(cohort.rows), len(preprocessor.terms)
    in_model = min(rows, terms)
    one_path = 1e-3 + 4e-9 * rows * terms + 6e-11 * in_model**2 * (rows + 20 * in_model)
    return Seconds(*(one_path * paths / Job().threads for paths in _costs(recipe, cohort.target)))


def obstacles(cohort: Cohort, preprocessor: Preprocessor, recipe: Recipe) -> dict[str, str]:
    """For each chosen method that cannot run on these data, the reason."""
    reasons = {id: _obstacle(result.method, cohort, preprocessor) for id, result in _waiting(recipe).items()}
    return {id: str(reason) for id, reason in reasons.items() if reason}


def _obstacle(method: Method, cohort: Cohort, preprocessor: Preprocessor) -> Refusal | None:
    remeasured = bool(cohort.design.gold or cohort.design.error_variances)
    return method.obstacle(len(preprocessor.terms), remeasured, family_named(cohort.target.family_name))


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


def _validation_paths(paths: float, recipe: Recipe, target: Target) -> float:
    return (paths + _PREPROCESSING_PATHS) * recipe.validation.folds * validation_repeats(recipe, target)


def _tree_paths(methods: int, recipe: Recipe, target: Target) -> float:
    return _TREE_PATHS * methods * recipe.validation.folds if grows_trees(recipe, target) else 0


def _costs(recipe: Recipe, target: Target) -> tuple[float, float]:
    """Of fitting and of validation, in lasso paths."""
    paths = [_paths(result, recipe) for result in _waiting(recipe).values()]
    validation = sum(_validation_paths(each, recipe, target) for each in paths)
    validation += _tree_paths(len(paths), recipe, target)
    return sum(paths) + _CONFIDENCE_PATHS, validation if recipe.validation.enabled else 0


def _parts(job: Job, costs: Sequence[float]) -> list[Job]:
    bounds = np.array([0, *accumulate(costs)]) / (sum(costs) or 1)
    return [job.part(start, end) for start, end in pairwise(bounds.tolist())]


def _follow(results: Results, stages: Iterable[Results], job: Job) -> Results:
    """Publishes the Results after each stage, and keeps the last if the job is cancelled."""

    def latest() -> Results:
        return results

    try:
        for reached in stages:
            results = reached
            job.publish(latest, always=True)
    except Cancelled:
        if not results.finished:
            raise
        raise Stopped(results) from None
    return results


def _fit(results: Results, job: Job) -> Iterator[Results]:
    waiting = list(results.methods.values())
    paths = {result.method.id: _paths(result, results.recipe) for result in waiting} | {
        BAYESIAN_PANEL.id: _CONFIDENCE_PATHS
    }
    parts = dict(zip(paths, _parts(job, list(paths.values())), strict=True))
    for result in waiting:
        part = parts[result.method.id]
        yield (results := _run_method(results, result, part.part(0, 1, result.method.name)))
        # Not before the first fit, so that its live plots start at once.
        if results.finished and results.described is None:
            yield (results := _described(results, part.part(1, 1)))
    if results.finished and results.confidence is None:
        yield _with_confidence(results, parts[BAYESIAN_PANEL.id])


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
    results = replace(results, confidence=fit.shown(Confidence) or results.confidence)
    return results.with_method(replace(result, state="done", fit=fit).with_choice(recipe.tuning.rule))


def _with_confidence(results: Results, job: Job) -> Results:
    context = Context(results.recipe.tuning, results.recipe.seed, job.part(0, 1, "Confidence").wrapping(None))
    return replace(results, confidence=confidence_in(results.sample, context))


def _described(results: Results, job: Job) -> Results:
    described = describe_markers(results.cohort, results.preprocessor, results.sample, job)
    return replace(results, described=described)


def _validate(results: Results, job: Job) -> Iterator[Results]:
    """The cheapest methods first, so that there is soon something to read."""
    if results.described is None:
        yield (results := _described(results, job.part(0, 0)))
    if results.confidence is None:
        yield (results := _with_confidence(results, job.part(0, 0)))
    recipe, rule = results.recipe, results.recipe.tuning.rule
    done = results.validation or NestedValidation(outer_folds(results.sample, recipe))
    stated = with_stated_scales(recipe, results.preprocessor)
    waiting = [result for result, _ in results.finished if result.method.id not in done.methods]
    waiting.sort(key=lambda result: _paths(result, recipe))
    loop = OuterLoop(results.cohort, stated, done.folds, results.horizon)
    # Preprocessing can cost more than a quick method, so those share it.
    quick = [result for result in waiting if _paths(result, recipe) <= _QUICK_PATHS]
    rounds = [quick, *([result] for result in waiting[len(quick) :])]
    costs = [
        _validation_paths(sum(_paths(each, recipe) for each in some), recipe, results.target)
        for some in rounds
    ]
    *parts, for_trees = _parts(job, [*costs, _tree_paths(len(results.finished), recipe, results.target)])
    for some, part in zip(rounds, parts, strict=True):
        yield replace(results, validation=(done := _validate_together(loop, some, results, done, part)))
    if grows_trees(recipe, results.target) and done.trees is None:
        asked = {id: results.choice_of(results.methods[id].with_choice(rule)) for id in done.methods}
        panels = {id: each.by_rule[asked[id]] for id, each in done.methods.items() if each.by_rule}
        trees = check_with_trees(loop, panels, for_trees.part(0, 1, "Bagged trees")) if panels else {}
        yield replace(results, validation=replace(done, trees=trees))


def _validate_together(
    loop: OuterLoop, some: Sequence[MethodResult], results: Results, done: NestedValidation, job: Job
) -> NestedValidation:
    """With the always-included columns alone, if that is still to do."""
    trials, whole = [_trial(loop, result, results) for result in some], results.sample
    if whole.forced.any() and done.covariates is None:
        try:
            model = covariates_alone(whole, loop.context(0, job.quiet())).model
            assert model is not None
            trials.append(Trial(covariates_alone, {loop.recipe.tuning.rule: loop.scale(model, whole)}))
        except Refusal as refusal:
            done = replace(done, covariates=Validated(problem=str(refusal)))
    names = listed([result.method.name for result in some]) if some else "the always-included columns"
    found = loop.validate(trials, job.part(0, 1, f"Validating {names}")) if trials else []
    methods = {result.method.id: validated for result, validated in zip(some, found, strict=False)}
    covariates = found[-1] if len(found) > len(some) else done.covariates
    return replace(done, methods={**done.methods, **methods}, covariates=covariates)


def _trial(loop: OuterLoop, result: MethodResult, results: Results) -> Trial:
    """Under every choice that the user can switch to afterwards."""
    choices: Sequence[Rule | float] = range(1, len(result.fit.sizes) + 1)
    choices = choices or [loop.recipe.tuning.rule, *(_SWITCHABLE_RULES if result.fit.curve else ())]
    finals = {}
    for chosen in map(result.with_choice, dict.fromkeys(choices)):
        assert chosen.model is not None
        finals[results.choice_of(chosen)] = loop.scale(chosen.model, results.sample)
        if score := results.points(chosen):
            finals[results.choice_of(chosen) + AS_POINTS] = loop.scale(
                score.model, score.sample_of(results.sample)
            )
    return Trial(lambda sample, its: result.method.run(sample, result.options, its), finals)
