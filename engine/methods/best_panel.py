"""The best panel of each size that a forward search finds, within any budget."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from engine.errors import Flag, Refusal
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.methods.neighbours import promised_falls
from engine.methods.refit import PANEL_PRIOR_SD
from engine.runtime.arrays import Floats
from engine.runtime.options import Option
from engine.solver.family import Family
from engine.solver.sample import Sample
from engine.solver.standardise import standardise
from engine.solver.unpenalised import Likelihood, Maximum
from engine.text.numbers import in_full
from engine.text.wording import counted
from engine.tuning.context import Context

_SIZES_SHOWN, _REFITTED = 10, 3
NEARLY_AS_GOOD = 0.8


class _Search:
    def __init__(self, sample: Sample, budget: float | None, context: Context) -> None:
        self._sample, self._budget, starts = sample, budget or np.inf, sample.markers.starts
        self.likelihood = Likelihood(standardise(sample, precise=True), context.job, PANEL_PRIOR_SD)
        self._markers = self.likelihood.markers
        self.start = self.likelihood.maximise(self.likelihood.independent(self.likelihood.always))
        self._costs = (np.ones(sample.variables) if sample.costs is None else sample.costs)[starts]
        if (prices := self._costs[~sample.forced[starts]]).size and prices.min() > self._budget:
            cause = (
                f"A budget of {in_full(self._budget)} buys no marker, since the cheapest costs "
                f"{in_full(prices.min())}"
            )
            raise Refusal(cause, "raise it", Flag("--budget"))

    def steps(self, count: int, enough: float) -> Iterator[Maximum]:
        current, left = self.start, self._budget
        for _ in range(count):
            falls, terms, _ = promised_falls(self.likelihood, current, self._markers)
            offered = np.flatnonzero((terms > 0) & (self._costs <= left * (1 + 1e-12)))
            if not len(offered):
                return
            best = offered[self._order(falls[offered], terms[offered], offered, current, enough)[:_REFITTED]]
            tried = [self._with(current, marker) for marker in best.tolist()]
            falls = current.loss - np.array([each.loss for each in tried])
            place = self._order(falls, terms[best], best, current, enough)[0]
            current, left = tried[place], left - self._costs[best[place]]
            yield current

    def _with(self, current: Maximum, marker: int) -> Maximum:
        new = self._markers.members([marker])
        start = np.append(current.beta, np.zeros(len(new))) if current.exists else None
        return self.likelihood.maximise(np.append(current.variables, new), start)

    def _order(
        self, falls: Floats, terms: Floats, markers: np.ndarray, current: Maximum, enough: float
    ) -> np.ndarray:
        """By the gain beyond the luckiest useless marker's. Those with `enough` of the best gain go first, by value."""
        dispersion = max(2 * current.loss, 1e-12) if self._sample.family.is_least_squares else 1.0
        kinds, places = np.unique(terms, return_inverse=True)
        luck = chdtri(kinds, 1 / (1 + len(self._costs)))[places]
        gains = 2 * self._sample.subject_count * falls / dispersion - luck
        is_enough = (gains > 0) & (gains >= enough * gains.max())
        return np.lexsort((-gains, -(is_enough * gains / np.maximum(self._costs[markers], 1e-9))))


def fit_best_panel(sample: Sample, options: Options, context: Context) -> Fit:
    search, wanted = _Search(sample, options["budget"], context), options["size"]
    count = min(max(wanted, _SIZES_SHOWN), max(1, int(sample.subject_count) // 2))
    # Within a budget, the most for the money can miss one dear marker that is worth all the rest.
    ways = [1.0] if sample.costs is None else [0.0, 1.0] if options["budget"] else [NEARLY_AS_GOOD]
    found = [list[Maximum]() for _ in ways]
    for number, (steps, enough) in enumerate(zip(found, ways, strict=True)):
        for step in search.steps(count, enough):
            steps.append(step)
            context.job.progress(f"marker {len(steps)} of {count}", (number + len(steps) / count) / len(ways))
    steps = min(found, key=lambda steps: [search.start, *steps][: wanted + 1][-1].loss)
    models = [search.likelihood.model(step.variables, step.beta) for step in (search.start, *steps)]
    return Fit(models[: wanted + 1][-1], sizes=tuple(models[1:]))


def _describe(options: Options, family: Family) -> str:
    budget = f" and a total cost of at most {in_full(options['budget'])}" if options["budget"] else ""
    return (
        f"Markers were selected by a forward search for a panel of at most {counted(options['size'], 'marker')}"
        f"{budget}: at each step the three with the highest score statistics were refitted, with a light ridge penalty "
        "(a standard normal prior on each standardised coefficient), and the best was added."
    )


SIZE = Option(
    "size",
    "At most so many markers",
    "Always-included columns do not count. The results show the other sizes too.",
    5,
    low=1,
    high=50,
    whole=True,
)
BUDGET = Option(
    "budget",
    "Budget",
    "The most that a panel's markers may cost together. A marker that has no cost counts as 1.",
    None,
    low=0.001,
    high=1e9,
    automatic="No limit",
    start=100,
)

BEST_PANEL = Method(
    id="best-panel",
    name="Best panel",
    advice="For when you can afford only a few assays: the best panel of each size, and what each further marker buys.",
    citation="Hastie T, Tibshirani R, Tibshirani RJ. Best subset, forward stepwise or lasso? Analysis and "
    "recommendations based on extensive comparisons. Stat Sci 2020;35:579–592.",
    colour="series-12",
    fit=fit_best_panel,
    describe=_describe,
    paths=lambda options, folds: 1.5 * max(options["size"], _SIZES_SHOWN),
    gives_panel=True,
    technique="forward selection",
    own_options=(SIZE, BUDGET),
)
