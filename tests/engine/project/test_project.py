import dataclasses
import json
import subprocess
import sys
import tracemalloc
import zipfile
from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from engine.analysis import run_analysis
from engine.data.read import read_dataset
from engine.data.reading import Join, Pivot, Reading
from engine.errors import Cancelled, Refusal
from engine.project.file import open_project, save_project
from engine.recipe import Recipe
from engine.runtime.job import Job
from tests.engine.cohort.tables import noise, table
from tests.engine.prediction import studies

FIXTURE = Path(__file__).parent / "version-1.lariat"


def assert_same(first, second, where="project"):
    if first is second:
        return
    if isinstance(first, np.ndarray):
        np.testing.assert_array_equal(first, second, where, strict=True)
    elif dataclasses.is_dataclass(first) or isinstance(first, msgspec.Struct):
        assert type(first) is type(second), where
        for name in getattr(first, "__struct_fields__", None) or first.__dataclass_fields__:
            assert_same(getattr(first, name), getattr(second, name), f"{where}.{name}")
    elif isinstance(first, Mapping):
        assert_same(tuple(first.items()), tuple(second.items()), where)
    elif isinstance(first, tuple):
        for pair in zip(first, second, strict=True):
            assert_same(*pair, where)
    else:
        assert first == second or (first != first and second != second), where


def reopened(folder, dataset, recipe, results):
    save_project(folder / "study.lariat", dataset, recipe, results)
    project = open_project(folder / "study.lariat")
    assert_same((dataset, recipe, results), (project.dataset, project.recipe, project.results))
    return project


@pytest.mark.parametrize("outcome", ["Status", "Score"])
def test_every_stage_of_a_run_reopens_identically(tmp_path, outcome):
    recipe = studies.recipe(outcome, ["lasso", "corrected-lasso"], enabled=True, trees=True)
    dataset, stages = read_dataset(studies.saved(studies.subjects(), tmp_path / "a.csv"), recipe.reading), []
    final = run_analysis(dataset, recipe, Job(on_partial=stages.append))
    assert any(each.validation and len(each.validation.methods) == 1 for each in stages)
    for results in (*stages, final.with_choice("lasso", 0.05).with_threshold(0.3)):
        project = reopened(tmp_path, dataset, recipe, results)
        assert project.current_results is project.results
        assert all(column in project.dataset.columns for column in project.results.cohort.predictors)


def test_an_unfinished_study_keeps_its_choices_and_open_questions(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,x\n2,y\nND,x\n99,y\n3,x\n")
    dataset = read_dataset(tmp_path / "a.csv", Reading(missing_codes=("99",)))
    recipe = Recipe(reading=Reading(pivot=Pivot("a", "b", "c"), join=Join(path="other.csv")))
    project = reopened(tmp_path, dataset, recipe, None)
    assert project.dataset.questions and project.current_results is None
    assert np.nanmean(project.dataset.column("a").values) == 2


def test_results_of_other_choices_or_data_are_kept_but_are_not_current(tmp_path):
    saved = open_project(FIXTURE)
    changes = ((saved.dataset, replace(saved.recipe, seed=99)), (table(noise("x", 5)), saved.recipe))
    for dataset, recipe in changes:
        project = reopened(tmp_path, dataset, recipe, saved.results)
        assert project.results is not None and project.current_results is None


def test_a_large_project_is_whole_too(tmp_path):
    reopened(tmp_path, table(noise("x", 1_200_000)), Recipe(), None)


def test_a_cancelled_save_leaves_the_previous_file(tmp_path):
    (path := tmp_path / "study.lariat").write_bytes(b"before")
    job = Job(on_progress=lambda progress: job.cancel())
    with pytest.raises(Cancelled):
        save_project(path, table(noise("x", 50)), Recipe(), None, job)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"before"]


SAVING_SLOWLY = """
import sys, time
from engine.runtime.job import Job
from engine.project.file import save_project
from engine.recipe import Recipe
from tests.engine.cohort.tables import noise, table

class Watched(Job):
    def progress(self, text, fraction):
        if fraction > 0.3:
            print("partly written", flush=True)
            time.sleep(60)

save_project(sys.argv[1], table(noise("x", 2_000_000)), Recipe(), None, Watched())
"""


def test_killing_the_process_during_a_save_leaves_the_previous_file_whole(tmp_path):
    (path := tmp_path / "study.lariat").write_bytes(FIXTURE.read_bytes())
    command = [sys.executable, "-c", SAVING_SLOWLY, str(path)]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE, text=True
    ) as saving:
        assert saving.stdout.readline() == "partly written\n"
        saving.kill()
    assert max(each.stat().st_size for each in tmp_path.iterdir()) > 4_000_000
    assert path.read_bytes() == FIXTURE.read_bytes()


def edited(path, name, change, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(FIXTURE) as source, zipfile.ZipFile(path, "w", compression) as target:
        for member in source.namelist():
            content = source.read(member)
            if member == name:
                content = change(content)
                assert content != source.read(member)
            target.writestr(member, content)
    return path


def test_a_newer_version_is_refused_as_such(tmp_path):
    header = json.dumps({"format": "lariat-project", "version": 9999, "more": []}).encode()
    with pytest.raises(Refusal, match="newer version of Lariat"):
        open_project(edited(tmp_path / "a.lariat", "lariat.json", lambda _: header))


@pytest.mark.parametrize("name", ["lariat.json", "project.json", "arrays.json", "arrays.bin"])
def test_a_zip_bomb_is_refused_before_it_is_unpacked(tmp_path, name):
    path = edited(tmp_path / "a.lariat", name, lambda content: content + b" " * 20_000_000)
    tracemalloc.start()
    with pytest.raises(Refusal, match="would unpack to more"):
        open_project(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("project.json", b'"record":"fit"', b'"record":"os.system"'),
        ("project.json", b'"method":"lasso"', b'"method":"eval"'),
        ("project.json", b'"seed":7', b'"seed":"7"'),
        ("project.json", b'"seed":7', b'"seed":-7'),
        ("project.json", b'"moved_threshold"', b'"threshold"'),
        ("project.json", b'"values":{"array":0}', b'"values":{"array":99999}'),
        ("project.json", b'"values":{"array":0}', b'"values":' + b"[" * 5000 + b"]" * 5000),
        ("project.json", b'"seed":7', b'"seed":7,"more":7'),
        ("project.json", b',"seed":7', b""),
        ("project.json", b'"filling":{', b'"filling":null,"more":{'),
        ("arrays.json", b'"<f8"', b'"|O"'),
        ("arrays.json", b"[240]", b"[240000000000]"),
        ("arrays.json", b"[240]", b"[120,2]"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_edited_file_is_refused(tmp_path, name, old, new):
    with pytest.raises(Refusal, match="damaged"):
        open_project(edited(tmp_path / "a.lariat", name, lambda content: content.replace(old, new, 1)))


def test_a_damaged_file_is_refused_or_else_is_unharmed(tmp_path):
    whole, path, saved = FIXTURE.read_bytes(), tmp_path / "a.lariat", open_project(FIXTURE)
    for content in (b"", b"a,b\n1,2\n", whole[:100], whole[: len(whole) // 2], whole[:-5]):
        path.write_bytes(content)
        with pytest.raises(Refusal, match="damaged"):
            open_project(path)
    refused = 0
    for place in (*range(0, 160, 5), *range(160, len(whole), len(whole) // 20), *range(-260, 0, 3)):
        content = bytearray(whole)
        content[place] ^= 0x55
        path.write_bytes(content)
        try:
            assert_same(saved.dataset, open_project(path).dataset)
        except Refusal:
            refused += 1
    assert refused > 50


def test_a_file_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(Refusal, match="cannot be opened"):
        open_project(tmp_path / "absent.lariat")


def test_a_project_that_lacks_a_step_is_refused(tmp_path):
    saved = open_project(FIXTURE)
    shorter = dataclasses.replace(saved.results.preprocessor, steps=saved.results.preprocessor.steps[1:])
    results = dataclasses.replace(saved.results, preprocessor=shorter)
    save_project(tmp_path / "a.lariat", saved.dataset, saved.recipe, results)
    with pytest.raises(Refusal, match="damaged"):
        open_project(tmp_path / "a.lariat")
