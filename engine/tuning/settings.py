"""The user's choices about how lambda is tuned."""

from typing import Annotated, Literal

import msgspec

Loss = Literal["deviance", "auc", "misclassification"]
Rule = Literal["min", "1se", "bic"]


class Tuning(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    folds: Annotated[int, msgspec.Meta(ge=3, le=100)] = 10
    repeats: Annotated[int, msgspec.Meta(ge=1, le=50)] = 1
    loss: Loss = "deviance"
    rule: Rule = "min"
