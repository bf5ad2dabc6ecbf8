"""Stability selection (Meinshausen and Bühlmann 2010), by complementary pairs (Shah and Samworth 2013)."""

import numpy as np

from engine.methods.evidence import Frequencies, StabilityPaths
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.methods.refit import refit
from engine.runtime.arrays import Indices
from engine.runtime.job import Job
from engine.runtime.options import Option, Share
from engine.solver.path import PathSolver, automatic_ending, automatic_lambdas
from engine.solver.penalty import elastic_net
from engine.solver.sample import Sample
from engine.solver.standardise import standardise
from engine.text.numbers import significant
from engine.text.wording import counted
from engine.tuning.context import Context
from engine.tuning.folds import assign_folds

_LAMBDAS_AT_A_TIME = 10


def false_selection_bound(q: int, candidates: int, cutoff: float, pairs: int) -> float:
    """Shah and Samworth's unimodal bound on the expected number; the worst-case one where that does not hold."""
    share = q / candidates
    if cutoff > 0.75:
        factor = 4 * (1 - cutoff + 1 / (2 * pairs)) / (1 + 1 / pairs)
    elif cutoff > 0.5 + min(share**2, 1 / (2 * pairs) + 0.75 * share**2):
        factor = 1 / (2 * (2 * cutoff - 1 - 1 / (2 * pairs)))
    else:
        factor = 1 / (2 * cutoff - 1)
    return factor * q * share


def largest_q(candidates: int, cutoff: float, pairs: int, false_selections: float) -> int:
    q = 1
    while q + 1 < candidates and false_selection_bound(q + 1, candidates, cutoff, pairs) <= false_selections:
        q += 1
    return q


def first_to_enter(sample: Sample, q: int, job: Job) -> Indices:
    """Markers, each by its first variable."""
    data, penalty, first = standardise(sample), elastic_net(sample), sample.markers.first
    lambdas = automatic_lambdas(data, penalty, job)
    solver = PathSolver(data, penalty, lambdas, job, ending=automatic_ending(data, "saturation"))
    while True:
        path = solver.advance(solver.solved + _LAMBDAS_AT_A_TIME).path()
        entered = path.variables[path.entry_order()]
        entered = np.array(list(dict.fromkeys(first[entered[~sample.forced[entered]]].tolist())), np.intp)
        if len(entered) >= q or solver.is_finished:
            return entered[:q]


def fit_stability_selection(sample: Sample, options: Options, context: Context) -> Fit:
    pairs, cutoff, job = options["pairs"], options["cutoff"], context.job.sized_for(sample.cells, 400_000)
    candidates = max(1, len(sample.candidates))
    q = largest_q(candidates, cutoff, pairs, options["false_selections"])
    places, done = np.zeros((q, sample.variables), np.int32), 0

    def fit_pair(number: int) -> list[Indices]:
        task = context.task(number)
        (half,) = assign_folds(sample, 2, 1, task.random())
        return [first_to_enter(sample.take(half == side), q, task.job) for side in (0, 1)]

    def evidence() -> tuple[StabilityPaths, Frequencies]:
        seen = np.flatnonzero(places.any(axis=0))
        paths = StabilityPaths(seen, places[:, seen].cumsum(axis=0) / done, cutoff)
        return paths, Frequencies(places.sum(axis=0)[sample.markers.first] / done, done, cutoff)

    for halves in job.map(fit_pair, range(pairs)):
        for entered in halves:
            places[np.arange(len(entered)), entered] += 1
        done += 2
        job.progress(f"half-sample {done} of {2 * pairs}", done / (2 * pairs))
        job.publish(lambda: Fit(evidence=evidence()))

    paths, frequencies = evidence()
    bound = min(candidates, false_selection_bound(q, candidates, cutoff, pairs))
    kept = np.flatnonzero(frequencies.shares >= cutoff - 1e-12)
    return refit(sample, kept, job, paths, frequencies).noting(
        f"Each half-sample chose up to {counted(q, 'marker')}, so the expected number of false selections "
        f"is at most {significant(bound, 3)}."
    )


STABILITY_SELECTION = Method(
    id="stability-selection",
    name="Stability selection",
    advice="When false markers are costly: it comes with a bound on how many to expect.",
    citation="Shah RD, Samworth RJ. Variable selection with error control: another look at stability selection. "
    "J R Stat Soc B 2013;75:55–80.",
    colour="series-7",
    fit=fit_stability_selection,
    describe=lambda options, family: (
        f"Markers were selected by stability selection over {options['pairs']} complementary "
        "pairs of half-samples, with the number entering each lasso path set to bound the expected number of false "
        f"selections at {options['false_selections']:g}. Markers chosen in at least {options['cutoff']:.0%} of the "
        "half-samples were refitted without a penalty."
    ),
    paths=lambda options, folds: 0.5 * options["pairs"],
    published={"guo2015": {}},
    own_options=(
        Option(
            "false_selections",
            "Expected false selections",
            "The bound to keep to. Raise it to find weaker markers.",
            1.0,
            low=0.01,
            high=100,
        ),
        Share(
            "cutoff", "Keep at a frequency of", "Anything from 60% to 90% gives like results.", 0.75, low=0.6
        ),
        Option(
            "pairs",
            "Pairs of half-samples",
            "More make the result steadier from seed to seed.",
            50,
            low=10,
            high=5000,
            whole=True,
        ),
    ),
)
