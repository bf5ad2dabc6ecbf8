"""What a study has found. While it runs, or after it was stopped, this has the same shape."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.runtime.arrays import Floats, Indices
from engine.simulation.arms import ARMS, Arm
from engine.simulation.designs.design import Population
from engine.simulation.journal import Record
from engine.simulation.measures import MonteCarloEstimate, summarise
from engine.simulation.study import SimulationStudy


@dataclass(frozen=True, eq=False)
class ArmResult:
    """One method at one sample size."""

    scores: Mapping[str, Floats]
    """By measure, a value for each replicate; NaN where there is none."""
    times_selected: Indices
    done: int
    failed: int
    problem: str
    """Why the method last failed."""

    @property
    def fitted(self) -> int:
        return self.done - self.failed

    @property
    def frequencies(self) -> Floats:
        return self.times_selected / (self.fitted or np.nan)

    def estimate(self, key: str) -> MonteCarloEstimate:
        """`key` is a statistic and a measure, such as "median_auc"."""
        statistic, measure = key.split("_", 1)
        values = self.scores.get(measure, np.empty(0))
        return summarise(statistic, values[~np.isnan(values)])


class ArmTally:
    """Takes a cell's replicates in order."""

    def __init__(self, replicates: int, markers: int) -> None:
        self.done = 0
        self._replicates, self._failed, self._problem = replicates, 0, ""
        self._scores: dict[str, Floats] = {}
        self._times_selected = np.zeros(markers, np.intp)

    def add(self, record: Record) -> None:
        for key, value in record.scores.items():
            if key not in self._scores:
                self._scores[key] = np.full(self._replicates, np.nan)
            self._scores[key][self.done] = value
        self._times_selected[record.selected] += 1
        if record.problem:
            self._failed, self._problem = self._failed + 1, record.problem
        self.done += 1

    def cell(self) -> ArmResult:
        # Finished replicates never change, so views of them are safe on another thread.
        scores = {key: values[: self.done] for key, values in self._scores.items()}
        return ArmResult(scores, self._times_selected.copy(), self.done, self._failed, self._problem)


@dataclass(frozen=True, eq=False)
class SimulationFindings:
    study: SimulationStudy
    population: Population
    cells: Mapping[tuple[int, str], ArmResult]
    """By sample size and the arm's id."""
    data_name: str = ""
    cautions: tuple[str, ...] = ()

    @property
    def arms(self) -> list[Arm]:
        return [ARMS[choice.id] for choice in self.study.methods]

    @property
    def replicates(self) -> int:
        """How many every method has finished at every size."""
        return min(cell.done for cell in self.cells.values())

    @property
    def is_complete(self) -> bool:
        return self.replicates == self.study.replicates

    @property
    def measures(self) -> list[str]:
        return list(dict.fromkeys(key for cell in self.cells.values() for key in cell.scores))

    @property
    def headlines(self) -> list[str]:
        measures = self.measures
        return [key for key in self.study.design.HEADLINES if key.split("_", 1)[1] in measures]
