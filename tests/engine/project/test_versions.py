"""Files of every released version must open whole. If one of these fails, see docs/developers/project-format.md."""

import dataclasses
import json
from pathlib import Path
from typing import get_args

import msgspec
import pytest
from msgspec.structs import replace

from engine.cohort.target import Target, kinds
from engine.methods.evidence import Evidence
from engine.methods.method import Method
from engine.prediction.predictor import predictor_for
from engine.prediction.scoring import score
from engine.preprocess.pipeline import STEPS
from engine.preprocess.step import Step
from engine.project import codec
from engine.project.archive import VERSION, Damaged
from engine.project.file import open_project
from engine.project.format import RECORDS, Schema
from engine.project.migrations import MIGRATIONS
from engine.recipe import load_recipe
from engine.report.paper.manuscript import manuscript_of
from engine.report.sections import workbook_sections
from engine.report.validation.account import validation_figures
from engine.runtime.job import Job
from main import main
from tests.engine.project.make_fixture import numbers, stored_fields

FOLDER = Path(__file__).parent
OUTCOMES = ("binary", "continuous", "time-to-event")
versions = pytest.mark.parametrize("stem", [FOLDER / f"version-{each}" for each in range(1, VERSION + 1)])


@versions
def test_a_saved_file_opens_with_its_numbers(stem):
    results = open_project(stem.with_suffix(".lariat")).current_results
    found, saved = numbers(results), json.loads(stem.with_suffix(".json").read_text("utf-8"))
    assert list(found) == list(saved)
    for id in saved:
        assert found[id] == pytest.approx(saved[id], abs=1e-10)
    assert [result.choice for result in results.methods.values()][:3] == ["1se", "hand-picked", None]
    kinds = {type(part) for result in results.methods.values() for part in result.fit.evidence}
    assert len(kinds) == (6 if stem.name == "version-1" else 8)
    assert results.validation.trees and results.validation.covariates
    assert all(section.blocks for section in (*workbook_sections(results), *manuscript_of(results).sections))


@pytest.mark.parametrize(
    "study", ["continuous", "time-to-event", *(f"every-method-{each}" for each in OUTCOMES)]
)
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
    assert all(section.blocks for section in (*workbook_sections(results), *manuscript_of(results).sections))


def test_a_third_status_saved_by_version_1_gives_net_risks():
    results = open_project(FOLDER / "version-1-every-method-time-to-event.lariat").results
    assert len(results.finished) == 11 and results.target.competing == ("transplant",)


def test_a_recipe_saved_by_version_1_loads():
    project = open_project(FOLDER / "version-1-time-to-event.lariat")
    recipe = load_recipe(FOLDER / "version-1-recipe.json")
    assert project.recipe.preprocessing.missing == "median"
    assert replace(recipe, preprocessing=replace(recipe.preprocessing, missing="median")) == project.recipe


def test_the_format_is_the_one_listed_for_its_version():
    lines = (line.split() for line in (FOLDER / f"version-{VERSION}.txt").read_text("utf-8").splitlines())
    assert stored_fields() == {field: set(types) for field, *types in lines}
    assert len(MIGRATIONS) == VERSION - 1


@pytest.mark.parametrize("name", RECORDS)
def test_the_format_omits_none_of_a_class(name):
    kind = RECORDS[name].kind
    fields = msgspec.structs.fields(kind) if issubclass(kind, msgspec.Struct) else dataclasses.fields(kind)
    assert sorted(RECORDS[name].attributes.values()) == sorted(field.name for field in fields)


def test_every_record_that_a_project_can_hold_is_in_the_format():
    def classes(annotation):
        return {annotation}.union(*map(classes, get_args(annotation)))

    held = {*STEPS, *kinds().values()}.union(
        *(classes(each) for record in RECORDS.values() for each in record.types.values())
    )
    records = {
        k
        for k in held
        if isinstance(k, type) and (dataclasses.is_dataclass(k) or issubclass(k, msgspec.Struct))
    }
    assert records >= set(get_args(Evidence))
    assert records - {Method, Step, Target} <= {record.kind for record in RECORDS.values()}


def test_a_renamed_attribute_keeps_its_stored_name_and_no_field_takes_a_default(monkeypatch):
    @dataclasses.dataclass
    class Later:
        renamed: float = 0.0

    monkeypatch.setitem(RECORDS, "estimate", Schema(Later, "value", value="renamed"))
    stored, decoder = {"record": "estimate", "value": 2.5}, codec.Decoder([], [], Job())
    assert json.loads(bytes(codec.Encoder(Job()).encode(Later(2.5)))) == stored and decoder.decode(
        stored
    ) == Later(2.5)
    with pytest.raises(Damaged):
        decoder.decode({"record": "estimate"})


def test_running_the_saved_file_reproduces_its_numbers(capsys):
    stem = FOLDER / f"version-{VERSION}"
    assert main(["run", str(stem.with_suffix(".lariat")), "--json"]) == 0
    repeated = json.loads(capsys.readouterr().out)["methods"]
    for id, saved in json.loads(stem.with_suffix(".json").read_text("utf-8")).items():
        found = repeated[id]["coefficients"] | repeated[id]["validation"]
        expected = {key: value for key, value in saved.items() if not key.startswith("risk of")}
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=1e-6)
        assert set(repeated[id]["selected"]) <= set(saved)
