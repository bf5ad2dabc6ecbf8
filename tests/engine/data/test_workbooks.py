"""Workbooks are read as a spreadsheet shows them."""

import re
import zipfile
from struct import pack

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from engine.data.formats import package
from engine.data.read import read_dataset
from engine.errors import Refusal

# A heading, a number format, the stored numbers, and what they are read as.
COLUMNS = [
    ("LVEF", "0%", [0.45, 0.07, 0.12345], ["45", "7", "12.345"]),
    ("TnT", '"<"0.0', [0.2, 1.234, 5], ["<0.2", "<1.234", "<5"]),
    ("CRP", '[<0.5]"<0.5";[>90]\\>0;0.0', [0.1, 3.25, 200], ["<0.5", "3.25", ">200"]),
    ("delay", "[h]:mm", [39.3 / 24, 0.5, 2], ["39.3", "12", "48"]),
    ("share", '0.0"%"', [45, 7.5, 12], ["45", "7.5", "12"]),
    ("cost", '_(* #,##0_);_(* (#,##0);_(* "-"_);_(@_)', [0, -2.5, 3], ["0", "-2.5", "3"]),
]
SHOWN = {heading: cells for heading, _, _, cells in COLUMNS}


def save_xlsx(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        for column, (heading, code, numbers, _) in enumerate(COLUMNS):
            sheet.write(0, column, heading)
            sheet.write_column(1, column, numbers, book.add_format({"num_format": code}))
        sheet.set_row(2, options={"hidden": True})
    return path


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = [change(name, archive.read(name).decode()) for name in archive.namelist()]
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts:
            archive.writestr(name, text)
    return path


def save_without_places(path):
    return rewritten(save_xlsx(path), lambda name, text: (name, re.sub(r' r="[B-Z]?\d+"', "", text)))


def save_with_prefixes(path):
    def change(name, text):
        prefixed = re.sub(r"<(/?)(?=\w)", r"<\1x:", text).replace("xmlns=", "xmlns:x=")
        return name, prefixed if "sheet1" in name else text

    return rewritten(save_xlsx(path), change)


def save_with_other_part_names(path):
    def change(name, text):
        name = name.replace("xl/", "").replace("worksheets/sheet1", "Tables\\First")
        return name, text.replace("xl/", "").replace("worksheets/sheet1", "tables/first")

    return rewritten(save_xlsx(path), change)


def save_compound(path, name, stream):
    stream = stream.ljust(4096, b"\0")
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + pack(
        "<16x5H10xiiiIiiii", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0
    )
    table = pack("<10i", -3, -2, *range(3, 10), -2).ljust(512, b"\xff")
    entries = b"".join(
        pack(
            "<64sHBBiii36xiQ",
            text.encode("utf-16-le"),
            2 * len(text) + 2,
            kind,
            1,
            -1,
            -1,
            child,
            first,
            size,
        )
        for text, kind, child, first, size in [("Root Entry", 5, 1, -2, 0), (name, 2, -1, 2, 4096)]
    )
    path.write_bytes((head + bytes(4)).ljust(512, b"\xff") + table + entries.ljust(512, b"\0") + stream)
    return path


def biff(kind, layout="", *values, text=None):
    body = pack(f"<{layout}", *values) + (
        pack("<HB", len(text), 1) + text.encode("utf-16-le") if text else b""
    )
    return pack("<HH", kind, len(body)) + body


def save_xls(path):
    book, sheet = (
        biff(0x809, "HH12x", 0x600, 5),
        biff(0x809, "HH12x", 0x600, 16) + biff(0x208, "H10xI", 2, 0x20),
    )
    book += b"".join(biff(0x41E, "H", 164 + index, text=column[1]) for index, column in enumerate(COLUMNS))
    for column, (heading, *_) in enumerate(COLUMNS):
        book += biff(0xE0, "2xH16x", 164 + column)
        sheet += biff(0x204, "3H", 0, column, 0, text=heading)
    for row, column in np.ndindex(3, len(COLUMNS)):
        sheet += biff(0x203, "3Hd", row + 1, column, column, COLUMNS[column][2][row])
    book += biff(0x85, "I2xBx4s", len(book) + 20, 4, b"Data") + biff(0xA)
    return save_compound(path, "Workbook", book + sheet + biff(0xA))


def record(kind, layout="", *values, texts=()):
    body = pack(f"<{layout}", *values) + b"".join(
        pack("<I", len(text)) + text.encode("utf-16-le") for text in texts
    )
    return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(body)]) + body


def save_xlsb(path):
    count = len(COLUMNS)
    styles = record(615, "I", count)
    styles += b"".join(
        record(44, "H", 164 + index, texts=[column[1]]) for index, column in enumerate(COLUMNS)
    )
    styles += record(617, "I", count) + b"".join(record(47, "2xH12x", 164 + index) for index in range(count))
    sheet = record(148, "4I", 0, 3, 0, count - 1) + record(145) + record(0, "17x")
    sheet += b"".join(record(6, "I4x", index, texts=[column[0]]) for index, column in enumerate(COLUMNS))
    for row in range(3):
        sheet += record(0, "I7xB5x", row + 1, 0x10 * (row == 1))
        sheet += b"".join(
            record(5, "IId", index, index, column[2][row]) for index, column in enumerate(COLUMNS)
        )
    link = (
        '<Relationships><Relationship Id="rId1" Target="{}" '
        'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}"/></Relationships>'
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", link.format("xl/workbook.bin", "officeDocument"))
        archive.writestr("xl/_rels/workbook.bin.rels", link.format("worksheets/sheet1.bin", "worksheet"))
        archive.writestr(
            "xl/workbook.bin", record(156, "8x", texts=["rId1", "Data"]) + record(144) + record(132)
        )
        archive.writestr("xl/styles.bin", styles)
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))
    return path


@pytest.mark.parametrize(
    "save",
    [save_xlsx, save_without_places, save_with_prefixes, save_with_other_part_names, save_xls, save_xlsb],
)
@pytest.mark.parametrize("block_bytes", [50, 50_000])
def test_formats_and_hidden_rows(save, block_bytes, tmp_path, shown, monkeypatch):
    monkeypatch.setattr(package, "_BLOCK_BYTES", block_bytes)
    dataset = read_dataset(save(tmp_path / "book"))
    assert (shown(dataset), dataset.questions) == (SHOWN, ())
    notes = " ".join(dataset.notes)
    assert "hidden or filtered out in sheet “Data” were kept: 3." in notes
    assert "durations in column D (“delay”)" in notes
    assert "percentages in column A (“LVEF”)" in notes


def test_an_ods_as_shown(tmp_path, shown):
    def row(cells, attributes=""):
        cell = (
            '<table:table-cell office:value-type="{}" office:{}="{}"><text:p>{}</text:p></table:table-cell>'
        )
        return (
            f"<table:table-row{attributes}>{''.join(cell.format(*each) for each in cells)}</table:table-row>"
        )

    def cells(share, number, text, time):
        return [
            ("percentage", "value", share, ""),
            ("float", "value", number, text),
            ("time", "time-value", time, ""),
        ]

    rows = row(("string", "string-value", name, name) for name in ("LVEF", "TnT", "delay"))
    rows += row(cells(0.45, 0.2, "&lt;0.2", "PT39H18M00S"), ' table:visibility="filter"')
    rows += row(cells(0.07, 1.25, "1.3", "PT12H00M00S"))
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    dataset = read_dataset(tmp_path / "book.ods")
    assert shown(dataset) == {"LVEF": ["45", "7"], "TnT": ["<0.2", "1.25"], "delay": ["39.3", "12"]}
    assert "were kept: 2." in " ".join(dataset.notes)


def test_a_percentage_among_plain_numbers_is_asked_about(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["LVEF", 0.5, 0.61, 0.38, 0.57])
        sheet.write(5, 0, 0.45, book.add_format({"num_format": 9}))
    with pytest.raises(Refusal, match="“45%”"):
        read_dataset(path).require_settled(["LVEF"])


def test_formulas_without_values(workbook, tmp_path):
    rows, book = [["a", "b", "ratio"], [1, 2, "=A2/B2"], [3, 4, "=A3/B3"]], openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "empty.xlsx")
    for path in (tmp_path / "empty.xlsx", workbook({"Zeros": rows})):
        with pytest.raises(Refusal, match=r"column C \(“ratio”\) were saved without their values; open"):
            read_dataset(path)


def test_a_formula_may_give_zero_or_nothing(workbook, shown):
    def change(name, text):
        text = text.replace('"B2"><f>0</f><v>0', '"B2" t="str"><f>""</f><v>')
        return name, text.replace("<f>2</f><v>0", "<f>2</f><v>2")

    path = rewritten(workbook({"Data": [["a", "b"], [1.5, "=0"], [2.5, "=0"], [3.5, "=2"]]}), change)
    assert shown(read_dataset(path))["b"] == ["", "0", "2"]


@pytest.mark.parametrize(
    ("name", "stream", "cause"),
    [
        ("EncryptedPackage", b"", "password"),
        ("Workbook", biff(0x809, "HH12x", 0x600, 5) + biff(0x2F, "6x"), "password"),
        ("WordDocument", b"", "is a document"),
    ],
)
def test_refusals_name_the_cause(name, stream, cause, tmp_path):
    with pytest.raises(Refusal, match=cause):
        read_dataset(save_compound(tmp_path / "book.xlsx", name, stream))


def test_a_sheet_of_errors_is_not_called_empty(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["#REF!", "#REF!"])
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(Refusal, match="only errors"):
        read_dataset(tmp_path / "book.xlsx")


def test_an_export_behind_a_cover_sheet(workbook, shown, monkeypatch):
    monkeypatch.setattr(package, "_BLOCK_BYTES", 4000)
    cover = [["Plate", "Samples"], [1, 38], [2, 40], [3, 12]]
    sheets = {
        analyte: [
            ["Reader Serial Number: 1"],
            [],
            ["Type", "Well", "Description", "Obs Conc"],
            *([f"X{row}", f"A{row}", f"P{row}", row + offset] for row in range(1, 61)),
        ]
        for analyte, offset in (("IL6", 0.5), ("TNF", 0.25))
    }
    cells = shown(read_dataset(workbook({"Summary": cover, "Plates": cover, **sheets})))
    assert (cells["IL6"][0], cells["TNF"][-1]) == ("1.5", "60.25")
    assert read_dataset(workbook({"Summary": cover, "Plates": cover})).reading.sheet == "Summary"


def test_an_xls_with_a_theme(shared):
    dataset = read_dataset(shared / "cases/files/excel_theme.xls")
    assert (dataset.rows, len(dataset.columns)) == (20, 3)
    assert dataset.column("M1").values.mean() == pytest.approx(9.458, abs=5e-4)


def test_percentages_are_the_same_in_a_csv(shared, shown):
    text, book = (shown(read_dataset(shared / f"cases/files/percent.{suffix}")) for suffix in ("csv", "xlsx"))
    assert text == book
    assert book["LVEF"][0] == "44"
