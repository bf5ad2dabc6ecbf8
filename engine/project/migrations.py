"""An older file brought up to date, a version at a time, while it is still plain JSON and arrays.

Nothing here may use a class or a constant of the engine, since those go on changing.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.runtime.job import Job

Stored = dict[str, Any]
Arrays = list[NDArray[Any]]

# With the value that means what version 1 did.
_NEW_IN_2: dict[str, Stored] = {
    "column": {"unit": "", "label": ""},
    "answer": {"is_suggested": False},
    "reading": {
        "keep_under_lod": False,
        "keep_blocks": None,
        "stack": [],
        "record_key": None,
        "intervals": [],
        "formulas": [],
    },
    "design": {
        "checked": {"mapping": []},
        "omitted": [],
        "quality": None,
        "holdout": None,
        "only": [],
        "comparators": [],
        "costs": {"mapping": []},
    },
    "plan": {"curves": False, "missing": "median", "divide_by": None, "median_quotient": False},
    "preprocessor": {"dilution": None, "imputer": None},
    "term": {"is_bend": False},
    "fit": {"sizes": []},
    "results": {"confidence": None, "external": None},
    "project": {"name": "Analysis 1", "others": [], "place": 0},
    "recipe": {
        "presentation": {
            "record": "presentation",
            "labels": {"mapping": []},
            "described": None,
            "subgroups": None,
            "figures": {"mapping": []},
            "figure_width": None,
            "recalibrate": False,
        }
    },
    "outcome": {
        "blank_is_reference": False,
        "time_if_missing": None,
        "competing": None,
        "competing_events": [],
        "strata": None,
        "entry": None,
        "matched": None,
        "classes": [],
        "log": False,
        "log_shift": 0.0,
    },
    "override": {"clip": None, "normalise": None, "bend": None},
    "validation-settings": {"sensitivity": 0.9},
    "cohort": {"decided": [], "held": None},
    "combat": {"follows_outcome": False, "weakest": None},
    "category": {"drawn": False},
    "sample": {"case_mix": None, "bends": None, "costs": None, "gaps": None, "imputations": 0},
    "held-out": {"aligned": None, "within": None},
}


def _from_1(old: Stored, arrays: Arrays) -> Stored:
    old = old | _NEW_IN_2.get(old["record"], {})
    match old["record"]:
        case "held-out":
            return _without(old, "cutoffs")
        case "performance":
            chance = 0.0 if old["headline"] == "r2" else 0.5
            return _without(old, "by_fold", "curves", "at_horizon") | {"chance": chance}
        case "model":
            baseline = _added(arrays, np.array([old["intercept"]], float))
            return _without(old, "intercept") | {"baseline": baseline}
        case "method-result" | "validated":
            return old | {"problem": re.sub(r" \(--[a-z]+\)", "", old["problem"])}
        case "cohort":
            target = _target_of_1(old)
            return _without(old, "y", "family", "outcome", "event", "reference") | {"target": target}
        case "results":
            places: dict[str, int] = {}
            groups = [places.setdefault(term["column"], len(places)) for term in old["preprocessor"]["terms"]]
            new = {"target": old["cohort"]["target"], "groups": _added(arrays, np.array(groups, np.intp))}
            return old | {"sample": _without(old["sample"], "all_y") | new}
        case "profile":
            return old | {"too_rare": _added(arrays, arrays[old["below_limit"]["array"]] > 0.9)}
        case "limits":
            return old | {"common": _added(arrays, np.full((len(arrays[old["lower"]["array"]]), 2), np.nan))}
        case "filling":
            return old | {"drawn": _added(arrays, np.zeros(len(arrays[old["value"]["array"]]), bool))}
        case "preprocessor":
            ends = {"low": -np.inf, "high": np.inf, "moved": 0}
            fences = {name: _added(arrays, np.full(len(old["markers"]), end)) for name, end in ends.items()}
            old = old | {"fences": {"record": "fences", **fences}}
            steps = ("limits", "logarithm", "combat", "fences", "filling", "splitting")
            return _without(old, *steps) | {"steps": [old[name] for name in steps if old[name] is not None]}
    return old


def _target_of_1(cohort: Stored) -> Stored:
    target, outcome = {"y": cohort["y"], "column": cohort["outcome"]}, cohort["design"]["outcome"]
    if cohort["family"] == "gaussian":
        return target | {"record": "continuous", "log_shift": None}
    target |= {"event": cohort["event"], "reference": cohort["reference"]}
    if cohort["family"] == "binomial":
        return target | {"record": "binary"}
    return target | {
        "record": "survival",
        "time": outcome["time"],
        "ties": outcome["ties"],
        "competing": [],
        "rivals": [],
        "strata": None,
        "stratum_labels": [],
        "entry": None,
    }


MIGRATIONS: list[Callable[[Stored, Arrays], Stored]] = [_from_1]
"""From each version to the next. Each is given every record, after the records inside it."""


def migrated(stored: Any, arrays: Arrays, version: int, job: Job) -> Any:
    """New arrays are added to `arrays`."""
    for migrate in MIGRATIONS[version - 1 :]:
        stored = _walked(stored, migrate, arrays, job)
    return stored


def _walked(stored: Any, migrate: Callable[[Stored, Arrays], Stored], arrays: Arrays, job: Job) -> Any:
    if isinstance(stored, list):
        return [_walked(item, migrate, arrays, job) for item in stored]
    if not isinstance(stored, dict):
        return stored
    job.check()
    stored = {name: _walked(value, migrate, arrays, job) for name, value in stored.items()}
    return migrate(stored, arrays) if "record" in stored else stored


def _without(record: Stored, *fields: str) -> Stored:
    return {name: value for name, value in record.items() if name not in fields}


def _added(arrays: Arrays, array: NDArray[Any]) -> Stored:
    arrays.append(array)
    return {"array": len(arrays) - 1}
