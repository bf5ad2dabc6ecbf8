"""A block of measurements with annotations on its edges, to a table with a row for each sample."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from engine.data import limits
from engine.data.cells import fold
from engine.data.findings import Findings
from engine.data.grid import Grid
from engine.data.kinds import names_an_identifier
from engine.data.table import RawTable, distinct_names, heading_key
from engine.text.wording import listed

# Headings of the markers' annotations, the best first.
_NAMES = (
    "biochemical|chemicalname|target|genenames?|genes?|(hugo|gene|entrezgene)symbol|identifier|symbol",
    "(metabolite|compound|protein|analyte|marker|biomarker)?names?|metabolite|compound|analyte",
)
_LABELS = ("targetfullname|proteinnames?|genetitle|description|fullname",)
_UNITS = ("units?",)
# They describe the measuring, and are shown but are no predictors.
_TECHNICAL = re.compile(
    r".*normscale.*|anmlfraction.*|rowcheck|subarray|slideid|plateposition|scannerid|percentdilution|samplevolume"
    r"|(sample)?amount.*|volumeextracted.*|wellposition|injectionnumber|runnumber"
)


@dataclass(frozen=True, eq=False)
class AnnotatedBlock:
    values: Grid
    """A row for each sample, and a column for each marker."""
    of_samples: Grid
    sample_headings: list[str]
    """One for each column of `of_samples`."""
    of_markers: dict[str, list[str]]
    """By heading, a text for each marker."""
    word: str = "row"
    """What holds a sample in the file."""


def table_of(block: AnnotatedBlock, findings: Findings) -> RawTable:
    values, about = block.values, block.of_samples
    limits.check_shape(
        f"{findings.name}, with a row for each sample,", values.height, values.width + about.width
    )
    markers, labels = _marker_names(block.of_markers)
    used = np.flatnonzero(about.codes.any(axis=1))
    headings, about = [block.sample_headings[at] for at in used], about.take(columns=used)
    names = distinct_names([*headings, *markers])
    numbers, codes = np.vstack([about.numbers, values.numbers]), np.vstack([about.codes, values.codes])
    grid = replace(values, numbers=numbers, codes=codes, column_numbers=np.arange(len(names)) + 1)
    table, own = RawTable(names, grid, block.word), names[len(headings) :]
    table.labels = {name: label for name, label in zip(own, labels, strict=True) if label}
    table.units = dict(zip(own, _annotation(block.of_markers, _UNITS) or (), strict=False))
    mark_technical(table)
    if len(block.of_markers) > 1:
        findings.notes.append(f"Read as describing the markers: {listed(list(block.of_markers), 8)}.")
    return table


def mark_technical(table: RawTable) -> None:
    table.kinds |= {name: "text" for name in table.names[:100] if _TECHNICAL.fullmatch(heading_key(name))}


def sample_first(block: AnnotatedBlock) -> AnnotatedBlock:
    """With the samples' names as the first annotation, and without any that repeats them."""
    about, headings = block.of_samples, block.sample_headings
    is_id = [len(np.unique(about.labels(at).rows)) == about.height for at in range(about.width)]
    named = (at for at in range(about.width) if is_id[at] and names_an_identifier(headings[at]))
    first = next(named, is_id.index(True) if any(is_id) else 0)
    has_names = is_id[first] and about.labels(first).texts[0][:1].isalpha()
    same = (about.codes == about.codes[first]).all(axis=1) & has_names
    order = [first, *(at for at in range(about.width) if at != first and not same[at])]
    headings = [headings[at] for at in order]
    return replace(block, of_samples=about.take(columns=order), sample_headings=headings)


def _annotation(annotations: dict[str, list[str]], patterns: tuple[str, ...]) -> list[str] | None:
    matching = (
        texts for p in patterns for name, texts in annotations.items() if re.fullmatch(p, heading_key(name))
    )
    return next(filter(any, matching), None)


def _marker_names(annotations: dict[str, list[str]]) -> tuple[list[str], list[str]]:
    """Names and labels. A readable name serves where there is one, with the marker's ID if it repeats."""
    lines = list(annotations.values())
    distinct = [texts for texts in lines if all(texts) and len(set(texts)) == len(texts)]
    ids = next((texts for texts in distinct if not texts[0].isdecimal()), (distinct or lines)[0])
    leading = [text.partition(";")[0] for text in ids]
    if len(set(leading)) == len(ids):
        ids = leading
    readable = _annotation(annotations, _NAMES) or ids
    counts, longer = Counter(map(fold, readable)), _annotation(annotations, _LABELS) or [""] * len(ids)
    names = [
        name if name and (counts[fold(name)] == 1 or name == id) else f"{name} ({id})" if name else id
        for name, id in zip(readable, ids, strict=True)
    ]
    labels = [
        label if id in name else f"{label} ({id})" if label else id
        for name, id, label in zip(names, ids, longer, strict=True)
    ]
    return names, labels
