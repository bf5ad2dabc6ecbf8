import gzip
import zipfile

import pytest

from engine.data import limits
from engine.data.read import read_dataset, read_pasted
from engine.data.reading import Pivot
from engine.errors import Cancelled, Refusal
from engine.job import Job


def test_unpacked_size(read, workbook, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 50_000)
    with pytest.raises(Refusal, match="unpacked"):
        read(gzip.compress(b"1,2\n" * 20_000))
    with pytest.raises(Refusal, match="unpacked"):
        read_dataset(workbook({"Data": [[1, 2]] * 2000}))


def test_columns(read):
    with pytest.raises(Refusal, match="100,001 columns"):
        read("1," * 100_000 + "1\n")


def test_cells(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    with pytest.raises(Refusal, match="cells"):
        read("a,b\n" + "1,2\n" * 600)
    with pytest.raises(Refusal, match="with a column for each marker"):
        read("s,m,v\n" + "".join(f"s{row},m{row},1\n" for row in range(50)), pivot=Pivot("s", "m", "v"))


def test_a_far_away_cell_in_an_xlsx(workbook):
    path = workbook({"Data": [["a", "b"], [1, 2], *[[]] * 9997, [None] * 999 + [1]]})
    with pytest.raises(Refusal, match="row 10,000 and column 1,000"):
        read_dataset(path)


def test_a_far_away_cell_in_an_ods(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    with zipfile.ZipFile(tmp_path / "far.ods", "w") as archive:
        archive.writestr(
            "content.xml",
            f"<table:table><table:table-row>{cell}</table:table-row>"
            '<table:table-row table:number-rows-repeated="9998"/>'
            f'<table:table-row><table:table-cell table:number-columns-repeated="999"/>{cell}',
        )
    with pytest.raises(Refusal, match="row 10,000 and column 1,000"):
        read_dataset(tmp_path / "far.ods")


def test_cancelling():
    job = Job(on_progress=lambda _: job.cancel())
    with pytest.raises(Cancelled):
        read_pasted("a,b\n1,2\n", job=job)
