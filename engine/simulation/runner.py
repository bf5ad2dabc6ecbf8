"""Runs a study. The window and the command line both call `run_study`."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from engine.errors import Flag, Refusal
from engine.results import Results
from engine.runtime.job import Job
from engine.simulation.arms import ARMS
from engine.simulation.designs.design import NEW_SUBJECTS, Population
from engine.simulation.findings import ArmTally, SimulationFindings
from engine.simulation.journal import Journal, Record, data_stamp, forget_old
from engine.simulation.scoring import score, selected_markers
from engine.simulation.study import SimulationStudy
from engine.tuning.context import Context, single_threaded_blas

_MOST_VALUES = 25_000_000
_MOST_VALUES_AT_ONCE = 4 * _MOST_VALUES
_DRAWING, _FITTING = range(2)


class _Replicate(NamedTuple):
    number: int
    size: int
    methods: list[str]


def run_study(
    study: SimulationStudy, data: Results | None = None, job: Job | None = None, folder: Path | None = None
) -> SimulationFindings:
    """Publishes partial findings as it goes. Replicates are kept in `folder`, and those found there are reused.

    A replicate's random numbers follow from the seed, the sample size and its own number alone. So neither the
    threads, nor the other methods and sizes, nor an interruption can change it.
    """
    job = (job or Job()).part(0, 1)
    if not study.methods:
        raise Refusal("No method is chosen; choose at least one.")
    if study.design.NEEDS_DATA and data is None:
        raise Refusal(
            f"“{study.design.TITLE}” starts from a data file and its outcome", "give both", Flag("--data")
        )
    with single_threaded_blas():
        population = study.design.population(data, Context(study.tuning, study.seed, job.quiet()))
        _check(study, population)
        # Each thread holds a data set, and a few copies of it.
        job.threads = min(job.threads, _MOST_VALUES_AT_ONCE // _values(study, population))
        run = _StudyRunner(study, population, data if study.design.NEEDS_DATA else None, job)
        if folder is not None:
            run.resume_from(folder)
        findings = run.finish()
    if not any(cell.fitted for cell in findings.cells.values()):
        raise Refusal(next(iter(findings.cells.values())).problem)
    return findings


def _values(study: SimulationStudy, population: Population) -> int:
    return (study.sizes[-1] + NEW_SUBJECTS) * population.predictors


def _check(study: SimulationStudy, population: Population) -> None:
    largest, most = study.sizes[-1], population.most_subjects
    if most is not None and largest > most:
        raise Refusal(f"These data allow subsets of up to {most:,} subjects, not {largest:,}; ask for fewer.")
    if _values(study, population) > _MOST_VALUES:
        raise Refusal(
            f"{largest:,} subjects by {population.predictors:,} markers is too large to simulate; lower one of them."
        )
    for choice in study.methods:
        arm = ARMS[choice.id]
        if arm.method.needs_remeasured and not population.has_gold:
            raise Refusal(
                f"{arm.name} needs markers that are measured again, and this design has none; leave it out."
            )
        if obstacle := arm.method.obstacle(population.predictors, population.has_gold):
            raise obstacle


class _StudyRunner:
    def __init__(
        self, study: SimulationStudy, population: Population, data: Results | None, job: Job
    ) -> None:
        self._study, self._population, self._data, self._job = study, population, data, job
        self._options = {choice.id: study.options(choice) for choice in study.methods}
        self._tallies = {
            (size, id): ArmTally(study.replicates, len(population.markers))
            for size in study.sizes
            for id in self._options
        }
        self._journals: dict[tuple[int, str], Journal] = {}
        self._cautions = population.cautions

    def resume_from(self, folder: Path) -> None:
        study, stamp = self._study, self._data and data_stamp(self._data)
        forget_old(folder)
        for (size, id), tally in self._tallies.items():
            method, options = ARMS[id].method.id, self._options[id]
            identity = [study.design, stamp, size, method, options, study.tuning, study.seed]
            journal = self._journals[size, id] = Journal(folder, identity)
            for record in islice(journal.records(), study.replicates):
                self._job.check()
                tally.add(record)

    def finish(self) -> SimulationFindings:
        job = self._job
        self._report()
        job.publish(self._findings, always=True)
        # A replicate waits only for earlier ones, so what is missing can be told from the counts at the start.
        missing = self._missing({key: tally.done for key, tally in self._tallies.items()})
        for replicate, records in job.map(self._simulate, missing):
            for id, record in zip(replicate.methods, records, strict=True):
                self._tallies[replicate.size, id].add(record)
                self._keep(replicate.size, id, record)
            job.publish(self._findings)
            self._report()
        return self._findings()

    def _missing(self, done: dict[tuple[int, str], int]) -> Iterator[_Replicate]:
        for number in range(min(done.values()), self._study.replicates):
            for size in self._study.sizes:
                if methods := [id for id in self._options if done[size, id] <= number]:
                    yield _Replicate(number, size, methods)

    def _simulate(self, replicate: _Replicate) -> tuple[_Replicate, list[Record]]:
        study, population, (number, size, methods) = self._study, self._population, replicate

        def context(purpose: int) -> Context:
            return Context(study.tuning, study.seed, self._job.quiet(), "none", (size, number, purpose))

        def fit(id: str) -> Record:
            try:
                model = ARMS[id].method.run(draw.training, self._options[id], context(_FITTING)).model
            except Refusal as refusal:
                return Record(number, problem=str(refusal))
            assert model is not None
            selected = selected_markers(model, draw).tolist() if population.markers else []
            return Record(number, score(model, draw, population), selected)

        try:
            draw = population.draw(size, context(_DRAWING).random())
        except Refusal as refusal:
            return replicate, [Record(number, problem=str(refusal))] * len(methods)
        records = [fit(id) for id in methods]
        # A fit that was cut short must never be kept as a result.
        self._job.check()
        return replicate, records

    def _keep(self, size: int, id: str, record: Record) -> None:
        if not self._journals:
            return
        try:
            self._journals[size, id].append(record)
        except OSError as error:
            self._journals = {}
            self._cautions += (
                f"Progress cannot be saved ({error.strerror}), so a stopped study starts over.",
            )

    def _report(self) -> None:
        done, total = min(tally.done for tally in self._tallies.values()), self._study.replicates
        self._job.progress(f"Replicate {min(done + 1, total):,} of {total:,}", done / total)

    def _findings(self) -> SimulationFindings:
        cells = {key: tally.cell() for key, tally in self._tallies.items()}
        name = self._data.cohort.dataset.name if self._data else ""
        return SimulationFindings(self._study, self._population, cells, name, self._cautions)
