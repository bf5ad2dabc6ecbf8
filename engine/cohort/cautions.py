"""Warnings about a study that can be analysed, but whose result could mislead."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, chdtri

from engine.arrays import Floats, Indices, Mask
from engine.cohort.blocks import Block, read_blocks
from engine.cohort.levels import levels_of
from engine.cohort.outcome import BuiltOutcome
from engine.cohort.wording import counted, quoted
from engine.data.dataset import Column
from engine.job import Job

FEW_EVENTS = 20
EVENTS_PER_CANDIDATE = 5
FALSE_ALARM = 0.01
# Shares of the outcome's variance: under the first, a link is too weak to matter however certain it is.
NOTICEABLE, NEARLY_ALL, ALL_BUT_ROUNDING = 0.05, 0.9, 0.998


def too_little_data(count: int, what: str, candidates: int) -> list[str]:
    if count >= max(FEW_EVENTS, EVENTS_PER_CANDIDATE * candidates):
        return []
    return [
        f"There are only {count:,} {what} for {counted(candidates, 'candidate predictor')}, "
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


def telling_categories(categories: Sequence[Column], outcome: BuiltOutcome, job: Job) -> list[str]:
    telling = []
    for column in categories:
        job.check()
        if _share_explained(column, outcome) >= NEARLY_ALL:
            telling.append(column.name)
    advice = "ignore any column that would not be known before the outcome is"
    return [f"The outcome can all but be read from {quoted(telling)}; {advice}."] if telling else []


def telling_markers(markers: Sequence[Column], outcome: BuiltOutcome, job: Job) -> list[str]:
    y, is_binary = outcome.y, outcome.family == "binomial"
    perfect, limits, gaps = np.zeros((3, len(markers)), bool)
    beyond_chance = chdtri(1, FALSE_ALARM / max(1, len(markers)))

    def tracks(values: Floats, used: Mask) -> Mask:
        share = _squared_correlation(values, used, y)
        return (share > NOTICEABLE) & (share * (used.sum(axis=1) - 1) > beyond_chance)

    for block in read_blocks(markers, outcome.selection.rows, job):
        known, missing = ~np.isnan(block.values), block.missing
        if is_binary:
            perfect[block.span] = _separates(block, y == 1)
        else:
            share = _squared_correlation(block.values, known, y)
            perfect[block.span] = (share > ALL_BUT_ROUNDING) & (known.sum(axis=1) > 3)
        if block.below.any():
            limits[block.span] = tracks(block.values, block.below & known)
        if missing.any():
            gaps[block.span] = tracks(missing.astype(np.float64), np.ones_like(missing))
    agreement = "The two groups are separated perfectly by" if is_binary else "The outcome is matched by"
    sentences = (
        (perfect, agreement + " {}; check that the outcome was not defined from the same measurement."),
        (
            limits,
            "The detection limits differ with the outcome for {}, which suggests separate plates. Cells "
            "below a limit all get one value, but other differences between plates may remain.",
        ),
        (gaps, "Whether a value is missing depends on the outcome for {}, so filled values can hint at it."),
    )
    return [
        sentence.format(quoted([markers[index].name for index in np.flatnonzero(flagged).tolist()]))
        for flagged, sentence in sentences
        if flagged.any()
    ]


def _share_explained(column: Column, outcome: BuiltOutcome) -> float:
    """Of the outcome's variance by the column's levels, net of chance; 0 where it could all be chance."""
    levels = levels_of(column, outcome.selection.rows)
    codes: Indices = levels.codes[levels.codes >= 0]
    y, groups = outcome.y[levels.codes >= 0], len(levels.labels)
    if not 1 < groups < len(y) or y.min() == y.max():
        return 0.0
    y = y - y.mean()
    share = float((np.bincount(codes, y) ** 2 / levels.counts).sum() / (y @ y))
    if chdtrc(groups - 1, (len(y) - 1) * share) > FALSE_ALARM:
        return 0.0
    return 1 - (1 - share) * (len(y) - 1) / (len(y) - groups)


def _separates(block: Block, is_event: Mask) -> Mask:
    values = np.where(block.below, -np.inf, np.where(block.above, np.inf, block.values))
    events, others = values.compress(is_event, axis=1), values.compress(~is_event, axis=1)
    higher = np.fmin.reduce(events, axis=1) > np.fmax.reduce(others, axis=1)
    return higher | (np.fmax.reduce(events, axis=1) < np.fmin.reduce(others, axis=1))


def _squared_correlation(values: Floats, used: Mask, y: Floats) -> Floats:
    """Of each line with y, over its used cells; NaN where either is constant."""
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        x, y = _centred(values, used), _centred(np.broadcast_to(y, values.shape), used)
        return np.vecdot(x, y) ** 2 / (np.vecdot(x, x) * np.vecdot(y, y))


def _centred(values: Floats, used: Mask) -> Floats:
    # Taking off one of the values first leaves a constant line exactly zero.
    first = np.take_along_axis(values, used.argmax(axis=1, keepdims=True), axis=1)
    shifted = np.where(used, values - first, 0)
    return (shifted - shifted.sum(axis=1, keepdims=True) / used.sum(axis=1, keepdims=True)) * used
