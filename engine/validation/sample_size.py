"""The subjects that Riley's criteria ask for, where no earlier study says how well a model will predict."""

import math
from bisect import bisect_left

REFERENCE = (
    "Riley RD, Ensor J, Snell KIE, et al. Calculating the sample size required for developing a clinical prediction "
    "model. BMJ 2020;368:m441."
)
EXPLAINED, _SHRINKAGE, _OPTIMISM, _MARGIN = 0.15, 0.9, 0.05, 0.05
_SHRUNK, _HONEST = "Effects need shrinking by at most 10%", "The apparent R² is at most 0.05 too high"
_PRECISE = "The overall risk is known to within 5 percentage points"


def for_likelihood(parameters: int, null: float) -> dict[str, int]:
    """`null` is the log-likelihood per subject of a model without predictors."""
    most = -math.expm1(2 * null)
    r2 = EXPLAINED * most

    def needed(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-r2 / shrinkage)))

    return {_SHRUNK: needed(_SHRINKAGE), _HONEST: needed(r2 / (r2 + _OPTIMISM * most))}


def for_risk(parameters: int, share: float) -> dict[str, int]:
    null = share * math.log(share) + (1 - share) * math.log1p(-share)
    precise = math.ceil((1.96 / _MARGIN) ** 2 * share * (1 - share))
    return for_likelihood(parameters, null) | {_PRECISE: precise}


def for_time_to_event(parameters: int, share: float, follow_up: float, horizon: float) -> dict[str, int]:
    """From the share with the event and the mean follow-up, as if the hazard were constant."""
    by_horizon = share * horizon / follow_up
    precise = math.ceil((1.96 / _MARGIN * by_horizon * math.exp(-by_horizon)) ** 2 / share)
    return for_likelihood(parameters, share * (math.log(share) - 1)) | {_PRECISE: precise}


def for_mean(variation: float) -> dict[str, int]:
    """`variation` is the outcome's standard deviation over its mean."""
    return {
        "The mean outcome is known to within 10%": math.ceil((1.96 * variation / 0.1) ** 2 * (1 - EXPLAINED))
    }


def for_amount(parameters: int) -> dict[str, int]:
    def shrinkage(n: int) -> float:
        return 1 + (parameters - 2) / (
            n * math.log(1 - (EXPLAINED * (n - parameters - 1) + parameters) / (n - 1))
        )

    return {
        _SHRUNK: bisect_left(range(10**9), _SHRINKAGE, parameters + 2, key=shrinkage)
        if shrinkage(parameters + 2) < _SHRINKAGE
        else parameters + 2,
        _HONEST: math.ceil(1 + parameters * (1 - EXPLAINED) / _OPTIMISM - 1e-9),
        "The errors' standard deviation is known to within 10%": 234 + parameters,
    }
