"""The names of the groups of low, middle and high predicted risk."""

from engine.cohort.target import Target
from engine.runtime.arrays import Floats
from engine.text.numbers import percent

_LOW, _HIGH = ("Low risk", "accent"), ("High risk", "contrast")
# By the number of limits.
GROUPS = ((("Everyone", "muted"),), (_LOW, _HIGH), (_LOW, ("Middle risk", "muted"), _HIGH))


def group_names(limits: Floats) -> list[str]:
    return [name for name, _ in GROUPS[len(limits)]]


def limits_sentence(target: Target, horizon: float, limits: Floats) -> str:
    if not len(limits):
        return "The model gives everyone the same risk, so there are no groups."
    first, *last = map(percent, target.link.mean(limits))
    begins = f"{group_names(limits)[1]} begins at a predicted risk of {first} by {target.moment(horizon)}"
    return f"{begins}, and high risk at {last[0]}." if last else f"{begins}."
