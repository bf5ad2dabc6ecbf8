"""Which of a new file's columns is which of the training file's, and reading the file to suit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from msgspec.structs import replace

from engine.data.cells import fold
from engine.data.dataset import Dataset
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.errors import Flag, Refusal
from engine.prediction.predictor import Predictor
from engine.runtime.job import Job
from engine.text.wording import counted, listed

_MOST_LISTED = 30
_MOST_SEARCHED = 2000


@dataclass(frozen=True)
class Matching:
    found: dict[str, str]
    """From the training name to the new file's, for every column that is in both."""
    missing: tuple[str, ...]
    """The columns that the model needs and the file lacks."""
    spare: tuple[str, ...]
    """The new file's columns that match nothing."""

    def require_complete(self, file_name: str) -> None:
        if self.missing:
            names = [f"“{name}”{self._suggestion(name)}" for name in self.missing[: _MOST_LISTED + 1]]
            names += self.missing[len(names) :]
            raise Refusal(
                f"{file_name} lacks {counted(len(names), 'column')} that the model needs: "
                f"{listed(names, _MOST_LISTED)}",
                "add each, or say what the file calls it",
                Flag("--map"),
            )

    def _suggestion(self, name: str) -> str:
        spare = {fold(other): other for other in self.spare[:_MOST_SEARCHED]}
        close = get_close_matches(fold(name), spare, 1, 0.8)
        return f" (is it “{spare[close[0]]}”?)" if close else ""


def match_columns(predictor: Predictor, dataset: Dataset, mapping: Mapping[str, str]) -> Matching:
    """By `mapping`, then by the same name, then by a name that differs in case or spaces and has no rival."""
    training = predictor.results.cohort.dataset
    found = {training.column(ours).name: dataset.column(theirs).name for ours, theirs in mapping.items()}
    for name, count in Counter(found.values()).items():
        if count > 1:
            raise Refusal(f"“{name}” is given for two of the model's columns; use it for one only.")
    for key in (str, fold):
        taken = set(found.values())
        ours = [column.name for column in training.columns if column.name not in found]
        theirs = [column.name for column in dataset.columns if column.name not in taken]
        by_key = {key(name): name for name in theirs}
        rivals = Counter(map(key, ours + theirs))
        found |= {name: by_key[key(name)] for name in ours if key(name) in by_key and rivals[key(name)] == 2}
    taken = set(found.values())
    return Matching(
        found,
        tuple(name for name in predictor.sources(found) if name not in found),
        tuple(column.name for column in dataset.columns if column.name not in taken),
    )


def read_new_file(
    predictor: Predictor, path: Path, reading: Reading, mapping: Mapping[str, str], job: Job
) -> Dataset:
    """Cells mean what they meant in the training file. Where the table lies is for `reading` to say."""
    training = predictor.results.cohort.dataset
    earlier = training.reading
    reading = replace(
        reading,
        marks=earlier.marks | reading.marks,
        missing_codes=earlier.missing_codes + reading.missing_codes,
        stars=reading.stars or earlier.stars,
    )
    dataset = read_dataset(path, reading, job.part(0, 0.5))
    pivot, names = earlier.pivot, {column.name for column in dataset.columns}
    if pivot and reading.pivot is None and names >= {pivot.sample, pivot.marker, pivot.value}:
        reading = replace(reading, pivot=pivot)
        dataset = read_dataset(path, reading, job.part(0.5, 0.5))

    # A few rows are no guide to a column's kind. Only now is it known which column is which.
    found = match_columns(predictor, dataset, mapping).found
    kinds = {
        theirs: kind
        for ours, theirs in found.items()
        if (kind := training.column(ours).kind) != dataset.column(theirs).kind
        and kind in ("numeric", "categorical")
    }
    codes = {found[ours]: each for ours, each in earlier.column_missing_codes.items() if ours in found}
    record = reading.record_key or found.get(earlier.record_key or "")
    intervals = reading.intervals or tuple(
        each
        for each in earlier.intervals
        if all(name in names and dataset.column(name).kind == "date" for name in (each.start, *each.ends))
    )
    if not kinds and not codes and (record, intervals) == (reading.record_key, reading.intervals):
        return dataset
    reading = replace(
        reading,
        kinds=kinds | reading.kinds,
        column_missing_codes=codes | reading.column_missing_codes,
        record_key=record,
        intervals=intervals,
    )
    return read_dataset(path, reading, job.part(0.5, 1))
