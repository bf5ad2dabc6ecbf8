"""Whether the cases came with controls of their own."""

from collections.abc import Iterator

import numpy as np
from scipy.special import gammaln

from engine.check.finding import Finding, Reply, setting_outcome
from engine.cohort.design import Design, Outcome
from engine.cohort.target import BuiltOutcome
from engine.cohort.vocabulary import names_subject
from engine.data.dataset import Dataset
from engine.outcomes.event_questions import EventQuestions
from engine.runtime.arrays import Floats

_AT_EACH_EDGE, _NEARLY_ALL, _LOG_CHANCE = 50, 0.85, np.log(1e-4)


class BinaryQuestions(EventQuestions):
    def once_built(
        self, dataset: Dataset, design: Design, outcome: Outcome, built: BuiltOutcome
    ) -> Iterator[list[Finding]]:
        for column in (*dataset.columns[:_AT_EACH_EDGE], *dataset.columns[_AT_EACH_EDGE:][-_AT_EACH_EDGE:]):
            # A person's own samples, before and after, stay together already.
            if column.name in design.roles or column.name in outcome.columns or names_subject(column.name):
                continue
            if sets := _sets_of_one_case(column.values[built.selection.rows], built.target.y):
                evidence = (
                    f"{sets:,} of its values each have one case and at least one control. Cases that were matched "
                    "must be compared with their own controls, or the effects come out wrong."
                )
                replies = (
                    Reply("matched", "Yes: compare within the sets", setting_outcome(matched=column.name)),
                    Reply("keep", "No: the study is not matched"),
                )
                yield [Finding("matched", (column.name,), "Does {} name matched sets?", evidence, replies)]


def _sets_of_one_case(values: Floats, y: Floats) -> int:
    """How many there are, if nearly every case is in one and chance would not make it so."""
    if (values > np.floor(values)).any():
        return 0
    known = ~np.isnan(values)
    codes = np.unique(values[known], return_inverse=True)[1]
    sizes, share = np.bincount(codes), y.mean()
    is_set = (np.bincount(codes, y[known]) == 1) & (sizes > 1)
    if (count := int(is_set.sum())) < _NEARLY_ALL * max(y.sum(), np.count_nonzero(sizes > 1)):
        return 0
    each = np.log(sizes[is_set] * share) + (sizes[is_set] - 1) * np.log1p(-share)
    ways = (
        gammaln((shared := np.count_nonzero(sizes > 1)) + 1)
        - gammaln(count + 1)
        - gammaln(shared - count + 1)
    )
    return count if each.sum() + ways < _LOG_CHANCE else 0


PART = BinaryQuestions
