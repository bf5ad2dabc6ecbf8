"""The study check's share of the time from a file to its first fit.

python -m tests.benchmarks.study_check [ROWSxMARKERS ...]

Finding subjects and giving roles count as the check's, although a run needs roles in any case. Counts make
every column one of whole numbers, which is the check's hardest case.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from msgspec.structs import replace

from engine.analysis import run_analysis
from engine.check.study import check_study
from engine.cohort.vocabulary import words_of
from engine.data.read import read_dataset
from engine.recipe import Validation
from engine.runtime.warmup import compile_kernels
from tests.benchmarks.stages import RECIPE, write_assay_file
from tests.benchmarks.timing import seconds

SHAPES = ("100000x200", "200x50000")


def measure(title, path):
    dataset, recipe = read_dataset(path), replace(RECIPE, validation=Validation(enabled=False))
    check = seconds(lambda: words_of.cache_clear() or check_study(dataset, recipe), 3)
    rest = seconds(lambda: run_analysis(read_dataset(path), recipe), 2) - check
    print(f"{title:22} check {check:.2f} s, the rest {rest:.2f} s: it adds {check / rest:.0%}", flush=True)


def main(*shapes):
    compile_kernels()
    for shape in shapes or SHAPES:
        with TemporaryDirectory() as folder:
            write_assay_file(path := Path(folder) / "data.csv", *map(int, shape.split("x")))
            measure(f"{shape}, assay", path)
            pd.read_csv(path, na_values="<5").round().to_csv(path, index=False, float_format="%.0f")
            measure(f"{shape}, counts", path)


if __name__ == "__main__":
    main(*sys.argv[1:])
