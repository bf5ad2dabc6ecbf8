"""Studies that the first release misread, through the command line, with the figures that are right for them."""

import csv
import json

import numpy as np
import pytest

from engine.check.study import check_study
from engine.cohort.design import Design
from engine.cohort.examples import EXAMPLES
from engine.data.read import read_dataset
from engine.project.file import open_project
from engine.recipe import Recipe
from engine.report.validation.account import validation_parts
from main import main
from tests.real_data import REAL_FOLDER, REAL_SETS

CHANCE, TIMED = (0.35, 0.6), "Death --time Years"
# The file's outcome and options, the column that is asked about, and the range of the headline measure.
CASES = {
    "rep_hospital_no": ("Case", None, (0.3, 0.65)),
    "rep_suffix": ("Case", None, (0.3, 0.65)),
    "box_and_patient": ("died", None, (0.3, 0.65)),
    "duplicates_integer": ("Case", None, CHANCE),
    "marker_NO": ("Case", None, (0.7, 0.8)),
    "serial_number": ("Group", "S.No", CHANCE),
    "sorted_code": ("Case", None, CHANCE),
    "followup_mace": ("MACE", "Follow-up (years)", CHANCE),
    "last_follow_up": ("PFS_STATUS --time PFS_MONTHS", "DAYS_LAST_FOLLOWUP", (0.35, 0.55)),
    "age_at_exit": (TIMED, "Age_at_exit", (0.69, 0.75)),
    "plate_date": ("Case", "Date measured", CHANCE),
    "missing_category": ("Case", None, CHANCE),
    "survived": ("Survived --time Years", "Survived", (0.7, 0.74)),
    "time_only_events": (TIMED, "Years", (0.69, 0.74)),
    "sodium_typo": ("Case", None, (0.8, 0.85)),
    "one_typo": ("Y", None, (0.54, 0.62)),
    "age_999": ("Case", "Age", (0.79, 0.83)),
    "outcome_999": ("Y", "Y", (0.56, 0.62)),
    "one_negative": ("Case", None, (0.845, 0.88)),
    "skewed_outcome": ("Y", "Y", (0.56, 0.62)),
    "rare_detectable": ("Case", None, (0.85, 0.93)),
    "genotype_case": ("Case", None, (0.77, 0.83)),
    "nominal_codes": ("Case", "Ethnicity", (0.7, 0.76)),
    "plate_lod_shift": ("Case --batch Plate", None, CHANCE),
    "plate_lod_limits": ("Case --batch Plate", None, CHANCE),
    "combat_unbalanced": ("Case --batch Plate", None, (0.87, 0.94)),
}


@pytest.fixture
def lariat(shared, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        capsys.readouterr()
        assert main([str(shared / "cases" / "study" / w[1:]) if w[0] == "@" else w for w in words]) == status
        return capsys.readouterr()[bool(status)]

    return run


@pytest.fixture
def analysed(lariat):
    def run(name, options, asked=None, *more):
        words = ("run", f"@{name}.csv", "--outcome", *options.split(), "--json", *more)
        if asked:
            refusal = lariat(*words, status=2)
            assert f"“{asked}”" in refusal and refusal.count("\n") == 1
        found = json.loads(lariat(*words, *["--accept-suggestions"] * bool(asked)))
        return found | found["methods"]["lasso"] | {"said": " ".join(found["notes"])}

    return run


@pytest.fixture
def scored(lariat):
    def rows(name, *options):
        lariat("predict", "p.lariat", f"@{name}.csv", "--out", "out.csv", *options)
        with open("out.csv", encoding="utf-8-sig") as stream:  # noqa: PTH123
            return list(csv.DictReader(stream))

    return rows


def positives(rows):
    return sum(row["Result"] == "Positive" for row in rows)


@pytest.mark.parametrize("name", CASES)
def test_the_headline_is_right(analysed, name):
    options, asked, (low, high) = CASES[name]
    measures = analysed(name, options, asked)["validation"]
    assert low < next(measures[key] for key in ("auc", "c_index", "r2") if key in measures) < high


@pytest.mark.parametrize(
    ("name", "outcome", "asked", "event"),
    [("code12", "Out", "Out", "2"), ("no_aki", "Out", None, "AKI"), ("tumor", "tissue", None, "Tumor")],
)
def test_the_event_is_the_disease(analysed, name, outcome, asked, event):
    found = analysed(name, outcome, asked, "--no-validation")
    assert f"The event is that “{outcome}” is {event} (" in found["said"] and found["coefficients"]["M1"] > 0


def test_columns_get_their_right_roles(analysed):
    assert "40 subjects (“studyid”)" in analysed("box_and_patient", "died", None, "--no-validation")["said"]
    assert "NO" in analysed("marker_NO", "Case", None, "--no-validation")["selected"]
    assert "Sodium" in analysed("sodium_typo", "Case", None, "--no-validation")["selected"]
    assert "followup_complete" not in analysed("redcap_complete", "y", None, "--no-validation")["selected"]
    assert "separat" not in analysed("false_separation", "y", None, "--no-validation")["said"]
    assert "(Plate C)" in analysed("absent_from_plate", "y --batch Plate", None, "--no-validation")["said"]
    weights = analysed("near_copies", "y --adjust weight_kg --adjust weight_lb")["coefficients"]
    assert "weight_lb" not in weights and abs(weights["weight_kg"]) < 0.2


def test_a_repeating_form_gives_one_row_to_a_record(analysed):
    assert analysed("redcap_repeating", "case", "record_id", "--prepared", "x.csv")["rows"] == 40
    prepared = np.genfromtxt("x.csv", delimiter=",", names=True, encoding="utf-8-sig")
    assert prepared["il6"][:2].tolist() == [10.25, 11.28] and prepared["age"][2] == 50


def test_the_censored_keep_their_own_times(analysed, scored):
    found = analysed(
        "two_time_columns", "vital_status --time days_to_death", "days_to_death", "--out", "p.lariat"
    )
    risks = [float(list(row.values())[1]) for row in scored("two_time_columns")]
    assert found["rows"] == 80 and np.mean(risks) == pytest.approx(0.29, abs=0.03)


def test_logs_keep_their_scale(analysed):
    found = analysed("already_log", "Case", None, "--no-validation")
    assert np.exp(found["coefficients"]["log2_M1"]) == pytest.approx(2.3, abs=0.2)


@pytest.mark.parametrize("name", ["ct_undetermined", "ct_lod"])
def test_an_undetected_ct_is_the_least_expression(analysed, name):
    assert 1.4 < analysed(name, "y", "miR_A_Ct", "--no-validation")["coefficients"]["miR_A_Ct"] < 2.1


def test_a_stated_limit_is_a_typical_value_and_is_flagged(analysed, scored):
    analysed("calc_train", "Case", None, "--no-validation", "--out", "p.lariat")
    rows = scored("calc_new")
    over, at_61, under, at_59 = (float(row["Linear predictor"]) for row in rows)
    per_unit = (at_61 - at_59) / 2
    assert 70 < 61 + (over - at_61) / per_unit < 90 and 35 < 59 + (under - at_59) / per_unit < 55
    assert [row["Limits inside the range"] for row in rows] == ["1", "0", "1", "0"]


def test_a_healthy_plate_is_not_aligned_into_disease(analysed, scored):
    analysed("combat_train", "Case --batch Plate", None, "--no-validation", "--out", "p.lariat")
    assert positives(scored("combat_new_healthy")) == pytest.approx(14, abs=1)


def test_other_units_are_a_question(analysed, scored, lariat):
    analysed("units_train", "Case", None, "--no-validation", "--out", "p.lariat")
    assert "“CRP (mg/L)” in other units" in lariat(
        "predict", "p.lariat", "@units_new_div10.csv", "--out", "a.csv", status=2
    )
    for answer in (["--accept-suggestions"], ["--scale", "CRP (mg/L)=10"]):
        assert positives(scored("units_new_div10", *answer)) == pytest.approx(152, abs=2)


def test_risks_say_their_prevalence_and_take_another(analysed, lariat):
    found = analysed("case_control", "Group", None, "--out", "p.lariat")
    assert "prevalence is 50%, as in this study" in found["said"] and found["prevalence"] == 0.5
    assert "prevalence is 50%" in lariat("predict", "p.lariat", "@case_control.csv", "--out", "a.csv")
    assert "prevalence of 1.1%" in lariat(
        "predict", "p.lariat", "@case_control.csv", "--out", "a.csv", "--prevalence", "0.011"
    )
    assert analysed("case_control", "Group --prevalence 0.011")["validation"]["ppv"] == pytest.approx(
        0.026, abs=0.004
    )


def test_noise_is_said_first(analysed, lariat):
    assert analysed("null", "Y")["verdict"].startswith("The model is not shown to predict Y")
    assert lariat("run", "@null.csv", "--outcome", "Y").startswith("The model is not shown to predict Y")


def test_a_small_studys_curve_claims_little_at_full_specificity(analysed):
    analysed("roc_small", "Case", None, "--out", "p.lariat")
    performance = validation_parts(open_project("p.lariat").current_results)[0]
    numbers = next(
        block for block in performance.blocks if getattr(block, "key", "") == "validation-roc"
    ).numbers
    assert numbers.fields[1].cells[0] < 0.1


def test_a_competing_event_is_allowed_for_unless_net_risks_are_wanted(analysed, scored):
    words, more = "Status --time Years --event 1 --horizon 8", ("--no-validation", "--out", "p.lariat")
    asked, told = (
        analysed("competing", words, "Status", *more),
        analysed("competing", f"{words} --competing 2"),
    )
    assert "cumulative incidences" in asked["said"] and asked["coefficients"] == told["coefficients"]
    assert np.mean([float(row["Risk by 8 years"]) for row in scored("competing")]) == pytest.approx(
        0.32, abs=0.02
    )
    assert 0.9 < told["validation"]["observed_to_expected"] < 1.1
    net = analysed("competing", f"{words} --answer Status=net", None, *more)
    assert "not a patient's own risk" in net["said"] and "Net risk by 8 years" in scored("competing")[0]


def test_matched_pairs_are_compared_with_each_other(analysed):
    asked, told = analysed("matched", "Case", "Pair"), analysed("matched", "Case --matched Pair")
    assert asked["coefficients"] == told["coefficients"] != {} and "within each “Pair”" in asked["said"]
    assert not {"Age", "Pair"} & set(asked["coefficients"])


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda each: each.id)
def test_the_examples_are_asked_nothing(example):
    assert check_study(read_dataset(example.path), Recipe(design=example.design)).findings == ()


@pytest.mark.parametrize("name", REAL_SETS)
def test_real_sets_are_asked_only_their_event_and_their_batch(shared, name):
    recipe = Recipe(design=Design(outcome=(outcome := REAL_SETS[name].outcome)))
    asked = {
        (each.topic, *each.columns) for each in check_study(read_dataset(REAL_FOLDER / name), recipe).findings
    }
    assert asked <= {("event", outcome.column), ("batch", "batch"), ("batch", "Batch")}
