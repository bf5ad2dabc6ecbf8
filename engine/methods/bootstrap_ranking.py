"""Bootstrap ranking (Guo et al. 2015): rank markers by their mean lasso coefficient, and cut at a breakpoint."""

import numpy as np

from engine.methods.bolasso import SAMPLES, describe_folds
from engine.methods.evidence import Frequencies, RankedScores
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.methods.papers import PAPERS
from engine.methods.refit import refit
from engine.runtime.arrays import Floats, Mask
from engine.runtime.options import Option, Share
from engine.solver.family import Family
from engine.solver.model import lengths
from engine.solver.sample import Sample
from engine.solver.standardise import standardise
from engine.tuning.context import Context
from engine.tuning.resampling import bootstrap_lassos


def above_step(ranked: Floats) -> int:
    """How many scores lie on the upper of the two levels that fit them best."""
    upper = np.arange(1, len(ranked))
    gain = np.cumsum(ranked - ranked.mean())[:-1] ** 2 / (upper * (len(ranked) - upper))
    return int(gain.argmax()) + 1


def above_bend(ranked: Floats) -> int:
    """How many scores come before the bend of the two-segment line that fits them best."""
    ranks: Floats = np.arange(len(ranked), dtype=float) - (len(ranked) - 1) / 2
    residual = ranked - ranked.mean() - ranks * (ranks @ ranked) / (ranks @ ranks)

    def with_hinges(values: Floats) -> Floats:
        # The hinge that bends at rank k is k, k - 1, ..., 1, 0, 0, ..., so its products are double sums.
        return values.cumsum().cumsum()[:-2]

    squares = np.cumsum(np.arange(1, len(ranked) - 1, dtype=float) ** 2)
    explained = with_hinges(np.ones(len(ranked))) ** 2 / len(ranked)
    explained += with_hinges(ranks) ** 2 / (ranks @ ranks)
    return int((with_hinges(residual) ** 2 / np.maximum(squares - explained, 1e-12)).argmax()) + 1


def above_breakpoint(scores: Floats, shape: str) -> Mask:
    ranked = -np.sort(-scores)
    if len(scores) < 3:
        return scores > 0
    kept = above_step(ranked) if shape == "step" else above_bend(ranked)
    return (scores >= ranked[kept - 1]) & (scores > 0)


def fit_bootstrap_ranking(sample: Sample, options: Options, context: Context) -> Fit:
    rounds, samples, candidates = options["rounds"], options["samples"], ~sample.forced
    scale = standardise(sample).scale * candidates
    sums, counts = np.zeros((rounds, sample.variables, sample.family.width)), np.zeros(sample.variables)
    kept, done = np.zeros(sample.variables, np.intp), 0

    def evidence() -> tuple[RankedScores, Frequencies]:
        scores = lengths(sums, 2).sum(axis=0) * scale / done
        frequencies = Frequencies(counts / done, done, options["least_frequency"])
        return RankedScores(scores, kept.copy(), done // samples), frequencies

    for selection in bootstrap_lassos(sample, rounds * samples, context, bool(options["as_published"])):
        this_round = sums[done // samples]
        this_round[selection.variables] += sample.family.folded(selection.coef)
        counts[selection.variables] += 1
        done += 1
        if done % samples == 0:
            scores = (lengths(this_round, 1) * scale)[candidates]
            kept[candidates] += above_breakpoint(scores, options["breakpoint"])
        context.job.publish(lambda: Fit(evidence=evidence()))

    # Even noise has a breakpoint, but the lasso seldom picks the same noise in most resamples.
    selected = (kept == rounds) & (counts / done >= options["least_frequency"] - 1e-12)
    return refit(sample, np.flatnonzero(selected), context.job, *evidence())


def _describe(options: Options, family: Family) -> str:
    least = options["least_frequency"]
    guard = f", and selected in at least {least:.0%} of all samples," if least else ""
    shape = "a step" if options["breakpoint"] == "step" else "a two-segment line"
    return (
        f"Markers were selected by bootstrap ranking: in each of {options['rounds']} rounds the lasso was tuned "
        f"and fitted in {options['samples']} bootstrap samples, {describe_folds(options)}, markers were ranked by "
        f"their absolute mean standardised coefficient, and {shape} was fitted to the ranked scores. Markers "
        f"above the breakpoint in every round{guard} were refitted without a penalty."
    )


BOOTSTRAP_RANKING = Method(
    id="bootstrap-ranking",
    name="Bootstrap ranking",
    advice="Keeps only the markers that stand clearly above the rest. Few false ones, but it misses weak ones.",
    citation=PAPERS["guo2015"].citation,
    colour="series-6",
    fit=fit_bootstrap_ranking,
    describe=_describe,
    paths=lambda options, folds: 0.35 * (folds + 1) * options["samples"] * options["rounds"],
    published={"guo2015": {"least_frequency": 0, "breakpoint": "step"}},
    own_options=(
        SAMPLES,
        Option(
            "rounds",
            "Rounds",
            "A marker must be above the breakpoint in each.",
            5,
            low=1,
            high=50,
            whole=True,
        ),
        Option(
            "breakpoint",
            "Breakpoint",
            "The step is stricter than the line, and loses more of the weak markers.",
            "line",
            choices=(("step", "Step"), ("line", "Two-segment line")),
        ),
        Share(
            "least_frequency",
            "Least selection frequency",
            "Guards against pure noise, which has a breakpoint too. 0% switches the guard off.",
            0.75,
        ),
    ),
)
