"""What the data say of each marker before any method selects."""

from dataclasses import dataclass

import numpy as np

from engine.cohort.association import level_means
from engine.cohort.cohort import Cohort
from engine.comparison.table_one import TableOne, make_table_one
from engine.comparison.univariable import Univariable, regress_each, widened
from engine.preprocess.preprocessor import Preprocessor
from engine.runtime.job import Job
from engine.solver.sample import Sample


@dataclass(frozen=True, eq=False)
class Descriptives:
    univariable: Univariable
    table_one: TableOne


def describe_markers(cohort: Cohort, preprocessor: Preprocessor, sample: Sample, job: Job) -> Descriptives:
    univariable = regress_each(sample, job.part(0, 0.7))
    if (batches := cohort.uneven_batches) is not None and (combat := preprocessor.combat) is not None:
        # A corrected marker keeps its difference within batches, which rests on less than all the rows suggest.
        signal, factors = cohort.target.signals, np.ones(sample.variables)
        within = signal - level_means(batches, signal)
        factors[preprocessor.marker_terms[combat.adjusted]] = signal.std() / within.std()
        univariable = widened(univariable, factors)
    return Descriptives(univariable, make_table_one(cohort, preprocessor, univariable.p, job.part(0.7, 1)))
