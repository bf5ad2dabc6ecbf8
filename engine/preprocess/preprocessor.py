"""All that was learned from the training rows, as plain data, and its use on any rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from engine.cohort.blocks import ColumnBlock, read_blocks
from engine.cohort.levels import as_batches, levels_of, match_labels
from engine.data.dataset import Column, Dataset, Status
from engine.errors import Refusal
from engine.preprocess.categories import Category
from engine.preprocess.combat import FEWEST_ROWS_IF_NEW, Combat, batch_effects, batch_moments
from engine.preprocess.fences import Fences
from engine.preprocess.filling import Filling
from engine.preprocess.limits import Limits
from engine.preprocess.logarithm import Logarithm
from engine.preprocess.plan import Plan
from engine.preprocess.screening import MOST_BELOW_LIMIT
from engine.preprocess.splitting import Splitting
from engine.preprocess.summaries import joined
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.wording import counted, quoted


class Term(msgspec.Struct, frozen=True):
    """One column of the prepared matrix."""

    name: str
    column: str
    per: str
    """What one unit of it is, in plain words."""
    forced: bool


@dataclass(frozen=True, eq=False)
class Profile:
    """What the training rows showed of each marker."""

    missing: Floats
    below_limit: Floats
    above_limit: Floats
    """Shares of the cells that are not missing, as is `below_limit`."""
    distinct: Indices
    smallest: Floats
    largest: Floats
    whole: Mask
    already_log2: Mask
    is_too_rare: Mask | None = None

    @property
    def too_rare(self) -> Mask:
        """Detected in too few rows to be kept."""
        return self.below_limit > MOST_BELOW_LIMIT if self.is_too_rare is None else self.is_too_rare


@dataclass(frozen=True, eq=False)
class Gold:
    markers: Indices
    columns: tuple[str, ...]
    limits: Limits
    """A gold standard is another assay, with limits of its own."""


@dataclass(frozen=True, eq=False)
class Preprocessor:
    plan: Plan
    terms: tuple[Term, ...]
    forced: tuple[str, ...]
    """The always-included columns, dropped ones too."""
    markers: tuple[str, ...]
    """The numeric predictors, dropped ones included. The arrays of every step follow them."""
    marker_terms: Indices
    """Each marker's place in `terms`; -1 where it was dropped."""
    profile: Profile
    limits: Limits
    logarithm: Logarithm
    combat: Combat | None
    filling: Filling
    splitting: Splitting
    categories: tuple[Category, ...]
    category_terms: Indices
    """The place in `terms` of each category's first indicator."""
    gold: Gold | None
    fences: Fences | None = None
    drawn: tuple[str, ...] = ()
    """The columns whose gaps follow the outcome. In the study's own rows, those are filled with drawn values."""

    def apply(
        self, dataset: Dataset, rows: Indices, needed: Collection[str] | None = None, job: Job | None = None
    ) -> Floats:
        """Rows by terms, unscaled. Where `needed` names the columns that matter, the others may be absent."""
        kept = np.flatnonzero(self.marker_terms >= 0)
        columns = _amounts(dataset, [self.markers[index] for index in kept], needed)
        combat, batches = self.combat, self.batches_of(dataset, rows)
        prepared = np.empty((len(self.terms), len(rows)))
        for block in self._transformed(columns, rows, kept, job):
            markers, values = kept[block.span], block.values
            if combat is not None:
                combat.apply(values, block.beyond, markers, batches)
            prepared[self.marker_terms[markers]] = self.finished(values, markers)
        for category, first in zip(self.categories, self.category_terms, strict=True):
            if job is not None:
                job.check()
            if category.kept:
                indicators = category.apply(_columns(dataset, [category.name], needed)[0], rows)
                prepared[first : first + len(indicators)] = indicators
        return prepared.T

    def finished(self, values: Floats, markers: Indices) -> Floats:
        """The steps after the batch correction."""
        values = values if self.fences is None else self.fences.apply(values, markers)
        return self.splitting.apply(self.filling.apply(values, markers), markers)

    def batches_of(self, dataset: Dataset, rows: Indices) -> Indices:
        """Each row's place among the correction's batches, by its label, or -1."""
        if self.combat is None:
            return np.full(len(rows), -1)
        found = levels_of(as_batches(_columns(dataset, [self.combat.column], ())[0]), rows)
        return np.append(match_labels(found.labels, self.combat.batches), -1)[found.codes]

    def apply_gold(self, dataset: Dataset, rows: Indices) -> Floats | None:
        """Shaped like `apply`'s matrix: gold standards on their marker's scale, and NaN elsewhere."""
        if self.gold is None:
            return None
        prepared = np.full((len(self.terms), len(rows)), np.nan)
        assays = read_blocks(
            _amounts(dataset, [self.markers[index] for index in self.gold.markers], ()), rows
        )
        standards = read_blocks(_amounts(dataset, self.gold.columns, ()), rows)
        for assay, standard in zip(assays, standards, strict=True):
            markers = self.gold.markers[standard.span]
            values = self.logarithm.apply(self.gold.limits.apply(standard, standard.span), markers)
            # Beside a filled value, the difference would pass for measurement error.
            values[assay.missing] = np.nan
            values = values if self.fences is None else self.fences.apply(values, markers)
            prepared[self.marker_terms[markers]] = self.splitting.apply(values, markers)
        return prepared.T

    def warnings_for(self, dataset: Dataset, rows: Indices) -> tuple[str, ...]:
        """What `apply` meets in these rows that the training rows did not prepare it for."""
        warnings = []
        for category in self.categories:
            unseen = category.unseen(_columns(dataset, [category.name], ())[0], rows) if category.kept else []
            if unseen:
                warnings.append(
                    f"“{category.name}” has values that the model never saw ({quoted(unseen)}); "
                    f"they count as missing and become “{category.fill}”."
                )
        is_corrected = self.combat is not None and self.combat.adjusted.any()
        if self.combat and is_corrected and (unadjusted := int((self.batches_of(dataset, rows) < 0).sum())):
            warnings.append(
                f"Not corrected for batch: {counted(unadjusted, 'row')} with no “{self.combat.column}”, "
                "or with one that the model has not learned."
            )
        return tuple(warnings)

    def around_correction(self, dataset: Dataset, rows: Indices, markers: Indices) -> tuple[Floats, Floats]:
        """A line per marker, before and after the correction for known batches, with nothing filled."""
        before, after = np.empty((2, len(markers), len(rows)))
        columns = _amounts(dataset, [self.markers[index] for index in markers], None)
        batches = self.batches_of(dataset, rows)
        for block in self._transformed(columns, rows, markers, None):
            before[block.span] = block.values
            if self.combat is not None:
                self.combat.apply(block.values, block.beyond, markers[block.span], batches)
            after[block.span] = block.values
        return before, after

    def _transformed(
        self, columns: Sequence[Column], rows: Indices, markers: Indices, job: Job | None
    ) -> Iterator[ColumnBlock]:
        for block in read_blocks(columns, rows, job):
            self.logarithm.apply(self.limits.apply(block, markers[block.span]), markers[block.span])
            yield block

    def aligned_to(self, dataset: Dataset, job: Job | None = None) -> "Preprocessor":
        """With a correction for each of the dataset's new batches that is large enough, from its own rows."""
        combat, rows, kept = self.combat, np.arange(dataset.rows), np.flatnonzero(self.marker_terms >= 0)
        if combat is None:
            return self
        found = levels_of(as_batches(_columns(dataset, [combat.column], ())[0]), rows)
        new = np.flatnonzero(
            (match_labels(found.labels, combat.batches) < 0) & (found.counts >= FEWEST_ROWS_IF_NEW)
        )
        if not len(new):
            return self
        members = [np.flatnonzero(found.codes == index) for index in new]
        blocks = self._transformed(_amounts(dataset, [self.markers[i] for i in kept], ()), rows, kept, job)
        parts = [batch_moments(b.values, b.beyond & (not combat.follows_outcome), members) for b in blocks]
        shift, stretch = np.zeros((len(self.markers), len(new))), np.ones((len(self.markers), len(new)))
        reference = combat.centre[kept], combat.spread[kept], combat.adjusted[kept]
        shift[kept], stretch[kept] = batch_effects(joined(parts), *reference)
        # A spread learned apart from the outcome is less than any mixed batch has, so none is matched to it.
        stretch = np.ones_like(stretch) if combat.follows_outcome else stretch
        shift, stretch = np.hstack([combat.shift, shift]), np.hstack([combat.stretch, stretch])
        batches = (*combat.batches, *(found.labels[index] for index in new))
        return replace(self, combat=replace(combat, batches=batches, shift=shift, stretch=stretch))


def _columns(dataset: Dataset, names: Sequence[str], needed: Collection[str] | None) -> list[Column]:
    """By name. One that is absent and not needed is all missing."""
    columns = []
    for name in names:
        try:
            columns.append(dataset.column(name))
        except Refusal:
            if needed is None or name in needed:
                raise
            columns.append(_all_missing(name, dataset.rows))
    dataset.require_settled(names if needed is None else [name for name in names if name in needed])
    return columns


def _amounts(dataset: Dataset, names: Sequence[str], needed: Collection[str] | None) -> list[Column]:
    columns = _columns(dataset, names, needed)
    for index, column in enumerate(columns):
        if column.kind == "numeric":
            continue
        if column.levels and (needed is None or column.name in needed):
            raise Refusal(
                f"“{column.name}” held numbers when the model was made, but holds text such as "
                f"“{column.levels[0]}” in {dataset.name}; correct those cells."
            )
        columns[index] = _all_missing(column.name, dataset.rows)
    return columns


def _all_missing(name: str, rows: int) -> Column:
    status = np.broadcast_to(np.uint8(Status.MISSING), rows)
    return Column(name, "numeric", np.broadcast_to(np.nan, rows), status)
