"""Leaves out the wells of an assay that hold no study sample."""

import re

import numpy as np

from engine.data.findings import Findings
from engine.data.grid import Grid, Labels
from engine.data.reading import LAYOUT_NAMES
from engine.data.table import RawTable
from engine.errors import Refusal
from engine.runtime.arrays import Floats, Mask
from engine.text.wording import counted, listed

_REAGENT = re.compile(
    r"(background|blank|blk|(assay ?)?(buffer|diluent)|standard|std|cal(ibrator)?|qc|ipc|neg|ntc)"
    r"([\W_]*(\d+([\W_].*)?|[a-h]|low|mid|high))?"
    r"|(neg(ative)?|pos(itive)?|low|mid|high|plate|sample|kit|quality)[\W_]*(control|ctrl|qc).*"
    r"|control[\W_]*sample.*",
    re.I,
)
_NUMBERED_CONTROL = re.compile(r"(control|ctrl)[\W_]*\d*[\W_]*(low|mid|high)?", re.I)
_DILUTED = re.compile(r"(.*(?<![a-z])(?:standard|std|cal(?:ibrator)?))[\W_]*\d+|(.*)\b1 ?[:/] ?\d+", re.I)
_BESIDE_A_CURVE = ("B", "NC", "PC")
MOST_KIT_CONTROLS, _FEWEST_STEPS = 4, 5


def named_as_reagents(samples: Labels, numbered_controls: bool = True) -> Mask:
    """A kit has a few controls. Many named Control 1, Control 2 and so on are the study's own."""
    controls = {text for text in samples.texts if _NUMBERED_CONTROL.fullmatch(text)}
    if not numbered_controls or len(controls) > MOST_KIT_CONTROLS:
        controls = set()
    return samples.where(_REAGENT.fullmatch) | samples.among(controls)


def in_dilution_series(samples: Labels, signal: Floats) -> Mask:
    """Wells named as steps, or all alike, whose signal rises or falls in order; and the blanks beside them."""
    series = samples.renamed(
        f"{step[1] or step[2]} " if (step := _DILUTED.fullmatch(text)) else text for text in samples.texts
    )
    found = np.zeros(len(signal), bool)
    for each in np.flatnonzero(np.bincount(series.rows) >= _FEWEST_STEPS).tolist():
        wells = series.rows == each
        names, levels = samples.rows[wells], signal[wells]
        if len(steps := np.unique(names)) > 1:
            levels = np.array([levels[names == step].mean() for step in steps])
        is_ordered = abs(np.sign(np.diff(levels)).sum()) >= max(_FEWEST_STEPS - 1, 0.6 * (len(levels) - 1))
        if is_ordered and levels.max() > 5 * levels.min():
            found |= wells
    # Where most wells are diluted in steps, it is the study's samples that were titrated.
    if not 0 < found.mean() <= 0.5:
        return np.zeros_like(found)
    return found | samples.where(lambda text: text.upper() in _BESIDE_A_CURVE)


def of_sample_type(table: RawTable, findings: Findings) -> RawTable:
    """Where a column says which rows are samples, and which calibrators, blanks and the like."""
    if (column := table.find("Sample Type")) is None:
        return table
    types = table.grid.labels(column)
    others = [text for text in types.texts if text.casefold() not in ("sample", "")]
    if others and "sample" in map(str.casefold, types.texts) and not findings.reading.keep_controls:
        is_other = types.among(set(others))
        text = f"Left out {counted(int(is_other.sum()), 'row')} of the type {listed(others)}."
        findings.offer(text, [findings.answer("Keep them as rows", keep_controls=True)])
        table.grid = table.grid.take(~is_other)
    return table


def without_reagents(wells: Grid, sample: int, reagents: Mask, findings: Findings) -> Grid:
    unnamed = wells.codes[sample] == 0
    if nameless := int((unnamed & ~reagents).sum()):
        findings.notes.append(f"Left out {counted(nameless, 'reading')} with no sample name.")
    if reagents.any() and not findings.reading.keep_controls:
        names = [name for name in wells.take(reagents, [sample]).labels(0).texts if name]
        text = f"Left out {counted(len(names), 'standard, blank or control sample')}: {listed(names, 30)}."
        findings.offer(text, [findings.answer("Keep them as rows", keep_controls=True)])
        unnamed |= reagents
    if unnamed.all():
        layout = LAYOUT_NAMES[findings.detected["layout"]]
        raise Refusal(f"This {layout}, {findings.name}, has no study samples; export the unknowns too.")
    return wells.take(~unnamed)
