from dataclasses import fields, is_dataclass, replace

import msgspec
import numpy as np
import pytest

from engine.cohort import blocks
from engine.cohort.cohort import build_cohort
from engine.errors import Cancelled
from engine.preprocess.decisions import decisions
from engine.preprocess.pipeline import learn
from engine.preprocess.plan import Plan
from engine.runtime.job import Job
from tests.engine.cohort.tables import alternating, design, labels, numbers, table

ROWS = 90
DESIGN = design(roles={"plate": "batch", "m7": "always-included"}, gold={"m0": "gold"})
pytestmark = [
    pytest.mark.parametrize("plan", [Plan(), Plan(preset="vasquez2016")], ids=lambda plan: plan.preset),
    pytest.mark.parametrize("seed", range(4)),
    pytest.mark.filterwarnings("error"),
]


def messy_cells(seed):
    random = np.random.default_rng(seed)
    cells = {}
    for index, below in enumerate([0, 0.1, 0.3, 0.45, 0.7, 0.88, 0.95, 0, 0.05, 1]):
        amounts = random.lognormal(random.normal(), random.uniform(0.1, 1.5), ROWS).round(2) + 0.01
        limit = np.quantile(amounts, below)
        marker = [
            f"<{limit * (1 + row % 3 / 9)}" if amount < limit else amount
            for row, amount in enumerate(amounts)
        ]
        gaps = random.random(ROWS) < random.choice([0, 0.1, 0.48]) * bool(index)
        cells[f"m{index}"] = [None if gap else cell for gap, cell in zip(gaps, marker, strict=True)]
    cells["gold"] = [random.choice([None, "<0.3", random.lognormal()]) for _ in range(ROWS)]
    cells["plate"] = [f"{seed}-{index}" for index in random.integers(3, size=ROWS)]
    cells["site"] = random.choice(["a", "b", "c", f"only {seed}", None], ROWS).tolist()
    return cells


def cohort_of(cells, outcome=None):
    columns = [(labels if name in ("plate", "site") else numbers)(name, each) for name, each in cells.items()]
    return build_cohort(table(outcome or alternating(ROWS), *columns), DESIGN)


def as_plain_data(value):
    """Fails on anything but arrays of numbers, numbers, text and records of these."""
    if is_dataclass(value):
        return {field.name: as_plain_data(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        assert value.dtype.kind in "bif"
        return value.shape, value.tobytes()
    return [*map(as_plain_data, value)] if isinstance(value, tuple) else msgspec.json.encode(value)


def prepared(cohort, plan):
    preprocessor = learn(cohort, plan)
    matrix = preprocessor.apply(cohort.dataset, cohort.rows)
    assert np.isfinite(matrix).all()
    assert len([*decisions(preprocessor)]) == len(cohort.predictors)
    return {term.name: column for term, column in zip(preprocessor.terms, matrix.T, strict=True)}


def test_held_out_rows_and_the_outcome_change_nothing_that_is_learned(seed, plan):
    cells, others = messy_cells(seed), messy_cells(seed + 100)
    changed = {name: others[name][:30] + cells[name][30:] for name in cells}
    first, second = cohort_of(cells), cohort_of(changed, numbers("y", np.arange(ROWS) // 7 % 2))
    training = np.arange(30, ROWS)
    assert as_plain_data(learn(first, plan, training)) == as_plain_data(learn(second, plan, training))
    assert as_plain_data(learn(first, plan)) != as_plain_data(learn(second, plan))


def test_a_row_of_a_known_batch_is_prepared_the_same_alone(seed, plan):
    cohort = cohort_of(messy_cells(seed))
    preprocessor = learn(cohort, plan, np.arange(30, ROWS))
    alone = [preprocessor.apply(cohort.dataset, np.array([row]))[0] for row in range(12)]
    assert (preprocessor.apply(cohort.dataset, cohort.rows)[:12] == alone).all()


def test_column_order_and_block_size_change_no_number(seed, plan, monkeypatch):
    cells = messy_cells(seed)
    expected = prepared(cohort_of(cells), plan)
    monkeypatch.setattr(blocks, "CELLS_PER_BLOCK", 3 * ROWS)
    np.testing.assert_equal(prepared(cohort_of(dict(reversed(cells.items()))), plan), expected)


def test_units_change_nothing_once_scaled(seed, plan):
    cohort = cohort_of(messy_cells(seed))
    factors = iter(10.0 ** np.linspace(-9, 9, 10))
    columns = [
        replace(c, values=c.values * next(factors)) if c.name[0] == "m" else c for c in cohort.dataset.columns
    ]
    expected, converted = prepared(cohort, plan), prepared(build_cohort(table(*columns), DESIGN), plan)
    assert converted.keys() == expected.keys()
    for name, values in converted.items():
        scaled = [(each - each.mean()) / each.std() for each in (values, expected[name])]
        np.testing.assert_allclose(*scaled, atol=1e-8)


def test_learning_can_be_cancelled(seed, plan):
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        learn(cohort_of(messy_cells(seed)), plan, job=job)
