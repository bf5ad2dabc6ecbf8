"""`lariat check`: the study check's questions. `lariat run` takes their answers the same way."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from engine.check.study import check_study, with_suggested_reading
from engine.commands.arguments import (
    add_data_arguments,
    add_design_arguments,
    answers_by_column,
    as_spelled_in,
    reading_recipe,
    with_design_options,
)
from engine.commands.terminal import as_json
from engine.data.dataset import Dataset
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.recipe import Recipe
from engine.runtime.job import Job


def add_arguments(parser: ArgumentParser) -> None:
    parser.description = (
        "List what must be decided before a run, each with its evidence and a suggested answer."
    )
    add_data_arguments(parser, "a spreadsheet, text or statistics file")
    add_design_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the questions as JSON")


def check(arguments: Namespace, job: Job) -> str:
    recipe = with_design_options(reading_recipe(arguments), arguments)
    dataset = read_dataset(arguments.data, recipe.reading, job.part(0, 0.7))
    found = check_study(
        dataset, as_spelled_in(dataset, recipe), job.part(0.7, 1), answers_by_column(arguments, dataset)
    )
    notes = [*found.cohort.warnings, *found.cohort.notes] if found.cohort else []
    if arguments.json:
        questions = [
            {
                "topic": each.topic,
                "columns": each.columns,
                "question": each.title,
                "evidence": each.evidence,
                "answers": {reply.id: reply.label for reply in each.replies},
                "suggested": each.replies[0].id,
            }
            for each in found.findings
        ]
        return as_json({"questions": questions, "notes": notes})
    parts = []
    for number, each in enumerate(found.findings, 1):
        lines = [f'  --answer "{each.columns[0]}={reply.id}"  {reply.label}' for reply in each.replies]
        parts.append(
            "\n".join([f"{number}. {each.title}", each.evidence, f"{lines[0]} (suggested)", *lines[1:]])
        )
    ending = "With the suggested answers:" if parts else "The study check has no question."
    return "\n\n".join([*parts, "\n".join([ending, *notes]) if notes or not parts else ""]).rstrip()


def answered(
    dataset: Dataset,
    recipe: Recipe,
    arguments: Namespace,
    read: Callable[[Reading], Dataset] | None,
    job: Job,
) -> tuple[Dataset, Recipe]:
    """With the answers that the options give. `read` reads the file again, where there is one."""
    given = answers_by_column(arguments, dataset)
    if not (given or arguments.accept_suggestions):
        return dataset, recipe
    if arguments.accept_suggestions and read is not None:
        dataset, recipe = with_suggested_reading(dataset, recipe, read)
    found = check_study(dataset, recipe, job, given)
    if not arguments.accept_suggestions:
        found.require_answered()
    return found.dataset, found.recipe
