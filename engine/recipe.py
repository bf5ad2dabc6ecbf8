"""Every choice that the user made, and the seed. With the data, it fixes every number."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec

from engine.cohort.design import Design
from engine.cohort.target import Target
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.methods.choice import MethodChoice
from engine.preprocess.plan import Plan
from engine.presentation import Presentation
from engine.runtime.files import load_json, save_json
from engine.runtime.options import Option, Share
from engine.tuning.settings import FOLDS, REPEATS, Tuning

ThresholdRule = Literal["prevalence", "youden", "specificity", "sensitivity"]

LARGE_CLASS = 2000


# One for each field of Validation.
VALIDATION_OPTIONS = (
    Option(
        "enabled",
        "Validate",
        "Repeats the whole analysis without some subjects, and tests it on them. Switch it off only for a "
        "quick look: without it, nothing says how well the markers predict.",
        True,
    ),
    replace(
        FOLDS,
        label="Validation folds",
        advice="Each of so many parts is held out in turn. It is lowered for you where events are few.",
    ),
    replace(
        REPEATS,
        label="Validation repeats",
        advice="Raise it for steadier figures in a small study; lower it to save time in a large one.",
        default=None,
        automatic="By the study's size",
        start=3,
    ),
    Option(
        "horizon",
        "Horizon",
        "For a time to event: risks are of an event by this time, in the units of the time column. Choose "
        "one that matters in care and that many subjects were followed beyond.",
        None,
        low=0.001,
        high=999_999,
        automatic="Near the median time",
    ),
    Option(
        "threshold",
        "Call a result positive from",
        "All but the first are chosen on held-out predictions, and so need the validation.",
        "prevalence",
        choices=(
            ("prevalence", "A risk equal to the overall risk"),
            ("youden", "The best sensitivity plus specificity (Youden)"),
            ("specificity", "The risk that gives the fixed specificity"),
            ("sensitivity", "The risk that gives the fixed sensitivity"),
        ),
    ),
    Share(
        "specificity",
        "Fixed specificity",
        "For a threshold that is to rule the event in. Raise it for a screening test.",
        0.9,
        low=0.5,
        high=0.999,
    ),
    Share(
        "sensitivity",
        "Fixed sensitivity",
        "For a threshold that is to rule the event out.",
        0.9,
        low=0.5,
        high=0.999,
    ),
    Share(
        "prevalence",
        "Target prevalence",
        "For a case-control study: the share with the event where the test will be used, such as 5%. "
        "Risks, predictive values and the decision curve are adjusted to it.",
        None,
        low=0.0001,
        high=0.99,
        automatic="As in the study",
        start=0.05,
    ),
    Option(
        "trees",
        "Check with bagged trees",
        "Tests each panel in a model that assumes no straight lines. It adds a few seconds.",
        False,
    ),
)


def validation_options(settings: Sequence[str]) -> tuple[Option, ...]:
    """Those that mean something for an outcome with these `Target.settings`."""
    names = ("enabled", "folds", "repeats", *settings)
    return tuple(each for each in VALIDATION_OPTIONS if each.name in names)


class Validation(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    enabled: bool = True
    folds: int = 10
    repeats: int | None = None
    horizon: float | None = None
    threshold: ThresholdRule = "prevalence"
    specificity: float = 0.9
    sensitivity: float = 0.9
    prevalence: float | None = None
    trees: bool = False

    def __post_init__(self) -> None:
        for option in VALIDATION_OPTIONS:
            option.checked(getattr(self, option.name))


class Recipe(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    reading: Reading = Reading()
    design: Design = Design()
    preprocessing: Plan = Plan()
    methods: tuple[MethodChoice, ...] = (MethodChoice("lasso"),)
    """The first is the primary method."""
    tuning: Tuning = Tuning()
    validation: Validation = Validation()
    seed: int = 0
    presentation: Presentation = Presentation()

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise Refusal("The seed must be a whole number, 0 or more.")

    def fits_as(self, other: "Recipe") -> bool:
        """Whether they differ at most in how results are shown."""
        return msgspec.structs.replace(self, presentation=other.presentation) == other


def save_recipe(recipe: Recipe, path: Path) -> None:
    save_json(recipe, path)


def load_recipe(path: Path) -> Recipe:
    return load_json(path, Recipe, "recipe")


def validation_repeats(recipe: Recipe, target: Target) -> int:
    """Two show how far the models disagree, and in a large study that is all that repeats are for."""
    smallest = min(len(target.y) // 2, *(int(rows.sum()) for rows in target.classes))
    return recipe.validation.repeats or (2 if smallest >= LARGE_CLASS else 3)


def grows_trees(recipe: Recipe, target: Target) -> bool:
    return recipe.validation.trees and "trees" in target.settings
