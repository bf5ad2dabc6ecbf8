"""The records that a project file may hold, under the names by which it knows them.

Files outlive releases, so these names and each record's fields are a promise:

- A class may be renamed or moved freely. Its name here never changes.
- A renamed attribute keeps its stored name: `field(metadata={"stored_as": ...})` in a dataclass, and
  `msgspec.field(name=...)` in a struct.
- A field goes only if other stored fields give what it held. List it in `RETIRED`.
- A new field needs a default that means what was done before it existed. Raise `archive.VERSION` with it.

tests/engine/project/version-1.txt lists what version 1 stores, and the tests hold the code to it.
"""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

from engine import recipe, results
from engine.cohort import cohort, design, roles
from engine.cohort.target import kinds
from engine.comparison import characteristics, describe, table_one, univariable
from engine.data import dataset, reading
from engine.methods import choice, evidence, fit
from engine.preprocess import (
    categories,
    combat,
    fences,
    filling,
    limits,
    logarithm,
    plan,
    preprocessor,
    splitting,
)
from engine.project.project import Project
from engine.solver import model, sample
from engine.tuning import curve, settings
from engine.validation import performance, record

RECORDS: dict[str, type] = {
    "project": Project,
    # The data
    "dataset": dataset.Dataset,
    "column": dataset.Column,
    "question": dataset.Question,
    "answer": dataset.Answer,
    # The recipe
    "recipe": recipe.Recipe,
    "reading": reading.Reading,
    "pivot": reading.Pivot,
    "join": reading.Join,
    "part": reading.Part,
    "interval": reading.Interval,
    "design": design.Design,
    "outcome": design.Outcome,
    "group": design.Group,
    "row-filter": design.RowFilter,
    "plan": plan.Plan,
    "override": plan.Override,
    "method-choice": choice.MethodChoice,
    "tuning": settings.Tuning,
    "validation-settings": recipe.Validation,
    # The cohort and its preprocessing
    "results": results.Results,
    "cohort": cohort.Cohort,
    **kinds(),
    "column-role": roles.ColumnRole,
    "preprocessor": preprocessor.Preprocessor,
    "term": preprocessor.Term,
    "profile": preprocessor.Profile,
    "gold": preprocessor.Gold,
    "limits": limits.Limits,
    "logarithm": logarithm.Logarithm,
    "combat": combat.Combat,
    "fences": fences.Fences,
    "filling": filling.Filling,
    "splitting": splitting.Splitting,
    "category": categories.Category,
    "sample": sample.Sample,
    "remeasured": sample.Remeasured,
    # The fits
    "method-result": results.MethodResult,
    "fit": fit.Fit,
    "model": model.Model,
    "calibration": model.Calibration,
    "path": model.Path,
    "cross-validation": curve.CrossValidation,
    "tuning-grid": evidence.TuningGrid,
    "frequencies": evidence.Frequencies,
    "ranked-scores": evidence.RankedScores,
    "stability-paths": evidence.StabilityPaths,
    "steps": evidence.Steps,
    "agreement": evidence.Agreement,
    # Each marker on its own
    "descriptives": describe.Descriptives,
    "univariable": univariable.Univariable,
    "table-one": table_one.TableOne,
    "characteristic": characteristics.Characteristic,
    # Validation
    "nested-validation": record.NestedValidation,
    "validated": record.Validated,
    "held-out": record.HeldOut,
    "tree-check": record.TreeCheck,
    "performance": performance.Performance,
    "estimate": performance.Estimate,
    "groups": performance.Groups,
}

RETIRED = {"held-out.cutoffs", "performance.by_fold", "performance.curves", "performance.at_horizon"}
"""Fields of version 1 that are not read, since all that they showed is drawn from the held-out predictions."""

SHARED = (dataset.Dataset, dataset.Column)
"""Stored once however often they are referred to, and one object again when opened."""


class StoredField(NamedTuple):
    attribute: str
    type: Any
    has_default: bool


@cache
def fields_of(kind: Any) -> dict[str, StoredField]:
    """By stored name."""
    types = get_type_hints(kind)
    if issubclass(kind, msgspec.Struct):
        named = [(f.encode_name, f.name, not f.required) for f in msgspec.structs.fields(kind)]
    else:
        nothing = dataclasses.MISSING
        named = [
            (f.metadata.get("stored_as", f.name), f.name, not (f.default is f.default_factory is nothing))
            for f in dataclasses.fields(kind)
        ]
    return {stored: StoredField(name, types[name], has_default) for stored, name, has_default in named}


@cache
def fits(annotation: Any) -> Callable[[Any], bool]:
    """The test of whether a decoded value is of the declared type."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Any:
        return lambda value: True
    if origin is Literal:
        return lambda value: value in arguments
    if origin in (Union, UnionType):
        options = [fits(argument) for argument in arguments]
        return lambda value: any(option(value) for option in options)
    if origin in (dict, Mapping):
        key, item = map(fits, arguments)
        return lambda value: (
            isinstance(value, dict) and all(map(key, value)) and all(map(item, value.values()))
        )
    if origin is Sequence or (origin is tuple and arguments[-1] is Ellipsis):
        each = fits(arguments[0])
        return lambda value: isinstance(value, tuple) and all(map(each, value))
    if origin is tuple:
        parts = [fits(argument) for argument in arguments]
        return lambda value: isinstance(value, tuple) and all(p(v) for p, v in zip(parts, value, strict=True))
    # Anything else with parameters is one of numpy's names for an array.
    accepted = np.ndarray if arguments else (int, float) if origin is float else origin
    return lambda value: isinstance(value, accepted)
