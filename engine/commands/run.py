"""`lariat run`: an analysis without the window."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from engine.analysis import run_analysis
from engine.commands.arguments import reading_recipe, with_analysis_options
from engine.commands.terminal import as_json, as_text
from engine.data.read import read_dataset
from engine.errors import Refusal
from engine.export.text import save_csv
from engine.files import check_writable
from engine.job import Job
from engine.report.coefficients import coefficient_table
from engine.report.summary import cautions, notes
from engine.report.table import Field, Table
from engine.results import Results


def _write_workbook(results: Results, path: Path, job: Job) -> None:
    # Imported here, since matplotlib takes longer to load than most analyses take to run.
    from engine.export.workbook import write_workbook

    write_workbook(results, path, job)


_WRITERS: dict[str, Callable[[Results, Path, Job], None]] = {".xlsx": _write_workbook}


def run(arguments: Namespace, job: Job) -> str:
    recipe = with_analysis_options(reading_recipe(arguments), arguments)
    _check_targets(arguments)
    dataset = read_dataset(arguments.data, recipe.reading, job.part(0, 0.1))
    results = run_analysis(dataset, recipe, job.part(0.1, 0.9))
    for path in arguments.out:
        _WRITERS[path.suffix.lower()](results, path, job.part(0.9, 1))
    if arguments.prepared:
        save_csv(_prepared(results), arguments.prepared)
    if arguments.json:
        return as_json(_described(results))
    tables = [as_text(coefficient_table(results, result)) for result, _ in results.finished]
    return "\n\n".join([*tables, "\n".join([*cautions(results), *notes(results)])]).rstrip()


def _check_targets(arguments: Namespace) -> None:
    for path in arguments.out:
        if path.suffix.lower() not in _WRITERS:
            raise Refusal(f"“{path}” is not a kind of file that --out writes; use {' or '.join(_WRITERS)}.")
    for path in filter(None, [*arguments.out, arguments.prepared]):
        if path.exists() and arguments.data.exists() and path.samefile(arguments.data):
            raise Refusal(f"“{path}” is the data file, which is never changed; choose another name.")
        check_writable(path)


def _prepared(results: Results) -> Table:
    columns = zip(results.terms, results.sample.columns, strict=True)
    return Table("Prepared predictors", tuple(Field(term.name, values, "number") for term, values in columns))


def _described(results: Results) -> dict[str, Any]:
    methods: dict[str, Any] = {id: {"problem": result.problem} for id, result in results.methods.items()}
    for result, model in results.finished:
        coefficients = {results.terms[index].name: model.coef[index] for index in model.selected}
        methods[result.method.id] = described = {
            "selected": list(coefficients),
            "intercept": model.intercept,
            "coefficients": coefficients,
        }
        if result.fit.curve is not None:
            described["lambda"] = result.fit.curve.lambdas[result.index]
    return {
        "rows": len(results.cohort.rows),
        "events": results.cohort.events,
        "notes": [*cautions(results), *notes(results)],
        "methods": methods,
    }
