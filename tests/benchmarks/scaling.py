"""What ten times the rows, or the columns, cost each method and outcome in time and in memory, on one thread.

python -m tests.benchmarks.scaling
"""

import tracemalloc
from functools import partial
from itertools import product

import engine
from engine.errors import Refusal
from engine.methods.catalogue import METHODS
from engine.runtime.warmup import compile_kernels
from tests.benchmarks.kinds import other_kinds
from tests.benchmarks.timing import seconds

GROWTHS = {"rows": ((1000, 40), (10_000, 40)), "columns": ((100, 1000), (100, 10_000))}
# The cost of resampling is in step with the number of resamples, so a few will do.
FEWER = {"bolasso": {"samples": 10}, "bootstrap-ranking": {"samples": 10, "rounds": 1}}


def cost(method, given):
    run = partial(engine.select, method=method, **given, **FEWER.get(method, {}))
    tracemalloc.start()
    try:
        run()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    return seconds(run, 1), peak


def main():
    compile_kernels()
    print(f"{'10 x':9}{'Outcome':13}{'Method':22}{'Small, s':>9}{'Large, s':>9}{'Time':>8}{'Memory':>9}")
    for growth, shapes in GROWTHS.items():
        small, large = (other_kinds(*shape, 0) for shape in shapes)
        for kind, method in product(small, METHODS):
            try:
                (more_time, more_memory), (time, memory) = (
                    cost(method, each[kind][0]) for each in (large, small)
                )
                found = f"{time:9.3f}{more_time:9.3f}{more_time / time:8.1f}{more_memory / memory:9.1f}"
            except Refusal:
                found = "  refused"
            print(f"{growth:9}{kind:13}{method:22}{found}", flush=True)


if __name__ == "__main__":
    main()
