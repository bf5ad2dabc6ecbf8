"""A paper's methods section, written from what was run, with numbered citations."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.check.decisions import answers_given
from engine.cohort.blocks import is_missing
from engine.cohort.holdout import REASON
from engine.methods.bayesian_panel import BAYESIAN_PANEL, describe_confidence
from engine.methods.best_panel import NEARLY_AS_GOOD
from engine.methods.papers import PAPERS
from engine.methods.points import MOST_POINTS
from engine.prediction.testing import EXTERNAL, model_in_use, tests_of
from engine.preprocess.decisions import decision_for, dropped_predictors
from engine.preprocess.dilution import REFERENCE
from engine.preprocess.imputation import MOST_POOLED
from engine.preprocess.limits import Limits
from engine.preprocess.screening import FEWEST_DETECTED
from engine.preprocess.step import MOST_NAMED, named
from engine.report.blocks.section import Paragraph, Section, for_the_author
from engine.report.blocks.table import Field, Table
from engine.report.labelled import labelled, names_of
from engine.report.outcome import Wording, wording_for
from engine.report.paper.checklists import CHECKLISTS
from engine.report.paper.interval_methods import interval_methods_table
from engine.report.paper.sample_size import sample_size_sentences
from engine.report.paper.units import units_gap
from engine.report.validation.account import design_sentence, threshold_aim
from engine.report.validation.subgroups import subgroup_columns
from engine.results import MethodResult, Results
from engine.text.numbers import format_cell, percent
from engine.text.wording import Citations, counted, listed

_NESTED = (
    "Varma S, Simon R. Bias in error estimation when using cross-validation for model selection. "
    "BMC Bioinformatics 2006;7:91."
)
_NARROW_INTERVALS = "Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn 2003;52:239–281."
_DECISION_CURVES = (
    "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models. "
    "Med Decis Making 2006;26:565–574."
)
_FALSE_DISCOVERY = (
    "Benjamini Y, Hochberg Y. Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. J R Stat Soc B 1995;57:289–300."
)
_GROUPS = (
    "Yuan M, Lin Y. Model selection and estimation in regression with grouped variables. J R Stat Soc B "
    "2006;68:49–67."
)
_POINTS = (
    "Sullivan LM, Massaro JM, D'Agostino RB. Presentation of multivariate data for clinical use: the Framingham Study "
    "risk score functions. Stat Med 2004;23:1631–1660."
)
_RULES = {
    "min": "the value with the lowest error",
    "1se": "the largest value within one standard error of the lowest error",
    "bic": "the value with the lowest Bayesian information criterion",
    "hand-picked": "a value picked by hand after the results were seen",
}


_OF_THE_STUDY = (
    "the design and source of the data; the setting and number of centres; the dates of recruitment and follow-up; "
    "who was eligible; and any treatment given."
)
_OF_THE_OUTCOME = (
    "how, when and by whom the outcome was assessed, and whether they were blind to the predictors."
)
_OF_THE_PREDICTORS = (
    "why these were the candidates, and any abbreviated name in full; the specimens, their storage "
    "and the assays; when and by whom each was measured, "
    "and whether they were blind to the outcome."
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
_MOST_LISTED, _MOST_TOLD = 25, 3


@dataclass(frozen=True)
class MethodsText:
    paragraphs: tuple[Paragraph, ...]
    references: tuple[Paragraph, ...]


def methods_text(results: Results, refer: Callable[[Table], str] = lambda table: "") -> MethodsText:
    """`refer` prints a table somewhere, and gives the words that point to it."""
    cite, wording = Citations(), wording_for(results)
    parts = {
        "Design and participants": _participants(results, cite),
        "Outcome": [*wording.participant_sentences(), for_the_author(_OF_THE_OUTCOME)],
        "Candidate predictors": [*_predictors(results, refer), for_the_author(_OF_THE_PREDICTORS)],
        "Sample size": sample_size_sentences(results, cite, refer),
        "Data preparation and missing values": [*_preprocessing(results, cite), *units_gap(results)],
        "Model development": _selection(results, cite),
        "Validation": _validation(results, cite, refer),
        "Further tests of the model": _further_tests(results),
        "Software": _software(results),
    }
    return MethodsText(
        tuple(Paragraph(" ".join(sentences), heading) for heading, sentences in parts.items() if sentences),
        tuple(Paragraph(f"{number}. {reference}") for reference, number in cite.numbers.items()),
    )


def methods_section(results: Results) -> Section:
    text = methods_text(labelled(results, in_prose=True))
    references = Paragraph("\n".join(reference.text for reference in text.references), "References")
    return Section("Methods text", (*text.paragraphs, references))


def _participants(results: Results, cite: Citations) -> list[str]:
    cohort, checklists = results.cohort, [CHECKLISTS[name] for name in wording_for(results).checklists]
    sentences = [for_the_author(_OF_THE_STUDY)]
    if reasons := [why for why, _ in cohort.left_out if why != REASON]:
        sentences.append(
            f"Records were excluded for {'these reasons' if reasons[1:] else 'this reason'}: {'; '.join(reasons)}."
        )
    if cohort.subjects is not None:
        is_named = any(each.role == "subject" for each in cohort.roles)
        why = (
            "Some subjects gave more than one record"
            if is_named
            else "Some records were so alike that they were taken for one subject's"
        )
        sentences.append(f"{why}, which the analysis allowed for.")
    if holdout := cohort.design.holdout:
        sentences.append(
            f"Before the analysis, {holdout.describe()} were set aside as a hold-out set for one final test."
        )
        if holdout.column is None:
            sentences += ["The draw was stratified by outcome."] * (len(results.target.classes) > 1)
            sentences.append(
                "The set therefore shares the setting, eligibility and measurements of the rest."
            )
        else:
            sentences += ["The other records of those subjects went with them."] * (
                cohort.subjects is not None
            )
            unknown = is_missing(cohort.dataset.column(holdout.column), cohort.rows).sum()
            sentences += [f"The {unknown:,} for whom it was unknown stayed in the development data."] * bool(
                unknown
            )
            sentences.append(
                for_the_author("how the hold-out set differs in setting, eligibility, outcome and assays.")
            )
    if results.external is not None:
        sentences.append(
            for_the_author(
                "the same for the external cohort, and how it differs in setting, eligibility, outcome and assays."
            )
        )
    return [
        *sentences,
        f"The report follows {listed([f'{each.name} {cite(each.reference)}' for each in checklists])}.",
    ]


def _predictors(results: Results, refer: Callable[[Table], str]) -> list[str]:
    names = list(dict.fromkeys(term.column for term in results.terms if not term.forced))
    which = (
        f": {listed(names, _MOST_LISTED)}"
        if 0 < len(names) <= _MOST_LISTED
        else ", which the supplementary workbook lists"
    )
    what = "candidate predictor" if results.finished[0][0].method.selects else "specified predictor"
    sentences = [f"The analysis had {counted(len(names), what)}{which if names else ''}."]
    if forced := results.always_included:
        sentences.append(f"Every model included {listed(forced, len(forced))}, without a penalty.")
    decisions = _study_check(results)
    where = (
        refer(Table("Decisions about the data", (Field("Decision", decisions),)))
        if decisions[_MOST_TOLD:]
        else ""
    )
    sentences.append(
        "Before the analysis, the data were checked for repeated subjects, batches, codes for missing values and "
        f"variables that reflect the outcome{where}."
    )
    return sentences + ([] if where else decisions or ["These checks led to no exclusion."])


def _further_tests(results: Results) -> list[str]:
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


def _study_check(results: Results) -> list[str]:
    """What was decided unasked, and then the answers."""
    cohort = results.cohort
    # That an ID is no predictor goes without saying.
    plain = tuple(
        role.reason.partition(" ")[2] for role in cohort.roles if role.role == "identifier" and role.reason
    )
    unasked = [each for each in cohort.decided if not each.endswith(plain)]
    given_away = [role.name for role in cohort.roles if role.gives_outcome_away and role.role == "ignored"]
    if given_away:
        unasked.append(
            f"The candidates did not include {listed(given_away, len(given_away))}, which would reveal the outcome."
        )
    return [*unasked, *(each.sentence for each in answers_given(results.recipe))]


def _preprocessing(results: Results, cite: Citations) -> list[str]:
    def cited(reference: str) -> str:
        """A preset's name stands for its paper."""
        return cite(PAPERS[reference].citation if reference in PAPERS else reference)

    learned, overrides, sentences = results.preprocessor, results.preprocessor.plan.overrides, []
    if formulas := results.cohort.dataset.reading.formulas:
        sentences.append(
            f"Computed from other columns: {'; '.join(f'{each.name} = {each.text}' for each in formulas)}."
        )
    if quality := results.cohort.design.quality:
        sentences.append(
            f"Markers with a coefficient of variation over {quality.most_cv:.0%} in the QC samples were left out."
        )
    if dilution := learned.dilution:
        source = f" {cite(REFERENCE)}" if dilution.by_quotient else ""
        sentences.append(
            f"To allow for dilution, {named(learned.kept(dilution.divided))} were divided by "
            f"{dilution.divisor}{source}."
        )
    for step in learned.steps:
        sentences += step.sentences(learned, cited)
    if dropped := [
        name for name in dropped_predictors(learned) if name not in {*overrides, learned.plan.divide_by}
    ]:
        by_reason: dict[str, list[str]] = {}
        for name in dropped:
            by_reason.setdefault(decision_for(learned, name).steps[0][1], []).append(name)
        reasons = "; ".join(f"{named(names)} ({why})" for why, names in by_reason.items())
        if learned.plan.preset == "continuous":
            reasons = reasons.replace(
                "below the limit", f"below the limit, with under {FEWEST_DETECTED} detected"
            )
        common = ", once the common limits were applied" * (
            "limit" in reasons and bool(learned.step(Limits).has_common.any())
        )
        sentences.append(f"These were dropped before the candidates were counted{common}: {reasons}.")
    answered = {name for name, topics in results.recipe.design.checked.items() if "reversed" in topics}
    if by_hand := [name for name in overrides if name not in answered]:
        sentences.append(
            f"For {listed(by_hand, MOST_NAMED)}, choices made by hand took the place of some of these rules."
        )
    uses = [*filter(None, (step.use_of_outcome() for step in learned.steps))]
    uses += ["finding curved effects of the always-included predictors"] * (
        learned.has_bends and not learned.plan.curves
    )
    uses += ["finding gaps that follow it"] * bool(learned.drawn)
    uses += ["choosing the markers that help to impute"] * bool(
        learned.imputer and len(learned.markers) > MOST_POOLED
    )
    has_categories = any(category.kept for category in learned.categories)
    coded = "Categories were coded as indicators, and all" if has_categories else "All"
    return [
        *sentences,
        *["Numerical predictors entered as linear terms, after any transformation, without interactions."]
        * (not learned.has_bends),
        f"{coded} predictors were standardised for fitting; coefficients are given on the unstandardised scale.",
        f"Preprocessing used the outcome only for {listed(uses)}, which validation repeated in each training set."
        if uses
        else "No preprocessing step depended on the outcome.",
    ]


def _selection(results: Results, cite: Citations) -> list[str]:
    finished, wording = [result for result, _ in results.finished], wording_for(results)
    sentences = [f"The outcome was modelled by {wording.regression(cite)}."]
    # A Bayesian selection cannot be followed until its probabilities are defined.
    is_told = False
    for result in finished:
        if result.method is BAYESIAN_PANEL and not is_told:
            sentences, is_told = [*sentences, *_probabilities(results, cite)], True
        text = result.method.describe(result.options, results.sample.family)
        if result is not finished[0]:
            text = text.replace(
                "Markers were selected", "For comparison, another model's markers were selected", 1
            )
        sentences.append(cite.after(text, result.method.citation))
        # The notes say what happened in this fit.
        notes = list(result.fit.notes)
        if (paper := PAPERS.get(result.options.get("as_published", ""))) is not None:
            notes.remove(paper.note)
            sentences.append(f"This was run as published by {paper.short} {cite(paper.citation)}.")
        sentences += notes
        is_tabled = bool(result.method.technique and (finished[1:] or results.covariates_held_out))
        sentences += [f"The tables call this method “{result.method.name}”."] * is_tabled
        if result is finished[0]:
            sentences += [
                *_tuning(results, [result]),
                *["This was the primary method."] * (len(finished) > 1),
            ]
            sentences += _on_size(result)
        if result.is_resized:
            sentences.append(
                f"A panel of {counted(result.index + 1, 'marker')} was chosen after the results were seen."
            )
        if result.fit.sizes and results.cohort.design.costs:
            sentences.append(
                "The search was also made by gain per cost, and the better panel kept."
                if result.options["budget"]
                else f"Of the markers with {percent(NEARLY_AS_GOOD)} of the best gain, the best value was taken."
            )
    if absent := [result.method.name for result in results.methods.values() if result.model is None]:
        verb = "was" if len(absent) == 1 else "were"
        sentences.append(f"{listed(absent, 12)} {verb} also chosen, but gave no result.")
    sentences += _tuning(results, finished[1:])
    sentences += [
        *_categories(results, cite),
        *([] if is_told else _probabilities(results, cite)),
        *_for_panels(results, cite),
    ]
    sentences += wording.model_sentences(cite)
    if len(results.target.classes) > 1 and not results.target.moment(1):
        sentences.append("No resampling or weighting was used to balance the outcome's groups.")
    if results.described is not None:
        robust = ", with errors clustered by subject" if results.cohort.subjects is not None else ""
        sentences.append(
            f"Each marker was also tested on its own{robust}, and the false discovery rate was estimated by the "
            f"Benjamini–Hochberg procedure {cite(_FALSE_DISCOVERY)}."
        )
    return sentences


def _on_size(result: MethodResult) -> list[str]:
    if not result.fit.sizes:
        return []
    went_on = f"For description only, the search went on to {len(result.fit.sizes)} markers."
    return [
        for_the_author("why the panel has this size, and whether that was decided beforehand."),
        *[went_on] * (len(result.fit.sizes) > result.index + 1),
    ]


def _categories(results: Results, cite: Citations) -> list[str]:
    if results.sample.categories is None or not results.finished[0][0].method.selects:
        return []
    tuned = any(result.fit.curve for result, _ in results.finished)
    penalty = f", under a group penalty {cite(_GROUPS)}" if tuned else ""
    return [f"The levels of a categorical predictor were selected together{penalty}."]


def _probabilities(results: Results, cite: Citations) -> list[str]:
    if results.confidence is None or not results.candidates:
        return []
    described = describe_confidence(results.confidence, wording_for(results).latent_model)
    is_apart = results.finished[0][0].method is not BAYESIAN_PANEL
    return [
        cite.after(described, BAYESIAN_PANEL.citation),
        *["The criterion played no part in choosing the final model."] * is_apart,
    ]


def _for_panels(results: Results, cite: Citations) -> list[str]:
    sentences, primary = [], results.finished[0][0]
    if results.confidence is None or not results.candidates:
        return []
    if primary.method.selects and (primary.method.gives_panel or results.always_included):
        sentences.append(
            "To allow for the selection, sets of markers drawn by the Gibbs sampler were refitted by the same kind of "
            "regression as the final model, with a coefficient of zero for each marker left out. A coefficient's 95% "
            "interval runs from the lower to the higher of the limits of this model average and of its Wald interval "
            "in the final model."
        )
    if results.points(primary) is not None:
        sentences.append(
            f"For a points score {cite(_POINTS)}, each predictor was cut into at most five bands at rounded quantiles, "
            f"and their mean contributions were scaled to whole points, of at most {MOST_POINTS}. Each point stands "
            "for the same step in the linear predictor, from which a total's prediction follows. Validation derived "
            "the bands and points anew in each training set."
        )
    return sentences


def _tuning(results: Results, finished: list[MethodResult]) -> list[str]:
    tuned = [(result, curve) for result in finished if (curve := result.fit.curve) and result.choice]
    if not tuned:
        return []
    repeats = results.recipe.tuning.repeats
    repeated = f", repeated {repeats} times" if repeats > 1 else ""
    alike: dict[tuple[int, str, str], list[str]] = {}
    for result, curve in tuned:
        value = format_cell(curve.lambdas[result.index])
        shown = f"{result.method.name}, λ = {value}" if len(finished) > 1 else f"λ = {value}"
        alike.setdefault((curve.folds, curve.loss_label, str(result.choice)), []).append(shown)
    return [
        f"The penalty λ was assessed by {folds}-fold cross-validation{repeated} "
        f"(error: {loss if 'AUC' in loss else loss.lower()}), and set to {_RULES[rule]} ({'; '.join(values)})."
        for (folds, loss, rule), values in alike.items()
    ]


def _validation(results: Results, cite: Citations, refer: Callable[[Table], str]) -> list[str]:
    held_out = {result.method.name: results.held_out(result.method.id) for result, _ in results.finished}
    wording = wording_for(results)
    if not any(held_out.values()):
        return ["Predictive performance was not validated.", *wording.risk_sentences()]
    sentences = [
        cite.after(design_sentence(results), _NESTED),
        *wording.measure_sentences(cite),
        _rescaling(wording),
    ]
    sentences.append(wording.smoothing)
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


def _software(results: Results) -> list[str]:
    lariat, *others = (f"{name} {number}" for name, number in results.software)
    return [f"The analysis used {lariat} ({', '.join(others)}), with the random seed {results.recipe.seed}."]
