"""Every method on offer, and the sets of them that go together."""

from dataclasses import dataclass

from engine.errors import Refusal
from engine.methods.adaptive_elastic_net import ADAPTIVE_ELASTIC_NET
from engine.methods.adaptive_lasso import ADAPTIVE_LASSO
from engine.methods.bolasso import BOLASSO
from engine.methods.bootstrap_ranking import BOOTSTRAP_RANKING
from engine.methods.choice import MethodChoice
from engine.methods.corrected_lasso import CORRECTED_LASSO
from engine.methods.elastic_net import ELASTIC_NET
from engine.methods.iterated_lasso import ITERATED_LASSO
from engine.methods.lasso import LASSO
from engine.methods.method import Method
from engine.methods.stability_selection import STABILITY_SELECTION
from engine.methods.stepwise import STEPWISE
from engine.methods.weighted_fusion import WEIGHTED_FUSION

METHODS = {
    method.id: method
    for method in (
        LASSO,
        ELASTIC_NET,
        ADAPTIVE_LASSO,
        ADAPTIVE_ELASTIC_NET,
        ITERATED_LASSO,
        BOLASSO,
        BOOTSTRAP_RANKING,
        STABILITY_SELECTION,
        WEIGHTED_FUSION,
        STEPWISE,
        CORRECTED_LASSO,
    )
}


@dataclass(frozen=True)
class MethodSet:
    name: str
    advice: str
    methods: tuple[MethodChoice, ...]


def _preset(name: str, advice: str, *methods: Method) -> MethodSet:
    return MethodSet(name, advice, tuple(MethodChoice(method.id) for method in methods))


PRESETS = (
    _preset("Lasso only", "The quickest way to a first panel.", LASSO),
    _preset(
        "Vasquez 2016",
        "Six methods for a serum panel, and what they agree on.",
        LASSO,
        ADAPTIVE_LASSO,
        ELASTIC_NET,
        ITERATED_LASSO,
        BOLASSO,
        WEIGHTED_FUSION,
    ),
    _preset(
        "Guo 2015",
        "Methods that keep few false markers, beside the lasso and stepwise.",
        LASSO,
        ITERATED_LASSO,
        BOLASSO,
        BOOTSTRAP_RANKING,
        STABILITY_SELECTION,
        STEPWISE,
    ),
    _preset(
        "Vasquez 2019", "The lasso with and without correction for measurement error.", CORRECTED_LASSO, LASSO
    ),
    _preset(
        "Araveeporn 2021",
        "Four methods for more markers than subjects.",
        LASSO,
        ADAPTIVE_LASSO,
        ELASTIC_NET,
        ADAPTIVE_ELASTIC_NET,
    ),
)


def method_named(id: str) -> Method:
    if id not in METHODS:
        raise Refusal(f"There is no method “{id}”; choose from {', '.join(METHODS)}.")
    return METHODS[id]
