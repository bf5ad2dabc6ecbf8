import numpy as np
import pytest

from engine.comparison import table_one
from engine.comparison.two_groups import compare_counts
from tests.engine.comparison.studies import describe
from tests.oracle.answers import answers

pytestmark = pytest.mark.filterwarnings("error")

R = answers("table_one")


def by_name(described):
    return {row.name: row for row in described.table_one.characteristics}


def assert_agree(found, expected):
    for name, answer in expected.items():
        np.testing.assert_allclose(found[name].numbers, answer["numbers"], rtol=1e-9)
        assert (found[name].test, found[name].p) == (answer["test"], pytest.approx(answer["p"], rel=1e-6))


@pytest.mark.parametrize("size", R["studies"])
def test_summaries_and_tests_agree_with_r(size):
    study = R["studies"][size]
    found = by_name(describe(study["y"], study["x"]))
    assert_agree(found, study["answers"])
    assert [row.missing for row in found.values()] == [2, 0, 0, 1, 0, 0]


def test_subjects_count_once():
    study = R["studies"]["large"]
    described = describe(study["y"], study["x"], R["subject"])
    assert described.table_one.sizes == (30, 20)
    assert_agree(by_name(described), R["by_subject"])
    assert by_name(described)["stage"].numbers.sum(axis=0).tolist() == [30, 20]


def test_subjects_in_both_groups_are_tested_by_regression():
    study = answers("univariable")
    described = describe(study["outcomes"]["binary"], study["x"], study["subject"])
    p = [row[3] for row in study["cases"]["binary_clustered"]]
    found = by_name(described).values()
    assert sum(described.table_one.sizes) - described.table_one.in_both_groups == 40
    assert {row.test for row in found} == {"Regression"}
    assert [row.p for row in found] == pytest.approx([*p[:4], min(1, 2 * min(p[4:]))], rel=1e-5)


def test_fishers_test_is_exact_for_several_levels():
    assert compare_counts(np.array(R["six_levels"]["counts"])) == (
        "Fisher",
        pytest.approx(R["six_levels"]["p"]),
    )


def test_a_table_too_large_to_list_is_simulated():
    test, p = compare_counts(np.array(R["many_levels"]["counts"]))
    assert (test, p) == ("Fisher, simulated", pytest.approx(R["many_levels"]["p"], abs=0.005))


def test_values_beyond_a_limit_keep_only_their_rank():
    y = [0] * 5 + [1] * 6
    found = by_name(describe(y, {"m": ["<1", "<3", 2, 4, 5, 6, 7, 8, ">9", ">9", None]}))["m"]
    ranked = by_name(describe(y, {"m": [0, 0, 2, 4, 5, 6, 7, 8, 900, 900, None]}))["m"]
    assert found.numbers.T.tolist() == [[2, -np.inf, 4], [8, 7, np.inf]]
    assert (found.missing, found.below_limit, found.above_limit, found.p) == (1, 2, 2, ranked.p)


@pytest.mark.parametrize("subject", [None, np.arange(24) // 2])
def test_empty_and_constant_columns_have_no_test(subject):
    awkward = {"empty": [None] * 24, "flat": [0.1] * 24, "under": ["<"] * 24, "one level": ["a"] * 24}
    awkward["one group"] = [None] * 12 + [*np.linspace(1, 2, 12)]
    found = by_name(describe([0] * 12 + [1] * 12, {"m": np.sin(np.arange(24)), **awkward}, subject))
    assert all(found[name].test == "" and np.isnan(found[name].p) for name in awkward)


def test_a_continuous_outcome_is_described_overall():
    y = np.linspace(1, 3, 20)
    described = describe(y, {"m": np.sin(y * 9)})
    assert (described.table_one.groups, list(by_name(described))) == (("Overall",), ["y", "m"])
    np.testing.assert_allclose(by_name(described)["y"].numbers[:, 0], [2, y.std(ddof=1)])


def test_wide_data_keep_the_always_included_and_the_strongest(monkeypatch):
    monkeypatch.setattr(table_one, "MOST_PREDICTORS", 3)
    y, random = np.arange(60) % 2, np.random.default_rng(0)
    columns = {f"m{index}": random.normal(size=60) + 2 * y * (index in (4, 7)) for index in range(10)}
    described = describe(y, columns, roles={"m9": "always-included"})
    assert (list(by_name(described)), described.table_one.omitted) == (["m4", "m7", "m9"], 7)
