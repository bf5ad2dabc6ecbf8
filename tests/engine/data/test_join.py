import pytest

from engine.data.read import read_dataset
from engine.data.reading import Join, Reading
from engine.errors import Refusal


@pytest.fixture
def join(read, tmp_path):
    def join(first, second, **choices):
        (tmp_path / "clinic.csv").write_text(second)
        return read(first, join=Join(path="clinic.csv"), **choices)

    return join


def test_ids_match_across_spellings_and_the_rest_are_listed(join, shown):
    dataset = join(
        "Sample ID,x\n007,1.5\np2,2.5\n007,3.5\n99,4.5\n,5.5\n",
        "id,x,group\nP2,8,case\n7.0,9,control\n5,1,other\n",
    )
    assert shown(dataset) == {
        "Sample ID": ["007", "p2", "007"],
        "x": ["1.5", "2.5", "3.5"],
        "x (clinic.csv)": ["9", "8", "9"],
        "group": ["control", "case", "control"],
    }
    assert dataset.column("group").levels == ("case", "control")
    notes = " ".join(dataset.notes)
    for told in ("only in data.csv: 99.", "only in clinic.csv: 5.", "repeated ID in data.csv: 007", "no ID"):
        assert told in notes


def test_ids_that_one_table_tells_apart_stay_apart(join, shown):
    assert shown(join("id,x\n007,1\n7,2\n", "id,y\n7,5\n"))["x"] == ["2"]


def test_long_ids_keep_every_digit(join, shown):
    first, second = "12345678901234567890", "12345678901234567891"
    assert shown(join(f"id,x\n{first},1\n{second},2\n", f"id,y\n{second},5\n"))["x"] == ["2"]


@pytest.mark.parametrize(
    ("second", "cause"), [("id,y\n1,5\n1,6\n", "repeat in both"), ("id,y\n8,5\n", "No ID")]
)
def test_refusals(second, cause, join):
    with pytest.raises(Refusal, match=cause):
        join("id,x\n1,1\n1,2\n", second)


def test_two_row_counters_are_never_proposed_as_the_key(join, read):
    first, second = "id,Sample ID,x\n1,B,5\n2,A,6\n", "id,Barcode,y\n1,A,7\n2,B,8\n"
    assert join(first, second).column("y").values.tolist() == [8, 7]
    with pytest.raises(Refusal, match="only count their rows"):
        join("id,x\n1,5\n2,6\n", "id,y\n1,7\n2,8\n")
    assert read("id,x\n1,5\n2,6\n", join=Join(path="clinic.csv", key="id", other_key="id")).rows == 2


def test_choices_reach_the_second_table(join):
    dataset = join(
        "id,x\n4,1\n2,2\n",
        "id,x\n4,99\n2,3\n",
        kinds={"x (clinic.csv)": "categorical"},
        missing_codes=("99",),
    )
    assert (dataset.column("x").kind, dataset.column("x (clinic.csv)").levels) == ("numeric", ("3",))


def test_another_sheet_and_its_questions(workbook, shown):
    path = workbook(
        {"Assay": [["id", "x"], [1, 5], [2, 6], [3, 7]], "Clinic": [["id", "y"], [2, "ND"], [1, 4]]}
    )
    dataset = read_dataset(path, Reading(join=Join(reading=Reading(sheet="Clinic"))))
    answered = read_dataset(path, dataset.questions[0].answers[0].reading)
    assert shown(answered) == {"id": ["1", "2"], "x": ["5", "6"], "y": ["4", "<limit"]}
    assert shown(read_dataset(path, answered.reading)) == shown(answered)


@pytest.mark.parametrize("assay_first", [True, False])
def test_a_sample_that_gave_no_reading_is_left_out_and_named(assay_first, join, shown):
    assay = "DataType:,Result\nLocation,Sample,IL6,TNF\n1,P1,1.5,NaN\n2,P2,NaN,NaN\n3,P3,< 1,NaN\n"
    clinic = "id,age\nP1,\nP2,50\nP3,60\n"
    dataset = join(assay, clinic) if assay_first else join(clinic, assay)
    assert shown(dataset)["IL6"] == ["1.5", "<1"]
    assert "Left out 1 sample in which no marker was measured: P2." in dataset.notes
