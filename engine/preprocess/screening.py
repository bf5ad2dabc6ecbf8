"""Predictors that hold too little are dropped."""

from engine.cohort.roles import MOST_MISSING

MOST_BELOW_LIMIT = 0.9
FEWEST_DETECTED = 5


def shortcoming(distinct: int, missing: float, is_too_rare: bool = False, is_divisor: bool = False) -> str:
    """Why the rule would drop a predictor; empty where it would not."""
    if is_divisor:
        return "the others are divided by it"
    if distinct == 0:
        return "no measured values"
    if missing > MOST_MISSING:
        return f"over {MOST_MISSING:.0%} missing"
    if is_too_rare:
        return f"over {MOST_BELOW_LIMIT:.0%} below the limit"
    return "constant" if distinct == 1 else ""


def is_kept(distinct: int, shortcoming: str, forced: bool, choice: bool | None) -> bool:
    """Nothing can be estimated for a constant, whoever asks for it."""
    return distinct > 1 and (forced or not shortcoming if choice is None else choice)
