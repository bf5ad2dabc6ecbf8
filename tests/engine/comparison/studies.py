"""Small studies, described without running a method."""

from engine.analysis import prepare
from engine.comparison.describe import describe_markers
from engine.recipe import Recipe
from engine.runtime.job import Job
from tests.engine.cohort.tables import design, labels, numbers, table


def dataset(y, columns, subject=None):
    def column(name, cells):
        return (labels if any(isinstance(c, str) and c[0] not in "<>" for c in cells) else numbers)(
            name, cells
        )

    whose = [] if subject is None else [labels("who", [f"s{code}" for code in subject])]
    return table(numbers("y", y), *map(column, columns, columns.values()), *whose)


def recipe(columns, subject=None, roles=None, **fields):
    whose = {} if subject is None else {"who": "subject"}
    return Recipe(design=design(roles=dict.fromkeys(columns, "predictor") | whose | (roles or {})), **fields)


def describe(y, columns, subject=None, roles=None):
    results = prepare(dataset(y, columns, subject), recipe(columns, subject, roles), Job())
    return describe_markers(results.cohort, results.preprocessor, results.sample, Job())
