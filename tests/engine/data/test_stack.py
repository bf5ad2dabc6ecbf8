import json

import numpy as np
import pytest

from engine.data.read import read_dataset
from engine.data.reading import Join, Part, Reading
from engine.errors import Refusal
from main import main
from tests.engine.check.studies import plain


@pytest.fixture
def stack(read, tmp_path):
    def stack(first, second, **choices):
        (tmp_path / "second.csv").write_text(second)
        return read(first, "first.csv", stack=(Part(path="second.csv"),), **choices)

    return stack


def test_columns_match_by_name_and_each_file_keeps_its_own_form(stack, shown):
    dataset = stack("id,IL6,sex,only\nA,1.5,F,1\nB,<2,M,2\n", "Sex;il6;id\nf;3,5;C\nX;;D\n")
    assert shown(dataset) == {
        "id": ["A", "B", "C", "D"],
        "IL6": ["1.5", "<2", "3.5", ""],
        "sex": ["F", "M", "F", "X"],
        "only": ["1", "2", "", ""],
        "Source": ["first", "first", "second", "second"],
    }
    assert "Not in second, so missing there: only." in dataset.notes


def test_a_question_of_a_later_file_is_asked_and_answered(stack, tmp_path):
    (question,) = stack("id,x\nA,1.5\nB,2\nC,3\n", "id,x\nD,ND\n").questions
    assert question.text.startswith("second: ") and question.columns == ("x",)
    answered = read_dataset(tmp_path / "first.csv", question.answers[0].reading)
    assert answered.rows == 4 and not answered.questions


def test_samples_that_each_plate_numbers_afresh_stay_apart(stack, shown):
    plate = "DataType:,Result\nLocation,Sample,IL6\n1,Unknown1,5\n2,Unknown2,6\n"
    assert len(set(shown(stack(plate, plate))["Sample"])) == 4


@pytest.mark.parametrize(
    ("second", "cause"), [("a,b,c\n1,2,3\n", "join it instead"), ("id,x\nC,1 g/L\nD,2 g/L\n", "one unit")]
)
def test_tables_that_do_not_belong_together_are_refused(stack, second, cause):
    with pytest.raises(Refusal, match=cause):
        stack("id,x\nA,1.5 mg/L\nB,2.5 mg/L\n", second)


def test_sheets_are_stacked_once_each_and_then_joined(workbook, shown):
    sheets = {name: [["id", "x"], *([f"{name}{at}", at] for at in (1, 2, 3))] for name in "AB"}
    path = workbook(sheets | {"Clinic": [["id", "y"], ["B2", 1], ["A1", 0]]})
    dataset = read_dataset(
        path, Reading(stack=(Part(sheet="B"),), join=Join(reading=Reading(sheet="Clinic")))
    )
    assert shown(dataset) == {"id": ["A1", "B2"], "x": ["1", "2"], "Source": ["A", "B"], "y": ["0", "1"]}
    with pytest.raises(Refusal, match="twice"):
        read_dataset(path, Reading(stack=(Part(sheet="A"),)))


def test_the_origin_is_asked_about_as_a_batch_and_no_stacked_file_is_overwritten(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate(("a.csv", "b.csv")):
        plain(np.random.default_rng(seed), 60)[0].to_csv(name, index=False)
    words = ["run", "a.csv", "--stack", "b.csv", "--outcome", "Case", "--no-validation", "--json"]
    assert main(words) == 2 and "“Source”" in capsys.readouterr().err
    assert (
        main([*words, "--accept-suggestions", "--out", "p.lariat"]) == 0
        and json.loads(capsys.readouterr().out)["rows"] == 120
    )
    assert main([*words, "--prepared", "b.csv"]) == 2 and "input files" in capsys.readouterr().err
