"""Saves a project of the current file version, and lists what that version stores.

    python -m tests.engine.project.make_fixture

Run it once for each new version. The files of a released version are never made again.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import numpy as np
from msgspec.structs import replace

from engine.analysis import run_analysis
from engine.cohort.design import Group, RowFilter
from engine.cohort.examples import EXAMPLES
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.methods.choice import MethodChoice
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.preprocess.plan import Override, Plan
from engine.project.archive import VERSION
from engine.project.file import save_project
from engine.project.format import RECORDS
from engine.recipe import Recipe, Validation
from engine.report.validation.account import validation_figures

FOLDER = Path(__file__).parent
ROWS = 240
COLUMNS = ("Subject ID", "Plate", "Age", "Sex", "Smoking", "BMI", "CRP (mg/L)", "CRP re-measured (mg/L)")
MARKERS = ("Leptin", "Adiponectin", "C3", "IL-6", "IL-10")
METHODS = {
    "lasso": {},
    "adaptive-lasso": {},
    "bolasso": {"samples": 20},
    "bootstrap-ranking": {"samples": 20, "rounds": 2},
    "stability-selection": {"pairs": 20},
    "stepwise": {},
    "corrected-lasso": {},
    "bayesian-panel": {},
    "best-panel": {"size": 2},
    "fixed-model": {},
}


def small_study():
    """Part of the simulated multiplex example, with every kind of evidence and of validation."""
    example = next(each for each in EXAMPLES if each.id == "multiplex")
    header, *rows = (line.split(",") for line in example.path.read_text("utf-8").splitlines()[: ROWS + 1])
    kept = [at for at, name in enumerate(header) if name in COLUMNS or name.split(" (")[0] in MARKERS]
    rows[0][header.index("Age")] = "999"
    recipe = Recipe(
        reading=Reading(marks={"n.d.": "below"}),
        design=replace(example.design, filters=(RowFilter("Age", Group(low=18, high=120)),)),
        preprocessing=Plan(overrides={header[kept[-2]]: Override(log=True)}),
        methods=tuple(MethodChoice(id, options) for id, options in METHODS.items()),
        validation=Validation(folds=3, repeats=2, prevalence=0.3, trees=True),
        seed=7,
    )
    with TemporaryDirectory() as folder:
        path = Path(folder) / example.path.name
        path.write_text("".join(",".join(row[at] for at in kept) + "\n" for row in (header, *rows)), "utf-8")
        results = run_analysis(read_dataset(path, recipe.reading), recipe)
    by_hand = results.methods["adaptive-lasso"].fit.curve.lambdas[12]
    return results.with_choice("lasso", "1se").with_choice("adaptive-lasso", by_hand).with_threshold(0.25)


def numbers(results):
    """What a user would notice if an old project opened differently."""
    found = {}
    for result, model in results.finished:
        id, figures = result.method.id, validation_figures(results, result.method.id)
        found[id] = {results.terms[index].name: model.coef[index] for index in model.selected}
        found[id] |= {key: figures[key] for key in ("auc", "sensitivity", "threshold") if key in figures}
        risks = score(predictor_for(results, id), results.cohort.dataset).predictions
        found[id] |= {f"risk of row {row}": risks[row] for row in range(1, ROWS, 60)}
    return found


def stored_fields():
    """For each record and field, what it may hold."""
    return {
        f"{name}.{stored}": _type_names(annotation)
        for name, record in RECORDS.items()
        for stored, annotation in record.types.items()
    }


def _type_names(annotation):
    origin, arguments = get_origin(annotation), [each for each in get_args(annotation) if each is not ...]
    if origin is Literal:
        return {json.dumps(each).replace(" ", "\\u0020") for each in arguments}
    if origin in (Union, UnionType):
        return set().union(*map(_type_names, arguments))
    if origin is None:
        records = {record.kind: name for name, record in RECORDS.items()} | {NoneType: "null"}
        return {records.get(annotation) or annotation.__name__.lower()}
    if origin is np.ndarray or origin.__name__ == "NDArray":
        return {"array"}
    container = "list" if origin.__name__ in ("tuple", "Sequence") else "mapping"
    return {
        f"{container}[{place}]:{name}" for place, each in enumerate(arguments) for name in _type_names(each)
    }


if __name__ == "__main__":
    study, stem = small_study(), FOLDER / f"version-{VERSION}"
    save_project(stem.with_suffix(".lariat"), study.cohort.dataset, study.recipe, study)
    stem.with_suffix(".json").write_text(json.dumps(numbers(study), indent=1) + "\n", "utf-8")
    lines = (f"{field} {' '.join(sorted(types))}\n" for field, types in stored_fields().items())
    stem.with_suffix(".txt").write_text("".join(lines), "utf-8")
