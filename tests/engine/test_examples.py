import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.cohort.cohort import build_cohort
from engine.cohort.examples import EXAMPLES
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.preprocess.decisions import dropped_predictors
from engine.preprocess.pipeline import learn
from engine.preprocess.plan import Plan
from engine.runtime.job import Job

PROJECT = Path(__file__).parents[2]
BY_ID = {example.id: example for example in EXAMPLES}
SHAPES = {
    "alzheimer": (333, 91, 134),
    "multiplex": (846, 386, 89),
    "wisconsin": (569, 212, 30),
    "efron": (442, None, 10),
    "survival": (600, 254, 32),
}


def prepared(example):
    cohort = build_cohort(read_dataset(example.path, Reading(), Job()), example.design)
    return cohort, learn(cohort, Plan())


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.id)
def test_each_example_is_ready_to_run(example):
    cohort, preprocessor = prepared(example)
    matrix = preprocessor.apply(cohort.dataset, cohort.rows)
    assert (len(matrix), cohort.target.events, matrix.shape[1]) == SHAPES[example.id]
    assert np.isfinite(matrix).all()


def test_the_multiplex_study_has_what_a_real_one_has():
    cohort, preprocessor = prepared(BY_ID["multiplex"])
    assert len(preprocessor.markers) == 86 + 1
    assert dropped_predictors(preprocessor) == ["C-peptide (ng/mL)"]
    assert [t.column for t in preprocessor.terms if "detected" in t.name] == [
        "IL-2 (pg/mL)",
        "IL-12p70 (pg/mL)",
    ]
    assert len(preprocessor.combat.batches) == 11
    assert np.isfinite(preprocessor.apply_gold(cohort.dataset, np.arange(880))).sum() == 160


@pytest.mark.parametrize("id", ["multiplex", "survival"])
def test_a_simulated_study_says_so_and_is_what_its_script_writes(id, tmp_path):
    example = BY_ID[id]
    assert all(
        "simulated" in text.lower() for text in (example.title, example.description, example.path.name)
    )
    runpy.run_path(PROJECT / "packaging" / "examples" / f"simulate_{id}.py")["write"](tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text("utf-8") == example.path.read_text("utf-8")


@pytest.mark.parametrize(
    ("example", "copy"),
    [("alzheimer", "alzheimer_csf"), ("wisconsin", "wisconsin_breast_cancer"), ("efron", "efron_diabetes")],
)
def test_the_real_examples_equal_an_independent_export(example, copy, shared):
    other = pd.read_csv(shared / "data" / f"{copy}.csv")
    pd.testing.assert_frame_equal(pd.read_csv(BY_ID[example].path), other, check_dtype=False, rtol=1e-12)


def test_examples_and_their_descriptions_load_no_heavy_library():
    script = (
        "import sys, engine.cohort.examples, engine.report.data.preprocessing;"
        "print(*{'numba', 'pandas', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", script], cwd=PROJECT).strip()
