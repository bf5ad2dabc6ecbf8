"""Saving and opening a project."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from engine.cohort.outcome import build_outcome
from engine.data.dataset import Dataset
from engine.errors import Refusal
from engine.preprocess.bending import Bending
from engine.preprocess.pipeline import steps_for
from engine.project.archive import Damaged, read_archive, write_archive
from engine.project.codec import Decoder, Encoder
from engine.project.migrations import migrated
from engine.project.project import Project
from engine.recipe import Recipe
from engine.results import Results
from engine.runtime.arrays import Floats
from engine.runtime.job import Job
from engine.validation.preparation import training_sample


def save_project(
    path: Path | str, dataset: Dataset, recipe: Recipe, results: Results | None, job: Job | None = None
) -> None:
    """The study may be unfinished, and its results partial or out of date."""
    save_analyses(path, Project(dataset, recipe, results), job)


def save_analyses(path: Path | str, project: Project, job: Job | None = None) -> None:
    job = job or Job()
    project = replace(project, others=tuple(_without_prepared(each, job) for each in project.others))
    encoder = Encoder(job)
    stored = encoder.encode(project)
    write_archive(Path(path), {"shared": encoder.shared, "project": stored}, encoder.arrays, job)


def _prepared(results: Results, job: Job) -> Floats:
    return training_sample(
        results.cohort, results.preprocessor, np.arange(len(results.cohort.rows)), job.quiet()
    ).columns


def _with_columns(project: Project, columns: Floats) -> Project:
    assert project.results is not None
    return replace(
        project, results=replace(project.results, sample=replace(project.results.sample, columns=columns))
    )


def _without_prepared(project: Project, job: Job) -> Project:
    """The prepared matrix is as large as the data, and follows from them."""
    is_derived = project.results and np.array_equal(
        project.results.sample.columns, _prepared(project.results, job)
    )
    return _with_columns(project, np.empty((0, 0))) if is_derived else project


def _whole(project: Project, job: Job) -> Project:
    if project.results and not project.results.sample.columns.size:
        project = _with_columns(project, _prepared(project.results, job))
    if not _is_coherent(project):
        raise Damaged
    return replace(_with_later_options(project), others=tuple(_whole(each, job) for each in project.others))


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
        project = _whole(project, job)
        return _with_competing_events(project) if version == 1 else project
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
        and kinds == steps_for(results.preprocessor.combat is not None, Bending in kinds)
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
