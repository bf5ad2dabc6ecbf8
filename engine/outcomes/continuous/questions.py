"""The scale of a continuous outcome, slips in it, and the columns that it was computed from."""

from collections.abc import Iterator

import numpy as np

from engine.check.afterwards import Suspicion, correlation, likeliest_pairs, telling
from engine.check.finding import Finding, Reply, keeping_rows, setting_outcome
from engine.check.outcome import OutcomeQuestions
from engine.check.survey import Survey
from engine.cohort.blocks import at_limits, midranks
from engine.cohort.design import Design, Group, Outcome
from engine.cohort.levels import MOST_CODES
from engine.cohort.target import BuiltOutcome
from engine.data.dataset import Column, Dataset
from engine.preprocess.summaries import core_range, skewness
from engine.runtime.arrays import Floats
from engine.text.numbers import rounded
from engine.text.wording import counted, listed, quoted

_SKEWED = 1.5
# In widths of the others' range.
_FAR = 2.0


class ContinuousQuestions(OutcomeQuestions):
    def once_built(
        self, dataset: Dataset, design: Design, outcome: Outcome, built: BuiltOutcome
    ) -> Iterator[list[Finding]]:
        column = dataset.column(outcome.column)
        if len(np.unique(built.target.y)) > MOST_CODES:
            yield [] if outcome.log else _skewed(column, built.target.y)
            yield _far_values(column, built)

    def known_afterwards(self, survey: Survey) -> list[Suspicion]:
        y = survey.observed
        found = telling(survey, *correlation(survey.ranks, midranks(y[None])[0]), 0.5)
        for pair in likeliest_pairs(survey, y, found):
            values = survey.values[list(pair)]
            is_known = ~np.isnan(values).any(axis=0)
            design = np.vstack([values[:, is_known], np.ones(is_known.sum())]).T
            slopes, alone = np.linalg.lstsq(design, y[is_known])[0], correlation(values, y)[0].max()
            residuals = y[is_known] - design @ slopes
            if is_known.sum() > 15 and alone < 0.95 and residuals.var() < 0.02 * y[is_known].var():
                both = quoted([survey.columns[at].name for at in pair])
                evidence = f"{both} together all but give the outcome."
                found.append(Suspicion(pair[int(slopes[:2].argmax())], evidence))
        return found


def _skewed(column: Column, y: Floats) -> list[Finding]:
    ordered = np.sort(y)
    if ordered[0] < 0 or ordered[len(y) // 4] == 0:
        return []
    shift = float(ordered[ordered > 0][0]) * (ordered[0] == 0)
    logs = np.log2(ordered + shift)
    # A slip or two must not pass for a long tail.
    is_usual = ~_is_far(logs, 1.0)
    before, after = skewness(np.array([ordered[is_usual], logs[is_usual]]))
    if not (before > _SKEWED and abs(after) < before / 2):
        return []
    evidence = (
        f"Half of its values are under {rounded(np.median(y))}, and the largest is {rounded(ordered[-1])} (skewness "
        f"{before:.1f}, and {after:z.1f} as a log). As it is, a few rows would decide the model."
    )
    as_log = Reply("log", "Analyse its log", setting_outcome(log=True, log_shift=shift))
    replies = as_log, Reply("keep", "Keep it as it is")
    return [Finding("skewed", (column.name,), "Should {} be analysed on a log scale?", evidence, replies)]


def _far_values(column: Column, built: BuiltOutcome) -> list[Finding]:
    if not (is_far := _is_far(built.target.y, _FAR)).any():
        return []
    values = at_limits(column)[built.selection.rows]
    far, rest = values[is_far], values[~is_far]
    under, over = far[far < rest.min()], far[far > rest.max()]
    low, high = float(rest.min()) if len(under) else None, float(over.min()) if len(over) else None
    places = zip(far, built.selection.rows[is_far], strict=True)
    cells = listed([f"{rounded(value)} in data row {row + 1:,}" for value, row in places], 3)
    evidence = f"It is {cells}, while all others lie from {rounded(rest.min())} to {rounded(rest.max())}."
    omit = Reply("omit", f"Leave out {counted(len(far), 'row')}", keeping_rows(Group(low=low, high=high)))
    replies = omit, Reply("keep", "It is right")
    return [Finding("far", (column.name,), "Is there a slip in {}?", evidence, replies)]


def _is_far(values: Floats, widths: float) -> np.ndarray:
    (low,), (high,) = core_range(np.sort(values)[None])
    return (high > low) & ((values < low - widths * (high - low)) | (values > high + widths * (high - low)))


PART = ContinuousQuestions
