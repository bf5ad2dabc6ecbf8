"""What a study compares: the methods of an analysis, and the forms of them that the papers set side by side."""

from dataclasses import dataclass, field

from engine.errors import Refusal
from engine.methods.catalogue import METHODS
from engine.methods.method import Method
from engine.runtime.options import Value


@dataclass(frozen=True, eq=False)
class Arm:
    id: str
    name: str
    advice: str
    colour: str
    method: Method
    options: dict[str, Value] = field(default_factory=dict)


def _second_order(id: str, colour: str) -> Arm:
    method, advice = METHODS[id], "With the order of the weights fixed at 2."
    return Arm(f"{id}-gamma2", f"{method.name}, γ = 2", advice, colour, method, {"gamma": 2})


ARMS = {
    arm.id: arm
    for arm in (
        *(Arm(method.id, method.name, method.advice, method.colour, method) for method in METHODS.values()),
        Arm(
            "substitution",
            "Substitution alone",
            "The lasso with the gold standard put in where it was measured, and no correction.",
            "muted",
            METHODS["corrected-lasso"],
            {"correct": False},
        ),
        _second_order("adaptive-lasso", "muted"),
        _second_order("adaptive-elastic-net", "ink"),
    )
}


def arms_for(paper: str | None) -> list[Arm]:
    """Those worth offering with this paper's designs. Only one paper's have a gold standard."""

    def belongs(arm: Arm) -> bool:
        if arm.method.needs_remeasured:
            return paper == "vasquez2019"
        return not arm.options or paper == "araveeporn2021"

    return list(filter(belongs, ARMS.values()))


def arm_named(id: str) -> Arm:
    if id not in ARMS:
        raise Refusal(f"There is no method “{id}”; choose from {', '.join(ARMS)}.")
    return ARMS[id]
