"""The three studies that start from the user's file."""

import numpy as np
import pandas as pd
import pytest

from engine.analysis import prepare
from engine.cohort.design import Design, Outcome
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.recipe import Recipe
from engine.runtime.job import Job
from engine.simulation.designs.like_my_data import LikeMyData, correlation_root
from engine.simulation.designs.real_data import RandomSubsets, ValidationSubsets
from engine.simulation.runner import run_study
from engine.simulation.scenarios import study_of_data
from engine.solver.sample import make_sample
from engine.tuning.context import Context
from engine.tuning.settings import Tuning


def table(seed=0, rows=300):
    random = np.random.default_rng(seed)
    true = random.normal(size=(rows, 4)) + random.normal(size=(rows, 1))
    frame = pd.DataFrame(true, columns=["a", "b", "c", "d"])
    frame["exact"], frame["a"] = true[:, 0], true[:, 0] + random.normal(size=rows)
    frame["level"] = true[:, 0] + 0.5 * random.normal(size=rows)
    frame["case"] = np.where(np.arange(rows) % 5 == 0, "yes", "no")
    return frame


@pytest.fixture
def prepared(tmp_path):
    def prepared(frame, outcome="case", roles=(), **design):
        frame.to_csv(tmp_path / "data.csv", index=False)
        ignored = dict.fromkeys(
            {"case", "level", "exact"} - {outcome, *design.get("gold", {}).values()}, "ignored"
        )
        recipe = Recipe(design=Design(outcome=Outcome(column=outcome), roles=ignored | dict(roles), **design))
        return prepare(read_dataset(tmp_path / "data.csv", Reading(), Job()), recipe, Job())

    return prepared


def draw(design, data, size, seed=0):
    return design.population(data, Context(Tuning(), 0, Job(1))).draw(size, np.random.default_rng(seed))


@pytest.mark.parametrize("shape", [(2500, 6), (8, 30)])
def test_the_root_gives_back_the_correlations(shape):
    random = np.random.default_rng(0)
    X = 50 + random.normal(size=shape) @ random.normal(size=(shape[1], shape[1]))
    root = correlation_root(make_sample(X, X[:, 0], "gaussian"), Job())
    np.testing.assert_allclose(root.T @ root, np.corrcoef(X.T), atol=1e-10)


def test_like_my_data_keeps_the_correlations_and_the_event_rate(prepared):
    data = prepared(table(), roles={"d": "always-included"})
    drawn = draw(LikeMyData(effects={"b": 3.0, "c": 0.5}), data, 50_000)
    np.testing.assert_allclose(np.cov(drawn.training.columns), np.corrcoef(data.sample.columns), atol=0.02)
    assert drawn.training.y.mean() == pytest.approx(0.2, abs=0.006)
    np.testing.assert_allclose(np.exp(drawn.coef), [1, 3, 0.5, 1])
    assert drawn.training.forced.tolist() == [False, False, False, True]


@pytest.mark.parametrize(("effects", "words"), [({"z": 2}, "“z”"), ({"a": 1}, "no effect"), ({}, "plant")])
def test_effects_that_cannot_be_planted_are_refused(prepared, effects, words):
    with pytest.raises(Refusal, match=words):
        draw(LikeMyData(effects=effects), prepared(table()), 50)


def test_replicates_of_another_data_set_are_never_reused(prepared, tmp_path):
    first, second = prepared(table(0)), prepared(table(1))
    study = study_of_data("like-my-data", first).edited(replicates=2, sizes=[50]).comparing("lasso")
    runs = ((first, tmp_path), (second, tmp_path), (second, None))
    one, resumed, fresh = (
        run_study(study, data, folder=kept).cells[50, "lasso"].scores["auc"] for data, kept in runs
    )
    assert resumed.tolist() == fresh.tolist() != one.tolist()


def test_a_subset_learns_nothing_from_the_rows_that_judge_it(prepared):
    frame = table()
    frame.loc[::4, "b"] = np.nan
    drawn = draw(RandomSubsets(predictors=4), prepared(frame), 40)
    in_training = np.isclose(frame["c"].to_numpy()[:, None], drawn.training.columns[2], 0, 1e-12).any(axis=1)
    assert in_training.sum() == 40 and len(drawn.new[1]) == 260
    frame.loc[~in_training, "b"] += 1
    again = draw(RandomSubsets(predictors=4), prepared(frame), 40)
    np.testing.assert_array_equal(again.training.columns, drawn.training.columns)


def test_a_subset_keeps_each_subjects_rows_together(prepared):
    frame = table().assign(patient=[f"P{row % 100}" for row in range(300)])
    drawn = draw(RandomSubsets(predictors=2), prepared(frame, roles={"patient": "subject"}), 30)
    assert (
        drawn.training.variables == 2
        and np.unique(drawn.training.subjects, return_counts=True)[1].tolist() == [3] * 30
    )


def test_validation_subsets_show_what_the_correction_gains(prepared):
    frame = table(rows=620)
    frame.loc[:19, "exact"] = np.nan
    data = prepared(frame, "level", gold={"a": "exact"})
    drawn = draw(ValidationSubsets(), data, 60)
    assert len(drawn.training.rows) == 600 and np.isfinite(drawn.training.remeasured.values).sum() == 60
    assert drawn.coef[0] == pytest.approx(frame["exact"].std(), rel=0.06)

    study = study_of_data("validation-subsets", data).edited(replicates=5)
    findings = run_study(study, data)
    errors = [findings.cells[120, arm.id].estimate("median_remeasured_error").value for arm in findings.arms]
    assert study.sizes == (60, 120) and errors[0] > errors[1] > 2 * errors[2]
    with pytest.raises(Refusal, match="up to 600"):
        run_study(study.edited(sizes=[601]), data)
    with pytest.raises(Refusal, match="needs a gold standard"):
        study_of_data("validation-subsets", prepared(frame))
