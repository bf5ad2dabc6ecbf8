import msgspec
import numpy as np
import pytest

from engine.cohort.cohort import build_cohort
from engine.cohort.design import Design, Group, Outcome, RowFilter
from engine.cohort.levels import in_group
from engine.cohort.outcome import offer_outcome
from engine.data.dataset import Question
from engine.errors import Refusal
from tests.engine.cohort.tables import alternating, design, labels, noise, numbers, table


def study(outcome):
    return table(outcome, noise("x", len(outcome.values)))


@pytest.mark.parametrize(
    ("common", "rare", "event"),
    [
        ("Yes", "No", "Yes"),
        ("TRUE", "FALSE", "TRUE"),
        ("case", "other", "case"),
        ("Patient", "Control", "Patient"),
        ("AKI", "No AKI", "AKI"),
        ("Tumor", "Non-tumor", "Tumor"),
        (1, 0, "1"),
    ],
)
def test_the_event_is_the_level_that_says_so(common, rare, event):
    make = labels if isinstance(common, str) else numbers
    cohort = build_cohort(study(make("y", [common] * 12 + [rare] * 8)), design())
    assert cohort.target.event == event
    assert cohort.target.y.tolist() == [float(str(cell) == event) for cell in [common] * 12 + [rare] * 8]
    assert event in cohort.notes[0]


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("y", ("ALL", "AML")),
        ("y", (1, 2)),
        ("y", (-1, 1)),
        ("Alive", (0, 1)),
        ("y", ("Survivor", "Non-survivor")),
    ],
)
def test_a_pair_that_could_be_read_either_way_has_no_event_until_one_is_chosen(name, levels):
    make = labels if isinstance(levels[0], str) else numbers
    with pytest.raises(Refusal, match="choose which is the event"):
        build_cohort(study(make(name, [levels[0]] * 12 + [levels[1]] * 8)), design(name))


@pytest.mark.parametrize("choice", [{"event": "no "}, {"reference": "YES"}])
def test_naming_one_of_two_levels_settles_the_other(choice):
    cohort = build_cohort(study(labels("y", ["Yes", "No"] * 6)), design(Outcome(column="y", **choice)))
    assert (cohort.target.event, cohort.target.reference, cohort.target.y[:2].tolist()) == (
        "No",
        "Yes",
        [0, 1],
    )


@pytest.mark.parametrize("choice", [{}, {"event": "case"}])
def test_qc_rows_never_become_controls(choice):
    dataset = study(labels("y", ["case", "control", "QC"] * 8))
    with pytest.raises(Refusal, match=r"“QC” \(8\).*which is the event"):
        build_cohort(dataset, design(Outcome(column="y", **choice)))
    cohort = build_cohort(dataset, design(Outcome(column="y", event="case", reference="control")))
    assert cohort.left_out == (("“y” is neither case nor control", 8),)
    assert cohort.rows.tolist() == [row for row in range(24) if row % 3 < 2]


def test_a_few_whole_numbers_need_a_choice_and_may_be_continuous():
    dataset = study(numbers("y", [1, 2, 9] * 8))
    offer = offer_outcome(dataset, Design(), "y")
    assert not offer.is_amount
    assert (offer.levels, offer.span) == ((("1", 8), ("2", 8), ("9", 8)), (1, 9))
    with pytest.raises(Refusal, match="treat it as continuous") as refusal:
        build_cohort(dataset, design())
    assert refusal.value.with_flags.endswith("continuous (--family gaussian).")
    assert build_cohort(dataset, design(Outcome(column="y", family="gaussian"))).target.y[:3].tolist() == [
        1,
        2,
        9,
    ]
    assert build_cohort(dataset, design(Outcome(column="y", event="2.0", reference="1"))).target.event == "2"
    assert build_cohort(study(numbers("y", np.arange(11))), design()).target.name == "gaussian"


def test_cut_points_include_their_lower_end_and_count_who_is_left_out():
    dataset = study(numbers("BMI", [18.4, 18.5, 24.9, 25, 29.9, 30, None] * 3))
    outcome = Outcome(
        column="BMI", event=Group(low=25, high=30), reference=Group(low=18.5, high=25, label="Normal")
    )
    cohort = build_cohort(dataset, design(outcome))
    assert (cohort.rows[:4].tolist(), cohort.target.y[:4].tolist()) == ([1, 2, 3, 4], [0, 0, 1, 1])
    assert cohort.left_out == (("“BMI” is missing", 3), ("“BMI” is neither 25 to under 30 nor Normal", 6))


def test_levels_can_be_grouped():
    outcome = Outcome(column="y", event=Group(levels=("III", "IV")), reference="I")
    cohort = build_cohort(study(labels("y", ["I", "II", "III", "IV"] * 5)), design(outcome))
    assert (cohort.target.event, cohort.target.events, len(cohort.rows)) == ("III or IV", 10, 15)


def test_a_cell_beyond_a_limit_is_in_a_range_only_if_it_must_be():
    column = numbers("CRP", ["<1", "<5", ">10", ">2", 2, 4, "<", None])
    assert np.flatnonzero(in_group(column, Group(high=3))).tolist() == [0, 4, 6]
    assert np.flatnonzero(in_group(column, Group(low=3))).tolist() == [2, 5]
    assert np.flatnonzero(in_group(column, Group(low=0.5, high=20))).tolist() == [4, 5]


def test_a_continuous_outcome_keeps_its_rows_beyond_a_limit():
    cohort = build_cohort(study(numbers("y", ["<1", "<", ">50", *range(2, 12)])), design())
    assert cohort.target.y[:3].tolist() == [1, 1, 50]
    assert "3 rows" in cohort.notes[0]


def test_filters_come_first_and_each_row_leaves_once():
    dataset = table(
        labels("y", ["case", "control", "QC"] * 12),
        labels("sex", ["f"] * 24 + ["m"] * 11 + [None]),
        noise("x", 36),
    )
    filters = (RowFilter("sex", Group(levels=("f",))), RowFilter("y", Group(levels=("QC",)), keep=False))
    chosen = design(filters=filters)
    assert build_cohort(dataset, chosen).left_out == (("“sex” is not f", 12), ("“y” is QC", 8))
    assert msgspec.json.decode(msgspec.json.encode(chosen), type=Design) == chosen


def test_complete_cases_ignore_a_mostly_missing_column_and_keep_cells_below_a_limit():
    gappy, sparse = numbers("x", [None, None, "<", *range(17)]), numbers("z", [None] * 15 + [1.5, 2, 3, 4, 5])
    cohort = build_cohort(table(alternating(20), gappy, sparse), design(complete_cases=True))
    assert cohort.rows.tolist() == list(range(2, 20))
    assert [column.name for column in cohort.predictors] == ["x"]
    assert cohort.left_out[0][1] == 2


@pytest.mark.parametrize(
    ("column", "choice", "message"),
    [
        (numbers("y", [1] * 2 + [0] * 64), {}, "1 in 2 rows and 0 in 64.*at least 5"),
        (labels("y", ["yes"] * 20), {}, "is “yes” in every row"),
        (numbers("y", [2.5] * 20), {"family": "gaussian"}, "is “2.5” in every row"),
        (numbers("y", [None] * 20), {}, "under two values"),
        (numbers("y", [1.5, 2, 3]), {}, "3 rows.*at least 10"),
        (labels("y", ["a", "b"] * 9), {"event": "c"}, "no value “c”.*“a” and “b”"),
        (labels("y", ["a", "b"] * 9), {"event": "a", "reference": "a"}, "overlap"),
        (labels("y", ["a", "b"] * 9), {"family": "gaussian"}, "does not hold numbers"),
        (labels("y", ["a", "b"] * 9), {"family": "poisson"}, "no outcome family"),
        (noise("y", 30), {"family": "binomial"}, "cut it into"),
        (noise("y", 30), {"event": Group(low=90), "reference": Group(high=-90)}, "in 0 rows"),
    ],
)
def test_refusals_name_the_cause(column, choice, message):
    with pytest.raises(Refusal, match=message):
        build_cohort(study(column), design(Outcome(column="y", **choice)))


def test_seven_events_in_66_rows_run_with_a_warning():
    cohort = build_cohort(study(numbers("y", [1] * 7 + [0] * 59)), design())
    assert cohort.target.events == 7
    assert "only 7 “1” rows" in cohort.warnings[0]


def test_an_open_question_stops_only_a_column_that_is_used():
    dataset = table(
        alternating(20), noise("x", 20), noise("z", 20), questions=(Question("What is ND?", ("z",), ()),)
    )
    with pytest.raises(Refusal, match="What is ND"):
        build_cohort(dataset, design())
    assert len(build_cohort(dataset, design(roles={"z": "ignored"})).predictors) == 1
