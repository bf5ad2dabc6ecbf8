"""A paper's methods section, written from what was run, with numbered citations."""

from dataclasses import dataclass

from engine.check.decisions import answers_given
from engine.cohort.roles import MOST_MISSING
from engine.methods.bayesian_panel import BAYESIAN_PANEL, describe_confidence
from engine.methods.best_panel import NEARLY_AS_GOOD
from engine.methods.papers import PAPERS
from engine.preprocess.decisions import dropped_predictors
from engine.preprocess.dilution import REFERENCE
from engine.preprocess.imputation import MOST_POOLED
from engine.preprocess.screening import MOST_BELOW_LIMIT
from engine.preprocess.step import MOST_NAMED, named
from engine.report.blocks.section import Paragraph, Section
from engine.report.outcome import wording_for
from engine.report.validation.account import design_sentence, threshold_aim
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


@dataclass(frozen=True)
class MethodsText:
    paragraphs: tuple[Paragraph, ...]
    references: tuple[Paragraph, ...]


def methods_text(results: Results) -> MethodsText:
    cite = Citations()
    parts = {
        "Participants and outcome": _participants(results),
        "Study check": _study_check(results),
        "Preprocessing": _preprocessing(results, cite),
        "Marker selection": _selection(results, cite),
        "Validation": _validation(results, cite),
        "Software": _software(results),
    }
    return MethodsText(
        tuple(Paragraph(" ".join(sentences), heading) for heading, sentences in parts.items() if sentences),
        tuple(Paragraph(f"{number}. {reference}") for reference, number in cite.numbers.items()),
    )


def methods_section(results: Results) -> Section:
    text = methods_text(results)
    references = Paragraph("\n".join(reference.text for reference in text.references), "References")
    return Section("Methods text", (*text.paragraphs, references))


def _participants(results: Results) -> list[str]:
    cohort, total = results.cohort, results.cohort.dataset.rows
    analysed = f"Of {total:,} records, {len(cohort.rows):,}" if cohort.left_out else f"All {total:,} records"
    subjects = "" if cohort.subjects is None else f", from {cohort.subjects.max() + 1:,} subjects,"
    sentences = [f"{analysed}{subjects} were analysed."]
    if cohort.left_out:
        reasons = [f"{count:,} where {why[0].lower()}{why[1:]}" for why, count in cohort.left_out]
        sentences.append(f"Left out were {listed(reasons, len(reasons))}.")
    sentences += wording_for(results).participant_sentences()
    forced = results.always_included
    always = f", and every model included {listed(forced, len(forced))} without a penalty" if forced else ""
    return [*sentences, f"The analysis had {counted(results.candidates, 'candidate marker')}{always}."]


def _study_check(results: Results) -> list[str]:
    """What was decided unasked, and then the answers."""
    cohort = results.cohort
    unasked = list(cohort.decided)
    given_away = [role.name for role in cohort.roles if role.gives_outcome_away and role.role == "ignored"]
    if given_away:
        unasked.append(f"Left out, for giving the outcome away: {listed(given_away, len(given_away))}.")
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
    if dropped := [
        name for name in dropped_predictors(learned) if name not in {*overrides, learned.plan.divide_by}
    ]:
        sentences.append(
            f"Predictors that were constant, over {MOST_MISSING:.0%} missing, or over {MOST_BELOW_LIMIT:.0%} below the "
            f"detection limit with too few detected, were dropped: {named(dropped)}."
        )
    for step in learned.steps:
        sentences += step.sentences(learned, cited)
    answered = {name for name, topics in results.recipe.design.checked.items() if "reversed" in topics}
    if by_hand := [name for name in overrides if name not in answered]:
        sentences.append(
            f"For {listed(by_hand, MOST_NAMED)}, choices made by hand took the place of some of these rules."
        )
    has_categories = any(category.kept for category in learned.categories)
    coded = "Categories were coded as indicators, and all" if has_categories else "All"
    return [
        *sentences,
        f"{coded} predictors were standardised for fitting; coefficients are given on the unstandardised scale.",
        "Steps that consulted the outcome did so in training rows only."
        if learned.drawn
        or (learned.imputer and len(learned.markers) > MOST_POOLED)
        or any(step.consulted_outcome() for step in learned.steps)
        else "No preprocessing step depended on the outcome.",
    ]


def _selection(results: Results, cite: Citations) -> list[str]:
    finished, wording = [result for result, _ in results.finished], wording_for(results)
    sentences = [f"The outcome was modelled by {wording.regression(cite)}."]
    for result in finished:
        text = result.method.describe(result.options, results.sample.family)
        if result is not finished[0]:
            text = text.replace("Markers were selected", "They were also selected", 1)
        sentences.append(cite.after(text, result.method.citation))
        # The notes say what happened in this fit.
        notes = list(result.fit.notes)
        if (paper := PAPERS.get(result.options.get("as_published", ""))) is not None:
            notes.remove(paper.note)
            sentences.append(f"This was run as published by {paper.short} {cite(paper.citation)}.")
        sentences += notes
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
    if len(finished) > 1:
        sentences.append(f"The primary method was {finished[0].method.name}.")
    if absent := [result.method.name for result in results.methods.values() if result.model is None]:
        verb = "was" if len(absent) == 1 else "were"
        sentences.append(f"{listed(absent, 12)} {verb} also chosen, but gave no result.")
    sentences += _tuning(results, finished)
    sentences += _confidence(results, cite)
    sentences += wording.model_sentences(cite)
    if results.described is not None:
        robust = ", with errors clustered by subject" if results.cohort.subjects is not None else ""
        sentences.append(
            f"Each marker was also tested on its own{robust}, and the false discovery rate was estimated by the "
            f"Benjamini–Hochberg procedure {cite(_FALSE_DISCOVERY)}."
        )
    return sentences


def _confidence(results: Results, cite: Citations) -> list[str]:
    sentences, primary = [], results.finished[0][0]
    if results.sample.categories is not None and primary.method.selects:
        tuned = any(result.fit.curve for result, _ in results.finished)
        sentences.append(
            f"A category entered or left whole{f', under a group penalty {cite(_GROUPS)}' if tuned else ''}."
        )
    if results.confidence is None or not results.candidates:
        return sentences
    sentences.append(cite.after(describe_confidence(results.confidence.rate), BAYESIAN_PANEL.citation))
    if primary.method.selects and (primary.method.gives_panel or results.always_included):
        sentences.append(
            "To allow for the selection, each coefficient's 95% interval spans both its interval "
            "averaged over the sampled "
            "models and its Wald interval in the final model."
        )
    if results.points(primary) is not None:
        sentences.append(f"A points score was derived from bands of each predictor {cite(_POINTS)}.")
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


def _validation(results: Results, cite: Citations) -> list[str]:
    held_out = {result.method.name: results.held_out(result.method.id) for result, _ in results.finished}
    wording = wording_for(results)
    if not any(held_out.values()):
        return ["Predictive performance was not validated.", *wording.risk_sentences()]
    sentences = [cite.after(design_sentence(results), _NESTED), *wording.measure_sentences(cite)]
    primary = results.primary_id
    if results.confusion(primary) is not None:
        sentences.append(f"Clinical value was assessed by decision curve analysis {cite(_DECISION_CURVES)}.")
    if results.threshold(primary) is not None:
        sentences.append(_threshold(results, primary))
    sentences.append(
        "The 95% intervals allow for the sampling of subjects and, since the usual ones are too narrow after "
        f"cross-validation {cite(_NARROW_INTERVALS)}, were widened by factors calibrated in simulation."
    )
    if results.covariates_held_out is not None:
        sentences.append("A model of the always-included predictors alone was validated on the same folds.")
    if rivals := [each.name for each in results.comparators]:
        sentences.append(
            f"The held-out predictions were compared with {listed(rivals, 12)} as measured, by the "
            "paired difference in "
            f"{wording.score_name} on the rows where the comparator was known."
        )
    if others := [name for name, each in held_out.items() if each is None]:
        sentences.append(f"Not validated: {listed(others, 12)}.")
    return [*sentences, *wording.risk_sentences()]


def _threshold(results: Results, method_id: str) -> str:
    if results.moved_threshold is not None:
        return f"The threshold for a positive result, a risk of {percent(results.moved_threshold)}, was set by hand."
    return f"The threshold for a positive result was {threshold_aim(results, method_id)}."


def _software(results: Results) -> list[str]:
    lariat, *others = (f"{name} {number}" for name, number in results.software)
    return [f"The analysis used {lariat} ({', '.join(others)}), with the random seed {results.recipe.seed}."]
