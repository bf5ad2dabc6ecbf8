import pandas as pd
import pyreadstat
import pytest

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


def test_a_damaged_file(read):
    with pytest.raises(Refusal, match="damaged"):
        read(b"not a Stata file", "study.dta")
