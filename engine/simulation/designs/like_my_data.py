"""Normal markers with the correlations of the user's own, and effects that the user plants."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.cohort.target import Target
from engine.errors import Refusal
from engine.preprocess.preprocessor import Term
from engine.results import Results
from engine.runtime.arrays import Floats
from engine.runtime.job import Job
from engine.runtime.options import Option
from engine.simulation.designs.design import (
    NEW_SUBJECTS,
    Draw,
    Population,
    SimulationDesign,
    with_each_class,
)
from engine.simulation.designs.outcomes import DrawOutcome
from engine.solver.model import Model
from engine.solver.sample import Sample, make_sample
from engine.text.wording import listed
from engine.tuning.context import Context
from engine.validation.measures import headline_score
from engine.validation.performance import Predictions

_ROWS_PER_BLOCK, _TYPICAL = 1000, 5000


@dataclass(frozen=True)
class Planting:
    """How effects are given, and an outcome drawn, for one kind of outcome."""

    effect: Option
    none: float
    suggested: tuple[float, ...]
    as_coef: Callable[[float], float]
    outcome: Callable[[Target, Floats], DrawOutcome]
    """From the user's outcome, and the sums of effects of many typical subjects."""
    scores: Callable[[Model, Sample, Floats, Floats], dict[str, float]]
    """Of a model and its training sample, in new subjects and their outcomes."""
    by_class: Callable[[Floats, Target], Floats] = lambda coef, target: coef


def headline_as(key: str) -> Callable[[Model, Sample, Floats, Floats], dict[str, float]]:
    def scores(model: Model, training: Sample, X: Floats, y: Floats) -> dict[str, float]:
        return {key: headline_score(Predictions(training.family.target(y), model.linear_predictor(X)[None]))}

    return scores


def planting_for(target: Target) -> Planting:
    if "simulation" not in target.settings:
        raise Refusal("This kind of outcome cannot be simulated; choose another.")
    return target.part("simulation")


def suggested_effects(terms: Sequence[Term], target: Target) -> dict[str, float]:
    """A starting point, on markers that lie far apart in the file."""
    names, effects = [term.name for term in terms if not term.forced], planting_for(target).suggested
    return dict(zip(names[:: max(1, len(names) // len(effects))], effects, strict=False))


def correlation_root(sample: Sample, job: Job) -> Floats:
    """A matrix R for which R'R is the predictors' correlation matrix. That need not have full rank."""
    mean = sample.columns.mean(axis=1)
    root = np.empty((0, sample.variables))
    for start in range(0, len(sample.rows), _ROWS_PER_BLOCK):
        job.check()
        root = np.vstack([root, sample.columns[:, start : start + _ROWS_PER_BLOCK].T - mean])
        if len(root) > sample.variables:
            root = np.asarray(np.linalg.qr(root, mode="r"))
    return root / np.maximum(np.linalg.norm(root, axis=0), 1e-300)


class LikeMyData(SimulationDesign, frozen=True, kw_only=True, tag="like-my-data"):
    effects: dict[str, float]
    """By marker, in the unit of the outcome's Planting."""

    TITLE = "Like my data"
    NEEDS_DATA = True
    HEADLINES = (
        "mean_all_found",
        "mean_tpr",
        "mean_false_positives",
        "median_auc",
        "median_c_index",
        "median_r2",
    )

    def population(self, data: Results | None, context: Context) -> Population:
        assert data is not None
        sample, names = data.sample, [term.name for term in data.terms]
        planting = planting_for(sample.target)
        coef = self._coef(names, planting)
        if not (coef != 0)[~sample.forced].any():
            raise Refusal("No effect is planted on a marker that can be selected; plant at least one.")
        root = correlation_root(sample, context.job)
        signals, coef = (coef != 0) & ~sample.forced, planting.by_class(coef, sample.target)
        normal = np.random.default_rng(0).standard_normal(
            (_TYPICAL, len(shape := np.linalg.qr((root @ coef).reshape(len(root), -1), mode="r")))
        )
        typical = ((normal - normal.mean(axis=0)) / normal.std(axis=0) @ shape).reshape(-1, *coef.shape[1:])
        outcome, family = planting.outcome(sample.target, typical), sample.family

        def subjects(size: int, random: np.random.Generator) -> tuple[Floats, Floats]:
            X = (root.T @ random.standard_normal((len(root), size))).T
            return X, outcome(X @ coef, random)

        def draw(size: int, random: np.random.Generator) -> Draw:
            training, new = (
                with_each_class(partial(subjects, n, random), family) for n in (size, NEW_SUBJECTS)
            )
            return Draw(
                make_sample(
                    training[0], family.target(training[1]), family.name, forced=np.flatnonzero(sample.forced)
                ),
                new,
                coef,
            )

        cautions = (
            "Your file has no more rows than markers, so many of its correlations are chance. They are kept, which "
            "makes the planted markers harder to tell from the others than they would really be.",
        )
        is_wide = len(sample.rows) <= sample.variables
        return Population(draw, len(names), names, signals, cautions=cautions if is_wide else ())

    def describe(self) -> str:
        planted = listed([f"{name} ({effect:g})" for name, effect in self.effects.items()])
        return (
            "Normal markers that are correlated as your prepared ones are; the outcome keeps its shares of events, "
            "competing events or classes, or the size of its matched sets, but no strata or late entry. Only the "
            f"planted effects are real: {planted}. Each is a ratio per SD, or for an amount a change; with several "
            "classes, each bears on one class, in turn after the reference."
        )

    def _coef(self, names: list[str], planting: Planting) -> Floats:
        coef, option = np.zeros(len(names)), planting.effect
        for name, effect in self.effects.items():
            if name not in names:
                raise Refusal(f"“{name}” is not among the prepared markers; plant its effect on one that is.")
            if not option.low <= effect <= option.high or effect == planting.none:
                raise Refusal(
                    f"“{option.label}” for “{name}” must be from {option.low:g} to {option.high:g}, and not "
                    f"{planting.none:g}, which is no effect."
                )
            coef[names.index(name)] = planting.as_coef(effect)
        return coef
