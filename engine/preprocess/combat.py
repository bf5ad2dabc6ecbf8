"""ComBat (Johnson, Li and Rabinovic 2007, Biostatistics 8:118), in its parametric form.

A value x in batch b becomes `centre + (x - centre - shift[b]) / stretch[b]`. Only measured values are
used or changed: a cell beyond a limit keeps its marker's one value, or it would come to name its plate.

Where batches follow the outcome, a batch keeps the difference that its case mix explains. Its cells beyond a
limit then move with the rest, since a plate that reads low has more of them, which would tell its outcome.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.cohort.blocks import ColumnBlock
from engine.cohort.levels import MOST_CODES, levels_of, match_labels
from engine.cohort.vocabulary import names_clinical_measure
from engine.data.dataset import Column
from engine.preprocess.fences import Fences
from engine.preprocess.lesson import Batches, Lesson, Training
from engine.preprocess.splitting import Splitting, splits
from engine.preprocess.step import Cite, Learned, LogEntry, Markers, Step, named
from engine.preprocess.summaries import deviations
from engine.runtime.arrays import Floats, Indices, Mask
from engine.text.wording import listed

_REFERENCE = (
    "Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression data using empirical "
    "Bayes methods. Biostatistics 2007;8:118–127."
)
FEWEST_ROWS = 2
FEWEST_ROWS_IF_NEW = 10
MOST_ITERATIONS = 200
TOLERANCE = 1e-4

Moments = np.ndarray
"""The count, mean and variance of measured values, by marker and batch. A constant's variance is exactly 0."""


@dataclass(frozen=True, eq=False)
class Combat(Step):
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
    follows_outcome: bool
    weakest: Indices | None
    """For a skipped marker, the batch that it is absent from or constant within."""

    note, tally, pools_batches = "Corrected {} for batch with ComBat.", "corrected", True

    @classmethod
    def learn(cls, lesson: Lesson) -> tuple[Moments, Mask, Floats]:
        """The batches' moments, which markers are to be corrected, and their slopes on the outcome."""
        batches, fences, values = lesson.training.batches, Fences.learn(lesson), lesson.values()
        assert batches is not None
        # Only a wild cell is kept from a batch's estimates, since a batch may itself lie far from the rest.
        low, high = fences.low[:, None], fences.high[:, None]
        np.clip(values, low - (high - low) / 2, high + (high - low) / 2, out=values)
        slopes = np.zeros((len(values), 1))
        if batches.signal is None:
            values[lesson.block.beyond] = np.nan
        else:
            slopes = _outcome_slopes(values, batches.signal, batches.members)
            values -= slopes @ batches.signal
        moments = _moments(values, batches.members)
        # One value to a plate passes for a code, but is to be named among the markers that are skipped.
        wanted = _from_an_assay(lesson) | (moments["variance"] == 0).all(axis=1)
        wanted &= lesson.profile.kept(lesson.columns, lesson.training) & (splits(lesson) != "limit")
        return moments, wanted & (len(batches.labels) > 1), slopes

    @classmethod
    def gathered(cls, parts: Sequence[tuple[Moments, Mask, Floats]], training: Training) -> "Combat":
        batches, (moments, wanted, slopes) = training.batches, map(np.concatenate, zip(*parts, strict=True))
        assert batches is not None
        sizes = np.array([len(rows) for rows in batches.members], np.intp)
        absent = wanted & (moments["count"] < FEWEST_ROWS).any(axis=1)
        flat = wanted & ~absent & (moments["variance"] == 0).any(axis=1)
        adjusted = wanted & ~absent & ~flat
        count, mean, variance = (moments[name][adjusted] for name in ("count", "mean", "variance"))
        centre, spread = np.zeros(len(wanted)), np.ones(len(wanted))
        centre[adjusted] = (mean * sizes).sum(axis=1) / sizes.sum()
        # R's sva divides by n, but by n - 1 as soon as any value is missing.
        degrees = count.sum(axis=1) - (count < sizes).any()
        spread[adjusted] = np.sqrt(((count - 1) * variance).sum(axis=1) / degrees)
        shift, stretch = _batch_effects(moments, centre, spread, adjusted)
        if (signal := batches.signal) is not None:
            # From a correction of the values less their slope times the signal, to one that needs no outcome.
            batch_signals = np.array([signal[:, rows].mean(axis=1) for rows in batches.members])
            shift += (1 - stretch) * (slopes @ batch_signals.T)
        lacking = np.where(absent[:, None], moments["count"], moments["variance"])
        weakest = lacking.argmin(axis=1) if batches.labels else None
        estimates = adjusted, absent, flat, centre, spread, shift, stretch
        return cls(batches.column, batches.labels, *estimates, signal is not None, weakest)

    def including(self, new: Batches, blocks: Iterable[ColumnBlock], markers: Indices) -> "Combat":
        """With the new batches aligned to the reference, from the blocks of these markers."""
        parts = []
        for block in blocks:
            values = block.values if self.follows_outcome else np.where(block.beyond, np.nan, block.values)
            parts.append(_moments(values, new.members))
        shape = len(self.centre), len(new.labels)
        shift, stretch = np.zeros(shape), np.ones(shape)
        reference = self.centre[markers], self.spread[markers], self.adjusted[markers]
        shift[markers], stretch[markers] = _batch_effects(np.concatenate(parts), *reference)
        # A spread learned apart from the outcome is less than any mixed batch has, so none is matched to it.
        stretch = np.ones(shape) if self.follows_outcome else stretch
        shift, stretch = np.hstack([self.shift, shift]), np.hstack([self.stretch, stretch])
        return replace(self, batches=self.batches + new.labels, shift=shift, stretch=stretch)

    def apply(self, block: ColumnBlock, markers: Markers, batches: Indices | None) -> None:
        """`batches` has each row's index into `self.batches`, or -1 to leave the row as it is."""
        if batches is None or not self.batches:
            return
        centre = self.centre[markers, None]
        moved = block.values - centre
        moved -= self.shift[markers].take(batches, axis=1)
        moved /= self.stretch[markers].take(batches, axis=1)
        moved += centre
        changed = self.adjusted[markers, None] & (batches >= 0)
        np.copyto(block.values, moved, where=changed if self.follows_outcome else changed & ~block.beyond)

    def changed(self, learned: Learned) -> list[str]:
        return learned.kept(self.adjusted)

    def entries(self, learned: Learned, index: int) -> Iterator[LogEntry]:
        action, why = "not batch-corrected", "taken for a clinical measure or a code"
        if learned.step(Splitting).at_limit[index]:
            action = why = ""
        elif self.adjusted[index]:
            action, why = "batch-corrected", f"ComBat over {len(self.batches)} batches"
        elif len(self.batches) < 2:
            why = "only one batch"
        elif self.absent[index]:
            why = "under two measured values in a batch"
        elif self.flat[index]:
            why = "constant within a batch"
        yield LogEntry("correct_batch", self.adjusted.item(index), action, why)

    def warnings(self, learned: Learned) -> Iterator[str]:
        if len(self.batches) < 2:
            yield f"Nothing is corrected, as “{self.column}” has under two batches of several rows."
        for skipped, cause in ((self.flat, "constant within"), (self.absent, "all but absent from")):
            if names := [self._with_batch(learned, index) for index in np.flatnonzero(skipped).tolist()]:
                yield f"Not corrected for batch, being {cause} one: {listed(names)}."

    def _with_batch(self, learned: Learned, index: int) -> str:
        name = f"“{learned.markers[index]}”"
        if self.weakest is None:
            return name
        batch = self.batches[self.weakest[index]]
        return f"{name} ({batch if self.column.casefold() in batch.casefold() else f'{self.column} {batch}'})"

    def sentences(self, learned: Learned, cite: Cite) -> Iterator[str]:
        if some := self.changed(learned):
            keeping = ", with the outcome as a covariate" if self.follows_outcome else ""
            yield (
                f"Differences between {len(self.batches):,} batches ({self.column}) were removed from {named(some)} "
                f"with parametric ComBat {cite(_REFERENCE)}{keeping}."
            )
        if self.follows_outcome:
            yield (
                "The outcome was unevenly spread over the batches, so markers were compared within them: each batch's "
                "outcome rate entered the fit as an unpenalised term, which predictions do not use."
            )

    def use_of_outcome(self) -> str:
        return "the correction for batch" * self.follows_outcome


def batches_in(
    column: Column, rows: Indices, fewest: int, signal: Floats | None = None, known: Sequence[str] = ()
) -> Batches:
    """Those with enough rows, but for the known ones."""
    found = levels_of(column, rows)
    large = np.flatnonzero((found.counts >= fewest) & (match_labels(found.labels, known) < 0))
    places = np.full(len(found.labels) + 1, -1)
    places[large] = np.arange(len(large))
    members = [np.flatnonzero(found.codes == index) for index in large]
    return Batches(column.name, tuple(found.labels[i] for i in large), members, places[found.codes], signal)


def _from_an_assay(lesson: Lesson) -> Mask:
    """A plate cannot shift a person's age or a coded answer, so those are not corrected for it."""
    profile, forced = lesson.profile, lesson.training.forced
    is_clinical = np.array([c.name in forced or names_clinical_measure(c.name) for c in lesson.columns], bool)
    is_coded = profile.whole & (profile.distinct <= MOST_CODES)
    has_limits = (profile.below_limit > 0) | (profile.above_limit > 0)
    return lesson.overridden("correct_batch", has_limits | ~(is_clinical | is_coded))


def _moments(values: Floats, members: list[Indices]) -> Moments:
    moments = np.zeros((len(values), len(members)), [("count", float), ("mean", float), ("variance", float)])
    count, mean, variance = moments["count"], moments["mean"], moments["variance"]
    for batch, rows in enumerate(members):
        within = values.take(rows, axis=1)
        count[:, batch], mean[:, batch], centred = deviations(within)
        varies = np.fmax.reduce(within, axis=1) > np.fmin.reduce(within, axis=1)
        variance[varies, batch] = (centred * centred).sum(axis=1)[varies] / (count[varies, batch] - 1)
    return moments


def _outcome_slopes(values: Floats, signal: Floats, members: list[Indices]) -> Floats:
    """Each marker's slopes on the outcome's signals, within batches."""
    products, squares = (
        np.zeros((len(values), len(signal), 1)),
        np.zeros((len(values), len(signal), len(signal))),
    )
    for rows in members:
        within = values.take(rows, axis=1)
        centred = np.stack(
            [deviations(np.where(np.isnan(within), np.nan, line[rows]))[2] for line in signal], axis=1
        )
        products += centred @ deviations(within)[2][..., None]
        squares += centred @ centred.mT
    amounts, turns = np.linalg.eigh(squares)
    return (
        turns
        @ (turns.mT @ products / np.where(amounts > 1e-9 * np.sum(signal**2), amounts, np.inf)[..., None])
    )[..., 0]


def _batch_effects(moments: Moments, centre: Floats, spread: Floats, adjusted: Mask) -> tuple[Floats, Floats]:
    """Each batch's shift and stretch from the reference, shrunk toward those of the other markers."""
    shift, stretch = np.zeros(moments.shape), np.ones(moments.shape)
    for batch, its in enumerate(moments.T):
        usable = adjusted & (its["variance"] > 0)
        if usable.any():
            its, scale = its[usable], spread[usable]
            standardised = (its["mean"] - centre[usable]) / scale, its["variance"] / scale**2
            gamma, delta_squared = _posterior(its["count"], *standardised)
            shift[usable, batch], stretch[usable, batch] = gamma * scale, np.sqrt(delta_squared)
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
