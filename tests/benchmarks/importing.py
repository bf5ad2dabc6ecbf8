"""How quickly files open, beside pandas.read_csv, and how quickly input past the limits is refused.

python -m tests.benchmarks.importing

Each case runs in a process of its own, so that its peak memory is its own. It needs Linux.
"""

import gzip
import multiprocessing
import resource
import sys
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

from engine.data.read import read_dataset
from engine.errors import Cancelled, Refusal
from engine.runtime.job import Job

# Rows, columns, the format of a number, and whether each row starts with a quoted ID.
TABLES = (
    (100_000, 100, "%.3f", False),
    (100_000, 100, "%.17g", False),
    (100_000, 100, "%.3f", True),
    (72, 20_000, "%.4f", False),
    (200, 50_000, "%.4f", False),
)
LIMIT = 5.0
MEMORY_CAP = 2 * 2**30


def alone(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def write_tables(folder, rows, columns, spelling, quoted):
    """The same numbers twice. In the marked file, the fifth of them under LIMIT are marks."""
    random = np.random.default_rng(0)
    plain, marked = folder / "plain.csv", folder / "marked.csv"
    with plain.open("w") as plain_file, marked.open("w") as marked_file:
        for stream in (plain_file, marked_file):
            print(*["id"] * quoted, *(f"m{column}" for column in range(columns)), sep=",", file=stream)
        for row in range(rows):
            values = random.lognormal(2.45, 1, columns).tolist()
            cells, start = [spelling % value for value in values], f'"P{row}",' * quoted
            marks = [
                f"<{LIMIT}" if value < LIMIT else cell for value, cell in zip(values, cells, strict=True)
            ]
            print(start + ",".join(cells), file=plain_file)
            print(start + ",".join(marks), file=marked_file)
    return plain, marked


def cpu_seconds(work, path):
    began = time.process_time()
    work(path)
    return time.process_time() - began


def megabytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def measure(plain, marked):
    idle = megabytes("VmRSS")
    ours = cpu_seconds(read_dataset, marked)
    peak = megabytes("VmHWM") - idle
    ours = min(ours, cpu_seconds(read_dataset, marked))
    return ours, min(cpu_seconds(pd.read_csv, plain) for _ in range(2)), peak


def responsiveness(path):
    """The longest that another thread waits during a read, and how long a cancelled read goes on."""

    def read(job):
        try:
            read_dataset(path, job=job)
        except Cancelled:
            return

    reader = threading.Thread(target=read, args=[Job()])
    reader.start()
    began, stall = time.perf_counter(), 0.0
    while reader.is_alive():
        before = time.perf_counter()
        time.sleep(0.001)
        stall = max(stall, time.perf_counter() - before)
    half_way = (time.perf_counter() - began) / 2
    reader = threading.Thread(target=read, args=[job := Job()])
    reader.start()
    time.sleep(half_way)
    job.cancel()
    began = time.perf_counter()
    reader.join()
    return stall, time.perf_counter() - began


def write_oversized(folder):
    for name, line, megabytes in (("bytes", b"1" * 1023 + b"\n", 1100), ("cells", b"1,2,3,4\n", 400)):
        # A gzip file may be many members, one after another.
        (folder / f"too-many-{name}.csv.gz").write_bytes(
            gzip.compress(line * (2**20 // len(line))) * megabytes
        )
    (folder / "too-many-columns.csv").write_text(("1," * 100_000 + "1\n") * 3)
    for name, row, column in (("far-cell", 1_048_575, 16_383), ("far-cell-under-the-limit", 999_999, 90)):
        with xlsxwriter.Workbook(folder / f"{name}.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["a", "b"])
            sheet.write(row, column, 1)
    with (
        zipfile.ZipFile(folder / "zip-bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as part,
    ):
        for _ in range(1100):
            part.write(b" " * 2**20)
    return sorted(folder.iterdir())


def refusal_seconds(path):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    began = time.perf_counter()
    try:
        read_dataset(path)
    except Refusal as refusal:
        return time.perf_counter() - began, str(refusal)
    return float("inf"), "accepted"


def main():
    passed = True
    print("table                          Lariat  pandas  ratio  memory/matrix  stall  cancel")
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns, spelling, quoted in TABLES:
            plain, marked = write_tables(Path(folder), rows, columns, spelling, quoted)
            ours, theirs, peak = alone(measure, plain, marked)
            stall, cancel = alone(responsiveness, marked)
            memory = peak / (rows * columns * 8 / 2**20)
            name = f"{rows:,} x {columns:,} {spelling}{' quoted' * quoted}"
            print(
                f"{name:29} {ours:6.2f}s {theirs:6.2f}s {ours / theirs:6.2f} {memory:14.1f} "
                f"{stall * 1000:4.0f}ms {cancel * 1000:5.0f}ms"
            )
            passed &= ours < 3 * theirs and (memory < 5 or rows * columns < 10**7)
    with tempfile.TemporaryDirectory() as folder:
        for path in write_oversized(Path(folder)):
            seconds, message = alone(refusal_seconds, path)
            print(f"{seconds:5.2f}s  {message}")
            passed &= seconds < 10 and "memory" not in message
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
