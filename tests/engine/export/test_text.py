import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from lxml import html

import engine
from engine.export.text import save_csv, table_as_html, table_as_tsv
from engine.report.table import Field, Table


def test_csv_keeps_text_and_every_digit(table, names, tmp_path):
    save_csv(table, tmp_path / "a.csv")
    data = (tmp_path / "a.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfMarker,Odds ratio,")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert tuple(row[0] for row in rows[1:]) == names
    assert float(rows[3][1]) == 1 / 3
    assert rows[1] == ["=1+1", "1.42", "doubling", "1", "0", "0.0002"]
    assert (rows[7][1], rows[9][2]) == ("", "")
    assert list(csv.reader(io.StringIO(table_as_tsv(table)), "excel-tab"))[2:] == rows[2:]


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_spreadsheet_shows_pasted_text_and_runs_none_of_it(tmp_path):
    texts = ["=1+1", "+1+1", "-1+1", "@SUM(1)", '=LEN("a,b")']
    table = Table("", (Field("=2+2", texts), Field("n", [-1.5e-7] * 5, "number")))
    (tmp_path / "a.csv").write_text(table_as_tsv(table))
    profile = f"-env:UserInstallation={(tmp_path.parent / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--infilter=CSV:9,34,76", "--convert-to", "xlsx", "a.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    typed, numbers = openpyxl.load_workbook(tmp_path / "a.xlsx").active.columns
    assert [(cell.data_type, cell.value.strip()) for cell in typed] == [("s", t) for t in ("=2+2", *texts)]
    assert [cell.value for cell in numbers[1:]] == [-1.5e-7] * 5
    assert not any(line[0] in "=+-@" for line in (tmp_path / "a.csv").read_text("utf-8-sig").splitlines())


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
