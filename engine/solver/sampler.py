"""A spike-and-slab model of any outcome, which its family restates as bounds on a normal variable."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.sample import Sample, TermGroups
from engine.solver.spike_slab import LEAST_LISTED, SLAB_SCALE, STATUS, Candidates, Chain, sweep
from engine.solver.standardise import standardise
from engine.solver.state import Reals, new_matrix
from engine.solver.thinning import thinned

_MOST_MARKERS, _MOST_TERMS, _SPARE_LINES = 200, 300, 64
_CELLS_PER_BLOCK = 1 << 20
_MARKERS_PER_SWEEP, _PERIODS = 100, (6, 40)
_FEW_VALUES, _MOST_KNOTS, _SUBJECTS_PER_KNOWN = 10, 4, 25
_CLEARLY_NOISIER = 1.6
_NO_SUBJECTS = np.empty(0, np.intp)


class Sampler:
    """Markers are numbered as in `Sample.markers`."""

    def __init__(self, sample: Sample, random: np.random.Generator, job: Job) -> None:
        self._random, self._job, markers = random, job, sample.markers
        sample = sample.family.for_sampler(_by_subject(sample))
        sample = sample.take(thinned(sample.family.latent(sample.y)[1]))
        count, markers = len(markers.starts), sample.markers
        data = standardise(sample, keep_rows=True)
        self._count, Z, rows = count, data.terms, len(data.rows)
        # The padding has no weights here to silence it.
        Z[:, rows:] = 0
        lines = np.vstack([np.ones(rows), _with_bends(Z[sample.forced, :rows], sample.subject_count)])
        known = np.pad(lines, ((0, 0), (0, Z.shape[1] - rows)))
        known = np.ascontiguousarray(linalg.orth(known.T, 1e-5).T)
        squares = _orthogonalise(Z, markers, known, rows)
        varying = np.flatnonzero(markers.sums(squares) > 1e-8 * rows)
        bounds, sides = sample.family.latent(sample.target.y[data.rows])
        # Visited from the most promising down, so that the order of the file's columns changes nothing.
        promise = markers.sums(np.einsum("ij,j->i", Z[:, :rows], bounds + sides) ** 2)
        varying = varying[np.argsort(-promise[varying], kind="stable")]
        subjects = _NO_SUBJECTS
        if sample.all_subjects is not None:
            subjects = np.unique(sample.all_subjects[data.rows], return_inverse=True)[1]
        visits = np.bincount(subjects).astype(np.float64)
        self._data = Candidates(
            new_matrix(Z),
            squares,
            np.append(markers.starts, len(Z)),
            varying,
            np.ones(len(markers.starts)),
            known,
            sides * 1.0,
            subjects,
            visits,
            float(max(rows + len(visits) - min(len(known), int(np.sum(sides == 0))), 1)),
            int(min(sample.subject_count // 2, _MOST_MARKERS, len(varying))),
            int(np.clip(len(varying) / _MARKERS_PER_SWEEP, *_PERIODS)),
            job.cancel_flag,
        )
        room = min(len(Z), _MOST_TERMS, self._data.most_markers * int(markers.sizes.max()))
        self._chain = _new_chain(self._data, bounds, room)

    @property
    def totals(self) -> Floats:
        """For each marker, the sum of its chances of belonging; and how many there were."""
        return np.array([self._chain.chances, self._chain.visited])[:, : self._count]

    @property
    def seconds_per_sweep(self) -> float:
        """Counted and not timed, so that the result is the same on every computer."""
        data, status = self._data, self._chain.status[0]
        markers = (
            np.count_nonzero(self._chain.chances > LEAST_LISTED * self._chain.visited)
            + len(data.markers) / data.period
        )
        per_row = 15 * np.abs(data.sides).mean() + 0.25 * (markers + status["terms"]) + len(data.known)
        return 1e-9 * (len(data.sides) * per_row + markers * (100 + status["terms"] ** 2))

    def allow_for_errors(self) -> None:
        """From here on, discount the markers whose scores a sandwich shows to be much noisier than supposed.

        That is so where a few erratic rows carry a marker, or where a subject's rows drift together.
        """
        data, residuals = self._data, self._chain.residuals
        markers, (found, supposed) = (
            TermGroups(data.starts[:-1], np.diff(data.starts)),
            np.zeros((2, len(data.squares))),
        )
        order, visits = np.argsort(data.subjects, kind="stable"), data.visits.astype(np.intp)
        subjects, step = (
            TermGroups(visits.cumsum() - visits, visits),
            max(1, _CELLS_PER_BLOCK // len(residuals)),
        )
        # Only an outcome that is seen exactly can vary by more than its model says.
        squares = residuals**2 if data.sides.any() else np.full(len(residuals), np.mean(residuals**2))
        for block in (slice(first, first + step) for first in range(0, len(found), step)):
            Z = data.Z.single[block, : len(residuals)].astype(np.float64)
            if len(order):
                Z -= (subjects.sums(Z[:, order]) / visits)[:, data.subjects]
            scores = subjects.sums((Z * residuals)[:, order]) if len(order) else Z * residuals
            found[block], supposed[block] = np.vecdot(scores, scores), Z**2 @ squares + 1e-6 * squares.sum()
        ratios = markers.sums(found) / markers.sums(supposed + 1e-300)
        # A few subjects tell too little of one marker, and drift affects them all.
        ratios = np.maximum(ratios, np.median(ratios[data.markers]) if len(data.markers) else 1)
        data.doubts[:] = np.where(ratios > _CLEARLY_NOISIER, ratios, 1)

    def advance(self, sweeps: int) -> NDArray[np.int32]:
        """Each sweep's markers, padded with -1."""
        models = np.full((sweeps, max(self._data.most_markers, 1)), -1, np.int32)
        sweep(self._data, self._chain, self._random, models)
        self._job.check()
        return models


def is_thinned(sample: Sample) -> bool:
    """Whether the sampler leaves out some rows of a very common outcome."""
    y = _by_subject(sample.only(np.arange(1))).y
    return not all(thinned(sides).all() for sides in sample.family.sampled_sides(y))


def _with_bends(lines: Reals, subjects: float) -> Floats:
    """Otherwise a marker that merely follows the curve in a covariate's effect would seem to add to it."""
    amounts = [line for line in lines if len(np.unique(line)) > _FEW_VALUES]
    knots = int(min(_MOST_KNOTS, (subjects / _SUBJECTS_PER_KNOWN - len(lines)) / max(len(amounts), 1)))
    shares = np.arange(1, knots + 1) / max(knots + 1, 1)
    return np.vstack(
        [lines, *(np.maximum(line - knot, 0) for line in amounts for knot in np.quantile(line, shares))],
        dtype=float,
    )


def _by_subject(sample: Sample) -> Sample:
    """Where no subject's outcome changes, each is one row of its mean values."""
    if (subjects := sample.subjects) is None:
        return sample
    _, first, codes, sizes = np.unique(subjects, return_index=True, return_inverse=True, return_counts=True)
    if (sample.y != sample.y[first[codes]]).any():
        return sample
    runs = TermGroups(sizes.cumsum() - sizes, sizes)
    means = runs.sums(sample.columns[:, sample.rows[np.argsort(codes, kind="stable")]]) / sizes
    target, count = sample.target.take(sample.rows[first]), len(sizes)
    means = np.ascontiguousarray(means)
    return replace(
        sample, columns=means, target=target, rows=np.arange(count), weights=np.ones(count), all_subjects=None
    )


def _orthogonalise(Z: Reals, markers: TermGroups, known: Floats, rows: int) -> Floats:
    """In place. A marker of several terms gets one marker's prior variance, whichever level is its reference."""
    step = max(1, _CELLS_PER_BLOCK // Z.shape[1])
    for size in np.unique(markers.sizes).tolist():
        starts = markers.starts[markers.sizes == size]
        for first in range(0, len(starts), step):
            terms: Indices = starts[first : first + step, None] + np.arange(size)
            block = Z[terms].astype(np.float64)
            if size > 1:
                squares, block = _rotated(block)
                is_real = squares > 1e-6 * rows
                rank = np.maximum(is_real.sum(axis=1, keepdims=True), 1)
                block *= np.sqrt(is_real * rows / (rank * np.maximum(squares, 1e-6)))[..., None]
            lines = block.reshape(-1, Z.shape[1])
            lines -= lines @ known.T @ known
            Z[terms] = block if size == 1 else _rotated(block)[1]
    return np.einsum("ij,ij->i", Z, Z, dtype=np.float64)


def _rotated(block: Floats) -> tuple[Floats, Floats]:
    squares, turns = np.linalg.eigh(block @ block.mT)
    return squares, turns.mT @ block


def _new_chain(data: Candidates, bounds: Floats, room: int) -> Chain:
    terms, markers, lines = (
        len(data.squares),
        len(data.starts) - 1,
        min(len(data.squares), room + _SPARE_LINES),
    )
    status = np.zeros(1, STATUS)
    status["slab"], status["between"] = SLAB_SCALE, 1.0
    latent, eta = np.zeros((2, data.known.shape[1]))
    return Chain(
        status=status,
        bounds=np.array(bounds, np.float64),
        latent=latent,
        eta=eta,
        residuals=np.zeros(len(bounds)),
        own=np.zeros(len(data.visits)),
        along_known=np.zeros(len(data.known)),
        products=np.zeros(terms),
        line_of=np.full(terms, -1, np.intp),
        every_term=np.arange(terms, dtype=np.uint32),
        listed_terms=np.empty(terms, np.uint32),
        is_member=np.zeros(markers, np.bool_),
        listed_markers=np.empty(markers, np.intp),
        evidence=np.zeros(markers),
        chances=np.zeros(markers),
        visited=np.zeros(markers),
        terms=np.empty(room, np.uint32),
        owners=np.empty(room, np.intp),
        factor=np.empty((room, room)),
        solved=np.empty(room),
        beta=np.empty(room),
        gram=np.empty((lines, terms)),
        line_owner=np.full(lines, -1, np.intp),
    )
