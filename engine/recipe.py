"""Every choice that the user made, and the seed. With the data, it fixes every number."""

from pathlib import Path

import msgspec

from engine.cohort.design import Design
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.files import written_whole
from engine.methods.choice import MethodChoice
from engine.preprocess.plan import Plan
from engine.tuning.settings import Tuning


class Recipe(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    reading: Reading = Reading()
    design: Design = Design()
    preprocessing: Plan = Plan()
    methods: tuple[MethodChoice, ...] = (MethodChoice("lasso"),)
    """The first is the primary method."""
    tuning: Tuning = Tuning()
    seed: int = 0

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise Refusal("The seed must be a whole number, 0 or more.")


def save_recipe(recipe: Recipe, path: Path) -> None:
    with written_whole(path) as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(recipe)))


def load_recipe(path: Path) -> Recipe:
    try:
        return msgspec.json.decode(path.read_text("utf-8-sig"), type=Recipe)
    except OSError as error:
        raise Refusal(f"The recipe “{path}” cannot be opened: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise Refusal(f"“{path}” is not a recipe that Lariat can use: {error}.") from None
