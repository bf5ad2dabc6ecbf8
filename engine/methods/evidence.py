"""What methods show for their choice, besides a path and its cross-validation."""

from dataclasses import dataclass

from engine.runtime.arrays import Floats, Indices
from engine.solver.model import Model


@dataclass(frozen=True, eq=False)
class TuningGrid:
    """The best cross-validated error at each setting of the penalty's other parameters."""

    parameters: tuple[str, ...]
    settings: Floats
    """One row per setting, one column per parameter."""
    errors: Floats
    selected: Indices
    best: int
    error_label: str


@dataclass(frozen=True, eq=False)
class Frequencies:
    shares: Floats
    """For each variable, the share of the resamples so far that selected it."""
    resamples: int
    threshold: float


@dataclass(frozen=True, eq=False)
class RankedScores:
    scores: Floats
    """For each variable, the mean over the rounds so far."""
    kept: Indices
    """For each variable, in how many rounds it was above the breakpoint."""
    rounds: int


@dataclass(frozen=True, eq=False)
class StabilityPaths:
    variables: Indices
    shares: Floats
    """Row k: how often each of `variables` was among the first k + 1 to enter."""
    threshold: float


@dataclass(frozen=True, eq=False)
class Steps:
    variables: Indices
    added: Indices
    """For each step, 1 if its variable was added and 0 if it was removed."""
    criterion: Floats
    """The AIC at the start, and after each step."""


@dataclass(frozen=True, eq=False)
class Agreement:
    """Each corrected marker's error."""

    variables: Indices
    pairs: Indices
    bias: Floats
    """The mean of the first measurement minus the second; NaN where there is no second."""
    spread: Floats
    """The standard deviation of that difference."""
    slope: Floats
    """What the marker was divided by to bring it to its gold standard's scale."""
    variance: Floats
    reliability: Floats
    uncorrected: Model | None
    """The plain lasso on the markers as they were measured."""


@dataclass(frozen=True, eq=False)
class Confidence:
    """From the spike-and-slab model. A marker is named by its first variable."""

    probabilities: Floats
    """For each variable, that its marker belongs in the model; 1 for an always-included one."""
    sweeps: int
    empty_share: float
    """Of the sweeps, those whose model held no marker."""
    rate: float
    confirmed: Indices
    """The longest list, from the surest down, whose expected share of false markers is within `rate`."""
    interchangeable: tuple[Indices, ...] = ()
    """Sets of correlated markers, of which at least one all but surely belongs."""
    intervals: Floats | None = None
    """Each coefficient's low and high end, over the models that were sampled."""


@dataclass(frozen=True, eq=False)
class WaldTests:
    """Of a model that was specified beforehand. NaN for a variable that it could not take."""

    intervals: Floats
    p: Floats


Evidence = (
    TuningGrid | Frequencies | RankedScores | StabilityPaths | Steps | Agreement | Confidence | WaldTests
)
