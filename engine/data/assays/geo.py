"""NCBI GEO: a series matrix, a curated data set in SOFT, or a series' family of samples in SOFT."""

import re
from collections import defaultdict
from itertools import compress

import numpy as np

from engine.data.block import AnnotatedBlock, table_of
from engine.data.findings import Findings
from engine.data.grid import ALL, Grid
from engine.data.table import RawTable
from engine.data.vocabulary import FIRST_TEXT
from engine.errors import Refusal

_START = re.compile(r"\^(DATABASE|SERIES|DATASET|SAMPLE) = |!(Series|Sample)_", re.I)
_KEPT = re.compile(r"!sample_(title|source_name_ch1|characteristics_ch\d|platform_id)")
# The colon of a time or of a web address names nothing.
_NAMED = re.compile(r"(.+?): (.*)|([^:]*[^\W\d][^:]*?):(?!//|(?<=\d:)\d\d\b)(.*)")

_Facts = dict[str, dict[str, str]]
"""By heading, each sample's text."""


def matches(grid: Grid) -> bool:
    return bool(_START.match(grid.text(0, 0)))


def read(grid: Grid, findings: Findings) -> RawTable:
    is_keyword = grid.labels(0).where(lambda text: text.startswith(("!", "^")))
    is_keyword &= grid.codes[0] >= FIRST_TEXT
    lines = {row: _with_lower_key(grid.text(row, 0)) for row in np.flatnonzero(is_keyword).tolist()}
    ends = [*lines, grid.height][1:]
    tables = {
        row: grid.take(slice(row + 1, end))
        for (row, text), end in zip(lines.items(), ends, strict=True)
        if re.fullmatch(r"!(series_matrix|dataset|sample)_table_begin", text) and end > row + 2
    }
    if not tables:
        raise Refusal(
            f"{findings.name} describes its samples but holds no measurements; open the series' supplementary table."
        )
    facts, owners = _facts(grid, lines)
    if lines[next(iter(tables))] == "!sample_table_begin":
        samples, values, of_markers = _of_samples({owners[row]: table for row, table in tables.items()})
    else:
        samples, values, of_markers = _of_matrix(next(iter(tables.values())))
    varying = {name: texts for name, texts in facts.items() if len({texts.get(each) for each in samples}) > 1}
    about = Grid.blank(1 + len(varying), len(samples), grid.vocabulary)
    about.put(0, ALL, samples)
    for column, texts in enumerate(varying.values(), 1):
        about.put(column, ALL, [texts.get(each, "") for each in samples])
    table = table_of(AnnotatedBlock(values, about, ["Sample", *varying], of_markers, "sample"), findings)
    table.row_names = samples
    table.kinds |= {"Sample": "identifier", "title": "text"}
    return table


def _with_lower_key(line: str) -> str:
    key, equals, text = line.partition(" = ")
    return key.lower() + equals + text


def _facts(grid: Grid, lines: dict[int, str]) -> tuple[_Facts, dict[int, str]]:
    """What is said of the samples; and for each line, the sample under which it stands."""
    facts: _Facts = defaultdict(dict)
    accessions = next((grid.row(row)[1:] for row in lines if lines[row] == "!sample_geo_accession"), [])
    owners, sample, subset = {}, "", {}
    for row, line in lines.items():
        key, _, text = line.partition(" = ")
        sample = owners[row] = text if key == "^sample" else sample
        if match := _KEPT.fullmatch(key):
            for its, cell in [(sample, text)] if text else zip(accessions, grid.row(row)[1:], strict=True):
                if "characteristics" in key and (named := _NAMED.fullmatch(cell)):
                    facts[(named[1] or named[3]).strip()].setdefault(its, named[2] or named[4] or "")
                elif cell:
                    facts[match[1].removesuffix("_ch1")].setdefault(its, cell)
        elif key.startswith("!subset_"):
            subset[key.removeprefix("!subset_")] = text
            if subset.keys() >= {"type", "description", "sample_id"}:
                facts[subset["type"]] |= dict.fromkeys(subset["sample_id"].split(","), subset["description"])
                subset = {}
    return facts, owners


def _of_matrix(table: Grid) -> tuple[list[str], Grid, dict[str, list[str]]]:
    names, turned = table.row(0), table.take(slice(1, None)).transposed()
    is_sample = np.array([name.startswith("GSM") for name in names])
    if not is_sample.any():
        is_sample = np.array([bool(name) and at > 0 for at, name in enumerate(names)])
    of_markers = {name: turned.row(at) for at, name in enumerate(names[:5]) if name and not is_sample[at]}
    return list(compress(names, is_sample)), turned.take(is_sample), of_markers


def _of_samples(tables: dict[str, Grid]) -> tuple[list[str], Grid, dict[str, list[str]]]:
    """Each sample has a table of its own, with its probes in any order."""
    probes: dict[str, int] = {}
    places = []
    for table in tables.values():
        ids = table.take(slice(1, None)).labels(0)
        places.append(np.array([probes.setdefault(text, len(probes)) for text in ids.texts])[ids.rows])
    values = Grid.blank(len(probes), len(tables), next(iter(tables.values())).vocabulary)
    for row, (table, columns) in enumerate(zip(tables.values(), places, strict=True)):
        at = table.row(0).index("VALUE") if "VALUE" in table.row(0) else 1
        values.numbers[columns, row], values.codes[columns, row] = table.numbers[at, 1:], table.codes[at, 1:]
    return list(tables), values, {"ID_REF": list(probes)}
