"""`lariat predict`: a saved model's predictions for new subjects."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from engine.commands.arguments import add_data_arguments, pair, reading_recipe
from engine.commands.targets import check_targets, files_read
from engine.commands.terminal import as_text
from engine.errors import Refusal
from engine.export.scores import write_scores
from engine.job import Job
from engine.prediction.matching import read_new_file
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.project.file import open_project
from engine.report.scores import score_sections
from engine.report.section import Paragraph
from engine.report.table import Table
from engine.results import Results


def add_arguments(parser: ArgumentParser) -> None:
    parser.description = "Score new subjects, and test the model on those that have an outcome."
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT.lariat", help="a project with results")
    add_data_arguments(parser, "the new subjects; only the columns that the model uses are needed")
    add("--out", metavar="FILE", type=Path, action="append", required=True, help=".csv or .xlsx (repeats)")
    add("--method", metavar="ID", help="default: the project's primary method")
    add("--horizon", metavar="TIME", type=float, help="for a time to event (default: the project's)")
    add(
        "--map",
        metavar="OLD=NEW",
        action="append",
        default=[],
        help="what this file calls a column of the training file (repeats)",
    )
    add(
        "--new-batches",
        action="store_true",
        help="batches are new even where a training batch has their name",
    )


def predict(arguments: Namespace, job: Job) -> str:
    reading = reading_recipe(arguments).reading
    mapping = dict(pair(text, "--map takes OLD=NEW") for text in arguments.map)
    inputs = [arguments.project, arguments.recipe, *files_read(arguments.data, reading)]
    check_targets(arguments.out, "--out", (".csv", ".xlsx"), inputs)
    results = _saved_results(arguments.project, job.part(0, 0.1))
    if arguments.horizon is not None and results.cohort.family != "cox":
        raise Refusal("This model's outcome is no time to event, so it has no horizon; leave out --horizon.")
    predictor = predictor_for(results, arguments.method, arguments.horizon)
    dataset = read_new_file(predictor, arguments.data, reading, mapping, job.part(0.1, 0.5))
    scores = score(predictor, dataset, mapping, job.part(0.5, 0.6), new_batches=arguments.new_batches)
    for path in arguments.out:
        write_scores(scores, path, job.part(0.6, 1))
    blocks = [block for section in score_sections(scores)[1:] for block in section.blocks]
    return "\n\n".join(
        as_text(block) if isinstance(block, Table) else block.text
        for block in blocks
        if isinstance(block, Table | Paragraph)
    )


def _saved_results(path: Path, job: Job) -> Results:
    project = open_project(path, job)
    if project.current_results is None:
        state = "no results" if project.results is None else "results that are out of date"
        raise Refusal(f"“{path.name}” holds {state}; run its analysis and save it again.")
    return project.current_results
