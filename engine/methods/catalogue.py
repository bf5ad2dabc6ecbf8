"""Every method on offer, and the sets of them that go together."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.errors import Refusal
from engine.methods.adaptive_elastic_net import ADAPTIVE_ELASTIC_NET
from engine.methods.adaptive_lasso import ADAPTIVE_LASSO
from engine.methods.bayesian_panel import BAYESIAN_PANEL
from engine.methods.best_panel import BEST_PANEL
from engine.methods.bolasso import BOLASSO
from engine.methods.bootstrap_ranking import BOOTSTRAP_RANKING
from engine.methods.choice import FIND_METHODS, MethodChoice
from engine.methods.corrected_lasso import CORRECTED_LASSO
from engine.methods.elastic_net import ELASTIC_NET
from engine.methods.fixed_model import FIXED_MODEL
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
        BAYESIAN_PANEL,
        BEST_PANEL,
        FIXED_MODEL,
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


FIND = MethodSet(
    "Find the markers that matter",
    "The lasso, with a short Bayesian panel beside it, and the markers that are confirmed.",
    FIND_METHODS,
)
PANEL = _preset(
    "A panel of a given size", "The best few markers, and what each further one buys.", BEST_PANEL
)
TEST = _preset(
    "Test a model that I specify", "Ordinary regression, with intervals and p-values.", FIXED_MODEL
)
COMPARE = _preset(
    "Compare methods, or choose my own",
    "Several methods on the same folds, and what they agree on.",
    LASSO,
    BAYESIAN_PANEL,
    ELASTIC_NET,
    ADAPTIVE_LASSO,
)
AIMS = (FIND, PANEL, TEST, COMPARE)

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


def aim_of(methods: Sequence[MethodChoice]) -> MethodSet:
    ids = {choice.id for choice in methods}
    return next((aim for aim in AIMS if ids == {choice.id for choice in aim.methods}), COMPARE)


def method_named(id: str) -> Method:
    if id not in METHODS:
        raise Refusal(f"There is no method “{id}”; choose from {', '.join(METHODS)}.")
    return METHODS[id]
