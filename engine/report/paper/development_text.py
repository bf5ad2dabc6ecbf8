"""How the model was selected and tuned, for a paper's methods."""

from engine.methods.bayesian_panel import BAYESIAN_PANEL, describe_confidence
from engine.methods.best_panel import NEARLY_AS_GOOD
from engine.methods.papers import PAPERS
from engine.methods.points import MOST_POINTS
from engine.report.blocks.section import for_the_author
from engine.report.outcome import wording_for
from engine.results import MethodResult, Results
from engine.solver.sampler import is_thinned
from engine.solver.thinning import MOST_PER_RARE
from engine.text.numbers import format_cell, percent
from engine.text.wording import Citations, counted, listed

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


def development_sentences(results: Results, cite: Citations) -> list[str]:
    finished, wording = [result for result, _ in results.finished], wording_for(results)
    sentences = [f"The outcome was modelled by {wording.regression(cite)}."]
    has_bayesian_panel = any(result.method is BAYESIAN_PANEL for result in finished)
    for result in finished:
        # A Bayesian selection cannot be followed until its probabilities are defined.
        if result.method is BAYESIAN_PANEL:
            sentences += _probabilities(results, cite)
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
        *([] if has_bayesian_panel else _probabilities(results, cite)),
        *_for_panels(results, cite),
    ]
    sentences += wording.model_sentences(cite)
    if len(results.target.classes) > 1 and not results.target.moment(1):
        sentences.append("No resampling or weighting was used to balance the outcome's groups.")
    if results.described is not None:
        robust = ", with errors clustered by subject" if results.cohort.subjects is not None else ""
        sentences.append(
            f"Each predictor was also tested on its own{robust}, and the false discovery rate was estimated by the "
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
    thinning = (
        f"Where one outcome was over {MOST_PER_RARE} times as common as the other, the sampler used a random subset "
        "of it, at that ratio."
    )
    return [
        cite.after(described, BAYESIAN_PANEL.citation),
        *[thinning] * is_thinned(results.sample),
        *["The criterion played no part in choosing the final model."] * is_apart,
    ]


def _for_panels(results: Results, cite: Citations) -> list[str]:
    sentences, primary = [], results.finished[0][0]
    if results.confidence is None or not results.candidates:
        return []
    if primary.method.selects and (primary.method.gives_panel or results.always_included):
        sentences.append(
            "To allow for the selection, sets of predictors drawn by the Gibbs sampler were refitted "
            "by the same kind of "
            "regression as the final model, with a coefficient of zero for each one left out. A coefficient's 95% "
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
