"""Every stage of the default analysis, from a CSV file to its exports, then the same job as one command.

python -m tests.benchmarks.stages [ROWSxMARKERS ...]

The files have skewed markers with below-limit marks and empty cells.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from msgspec.structs import replace

import main as entry_point
from engine.analysis import prepare, run_analysis, run_validation
from engine.cohort.design import Design, Outcome
from engine.data.read import read_dataset
from engine.export.word import write_report
from engine.export.workbook import write_workbook
from engine.project.file import open_project, save_project
from engine.recipe import Recipe, Validation
from engine.runtime.job import Job
from engine.runtime.warmup import compile_kernels
from tests.benchmarks.cases import Case

SHAPES = ("300x60", "10000x200", "100000x200", "200x5000", "200x50000")
RECIPE = Recipe(design=Design(outcome=Outcome(column="case")))
STAGES = ("Read", "Prepare", "Fit", "Validate", "Save", "Open", "Workbook", "Report", "Command")


def write_assay_file(path, rows, markers):
    X, y, _ = Case(rows, markers, 0.25, 0.3, (0.9, -0.7, 0.5, 1.1)).draw(seed=7)
    table = pd.DataFrame(np.exp(X + 3).round(2), columns=[f"Marker {n + 1}" for n in range(markers)])
    limited = {name: table[name].astype(object).mask(table[name] < 5, "<5") for name in table.columns[::10]}
    gappy = {name: table[name].mask(np.arange(rows) % 31 == 0) for name in table.columns[3::10]}
    columns = {"case": y.astype(int), **dict(table.items()), **limited, **gappy}
    pd.DataFrame(columns).to_csv(path, index=False)


def timed(times, work, *arguments):
    began = time.perf_counter()
    result = work(*arguments)
    times.append(time.perf_counter() - began)
    return result


def stage_seconds(folder):
    """Fitting includes a second preparation, which is taken off."""
    times, unvalidated = [], replace(RECIPE, validation=Validation(enabled=False))
    dataset = timed(times, read_dataset, folder / "data.csv")
    timed(times, prepare, dataset, RECIPE, Job())
    results = timed(times, run_analysis, dataset, unvalidated)
    times[-1] -= times[-2]
    results = timed(times, run_validation, results)
    timed(times, save_project, folder / "study.lariat", dataset, results.recipe, results, Job())
    timed(times, open_project, folder / "study.lariat", Job())
    timed(times, write_workbook, results, folder / "results.xlsx", Job())
    timed(times, write_report, results, folder / "report.docx", Job())
    timed(times, run_command, folder)
    return times


def run_command(folder, program=entry_point.__file__):
    """`lariat run`, from file to workbook."""
    arguments = ["run", "data.csv", "--outcome", "case", "--out", "command.xlsx"]
    subprocess.run([sys.executable, program, *arguments], cwd=folder, check=True, capture_output=True)


def main(*shapes):
    compile_kernels()
    print(f"Seconds, on {os.cpu_count()} threads")
    print(f"{'Shape':12}", *(f"{stage:>9}" for stage in STAGES))
    for shape in shapes or SHAPES:
        with TemporaryDirectory() as name:
            folder = Path(name)
            write_assay_file(folder / "data.csv", *map(int, shape.split("x")))
            costs = stage_seconds(folder)
        print(f"{shape:12}", *(f"{cost:9.2f}" for cost in costs), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
