"""Finds the block of measurements in a grid whose markers are annotated as well as its samples."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from engine.data.block import AnnotatedBlock, sample_first
from engine.data.cells import BLANK, NUMBER, VALUE
from engine.data.findings import Findings
from engine.data.grid import ALL, Grid
from engine.data.orientation import names_a_marker
from engine.data.table import heading_key
from engine.data.vocabulary import mostly_words, plain_words
from engine.runtime.arrays import Mask
from engine.text.wording import counted, listed

_ROWS, _COLUMNS, _SAMPLE = 400, 400, 200
_OF_A_SAMPLE = re.compile(
    r"(parent|client)?(sample|subject|patient)s?(name|id|identifier|number)?|clientid.*"
)
# Numbers that describe a marker.
_OF_A_MARKER = re.compile(
    r"(entrez|ncbi|comp|chem|gene|lib|pubchem).*id|entrez.*|pubchem|chemspider|(row|average|monoisotopic|exact)?(mass|mz)"
    r"|(row|average)?(rt|ri|retention(time|index)).*|chr(om(osome)?)?|start|end|(gene|sequence)?length|score|.*sortorder"
)
# Of several measures of each sample, the best first.
_MEASURES = ("LFQ intensity ", "Reporter intensity corrected ", "Reporter intensity ", "iBAQ ", "Intensity ")
_DECOYS = ("reverse", "potentialcontaminant", "contaminant", "onlyidentifiedbysite")


def is_of_markers(heading: str) -> bool:
    return names_a_marker(heading) or bool(_OF_A_MARKER.fullmatch(heading_key(heading)))


def corner_of(grid: Grid) -> tuple[int, int, int] | None:
    """Where the top left is empty: the first annotated row, the header row, and the column of their labels."""
    head = grid.take(slice(_ROWS), slice(_COLUMNS))
    filled = head.codes != 0
    starts = filled.argmax(axis=0)
    share = (filled.sum(axis=0) - 1) / np.maximum(head.width - starts - 1, 1)
    for first in np.flatnonzero((starts > 0) & (starts < head.width - 3) & (share >= 0.8)).tolist():
        edge = int(starts[first])
        header = next((row for row in range(first, head.height) if starts[row] < edge), head.height)
        if header >= head.height - 1 or (starts[first:header] != edge).any():
            continue
        traits = head.traits(slice(header + 1, None))
        is_measured = ((traits & VALUE) != 0).sum(axis=1) > plain_words(traits).sum(axis=1)
        left = head.codes[:edge, header:]
        # Headings stand over filled columns and do not recur in them, as a flag on some samples would.
        is_heading = (left[:, 0] != 0) & ((left[:, 1:] != left[:, :1]) | (left[:, 1:] == 0)).all(axis=1)
        has_headings = is_heading.mean() > 0.5 and (left[is_heading, 1:] != 0).mean(axis=1).max() > 0.5
        if has_headings and is_measured[edge + 1 :].mean() > 0.8 and not is_measured[edge]:
            return first, header, edge
    return None


def has_samples_in_columns(grid: Grid, header: int, edge: int) -> bool:
    """Of a grid that begins with its corner."""
    above, left = [grid.text(row, edge) for row in range(header)], grid.row(header, slice(edge + 1))
    return _names_samples(above) or (any(map(names_a_marker, left)) and not _names_samples(left))


def _names_samples(headings: list[str]) -> bool:
    return any(_OF_A_SAMPLE.fullmatch(heading_key(text)) for text in headings)


def block_at_corner(grid: Grid, header: int, edge: int, is_transposed: bool) -> AnnotatedBlock:
    """Of a grid that begins with its corner, which looks the same either way round."""
    # A cell on both edges has the heading of its row and then that of its column, as in “Group HMDB”.
    of_row, _, of_column = grid.text(header, edge).rpartition(" ")
    above = [*(grid.text(row, edge) for row in range(header)), of_row.strip() or "Group"]
    left = [*grid.row(header, slice(edge)), of_column]
    if is_transposed:
        grid, header, edge, above, left = grid.transposed(), edge, header, left, above
    markers, samples = slice(edge + 1, None), slice(header + 1, None)
    of_markers = {
        name: grid.row(row, markers) for row, name in enumerate(above) if grid.codes[markers, row].any()
    }
    values, about = grid.take(samples, markers), grid.take(samples, slice(edge + 1))
    return sample_first(AnnotatedBlock(values, about, left, of_markers, "column" if is_transposed else "row"))


def block_of_columns(grid: Grid, findings: Findings) -> AnnotatedBlock | None:
    """Of a table with markers in rows, under its header. None where only its first column describes them."""
    names = grid.row(0)
    of_one_measure = _of_one_measure(names, findings)
    is_sample, names = of_one_measure or (_is_sample(grid, names), names)
    if is_sample[1:].all() or not is_sample.any():
        return None
    body = _without_decoys(grid.take(slice(1, None)), names, findings)
    values = body.transposed().take(is_sample)
    # A row of words, such as each sample's group, describes the samples.
    is_text = mostly_words(values.traits(slice(_SAMPLE)))
    about = Grid.blank(1 + int(is_text.sum()), values.height, grid.vocabulary)
    about.put(0, ALL, list(compress(names, is_sample)))
    about.numbers[1:], about.codes[1:] = values.numbers[is_text], values.codes[is_text]
    titles = body.take(is_text, ~is_sample)
    headings = ["Sample", *(" ".join(filter(None, titles.row(row))) for row in range(titles.height))]
    described = body.transposed().take(columns=~is_text)
    of_markers = {names[at] or "Name": described.row(at) for at in np.flatnonzero(~is_sample).tolist()}
    values = values.take(columns=~is_text)
    if of_one_measure:
        values = _with_zeros_undetected(values, findings)
    return AnnotatedBlock(values, about, headings, of_markers, "column")


def _is_sample(grid: Grid, names: list[str]) -> Mask:
    """Not a column of words, one that lies outside such a column, or one that is named for a marker's property."""
    traits = grid.traits(slice(1, _SAMPLE))
    words = mostly_words(traits)
    is_sample, (places,) = ~words & (traits != BLANK).any(axis=1), np.nonzero(words)
    is_sample[0] = False
    bounds = np.concatenate([[0], places, [len(names)]])
    widest = np.diff(bounds).argmax()
    is_sample[: bounds[widest]], is_sample[bounds[widest + 1] :] = False, False
    return is_sample & np.array([not _OF_A_MARKER.fullmatch(heading_key(name)) for name in names])


def _of_one_measure(names: list[str], findings: Findings) -> tuple[Mask, list[str]] | None:
    """MaxQuant heads each sample's columns with the name of a measure."""
    for measure in _MEASURES:
        # R and other tools put dots or underscores for the spaces.
        start = re.compile("^" + measure.replace(" ", "[ ._]") + "(?!peptides$)")
        is_sample = np.array([bool(start.match(name)) for name in names])
        if is_sample.sum() > 1:
            findings.notes.append(f"Each sample's “{measure.strip()}” is used.")
            return is_sample, [start.sub("", name) for name in names]
    return None


def _without_decoys(body: Grid, names: list[str], findings: Findings) -> Grid:
    flags = [at for at, name in enumerate(names) if heading_key(name) in _DECOYS]
    is_decoy = np.zeros(body.height, bool)
    for labels in map(body.labels, flags):
        is_decoy |= labels.among({"+"})
    if is_decoy.any():
        count = counted(int(is_decoy.sum()), "protein")
        findings.notes.append(f"Left out {count} marked as {listed([names[at] for at in flags])}.")
    return body.take(~is_decoy)


def _with_zeros_undetected(values: Grid, findings: Findings) -> Grid:
    is_zero = (values.numbers == 0) & ((values.traits() & NUMBER) != 0)
    if not is_zero.any():
        return values
    findings.notes.append(
        f"An intensity of 0 means not detected, so is below the limit ({counted(int(is_zero.sum()), 'cell')})."
    )
    codes = np.where(is_zero, np.int32(values.vocabulary["<LOD"]), values.codes)
    return replace(values, numbers=np.where(is_zero, np.nan, values.numbers), codes=codes)
