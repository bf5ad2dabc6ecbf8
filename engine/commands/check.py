"""`lariat check`: the study check's questions."""

from argparse import ArgumentParser, Namespace

from engine.check.study import check_study
from engine.commands.arguments import (
    add_data_arguments,
    add_design_arguments,
    answers_by_column,
    as_spelled_in,
    reading_recipe,
    with_design_options,
)
from engine.commands.terminal import as_json
from engine.data.read import read_dataset
from engine.runtime.job import Job


def add_arguments(parser: ArgumentParser) -> None:
    parser.description = (
        "List what must be decided before a run, each with its evidence and a suggested answer."
    )
    add_data_arguments(parser)
    add_design_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the questions as JSON")


def check(arguments: Namespace, job: Job) -> str:
    recipe = with_design_options(reading_recipe(arguments), arguments)
    dataset = read_dataset(arguments.data, recipe.reading, job.part(0, 0.7))
    recipe, given = as_spelled_in(dataset, recipe, arguments), answers_by_column(arguments, dataset)
    found = check_study(dataset, recipe, job.part(0.7, 1), given)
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
        first, *others = (
            f'  --answer "{each.columns[0]}={reply.id}"  {reply.label}' for reply in each.replies
        )
        parts.append("\n".join([f"{number}. {each.title}", each.evidence, f"{first} (suggested)", *others]))
    ending = "With the suggested answers:" if parts else "The study check has no question."
    return "\n\n".join([*parts, "\n".join([ending, *notes]) if notes or not parts else ""]).rstrip()
