"""One table, saved in the ways people save it."""

import csv
import gzip
import io
from types import SimpleNamespace

import msgspec
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from engine.commands.inspect import describe
from engine.data.findings import Findings
from engine.data.formats import delimited
from engine.data.preview import preview
from engine.data.read import load, read_dataset, read_pasted
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.runtime.job import Job

TABLE = {
    "id": ["P1", "P2", "P3", "P4", "P5", "P6"],
    "group": ["case", "control", "case", "control", "control", "case"],
    "IL-6 (µg/L)": ["1.5", "<0.2", "", "12.25", ">500", "3.125"],
    "age": ["61", "47", "55", "70", "38", "66"],
    "total protein": ["-0.5", "1.25", "2", "0.75", "-3", "1234.5"],
}
ROWS = [list(TABLE), *map(list, zip(*TABLE.values(), strict=True))]


@pytest.fixture(autouse=True)
def simulate(monkeypatch):
    """Sets the system that text is read on, which is Linux unless a test says otherwise."""

    def simulate(platform, encoding):
        monkeypatch.setattr(delimited, "sys", SimpleNamespace(platform=platform))
        monkeypatch.setattr(delimited, "locale", SimpleNamespace(getencoding=lambda: encoding))

    simulate("linux", "UTF-8")
    return simulate


def saved(rows=ROWS, **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def respelled(change):
    return [ROWS[0], *([change(cell) for cell in row] for row in ROWS[1:])]


CLEAN, COMMAS = saved(), respelled(lambda cell: cell.replace(".", ","))
SUMMARIES = [["Mean", "", "5.6", "56", "205"], ["SD", "", "5.8", "12", "504"]]
VARIANTS = {
    "clean": CLEAN,
    "tabs": saved(delimiter="\t"),
    "bars": saved(delimiter="|"),
    "semicolons and decimal commas": saved(COMMAS, delimiter=";"),
    "quoted decimal commas": saved(COMMAS),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "spaces round quotes": saved(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "stray spaces": saved(respelled(lambda cell: f" {cell}\t")),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": saved(delimiter="\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "titles": "Cytokine study, second visit\nExported:,2024-01-05\n\n" + CLEAN,
    "separator line": "sep=;\n" + saved(delimiter=";"),
    "group headings": ",,Markers,,Markers\n" + CLEAN,
    "units": saved([ROWS[0], ["", "", "µg/L", "years", "g/L"], *ROWS[1:]]),
    "footnotes": CLEAN + "\n* Measured twice, on ice\nSource: our laboratory\n",
    "summaries": CLEAN + "Mean,,5.6,56,205\nSD,,5.8,12,504\n",
    "a summary under each group": saved([*ROWS[:4], *SUMMARIES, *ROWS[4:], *SUMMARIES]),
    "repeated header": saved([*ROWS[:4], ROWS[0], *ROWS[4:]]),
    "empty rows and columns": saved([[], *(["", *row[:2], "", *row[2:], ""] for row in ROWS), [""] * 8]),
    "trailing delimiters": saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "missing words": saved(respelled(lambda cell: cell or "N/A")),
    "markers in rows": saved(zip(*ROWS, strict=True)),
    "markers in rows, with a title": "Results\n\n" + saved(zip(*ROWS, strict=True)) + "\nAll in serum\n",
    "grouped thousands": CLEAN.replace("1234.5", '"1,234.5"'),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_text_files(name, read, shown):
    dataset = read(VARIANTS[name])
    assert shown(dataset) == TABLE
    assert [column.kind for column in dataset.columns] == ["identifier", "categorical", *["numeric"] * 3]
    assert not dataset.questions
    stored = msgspec.json.decode(msgspec.json.encode(dataset.reading), type=Reading)
    assert shown(read(VARIANTS[name], **msgspec.structs.asdict(stored))) == TABLE


def typed(cell):
    return float(cell) if cell.lstrip("-").replace(".", "").isdigit() else cell


@pytest.mark.parametrize("rows", [ROWS, COMMAS, respelled(typed)])
def test_workbooks(rows, workbook, shown):
    path = workbook({"Read me": [["About this study"]], "Data": [["Title"], [], *rows]}, corner=(2, 1))
    dataset = read_dataset(path)
    assert shown(dataset) == TABLE
    assert (dataset.reading.sheet, dataset.reading.header_row) == ("Data", 5)
    assert preview(path, Reading()).rows[4] == ("", *TABLE)
    assert shown(read_dataset(path.rename(path.with_suffix(".xls")))) == TABLE


def test_a_cell_merged_down_a_column_holds_for_its_rows(tmp_path, shown):
    with xlsxwriter.Workbook(tmp_path / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["group", "x"])
        sheet.write_column(2, 2, [1.5, 2.5, 3.5, 4.5])
        sheet.merge_range(2, 1, 3, 1, "case")
        sheet.merge_range(4, 1, 5, 1, "control")
    assert shown(read_dataset(tmp_path / "merged.xlsx"))["group"] == ["case", "case", "control", "control"]


def test_a_paste(shown):
    assert shown(read_pasted(saved(delimiter="\t"))) == TABLE


def test_quoted_cells_across_blocks(read, shown, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 40)
    notes = [f'said "{row}",\nthen left' if row % 3 else f"a, {row}" for row in range(30)]
    dataset = read(saved([["x", "note"], *enumerate(notes)]))
    assert shown(dataset)["note"] == [" ".join(note.split()) for note in notes]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding, read):
    dataset = read(("x,site\n" + "1.5,Bern\n" * 40_000 + "2,Zürich\n").encode(encoding))
    assert dataset.column("site").levels == ("Bern", "Zürich")


def test_blank_and_repeated_headings(read, shown):
    assert list(shown(read("a,a,,a (2),=1+1,<b>x</b>\n1,2,3,4,5,6\n"))) == [
        *("a", "a (3)", "Column 3", "a (2)", "=1+1", "<b>x</b>")
    ]


def test_row_names_from_r(read, shown):
    assert shown(read("x\ty\nP1\t1.5\t2\nP2\t3\t4\n"))["x"] == ["1.5", "3"]


def test_a_row_of_remarks_does_not_turn_the_table(read):
    rows = [["id", *"abcde"], *([f"P{row}", *[row + 0.5] * 5] for row in range(6)), ["P9", *["clotted"] * 5]]
    dataset = read(saved(rows))
    assert dataset.rows == 7
    assert dataset.questions[0].columns == tuple("abcde")


def test_a_file_with_no_header_is_asked_about(read, shown):
    dataset = read(text := "1.5,2,7\n2.5,3,8\n3.5,4,9\n")
    with pytest.raises(Refusal, match=r"Row 1 .* where column names belong"):
        dataset.require_settled(["2"])
    assert dataset.questions[0].answers[1].reading == Reading(header_row=0)
    assert shown(read(text, header_row=0))["Column 1"] == ["1.5", "2.5", "3.5"]
    assert not read("Sample,70.03,73.5\nA1,1.5,2\nA2,3,4\n").questions


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows of data"),
        ("a,b,c\n1,2,3\n4,5,5,6\n7,8,9\n", "Row 3 .* has 4 cells but the header has 3"),
        ('a,b\n1,2\n"3,4\n5,6\n', "Row 3 .* quotation mark"),
        ("a   b  c\n1.5 2  3\n4   55 6\n", "spaces between its columns"),
        (bytes(range(256)) * 9, "not a table"),
        ("<html><table>", "is a document"),
        (b"PK\x03\x04 cut short", "damaged"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged"),
    ],
)
def test_refusals_name_the_cause(content, cause, read):
    with pytest.raises(Refusal, match=cause):
        read(content)


def test_the_preview_works_where_reading_refuses():
    seen = preview("Title\na;b\n1;2\n3;4;5\n", Reading())
    assert seen.rows == (("Title", "", ""), ("a", "b", ""), ("1", "2", ""), ("3", "4", "5"))
    assert (seen.reading.delimiter, seen.reading.header_row, seen.reading.layout) == (";", 2, "table")
    assert "Row 4" in seen.problem


CELLS = st.sampled_from(
    ["", "1", "2.5", "1,234", "<1", ">2", "*3", "ND", "NA", "a", "id", "Mean", '"', "5 %"]
)


@given(st.lists(st.lists(CELLS, max_size=6), max_size=7), st.sampled_from([None, True]))
def test_any_grid_is_read_or_refused(rows, transpose):
    text = "\n".join(";".join(row) for row in rows)
    try:
        dataset = read_pasted(text, Reading(transpose=transpose))
    except Refusal as refusal:
        assert "damaged" not in str(refusal)
    else:
        assert describe(dataset)["rows"] > 0
        assert {len(column.values) for column in dataset.columns} == {dataset.rows}


@pytest.mark.parametrize(
    "text",
    [
        "x,drugs\n" + "1.5,a;b\n" * 9,
        "Study, first visit\nx;drugs\n" + "1,5;a\n" * 9,
        "x;a, b\n" + "1,5;a\n" * 9,
    ],
)
def test_another_delimiter_inside_every_row(text, read, shown):
    assert shown(read(text))["x"] == ["1.5"] * 9


def test_a_point_among_decimal_commas_in_a_workbook_is_asked_about(workbook):
    rows = [["a", "b", "c"], ["50.109", "4,2", "1.84"], ["54.496", "0,3", "0.62"]]
    assert [question.columns for question in read_dataset(workbook({"Data": rows})).questions] == [("a",)]


def test_a_level_named_total_is_no_summary(read):
    assert read("Resection,CRP\nTotal,1\nPartial,2\nTotal,3\nPartial,4\nPartial,5\n").rows == 5


@pytest.mark.parametrize(
    "text",
    [
        '"group" "CRP"\n"1" "a, or b" 1.5\n"2" "c" NA\n"3" "c" 2\n',
        '"group" "CRP" "note"\n"a, or b" 1.5 "said ""no"""\n"c"  "x"\n"c" 2 "y"\n',
        "id group CRP\nP1 a 1.5\nP2 c NA\nP3 c 2\n",
    ],
)
def test_spaces_between_cells_as_r_writes_them(text, read, shown):
    assert shown(read(text))["CRP"] == ["1.5", "", "2"]


@pytest.mark.parametrize("text", ["Count\n1 234\n2 345\n", "Cell count\n1 234\n2 345\n"])
def test_a_space_in_one_column_is_no_delimiter(text, read):
    assert read(text).columns[0].values.tolist() == [1234, 2345]


@pytest.mark.parametrize(
    ("platform", "system", "encoding", "heading", "levels"),
    [
        ("win32", "cp936", "gbk", "性别", ("女", "男")),
        ("win32", "cp1251", "cp1251", "Пол", ("жен", "муж")),
        ("win32", "cp65001", "cp1252", "Größe", ("männlich", "weiblich")),
        ("darwin", "UTF-8", "mac-roman", "Größe", ("männlich", "weiblich")),
        ("linux", "UTF-8", "cp1252", "Größe", ("männlich", "weiblich")),
    ],
)
def test_the_code_page_is_the_systems(platform, system, encoding, heading, levels, read, simulate):
    simulate(platform, system)
    text = f"id,{heading},IL6\n" + "".join(
        f"S{row},{levels[row % 2]},{row * 1.37:.2f}\n" for row in range(40)
    )
    assert read(text.encode(encoding)).column(heading).levels == levels
    assert read(text.encode()).column(heading).levels == levels


@pytest.mark.parametrize(
    ("name", "platform", "system", "heading", "levels"),
    [
        ("excel_cp936.csv", "win32", "cp936", "性别", ("女", "男")),
        ("excel_mac_roman_de.csv", "darwin", "UTF-8", "Größe", ("männlich", "weiblich")),
    ],
)
def test_what_excel_saves_on_other_systems(name, platform, system, heading, levels, shared, simulate):
    simulate(platform, system)
    assert read_dataset(shared / "cases/files" / name).column(heading).levels == levels


@pytest.mark.parametrize(
    ("start", "cells"),
    [
        ("^DATABASE = Geo\n" + '!sample_note = a 5" core, fixed, cut\n' * 3001, ("^DATABASE = Geo", "", "")),
        (
            '!Series_title\t"A "core", 5" long"\n' + '!Series_note\t"a, b\n' * 3001,
            ("!Series_title", 'A "core", 5" long', ""),
        ),
        ('^HEADER\n!Title\t"Plates 1, 2\n' + "!Plates\t1,2,3\n" * 3000, ("^HEADER", "", "")),
    ],
    ids=["soft", "series matrix", "adat"],
)
def test_tabs_are_found_under_annotations(start, cells):
    findings = Findings("data", Reading())
    grid, _ = load(start + '"ID_REF"\tGSM1\tGSM2\n"1007_s_at"\t1.5\t2\n', findings, Job())
    assert findings.detected["delimiter"] == "\t"
    assert (tuple(grid.row(0)), grid.row(3003)) == (cells, ["1007_s_at", "1.5", "2"])
