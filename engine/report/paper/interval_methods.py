"""How the interval of each of a paper's measures was made."""

from engine.report.blocks.table import Field, Table
from engine.report.outcome import Wording
from engine.text.wording import capitalised
from engine.validation.intervals import ENOUGH, widening
from engine.validation.performance import Predictions

# Each with the kind of widening that it gets.
_RANKS = "Newcombe's score interval, sized to the jackknife standard error", "score"
_ERRORS = (
    "Student's t on the log scale, from each participant's loss and its variance between repeats",
    "error",
)
_LEVEL = "Wald's, with a sandwich standard error", "level"
_SHARE = "Wilson's, on the effective number of participants", "share"
_BY_MEASURE = {
    **dict.fromkeys(("auc", "auc_at_horizon", "c_index"), _RANKS),
    **dict.fromkeys(("r2", "rmse", "brier", "brier_at_horizon"), _ERRORS),
    **dict.fromkeys(("calibration_intercept", "mean_error"), _LEVEL),
    **dict.fromkeys(("accuracy", "case_ranked_first"), _SHARE),
    "calibration_slope": (_LEVEL[0], "slope"),
    "observed_to_expected": (
        "Wald's on the log scale, with Greenwood's variance for the observed risk",
        "level",
    ),
    "sensitivity_at_specificity": ("Wilson's, combined with that of the specificity", "share"),
}


def interval_methods_table(wording: Wording, predictions: Predictions, has_threshold: bool) -> Table:
    rows = [
        (capitalised(wording.measure_name(key)), measure.interval or _BY_MEASURE[key][0], _BY_MEASURE[key][1])
        for key, measure in wording.measures.items()
        if key in _BY_MEASURE
    ]
    rows += [("Measures at the threshold", *_SHARE)] * has_threshold
    rows.append(("A difference between models", "Wald's, paired by participant", "gain"))
    names, methods, kinds = zip(*rows, strict=True)
    factors = Field("Factor", [widening(predictions, kind) for kind in kinds], "score")
    return Table(
        "Methods for the 95% intervals",
        (Field("Measure", names), Field("Method", methods), factors),
        "In cross-validation, each standard error was multiplied by the factor, which grows with the disagreement "
        "between repeats and was set by simulation to cover the final model's true performance. For a fixed model "
        f"in other subjects, the factor is 1, rising to at most 1.2 where an outcome group has under {ENOUGH}.",
    )
