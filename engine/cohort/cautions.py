"""Warnings about a study that can be analysed, but whose result could mislead."""

from collections.abc import Collection, Sequence
from statistics import NormalDist

import numpy as np

from engine.arrays import Floats, Indices, Mask
from engine.cohort.blocks import Block, read_blocks, squared_correlation
from engine.cohort.giveaway import FALSE_ALARM
from engine.cohort.levels import levels_of
from engine.cohort.outcome import BuiltOutcome
from engine.data.dataset import Column
from engine.job import Job
from engine.wording import quoted

FEW_EVENTS = 20
EVENTS_PER_CANDIDATE = 5
# Shares of the outcome's variance: under the first, a link is too weak to matter however certain it is.
NOTICEABLE, NEARLY_ALL, ALL_BUT_ROUNDING = 0.05, 0.9, 0.998


def too_little_data(count: int, what: str, candidates: int) -> list[str]:
    """`candidates` counts a category's indicators and markers that may be dropped, so it is not quoted."""
    is_outnumbered = count < EVENTS_PER_CANDIDATE * candidates
    if count >= FEW_EVENTS and not is_outnumbered:
        return []
    return [
        f"There are only {count:,} {what}{', too few for the candidate predictors' * is_outnumbered}, "
        "so another sample could select different markers; treat the selection as exploratory."
    ]


def batch_tracks_outcome(batch: Column, outcome: BuiltOutcome, is_corrected: bool) -> list[str]:
    if _share_explained(batch, outcome) < NOTICEABLE:
        return []
    consequence = (
        "correcting for it also removes some real differences, and the two cannot be fully told apart"
        if is_corrected
        else "a marker may be selected for a difference between batches alone"
    )
    return [f"The outcome is unevenly spread over “{batch.name}”, so {consequence}."]


def telling_predictors(
    predictors: Sequence[Column], fixing: Collection[str], outcome: BuiltOutcome, job: Job
) -> list[str]:
    """`fixing` names those already known to give the outcome away."""
    y, is_binary = outcome.observed - outcome.observed.mean(), outcome.family != "gaussian"
    markers = [column for column in predictors if column.kind == "numeric"]
    perfect, nearly, limits, gaps = np.zeros((4, len(markers)), bool)
    beyond_chance = NormalDist().inv_cdf(FALSE_ALARM / max(1, len(markers)) / 2) ** 2

    def tracks(values: Floats, used: Mask) -> Mask:
        share = squared_correlation(values, used, y)
        return (share > NOTICEABLE) & (share * (used.sum(axis=1) - 1) > beyond_chance)

    for block in read_blocks(markers, outcome.selection.rows, job):
        known, missing = ~np.isnan(block.values), block.missing
        share = squared_correlation(block.values, known, y) * (known.sum(axis=1) > 3)
        if y.any():
            perfect[block.span] = _separates(block, y > 0) if is_binary else share > ALL_BUT_ROUNDING
        nearly[block.span] = is_binary & (share >= NEARLY_ALL) & ~perfect[block.span]
        if block.below.any():
            limits[block.span] = tracks(block.values, block.below & known)
        if missing.any():
            gaps[block.span] = tracks(missing.astype(np.float64), np.ones_like(missing))

    def named(flagged: Mask) -> list[str]:
        return [markers[index].name for index in np.flatnonzero(flagged).tolist()]

    telling = {*fixing, *named(nearly)}
    for column in predictors:
        job.check()
        if column.kind != "numeric" and _share_explained(column, outcome) >= NEARLY_ALL:
            telling.add(column.name)
    agreement = "The two groups are separated perfectly by" if is_binary else "The outcome is matched by"
    sentences = (
        (
            sorted(telling),
            "The outcome can all but be read from {}; ignore any column that would not be known before it.",
        ),
        (
            named(perfect),
            agreement + " {}; check that the outcome was not defined from the same measurement.",
        ),
        (
            named(limits),
            "The detection limits differ with the outcome for {}, which suggests separate plates. Cells "
            "below a limit all get one value, but other differences between plates may remain.",
        ),
        (
            named(gaps),
            "Whether a value is missing depends on the outcome for {}, so filled values can hint at it.",
        ),
    )
    return [sentence.format(quoted(names)) for names, sentence in sentences if names]


def _share_explained(column: Column, outcome: BuiltOutcome) -> float:
    """Of the outcome's variance by the column's levels, net of chance; 0 where it could all be chance."""
    levels = levels_of(column, outcome.selection.rows)
    codes: Indices = levels.codes[levels.codes >= 0]
    y, groups = outcome.observed[levels.codes >= 0], len(levels.labels)
    if not 1 < groups < len(y) or y.min() == y.max():
        return 0.0
    y = y - y.mean()
    share = float((np.bincount(codes, y) ** 2 / levels.counts).sum() / (y @ y))
    if (len(y) - 1) * share < _critical_chi_square(groups - 1):
        return 0.0
    return 1 - (1 - share) * (len(y) - 1) / (len(y) - groups)


def _critical_chi_square(degrees: int) -> float:
    """By Wilson and Hilferty's cube root, which is close enough for a warning and spares loading scipy."""
    variance = 2 / (9 * degrees)
    return degrees * NormalDist(1 - variance, variance**0.5).inv_cdf(1 - FALSE_ALARM) ** 3


def _separates(block: Block, is_event: Mask) -> Mask:
    values = np.where(block.below, -np.inf, np.where(block.above, np.inf, block.values))
    events, others = values.compress(is_event, axis=1), values.compress(~is_event, axis=1)
    higher = np.fmin.reduce(events, axis=1) > np.fmax.reduce(others, axis=1)
    return higher | (np.fmax.reduce(events, axis=1) < np.fmin.reduce(others, axis=1))
