"""`lariat run`: an analysis without the window."""

import dataclasses
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from engine.analysis import run_analysis
from engine.check.study import Rereader
from engine.cohort.outcome import build_outcome
from engine.commands.answers import answered
from engine.commands.arguments import (
    add_data_arguments,
    add_design_arguments,
    add_repeating,
    add_risk_arguments,
    as_spelled_in,
    reading_recipe,
    with_analysis_options,
    with_formulas,
    with_given,
)
from engine.commands.description import described
from engine.commands.reporting import add_report_arguments, tested_externally, with_report_options
from engine.commands.targets import check_targets, files_read
from engine.commands.terminal import as_json, as_text
from engine.data.amendments import amended
from engine.data.dataset import Dataset
from engine.data.read import read_dataset
from engine.errors import Flag, Refusal
from engine.export.files import WRITERS, write_results
from engine.export.script import data_beside, require_repeatable
from engine.export.text import save_csv
from engine.methods.best_panel import BEST_PANEL
from engine.methods.catalogue import METHODS
from engine.methods.choice import MethodChoice
from engine.preprocess.plan import GAPS
from engine.project.file import open_project, save_project
from engine.project.project import SUFFIX
from engine.recipe import Recipe
from engine.report.blocks.table import Field, Table
from engine.report.labelled import labelled
from engine.report.paper.summary import cautions, notes, verdict_paragraphs
from engine.report.selection.coefficients import coefficient_table
from engine.report.selection.confidence import confirmed_sentences
from engine.report.selection.sizes import sizes_table
from engine.results import Results
from engine.runtime.job import Job


def add_arguments(parser: ArgumentParser) -> None:
    parser.description = "Select markers. Options given here replace those of --recipe, or of the project."
    parser.epilog = "methods:\n" + "\n".join(f"  {each.id:22}{each.advice}" for each in METHODS.values())
    add_data_arguments(parser, f"a spreadsheet, text or statistics file, or a {SUFFIX} project to repeat")
    add_design_arguments(parser)
    add, repeating = parser.add_argument, partial(add_repeating, parser)
    help = "answer the study check's other questions as suggested"
    add("--accept-suggestions", action="store_true", help=help)
    add_risk_arguments(parser, "risks are of an event by then (default: near the median time)", "the study's")
    repeating("--method", "ID", "default: lasso; the first is primary")
    add(
        "--size",
        metavar="K",
        type=int,
        help="for best-panel: at most so many markers besides the always-included",
    )
    add(
        "--budget",
        metavar="COST",
        type=float,
        help="for best-panel: the most that its markers may cost together",
    )
    add("--curves", action="store_true", help="let each marker's slope change at its median")
    add(
        "--missing",
        choices=list(GAPS),
        help="estimate gaps from other markers (the default), by multiple imputation, or by the median",
    )
    add("--divide-by", metavar="COLUMN", help="allow for dilution by a column, such as creatinine")
    add("--median-quotient", action="store_true", help="or by each sample's median quotient")
    add("--specificity", metavar="SHARE", type=float, help="set the threshold to give this, such as 0.95")
    add("--sensitivity", metavar="SHARE", type=float, help="or to give this")
    add("--seed", metavar="N", type=int, help="default: 0")
    add("--threads", metavar="N", type=int, help="default: one per core; it changes no number")
    add("--no-validation", action="store_true", help="skip the nested validation")
    add("--trees", action="store_true", help="also test each panel in bagged trees")
    repeating(
        "--out",
        "FILE",
        f"an .xlsx workbook, a .docx report, a .zip of its figures, an .R script or a {SUFFIX} project",
        Path,
    )
    add_report_arguments(parser)
    add("--prepared", metavar="FILE.csv", type=Path, help="write the predictors after preprocessing")
    add("--json", action="store_true", help="print the result as JSON")


def run(arguments: Namespace, job: Job) -> str:
    analyse = _repeat_project if arguments.data.suffix.lower() == SUFFIX else _analyse_file
    results, remarks = analyse(arguments, job.part(0, 0.9))
    for path in arguments.out:
        write(results, path, job.part(0.9, 1))
    if arguments.prepared:
        save_csv(_prepared(results), arguments.prepared)
    if arguments.json:
        return as_json(described(results, [*remarks, *cautions(results), *notes(results)]))
    results, parts = labelled(results), []
    remarks += [*cautions(results), *notes(results)]
    for result, _ in results.finished:
        verdict = " ".join(each.text for each in verdict_paragraphs(results, result))
        parts += [verdict, as_text(coefficient_table(results, result))]
        parts += [as_text(sizes_table(results, result))] if result.fit.sizes else []
    confirmed = (
        " ".join(confirmed_sentences(results))
        if any(each.method.selects for each, _ in results.finished)
        else ""
    )
    return "\n\n".join(filter(None, [*parts, confirmed, "\n".join(remarks)]))


def _analyse_file(arguments: Namespace, job: Job) -> tuple[Results, list[str]]:
    recipe = reading_recipe(arguments)
    _check_targets(arguments, files_read(arguments.data, recipe.reading))
    return analysed(partial(read_dataset, arguments.data, job=job.part(0, 0.1)), recipe, arguments, job), []


def analysed(read: Rereader, recipe: Recipe, arguments: Namespace, job: Job) -> Results:
    recipe = _with_options(recipe, arguments)
    dataset = read(recipe.reading)
    dataset, recipe = answered(
        dataset, as_spelled_in(dataset, recipe, arguments), arguments, job.part(0.1, 0.1), read
    )
    return _run(dataset, recipe, arguments, job.part(0.1, 1))


def _run(dataset: Dataset, recipe: Recipe, arguments: Namespace, job: Job) -> Results:
    recipe = with_report_options(dataset, recipe, arguments, job.part(0, 0))
    if any(each.suffix.lower() == ".r" for each in arguments.out):
        require_repeatable([each.id for each in recipe.methods], build_outcome(dataset, recipe.design).target)
    return tested_externally(run_analysis(dataset, recipe, job.part(0, 0.95)), arguments, job.part(0.95, 1))


def _repeat_project(arguments: Namespace, job: Job) -> tuple[Results, list[str]]:
    if arguments.sheet is not None or arguments.recipe or arguments.stack or arguments.stack_sheet:
        raise Refusal("A project has its own data and recipe; leave out --sheet, --stack and --recipe.")
    _check_targets(arguments, [arguments.data])
    project = open_project(arguments.data, job.part(0, 0.1))
    recipe = _with_options(with_formulas(project.recipe, arguments), arguments)
    dataset = amended(project.dataset, recipe.reading) if arguments.compute else project.dataset
    dataset, recipe = answered(
        dataset, as_spelled_in(dataset, recipe, arguments), arguments, job.part(0.1, 0.1)
    )
    saved = project.current_results
    results = _run(dataset, recipe, arguments, job.part(0.1, 1))
    if results.external is None and project.results is not None:
        results = dataclasses.replace(results, external=project.results.external)
    if saved is None:
        stale = "The project's results were out of date; these are from its settings as they were saved."
        return results, [stale] if project.results else []
    # A lambda picked by eye on one curve means nothing on another.
    is_same = replace(recipe, validation=saved.recipe.validation).fits_as(saved.recipe)
    return _with_choices(results, saved) if is_same else results, []


def _with_choices(results: Results, saved: Results) -> Results:
    """What the user changed after the run: each method's lambda or size, and the threshold."""
    for id, result in saved.methods.items():
        if result.is_resized:
            results = results.with_choice(id, result.index + 1)
        if result.choice is not None and result.fit.curve is not None:
            by_hand = float(result.fit.curve.lambdas[result.index])
            results = results.with_choice(id, by_hand if result.choice == "hand-picked" else result.choice)
    return results.with_threshold(saved.moved_threshold)


def _with_options(recipe: Recipe, arguments: Namespace) -> Recipe:
    recipe = with_analysis_options(recipe, arguments)
    validated = recipe.validation.enabled and not arguments.no_validation
    if arguments.horizon is not None and recipe.design.outcome and recipe.design.outcome.time is None:
        raise Refusal("A horizon is for a time to event", "give the follow-up time too", Flag("--time"))
    risks = {"horizon": arguments.horizon, "prevalence": arguments.prevalence}
    aims = {
        name: share for name in ("specificity", "sensitivity") if (share := vars(arguments)[name]) is not None
    }
    if len(aims) > 1:
        raise Refusal("A threshold can fix the specificity or the sensitivity, but not both; leave one out.")
    validation = with_given(
        recipe.validation,
        enabled=validated,
        trees=arguments.trees or None,
        threshold=next(iter(aims), None),
        **risks,
        **aims,
    )
    plan = with_given(
        recipe.preprocessing,
        curves=arguments.curves or None,
        missing=arguments.missing,
        divide_by=arguments.divide_by,
        median_quotient=arguments.median_quotient or None,
    )
    return replace(
        recipe, methods=_with_panel_options(recipe, arguments), validation=validation, preprocessing=plan
    )


def _with_panel_options(recipe: Recipe, arguments: Namespace) -> tuple[MethodChoice, ...]:
    given = {name: value for name in ("size", "budget") if (value := vars(arguments)[name]) is not None}
    if given and all(choice.id != BEST_PANEL.id for choice in recipe.methods):
        raise Refusal(f"--{next(iter(given))} is for the best panel; add --method {BEST_PANEL.id}.")
    return tuple(
        replace(each, options=each.options | given) if each.id == BEST_PANEL.id else each
        for each in recipe.methods
    )


def _check_targets(arguments: Namespace, data_files: list[Path]) -> None:
    inputs = [*data_files, arguments.recipe]
    inputs += [arguments.dictionary, arguments.external, arguments.external_join]
    check_targets(arguments.out, "--out", (*WRITERS, SUFFIX), inputs)
    check_targets(
        [data_beside(each) for each in arguments.out if each.suffix.lower() == ".r"],
        "--out",
        (".csv",),
        inputs,
    )
    check_targets([arguments.prepared] if arguments.prepared else [], "--prepared", (".csv",), inputs)


def write(results: Results, path: Path, job: Job) -> None:
    if path.suffix.lower() == SUFFIX:
        save_project(path, results.cohort.dataset, results.recipe, results, job)
    else:
        write_results(results, path, job)


def _prepared(results: Results) -> Table:
    columns = zip(results.terms, results.sample.columns, strict=True)
    return Table("Prepared predictors", tuple(Field(term.name, values, "number") for term, values in columns))
