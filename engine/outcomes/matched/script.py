"""Conditional logistic regression in R, as a Cox model of one event in each stratum."""

from engine.export.script import FitsInR
from engine.outcomes.matched.target import MatchedSets
from engine.outcomes.risk_set_script import cox_fits


def matched_fits(target: MatchedSets) -> FitsInR:
    return cox_fits(target.y, "breslow")


PART = matched_fits
