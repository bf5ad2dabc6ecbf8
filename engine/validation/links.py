"""How each family's prediction follows from the linear predictor, LP."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from engine.arrays import Floats
from engine.validation.horizon import risk_from


@dataclass(frozen=True)
class Link:
    mean: Callable[[Floats], Floats]
    linear: Callable[[float], float]
    """The inverse of `mean`."""
    formula: str
    spreadsheet: str
    """With {0} for the cell that holds LP."""
    is_probability: bool


def unlogging(shift: float) -> Link:
    """For an outcome that was analysed as log2 of its value plus `shift`."""
    less = f" − {shift:.15g}" * bool(shift)
    return Link(
        lambda eta: np.exp2(eta) - shift,
        lambda value: float(np.log2(max(value + shift, 1e-300))),
        f"2^LP{less}",
        f"2^{{0}}{less.replace(' − ', '-')}",
        False,
    )


LINKS = {
    "binomial": Link(expit, logit, "1 / (1 + exp(−LP))", "1/(1+EXP(-MAX({0},-700)))", True),
    "gaussian": Link(np.asarray, float, "LP", "{0}", False),
    "cox": Link(
        risk_from,
        lambda risk: np.log(-np.log1p(-risk)),
        "1 − exp(−exp(LP))",
        "1-EXP(-EXP(MAX(MIN({0},6),-700)))",
        True,
    ),
}
