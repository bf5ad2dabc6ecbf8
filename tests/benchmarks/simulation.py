"""A simulation study of the lasso beside the same loop in R, both on one thread, and the study's memory.

python -m tests.benchmarks.simulation [REPLICATES]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from engine.runtime.job import Job
from engine.simulation.designs.outcomes import intercept_for
from engine.simulation.runner import run_study
from engine.simulation.scenarios import SCENARIOS
from tests.benchmarks.cross_validation import resident_kilobytes
from tests.benchmarks.timing import r_seconds, seconds

SCENARIO = "vasquez2016-3-overweight-1000"

# Each replicate draws a training and a test set, tunes the lasso by 10-fold deviance, and scores it.
R_LOOP = """
draw <- function() {{
  X <- matrix(rnorm({size} * length(beta)), {size})
  X[, beta != 0] <- sqrt(1 - {rho}) * X[, beta != 0] + sqrt({rho}) * rnorm({size})
  list(X = X, y = rbinom({size}, 1, plogis({intercept} + X %*% beta)))
}}
scores <- replicate({replicates}, {{
  training <- draw(); test <- draw()
  cv <- cv.glmnet(training$X, training$y, family = 'binomial')
  b <- coef(cv, s = 'lambda.min')[-1]
  events <- sum(test$y)
  auc <- (sum(rank(test$X %*% b)[test$y == 1]) - events * (events + 1) / 2) / (events * ({size} - events))
  c(sum(b != 0), sum(b != 0 & beta != 0), auc)
}})
"""


def r_loop_seconds(study):
    design, (size,) = study.design, study.sizes
    beta, rho = design.draw_coef(np.random.default_rng()), design.correlation
    intercept = intercept_for(design.event_rate, np.sqrt((1 - rho) * beta @ beta + rho * beta.sum() ** 2))
    code = R_LOOP.format(size=size, rho=rho, intercept=intercept, replicates=study.replicates)
    return r_seconds(f"{{{code}}}", 1, beta=beta)


def main(replicates=1000):
    study = SCENARIOS[SCENARIO].study.comparing("lasso").edited(replicates=int(replicates), as_published=True)
    run_study(study.edited(replicates=2), job=Job(1))
    peaks = {}

    def note_memory(progress):
        peaks[progress.fraction] = resident_kilobytes("VmHWM")

    # As a user runs it: with every replicate written to disk, and none there to begin with.
    with tempfile.TemporaryDirectory() as folder:
        job, began = Job(1, note_memory if sys.platform == "linux" else None), time.process_time()
        ours = seconds(lambda: run_study(study, job=job, folder=Path(folder)), 1)
        cpu = time.process_time() - began
    print(f"{SCENARIO}, {study.replicates:,} replicates of the lasso, one thread")
    print(f"Lariat {ours:.1f} s ({cpu:.1f} s of CPU time)", flush=True)
    if peaks:
        early = next(peak for done, peak in peaks.items() if done >= 0.1)
        print(
            f"Peak memory: {early / 1024:.1f} MB after a tenth of them, {max(peaks.values()) / 1024:.1f} MB after all"
        )
    theirs = r_loop_seconds(study)
    print(f"R {theirs:.1f} s, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
