"""How the model was validated and tested, for a paper's methods."""

from collections.abc import Callable

from engine.prediction.testing import EXTERNAL, model_in_use, tests_of
from engine.report.blocks.section import for_the_author
from engine.report.blocks.table import Table
from engine.report.labelled import names_of
from engine.report.outcome import Wording, wording_for
from engine.report.paper.interval_methods import interval_methods_table
from engine.report.validation.account import design_sentence, threshold_aim
from engine.report.validation.subgroups import subgroup_columns
from engine.results import Results
from engine.text.numbers import percent
from engine.text.wording import Citations, listed

_NESTED = (
    "Varma S, Simon R. Bias in error estimation when using cross-validation for model selection. "
    "BMC Bioinformatics 2006;7:91."
)
_NARROW_INTERVALS = "Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn 2003;52:239–281."
_DECISION_CURVES = (
    "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. "
    "Med Decis Making 2006;26:565–574."
)
_AS_MADE = (
    "r2",
    "rmse",
    "mean_error",
    "brier",
    "brier_at_horizon",
    "calibration_intercept",
    "observed_to_expected",
)
_AIMS = ("specificity", "sensitivity")


def validation_sentences(results: Results, cite: Citations, refer: Callable[[Table], str]) -> list[str]:
    held_out = {result.method.name: results.held_out(result.method.id) for result, _ in results.finished}
    wording = wording_for(results)
    if not any(held_out.values()):
        return ["Predictive performance was not validated.", *wording.risk_sentences()]
    sentences = [
        cite.after(design_sentence(results), _NESTED),
        *wording.measure_sentences(cite),
        _rescaling(wording),
        wording.smoothing,
    ]
    primary = results.primary_id
    first = next(each for each in held_out.values() if each)
    methods = interval_methods_table(results, results.predictions(first), bool(tests_of(results, primary)[0]))
    if results.confusion(primary) is not None:
        sentences.append(f"Clinical value was assessed by decision curve analysis {cite(_DECISION_CURVES)}.")
    if results.threshold(primary) is not None:
        sentences.append(_threshold(results, primary))
    sentences.append(
        "Estimates were averaged over the repeats, and their 95% intervals allow for the sampling of subjects. Since "
        f"the usual intervals are too narrow after cross-validation {cite(_NARROW_INTERVALS)}, "
        "standard errors were inflated by factors that were set by "
        f"simulation{refer(methods)}."
    )
    if results.covariates_held_out is not None:
        sentences.append("A model of the always-included predictors alone was validated on the same folds.")
    if rivals := [each.name for each in results.comparators]:
        sentences.append(
            f"The cross-validated predictions were compared with {listed(rivals, 12)} as measured, by the "
            "paired difference in "
            f"{wording.score_name} on the rows where the comparator was known."
        )
        if any(each.confusion for each in results.comparators):
            rule = results.recipe.validation.threshold
            aim = "to reach the same " + rule if rule in _AIMS else "by Youden's index"
            sentences.append(f"A comparator's cut-off was chosen in the development data, {aim}.")
    if others := [name for name, each in held_out.items() if each is None]:
        sentences.append(f"Not validated: {listed(others, 12)}.")
    return [*filter(None, sentences), *wording.risk_sentences()]


def further_test_sentences(results: Results) -> list[str]:
    tests, sentences = tests_of(results, results.primary_id)[0], []
    if tests:
        where = listed([f"the {each.name}" for each in tests])
        sentences.append(
            f"The final model was applied to {where} unchanged, with the preprocessing, imputation and any threshold "
            "learned in development, and judged by the same measures, with the intervals for a fixed model."
        )
        sentences += [
            "Values that were missing there were filled by the same rules, without the outcome."
        ] * any(each.filled for each in tests)
        profile = results.preprocessor.profile
        sentences += [
            "A result given there only as beyond a limit that lay within the development range was set to the "
            "development data's median on that side."
        ] * bool(profile.below_limit.any() or profile.above_limit.any())
        sentences += [
            f"{'Each' if results.comparators[1:] else 'The'} comparator kept the direction, scale and any cut-off "
            "that it had in development."
        ] * bool(results.comparators)
    if any(each.name == EXTERNAL for each in tests):
        sentences.append(for_the_author("how the size of the external cohort was decided."))
    if any(each.line for each in tests):
        use = (
            "The equation given is the recalibrated one."
            if model_in_use(results).update
            else "The equation given is the original one."
        )
        sentences.append(f"An intercept and a slope for recalibration were then estimated there. {use}")
    if (columns := subgroup_columns(results)) and (tests or results.held_out(results.primary_id)):
        by = listed([names_of(results).of(name) for name in columns], 12)
        sentences.append(
            f"To see whether the model serves all groups alike, performance was also estimated by {by}."
        )
    return sentences


def _rescaling(wording: Wording) -> str:
    names = [f"the {wording.measure_in_prose(key)}" for key in wording.measures if key in _AS_MADE]
    return (
        "Because shrinkage differed between folds, each fold's linear predictor was standardised by its mean and "
        "standard deviation in that fold's training set, and then given those of the final model, which supplied only "
        "these two constants." + f" This was not done for {listed(names, len(names))}." * bool(names)
    )


def _threshold(results: Results, method_id: str) -> str:
    if results.moved_threshold is not None:
        return f"The threshold for a positive result, a risk of {percent(results.moved_threshold)}, was set by hand."
    rule = results.threshold_rule(method_id)
    by = results.target.moment(results.horizon)
    value = f" (a risk of {percent(results.threshold(method_id) or 0)}{by and f' by {by}'})"
    why = f" {for_the_author(f'why this {rule} was chosen.')}" * (rule in _AIMS)
    return f"The threshold for a positive result was {threshold_aim(results, method_id)}{value}.{why}"
