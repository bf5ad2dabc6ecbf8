"""What ten times the rows, or the columns, cost each method in time and in memory, on one thread.

python -m tests.benchmarks.scaling
"""

import tracemalloc
from functools import partial

import engine
from engine.methods.catalogue import METHODS
from engine.runtime.warmup import compile_kernels
from tests.benchmarks.cases import Case
from tests.benchmarks.timing import seconds

GROWTHS = {
    "rows": (Case(2000, 50, 0.3, 0.3), Case(20000, 50, 0.3, 0.3)),
    "columns": (Case(100, 2000, 0.3, 0.3), Case(100, 20000, 0.3, 0.3)),
}
# The cost of resampling is in step with the number of resamples, so a few will do.
FEWER = {"bolasso": {"samples": 10}, "bootstrap-ranking": {"samples": 10, "rounds": 1}}


def cost(method, X, y, family):
    run = partial(engine.select, X, y, method, family, threads=1, **FEWER.get(method, {}))
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds(run, 1 if X.size > 5e5 else 2), peak


def compare(growth, method, small, large):
    (time, memory), (more_time, more_memory) = cost(method, *small), cost(method, *large)
    ratios = f"{more_time / time:8.1f}{more_memory / memory:9.1f}"
    print(f"{growth:9}{small[2]:10}{method:22}{time:9.3f}{more_time:9.3f}{ratios}", flush=True)


def main():
    compile_kernels()
    print(f"{'10 x':9}{'Family':10}{'Method':22}{'Small, s':>9}{'Large, s':>9}{'Time':>8}{'Memory':>9}")
    for growth, cases in GROWTHS.items():
        for method in METHODS.values():
            if not method.obstacle(cases[1].columns, has_remeasured=False):
                compare(growth, method.id, *(case.draw() for case in cases))
        compare(growth, "lasso", *(case._replace(event_rate=None).draw() for case in cases))
        compare(growth, "lasso", *(case.draw_times() for case in cases))


if __name__ == "__main__":
    main()
