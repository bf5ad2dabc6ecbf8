import msgspec
import pytest

from engine.commands.inspect import describe
from engine.data.read import read_pasted
from engine.data.reading import Reading
from engine.errors import Refusal


def one_column(name, texts, **choices):
    rows = "".join(f"{index}.5\t{text}\n" for index, text in enumerate(texts))
    return read_pasted(f"x\t{name}\n{rows}", Reading(**choices))


def test_semicolons_and_decimal_commas(read, shown):
    dataset = read("a;b\n1,234;0,5\n")
    assert shown(dataset) == {"a": ["1.234"], "b": ["0.5"]}
    assert not dataset.questions


def test_none_is_a_level():
    described = describe(one_column("treatment", ["None", "Statin", "None"]))["columns"][1]
    assert (described["missing"], described["levels"]) == (0, {"None": 2, "Statin": 1})


@pytest.mark.parametrize("choices", [{"missing_codes": ("99",)}, {"column_missing_codes": {"v": ("99.0",)}}])
def test_a_declared_code_is_missing_after_saving(choices):
    reading = msgspec.json.decode(msgspec.json.encode(Reading(**choices)), type=Reading)
    assert describe(read_pasted("v\n1\n2\n99\n", reading))["columns"][0]["mean"] == 1.5


@pytest.mark.parametrize(
    ("texts", "levels"),
    [
        (["BB", "Bb", "bb", "bB", "Bb"], 3),
        (["A/A", "A/a", "a/a"], 3),
        (["II", "ii", "I"], 2),
        (["M", "m", "f", "F"], 2),
    ],
)
def test_letter_case_counts_only_in_a_genotype(texts, levels):
    assert len(one_column("v", texts * 3).column("v").levels) == levels


def test_levels_do_not_depend_on_row_order():
    texts = ["yes ", "No", "Yes", "YES", "no", "Yes", "plate 10", "Plate 2", "plate10", "no."]
    for order in (texts, texts[::-1]):
        assert one_column("v", order).column("v").levels == ("No", "Plate 2", "plate 10", "Yes")


@pytest.mark.parametrize(
    ("kind", "names", "texts"),
    [
        ("identifier", ["SEQN", "id", "Sample ID", "record_id", "CASEID", "PatientNo"], range(101, 113)),
        ("identifier", ["Subject", "patient_id"], [*range(6)] * 2),
        ("numeric", ["ID1", "BID", "lipid", "uric acid", "age", "NO2"], range(101, 113)),
        ("numeric", ["id", "NO", "Sample"], [1.5, 2.25, 3, 4, 5, 6, 7]),
        ("numeric", ["patient", "case"], [0, 1] * 6),
        ("categorical", ["Plate ID", "site_id"], [1, 2] * 6),
        ("identifier", ["v"], ["007", "008", "011", "020", "031", "100"]),
        ("identifier", ["v"], [f"GSM{number}" for number in range(12)]),
        ("categorical", ["age"], ["<65", "≥65"] * 3),
        ("categorical", ["age"], ["<40", "40-60", ">60"] * 3),
        ("categorical", ["dose"], ["10 mg", "20 mg"] * 3),
        ("numeric", ["v"], ["<0.2"] * 4),
        ("numeric", ["v"], ["ND"] * 9 + ["1.5"]),
        ("numeric", ["v"], [f"({number}.5)" for number in range(12)]),
        ("date", ["v"], ["2024-01-05", "5/1/2024", "05.01.24", "5 Jan 2024", "Jan 5, 2024 10:30"]),
        ("date", ["visit date"], [20240105, 20240211]),
        ("text", ["v"], [f"came back on day {day} with a cough" for day in range(12)]),
    ],
)
def test_kinds(kind, names, texts):
    for name in names:
        assert one_column(name, texts).column(name).kind == kind, name


def test_a_kind_can_be_overridden():
    column = one_column("stage", [2, 10, "2.0", 1], kinds={"stage": "categorical"}).column("stage")
    assert (column.levels, column.values.tolist()) == (("1", "2", "10"), [1, 2, 1, 0])


def test_numbers_typed_with_one_unit(shown):
    assert shown(one_column("v", ["1.5 pg/mL", "2 pg/mL", "<1 pg/mL"]))["v"] == ["1.5", "2", "<1"]


def test_stray_text_blocks_only_its_own_columns(shown):
    text = "a,b,c\n1,2,3\nND,4,5\n6,nd,7\n"
    dataset = read_pasted(text)
    dataset.require_settled(["c"])
    with pytest.raises(Refusal, match=r"row 4, .*“b” has “nd”; correct"):
        dataset.require_settled(["b", "c"])
    (question,) = dataset.questions
    assert question.text in describe(dataset)["notes"]
    answered = [read_pasted(text, answer.reading) for answer in question.answers]
    assert [shown(dataset)["a"][1] for dataset in answered] == ["<limit", ">limit", ""]
    assert not any(dataset.questions for dataset in answered)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,b\n1.234,1\n5.678,2\n", ["1.234", "5.678"]),
        ("a;b\n1.234;0,5\n5.678;2\n", ["1234", "5678"]),
        ("a;b\n1.234;0,5\n0.678;2\n", ["1.234", "0.678"]),
        ('a,b\n"1,234",0.5\n900,2\n', ["1234", "900"]),
        ("a\tb\n1,234\t1\n1,234,567\t2\n", ["1234", "1234567"]),
        ("a\n1,5\n2,25\n", ["1.5", "2.25"]),
    ],
)
def test_the_file_settles_its_decimal_mark(text, values, shown):
    dataset = read_pasted(text)
    assert shown(dataset)["a"] == values
    assert not dataset.questions


@pytest.mark.parametrize("text", ["a;b\n1,234;1\n5;2\n", "a;b\n1,234;1\n0.5;2\n"])
def test_a_mark_that_cannot_be_told_is_asked_about(text, shown):
    dataset = read_pasted(text)
    with pytest.raises(Refusal, match="row 2, “a” has “1,234”"):
        dataset.require_settled(["a"])
    answered = [read_pasted(text, answer.reading) for answer in dataset.questions[0].answers]
    assert [shown(dataset)["a"][0] for dataset in answered] == ["1234", "1.234"]
    assert not any(dataset.questions for dataset in answered)


def test_stars_that_recur_are_limits(shown):
    texts = ["*1.5", "*1.5", "*1.5", "7", "**90", "**90"]
    dataset = one_column("v", texts)
    assert shown(dataset)["v"] == ["<1.5", "<1.5", "<1.5", "7", ">90", ">90"]
    assert dataset.offers[0].answers[0].reading.stars == "extrapolated"
    assert describe(one_column("v", texts, stars="extrapolated"))["columns"][1]["extrapolated"] == 5


def test_stars_that_do_not_recur_are_asked_about():
    with pytest.raises(Refusal, match=r"row 3.*“\*1.5”"):
        one_column("v", ["7", "*1.5", "*1.25"]).require_settled(["v"])


def test_a_spreadsheet_s_day_numbers_are_dates_under_a_fitting_name(read):
    dataset = read("visit,enrolled,IgG,day\n1,43831,43831,7\n2,44020,44020,30\n1,43900,43900,90\n")
    assert [column.kind for column in dataset.columns] == ["numeric", "date", "numeric", "numeric"]


def test_inspect_marks_the_columns_that_await_an_answer(read):
    columns = describe(read("IL6,CRP\n1.5,2\nND,3\n2.5,4\n"))["columns"]
    assert [column.get("open_question") for column in columns] == [True, None]
