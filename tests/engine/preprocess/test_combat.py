from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.cohort.cohort import build_cohort
from engine.preprocess.decisions import preprocessing_warnings
from engine.preprocess.pipeline import learn
from engine.preprocess.plan import Plan
from tests.engine.cohort.tables import alternating, design, labels, numbers, table

ORACLE = Path(__file__).parents[2] / "oracle"
PLATES = np.repeat(["A", "B", "C"], 20)


def study(batch, markers):
    columns = [numbers(str(name), list(cells)) for name, cells in markers.items()]
    return build_cohort(
        table(alternating(len(batch)), labels("plate", batch), *columns), design(roles={"plate": "batch"})
    )


def corrected(batch, markers, rows=None):
    cohort = study(batch, markers)
    preprocessor = learn(
        cohort,
        Plan(missing="median").overriding([str(name) for name in markers], log=False, clip=False),
        rows,
    )
    return preprocessor, preprocessor.apply(cohort.dataset, cohort.rows), cohort


def shifted_markers(count=8):
    random = np.random.default_rng(0)
    return {f"m{index}": random.normal(np.repeat([10, 13, 20], 20) + index) for index in range(count)}


@pytest.mark.parametrize("answer", ["adjusted", "adjusted_with_gaps"])
def test_equals_sva_on_simulated_data(answer):
    stored = pd.read_csv(ORACLE / "combat_simulated.csv", comment="#")
    expected = stored[answer].to_numpy().reshape(12, -1)
    values = np.where(np.isnan(expected), np.nan, stored["value"].to_numpy().reshape(12, -1))
    _, matrix, _ = corrected(stored["batch"][: values.shape[1]], dict(enumerate(values)))
    filled = np.where(np.isnan(expected), np.nanmedian(expected, axis=1, keepdims=True), expected)
    np.testing.assert_allclose(matrix.T, filled, atol=1e-7, rtol=0)


def test_equals_sva_on_the_bladder_data(shared):
    bladder = pd.read_csv(shared / "data" / "bladder_batch.csv")
    probes = bladder.iloc[:, 5:]
    _, matrix, _ = corrected(bladder["batch"], probes.to_dict("list"))
    stored = pd.read_csv(ORACLE / "combat_bladder.csv", comment="#")
    ours = matrix[stored["row"] - 1, probes.columns.get_indexer(stored["probe"])]
    np.testing.assert_allclose(ours, stored["adjusted"], atol=1e-7, rtol=0)


def test_a_marker_constant_within_a_plate_or_absent_from_one_is_skipped_and_named():
    markers = shifted_markers()
    awkward = {
        "flat": np.repeat([0.1, 0.2, 0.7], 20),
        "stepped": np.repeat([1, 2, 7], 20),
        "absent": np.where(PLATES == "B", np.nan, markers["m0"]),
    }
    preprocessor, matrix, _ = corrected(PLATES, markers | awkward)
    assert (matrix[:, :8] == corrected(PLATES, markers)[1]).all()
    assert (matrix[:20, 8:] == np.column_stack([*awkward.values()])[:20]).all()
    flat, absent = preprocessing_warnings(preprocessor)
    assert "constant within one: “flat” (plate A) and “stepped” (plate A)" in flat
    assert "absent from one: “absent” (plate B)" in absent


def test_one_marker_is_aligned_without_shrinkage():
    by_plate = corrected(PLATES, shifted_markers(1))[1].reshape(3, 20)
    assert np.ptp(by_plate.mean(axis=1)) < 1e-12
    assert np.ptp(by_plate.std(axis=1)) < 1e-12


def test_cells_below_a_limit_do_not_come_to_name_their_plate():
    markers = shifted_markers()
    markers["m0"] = [
        f"<{4 + row // 20}" if row % 4 == 0 else value for row, value in enumerate(markers["m0"])
    ]
    preprocessor, matrix, _ = corrected(PLATES, markers)
    assert preprocessor.combat.adjusted[0]
    assert set(matrix[::4, 0]) == {5 / np.sqrt(2)}


def test_age_and_codes_are_left_alone_unless_the_user_asks():
    clinical = {"Age (years)": np.arange(60) + 20, "smokes": np.arange(60) // 3 % 2}
    _, matrix, cohort = corrected(PLATES, shifted_markers() | clinical)
    assert (matrix[:, 8:] == np.column_stack([*clinical.values()])).all()
    plan = Plan().overriding(["Age (years)"], correct_batch=True).overriding(["m0"], correct_batch=False)
    assert learn(cohort, plan).combat.adjusted.tolist() == [False] + [True] * 8 + [False]


def test_a_marker_whose_name_holds_a_clinical_word_is_still_corrected():
    names = ["High molecular weight adiponectin", "AGE receptor", "Macrophage factor"]
    preprocessor, _, _ = corrected(PLATES, dict(zip(names, shifted_markers(3).values(), strict=True)))
    assert preprocessor.combat.adjusted.all()


def test_a_new_batch_is_left_alone_unless_it_is_aligned_and_has_ten_rows():
    markers = shifted_markers()
    raw = np.column_stack([*markers.values()])
    preprocessor, matrix, cohort = corrected(PLATES, markers, np.arange(40))
    assert (matrix[40:] == raw[40:]).all()
    assert "20 rows" in preprocessor.warnings_for(cohort.dataset, cohort.rows)[0]
    aligned = preprocessor.aligned_to(cohort.dataset).apply(cohort.dataset, cohort.rows)
    assert np.abs(aligned[40:].mean(axis=0) - matrix[:40].mean(axis=0)).max() < 0.5
    few = study(PLATES[:49], {name: values[:49] for name, values in markers.items()}).dataset
    assert preprocessor.aligned_to(few) is preprocessor
    without_plates = table(*cohort.dataset.columns[2:])
    assert (preprocessor.apply(without_plates, cohort.rows) == raw).all()


def test_one_wild_cell_does_not_change_its_plates_correction():
    markers = shifted_markers()
    clean, slip = (
        study(PLATES, markers),
        study(PLATES, markers | {"m0": markers["m0"] * np.append(1000, np.ones(59))}),
    )
    first, second = (learn(c, Plan()).apply(c.dataset, c.rows)[1:, 0] for c in (clean, slip))
    assert np.corrcoef(first, second)[0, 1] > 0.9


@pytest.mark.parametrize("batch", [["A"] * 60, [None] * 60, [*range(60)]], ids=["one", "none", "single rows"])
def test_without_two_batches_nothing_changes_and_the_user_is_told(batch):
    markers = shifted_markers()
    preprocessor, matrix, _ = corrected(batch, markers)
    assert (matrix == np.column_stack([*markers.values()])).all()
    assert "under two batches" in preprocessing_warnings(preprocessor)[0]
