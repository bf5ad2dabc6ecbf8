import zipfile

import docx
import numpy as np
import pytest

from engine.errors import Cancelled
from engine.export.word import MOST_ROWS, write_sections
from engine.report.blocks.figure import Axis, Bars, Figure
from engine.report.blocks.section import Paragraph, Section
from engine.report.blocks.table import Field, Table
from engine.runtime.job import Job

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


@pytest.fixture
def written(tmp_path):
    def write(*sections):
        write_sections(sections, tmp_path / "a.docx", title="A panel")
        return docx.Document(tmp_path / "a.docx")

    return write


def styled(document, style):
    paragraphs = (paragraph for paragraph in document.paragraphs if paragraph.style.name == style)
    return ["".join(paragraph._element.xpath(".//w:t/text()")) for paragraph in paragraphs]


def test_headings_captions_and_tables(written, sections, names):
    document = written(*sections[:2])
    assert styled(document, "Heading 1") == ["Summary", "Coefficients"]
    assert styled(document, "Caption") == [
        "Table 1. Settings.",
        "Table 2. Selected markers.",
        "Table 3. Selected markers.",
        "Figure 1. Effects.",
    ]
    assert len(document.inline_shapes) == 1
    table = document.tables[1]
    assert tuple(cell.text for cell in table.columns[0].cells[1:]) == names
    assert [cell.text for cell in table.rows[1].cells] == [
        "=1+1",
        "1.42",
        "doubling",
        "100.0%",
        "0",
        "<0.001",
    ]
    assert table.rows[0]._tr.xpath("w:trPr/w:tblHeader")
    # 1.42 stops two digits short of 1.0040, so their points line up.
    indents = [table.cell(row, 1).paragraphs[0].paragraph_format.right_indent.pt for row in (1, 2)]
    assert indents[0] - indents[1] == pytest.approx(2 * 0.556 * 9, abs=0.1)


def test_a_wide_table_turns_the_page_and_continues(written):
    fields = [Field(f"Method {i}", [i + 0.5], "number") for i in range(30)]
    wide = Table("Wide", (Field("Marker", ["tau"]), *fields))
    document = written(Section("A", (Paragraph("Before"), wide, Paragraph("After"))))
    assert [round(section.page_width.mm) for section in document.sections] == [210, 297, 210]
    parts = [[cell.text for cell in table.rows[0].cells] for table in document.tables]
    assert {part[0] for part in parts} == {"Marker"}
    assert [header for part in parts for header in part[1:]] == [field.header for field in fields]
    assert all(sum(column.width.mm for column in table.columns) < 247.5 for table in document.tables)


def test_a_table_that_can_be_squeezed_stays_upright_with_each_interval_under_its_estimate(written):
    cells = ["1,274 [867, 1,878]", "19 [2, 85]"]
    fields = (
        Field("Marker", ["Angiopoietin-2 (pg/ml)", "AFP"]),
        *(Field(f"Grade {n}", cells) for n in range(5)),
    )
    document = written(Section("Values", (Table("By grade", fields),)))
    assert [each.page_width < each.page_height for each in document.sections] == [True]
    (table,) = document.tables
    assert [cell.text for cell in table.columns[5].cells] == ["Grade 4", "1,274\n[867, 1,878]", "19\n[2, 85]"]


def test_a_table_that_is_cut_says_so(written):
    document = written(Section("A", (Table("Long", (Field("N", np.arange(5000), "count"),)),)))
    assert len(document.tables[0].rows) == MOST_ROWS + 1
    assert "first 1,000 of 5,000 rows" in styled(document, "Table Note")[0]


def test_control_characters_and_no_metadata(written, tmp_path):
    document = written(Section("A\x00", (Paragraph("b\x1f"), Table("T", (Field("h\x02", ["c\x0bd"]),)))))
    assert document.tables[0].cell(1, 0).text == "c d"
    assert (document.core_properties.author, document.core_properties.title) == ("", "A panel")
    with zipfile.ZipFile(tmp_path / "a.docx") as archive:
        assert [name for name in archive.namelist() if name.startswith("docProps")] == ["docProps/core.xml"]
        assert b"python-docx" not in archive.read("docProps/core.xml")


def test_cancelling_leaves_nothing_behind(sections, tmp_path):
    job = Job(on_progress=lambda progress: job.cancel())
    with pytest.raises(Cancelled):
        write_sections(sections, tmp_path / "a.docx", job, "A panel")
    assert list(tmp_path.iterdir()) == []


def test_a_tall_figure_leaves_room_on_its_page_for_a_long_caption(tmp_path):
    places = np.arange(80.0)
    layers, names = (Bars(places, places, horizontal=True),), tuple(map(str, places))
    figure = Figure("a", "Tall", Axis("x"), Axis("", names=names), layers, "Eleven letters " * 70)
    write_sections([Section("Heading", (figure,))], tmp_path / "a.docx")
    # The page's text is 700 points tall; the heading and the caption's ten lines take 190.
    assert 400 < docx.Document(tmp_path / "a.docx").inline_shapes[0].height.pt < 510


def test_a_category_stays_on_the_page_of_its_first_level(written):
    names = [*["age"] * 20, "sex", "\u00a0f", "\u00a0m", *["age"] * 20]
    table = written(Section("A", (Table("Long", (Field("Characteristic", names),)),))).tables[0]
    kept = [bool(row.cells[0].paragraphs[0].paragraph_format.keep_with_next) for row in table.rows[20:24]]
    assert kept == [False, True, False, False]
