"""What was found, how well it predicts and what to be wary of, in plain sentences."""

from dataclasses import replace

from engine.check.decisions import answers_given
from engine.cohort.vocabulary import names_age, names_sex
from engine.methods.bayesian_panel import BAYESIAN_PANEL
from engine.prediction.testing import model_in_use, tests_of
from engine.preprocess.decisions import preprocessing_notes, preprocessing_warnings
from engine.report.blocks.section import Block, Paragraph, Section, headed
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.report.paper.sample_size import shortfall
from engine.report.selection.coefficients import (
    SELECTION_INTERVALS,
    effect_fields,
    order_note,
    per_labels,
    selection_size,
)
from engine.report.selection.confidence import confidence_field, confirmed_sentences
from engine.report.selection.sizes import cost_sentences
from engine.report.selection.univariable import extreme_classes
from engine.report.validation.account import apparent_score, threshold_aim
from engine.report.validation.held_out import estimate_fields
from engine.report.validation.methods import unvalidated_sentences, validated_methods
from engine.report.validation.verdict import verdict_on
from engine.results import MethodResult, Results
from engine.solver.model import Model
from engine.text.numbers import decimals, format_cell, percent, with_commas
from engine.text.wording import counted, listed, quoted
from engine.validation.performance import Estimate
from engine.validation.record import HeldOut

_TOP_MARKERS = 8
_UNSTABLE_SHARE = 0.5
_LARGE_OPTIMISM = 0.05
_FIXED = {"specificity": "sensitivity", "sensitivity": "specificity"}


def summary_section(results: Results) -> Section:
    unsaid = [text for text in notes(results) if text not in _study(results)]
    wary = headed("Be wary", cautions(results), caution=True)
    return Section("Summary", (*findings(results), *wary, *headed("Notes", unsaid)))


def findings(results: Results) -> list[Block]:
    blocks: list[Block] = [Paragraph(_study(results), "The study")]
    if results.finished:
        result, model = results.finished[0]
        verdict, held_out = verdict_on(results, result.method.id), results.held_out(result.method.id)
        # Markers that failed their validation are no findings, and are not shown off.
        are_findings = verdict.is_favourable or held_out is None
        found = [_finding(results, result, model, are_findings), *_beside(results)]
        if result.method.selects:
            found.insert(len(found) if result.fit.sizes else 0, " ".join(confirmed_sentences(results)))
        blocks = [
            *verdict_paragraphs(results, result),
            *blocks,
            *headed("What was found", list(filter(None, found))),
        ]
        if are_findings and len(results.markers(model)):
            blocks.append(_top_markers(results, result, model))
        if held_out is not None and held_out.performance.beats_chance and len(model.selected):
            wording, performance = wording_for(results), held_out.performance
            sentences = [wording.score_in_words(performance)]
            sentences += wording.performance_sentences(result.method.id, performance)
            blocks.append(Paragraph(" ".join(sentences), "How well it predicts"))
    if len(results.finished) > 1:
        blocks.append(_methods_table(results))
    return blocks


def verdict_paragraphs(results: Results, result: MethodResult) -> list[Paragraph]:
    verdict = verdict_on(results, result.method.id)
    answer = [*(_best(results, result) if verdict.is_favourable else []), *_at_the_aim(results, result)]
    texts = [" ".join([f"{verdict.label}.", *answer]), verdict.reason] if answer else [verdict.text]
    return headed("Verdict", texts, caution=not verdict.is_favourable)


def cautions(results: Results) -> list[str]:
    sentences = [*wording_for(results).risk_cautions(), *results.cohort.warnings]
    sentences += preprocessing_warnings(results.preprocessor)
    for result in results.methods.values():
        name, curve = result.method.name, result.fit.curve
        if result.state == "failed":
            why = result.problem
            why = f"It{why.removeprefix(name)}" if why.startswith(f"{name} ") else why
            sentences.append(f"{name} gave no result. {why}")
        # With validation on, the reason that the method is not validated says this.
        if result.choice == "hand-picked" and not results.recipe.validation.enabled:
            sentences.append(f"{name}: λ was picked by hand, not by cross-validation.")
        if result.is_resized:
            sentences.append(
                f"{name}: its size was picked after the results were seen; the best-looking size is "
                "partly the luckiest."
            )
        if result.state == "done" and curve is not None and not curve.converged.all():
            count = counted(int((~curve.converged).sum()), "value")
            sentences.append(f"{name}: the fit did not converge at {count} of λ, which could not be chosen.")
    if not results.finished:
        return [*sentences, *unvalidated_sentences(results)]
    result, model = results.finished[0]
    sentences += wording_for(results).assumption_cautions(model)
    if results.recipe.presentation.recalibrate and model_in_use(results).update is None:
        sentences.append(
            "The model is not recalibrated. That needs one risk or amount for each subject, and a "
            "test cohort in which the "
            "model beats chance and which was followed up to any horizon."
        )
    sentences += (
        shortfall(results)
        + _threshold_cautions(results, result.method.id)
        + tests_of(results, result.method.id)[1]
    )
    return [*sentences, *unvalidated_sentences(results), *_validation_cautions(results, result, model)]


def _threshold_cautions(results: Results, id: str) -> list[str]:
    if results.moved_threshold is not None or results.threshold(id) is None:
        return []
    if (counts := results.confusion(id)) and not (counts.sensitivity.value and counts.specificity.value):
        everyone = "positive" if counts.sensitivity.value else "negative"
        return [
            f"The model reaches the threshold's aim only by calling everyone {everyone}; choose another threshold."
        ]
    if results.threshold_rule(id) == results.recipe.validation.threshold:
        return []
    return [
        "The threshold that you asked for is set from held-out predictions. Until the model is validated, it "
        f"is {threshold_aim(results, id)}."
    ]


def notes(results: Results) -> list[str]:
    sentences = [
        *results.cohort.dataset.notes,
        *results.cohort.notes,
        *(each.sentence for each in answers_given(results.recipe)),
        *wording_for(results).risk_notes(),
        *preprocessing_notes(results.preprocessor),
    ]
    curves = [result.fit.curve for result, _ in results.finished if result.fit.curve is not None]
    if curves and curves[0].folds < results.recipe.tuning.folds:
        sentences.append(f"Tuning used {curves[0].folds} folds, since the study is too small for more.")
    methods: dict[str, list[str]] = {}
    for result, _ in results.finished:
        for note in result.fit.notes:
            methods.setdefault(note, []).append(result.method.name)
    return sentences + [f"{listed(names, 12)}: {note}" for note, names in methods.items()]


def _study(results: Results) -> str:
    cohort, candidates = results.cohort, set(results.columns(results.sample.candidates))
    rows, markers = counted(len(cohort.rows), "row"), counted(results.candidates, "candidate marker")
    outcome, forced = wording_for(results).outcome_sentence(), listed(results.always_included, 12)
    adjusted = f" Every model is adjusted for {forced}." if forced else ""
    # Few would call these markers, though the results do.
    personal = [
        each.name
        for each in cohort.predictors
        if (names_age(each.name) or names_sex(each.name, each.levels)) and each.name in candidates
    ]
    counting = f", counting {quoted(personal)}" if personal else ""
    return f"{rows} of {cohort.dataset.name} were analysed, with {markers}{counting}. {outcome}{adjusted}"


def _best(results: Results, result: MethodResult) -> list[str]:
    if not result.fit.sizes or result.model is None:
        return []
    names, budget = results.marker_columns(result.model), result.options["budget"]
    among = f" beyond {listed(results.always_included, 12)}" if results.always_included else ""
    among += (
        f" within a budget of {with_commas(budget)}"
        if budget
        else " for the money"
        if results.cohort.design.costs
        else ""
    )
    best = f"{len(names)} markers{among} are" if len(names) > 1 else f"single marker{among} is"
    return [f"The best {best} {listed(names, 12)}.", *cost_sentences(results, names)]


def _at_the_aim(results: Results, result: MethodResult) -> list[str]:
    """Where a specificity or a sensitivity was fixed: the other, beside the comparators'."""
    settings, held_out = results.recipe.validation, results.held_out(result.method.id)
    if settings.threshold not in _FIXED or results.moved_threshold is not None or held_out is None:
        return []
    if not held_out.performance.beats_chance or (counts := results.confusion(result.method.id)) is None:
        return []
    fixed, free = settings.threshold, _FIXED[settings.threshold]
    # Where it is measured, with the interval that allows for where the threshold falls.
    own = held_out.performance.estimates.get(f"{free}_at_{fixed}", counts.estimates[free])
    by = results.target.moment(results.horizon)
    rivals = [
        f"{each.confusion.estimates[free].value:.0%} for {each.name} alone (positive at {each.positive_when})"
        for each in results.comparators
        if each.confusion is not None
    ]
    return [
        f"At {percent(getattr(settings, fixed))} {fixed}, the model's "
        f"{free}{f' for an event by {by}' if by else ''} is {own.value:.0%} "
        f"(95% CI {own.low:.0%} to {own.high:.0%}){f', against {listed(rivals)}' if rivals else ''}.",
    ]


def _beside(results: Results) -> list[str]:
    """The Bayesian panel, where another method is the primary one."""
    panel, primary = results.methods.get(BAYESIAN_PANEL.id), results.finished[0][0]
    if (
        panel is None
        or panel is primary
        or panel.model is None
        or not (names := results.marker_columns(panel.model))
    ):
        return []
    sentence = f"The Bayesian panel has {counted(len(names), 'marker')} ({listed(names, 12)})"
    own, other = results.held_out(panel.method.id), results.held_out(primary.method.id)
    if own is None or other is None:
        return [f"{sentence}."]
    name, theirs = wording_for(results).score_name, decimals(other.performance.score.value)
    return [
        f"{sentence}, with a validated {name} of {decimals(own.performance.score.value)} against "
        f"{theirs} for the {primary.method.in_prose}."
    ]


def _finding(results: Results, result: MethodResult, model: Model, are_findings: bool) -> str:
    opening = f"{result.method.name}: {selection_size(results, result)}."
    markers = results.markers(model)
    if not len(markers):
        return f"{opening} This method found no good evidence that any of them predicts the outcome."
    if not are_findings and not result.method.selects:
        return opening
    if not are_findings:
        return f"{opening} As the validation does not bear the selection out, it may be due to chance."
    first = markers[[(model.sizes * results.spread)[markers].argmax()]]
    direction = "higher" if model.spans[first] > 0 else "lower"
    (column,), (per,) = results.columns(first), per_labels(results, model, first)
    which = "The strongest is" if len(results.marker_columns(model)) > 1 else "It is"
    if any(results.terms[index].is_bend and results.terms[index].column == column for index in markers):
        return f"{opening} {which} {column}, whose effect the model allows to curve."
    cause = "higher values go" if results.are_amounts(first)[0] else f"{per} goes"
    if model.family.width > 1:
        most, least = (each.cells[0] for each in extreme_classes(results, model.coef[first]))
        return f"{opening} {which} {column}, where {cause} most with {most} and least with {least}."
    return f"{opening} {which} {column}, where {cause} with {direction} {wording_for(results).rises}."


def _top_markers(results: Results, result: MethodResult, model: Model) -> Table:
    shown = (markers := results.markers(model))[:_TOP_MARKERS]
    names = results.names(shown)
    intervals, confidence = results.intervals(result), results.confidence
    columns = effect_fields(results, model, shown, intervals)
    if model.family.width > 1:
        columns, intervals = extreme_classes(results, model.coef[shown]), None
    columns += [confidence_field(confidence, results, shown)] if confidence and result.method.selects else []
    effects = (replace(each, cells=each.cells[: len(shown)]) for each in columns)
    fields = [Field("Marker", names), *(field for field in effects if any(map(format_cell, field.cells)))]
    footnote = "Each effect is with the model's other markers held fixed." + order_note(results, shown)
    if result.method.selects and result.method.gives_panel and intervals is not None:
        footnote += f" {SELECTION_INTERVALS}"
    if result.method.selects and (held_out := results.held_out(result.method.id)) is not None:
        shares = selection_shares(results, held_out)
        advice = "The share of the validation's training sets in which the method selected it again."
        again = [shares[results.terms[index].column] for index in shown]
        fields.append(Field("Selected again in", again, "percent", advice))
        footnote += f" The last column is of the validation's {len(held_out.panels)} training sets."
    title = (
        f"The {len(shown)} strongest markers"
        if len(markers) > len(shown)
        else "The selected markers"
        if result.method.selects
        else "The markers"
    )
    return Table(title, tuple(fields), footnote, names)


def selection_shares(results: Results, held_out: HeldOut) -> dict[str, float]:
    predictors = results.cohort.predictors
    shares = held_out.selection_shares(len(predictors)).tolist()
    return dict(zip((column.name for column in predictors), shares, strict=True))


def _methods_table(results: Results) -> Table:
    sizes = [len(results.marker_columns(model)) for _, model in results.finished]
    fields = [
        Field("Method", [result.method.name for result, _ in results.finished]),
        Field("Markers selected", sizes, "count"),
    ]
    if validated := {result.method.id: each.performance for result, each in validated_methods(results)}:
        ids = [result.method.id for result, _ in results.finished]
        scores = [validated[id].score if id in validated else Estimate() for id in ids]
        fields += estimate_fields(f"Validated {wording_for(results).score_name}", scores)
    footnote = "Choose the method beforehand: the best of several is partly the luckiest."
    return Table("All methods", tuple(fields), footnote if validated else "")


def _validation_cautions(results: Results, result: MethodResult, model: Model) -> list[str]:
    if (held_out := results.held_out(result.method.id)) is None:
        return []
    performance = held_out.performance
    sentences = wording_for(results).calibration_cautions(performance)
    apparent, name = apparent_score(results, model), wording_for(results).score_name
    if apparent - performance.score.value > _LARGE_OPTIMISM:
        sentences.append(
            f"The model fits its own rows better than it predicts new ones (apparent {name} "
            f"{decimals(apparent)}); report the validated figure."
        )
    shares = selection_shares(results, held_out)
    if unstable := [column for column in results.marker_columns(model) if shares[column] < _UNSTABLE_SHARE]:
        sentences.append(
            f"{listed(unstable)} {'was' if len(unstable) == 1 else 'were'} selected in under half of the "
            "validation's training sets, and may well not be selected in another study."
        )
    if performance.beats_chance and results.external is None:
        sentences.append(
            "The validation used this study's own subjects; test the model in another cohort before use."
        )
    return sentences
