import numpy as np
import pytest

from engine.analysis import prepare
from engine.check.study import check_study
from engine.cohort.cohort import build_cohort
from engine.cohort.design import Design, Outcome
from engine.cohort.roles import decide_roles, likely_outcomes
from engine.errors import Refusal
from engine.recipe import Recipe
from engine.report.outcome import wording_for
from engine.runtime.job import Job
from tests.engine.cohort.tables import alternating, design, labels, noise, numbers, table

ROWS = 60


def study(*columns):
    return table(alternating(ROWS), noise("x", ROWS), *columns)


def role_of(column, **fields):
    return decide_roles(study(column), design(**fields))[2]


def questions_of(column, dataset=None, **fields):
    findings = check_study(dataset or study(column), Recipe(design=design(**fields))).findings
    return [(each.topic, *each.columns, each.replies[0].id) for each in findings]


def warnings_of(column, **fields):
    return " ".join(build_cohort(study(column), design(**fields)).warnings)


@pytest.mark.parametrize(
    ("kind", "role"),
    [("identifier", "identifier"), ("date", "ignored"), ("text", "ignored"), ("categorical", "ignored")],
)
def test_a_column_of_unique_labels_is_no_predictor_and_is_not_blamed_for_the_outcome(kind, role):
    decided = role_of(labels("c", [f"s{row}" for row in range(ROWS)], kind))
    assert (decided.role, decided.gives_outcome_away, decided.set_by_user) == (role, False, False)
    assert decided.reason


@pytest.mark.parametrize(
    "column",
    [
        labels("code", [f"p{row % 20}" for row in range(ROWS)], "identifier"),
        labels("animal", [f"{'abcdefghijklmnopqrst'[row % 20]}" for row in range(ROWS)]),
        numbers("PatientID", 100 - np.arange(ROWS) % 20),
        labels("Proband", [f"P-{row % 20}" for row in range(ROWS)], "text"),
        labels("ear tag", [f"C{row % 20}" for row in range(ROWS)]),
    ],
    ids=lambda column: column.name,
)
def test_an_identifier_that_repeats_is_the_subject(column):
    assert build_cohort(study(column), design()).subjects.tolist() == [row % 20 for row in range(ROWS)]
    assert build_cohort(study(column), design(roles={column.name: "ignored"})).subjects is None


def test_wells_and_sites_are_not_subjects():
    for name in ("Well", "Site ID"):
        assert (
            role_of(labels(name, [f"A{row % 13}" for row in range(ROWS)], "identifier")).role == "identifier"
        )


def test_rows_without_an_identifier_are_separate_subjects():
    column = labels("id", [None, None, "a", "a", *range(ROWS - 4)], "identifier")
    assert build_cohort(study(column), design()).subjects[:5].tolist() == [0, 1, 2, 2, 3]


@pytest.mark.parametrize(
    "column",
    [
        *(
            numbers(name, np.arange(ROWS) // 20)
            for name in ("Plate", "batch_no", "PlateID", "Run", "Kit lot")
        ),
        labels("Assay date", [f"2020-01-0{1 + row // 20}" for row in range(ROWS)], "date"),
        labels("Plate ID", [f"P{row // 10}" for row in range(ROWS)], "identifier"),
        labels("set", [f"Plate {row // 20}" for row in range(ROWS)]),
    ],
    ids=lambda column: column.name,
)
def test_a_plate_needs_a_decision_and_any_role_settles_it(column):
    assert role_of(column).needs_decision
    assert questions_of(column) == [("batch", column.name, "batch")]
    assert not questions_of(column, roles={column.name: "ignored"})
    assert build_cohort(study(column), design(roles={column.name: "batch"})).batch is column
    assert build_cohort(study(column), design(roles={column.name: "ignored"})).batch is None


@pytest.mark.parametrize("name", ["platelet", "Platelet count", "run distance", "KIT ligand"])
def test_a_name_that_only_contains_a_batch_word_is_a_predictor(name):
    assert role_of(numbers(name, np.arange(ROWS) // 20)).role == "predictor"


@pytest.mark.parametrize(
    "column",
    [
        labels("Tumor type", ["Normal", "Colon", "Normal", "Lung"] * 15),
        numbers("FIRSTCHD", [0, 1, 0, 2, 0, 3] * 10),
        labels("stage", [None, "I", None, "II", None, None] * 10),
    ],
    ids=lambda column: column.name,
)
def test_a_category_that_tells_the_outcome_is_ignored(column):
    assert role_of(column).role == "ignored"
    assert f"giving the outcome away: “{column.name}”" in warnings_of(column)


def test_the_user_can_keep_a_giveaway_and_is_warned():
    for column in (labels("c", ["a", "b"] * 30), labels("c", [None, "I", None, "II"] * 15)):
        kept = role_of(column, roles={"c": "predictor"})
        assert (kept.role, kept.set_by_user, kept.gives_outcome_away) == ("predictor", True, True)
        assert "can all but be read from “c”" in warnings_of(column, roles={"c": "predictor"})


def test_a_category_that_nearly_tells_the_outcome_is_asked_about():
    for make in (labels, numbers):
        column = make("c", [1, 1] + [0, 1] * 29)
        assert role_of(column).role == "predictor"
        assert questions_of(column) == [("afterwards", "c", "ignore")]


def test_bands_of_a_continuous_outcome_give_it_away():
    bmi = np.random.default_rng(0).normal(26, 4, ROWS)
    dataset = table(numbers("y", bmi), labels("class", np.digitize(bmi, [25, 30])), numbers("copy", bmi * 2))
    cohort = build_cohort(dataset, design())
    assert [role.role for role in cohort.roles] == ["outcome", "ignored", "predictor"]
    assert questions_of(None, dataset) == [("afterwards", "copy", "ignore")]


def test_chance_agreement_in_a_tiny_sample_drops_nothing():
    random = np.random.default_rng(1)
    genotypes = [numbers(f"snp{index}", random.integers(0, 5, 10)) for index in range(2000)]
    is_pure = [not set(g.values[::2]) & set(g.values[1::2]) for g in genotypes]
    assert sum(is_pure) > 10
    assert {role.role for role in decide_roles(table(alternating(10), *genotypes), design())[1:]} == {
        "predictor"
    }


@pytest.mark.parametrize(
    "cells", [np.arange(ROWS) % 2 * 9 + noise("", ROWS, 3).values, [0.5, 1.5] * 30, ["<1", 2] * 30]
)
def test_a_marker_that_separates_perfectly_is_asked_about_and_kept(cells):
    assert role_of(numbers("PSA", cells)).role == "predictor"
    assert questions_of(numbers("PSA", cells)) == [("afterwards", "PSA", "keep")]


def test_an_ignored_plate_that_tracks_the_outcome_is_warned_of():
    confounded = labels("Plate", ["a", "b"] * 24 + ["b", "a"] * 6)
    assert "between batches alone" in warnings_of(confounded, roles={"Plate": "ignored"})
    assert warnings_of(confounded, roles={"Plate": "batch"}) == ""


def test_a_batch_that_coincides_with_the_outcome_is_refused():
    with pytest.raises(Refusal, match="all but coincides with “Plate”"):
        build_cohort(study(labels("Plate", ["a", "b", "c", "b"] * 15)), design(roles={"Plate": "batch"}))


def test_a_sound_study_has_no_warnings():
    assert warnings_of(labels("Plate", ["a"] * 30 + ["b"] * 30), roles={"Plate": "batch"}) == ""
    assert warnings_of(numbers("m", ["<0.1"] * 20 + ["<0.3"] * 10 + [*range(3, 33)])) == ""


def test_roles_are_given_before_the_outcome_is():
    dataset = study(labels("Diagnosis", ["AD", "Control"] * 30), labels("sex", ["f", "f", "m"] * 20))
    assert {role.role for role in decide_roles(dataset, Design())} == {"predictor"}
    assert likely_outcomes(table(*dataset.columns[1:])) == ("Diagnosis", "sex")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"roles": {"nope": "ignored"}}, "no column named “nope”"),
        ({"roles": {"x": "batch", "c": "batch"}}, "Only one column can be the batch"),
        ({"roles": {"x": "ignored", "c": "ignored"}}, "No column is left"),
        ({"roles": {"c": "subject"}}, "at least 3"),
        ({"gold": {"x": "c"}}, "“c” is not a measured amount"),
        ({"gold": {"x": "y"}}, "cannot be a gold standard"),
        ({"gold": {"x": "x"}}, "is no predictor"),
        ({"references": {"c": "z"}}, "no value “z”"),
    ],
)
def test_a_design_that_cannot_hold_is_refused(fields, message):
    with pytest.raises(Refusal, match=message):
        build_cohort(study(labels("c", ["a"] * 30 + ["b"] * 30)), design(**fields))


@pytest.mark.parametrize(
    ("outcome", "name", "role"),
    [
        ("death", "time", "ignored"),
        ("OS status", "OS months", "ignored"),
        ("Relapse", "Follow-up (days)", "ignored"),
        ("death", "prothrombin time", "predictor"),
        ("death", "years", "predictor"),
        ("death", "time since diagnosis", "predictor"),
        ("diabetes", "time", "predictor"),
    ],
)
def test_the_follow_up_time_does_not_predict_its_own_event(outcome, name, role):
    dataset = table(numbers(outcome, np.arange(ROWS) % 2), noise(name, ROWS))
    assert decide_roles(dataset, design(outcome))[1].role == role


def test_patients_named_in_words_are_subjects_beside_qc_rows():
    who = [f"Patient {row % 12}" if row % 2 else f"Control K {row}" for row in range(ROWS - 1)] + ["Pool"]
    assert role_of(labels("Sample type", who)).role == "subject"


def test_rows_entered_twice_are_counted_and_stay_together():
    values = np.random.default_rng(0).normal(size=(3, ROWS)).round(2)

    def cohort():
        markers = (numbers(name, cells) for name, cells in zip("abc", values, strict=True))
        return build_cohort(table(alternating(ROWS), *markers), design())

    values[:, :4] = np.nan
    assert cohort().subjects is None
    values[:, -2:] = values[:, 10:12]
    assert "In 2 rows, every predictor is the same as in an earlier row" in cohort().decided[0]
    assert cohort().subjects.tolist() == [*range(ROWS - 2), 10, 11]


def test_a_level_and_its_abbreviation_are_pointed_out():
    assert "both “M” and “male”" in warnings_of(labels("sex", ["M", "F", "male"] * 20))
    assert "both" not in warnings_of(labels("blood group", ["A", "AB", "B"] * 20))


@pytest.mark.parametrize(
    ("levels", "odds"), [(["no", "yes"], "of cancer"), (["Normal", "Ovary"], "that cancer is “Ovary”")]
)
def test_the_odds_are_of_something_that_has_a_name(levels, odds):
    dataset = table(labels("cancer", levels * (ROWS // 2)), noise("x", ROWS))
    assert (
        wording_for(
            prepare(dataset, Recipe(design=design(Outcome(column="cancer", event=levels[1]))), Job())
        ).rises
        == f"odds {odds}"
    )
