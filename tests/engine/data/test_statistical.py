import numpy as np
import pandas as pd
import pyreadstat
import pytest

from engine.cohort.levels import shown_levels
from engine.data.dataset import Status
from engine.data.formats import statistical
from engine.data.read import read_dataset
from engine.errors import Refusal


@pytest.mark.parametrize("cells_at_a_time", [3, 1000])
def test_labels_and_missing_codes(cells_at_a_time, tmp_path, shown, monkeypatch):
    monkeypatch.setattr(statistical, "CELLS_AT_A_TIME", cells_at_a_time)
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1.0, 2, 9, 1], "age": [61.0, 90, 47, 55], "weight": [70.5, 777, 80, 64]}),
        tmp_path / "study.SAV",
        variable_value_labels={
            "sex": {1: "male", 2: "female"},
            "age": {90: "90 or over"},
            "weight": {777: "Refused"},
        },
        missing_ranges={"sex": [9]},
    )
    dataset = read_dataset(tmp_path / "study.SAV")
    assert shown(dataset)["sex"] == ["male", "female", "", "male"]
    assert shown(dataset)["age"] == ["61", "90", "47", "55"]
    with pytest.raises(Refusal, match="“weight” has “Refused”"):
        dataset.require_settled(["weight"])


def test_value_labels_keep_the_order_of_their_codes(tmp_path):
    labels = {1: "Primary", 2: "Secondary", 10: "College"}
    frame = pd.DataFrame({"school": [10.0, 1, 2, 1], "x": [1.5, 2.5, 3.5, 4.5]})
    pyreadstat.write_sav(frame, path := tmp_path / "study.sav", variable_value_labels={"school": labels})
    levels = shown_levels(read_dataset(path).column("school"), np.arange(4))
    assert levels.labels == tuple(labels.values()) and levels.codes.tolist() == [2, 0, 1, 0]


def test_a_damaged_file(read):
    with pytest.raises(Refusal, match="damaged"):
        read(b"not a Stata file", "study.dta")


def test_codes_labelled_as_limits(tmp_path, shown):
    pyreadstat.write_sav(
        pd.DataFrame(
            {
                "il6": [-99.0, -88, 9999, 1.5, 2.5],
                "tnt": [-1.0, -1, 7777, 6.25, 6.25],
                "crp": [0.0, 1, 2, 3, 4],
                "psa": [999.0, 1, 2, 3, 4],
                "flag": [0.0, 1, 1, 0, 0],
            }
        ),
        path := tmp_path / "study.sav",
        column_labels={"tnt": "Troponin T"},
        variable_value_labels={
            "il6": {-99: "Missing", -88: "Below LOD", 9999: "Above ULOQ"},
            "tnt": {-1: "Below detection limit", 7777: ">50"},
            "crp": {0: "Not detected"},
            "psa": {999: "Not detected"},
            "flag": {0: "Above detection limit", 1: "Below detection limit"},
        },
        missing_ranges={"il6": [-99, -88, 9999]},
    )
    dataset = read_dataset(path)
    below, above, measured = Status.BELOW_LIMIT, Status.ABOVE_LIMIT, Status.MEASURED
    assert dataset.column("il6").status.tolist() == [Status.MISSING, below, above, measured, measured]
    assert dataset.column("tnt").status.tolist() == [below, below, above, measured, measured]
    assert (shown(dataset)["tnt"][2], shown(dataset)["crp"][0]) == (">50", "0")
    assert dataset.column("flag").levels == ("Above detection limit", "Below detection limit")
    assert [question.columns for question in dataset.questions] == [("psa",)]
    assert dataset.column("tnt").label == "Troponin T"


def test_a_stata_missing_code_labelled_as_a_limit(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"il6": ["a", "b", 1.5, 2.5]}),
        path := tmp_path / "study.dta",
        variable_value_labels={"il6": {"a": "below the LOD", "b": "Refused"}},
        missing_user_values={"il6": ["a", "b"]},
    )
    assert read_dataset(path).column("il6").status.tolist()[:2] == [Status.BELOW_LIMIT, Status.MISSING]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_xport])
def test_a_time_is_a_number_of_hours(write, tmp_path, shown):
    frame = pd.DataFrame({"delay": [39.3 * 3600, 1800, None], "x": [1.5, 2.5, 3.5]})
    write(frame, tmp_path / "study", variable_format={"delay": "TIME8"})
    assert shown(read_dataset(tmp_path / "study"))["delay"] == ["39.3", "0.5", ""]


@pytest.mark.parametrize("kind", ["sav", "por", "dta", "xport"])
def test_the_format_is_told_by_the_first_bytes(kind, tmp_path, shown):
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame({"X": [1.5, 2.5]}), tmp_path / "study.txt")
    assert shown(read_dataset(tmp_path / "study.txt")) == {"X": ["1.5", "2.5"]}


def test_an_impossible_date(tmp_path):
    frame = pd.DataFrame({"seen": [6e12]})
    pyreadstat.write_sav(frame, tmp_path / "study.sav", variable_format={"seen": "DATETIME20"})
    with pytest.raises(Refusal, match="a date outside"):
        read_dataset(tmp_path / "study.sav")
