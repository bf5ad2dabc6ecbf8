"""`lariat run`, from a CSV file to a validated workbook, beside another checkout's.

python -m tests.benchmarks.against_release FOLDER [ROWSxMARKERS ...]
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import main as entry_point
from tests.benchmarks.stages import run_command, write_assay_file
from tests.benchmarks.timing import seconds

SHAPES = ("300x100", "30000x150", "100000x200", "150x8000")


def main(other, *shapes):
    programs = Path(other).resolve() / "main.py", Path(entry_point.__file__).resolve()
    for program in programs:
        subprocess.run([sys.executable, program, "--compile-kernels"], check=True)
    for shape in shapes or SHAPES:
        rows, markers = map(int, shape.split("x"))
        with TemporaryDirectory() as name:
            write_assay_file(Path(name) / "data.csv", rows, markers)
            tries = 2 if rows * markers < 1e6 else 1
            before, now = (seconds(partial(run_command, Path(name), each), tries) for each in programs)
        print(f"{shape:12}{before:8.1f} s{now:8.1f} s{before / now:8.2f} times as fast", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
