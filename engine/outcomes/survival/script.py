"""Cox regression in R."""

from engine.export.script import FitsInR
from engine.outcomes.risk_set_script import cox_fits
from engine.outcomes.survival.target import Survival


def survival_fits(target: Survival) -> FitsInR | None:
    """None for competing risks, whose weights `coxph` does not make."""
    return None if target.rivals else cox_fits(target.y, target.ties)


PART = survival_fits
