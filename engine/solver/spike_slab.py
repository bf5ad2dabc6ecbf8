"""The kernel that samples which markers belong in a normal linear model, with the coefficients integrated out.

The model's members are rows of a Cholesky factor. Appending a marker's terms to it gives that marker's Bayes factor.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.compiler import kernel, random_kernel
from engine.solver.passes import add_multiple, combine, correlate, dot, load
from engine.solver.state import Matrix, Places

STATUS = np.dtype(
    [
        ("sweeps", np.intp),
        ("terms", np.intp),
        ("markers", np.intp),
        ("listed_terms", np.intp),
        ("listed_markers", np.intp),
        ("next_line", np.intp),
        ("slab", np.float64),
        ("between", np.float64),
    ],
    align=True,
)
# The slab's variance has an inverse gamma prior of this shape and scale.
SLAB_SHAPE, SLAB_SCALE = 2.0, 0.25
_FIRST_FULL_SWEEPS = 4
LEAST_LISTED = 0.004


class Candidates(NamedTuple):
    """What the sampler is given. Its terms have been freed of `known`, and a marker's are orthogonal to one another."""

    Z: Matrix
    squares: Floats
    """Each term's sum of squares."""
    starts: Indices
    """Each marker's first term, and then the count of terms."""
    markers: Indices
    """Those that vary."""
    doubts: Floats
    """For each marker, how many times more its score varies by chance than the model supposes."""
    known: Floats
    """Orthonormal lines that span the intercept and the always-included terms."""
    sides: Floats
    subjects: Indices
    """Empty unless each subject has an intercept of its own."""
    visits: Floats
    freedom: float
    most_markers: int
    period: int
    """One sweep in so many visits every marker; the others only those that have shown some promise."""
    cancel_flag: NDArray[np.uint8]


class Chain(NamedTuple):
    status: NDArray[np.void]
    # Per row. All are in units of the error's standard deviation.
    bounds: Floats
    latent: Floats
    eta: Floats
    residuals: Floats
    """Summed over the sweeps."""
    # Per subject, and per line of `known`.
    own: Floats
    along_known: Floats
    # Per term.
    products: Floats
    line_of: Indices
    every_term: Places
    listed_terms: Places
    # Per marker.
    is_member: Mask
    listed_markers: Indices
    evidence: Floats
    chances: Floats
    visited: Floats
    # Per term of the model: which it is, whose, the factor, and the products solved through it.
    terms: Places
    owners: Indices
    factor: Floats
    solved: Floats
    beta: Floats
    # Lines of the Gram matrix, made as they are needed.
    gram: Floats
    line_owner: Indices


@kernel
def _try(data: Candidates, chain: Chain, marker: int) -> float:
    """The log Bayes factor of an outsider, whose terms are left just past the model's end."""
    status, factor = chain.status[0], chain.factor
    inside, first = status.terms, data.starts[marker]
    if inside + data.starts[marker + 1] - first > len(chain.terms):
        return -math.inf
    evidence = 0.0
    for place in range(inside, inside + data.starts[marker + 1] - first):
        j, row = first + place - inside, factor[place]
        unique, pull = data.squares[j] + 1 / status.slab, chain.products[j]
        for a in range(place):
            entry = chain.gram[chain.line_of[chain.terms[a]], j] if a < inside else 0.0
            row[a] = (entry - dot(factor[a, :a], row)) / factor[a, a]
            unique, pull = unique - row[a] ** 2, pull - row[a] * chain.solved[a]
        unique = max(unique, 1 / status.slab)
        row[place] = math.sqrt(unique)
        chain.solved[place] = pull / row[place]
        evidence += (pull * pull / (unique * data.doubts[marker]) - math.log(unique * status.slab)) / 2
    return evidence


@kernel
def _accept(data: Candidates, chain: Chain, marker: int) -> None:
    """The marker that was tried last."""
    status = chain.status[0]
    for j in range(data.starts[marker], data.starts[marker + 1]):
        if chain.line_of[j] < 0:
            _make_line(data, chain, j)
        chain.terms[status.terms], chain.owners[status.terms] = j, marker
        status.terms += 1
    chain.is_member[marker] = True
    status.markers += 1


@kernel
def _make_line(data: Candidates, chain: Chain, j: int) -> None:
    status, is_needed, line = chain.status[0], True, 0
    while is_needed:
        line, is_needed = status.next_line, False
        status.next_line = (line + 1) % len(chain.gram)
        for term in chain.terms[: status.terms]:
            is_needed |= term == chain.line_owner[line]
    if chain.line_owner[line] >= 0:
        chain.line_of[chain.line_owner[line]] = -1
    chain.line_of[j], chain.line_owner[line] = line, j
    load(data.Z, j, chain.eta)
    correlate(data.Z, chain.every_term, chain.eta, chain.gram[line])


@kernel
def _drop(chain: Chain, marker: int) -> None:
    """Givens rotations close the gap that each of its terms leaves in the factor."""
    status, factor, solved = chain.status[0], chain.factor, chain.solved
    for place in range(status.terms - 1, -1, -1):
        if chain.owners[place] != marker:
            continue
        status.terms -= 1
        for a in range(place, status.terms):
            chain.terms[a], chain.owners[a] = chain.terms[a + 1], chain.owners[a + 1]
            for b in range(a + 2):
                factor[a, b] = factor[a + 1, b]
        for a in range(place, status.terms):
            length = math.sqrt(factor[a, a] ** 2 + factor[a, a + 1] ** 2)
            cosine, sine = factor[a, a] / length, factor[a, a + 1] / length
            for b in range(a, status.terms):
                left, right = factor[b, a], factor[b, a + 1]
                factor[b, a], factor[b, a + 1] = cosine * left + sine * right, cosine * right - sine * left
            left, right = solved[a], solved[a + 1]
            solved[a], solved[a + 1] = cosine * left + sine * right, cosine * right - sine * left
    chain.is_member[marker] = False
    status.markers -= 1


@kernel
def _list(data: Candidates, chain: Chain, is_full: bool) -> None:
    """By the whole history and not by the present model, which would bias the chain."""
    status = chain.status[0]
    status.listed_markers = status.listed_terms = 0
    for marker in data.markers:
        is_listed = is_full or chain.chances[marker] > LEAST_LISTED * chain.visited[marker]
        chain.listed_markers[status.listed_markers] = marker
        status.listed_markers += is_listed
        for j in range(
            data.starts[marker], data.starts[marker + 1] if is_listed or chain.is_member[marker] else 0
        ):
            chain.listed_terms[status.listed_terms] = j
            status.listed_terms += 1


@kernel
def _beyond(random: np.random.Generator, bound: float) -> float:
    """A standard normal above the bound. Far out, by Robert's (1995) exponential proposal."""
    if bound < 0.0:
        while True:
            draw = random.standard_normal()
            if draw > bound:
                return draw
    rate = (bound + math.sqrt(bound * bound + 4)) / 2
    while True:
        draw = bound + random.standard_exponential() / rate
        if not (draw - rate) ** 2 > 2 * random.standard_exponential():
            return draw


@kernel
def _draw_latent(data: Candidates, chain: Chain, random: np.random.Generator) -> float:
    """What is left of it after the subjects' intercepts and `known`. Returns its sum of squares, with theirs."""
    status, latent, eta, own = chain.status[0], chain.latent, chain.eta, chain.own
    for i in range(len(data.sides)):
        side, centre = data.sides[i], eta[i] + (own[data.subjects[i]] if len(own) else 0.0)
        latent[i] = (
            centre + side * _beyond(random, side * (chain.bounds[i] - centre)) if side else chain.bounds[i]
        )
    squares = 0.0
    if len(own):
        for subject in range(len(own)):
            own[subject] = 0.0
        for i in range(len(data.subjects)):
            own[data.subjects[i]] += latent[i] - eta[i]
        for subject in range(len(own)):
            variance = 1 / (data.visits[subject] + 1 / status.between)
            own[subject] = variance * own[subject] + math.sqrt(variance) * random.standard_normal()
        for i in range(len(data.subjects)):
            latent[i] -= own[data.subjects[i]]
        status.between = (1 + dot(own, own) / 2) / random.standard_gamma(1 + len(own) / 2)
        squares = dot(own, own) / status.between
    for i in range(len(data.sides)):
        chain.residuals[i] += latent[i] - eta[i]
    for line in range(len(data.known)):
        chain.along_known[line] = dot(data.known[line], latent)
        add_multiple(latent, -chain.along_known[line], data.known[line])
    # A vague prior keeps a covariate that separates the classes from drifting without end.
    return squares + dot(latent, latent) + dot(chain.along_known, chain.along_known) / (100 * len(data.sides))


@kernel
def _times(values: Floats, factor: float) -> None:
    for i in range(len(values)):
        values[i] *= factor


@kernel
def _start_sweep(data: Candidates, chain: Chain, random: np.random.Generator) -> None:
    """Draws the latent outcome and then its scale, with the factor made anew for the slab's new variance."""
    status, squares = chain.status[0], _draw_latent(data, chain, random)
    listed = chain.listed_terms[: status.listed_terms]
    correlate(data.Z, listed, chain.latent, chain.products)
    terms, status.terms, status.markers = status.terms, 0, 0
    while status.terms < terms:
        marker = chain.owners[status.terms]
        _try(data, chain, marker)
        _accept(data, chain, marker)
    left = max(squares - dot(chain.solved[:terms], chain.solved), 1e-6 * squares)
    stretch = math.sqrt(2 * random.standard_gamma(data.freedom / 2) / left)
    for values in (chain.bounds, chain.own, chain.along_known, chain.solved[:terms]):
        _times(values, stretch)
    for j in listed:
        chain.products[j] *= stretch


@kernel
def _swap(data: Candidates, chain: Chain, random: np.random.Generator) -> None:
    """One member gives way to any outsider, or to itself. Near twins would otherwise seldom change places."""
    listed, leaving, seen = chain.listed_markers[: chain.status[0].listed_markers], -1, 0
    for marker in listed:
        if chain.is_member[marker]:
            seen += 1
            leaving = marker if seen * random.random() < 1 else leaving
    if leaving < 0:
        return
    _drop(chain, leaving)
    highest, total = -math.inf, 0.0
    for marker in listed:
        chain.evidence[marker] = -math.inf if chain.is_member[marker] else _try(data, chain, marker)
        highest = max(highest, chain.evidence[marker])
    for marker in listed:
        chain.evidence[marker] = math.exp(chain.evidence[marker] - highest)
        total += chain.evidence[marker]
    total *= random.random()
    for marker in listed:
        total -= chain.evidence[marker]
        if total < 0:
            leaving = marker
            break
    _try(data, chain, leaving)
    _accept(data, chain, leaving)


@kernel
def _scan(data: Candidates, chain: Chain, random: np.random.Generator) -> None:
    status = chain.status[0]
    for marker in chain.listed_markers[: status.listed_markers]:
        if chain.is_member[marker]:
            _drop(chain, marker)
        chance, others = 0.0, status.markers
        if others < data.most_markers:
            # From a Beta(1, p) prior on the share of the markers that belong.
            against = (2 * len(data.markers) - 1 - others) / (others + 1)
            chance = 1 / (1 + against * math.exp(-_try(data, chain, marker)))
        chain.chances[marker] += chance
        chain.visited[marker] += 1
        if random.random() < chance:
            _accept(data, chain, marker)


@kernel
def _draw_effects(data: Candidates, chain: Chain, random: np.random.Generator) -> None:
    status = chain.status[0]
    beta = chain.beta[: status.terms]
    for a in range(len(beta)):
        beta[a] = chain.solved[a] + random.standard_normal()
    for a in range(len(beta) - 1, -1, -1):
        beta[a] /= chain.factor[a, a]
        add_multiple(beta[:a], -beta[a], chain.factor[a])
    combine(data.Z, chain.terms[: status.terms], beta, chain.eta)
    kept = 1 - 1 / (100 * len(data.sides))
    for line in range(len(data.known)):
        along = kept * chain.along_known[line] + math.sqrt(kept) * random.standard_normal()
        add_multiple(chain.eta, along, data.known[line])
    status.slab = (SLAB_SCALE + dot(beta, beta) / 2) / random.standard_gamma(SLAB_SHAPE + len(beta) / 2)


@random_kernel
def sweep(data: Candidates, chain: Chain, random: np.random.Generator, models: NDArray[np.int32]) -> None:
    """Once for each line of `models`, which gets the markers of that sweep's model and keeps its padding."""
    status = chain.status[0]
    for model in models:
        if data.cancel_flag[0]:
            return
        is_full = status.sweeps < _FIRST_FULL_SWEEPS or status.sweeps % data.period == 0
        if is_full or status.listed_markers == len(data.markers):
            _list(data, chain, is_full)
        _start_sweep(data, chain, random)
        _swap(data, chain, random)
        _scan(data, chain, random)
        _draw_effects(data, chain, random)
        status.sweeps += 1
        count = 0
        for a in range(status.terms):
            if a == 0 or chain.owners[a] != chain.owners[a - 1]:
                model[count] = chain.owners[a]
                count += 1
