"""Olink NPX and quantified exports, wide and long."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.data.assays.controls import named_as_reagents, without_reagents
from engine.data.cells import fold
from engine.data.findings import Findings
from engine.data.grid import Grid, Labels
from engine.data.pivot import spread, table_of_wells
from engine.data.table import RawTable, below_header, header_with, heading_key

_VALUES = ("NPX", "Quantified_value", "Quantified")
_LIMITS = ("LOD", "Plate LOD", "Max LOD")
_HEADINGS = re.compile(r"panel(version)?|assay|uniprot(id)?|olinkid|units?|gene(id|name)?|sampleid")
_FOOTER = re.compile(
    r"(plate|max)?lod|missing(data)?freq.*|normali[sz]ation|[lu]loq|assaywarning|lowestquant.*"
)
_CONTROL_ASSAY = re.compile(r"(inc|det|ext|amp)\w* (ctrl|control)|qc deviation", re.I)
_WARNING = re.compile("warn|fail", re.I)
_TECHNICAL = re.compile(
    r"index|olinkid|uniprot|assay.*|missingfreq|panel.*|.*lod.*|.*npx.*|normali[sz]ation|sampletype|wellid|block"
    r"|count|unit|[lu]loq|.*lql|quantified.*|qc.*|.*qc|.*version|.*cv|dataanalysisrefid|ct|product|software.*"
)


def _wide_headings(grid: Grid) -> dict[str, int]:
    firsts = {fold(grid.text(row, 0)): row for row in reversed(range(min(grid.height, 20)))}
    return {name: row for name, row in firsts.items() if _HEADINGS.fullmatch(name)}


def matches_wide(grid: Grid) -> bool:
    headings = _wide_headings(grid)
    return "assay" in headings and ("olinkid" in headings or {"panel", "uniprotid"} <= headings.keys())


def read_wide(grid: Grid, findings: Findings) -> RawTable:
    headings = _wide_headings(grid)
    top = max(headings.values())
    assays, panels = grid.row(headings["assay"]), grid.row(headings.get("panel", top))
    body = grid.take(slice(top + 1, None))
    in_footer = body.labels(0).where(lambda text: _FOOTER.fullmatch(fold(text)))
    footer, body = body.take(in_footer), body.take(~in_footer & body.codes[1:].any(axis=0))
    body = without_reagents(body, 0, named_as_reagents(body.labels(0), numbered_controls=False), findings)
    kept = [at for at in range(1, grid.width) if assays[at] and not _CONTROL_ASSAY.match(assays[at])]
    names = _told_apart([assays[column] for column in kept], [panels[column] for column in kept])
    table = table_of_wells(["Sample ID", *names], body.take(columns=[0, *kept]))
    titles = " ".join(grid.text(row, 0) for row in range(min(headings.values())))
    has_units = "unit" in headings or "units" in headings
    is_npx = not has_units and not re.search(r"\b(quantified|ct data)", titles, re.I)
    plates = [column for column in kept if fold(assays[column]).startswith("plate")]
    warned = np.zeros(body.height, bool)
    for column, name in zip(kept, table.names[1:], strict=True):
        if column in plates:
            table.kinds[name] = "categorical"
        elif fold(assays[column]).startswith("qc"):
            # As text, a quality flag is shown but is no predictor.
            table.kinds[name] = "text"
            warned |= body.labels(column).where(_WARNING.search)
        elif is_npx:
            plate = next((plate for plate in plates if panels[plate] == panels[column]), None)
            table.kinds[name] = "numeric"
            table.under_lod[name] = int((body.numbers[column] < _lods(footer, body, column, plate)).sum())
    _report(table, body.take(warned, [0]), findings)
    return table


def _lods(footer: Grid, body: Grid, column: int, plate: int | None) -> np.ndarray:
    """Each sample's limit: its own plate's where the footer has a row for each plate."""
    lods = np.full(body.height, np.nan)
    for row in range(footer.height):
        if fold(footer.text(row, 0)).endswith("lod"):
            samples = np.isnan(lods)
            if plate is not None and footer.codes[plate, row]:
                samples = body.labels(plate).among({footer.text(row, plate)})
            lods[samples] = footer.numbers[column, row]
    return lods


def _long_header(grid: Grid) -> int | None:
    return header_with(grid, ["Assay"], ["SampleID"], _VALUES)


def matches_long(grid: Grid) -> bool:
    return _long_header(grid) is not None


def read_long(grid: Grid, findings: Findings) -> RawTable:
    long = below_header(grid, _long_header(grid) or 0)
    sample, assay, value = (long.find(*names) or 0 for names in (["SampleID"], ["Assay"], _VALUES))
    is_control = long.where(lambda text: fold(text) not in ("assay", ""), "AssayType")
    long.grid = long.grid.take(~(is_control | long.where(_CONTROL_ASSAY.match, "Assay")))
    reagents = long.where(lambda text: fold(text) not in ("sample", ""), "SampleType")
    if long.find("SampleType") is None or reagents.all():
        reagents = named_as_reagents(long.grid.labels(sample), numbered_controls=False)
    wells = long.grid = without_reagents(long.grid, sample, reagents, findings)
    markers = _markers(long, assay)
    technical = [_TECHNICAL.fullmatch(heading_key(name)) for name in long.names]
    others = [at for at, name in enumerate(long.names) if name and not technical[at] and at != sample]
    table = spread(long, sample, markers, value, others, findings)
    table.kinds |= {name: "categorical" for name in table.names if heading_key(name) == "plateid"}
    if value == long.find("NPX"):
        under = wells.numbers[value] < long.numbers(*_LIMITS)
        counts = np.bincount(markers.rows[under], minlength=len(markers.texts)).tolist()
        table.under_lod = dict(zip(markers.texts, counts, strict=True))
    _report(table, wells.take(long.where(_WARNING.search, "QC_Warning", "SampleQC"), [sample]), findings)
    return table


def _markers(long: RawTable, assay: int) -> Labels:
    """A protein that is on two panels is two markers."""
    columns = [column for column in (assay, long.find("Panel"), long.find("OlinkID")) if column is not None]
    labels = [long.grid.labels(column) for column in columns]
    keys = np.ravel_multi_index([part.rows for part in labels], [len(part.texts) for part in labels])
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    names, *qualifiers = ([part.texts[index] for index in part.rows[firsts]] for part in labels)
    for qualifier in qualifiers:
        names = _told_apart(names, qualifier)
    return Labels(inverse, names).renamed(names)


def _told_apart(names: Sequence[str], panels: Sequence[str]) -> list[str]:
    counts = Counter(names)
    pairs = zip(names, panels, strict=True)
    return [f"{name} ({panel})" if name and panel and counts[name] > 1 else name for name, panel in pairs]


def _report(table: RawTable, warned: Grid, findings: Findings) -> None:
    if table.under_lod:
        under = sum(table.under_lod.values())
        kept = f" Values under the LOD ({under:,}) were kept, as Olink advises." if under else ""
        findings.notes.append(f"NPX is already log2.{kept}")
    findings.note_any("Kept, though Olink's quality control flags them: {}.", warned.labels(0).texts, 30)
