"""Files of every released version must open whole. If one of these fails, see engine/project/schema.py."""

import dataclasses
import json
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from engine.methods.evidence import Evidence
from engine.methods.method import Method
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.project import codec
from engine.project.archive import VERSION
from engine.project.file import open_project
from engine.project.schema import RECORDS, RETIRED, fields_of
from engine.recipe import load_recipe
from engine.report.paper.manuscript import manuscript_sections
from engine.report.sections import workbook_sections
from engine.report.validation.account import validation_figures
from engine.runtime.job import Job
from main import main
from tests.engine.project.make_fixture import numbers, stored_fields

FOLDER = Path(__file__).parent
versions = pytest.mark.parametrize("stem", [FOLDER / f"version-{each}" for each in range(1, VERSION + 1)])


@versions
def test_a_saved_file_opens_with_its_numbers(stem):
    results = open_project(stem.with_suffix(".lariat")).current_results
    found, saved = numbers(results), json.loads(stem.with_suffix(".json").read_text("utf-8"))
    assert list(found) == list(saved)
    for id in saved:
        assert found[id] == pytest.approx(saved[id], abs=1e-10)
    assert [result.choice for result in results.methods.values()][:3] == ["1se", "hand-picked", None]
    assert len({type(part) for result in results.methods.values() for part in result.fit.evidence}) == 6
    assert results.validation.trees and results.validation.covariates
    assert all(section.blocks for section in (*workbook_sections(results), *manuscript_sections(results)))


@pytest.mark.parametrize("study", ["continuous", "time-to-event"])
def test_other_outcomes_saved_by_version_1_open_with_their_predictions(study):
    project = open_project(FOLDER / f"version-1-{study}.lariat")
    results, saved = project.current_results, json.loads((FOLDER / f"version-1-{study}.json").read_text())
    assert [result.method.id for result, _ in results.finished] == list(saved)
    for result, model in results.finished:
        id = result.method.id
        coefficients = {results.terms[index].name: model.coef[index] for index in model.selected}
        assert coefficients == saved[id]["coefficients"]
        assert saved[id]["validation"].items() <= validation_figures(results, id).items()
        predictions = score(predictor_for(results, id), project.dataset).predictions
        assert predictions == pytest.approx(saved[id]["predictions"], abs=1e-10)
    assert all(section.blocks for section in (*workbook_sections(results), *manuscript_sections(results)))


def test_a_recipe_saved_by_version_1_loads():
    project = open_project(FOLDER / "version-1-time-to-event.lariat")
    assert load_recipe(FOLDER / "version-1-recipe.json") == project.recipe


@versions
def test_what_a_version_stored_is_still_known_and_later_fields_have_defaults(stem):
    lines = (line.split() for line in stem.with_suffix(".txt").read_text("utf-8").splitlines())
    then, now = {field: set(types) for field, *types in lines}, stored_fields()
    # The records that only retired fields held.
    then = {
        key: types
        for key, types in then.items()
        if key not in RETIRED and not key.startswith(("curves.", "at-horizon."))
    }
    assert [field for field, types in then.items() if not types <= now.get(field, set())] == []
    records = {field.partition(".")[0] for field in then}
    added = [field.split(".") for field in now.keys() - then.keys() if field.partition(".")[0] in records]
    assert [(name, field) for name, field in added if not fields_of(RECORDS[name])[field].has_default] == []


def test_every_record_that_a_project_can_hold_is_in_the_schema():
    def classes(annotation):
        return {annotation}.union(*map(classes, get_args(annotation)))

    held = set().union(*(classes(f.type) for kind in RECORDS.values() for f in fields_of(kind).values()))
    records = {
        k
        for k in held
        if isinstance(k, type) and (dataclasses.is_dataclass(k) or issubclass(k, msgspec.Struct))
    }
    assert records >= set(get_args(Evidence))
    assert records - {Method} <= set(RECORDS.values())


def test_a_renamed_field_keeps_its_stored_name_and_a_new_one_takes_its_default(monkeypatch):
    @dataclasses.dataclass
    class Later:
        renamed: float = dataclasses.field(metadata={"stored_as": "value"})
        added: str = "as before"

    monkeypatch.setitem(RECORDS, "estimate", Later)
    assert codec.Decoder([], [], Job()).decode({"record": "estimate", "value": 2.5}) == Later(
        2.5, "as before"
    )


def test_running_the_saved_file_reproduces_its_numbers(capsys):
    stem = FOLDER / f"version-{VERSION}"
    assert main(["run", str(stem.with_suffix(".lariat")), "--json"]) == 0
    repeated = json.loads(capsys.readouterr().out)["methods"]
    for id, saved in json.loads(stem.with_suffix(".json").read_text("utf-8")).items():
        found = repeated[id]["coefficients"] | repeated[id]["validation"]
        expected = {key: value for key, value in saved.items() if not key.startswith("risk of")}
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)
        assert set(repeated[id]["selected"]) <= set(saved)
