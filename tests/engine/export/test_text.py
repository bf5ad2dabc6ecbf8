import csv
import io
import subprocess
import sys
from pathlib import Path

from lxml import html

import engine
from engine.export.text import save_csv, table_as_html, table_as_tsv


def test_csv_keeps_text_and_every_digit(table, names, tmp_path):
    save_csv(table, tmp_path / "a.csv")
    data = (tmp_path / "a.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfMarker,Odds ratio,")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert tuple(row[0] for row in rows[1:]) == names
    assert float(rows[3][1]) == 1 / 3
    assert rows[1] == ["=1+1", "1.42", "doubling", "1", "0", "0.0002"]
    assert (rows[7][1], rows[9][2]) == ("", "")
    assert list(csv.reader(io.StringIO(table_as_tsv(table)), "excel-tab")) == rows


def test_html_shows_cells_as_the_window_does(table, names):
    page = html.fromstring(table_as_html(table))
    rows = [[cell.text_content() for cell in row] for row in page.xpath("//tbody/tr")]
    assert tuple(row[0] for row in rows) == names
    assert rows[0] == ["=1+1", "1.42", "doubling", "100.0%", "0", "<0.001"]


def test_the_window_can_import_it_at_start():
    code = (
        "import sys, engine.export.text; print({'matplotlib', 'pandas', 'numba', 'scipy'} & {*sys.modules})"
    )
    root = Path(engine.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).strip() == "set()"
