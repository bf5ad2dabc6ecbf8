import gzip
import subprocess
import sys
import zipfile

import pytest

from engine.data import limits
from engine.data.read import read_dataset, read_pasted
from engine.data.reading import Pivot
from engine.errors import Cancelled, Refusal
from engine.runtime.job import Job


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


CAPPED = """
import resource, sys
from engine.data.read import read_dataset
from engine.errors import Refusal
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400 * 2**20,) * 2)
try:
    print(read_dataset(sys.argv[1]).rows, "rows")
except Refusal as refusal:
    print(refusal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
@pytest.mark.parametrize(("rows", "outcome"), [(20, "20 rows"), (20_000, "needs more memory than is free")])
def test_a_workbook_under_a_memory_cap(rows, outcome, workbook):
    # Each cell gets its own copy of the text, so a small file needs much memory.
    path = workbook({"Data": [["x", "note"], *[[1.5, "long " * 6000]] * rows]})
    run = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True, check=True)
    assert outcome in run.stdout
