"""Each kind of misreading, on new draws, under its usual names and under names that say nothing.

Either nothing is asked, or a question names the column; and with the suggestions accepted, the result is right.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine.analysis import run_analysis
from engine.check.decisions import answers_given, reopened
from engine.errors import Refusal
from engine.methods.catalogue import METHODS
from engine.methods.choice import MethodChoice
from engine.recipe import Recipe, Validation
from engine.report.paper.methods_text import methods_text
from engine.report.sections import workbook_sections
from tests.engine.check.studies import (
    Study,
    binary,
    clean,
    followed,
    headline,
    markers,
    on_plates,
    plain,
    repeated,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(params=[(0, False), (1, True), (2, True)], ids=["named", "neutral 1", "neutral 2"])
def draw(request):
    return request.param


@pytest.fixture
def random(draw):
    return np.random.default_rng([12, draw[0]])


@pytest.fixture
def study(draw):
    def made(*arguments, **fields):
        plain = Study(*arguments, **fields)
        return plain.neutral(draw[0]) if draw[1] else plain

    return made


def answered(study, may_ask=(), must_ask=()):
    """The cohort, once the suggestions are accepted. Every answer is in the methods text, and can be taken back."""
    check = study.check()
    asked = {name for finding in check.findings for name in finding.columns}
    assert set(map(study.name, must_ask)) <= asked <= set(map(study.name, (*may_ask, *must_ask)))
    recipe = check.recipe
    assert {name for each in answers_given(recipe) for name in each.columns if name in each.sentence} == asked
    for each in answers_given(recipe):
        recipe = reopened(recipe, each.topic, each.columns)
    assert (
        recipe.design.checked == recipe.preprocessing.overrides == recipe.reading.column_missing_codes == {}
    )
    assert recipe.design.roles.keys() == set(map(study.name, study.roles)) and not recipe.design.filters
    return check.cohort


def is_used(study, cohort, name):
    return study.name(name) in [column.name for column in cohort.predictors]


def coefficient(study, results, name):
    terms = [term.column for term in results.terms]
    return results.finished[0][1].coef[terms.index(study.name(name))]


LABELS = {
    "in a run": lambda person, random: 10_001 + person,
    "at random": lambda person, random: random.choice(10**7, 40, replace=False)[person],
    "with a visit": lambda person, random: [f"P{each:03}_V{at % 3 + 1}" for at, each in enumerate(person)],
    "after a visit": lambda person, random: [f"T{at % 3}-{each + 100}" for at, each in enumerate(person)],
    "with a letter": lambda person, random: [
        f"K{each + 10}{['', 'b', 'c'][at % 3]}" for at, each in enumerate(person)
    ],
    "ending in the visit": lambda person, random: 10_001 + 10 * person + np.arange(len(person)) % 3,
    "in words": lambda person, random: [f"{'abcdefgh'[each % 8]}ar{'stuvw'[each // 8]}on" for each in person],
}


@pytest.mark.parametrize("shared", [0.3, 0.8])
@pytest.mark.parametrize("label", LABELS)
def test_one_persons_rows_stay_together(study, random, label, shared):
    cells, person = repeated(random, shared=shared)
    age, box = random.integers(40, 80, 40)[person], random.integers(1, 9, len(person))
    cells = cells.assign(Age=age, Row=box, **{"Hospital No": LABELS[label](person, random)})
    made = study(cells.iloc[(order := random.permutation(len(person)))])
    cohort = answered(made, may_ask=["Hospital No", "Row"])
    assert len(set(zip(cohort.subjects, person[order], strict=True))) == cohort.subjects.max() + 1 == 40
    assert is_used(made, cohort, "Age") and not is_used(made, cohort, "Hospital No")


def test_repeated_samples_without_any_id_stay_together(study, random):
    cells, person = repeated(random)
    subjects = answered(study(cells)).subjects
    assert len(set(zip(subjects, person, strict=True))) <= 42 and subjects.max() >= 30


def test_an_id_in_each_persons_first_row_holds_for_the_rest(study, random):
    cells, person = repeated(random, shared=0.4)
    made = study(cells.assign(Patient=[f"P{each:03}" * (at % 3 == 0) for at, each in enumerate(person)]))
    assert answered(made).subjects.tolist() == person.tolist()


def test_repeated_samples_stay_together_where_the_outcome_varies_by_visit(study, random):
    cells, person = repeated(random, shared=0.9)
    y = (random.normal(50, 10, 40)[person] + random.normal(0, 2, 120)).round(1)
    assert len(set(zip(answered(study(cells.assign(Case=y))).subjects, person, strict=True))) <= 42


def test_copied_rows_stay_together(study, random):
    cells = (100 * plain(random, 60, 30)[0]).round().astype(int).assign(Case=np.arange(60) % 2)
    made = study(pd.concat([cells, cells]))
    cohort = answered(made)
    assert cohort.subjects.tolist() == [*range(60)] * 2 and len(cohort.predictors) == 30


def test_nitric_oxide_is_a_marker(study, random):
    cells, _ = plain(random)
    made = study(cells.assign(NO=(44 + 9 * cells.Case + random.normal(0, 7, len(cells))).round()))
    cohort = answered(made)
    assert cohort.subjects is None and is_used(made, cohort, "NO")


@pytest.mark.parametrize(
    "kind", ["counter", "with gaps", "shuffled", "within groups", "accession", "by group", "box"]
)
def test_bookkeeping_is_no_marker(study, random, kind):
    cells = plain(random, 120)[0].sort_values("Case", ascending=False)
    rows = np.arange(len(cells))
    code = {
        "with gaps": np.sort(random.choice(200, len(rows), replace=False)),
        "within groups": cells.groupby("Case").cumcount() + 1,
        "accession": 500_000 + random.integers(1, 900, len(rows)).cumsum(),
        "by group": random.choice(9000, len(rows), replace=False) + 8500 * cells.Case,
        "box": rows // 15 + 1,
    }.get(kind, 1001 + rows)
    cells = cells.assign(Code=code)
    made = study(cells.sample(frac=1, random_state=1) if kind == "shuffled" else cells)
    assert not is_used(made, answered(made, may_ask=["Code"]), "Code")


@pytest.mark.parametrize("closing", [(4.5, 5.5), (2, 12)])
def test_follow_up_does_not_predict_its_own_event(study, random, closing):
    event, end = random.exponential(8, 300), random.uniform(*closing, 300)
    made = study(
        plain(random)[0].assign(Case=(event < end) * 1, **{"Follow-up": np.minimum(event, end).round(2)})
    )
    assert not is_used(made, answered(made, must_ask=["Follow-up"]), "Follow-up")


def test_the_last_contact_does_not_predict_progression(study, random):
    cells = followed(random, 120)
    made = study(
        cells.assign(Seen=(365 * (cells.Years + cells.Death * random.exponential(4, 120))).round()),
        "Death",
        "Years",
    )
    assert not is_used(made, answered(made, may_ask=["Seen"]), "Seen")


@pytest.mark.parametrize("time", ["Years", None])
def test_age_at_exit_does_not_give_the_time(study, random, time):
    cells, age = followed(random), random.normal(60, 10, 400).round(1)
    cells = cells.assign(Age=age, Exit=(age + cells.Years).round(1))
    made = study(cells if time else cells.drop(columns="Years"), "Death", time)
    cohort = answered(made, must_ask=["Exit"])
    assert is_used(made, cohort, "Age") and not is_used(made, cohort, "Exit")


def test_the_years_of_entry_and_exit_do_not_give_the_time(study, random):
    cells, entry = followed(random), random.uniform(2005, 2015, 400)
    made = study(cells.assign(In=entry.astype(int), Out=(entry + cells.Years).astype(int)), "Death", "Years")
    assert not is_used(made, answered(made, must_ask=["Out"]), "Out")


def test_follow_up_under_a_rising_hazard_does_not_predict_its_event(study, random):
    event, end = 60 * random.weibull(2, 300), random.uniform(36, 72, 300)
    made = study(plain(random)[0].assign(Case=(event < end) * 1, V7=np.minimum(event, end).round()))
    assert not is_used(made, answered(made, must_ask=["V7"]), "V7")


def test_another_endpoint_is_no_marker(study, random):
    cells = followed(random)
    relapsed = (random.random(400) < np.where(cells.Death, 0.8, 0.2)) * 1
    made = study(
        cells.assign(
            T2=(cells.Years * np.where(relapsed, random.uniform(0.3, 1, 400), 1)).round(2), S2=relapsed
        ),
        "Death",
        "Years",
    )
    assert not is_used(made, answered(made, may_ask=["T2"], must_ask=["S2"]), "S2")


def test_the_day_of_a_visit_does_not_predict_survival(study, random):
    people = followed(random, 100)
    cells = people.loc[people.index.repeat(people.Years.astype(int) + 1)]
    cells = cells.assign(Id=[f"P{at}" for at in cells.index], Day=365 * cells.groupby(level=0).cumcount())
    made = study(cells, "Death", "Years")
    assert not is_used(made, answered(made, must_ask=["Day"]), "Day")


def test_several_treatments_of_the_cases_are_no_markers(study, random):
    cells, names = plain(random)[0], ["T1", "T2", "T3", "T4", "T5"]
    made = study(cells.assign(**{name: cells.Case * (random.random(300) < 0.4) for name in names}))
    assert len(answered(made, must_ask=names).predictors) == 12


@pytest.mark.parametrize("kind", ["antibody", "amount"])
def test_a_wholly_specific_marker_is_not_lost(study, random, kind):
    cells, _ = plain(random)
    is_seen = cells.Case * random.random(300) > 0.3
    made = study(
        cells.assign(M1=np.where(is_seen, *{"antibody": ("pos", "neg"), "amount": (cells.M1, 0)}[kind]))
    )
    assert is_used(made, answered(made, may_ask=["M1"]), "M1")


@pytest.mark.parametrize("kind", ["status", "treatment", "days", "few days"])
def test_what_follows_from_the_outcome_is_no_marker(study, random, kind):
    cells, _ = plain(random, 200, effect=1)
    later = {
        "status": 2 * (cells.Case ^ (random.random(200) < 0.07)),
        "treatment": np.where(cells.Case * random.random(200) > 0.6, "chemotherapy", "none"),
        "days": cells.Case * random.poisson(9, 200) * (random.random(200) < 0.6),
        "few days": cells.Case * random.integers(1, 9, 200) * (random.random(200) < 0.4),
    }[kind]
    made = study(cells.assign(Later=later))
    assert not is_used(made, answered(made, must_ask=["Later"]), "Later")


def test_a_strong_marker_is_not_lost(study, random):
    cells, z = plain(random, 200)
    made = study(cells.assign(M1=np.exp(z[:, 0] + 3 * cells.Case).round(3)))
    assert is_used(made, answered(made, may_ask=["M1"]), "M1")


@pytest.mark.parametrize("label", ["2024-03-1{}", "{}", "Kassette {}", "{}07"])
def test_a_hidden_plate_is_found(study, random, label):
    cells = on_plates(random).sample(frac=1, random_state=1)
    made = study(cells.assign(Measured=cells.pop("Plate").map(label.format)))
    assert answered(made, must_ask=["Measured"]).batch.name == made.name("Measured")


@pytest.mark.parametrize("label", ["1{}.03.2021 09:{:02}", "PL{}-{:03}"])
def test_a_plate_is_found_at_the_start_of_a_label(study, random, label):
    cells = on_plates(random)
    made = study(
        cells.assign(Tube=[label.format(plate, at % 50) for at, plate in enumerate(cells.pop("Plate"))])
    )
    assert len(answered(made, must_ask=["Tube"]).batch.levels) == 4
    assert len(made.results().preprocessor.combat.batches) == 4


def test_a_hidden_plate_that_coincides_with_the_outcome_is_refused(study, random):
    cells = on_plates(random, share=1)
    with pytest.raises(Refusal, match="coincides"):
        study(cells.assign(V3=cells.pop("Plate"))).results()


def test_of_two_batches_that_which_follows_the_outcome_is_corrected_for(study, random):
    cells = on_plates(random)
    cells = cells.assign(V3=cells.pop("Plate"), Plate=random.integers(1, 4, 200))
    assert (made := study(cells, roles={"Plate": "batch"})).check().cohort.batch.name == made.name("V3")


@pytest.mark.parametrize("levels", [(0, 1), ("I", "II", "III", "IV")])
def test_a_condition_that_shifts_markers_stays_a_predictor(study, random, levels):
    grade = random.integers(len(levels), size=300)
    shift = (grade - grade.mean()) / grade.std()
    cells = markers(random.normal(size=(300, 12)) + 0.6 * np.outer(shift, np.arange(12) < 7))
    made = study(cells.assign(Stage=np.array(levels)[grade], Case=binary(random, 1.2 * shift)))
    assert is_used(made, answered(made, may_ask=["Stage"]), "Stage")


def test_unknown_is_no_level_where_it_follows_the_outcome(study, random):
    cells, _ = plain(random)
    smoker = np.where(cells.Case * random.random(300) > 0.3, "unbekannt", random.choice(["ja", "nein"], 300))
    made = study(cells.assign(Smoker=smoker))
    answered(made, must_ask=["Smoker"])
    assert headline(made.results()) < 0.6


@pytest.mark.parametrize("limits", ["shared", "by plate"])
def test_plates_create_no_signal(study, random, limits):
    results = [study(on_plates(random, limits=limits), roles={"Plate": "batch"}).results() for _ in range(4)]
    assert np.mean([*map(headline, results)]) < 0.57
    assert np.mean([each.descriptives.univariable.p < 0.05 for each in results]) < 0.12


def test_limits_create_no_signal_where_no_column_names_the_plate(study, random):
    results = [
        study(on_plates(random, limits="by plate", share=0.95).drop(columns="Plate")).results()
        for _ in range(4)
    ]
    assert np.mean([*map(headline, results)]) < 0.57


@pytest.mark.parametrize("family", ["binomial", "gaussian", "cox"])
def test_every_method_compares_within_plates(family):
    random = np.random.default_rng(5)
    plate, z = np.arange(400) // 100, random.normal(size=(400, 6))
    eta, cells = z[:, 0] + 2.5 * (plate % 2 - 0.5), markers(z + 2 * (plate % 2)[:, None] * (np.arange(6) > 0))
    times = random.exponential(np.exp(-eta))
    outcome = {
        "binomial": {"Case": binary(random, eta)},
        "gaussian": {"Case": (eta + random.normal(size=400)).round(2)},
        "cox": {"Case": (times < 2) * 1, "Years": np.minimum(times, 2)},
    }[family]
    check = Study(
        cells.assign(Plate=plate, **outcome),
        time="Years" if family == "cox" else None,
        roles={"Plate": "batch"},
    ).check()
    methods = tuple(MethodChoice(id) for id in METHODS if id != "corrected-lasso")
    results = run_analysis(
        check.dataset,
        Recipe(design=check.recipe.design, methods=methods, validation=Validation(enabled=False)),
    )
    assert len(results.finished) == len(methods) and len(workbook_sections(results)) > 3
    for _, model in results.finished:
        effects = np.abs(model.coef * results.spread)
        assert effects[0] > 2.5 * effects[1:].max()


def test_plates_remove_no_signal(study, random):
    results = study(on_plates(random, 0.9, rows=600), roles={"Plate": "batch"}).results()
    estimates = results.held_out("lasso").performance.estimates
    assert 0.85 < estimates["auc"].value < 0.94 and 0.8 < estimates["calibration_slope"].value < 1.4
    assert results.finished[0][1].predict(results.sample.columns.T).mean() == pytest.approx(
        results.target.observed.mean()
    )
    assert "compared within them" in " ".join(each.text for each in methods_text(results).paragraphs)


@pytest.mark.parametrize("kind", ["category", "number"])
def test_gaps_that_follow_the_outcome_predict_nothing(study, random, kind):
    def once():
        cells, _ = plain(random)
        smoker = random.choice(["Yes", "No"], 300) if kind == "category" else random.poisson(0.6, 300)
        return study(
            cells.assign(Smoker=pd.Series(smoker).mask(cells.Case * random.random(300) > 0.2))
        ).results()

    assert np.mean([headline(once()) for _ in range(3)]) < 0.57


@pytest.mark.parametrize(
    ("well", "ill"),
    [
        (1, 2),
        ("No AKI", "AKI"),
        ("Non-tumor", "Tumor"),
        ("nein", "ja"),
        ("sano", "enfermo"),
        ("对照", "病例"),
    ],
)
def test_the_event_is_the_disease_even_where_it_is_the_commoner(study, random, well, ill):
    cells, _ = plain(random)
    made = study(cells.assign(Case=np.where(random.random(300) < 0.7, ill, well)))
    assert answered(made, may_ask=["Case"]).target.event == str(ill)


@pytest.mark.parametrize("levels", [("Yes", "No"), (1, 0), ("oui", "non")])
def test_surviving_is_not_the_event(study, random, levels):
    cells = followed(random)
    made = study(cells.assign(Survived=np.array(levels)[cells.pop("Death")]), "Survived", "Years")
    assert answered(made, must_ask=["Survived"]).target.event == str(levels[1])


def test_the_censored_are_not_lost_for_want_of_a_time(study, random):
    cells = followed(random)
    split = cells.assign(
        Years=cells.Years.where(cells.Death == 1), Contact=cells.Years.where(cells.Death == 0)
    )
    assert answered(study(split, "Death", "Years"), must_ask=["Years"]).target.y[
        :, 0
    ].tolist() == pytest.approx(cells.Years.tolist())
    cohort = answered(study(split.drop(columns="Contact"), "Death", "Years"), must_ask=["Years"])
    assert len(cohort.rows) == 400 and set(cohort.target.y[cohort.target.y[:, 1] == 0, 0]) == {
        cohort.target.y[:, 0].max()
    }


@pytest.mark.parametrize("time", ["Years", None])
def test_a_class_is_not_lost_for_being_left_blank(study, random, time):
    cells = followed(random)
    blanked = cells.assign(Death=cells.Death.map({1: "x", 0: ""}))
    cohort = answered(
        study(blanked if time else blanked.drop(columns="Years"), "Death", time), must_ask=["Death"]
    )
    assert cohort.target.observed.tolist() == cells.Death.tolist()


def test_a_record_over_several_rows_becomes_one(study, random):
    cells = plain(random, 60, 3)[0].assign(record_id=range(1, 61), Age=random.integers(30, 80, 60))
    rows = [cells[["record_id", "Case", "Age"]], cells.drop(columns=["Case", "Age"]).assign(form="labs")]
    made = study(pd.concat(rows).sort_values("record_id", kind="stable"))
    cohort = answered(made, must_ask=["record_id"])
    assert cohort.dataset.column(made.name("M2")).values.tolist() == cells.M2.tolist()
    assert cohort.target.y.tolist() == cells.Case.tolist()


def test_markers_of_a_substudy_are_not_dropped(study, random):
    cells, _ = plain(random)
    cells.iloc[(others := random.random(300) < 0.7), :12] = np.nan
    made = study(cells.assign(Age=random.integers(30, 80, 300)))
    assert answered(made, may_ask=cells.columns[:12]).rows.tolist() == np.flatnonzero(~others).tolist()


def test_of_two_copies_of_a_covariate_one_is_included(study, random):
    kg = random.normal(75, 15, 300).round(1)
    made = study(
        plain(random)[0].assign(kg=kg, lb=(2.2046 * kg).round()),
        roles=dict.fromkeys(["kg", "lb"], "always-included"),
    )
    assert made.results().sample.forced.sum() == 1


@pytest.mark.parametrize(("slip", "count"), [(10, 1), (0.1, 1), (-1, 1), (10, 4), (0.1, 4)])
def test_mistyped_cells_change_little(study, random, slip, count):
    cells, z = plain(random, 200, effect=1.5)
    cells = cells.assign(M1=(140 + 3 * z[:, 0]).round(1))
    typed = cells.assign(M1=cells.M1 * np.where(np.arange(200) < count, slip, 1))
    assert headline(study(typed).results()) > headline(study(cells).results()) - 0.015 - 0.008 * count


@pytest.mark.parametrize(("column", "value"), [("M1", 1e4), ("Y", 999), ("Y", 2012.5)])
def test_one_cell_does_not_overturn_a_continuous_outcome(study, random, column, value):
    z = random.normal(size=(200, 8))
    cells = (
        pd.DataFrame(10 + z, columns=[f"M{at}" for at in range(1, 9)])
        .assign(Y=20 + 1.2 * z[:, 0] + random.normal(size=200))
        .round(2)
    )
    typed = cells.copy()
    typed.loc[7, column] = value
    answered(study(typed, "Y"), must_ask=["Y"] * (column == "Y"))
    assert headline(study(typed, "Y").results()) == pytest.approx(
        headline(study(cells, "Y").results()), abs=0.1
    )


@pytest.mark.parametrize(
    ("code", "values"),
    [
        (999, "age"),
        (-99, "age"),
        (0, "age"),
        (-1, "skewed"),
        (999, "wide"),
        (9, "yes or no"),
        (888, "age"),
        (999.9, "skewed"),
    ],
)
def test_a_missing_code_is_no_value(study, random, code, values):
    column = {
        "age": random.normal(60, 10, 300).round(),
        "skewed": random.lognormal(1, 1, 300).round(2),
        "wide": random.lognormal(6, 1, 300).round(1),
        "yes or no": random.integers(1, 3, 300),
    }[values].astype(float)
    column[:15] = code
    made = study(plain(random)[0].assign(Item=random.permutation(column)))
    assert np.isnan(answered(made, must_ask=["Item"]).dataset.column(made.name("Item")).values).sum() == 15


def test_a_stray_negative_does_not_switch_the_log_off(study, random):
    cells, _ = plain(random, effect=1)
    made = study(cells.assign(M1=[-0.01, *cells.M1[1:]]))
    assert {term.per for term in made.results().terms} == {"doubling"}


def test_logs_are_not_logged_again(study, random):
    logs = 4 + random.gamma(2, 0.8, (300, 8))
    cells = (
        pd.DataFrame(logs.round(3)).add_prefix("log2_M").assign(Case=binary(random, 0.9 * (logs[:, 0] - 5.6)))
    )
    results = (made := study(cells)).results()
    assert (
        not results.preprocessor.logarithm.logged.any() and 0.5 < coefficient(made, results, "log2_M0") < 1.3
    )


def test_a_skewed_outcome_is_logged(study, random):
    cells, z = plain(random, 200)
    made = study(
        cells.drop(columns="Case").assign(Y=np.exp(1.5 * z[:, 0] + 1.2 * random.normal(size=200)).round(4)),
        "Y",
    )
    answered(made, must_ask=["Y"])
    assert headline(made.results()) > 0.45


def test_a_rarely_detected_marker_is_found(study, random):
    cells = plain(random, 400)[0].assign(Case=(np.arange(400) % 10 == 0) * 1)
    is_seen = random.random(400) < np.where(cells.Case, 0.7, 0.01)
    assert (
        headline(study(cells.assign(Troponin=np.where(is_seen, cells.M1.astype(str), "<0.2"))).results())
        > 0.75
    )


@pytest.mark.parametrize("levels", [("bb", "Bb", "BB"), (3, 1, 2), (5, 9, 7)])
def test_each_genotype_or_code_has_its_own_effect(study, random, levels):
    level = random.integers(3, size=400)
    made = study(
        plain(random, 400)[0].assign(
            Type=np.array(levels)[level], Case=binary(random, np.array([-1, -1, 1.5])[level])
        )
    )
    answered(made, may_ask=["Type"])
    assert headline(made.results()) > 0.68


def test_an_undetected_ct_is_the_least_expression(study, random):
    cells, z = plain(random, 120, 3, effect=1.5)
    ct = 33 + 2 * z[:, 0]
    made = study(cells.drop(columns="M1").assign(miR_Ct=np.where(ct > 35, "<LOD", ct.round(2).astype(str))))
    answered(made, must_ask=["miR_Ct"])
    assert coefficient(made, made.results(), "miR_Ct") > 0.25


def test_a_third_status_is_asked_about_and_gives_net_risks(study, random):
    cells = followed(random)
    made = study(cells.assign(Death=cells.Death * random.integers(1, 3, 400)), "Death", "Years", "1")
    assert answered(made, must_ask=["Death"]).target.rivals == ("2",)
    assert replace(made, event=None).check().cohort.target.event == "1"


def test_clean_studies_are_seldom_asked_anything(draw):
    random = np.random.default_rng([13, draw[0]])
    studies = [clean(random).neutral(at) if draw[1] else clean(random) for at in range(30)]
    assert sum(bool(each.check().findings) for each in studies) <= 2
