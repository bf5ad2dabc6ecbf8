"""The study check's questions, answered by a command's options."""

from argparse import Namespace

from engine.check.study import Rereader, check_study, with_suggested_reading
from engine.commands.arguments import answers_by_column
from engine.data.dataset import Dataset
from engine.recipe import Recipe
from engine.runtime.job import Job


def answered(
    dataset: Dataset, recipe: Recipe, arguments: Namespace, job: Job, read: Rereader | None = None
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
