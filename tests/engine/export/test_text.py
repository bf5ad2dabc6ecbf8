import csv
import io
import math
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from lxml import html

import engine
from engine.export.text import save_csv, table_as_html, table_as_tsv
from engine.report.blocks.table import Field, Table

libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


def test_csv_keeps_text_and_every_digit(table, names, tmp_path):
    save_csv(table, tmp_path / "a.csv")
    data = (tmp_path / "a.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfMarker,Odds ratio,")
    rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
    assert tuple(row[0] for row in rows[2:]) == names[1:]
    assert float(rows[3][1]) == 1 / 3
    assert rows[1] == ["'=1+1", "1.42", "doubling", "1", "0", "0.0002"]
    assert (rows[7][1], rows[9][2]) == ("", "")
    assert list(csv.reader(io.StringIO(table_as_tsv(table)), "excel-tab"))[2:] == rows[2:]


def test_csv_puts_an_apostrophe_before_text_that_would_run_and_before_no_number(tmp_path):
    running = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "\t=1", "\r=1", "-e1", "-1\n"]
    harmless = ["-1.5", "a=1", -1.5e-7, -3, -math.inf]
    save_csv(Table("", (Field("=2+2", running + harmless),)), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as stream:
        saved = [cell for (cell,) in csv.reader(stream)]
    assert saved == [*(f"'{text}" for text in ("=2+2", *running)), *map(str, harmless)]


def columns_in_libreoffice(path, filter):
    profile = f"-env:UserInstallation={(path.parents[1] / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", f"--infilter={filter}", "--convert-to", "xlsx", path.name]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    return openpyxl.load_workbook(path.with_suffix(".xlsx")).active.columns


@libreoffice
@pytest.mark.parametrize(
    ("copied", "name", "filter"),
    # 1031 is German.
    [(table_as_tsv, "a.csv", "CSV:9,34,76,1,,1031"), (table_as_html, "a.html", "calc_HTML_WebQuery:1031 1")],
)
def test_a_decimal_comma_spreadsheet_reads_copied_numbers(tmp_path, copied, name, filter):
    numbers = [1.004, -12.3, 1234, 1234567, -2.5e-7]
    fields = Field("IL-1.b, serum", ["v1.2, b"] * 5), Field("n", numbers, "number")
    (tmp_path / name).write_text(copied(Table("", fields), ","))
    texts, read = ([cell.value for cell in each] for each in columns_in_libreoffice(tmp_path / name, filter))
    assert (texts[:2], read[1:]) == (["IL-1.b, serum", "v1.2, b"], numbers)


@libreoffice
def test_a_spreadsheet_shows_pasted_text_and_runs_none_of_it(tmp_path):
    texts = ["=1+1", "+1+1", "-1+1", "@SUM(1)", '=LEN("a,b")', "a\n=1+1"]
    typed = [text.replace("\n", "\r") for text in texts]
    table = Table("", (Field("=2+2", typed), Field("n", [-1.5e-7] * 6, "number")))
    (tmp_path / "a.csv").write_text(table_as_tsv(table))
    shown, numbers = columns_in_libreoffice(tmp_path / "a.csv", "CSV:9,34,76")
    assert [(cell.data_type, cell.value.strip()) for cell in shown] == [("s", t) for t in ("=2+2", *texts)]
    assert [cell.value for cell in numbers[1:]] == [-1.5e-7] * 6
    assert not any(row[0][0] in "=+-@" for row in csv.reader(io.StringIO(table_as_tsv(table)), "excel-tab"))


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
