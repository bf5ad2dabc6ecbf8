"""All that was learned from the training rows, as plain data, and its use on any rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import msgspec
import numpy as np

from engine.cohort.blocks import ColumnBlock, read_blocks
from engine.cohort.levels import as_batches
from engine.data.dataset import Column, Dataset, Status
from engine.errors import Refusal
from engine.preprocess.bending import Bending, beyond_knot
from engine.preprocess.categories import places_among
from engine.preprocess.combat import FEWEST_ROWS_IF_NEW, Combat, batches_in
from engine.preprocess.fences import Fences
from engine.preprocess.filling import Filling
from engine.preprocess.limits import Limits
from engine.preprocess.logarithm import Logarithm
from engine.preprocess.step import Learned, Step
from engine.runtime.arrays import Floats, Indices, Mask
from engine.runtime.job import Job
from engine.text.wording import counted, quoted

Needed = Collection[str] | None


class Term(msgspec.Struct, frozen=True, gc=False):
    """One column of the prepared matrix."""

    name: str
    column: str
    per: str
    """What one unit of it is, in plain words."""
    forced: bool
    is_bend: bool = False
    """Then it is how far the term before it lies above its knot."""


@dataclass(frozen=True, eq=False)
class Gold:
    markers: Indices
    columns: tuple[str, ...]
    limits: Limits
    """A gold standard is another assay, with limits of its own."""


@dataclass(frozen=True, eq=False)
class Preprocessor(Learned):
    forced: tuple[str, ...]
    """The always-included columns, dropped ones too."""
    gold: Gold | None
    terms: tuple[Term, ...] = ()
    category_terms: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    """The place in `terms` of each category's first indicator."""

    @property
    def logarithm(self) -> Logarithm:
        return self.step(Logarithm)

    @property
    def fences(self) -> Fences:
        return self.step(Fences)

    @property
    def combat(self) -> Combat | None:
        return self._by_kind.get(Combat)

    @property
    def knots(self) -> Floats:
        bending = self._by_kind.get(Bending)
        return np.full(len(self.markers), np.nan) if bending is None else bending.knot

    @property
    def has_bends(self) -> bool:
        return not np.isnan(self.knots).all()

    @property
    def drawn(self) -> list[str]:
        return self.step(Filling).drawn_columns(self)

    @property
    def pools_draws(self) -> bool:
        return self.step(Filling).pools_draws(self)

    def apply(self, dataset: Dataset, rows: Indices, needed: Needed = None, job: Job | None = None) -> Floats:
        """Rows by terms, unscaled. Where `needed` names the columns that matter, the others may be absent."""
        kept = np.flatnonzero(self.marker_terms >= 0)
        prepared, places = np.zeros((len(self.terms), len(rows))), self.marker_terms[kept]
        gaps = np.zeros(prepared.shape, bool) if self.imputer or self.has_bends else None
        for block in self._through(self.steps, dataset, rows, kept, needed, job, gaps):
            prepared[places[block.span]] = block.values
        for category, first in zip(self.categories, self.category_terms, strict=True):
            if job is not None:
                job.check()
            if category.kept:
                indicators = category.apply(_columns(dataset, [category.name], needed)[0], rows)
                prepared[first : first + len(indicators)] = indicators
        if gaps is not None:
            self._estimate_and_bend(prepared, gaps, kept[~np.isnan(self.knots[kept])], job)
        return prepared.T

    def _estimate_and_bend(self, prepared: Floats, gaps: Mask, bent: Indices, job: Job | None) -> None:
        places, lines = self.marker_terms[bent], np.full(len(prepared), -1)
        doubt, lines[places] = gaps[places].astype(float), range(len(bent))
        for found in self.imputer.estimates(prepared, self.marker_terms, gaps, job) if self.imputer else ():
            prepared[found.terms, found.rows] = found.values
            bends = lines[found.terms] >= 0
            doubt[lines[found.terms[bends]], found.rows[bends]] = found.doubt[bends]
        if len(bent):
            distance = prepared[places] - self.knots[bent, None]
            prepared[places + 1] = beyond_knot(distance, self.step(Bending).reach[bent, None], doubt)

    def values_after(
        self, steps: Sequence[Step], dataset: Dataset, rows: Indices, markers: Indices
    ) -> Floats:
        """A line per marker, after some of the steps."""
        return np.concatenate([block.values for block in self._through(steps, dataset, rows, markers)])

    def _through(
        self,
        steps: Sequence[Step],
        dataset: Dataset,
        rows: Indices,
        markers: Indices,
        needed: Needed = None,
        job: Job | None = None,
        gaps: Mask | None = None,
    ) -> Iterator[ColumnBlock]:
        """`gaps` is marked, by term, where a cell was missing."""
        columns = _amounts(dataset, [self.markers[index] for index in markers], needed)
        batches = self._batches_of(dataset, rows)
        factors = self.dilution.factors(dataset, rows) if self.dilution else None
        for block in read_blocks(columns, rows, job):
            if self.dilution and factors is not None:
                self.dilution.apply(block, markers[block.span], factors)
            if gaps is not None:
                gaps[self.marker_terms[markers[block.span]]] = block.missing
            for step in steps:
                step.apply(block, markers[block.span], batches)
            yield block

    def _batches_of(self, dataset: Dataset, rows: Indices) -> Indices:
        """Each row's place among the correction's batches, by its label, or -1."""
        if self.combat is None:
            return np.full(len(rows), -1)
        return places_among(batch_column(self.combat, dataset), rows, self.combat.batches)

    def apply_gold(self, dataset: Dataset, rows: Indices) -> Floats | None:
        """Shaped like `apply`'s matrix: gold standards on their marker's scale, and NaN elsewhere."""
        if self.gold is None:
            return None
        prepared = np.full((len(self.terms), len(rows)), np.nan)
        assays = self._through((), dataset, rows, self.gold.markers, ())
        standards = read_blocks(_amounts(dataset, self.gold.columns, ()), rows)
        for assay, standard in zip(assays, standards, strict=True):
            markers = self.gold.markers[standard.span]
            self.gold.limits.apply(standard, standard.span, None)
            # Beside a filled value, the difference would pass for measurement error.
            gaps = np.isnan(standard.values) | assay.missing
            for step in self.steps[1:]:
                step.apply(standard, markers, None)
            prepared[self.marker_terms[markers]] = np.where(gaps, np.nan, standard.values)
        return prepared.T

    def warnings_for(self, dataset: Dataset, rows: Indices) -> tuple[str, ...]:
        """What `apply` meets in these rows that the training rows did not prepare it for."""
        warnings, combat = list(self.unseen_levels(dataset, rows)), self.combat
        unadjusted = int((self._batches_of(dataset, rows) < 0).sum())
        if combat is not None and combat.adjusted.any() and unadjusted:
            warnings.append(
                f"Not corrected for batch: {counted(unadjusted, 'row')} with no “{combat.column}”, "
                "or with one that the model has not learned."
            )
        return tuple(warnings)

    def unseen_levels(self, dataset: Dataset, rows: Indices) -> Iterator[str]:
        for category in self.categories:
            if category.kept and (unseen := category.unseen(_columns(dataset, [category.name], ())[0], rows)):
                yield (
                    f"“{category.name}” has values that the model never saw ({quoted(unseen)}); "
                    f"they count as missing and become “{category.fill}”."
                )

    def aligned_to(self, dataset: Dataset, job: Job | None = None) -> "Preprocessor":
        """With a correction for each of the dataset's new batches that is large enough, from its own rows."""
        combat, rows, kept = self.combat, np.arange(dataset.rows), np.flatnonzero(self.marker_terms >= 0)
        if combat is None:
            return self
        new = batches_in(batch_column(combat, dataset), rows, FEWEST_ROWS_IF_NEW, known=combat.batches)
        if not new.labels:
            return self
        blocks = self._through(self.before(combat), dataset, rows, kept, (), job)
        aligned = combat.including(new, blocks, kept)
        return replace(self, steps=tuple(aligned if step is combat else step for step in self.steps))


def batch_column(combat: Combat, dataset: Dataset) -> Column:
    return as_batches(_columns(dataset, [combat.column], ())[0])


def _columns(dataset: Dataset, names: Sequence[str], needed: Needed) -> list[Column]:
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


def _amounts(dataset: Dataset, names: Sequence[str], needed: Needed) -> list[Column]:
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
