import numpy as np
import pytest

from engine.cohort.cohort import build_cohort
from engine.errors import Refusal
from engine.preprocess.decisions import decision_for, preprocessing_warnings
from engine.preprocess.pipeline import learn
from engine.preprocess.plan import OVERRIDE_OPTIONS, Override, Plan
from tests.engine.cohort.tables import alternating, design, labels, noise, numbers, table

SKEWED = 2.0 ** np.linspace(0, 10, 20)
VASQUEZ = Plan(preset="vasquez2016")


def prepare(*columns, plan=None, **fields):
    # Named as predictors, since the tidy runs of numbers below would pass for row counters.
    fields.setdefault("roles", {c.name: "predictor" for c in columns if c.name != "g"})
    cohort = build_cohort(table(alternating(len(columns[0].values)), *columns), design(**fields))
    preprocessor = learn(cohort, plan or Plan())
    return preprocessor, preprocessor.apply(cohort.dataset, cohort.rows)


def applied(preprocessor, *columns, **options):
    return preprocessor.apply(table(*columns), np.arange(len(columns[0].values)), **options)


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        ([0.1] * 20, "constant"),
        ([None] * 20, "no measured values"),
        ([None] * 11 + [*range(9)], "over 50% missing"),
        (["<1", "<2"] * 9 + ["<3", 5], "over 90% below the limit"),
        ([None] * 10 + [*range(10)], None),
        (["<1"] * 18 + [4, 5], None),
    ],
)
def test_markers_that_hold_too_little_are_dropped(cells, why):
    preprocessor, matrix = prepare(numbers("m", cells))
    assert matrix.shape == (20, 0 if why else 1)
    assert (decision_for(preprocessor, "m").steps == (("dropped", why),)) == bool(why)


def test_an_always_included_covariate_is_never_dropped_silently():
    columns = numbers("sparse", [None] * 15 + [1.5, 2, 3, 4, 5]), labels("flat", ["a"] * 20)
    preprocessor, _ = prepare(*columns, roles=dict.fromkeys(["sparse", "flat"], "always-included"))
    assert [(term.name, term.forced) for term in preprocessor.terms] == [("sparse", True)]
    assert preprocessing_warnings(preprocessor) == (
        "“flat” was to be always included, but is dropped: constant.",
        "“sparse” is always included although it is over 50% missing.",
    )


def test_limits_that_vary_by_plate_become_one_value():
    _, matrix = prepare(numbers("m", ["<1", "<2", "<6", "<", ">20", ">30", ">", *range(7, 20)]))
    assert matrix[:7, 0] == pytest.approx([2 / np.sqrt(2)] * 4 + [25] * 3)


@pytest.mark.parametrize(
    ("cells", "already_log2", "expected"),
    [
        (["<", ">", *range(4, 14)], False, [2, 13]),
        (["<-2", ">", *range(10)], False, [-2, 9]),
        (["<3", ">", *range(4, 14)], True, [2.5, 13]),
        (["<", ">", *range(4, 14)], True, [3, 13]),
    ],
)
def test_a_cell_below_a_limit_never_lands_above_it(cells, already_log2, expected):
    assert prepare(numbers("m", cells, already_log2=already_log2))[1][:2, 0].tolist() == expected


@pytest.mark.parametrize(
    ("column", "per"),
    [
        (numbers("m", SKEWED - 4), "unit"),
        (numbers("m", np.repeat(SKEWED[::2], 2)), "unit"),
        (numbers("m", np.arange(20)), "unit"),
        (numbers("m", [1e-12, *range(100, 118), 400]), "unit"),
        (numbers("m", 4 + SKEWED / 128), "unit"),
        (numbers("m", SKEWED, already_log2=True), "doubling"),
        (numbers("m", [1, 1, 2, 2] * 5), "2 vs 1"),
    ],
    ids=[
        "negative",
        "few values",
        "symmetric",
        "one slip",
        "narrow as a log is",
        "already log2",
        "two codes",
    ],
)
def test_what_is_not_logged(column, per):
    preprocessor, matrix = prepare(column, plan=Plan().overriding(["m"], clip=False))
    assert (matrix[:, 0] == column.values).all()
    assert preprocessor.terms[0].per == per


def test_a_skewed_marker_is_logged_and_filled_with_its_median():
    preprocessor, matrix = prepare(numbers("m", [0, None, *SKEWED]))
    assert (preprocessor.terms[0].name, preprocessor.terms[0].per) == ("m", "doubling")
    logs = [-1, *np.linspace(0, 10, 20)]
    assert matrix[:, 0] == pytest.approx([-1, np.median(logs), *logs[1:]])
    assert applied(preprocessor, numbers("m", [-3, 0.5, "<0.1"]))[:, 0].tolist() == [-1, -1, -1]


@pytest.mark.parametrize("slip", [1420.0, 14.2, -142.0])
def test_an_isolated_extreme_is_moved_to_the_edge_and_nothing_else_changes(slip):
    sodium = np.random.default_rng(0).normal(140, 3, 100)
    preprocessor, matrix = prepare(numbers("m", [slip, *sodium[1:]]))
    assert (matrix[1:, 0] == sodium[1:]).all() and preprocessor.terms[0].per == "unit"
    assert 7 < abs(matrix[0, 0] - 140) < 12 and np.sign(matrix[0, 0] - 140) == np.sign(slip - 140)
    assert applied(preprocessor, numbers("m", [slip]))[0, 0] == matrix[0, 0]
    assert decision_for(preprocessor, "m").steps == (("1 extreme value moved in", "far from all the others"),)


def test_a_rarely_detected_marker_becomes_detected_or_not_but_the_preset_drops_it():
    column = numbers("m", ["<1"] * 94 + [2, 3, 5, 8, 13, 900])
    preprocessor, matrix = prepare(column)
    assert (preprocessor.terms[0].name, matrix[:, 0].tolist()) == ("m: detected", [0] * 94 + [1] * 6)
    assert not prepare(column, plan=VASQUEZ)[0].terms


def test_limits_that_follow_the_outcome_give_way_to_the_highest():
    cells = ["<1", "<4", 2, "<4", 3, "<4"] * 6 + [*range(5, 29)]
    preprocessor, matrix = prepare(numbers("m", cells), plan=Plan().overriding(["m"], log=False))
    assert matrix[:, 0] == pytest.approx([4 / np.sqrt(2)] * 36 + [*range(5, 29)])
    assert decision_for(preprocessor, "m").steps[0][0] == "under 4 → 2.828"


def test_the_preset_splits_at_the_median_or_at_the_limit_after_filling():
    rare = numbers("rare", ["<1"] * 2 + [*range(1, 19)])
    some = numbers("some", ["<1"] * 4 + [*range(1, 16), None])
    most = numbers("most", ["<2"] * 12 + [2, 3, 4, 5, 6, 7, 900, None])
    preprocessor, matrix = prepare(rare, some, most, plan=VASQUEZ)
    assert [(term.name, term.per) for term in preprocessor.terms] == [
        ("rare", "unit"),
        ("some: high", "above vs at or below 6"),
        ("most: detected", "at or above vs below 2"),
    ]
    assert matrix[:, 1].tolist() == [0] * 10 + [1] * 9 + [0]
    assert matrix[:, 2].tolist() == [0] * 12 + [1] * 7 + [0]


def test_swapping_a_reference_changes_label_and_sign_together():
    for column, no, yes in (
        (labels("c", ["yes", "yes", "no"] * 6), "no", "yes"),
        (numbers("c", [1, 1, 0] * 6), 0, 1),
    ):
        (usual, first), (swapped, second) = prepare(column), prepare(column, references={"c": str(yes)})
        assert (usual.terms[0].per, swapped.terms[0].per) == (f"{yes} vs {no}", f"{no} vs {yes}")
        assert (first[:3, 0].tolist(), second[:3, 0].tolist()) == ([1, 1, 0], [0, 0, 1])


def test_levels_are_matched_by_label_and_an_unseen_one_counts_as_missing():
    preprocessor, matrix = prepare(labels("drug", ["Statin"] * 9 + ["None"] * 6 + ["Other"] * 4 + [None]))
    assert [term.per for term in preprocessor.terms] == ["Other vs None", "Statin vs None"]
    assert matrix[-1].tolist() == [0, 1]
    new = labels("drug", ["none", "Fibrate", "OTHER", None])
    assert applied(preprocessor, new).tolist() == [[0, 0], [0, 1], [1, 0], [0, 1]]
    assert "“Fibrate”" in preprocessor.warnings_for(table(new), np.arange(4))[0]


def test_an_indicator_never_takes_another_columns_name():
    preprocessor, _ = prepare(labels("c", ["no", "no", "b"] * 6), noise("c: b", 18))
    assert [term.name for term in preprocessor.terms] == ["c: b (indicator)", "c: b"]


def test_a_new_file_is_matched_by_name_and_may_lack_what_is_not_needed():
    preprocessor, _ = prepare(numbers("a", np.arange(21)), numbers("b", np.arange(21) + 10))
    assert applied(preprocessor, numbers("b", [11]), numbers("a", [2])).tolist() == [[2, 11]]
    assert applied(preprocessor, numbers("a", [2]), needed={"a"})[0] == pytest.approx([2, 12], abs=1)
    with pytest.raises(Refusal, match="no column named “b”"):
        applied(preprocessor, numbers("a", [2]))
    with pytest.raises(Refusal, match=r"“b” held numbers.*“high”"):
        applied(preprocessor, numbers("a", [2]), labels("b", ["high"]))


def test_a_gold_standard_gets_its_markers_transform_and_is_never_filled():
    columns = noise("x", 21), numbers("m", [None, *SKEWED]), numbers("g", [4, 8, "<2", *[None] * 18])
    preprocessor, matrix = prepare(*columns, gold={"m": "g"})
    expected = np.full((21, 2), np.nan)
    expected[1:3, 1] = 3, 0.5
    assert matrix.shape == expected.shape
    np.testing.assert_allclose(preprocessor.apply_gold(table(*columns), np.arange(21)), expected)
    assert np.isnan(preprocessor.apply_gold(table(*columns[:2]), np.arange(21))).all()
    assert prepare(columns[0])[0].apply_gold(table(*columns), np.arange(21)) is None


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ({"below_limit": 0.25, "above_limit": 4096, "fill": 8}, [-2, 12, 3]),
        ({"log": False, "below_limit": 0, "fill": 3}, [0, 2000, 3]),
        ({"split": "limit"}, [0, 1, 1]),
        ({"split": "median"}, [0, 1, 0]),
    ],
)
def test_decisions_can_be_overridden(override, expected):
    plan = Plan().overriding(["m"], **override)
    preprocessor, matrix = prepare(numbers("m", ["<1", ">2000", None, *SKEWED]), plan=plan)
    assert matrix[:3, 0].tolist() == expected
    assert [why for _, why in decision_for(preprocessor, "m").steps].count("your choice") == len(override)
    assert plan.overriding(["m"], **dict.fromkeys(override)) == Plan()


def test_keeping_dropping_and_a_categorys_fill_can_be_overridden():
    columns = (
        numbers("sparse", [None] * 17 + [1.5, 2, 3]),
        noise("x", 20),
        labels("c", [None, "a", "a", "a", "b"] * 4),
    )
    plan = Plan(overrides={"sparse": Override(keep=True), "x": Override(keep=False), "c": Override(fill="b")})
    assert prepare(*columns, plan=plan)[1][0].tolist() == [2, 1]
    assert tuple(option.name for option in OVERRIDE_OPTIONS) == Override.__struct_fields__


@pytest.mark.parametrize(
    ("name", "override", "message"),
    [
        ("x", {"log": True}, "negative values"),
        ("x", {"fill": "high"}, "give a number"),
        ("c", {"fill": "z"}, "no value “z”"),
        ("nope", {"keep": True}, "no column named"),
    ],
)
def test_an_override_that_cannot_hold_is_refused(name, override, message):
    with pytest.raises(Refusal, match=message):
        prepare(noise("x", 18), labels("c", ["a", "a", "b"] * 6), plan=Plan().overriding([name], **override))
