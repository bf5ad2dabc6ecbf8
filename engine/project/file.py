"""Saving and opening a project."""

from dataclasses import replace
from pathlib import Path

from msgspec import structs

from engine.cohort.outcome import build_outcome
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.preprocess.pipeline import steps_for
from engine.project.archive import Damaged, read_archive, write_archive
from engine.project.codec import Decoder, Encoder
from engine.project.migrations import migrated
from engine.project.project import Project
from engine.recipe import Recipe
from engine.results import Results
from engine.runtime.job import Job


def save_project(
    path: Path | str, dataset: Dataset, recipe: Recipe, results: Results | None, job: Job | None = None
) -> None:
    """The study may be unfinished, and its results partial or out of date."""
    job = job or Job()
    encoder = Encoder(job)
    project = encoder.encode(Project(dataset, recipe, results))
    write_archive(Path(path), {"shared": encoder.shared, "project": project}, encoder.arrays, job)


def open_project(path: Path | str, job: Job | None = None) -> Project:
    path, job = Path(path), job or Job()
    try:
        return _decoded(*read_archive(path, job), job)
    except OSError as error:
        raise Refusal(f"“{path}” cannot be opened: {error.strerror}.") from None
    except Damaged as error:
        raise Refusal(
            f"“{path.name}” is damaged or is not a Lariat project; open another copy, or start from the data file."
        ) from error


def _decoded(version: int, document: dict, arrays: list, job: Job) -> Project:
    try:
        document = migrated(document, arrays, version, job)
        project = Decoder(arrays, document["shared"], job).decode(document["project"])
        if not (isinstance(project, Project) and _is_coherent(project)):
            raise Damaged
        return _with_later_options(_with_competing_events(project) if version == 1 else project)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise Damaged from error


def _is_coherent(project: Project) -> bool:
    """Checksums catch accidents. This catches the edits that would put numbers beside the wrong names."""
    results = project.results
    if results is None:
        return _is_rectangular(project.dataset)
    terms, rows = len(results.terms), len(results.cohort.rows)
    kinds = [type(step) for step in results.preprocessor.steps]
    return (
        all(map(_is_rectangular, {project.dataset, results.cohort.dataset}))
        and kinds == steps_for(results.preprocessor.plan, results.preprocessor.combat is not None)
        and results.sample.columns.shape == (terms, rows)
        and len(results.target.y) == rows
        and all(model.coef.shape[:1] == (terms,) for _, model in results.finished)
    )


def _is_rectangular(dataset: Dataset) -> bool:
    shape = (dataset.rows,)
    return all(column.values.shape == column.status.shape == shape for column in dataset.columns)


def _with_competing_events(project: Project) -> Project:
    """Version 1 did not look for them, so its outcome is made again, around the numbers that it stored."""
    if project.results is None or (outcome := (cohort := project.results.cohort).design.outcome) is None:
        return project
    settled = cohort.target.settled(outcome, cohort.dataset)
    target = build_outcome(cohort.dataset, structs.replace(cohort.design, outcome=settled)).target
    cohort = replace(cohort, target=replace(target, y=cohort.target.y))
    return replace(project, results=replace(project.results, cohort=cohort))


def _with_later_options(project: Project) -> Project:
    """An option that a method has gained since the file was saved takes its default."""
    results = project.results
    if results is None:
        return project
    for result in list(results.methods.values()):
        defaults = {option.name: option.default for option in result.method.options}
        results = results.with_method(replace(result, options={**defaults, **result.options}))
    return replace(project, results=results)
