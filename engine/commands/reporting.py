"""The options of `lariat run` that say how results are reported, and on which other cohort they are tested."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from engine.commands.arguments import add_repeating, pair, with_given
from engine.data.cells import typed_number
from engine.data.dataset import Dataset
from engine.data.reading import Join, Reading
from engine.errors import Refusal
from engine.prediction.matching import read_new_file
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.prediction.testing import with_external
from engine.recipe import Recipe
from engine.report.names import read_dictionary
from engine.results import Results
from engine.runtime.job import Job


def add_report_arguments(parser: ArgumentParser) -> None:
    add, repeating = parser.add_argument, partial(add_repeating, parser)
    add(
        "--dictionary",
        metavar="FILE",
        type=Path,
        help="a table with the columns name, label, unit and levels",
    )
    repeating("--describe", "COLUMN", "a column for Table 1, in place of those that look clinical")
    repeating("--subgroup", "COLUMN", "give the performance by this column, in place of sex and age")
    add("--figure-width", metavar="MM", type=float, help="such as 85 for a journal's column")
    add("--external", metavar="FILE", type=Path, help="a cohort to test on, for the results and the report")
    add(
        "--external-join",
        metavar="FILE",
        type=Path,
        help="a table with more of that cohort's columns, matched by ID",
    )
    repeating("--map", "OLD=NEW", "what that cohort calls a column")
    repeating("--scale", "COLUMN=FACTOR", "multiply that cohort's marker to bring it to the study's units")
    add(
        "--recalibrate",
        action="store_true",
        help="recalibrate the equation to the external or held-out cohort",
    )


def with_report_options(dataset: Dataset, recipe: Recipe, arguments: Namespace, job: Job) -> Recipe:
    """All that can be refused is refused here, before the run."""
    for path in filter(None, [arguments.external, arguments.external_join]):
        if not path.is_file():
            raise Refusal(f"There is no file “{path}”; check its name.")
    if arguments.external is None and (arguments.external_join or arguments.map or arguments.scale):
        raise Refusal(
            "--external-join, --map and --scale are for an external cohort; name it with --external."
        )
    described, subgroups = (
        tuple(dataset.column(dataset.spelling(name)).name for name in names) or None
        for names in (arguments.describe, arguments.subgroup)
    )
    labels = recipe.presentation.labels | (
        read_dictionary(arguments.dictionary, dataset, job) if arguments.dictionary else {}
    )
    chosen = {"figure_width": arguments.figure_width, "recalibrate": arguments.recalibrate or None}
    return replace(
        recipe,
        presentation=with_given(
            recipe.presentation, labels=labels, described=described, subgroups=subgroups, **chosen
        ),
    )


def tested_externally(results: Results, arguments: Namespace, job: Job) -> Results:
    if arguments.external is None:
        return results
    predictor, mapping = (
        predictor_for(results),
        dict(pair(text, "--map takes OLD=NEW") for text in arguments.map),
    )
    join = arguments.external_join and Join(path=str(arguments.external_join.absolute()))
    dataset = read_new_file(predictor, arguments.external, Reading(join=join), mapping, job.part(0, 0.7))
    factors = dict(typed_factor(text, results.cohort.dataset) for text in arguments.scale)
    return with_external(
        results,
        score(
            predictor,
            dataset,
            mapping,
            job.part(0.7, 1),
            factors=factors,
            accept_suggestions=arguments.accept_suggestions,
        ),
    )


def typed_factor(text: str, training: Dataset) -> tuple[str, float]:
    name, typed = pair(text, "--scale takes COLUMN=FACTOR")
    if not (factor := typed_number(typed)) > 0:
        raise Refusal(f"The factor for “{name}” must be above 0.")
    return training.column(training.spelling(name)).name, factor
