"""Every method on offer, and the sets of them that go together."""

from dataclasses import dataclass

from engine.errors import Refusal
from engine.methods.choice import MethodChoice
from engine.methods.elastic_net import ELASTIC_NET
from engine.methods.lasso import LASSO
from engine.methods.method import Method

METHODS = {method.id: method for method in (LASSO, ELASTIC_NET)}


@dataclass(frozen=True)
class Preset:
    name: str
    advice: str
    methods: tuple[MethodChoice, ...]


PRESETS: tuple[Preset, ...] = ()


def method_named(id: str) -> Method:
    if id not in METHODS:
        raise Refusal(f"There is no method “{id}”; choose from {', '.join(METHODS)}.")
    return METHODS[id]
