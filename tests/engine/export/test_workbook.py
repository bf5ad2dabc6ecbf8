import tempfile

import numpy as np
import openpyxl
import pytest

from engine.errors import Cancelled, Refusal
from engine.export.sheets.styles import number_format
from engine.export.workbook import write_sections
from engine.report.blocks.section import Paragraph, Section
from engine.report.blocks.table import Field, Table
from engine.runtime.job import Job

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


@pytest.fixture
def written(tmp_path):
    def write(*sections):
        write_sections(sections, tmp_path / "a.xlsx")
        return openpyxl.load_workbook(tmp_path / "a.xlsx")

    return write


def row_of(sheet, text):
    return next(cell.row for cell in sheet["A"] if cell.value == text)


def long_table(rows):
    return Table(
        "Long", (Field("Marker", [f"m{i}" for i in range(rows)]), Field("N", np.arange(rows), "count"))
    )


def test_sections_then_the_numbers_behind_figures(written, sections, curves):
    book = written(*sections)
    assert book.sheetnames == ["Summary", "Coefficients", "Tuning", "Paths numbers"]
    assert [len(sheet._images) for sheet in book] == [0, 1, 3, 0]
    numbers = [cell.value for cell in book["Paths numbers"]["A"] if cell.data_type == "n" and cell.value]
    assert numbers == pytest.approx(curves.numbers.fields[0].cells, rel=1e-15)
    texts = [cell.value for cell in book["Summary"]["A"]]
    assert "Caution: There are few events for so many markers." in texts
    assert "No marker was dropped." in texts
    assert book["Summary"].freeze_panes is None

    tuning = book["Tuning"]
    breaks = [line.id for line in tuning.row_breaks.brk]
    assert breaks
    for picture in tuning._images:
        assert not any(picture.anchor._from.row <= row <= picture.anchor.to.row for row in breaks)


def test_excel_is_left_no_font_or_row_height_to_choose(written, sections):
    for sheet in written(*sections):
        assert (sheet.sheet_format.defaultRowHeight, sheet.sheet_format.customHeight) == (15, True)
        cells = [cell for row in sheet for cell in row if cell.value is not None]
        assert {(cell.font.name, cell.font.scheme) for cell in cells} == {("Arial", None)}
        assert all(sheet.row_dimensions[cell.row].customHeight for cell in cells)


def test_text_stays_text_and_numbers_stay_numbers(written, table, names):
    sheet = written(Section("=2+2", (table, Paragraph("=3+3")))).active
    header = row_of(sheet, "Marker")
    rows = list(sheet.iter_rows(header + 1, header + table.rows))
    assert tuple(row[0].value for row in rows) == names
    assert all(cell.data_type != "f" and cell.hyperlink is None for row in sheet for cell in row)
    assert [cell.value for cell in rows[0][:6]] == ["=1+1", 1.42, "doubling", 1, 0, 0.0002]
    assert [row[1].value for row in rows[6:8]] == [None, "inf"]
    assert sheet.freeze_panes == f"A{header + 1}"


@pytest.mark.parametrize(
    ("number", "format", "code"),
    [
        (1.42, "number", "#,##0.00_0"),
        (1.004, "number", "#,##0.0000"),
        (1234.5, "number", "#,##0_._0_0_0"),
        (2e-7, "number", "0.00E+00"),
        (0.5, "percent", "0.0%"),
    ],
)
def test_number_formats(number, format, code):
    assert number_format(number, format, column_places=3) == code


def test_a_long_table_repeats_its_header_in_print(written):
    sheet = written(Section("Long", (long_table(5000),))).active
    header = row_of(sheet, "Marker")
    assert sheet.print_title_rows == f"${header}:${header}"
    assert (sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight) == (True, 0)
    assert [cell.value for cell in sheet["B"][header:]] == list(range(5000))


def test_long_text_gets_rows_that_show_all_of_it(written):
    words = [f"marker{i}" for i in range(6000)]
    sheet = written(Section("Notes", (Paragraph(" ".join(words)),))).active
    cells = [cell for cell in sheet["A"][1:] if cell.value]
    assert "".join(cell.value for cell in cells) == " ".join(words)
    for cell in cells:
        assert 12 * len(cell.value) / 100 <= sheet.row_dimensions[cell.row].height <= 409


def test_sheet_names_are_valid_and_unique(written):
    titles = ["a/b: [c]?", "A B C", "'x'", "", "History", "y" * 40, "y" * 41, "😀" * 20]
    names = written(*(Section(title, ()) for title in titles)).sheetnames
    assert names[:5] == ["a b c", "A B C (2)", "x", "Sheet", "History (2)"]
    assert len(set(names)) == len(titles)
    assert all(len(name.encode("utf-16-le")) <= 62 for name in names)


def test_a_table_too_large_for_excel_is_refused(written):
    tall = Table("Tall", (Field("x", np.zeros(1_048_576), "number"),))
    wide = Table("Wide", (Field("x", [1]),) * 16_385)
    for table, size in ((tall, "1,048,576 rows"), (wide, "16,385 columns")):
        with pytest.raises(Refusal, match=size):
            written(Section("Data", (table,)))


@pytest.mark.parametrize("moment", [0.4, 0.9])
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_cancelling_leaves_nothing_behind(tmp_path, monkeypatch, moment):
    monkeypatch.setattr("engine.runtime.job.SECONDS_BETWEEN_UPDATES", 0)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    stop_at = "Saving" if moment == 0.9 else "Writing"

    def watch(progress):
        if progress.fraction >= moment and progress.text.startswith(stop_at):
            job.cancel()

    job = Job(on_progress=watch)
    with pytest.raises(Cancelled):
        write_sections([Section("Long", (long_table(200),))], tmp_path / "a.xlsx", job)
    assert list(tmp_path.iterdir()) == []
