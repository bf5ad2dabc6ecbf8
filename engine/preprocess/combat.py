"""Step 4: ComBat (Johnson, Li and Rabinovic 2007, Biostatistics 8:118), in its parametric form.

A value x in batch b becomes `centre + (x - centre - shift[b]) / stretch[b]`. Only measured values are
used or changed: a cell beyond a limit keeps its marker's one value, or it would come to name its plate.

Where batches follow the outcome, a batch keeps the difference that its case mix explains. Its cells beyond a
limit then move with the rest, since a plate that reads low has more of them, which would tell its outcome.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.preprocess.summaries import deviations
from engine.runtime.arrays import Floats, Indices, Mask

FEWEST_ROWS = 2
FEWEST_ROWS_IF_NEW = 10
MOST_ITERATIONS = 200
TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Moments:
    """Of the measured values, with a line per marker and a column per batch."""

    count: Floats
    mean: Floats
    variance: Floats
    """Exactly zero where the values are all the same, or fewer than two."""


@dataclass(frozen=True, eq=False)
class Combat:
    column: str
    batches: tuple[str, ...]
    adjusted: Mask
    absent: Mask
    """Markers skipped for having under two measured values in some batch."""
    flat: Mask
    """Markers skipped for being constant within some batch."""
    centre: Floats
    spread: Floats
    """With `centre`, the reference to which a new batch is aligned."""
    shift: Floats
    stretch: Floats
    """A line per marker and a column per batch; 1, with a shift of 0, where nothing is changed."""
    follows_outcome: bool = False
    weakest: Indices | None = None
    """For a skipped marker, the batch that it is absent from or constant within."""

    def apply(self, values: Floats, beyond: Mask, markers: Indices | slice, batches: Indices) -> Floats:
        """`batches` has each row's index into `self.batches`, or -1 to leave the row as it is."""
        if not self.batches:
            return values
        centre = self.centre[markers, None]
        moved = values - centre
        moved -= self.shift[markers].take(batches, axis=1)
        moved /= self.stretch[markers].take(batches, axis=1)
        moved += centre
        changed = self.adjusted[markers, None] & (batches >= 0)
        np.copyto(values, moved, where=changed if self.follows_outcome else changed & ~beyond)
        return values


def batch_moments(values: Floats, beyond: Mask, members: list[Indices]) -> Moments:
    """`members` has each batch's rows."""
    measured = np.where(beyond, np.nan, values)
    count, mean, variance = np.zeros((3, len(values), len(members)))
    for batch, rows in enumerate(members):
        within = measured.take(rows, axis=1)
        count[:, batch], mean[:, batch], centred = deviations(within)
        varies = np.fmax.reduce(within, axis=1) > np.fmin.reduce(within, axis=1)
        variance[varies, batch] = (centred * centred).sum(axis=1)[varies] / (count[varies, batch] - 1)
    return Moments(count, mean, variance)


def learn_combat(
    column: str, batches: tuple[str, ...], sizes: Indices, moments: Moments, wanted: Mask
) -> Combat:
    wanted = wanted & (len(batches) > 1)
    absent = wanted & (moments.count < FEWEST_ROWS).any(axis=1)
    flat = wanted & ~absent & (moments.variance == 0).any(axis=1)
    adjusted = wanted & ~absent & ~flat
    count, mean, variance = moments.count[adjusted], moments.mean[adjusted], moments.variance[adjusted]
    centre, spread = np.zeros(len(wanted)), np.ones(len(wanted))
    centre[adjusted] = (mean * sizes).sum(axis=1) / sizes.sum()
    # R's sva divides by n, but by n - 1 as soon as any value is missing.
    degrees = count.sum(axis=1) - (count < sizes).any()
    spread[adjusted] = np.sqrt(((count - 1) * variance).sum(axis=1) / degrees)
    shift, stretch = batch_effects(moments, centre, spread, adjusted)
    lacking = np.where(absent[:, None], moments.count, moments.variance)
    weakest = lacking.argmin(axis=1) if batches else None
    return Combat(column, batches, adjusted, absent, flat, centre, spread, shift, stretch, weakest=weakest)


def outcome_slopes(values: Floats, signal: Floats, members: list[Indices]) -> Floats:
    """Each marker's slope on the outcome's signal, within batches."""
    products, squares = np.zeros((2, len(values)))
    for rows in members:
        within = values.take(rows, axis=1)
        centred = deviations(np.where(np.isnan(within), np.nan, signal[rows]))[2]
        products += np.vecdot(deviations(within)[2], centred)
        squares += np.vecdot(centred, centred)
    return products / np.where(squares > 1e-9 * (signal @ signal), squares, np.inf)


def keeping_case_mix(combat: Combat, slopes: Floats, batch_signals: Floats) -> Combat:
    """From a correction of the values less their slope times the signal, to one that needs no outcome."""
    shift = combat.shift + (1 - combat.stretch) * slopes[:, None] * batch_signals
    return replace(combat, shift=shift, follows_outcome=True)


def batch_effects(moments: Moments, centre: Floats, spread: Floats, adjusted: Mask) -> tuple[Floats, Floats]:
    """Each batch's shift and stretch from the reference, shrunk toward those of the other markers."""
    shift, stretch = np.zeros_like(moments.mean), np.ones_like(moments.mean)
    for batch in range(shift.shape[1]):
        usable = adjusted & (moments.variance[:, batch] > 0)
        if usable.any():
            gamma, delta_squared = _posterior(
                moments.count[usable, batch],
                (moments.mean[usable, batch] - centre[usable]) / spread[usable],
                moments.variance[usable, batch] / spread[usable] ** 2,
            )
            shift[usable, batch], stretch[usable, batch] = gamma * spread[usable], np.sqrt(delta_squared)
    return shift, stretch


def _posterior(count: Floats, mean: Floats, variance: Floats) -> tuple[Floats, Floats]:
    """Under a normal prior on the shift and an inverse gamma on the variance, both matched by moments."""
    gamma_bar, tau_squared = _prior_moments(mean)
    m, s_squared = _prior_moments(variance)
    gamma, delta_squared = mean, variance
    for _ in range(MOST_ITERATIONS):
        weight = tau_squared * count
        previous, gamma = gamma, (weight * mean + delta_squared * gamma_bar) / (weight + delta_squared)
        squares = (count - 1) * variance + count * (mean - gamma) ** 2
        # The paper's ratio with both parts multiplied by s², so that it holds for one marker too.
        updated = (s_squared * (squares / 2 + m) + m**3) / (s_squared * (count / 2 + 1) + m**2)
        # Stops where sva does, which watches only the positive shifts, so that the two agree to rounding.
        watched = previous > 0
        ratios = np.concatenate([gamma[watched] / previous[watched], updated / delta_squared])
        change, delta_squared = np.abs(ratios - 1).max(), updated
        if change < TOLERANCE:
            break
    return gamma, delta_squared


def _prior_moments(estimates: Floats) -> tuple[float, float]:
    # Summed in sorted order, so that the order of the columns cannot change even the rounding.
    ordered = np.sort(estimates)
    return float(ordered.mean()), float(ordered.var(ddof=1)) if len(ordered) > 1 else 0.0
