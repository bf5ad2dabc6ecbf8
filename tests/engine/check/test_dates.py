"""A follow-up time from two dates, and a status that carries its own code."""

import json

import numpy as np
import pandas as pd
import pytest

from engine.check.decisions import answers_given, reopened
from engine.data.amendments import amended
from engine.errors import Refusal
from main import main
from tests.engine.check.studies import Study, followed


def dated(form="%Y-%m-%d", seed=0):
    random = np.random.default_rng(seed)
    cells = followed(random, 120)
    days = (365 * cells.pop("Years")).round()
    start = pd.Timestamp("2010-01-01") + pd.to_timedelta(random.integers(0, 900, 120), "D")
    dates = {
        "Born": start - pd.Timedelta(days=15_000),
        "Sampled": start,
        "Seen": start + pd.to_timedelta(days.to_numpy(), "D"),
    }
    return cells.assign(**{name: each.strftime(form) for name, each in dates.items()}), days.tolist()


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y", "%Y-%m-%d 09:30"])
def test_two_dates_give_the_days_between_them(form):
    cells, days = dated(form)
    check = Study(cells, "Death", "Seen").check()
    assert [reply.id for reply in check.findings[0].replies] == ["Sampled", "Born"]
    assert check.cohort.target.y[:, 0].tolist() == days
    (answer,) = answers_given(check.recipe)
    assert answer.sentence == "Follow-up ran from Sampled to Seen."
    before = reopened(check.recipe, answer.topic, answer.columns)
    assert (
        before.design.outcome.time == "Seen"
        and len(amended(check.dataset, before.reading).columns) == cells.shape[1]
    )


def test_the_living_are_followed_to_their_last_contact():
    cells, days = dated()
    cells = cells.assign(Died=cells.Seen.where(cells.Death == 1), Seen=cells.Seen.where(cells.Death == 0))
    assert Study(cells, "Death", "Died").check().cohort.target.y[:, 0].tolist() == days


def test_dates_that_could_be_read_both_ways_are_refused():
    cells = followed(np.random.default_rng(0), 120).drop(columns="Years")
    cells = cells.assign(Start=[f"0{1 + at % 9}/03/2010" for at in range(120)], End="05/06/2015")
    with pytest.raises(Refusal, match="day or the month first"):
        Study(cells, "Death", "End").check()


def test_a_new_cohort_with_the_same_dates_tests_the_model(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for seed in (0, 1):
        dated(seed=seed)[0].to_csv(f"{seed}.csv", index=False)
    words = ["--outcome", "Death", "--time", "Seen", "--accept-suggestions", "--no-validation", "--json"]
    assert (
        main(["run", "0.csv", *words, "--out", "p.lariat"]) == 0
        and json.loads(capsys.readouterr().out)["rows"] == 120
    )
    assert main(["predict", "p.lariat", "1.csv", "--out", "out.csv"]) == 0
    assert "In the new cohort (120 rows" in capsys.readouterr().out


def test_a_status_that_begins_with_its_code_is_not_asked_about():
    cells = followed(np.random.default_rng(0))
    check = Study(
        cells.assign(Death=cells.Death.map({0: "0:DiseaseFree", 1: "1:Recurred/Progressed"})),
        "Death",
        "Years",
    ).check()
    assert not check.findings and check.cohort.target.events == cells.Death.sum()


@pytest.mark.parametrize(
    ("name", "outcome", "time"),
    [("dates", "vital_status", "last_seen"), ("prefixed_status", "DFS_STATUS", "DFS_MONTHS")],
)
def test_files_as_they_were_saved(shared, capsys, name, outcome, time):
    path = shared / "cases" / "files" / f"{name}.csv"
    assert (
        main(
            [
                "run",
                str(path),
                "--outcome",
                outcome,
                "--time",
                time,
                "--accept-suggestions",
                "--no-validation",
                "--json",
            ]
        )
        == 0
    )
    assert (
        json.loads(capsys.readouterr().out)["events"] == pd.read_csv(path)[outcome].str.match("Dead|1:").sum()
    )


def test_the_year_of_joining_is_not_called_unknown_at_the_time():
    random = np.random.default_rng(0)
    cells, year = followed(random, 300), random.integers(1990, 2011, 300)
    time, end = random.exponential(12, 300), 2012 - year - random.random(300)
    cells = cells.assign(Years=np.minimum(time, end).round(2) + 0.01, Death=1 * (time < end), Joined=year)
    check = Study(cells, "Death", "Years").check()
    (finding,) = check.findings
    assert finding.title == "Does “Joined” only say when the follow-up began?"
    assert "falls" in finding.evidence and "correlation −" in finding.evidence
    (answer,) = answers_given(check.recipe)
    assert answer.sentence.endswith("Joined, which mainly told how long a subject could be followed.")
    assert not reopened(check.recipe, answer.topic, answer.columns).design.roles


def test_a_follow_up_time_that_was_not_chosen_is_pointed_out():
    cells = followed(np.random.default_rng(0), 300).rename(columns={"Years": "Follow-up (years)"})
    (note,) = Study(cells, "Death").check().cohort.unasked
    assert "“Follow-up (years)”" in note and "choose it as the outcome's follow-up time" in note


def test_another_endpoints_status_is_asked_about_though_it_does_not_go_with_the_outcome():
    random = np.random.default_rng(0)
    cells, flag = followed(random, 400), random.random(400) < 0.1
    cells.insert(0, "Kilo", 1 * flag)
    cells["Lima"] = (cells.Years * np.where(flag, random.uniform(0.3, 0.9, 400), 1)).round(3)
    check = Study(cells, "Death", "Years").check()
    assert not {"Kilo", "Lima"} & {column.name for column in check.cohort.predictors}
