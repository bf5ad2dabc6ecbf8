"""How sure the data are of each marker, from the models that a spike-and-slab sampler visits."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.cohort.blocks import evenly_spaced
from engine.methods.correlates import refilled
from engine.methods.evidence import Confidence
from engine.methods.intervals import averaged_intervals
from engine.methods.multiple_imputation import completions
from engine.runtime.arrays import Floats, Indices
from engine.solver.sample import Sample, TermGroups
from engine.solver.sampler import Sampler
from engine.tuning.context import Context

SET_CONFIDENCE, LEAST_CORRELATION = 0.95, 0.5
_SURE_ALONE, _LARGEST_SET, _MOST_CONSIDERED = 0.85, 10, 300
_TRIAL_SWEEPS, _SECONDS_PER_BATCH = 40, 0.02
# The fewest sweeps, the most, and the seconds that they may take between those; a training set needs only its panel.
_REPORTED, _ONE_OF_MANY = (1000, 12_000, 4.0), (120, 800, 0.25)
_MODELS_AVERAGED, _CELLS_AVERAGED = (10, 100), 1e9
_SETTLED, _FIRST_SECONDS, _SECONDS_TO_SETTLE = 0.025, 1.0, 1.6
_MOST_KEPT, _CHAINS = 2000, 5

Models = NDArray[np.int32]


def sample_confidence(
    sample: Sample, rate: float, sweeps: int | None, context: Context, show: Callable[[Confidence], object]
) -> Confidence:
    """`show` turns the result so far into what is published."""
    if sample.imputations and sample.gaps is not None and context.polish != "none":
        return _over_imputations(sample, rate, sweeps, context, show)
    job, markers, sample = context.job, sample.markers, refilled(sample, context.job)
    sampler = Sampler(sample, context.random(), job)
    sampler.advance(_TRIAL_SWEEPS)
    sampler.allow_for_errors()
    fewest, most, seconds = _ONE_OF_MANY if context.polish == "none" else _REPORTED
    each = sampler.seconds_per_sweep
    may_go_on = sweeps is None and context.polish != "none"
    first, allowed = np.clip(
        np.array([min(seconds, _FIRST_SECONDS), seconds]) / each // 100 * 100, fewest, most
    )
    sweeps, allowed = sweeps or int(first), max(allowed, _SECONDS_TO_SETTLE / each)
    batch = int(np.clip(_SECONDS_PER_BATCH / each, 1, sweeps // 5))
    start, batches, done = np.zeros((2, len(markers.starts))), list[Models](), _TRIAL_SWEEPS

    def so_far() -> Confidence:
        chances, visits = sampler.totals - start
        shares = np.where(sample.forced[markers.starts], 1.0, chances / np.maximum(visits, 1))
        empty = np.mean(np.concatenate([models[:, 0] for models in batches]) < 0)
        confirmed = markers.starts[_confirmed(shares * ~sample.forced[markers.starts], rate)]
        return Confidence(markers.spread(shares), done, float(empty), rate, confirmed)

    def run_to(end: int, of: int) -> Confidence:
        nonlocal done
        while done < end:
            models = sampler.advance(min(batch, end - done))
            batches.append(models[:, : max(1, np.count_nonzero((models >= 0).any(axis=0)))].copy())
            done += len(models)
            job.progress(f"sweep {done:,} of {of:,}", 0.9 * min(done / sweeps, 1))
            job.publish(lambda: show(so_far()))
        return so_far()

    run_to(max(sweeps // 5, done + 1), sweeps)
    start, batches = sampler.totals, []
    earlier, found = run_to(3 * sweeps // 5, sweeps), run_to(sweeps, sweeps)
    # A large study soon settles. Where the classes all but separate, the chain moves slowly.
    while may_go_on and 2 * done <= allowed and not _agree(earlier, found):
        earlier, found = found, run_to(2 * done, 2 * done)
    if context.polish == "none":
        return found
    width = max(models.shape[1] for models in batches)
    models = np.vstack(
        [np.pad(each, ((0, 0), (0, width - each.shape[1])), constant_values=-1) for each in batches]
    )
    models = models[evenly_spaced(len(models), _MOST_KEPT)]
    intervals = averaged_intervals(sample, _some(sample, markers, models), found.probabilities, job)
    sets = _interchangeable(sample, markers, models)
    # Which of two near twins is ahead is mostly luck.
    confirmed = found.confirmed[~np.isin(found.confirmed, [first for each in sets for first in each])]
    return replace(found, confirmed=confirmed, interchangeable=sets, intervals=intervals)


def _over_imputations(
    sample: Sample, rate: float, sweeps: int | None, context: Context, show: Callable[[Confidence], object]
) -> Confidence:
    """No marker is surer than with its gaps at their likeliest: draws that heed the outcome echo chance links."""
    parts = [
        replace(context, job=context.job.part(k / (_CHAINS + 1), (k + 1) / (_CHAINS + 1)))
        for k in range(_CHAINS + 1)
    ]
    first = sample_confidence(replace(sample, imputations=0), rate, sweeps, parts[0], show)
    drawn = zip(completions(sample, _CHAINS, context), parts[1:], strict=True)
    found = [sample_confidence(each, rate, _REPORTED[0], part, lambda _: show(first)) for each, part in drawn]
    shares, markers = (
        np.minimum(first.probabilities, np.mean([each.probabilities for each in found], axis=0)),
        sample.markers,
    )
    confirmed = markers.starts[_confirmed((shares * ~sample.forced)[markers.starts], rate)]
    ends = np.array([each.intervals for each in (first, *found)], float)
    intervals = np.array([ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)])
    return replace(
        first,
        probabilities=shares,
        confirmed=confirmed[np.isin(confirmed, first.confirmed)],
        intervals=intervals,
    )


def _agree(first: Confidence, second: Confidence) -> bool:
    moved = np.abs(first.probabilities - second.probabilities).max()
    return moved < _SETTLED and set(first.confirmed) == set(second.confirmed)


def _confirmed(shares: Floats, rate: float) -> Indices:
    order = np.flatnonzero(shares > 0.5)
    order = order[np.argsort(-shares[order], kind="stable")]
    return order[np.cumsum(1 - shares[order]) <= rate * np.arange(1, len(order) + 1)]


def _some(sample: Sample, markers: TermGroups, models: Models) -> list[tuple[Indices, int]]:
    """As many as can be refitted in a moment, each with its count."""
    cells = len(sample.rows) * (10 + models.shape[1]) ** 2
    drawn = models[evenly_spaced(len(models), int(np.clip(_CELLS_AVERAGED / cells, *_MODELS_AVERAGED)))]
    distinct, counts = np.unique(np.sort(drawn), axis=0, return_counts=True)
    return [
        (markers.members(model[model >= 0]), count) for model, count in zip(distinct, counts, strict=True)
    ]


def _interchangeable(sample: Sample, markers: TermGroups, models: Models) -> tuple[Indices, ...]:
    """From each marker that is not sure alone, add the correlated ones that stand in where it is absent."""
    seen, counts = np.unique(models[models >= 0], return_counts=True)
    seen = seen[np.argsort(-counts, kind="stable")[:_MOST_CONSIDERED]]
    if len(seen) < 2:
        return ()
    holds = np.array([(models == marker).any(axis=1) for marker in seen])
    values = sample.columns[
        markers.starts[seen][:, None], sample.rows[evenly_spaced(len(sample.rows), _MOST_KEPT)]
    ]
    with np.errstate(divide="ignore", invalid="ignore"):
        are_alike = np.abs(np.corrcoef(values)) >= LEAST_CORRELATION
    is_free, sets = holds.mean(axis=1) < _SURE_ALONE, []
    for first in np.flatnonzero(holds.mean(axis=1) > 1 / _LARGEST_SET):
        chosen, covered = [first], holds[first]
        while is_free[first] and covered.mean() < SET_CONFIDENCE and len(chosen) < _LARGEST_SET:
            others = np.flatnonzero(is_free & are_alike[chosen].all(axis=0))
            # One that is as often there beside the others adds to them, and is no stand-in.
            gains = holds[others][:, ~covered].sum(axis=1)
            gains *= gains / np.count_nonzero(~covered) > 2 * holds[others][:, covered].mean(axis=1)
            if not gains.any():
                break
            chosen.append(others[gains.argmax()])
            covered = covered | holds[chosen[-1]]
        if len(chosen) > 1 and covered.mean() >= SET_CONFIDENCE:
            is_free[chosen] = False
            sets.append(markers.starts[seen[chosen]])
    return tuple(sets)
