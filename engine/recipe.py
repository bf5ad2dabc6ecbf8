"""Every choice that the user made, and the seed. With the data, it fixes every number."""

from typing import Annotated

import msgspec

from engine.cohort.design import Design
from engine.data.reading import Reading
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
    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
