"""The value."""

from dataclasses import dataclass

from scipy.special import expit, logit

from engine.cohort.association import level_means
from engine.cohort.target import BuiltOutcome, Link, Target


@dataclass(frozen=True, eq=False)
class Share(Target):
    name = "share"
    link = Link(expit, logit, "1 / (1 + exp(−LP))", "1/(1+EXP(-{0}))", False)
    summary = brief = "a share"

    @classmethod
    def build(cls, dataset, column, selection, outcome):
        return BuiltOutcome(selection, cls(column.values[selection.rows], column.name))

    def case_mix(self, batches):
        return logit(level_means(batches, self.y))


PART = Share
