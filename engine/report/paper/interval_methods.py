"""How the interval of each of a paper's measures was made."""

from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.results import Results
from engine.text.wording import capitalised
from engine.validation.intervals import ENOUGH, WIDENING, widening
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


def interval_methods_table(results: Results, predictions: Predictions, is_tested: bool) -> Table:
    """`is_tested` says that the final model was also judged in other subjects."""
    wording = wording_for(results)
    rows = [
        (capitalised(wording.measure_name(key)), measure.interval or _BY_MEASURE[key][0], _BY_MEASURE[key][1])
        for key, measure in wording.measures.items()
        if key in _BY_MEASURE
    ]
    rows += [("AUC of a pair or a curve", *_RANKS)] * (len(results.target.classes) > 2)
    rows += [("Measures at the threshold", *_SHARE)] * (results.confusion(results.primary_id) is not None)
    is_compared = bool(results.comparators or results.covariates_held_out or results.finished[1:])
    rows += [("A difference between models", "Wald's, paired by participant", "gain")] * is_compared
    names, methods, kinds = zip(*rows, strict=True)
    factors = (
        Field("Formula", ["{:g} + {:g}d".format(*WIDENING[kind]).removesuffix(" + 0d") for kind in kinds]),
        Field("Factor", [widening(predictions, kind) for kind in kinds], "score"),
    )
    footnote = (
        "In cross-validation, each standard error was multiplied by the factor. In its formula, d is the standard "
        "deviation of a subject's predictions between the repeats, as a share of that of all predictions; here "
        f"{predictions.instability:.2f}. The formulas were chosen so that intervals cover the final model's true "
        "performance in simulated studies of 60 to 600 subjects and 20 to 140 markers, with strong, weak or no "
        "signal, rare events and repeated measurements."
    )
    footnote += is_tested * (
        f" In a test cohort the factor is 1, and an AUC or C-index has a Wald interval. With under {ENOUGH} subjects "
        "in an outcome group it has Newcombe's, and the factor rises to at most 1.2."
    )
    return Table(
        "Methods for the 95% intervals",
        (Field("Measure", names), Field("Method", methods), *factors),
        footnote,
    )
