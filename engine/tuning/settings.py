"""The user's choices about how lambda is tuned."""

from typing import Literal

import msgspec

from engine.runtime.options import Option

Loss = Literal["deviance", "auc", "misclassification"]
Rule = Literal["min", "1se", "bic"]


class Tuning(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    folds: int = 10
    repeats: int = 1
    loss: Loss = "deviance"
    rule: Rule = "min"

    def __post_init__(self) -> None:
        for option in TUNING_OPTIONS:
            option.checked(getattr(self, option.name))


_FOLDS_ADVICE = "Into how many parts the subjects are split. It is lowered for you where events are few."
_REPEATS_ADVICE = "Raise it for small studies, where one split into folds can be lucky or unlucky."
FOLDS = Option("folds", "Folds", _FOLDS_ADVICE, 10, low=2, high=100, whole=True)
REPEATS = Option("repeats", "Repeats", _REPEATS_ADVICE, 1, low=1, high=50, whole=True)
TUNING_OPTIONS = (
    Option(
        "rule",
        "Choose the penalty by",
        "The lowest error predicts best. One standard error gives a shorter panel that is nearly as good.",
        "min",
        choices=(("min", "Lowest error (minimum λ)"), ("1se", "One standard error (1-SE λ)"), ("bic", "BIC")),
    ),
    Option(
        "loss",
        "Measure error by",
        "Deviance is the steadiest. The other two are for binary outcomes, and need many events per fold.",
        "deviance",
        choices=(("deviance", "Deviance"), ("auc", "AUC"), ("misclassification", "Misclassification")),
    ),
    FOLDS,
    REPEATS,
)
