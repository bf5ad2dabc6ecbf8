"""What was found and what to be wary of, in plain sentences."""

from engine.cohort.wording import counted, listed
from engine.preprocess.decisions import preprocessing_notes, preprocessing_warnings
from engine.report.coefficients import selection_title
from engine.report.section import Block, Paragraph, Section
from engine.results import MethodResult, Results
from engine.solver.model import Model


def summary_section(results: Results) -> Section:
    blocks: list[Block] = [Paragraph(_study(results), "The study")]
    blocks += [
        Paragraph(_finding(results, *finished), finished[0].method.name) for finished in results.finished
    ]
    wary = cautions(results)
    blocks += [Paragraph(text, "Be wary" * (index == 0), caution=True) for index, text in enumerate(wary)]
    blocks += [Paragraph(text, "Notes" * (index == 0)) for index, text in enumerate(notes(results))]
    return Section("Summary", tuple(blocks))


def cautions(results: Results) -> list[str]:
    sentences = [*results.cohort.warnings, *preprocessing_warnings(results.preprocessor)]
    for result in results.methods.values():
        name, curve = result.method.name, result.fit.curve
        if result.state == "failed":
            sentences.append(f"{name} gave no result. {result.problem}")
        if result.choice == "hand-picked":
            sentences.append(f"{name}: λ was picked by hand, not by cross-validation.")
        if result.state == "done" and curve is not None and not curve.converged.all():
            count = counted(int((~curve.converged).sum()), "value")
            sentences.append(f"{name}: the fit did not converge at {count} of λ, which could not be chosen.")
    return sentences


def notes(results: Results) -> list[str]:
    sentences = [
        *results.cohort.dataset.notes,
        *results.cohort.notes,
        *preprocessing_notes(results.preprocessor),
    ]
    curves = [result.fit.curve for result, _ in results.finished if result.fit.curve is not None]
    if curves and curves[0].folds < results.recipe.tuning.folds:
        sentences.append(
            f"Cross-validation used {curves[0].folds} folds, since the study is too small for more."
        )
    for result, _ in results.finished:
        sentences += [f"{result.method.name}: {note}" for note in result.fit.notes]
    return sentences


def _study(results: Results) -> str:
    cohort = results.cohort
    rows, markers = counted(len(cohort.rows), "row"), counted(results.candidates, "candidate marker")
    outcome = f"The outcome, {cohort.outcome}, is continuous."
    if cohort.events is not None:
        others = len(cohort.rows) - cohort.events
        outcome = (
            f"The outcome, {cohort.outcome}, is {cohort.event} in {cohort.events:,} "
            f"and {cohort.reference} in {others:,}."
        )
    forced = list(dict.fromkeys(term.column for term in results.terms if term.forced))
    adjusted = f" Every model is adjusted for {listed(forced, 12)}." if forced else ""
    return f"{rows} of {cohort.dataset.name} were analysed, with {markers}. {outcome}{adjusted}"


def _finding(results: Results, result: MethodResult, model: Model) -> str:
    size = selection_title(results, result, model)
    sentences = [f"{size[0].upper()}{size[1:]}."]
    markers, cohort = results.markers(model), results.cohort
    rising = f"higher odds of {cohort.event}" if cohort.event else f"higher {cohort.outcome}"
    for direction, sign in ((rising, 1), (rising.replace("higher", "lower", 1), -1)):
        names = [results.terms[index].name for index in markers if model.coef[index] * sign > 0]
        if names:
            sentences.append(f"Linked to {direction}, strongest first: {listed(names)}.")
    if not len(markers):
        sentences.append("These data give no good evidence that any of the markers predicts the outcome.")
    return " ".join(sentences)
