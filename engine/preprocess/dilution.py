"""Each sample's markers are divided by how concentrated it is: by a column, or by the median quotient."""

from dataclasses import dataclass, replace

import numpy as np

from engine.cohort.blocks import ColumnBlock, at_limits, count_distinct, evenly_spaced, is_whole, read_blocks
from engine.cohort.levels import MOST_CODES
from engine.cohort.vocabulary import names_clinical_measure, names_logarithm
from engine.data.amendments import with_computed
from engine.data.dataset import Column, Dataset
from engine.data.formulas import names_in
from engine.errors import Flag, Refusal
from engine.preprocess.lesson import Training
from engine.preprocess.summaries import middle_values
from engine.runtime.arrays import Floats, Indices, Mask

REFERENCE = (
    "Dieterle F, Ross A, Schlotterbeck G, Senn H. Probabilistic quotient normalization as robust method to account "
    "for dilution of complex biological mixtures. Anal Chem 2006;78:4281–4290."
)
_FEWEST, _MOST, _LEAST_MEASURED = 10, 1000, 0.8


@dataclass(frozen=True, eq=False)
class Dilution:
    divided: Mask
    are_logs: Mask
    least: Floats
    """By marker. The least amount that was measured stands for a limit that is not stated."""
    columns: tuple[str, ...]
    """One, or the markers whose quotients are taken."""
    medians: Floats
    """Their logs to base 2, in the training rows."""

    @property
    def by_quotient(self) -> bool:
        return len(self.columns) > 1

    @property
    def divisor(self) -> str:
        return "the sample's median quotient" if self.by_quotient else self.columns[0]

    def factors(self, dataset: Dataset, rows: Indices) -> Floats:
        present = {column.name for column in dataset.columns if column.kind == "numeric"}
        places = [place for place, name in enumerate(self.columns) if name in present]
        if 2 * len(places) < len(self.columns):
            needs = (
                f"half of the study's {len(self.columns):,} markers"
                if self.by_quotient
                else f"“{self.divisor}”"
            )
            raise Refusal(
                f"The model's markers are divided by {self.divisor}, so {dataset.name} must have {needs}."
            )
        logs = _logs([dataset.column(self.columns[place]) for place in places], rows, self.by_quotient)
        factors = 2 ** _medians((logs - self.medians[places, None]).T)
        return np.nan_to_num(factors, nan=1) if self.by_quotient else factors * 2 ** self.medians[0]

    def apply(self, block: ColumnBlock, markers: Indices | slice, factors: Floats) -> None:
        """A cell beyond a limit stays so, and its limit is divided. Without a factor, a marker is missing."""
        divided, are_logs = self.divided[markers], self.are_logs[markers]
        # Dilute samples have more of these, so one value for them all would give the dilution away.
        unstated = divided[:, None] & np.where(
            block.below, np.isnan(block.values), (block.values == 0) & ~are_logs[:, None]
        )
        np.copyto(block.values, self.least[markers, None], where=unstated)
        block.below[unstated] = True
        for side in (block.below, block.above):
            side[divided] &= ~np.isnan(factors)
        block.values[divided & ~are_logs] /= factors
        block.values[divided & are_logs] -= np.log2(factors)


def learn_dilution(dataset: Dataset, training: Training) -> Dilution | None:
    plan, markers, rows = training.plan, training.markers, training.rows
    if plan.divide_by is None and not plan.median_quotient:
        return None
    if plan.divide_by is not None and plan.median_quotient:
        raise Refusal(
            "Samples are normalised by a column or by the median quotient",
            "choose one",
            Flag("--divide-by, --median-quotient"),
        )
    are_logs, (is_amount, measured, least) = (
        np.array([each.already_log2 for each in markers], bool),
        np.zeros((3, len(markers))),
    )
    for block in read_blocks(markers, rows):
        is_code = is_whole(block.values) & (count_distinct(np.sort(block.values, axis=1)) <= MOST_CODES)
        is_positive = (block.values > 0) | (are_logs[block.span, None] & ~block.missing)
        is_amount[block.span] = ~is_code & (are_logs[block.span] | ~(block.values < 0).any(axis=1))
        measured[block.span] = (is_positive & ~block.beyond).mean(axis=1)
        least[block.span] = np.fmin.reduce(
            np.where(is_positive & ~block.beyond, block.values, np.nan), axis=1
        )

    def is_divided(column: Column, by_rule: bool) -> bool:
        name, chosen = column.name, plan.override(column.name).normalise
        is_other = (
            name in training.forced
            or names_clinical_measure(name)
            or (names_logarithm(name) and not column.already_log2)
        )
        return name != plan.divide_by and (by_rule and not is_other if chosen is None else chosen)

    divided = np.fromiter(map(is_divided, markers, is_amount > 0), bool)
    divided = _with_computed(divided, dataset, training)
    if plan.divide_by is not None:
        columns = [dataset.column(plan.divide_by)]
    else:
        columns = sorted(
            (markers[at] for at in np.flatnonzero(divided & (measured >= _LEAST_MEASURED)).tolist()),
            key=lambda each: each.name,
        )
        if len(columns) < _FEWEST:
            cause = (
                f"A median quotient needs {_FEWEST} markers that are measured in most samples, and there "
                f"are {len(columns)}"
            )
            raise Refusal(cause, "divide by a column instead", Flag("--divide-by"))
        columns = [columns[at] for at in evenly_spaced(len(columns), _MOST).tolist()]
    logs = _logs(columns, rows, plan.median_quotient)
    if columns[0].kind != "numeric" or np.isnan(logs).mean() > 0.5:
        raise Refusal(
            f"“{columns[0].name}” is no amount above 0 in most rows, so markers cannot be divided by it."
        )
    return Dilution(divided, are_logs, least, tuple(column.name for column in columns), _medians(logs))


def _with_computed(divided: Mask, dataset: Dataset, training: Training) -> Mask:
    """A computed column is divided if it doubles with its sample, as a sum does, and not if it stays, as a ratio."""
    if not dataset.reading.formulas:
        return divided
    places, plan = {column.name: place for place, column in enumerate(training.markers)}, training.plan
    read = {name for formula in dataset.reading.formulas for name in names_in(formula)}
    moving = {
        name
        for name in read
        if name == plan.divide_by
        or (divided[places[name]] if name in places else not names_clinical_measure(name))
    }
    doubled = (
        replace(each, values=each.values + 1 if each.already_log2 else 2 * each.values)
        if each.name in moving and each.kind == "numeric"
        else each
        for each in dataset.columns
    )
    again = with_computed(replace(dataset, columns=tuple(doubled)), dataset.reading, dataset.reading)
    for name in (each.name for each in dataset.reading.formulas if each.name in places):
        before, after = (each.column(name).values[training.rows] for each in (dataset, again))
        stays, doubles = (np.isclose(after, times * before, equal_nan=True).mean() > 0.9 for times in (1, 2))
        if plan.override(name).normalise is None:
            if not (stays or doubles):
                raise Refusal(
                    f"“{name}” changes with a sample's dilution, but not in proportion, so dividing cannot correct it; "
                    "write it as a ratio, or set its Dilution in the Preprocessing step."
                )
            divided[places[name]] = doubles and not stays and name != plan.divide_by
    return divided


def _logs(columns: list[Column], rows: Indices, only_measured: bool) -> Floats:
    values = np.array([at_limits(column)[rows] for column in columns])
    for block in read_blocks(columns, rows) if only_measured else ():
        values[block.span][block.beyond] = np.nan
    are_logs = np.array([[column.already_log2] for column in columns])
    return np.where(are_logs, values, np.log2(np.where(values > 0, values, np.nan)))


def _medians(values: Floats) -> Floats:
    return middle_values(np.sort(values, axis=1)).mean(axis=1)
