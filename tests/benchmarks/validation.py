"""The default run on the Alzheimer data, validation included, beside the same nested loop over cv.glmnet.

python -m tests.benchmarks.validation

R is given the prepared matrix and the same outer folds, and computes no measures.
"""

from engine.analysis import run_analysis
from engine.cohort.examples import EXAMPLES
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.recipe import Recipe, Validation
from engine.report.paper.summary import summary_section
from engine.report.validation.account import validation_parts
from engine.runtime.job import Job
from engine.runtime.warmup import compile_kernels
from tests.benchmarks.timing import r_seconds, seconds

NESTED_LOOP = """
cv.glmnet(X, y, family = 'binomial')
for (r in seq_len(nrow(folds))) for (fold in unique(folds[r, ])) {
  out <- folds[r, ] == fold
  predict(cv.glmnet(X[!out, ], y[!out], family = 'binomial'), X[out, ], s = 'lambda.min')
}
""".strip()


def main():
    example = next(example for example in EXAMPLES if example.id == "alzheimer")
    dataset = read_dataset(example.path, Reading(), Job())

    def run(**settings):
        results = run_analysis(
            dataset, Recipe(design=example.design, validation=Validation(**settings)), Job(1)
        )
        summary_section(results)
        validation_parts(results)
        return results

    compile_kernels()
    results = run()
    ours, with_trees = seconds(run, 3), seconds(lambda: run(trees=True), 3)
    theirs = r_seconds(
        NESTED_LOOP, 2, X=results.sample.columns.T, y=results.sample.y, folds=results.validation.folds
    )
    print(f"cv.glmnet, nested: {theirs:.2f} s")
    for label, taken in (
        ("Lariat", ours),
        ("Lariat, with the bagged trees", with_trees),
    ):
        print(f"{label}: {taken:.2f} s, {theirs / taken:.1f} times as fast")


if __name__ == "__main__":
    main()
