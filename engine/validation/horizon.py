"""The time by which the risk of an event is predicted, and the baseline hazard that gives that risk."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats, Mask
from engine.cohort.cohort import Cohort
from engine.cohort.vocabulary import time_unit
from engine.comparison.kaplan_meier import still_followed
from engine.errors import Refusal
from engine.solver.families import Cox
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.validation.preparation import fitted_values
from engine.wording import counted

FEWEST_ON_EACH_SIDE = 3
_YEARS = np.array([1, 2, 3, 5, 10, 15, 20])
_CUSTOMARY = {
    "days": [1, 3, 7, 14, 30, 90, 180, *365 * _YEARS],
    "weeks": [1, 2, 4, 8, 12, 26, *52 * _YEARS],
    "months": [1, 3, 6, *12 * _YEARS],
    "years": [0.25, 0.5, *_YEARS],
}


def status_at(y: Floats, horizon: float) -> tuple[Mask, Mask]:
    """Who has had the event, and who is known to be free of it. One censored just then is free of it."""
    has_event = (y[:, 0] <= horizon) & (y[:, 1] == 1)
    return has_event, (y[:, 0] >= horizon) & ~has_event


def censoring_weights(y: Floats, horizon: float) -> Floats:
    """Rows whose status at the horizon is known stand in for those censored before it (Uno et al. 2007)."""
    has_event, is_free = status_at(y, horizon)
    return (has_event | is_free) / still_followed(y).just_before(np.minimum(y[:, 0], horizon))


def choose_horizon(cohort: Cohort, given: float | None) -> float:
    """NaN unless the outcome is a time to event."""
    if cohort.family != "cox":
        return np.nan
    horizon = _default(cohort.y, time_unit(cohort.time or "")) if given is None else given
    events, free = (int(side.sum()) for side in status_at(cohort.y, horizon))
    if min(events, free) < FEWEST_ON_EACH_SIDE:
        times = cohort.y[:, 0]
        way_out = "add rows" if given is None else "choose another (--horizon)"
        raise Refusal(
            f"A horizon of {horizon:g} leaves {counted(events, 'event')} up to it and {counted(free, 'row')} "
            f"followed beyond it, but a risk needs {FEWEST_ON_EACH_SIDE} of each; “{cohort.time}” runs from "
            f"{times.min():g} to {times.max():g}, so {way_out}."
        )
    return float(horizon)


def at_horizon(model: Model, training: Sample, horizon: float) -> Model:
    """A Cox model takes its baseline as an intercept, and then predicts the log cumulative hazard."""
    if not isinstance(model.family, Cox):
        return model
    return replace(model, intercept=float(intercepts(model, training, np.array([horizon]))[0]))


def intercepts(model: Model, training: Sample, times: Floats) -> Floats:
    """The log of a Cox model's baseline cumulative hazard by each time."""
    assert isinstance(model.family, Cox)
    eta = fitted_values(replace(model, intercept=0.0), training)
    steps, logs = model.family.log_baseline_hazard(training.y, eta)
    if times.min() < steps[0]:
        raise Refusal("No training row has an event by the horizon; choose a later one (--horizon).")
    return logs[steps.searchsorted(times, "right") - 1]


def risk_from(log_hazard: Floats) -> Floats:
    return -np.expm1(-np.exp(np.minimum(log_hazard, 700)))


def round_times(y: Floats, unit: str) -> Floats:
    """Times that a paper would name, each with enough events before it and rows followed beyond it."""
    powers = np.floor(np.log10(y[:, 0].max())) - np.arange(3)
    plain = [float(f"{multiple}e{power:.0f}") for power in powers for multiple in (1, 1.5, 2, 3, 4, 5, 6, 8)]
    return np.array([time for time in sorted(_CUSTOMARY.get(unit, plain)) if _has(y, time, 0, 0)], float)


def _default(y: Floats, unit: str) -> float:
    """The round time nearest to the median observed time, if it has a fair share on each side."""
    for times in (
        round_times(y, unit),
        np.unique(np.quantile(y[:, 0], np.arange(1, 20) / 20, method="lower")),
    ):
        if sound := [time for time in times.tolist() if _has(y, time, 0.25, 0.1)]:
            return min(sound, key=lambda time: abs(time - np.median(y[:, 0])))
    return float(np.sort(y[y[:, 1] == 1, 0])[FEWEST_ON_EACH_SIDE - 1])


def _has(y: Floats, time: float, share_of_events: float, share_of_rows: float) -> bool:
    events, free = (side.sum() for side in status_at(y, time))
    return bool(
        events >= max(FEWEST_ON_EACH_SIDE, share_of_events * y[:, 1].sum())
        and free >= max(FEWEST_ON_EACH_SIDE, share_of_rows * len(y))
    )
