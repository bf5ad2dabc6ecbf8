"""The time by which the risk of an event is predicted, and the baseline hazard that gives that risk."""

import numpy as np

from engine.cohort.design import Ties
from engine.errors import Flag, Refusal
from engine.outcomes.kaplan_meier import ENTRY, EVENT, STRATUM, each_stratum, strata_of
from engine.outcomes.risk_sets import RiskSets, latest_first, status_at
from engine.outcomes.survival.target import Survival
from engine.runtime.arrays import Floats
from engine.text.wording import counted

FEWEST_ON_EACH_SIDE = 3
_YEARS = np.array([1, 2, 3, 5, 10, 15, 20])
_CUSTOMARY = {
    "days": [1, 3, 7, 14, 30, 90, 180, *365 * _YEARS],
    "weeks": [1, 2, 4, 8, 12, 26, *52 * _YEARS],
    "months": [1, 3, 6, *12 * _YEARS],
    "years": [0.25, 0.5, *_YEARS],
}


def choose_horizon(target: Survival, given: float | None) -> float:
    horizon = _default(target.y, target.unit) if given is None else given
    events, free = _sides(target.y, horizon)
    if min(events, free) < FEWEST_ON_EACH_SIDE:
        raise Refusal(
            f"A horizon of {horizon:g} leaves {counted(events, 'event')} up to it and {counted(free, 'row')} "
            f"followed beyond it, but a risk needs {FEWEST_ON_EACH_SIDE} of each",
            f"“{target.time}” runs from {target.times.min():g} to {target.times.max():g}, so ",
            *(["add rows"] if given is None else ["choose another", Flag("--horizon")]),
        )
    return float(horizon)


def log_baseline_hazards(target: Survival, eta: Floats, times: Floats) -> Floats:
    """Cumulative by each time, at a linear predictor of zero. A line for each stratum, and a last for all together."""
    y, strata = target.y, strata_of(target.y)
    pooled = _log_baseline(
        np.column_stack([y[:, :STRATUM], 0 * y[:, STRATUM:ENTRY], y[:, ENTRY:]]), eta, target.ties, times
    )
    if np.isinf(pooled).all():
        raise Refusal("No training row has an event by the horizon", "choose a later one", Flag("--horizon"))
    lines = np.tile(pooled, (len(target.stratum_labels) + 1, 1))
    for rows in each_stratum(y) if target.strata else ():
        own = _log_baseline(y[rows], eta[rows], target.ties, times)
        # No event yet is not no risk: half of one stands in.
        lines[strata[rows[0]]] = np.where(
            np.isinf(own), np.minimum(pooled, -np.logaddexp.reduce(eta[rows]) - np.log(2)), own
        )
    return lines


def _log_baseline(y: Floats, eta: Floats, ties: Ties, times: Floats) -> Floats:
    order = latest_first(y)
    sets = RiskSets(y[order], ties)
    reached = y[order][sets.events[::-1], 0].searchsorted(times, "right")
    return np.logaddexp.accumulate(np.append(-np.inf, -sets.log_over(eta[order])[::-1]))[reached]


def round_times(y: Floats, unit: str) -> Floats:
    """Times that a paper would name, each with enough events before it and rows followed beyond it."""
    powers = np.floor(np.log10(y[:, 0].max())) - np.arange(3)
    plain = [float(f"{multiple}e{power:.0f}") for power in powers for multiple in (1, 1.5, 2, 3, 4, 5, 6, 8)]
    return np.array([time for time in sorted(_CUSTOMARY.get(unit, plain)) if _has(y, time, 0, 0)], float)


def _default(y: Floats, unit: str) -> float:
    """The round time nearest to the median observed time, if it has a fair share on each side."""
    quantiles = np.unique(np.quantile(y[:, 0], np.arange(1, 20) / 20, method="lower"))
    for times in (round_times(y, unit), quantiles):
        if sound := [time for time in times.tolist() if _has(y, time, 0.25, 0.1)]:
            return min(sound, key=lambda time: abs(time - np.median(y[:, 0])))
    return float(np.sort(y[y[:, 1] == EVENT, 0])[FEWEST_ON_EACH_SIDE - 1])


def _sides(y: Floats, time: float) -> tuple[int, int]:
    """The events up to a time, and the rows that are followed beyond it."""
    has_event, is_free = status_at(y, time)
    return int(has_event.sum()), int(np.sum(is_free & (y[:, 0] >= time)))


def _has(y: Floats, time: float, share_of_events: float, share_of_rows: float) -> bool:
    events, free = _sides(y, time)
    return bool(
        events >= max(FEWEST_ON_EACH_SIDE, share_of_events * np.sum(y[:, 1] == EVENT))
        and free >= max(FEWEST_ON_EACH_SIDE, share_of_rows * len(y))
    )
