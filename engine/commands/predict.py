"""`lariat predict`: a saved model's predictions for new subjects."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from msgspec import structs
from scipy.special import expit, logit

from engine.commands.arguments import (
    add_data_arguments,
    add_repeating,
    add_risk_arguments,
    pair,
    reading_recipe,
)
from engine.commands.reporting import typed_factor
from engine.commands.targets import check_targets, files_read
from engine.commands.terminal import as_text
from engine.errors import Refusal
from engine.export.scores import write_scores
from engine.prediction.matching import read_new_file
from engine.prediction.scoring import score
from engine.prediction.testing import model_in_use
from engine.project.file import open_project
from engine.report.blocks.section import Paragraph, blocks_of
from engine.report.blocks.table import Table
from engine.report.model.scores import score_report
from engine.results import Results
from engine.runtime.job import Job


def add_arguments(parser: ArgumentParser) -> None:
    parser.description = "Score new subjects, and test the model on those that have an outcome."
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT.lariat", help="a project with results")
    add_data_arguments(parser, "the new subjects; only the columns that the model uses are needed")
    add("--out", metavar="FILE", type=Path, action="append", required=True, help=".csv or .xlsx (repeats)")
    add("--method", metavar="ID", help="default: the project's primary method")
    add_risk_arguments(parser, "for a time to event (default: the project's)", "the project's")
    add_repeating(parser, "--map", "OLD=NEW", "what this file calls a column of the training file")
    scale = "multiply a marker to bring it to the study's units; 1 keeps it"
    add_repeating(parser, "--scale", "COLUMN=FACTOR", scale)
    namesakes = parser.add_mutually_exclusive_group().add_argument
    for name, are_new, help in (
        ("--new-batches", True, "no batch is a training batch, even if it holds training rows"),
        ("--same-batches", False, "a batch with a training batch's name is that same run"),
    ):
        namesakes(name, action="store_const", const=are_new, dest="new_batches", help=help)
    add(
        "--align-batches",
        action="store_true",
        help="align new batches to the study; each must have its case mix",
    )
    add("--accept-suggestions", action="store_true", help="answer questions about units as suggested")


def predict(arguments: Namespace, job: Job) -> str:
    reading = reading_recipe(arguments).reading
    mapping = dict(pair(text, "--map takes OLD=NEW") for text in arguments.map)
    inputs = [arguments.project, arguments.recipe, *files_read(arguments.data, reading)]
    check_targets(arguments.out, "--out", (".csv", ".xlsx"), inputs)
    results = _saved_results(arguments.project, job.part(0, 0.1))
    if arguments.horizon is not None and "horizon" not in results.target.settings:
        raise Refusal("This model's outcome is no time to event, so it has no horizon; leave out --horizon.")
    if arguments.prevalence is not None:
        results = _at_prevalence(results, arguments.prevalence)
    predictor = model_in_use(results, arguments.method, arguments.horizon)
    dataset = read_new_file(predictor, arguments.data, reading, mapping, job.part(0.1, 0.5))
    scores = score(
        predictor,
        dataset,
        mapping,
        job.part(0.5, 0.6),
        new_batches=arguments.new_batches,
        align=arguments.align_batches,
        factors=dict(typed_factor(text, results.cohort.dataset) for text in arguments.scale),
        accept_suggestions=arguments.accept_suggestions,
    )
    for path in arguments.out:
        write_scores(scores, path, job.part(0.6, 1))
    report = score_report(scores)
    blocks = [report.verdict, *blocks_of(report.remarks)]
    if scores.has_namesakes:
        blocks.append(Paragraph("If the batches are the study's own runs, add --same-batches."))
    shown = (block for block in blocks if isinstance(block, Table | Paragraph))
    return "\n\n".join(as_text(block) if isinstance(block, Table) else block.text for block in shown)


def _at_prevalence(results: Results, prevalence: float) -> Results:
    """The same subjects stay positive, as a threshold that was set by hand moves with the risks."""
    if "prevalence" not in results.target.settings:
        raise Refusal("Only a binary outcome has a prevalence; leave out --prevalence.")
    validation = structs.replace(results.recipe.validation, prevalence=prevalence)
    moved = replace(results, recipe=structs.replace(results.recipe, validation=validation))
    if results.moved_threshold is None:
        return moved
    log_odds = logit(results.moved_threshold) + moved.log_odds_shift - results.log_odds_shift
    return moved.with_threshold(expit(log_odds))


def _saved_results(path: Path, job: Job) -> Results:
    project = open_project(path, job)
    if project.current_results is None:
        state = "no results" if project.results is None else "results that are out of date"
        raise Refusal(f"“{path.name}” holds {state}; run its analysis and save it again.")
    return project.current_results
