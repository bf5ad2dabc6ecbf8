"""Timing Python and R on the same arrays, each on one thread unless it says otherwise."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

_PRELUDE = """
suppressMessages(library(glmnet))
array_from <- function(file, shape) {
  values <- readBin(file, "double", prod(shape))
  if (length(shape) == 2) matrix(values, shape[1]) else values
}
"""


def seconds(work, repeats=5):
    """The quickest of several runs, which is the one least disturbed."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def r_seconds(code, repeats=5, **arrays):
    """The same for R code, which sees `arrays` by name. Starting R and loading them are not timed."""
    rscript = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not rscript:
        sys.exit("The benchmark needs R with glmnet: put Rscript on the PATH, or name it in RSCRIPT.")
    lines = [_PRELUDE]
    with tempfile.TemporaryDirectory() as folder:
        for name, array in arrays.items():
            np.asarray(array, float).T.tofile(Path(folder) / name)
            lines.append(f"{name} <- array_from('{name}', c({', '.join(map(str, np.shape(array)))}))")
        lines.append(f"once <- function() {{ t <- Sys.time(); {code}; as.numeric(Sys.time() - t, 'secs') }}")
        lines.append(f"cat(min(replicate({repeats}, once())))")
        (Path(folder) / "script.R").write_text("\n".join(lines))
        one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        run = subprocess.run(
            [rscript, "script.R"], cwd=folder, env=one_thread, capture_output=True, text=True
        )
    if run.returncode:
        sys.exit(run.stderr)
    return float(run.stdout.split()[-1])


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(list(ratios)))))
