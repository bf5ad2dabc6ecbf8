"""What each column and level is called for a reader, and its unit."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from engine.cohort.levels import levels_of, match_labels
from engine.data.cells import fold
from engine.data.dataset import Column, Dataset, cell_text
from engine.data.preview import preview
from engine.data.read import read_dataset
from engine.data.reading import Reading
from engine.errors import Refusal
from engine.prediction.units import are_at_odds
from engine.presentation import Naming
from engine.runtime.job import Job
from engine.text.wording import quoted

_UNIT = re.compile(
    r"(.*\S)\s*[(\[]([^()\[\]]*/[^()\[\]]*|%|[kmnpµμu]?g|[kcm]?m|[mµμdf]?[lL]|mm ?Hg|[mnpµμ]M|kPa|°C|bpm|m?s|"
    r"(?:year|yr|month|week|day|hour|minute|min|second)s?)[)\]]"
)
_PLAIN_WORD = re.compile(r"([A-Z]?[a-z]{3,}|[Aa]ge|[Ss]ex|[Ll]og|[Yy]es|[Nn]o)(?![\w'’–]|-(?!up\b))")
_EPONYM = re.compile(
    r"\S+(?<!al|ic|ng|ve|ry|ur|or|se|ty|sk|ce|er|rt) "
    r"(score|index|scale|grade|stage|class|status|disease|syndrome)\b|Alzheimer"
)
_LONGEST_LABEL, _NONE = 80, Naming()
_HEADINGS = {
    "name": ("name", "variable", "column", "field"),
    "label": ("label", "description"),
    "unit": ("unit", "units"),
    "levels": ("levels", "values", "codes"),
}


def from_file(column: Column) -> Naming:
    """From its annotations, or else its heading."""
    own = column.label if 0 < len(column.label) <= _LONGEST_LABEL else column.name
    label, unit = split.groups() if (split := _UNIT.fullmatch(own)) else (own, "")
    heading = _UNIT.fullmatch(column.name) if own is not column.name else None
    return Naming(label=label, unit=column.unit or unit or (heading[2] if heading else ""))


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


@dataclass(frozen=True, eq=False)
class Names:
    """Of the columns that differ from the file's heading in anything."""

    changed: dict[str, Naming]

    def of(self, name: str) -> str:
        return self.changed.get(name, _NONE).label or name

    def unit(self, name: str) -> str:
        return self.changed.get(name, _NONE).unit

    def level(self, name: str, level: str) -> str:
        levels = self.changed.get(name, _NONE).levels
        place = match_labels([level], list(levels))[0] if levels else -1
        return level if place < 0 else list(levels.values())[place]

    def levels(self, name: str, levels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(self.level(name, each) for each in levels)

    def in_text(self, text: str) -> str:
        """Lariat's own sentences put a column's name in quotes."""
        return re.sub("“([^“”]+)”", lambda found: f"“{self.of(found[1])}”", text)


def names_for(dataset: Dataset, labels: Mapping[str, Naming], in_prose: bool = False) -> Names:
    """Two columns, or two levels of one, never share a label. In prose, a plain first word loses its capital."""
    found = {}
    for column in dataset.columns:
        own, given = from_file(column), labels.get(column.name, _NONE)
        label, levels = given.label or own.label, given.levels
        if levels:
            shown = Counter(map(fold, Names({"": given}).levels("", levels_of(column).labels)))
            levels = {
                level: cased(text, in_prose) + f" ({level})" * (shown[fold(text)] > 1)
                for level, text in levels.items()
            }
        is_labelled = label != column.name or in_prose
        found[column.name] = Naming(
            label=cased(label, in_prose) if is_labelled else label,
            unit=given.unit or own.unit,
            levels=levels,
        )
    while twins := [
        label for label, count in Counter(each.label for each in found.values()).items() if count > 1
    ]:
        for name in [name for name, each in found.items() if each.label in twins]:
            found[name] = structs.replace(found[name], label=name)
    return Names(
        {name: each for name, each in found.items() if each.label != name or each.unit or each.levels}
    )


def cased(label: str, in_prose: bool) -> str:
    """pH, IL-6 and a Gleason score stay as they are."""
    if not _PLAIN_WORD.match(label) or (in_prose and _EPONYM.match(label)):
        return label
    return (label[0].lower() if in_prose else label[0].upper()) + label[1:]


def typed_levels(text: str) -> dict[str, str]:
    """From “0 = No; 1 = Yes”, or REDCap's “0, No | 1, Yes”."""
    pairs = [
        re.split("=" if "=" in each else "[,:]", each, maxsplit=1)
        for each in re.split(r"[;|\n]|,(?=[^,=;|]+=)" if "=" in text else r"[;|\n]", text)
        if each.strip()
    ]
    if not all(len(pair) == 2 and pair[0].strip() for pair in pairs):
        raise Refusal(f"“{text}” cannot be read as labels for levels; write them as 0 = No; 1 = Yes.")
    return {level.strip(): label.strip() for level, label in pairs if label.strip()}


def require_fitting(dataset: Dataset, labels: Mapping[str, Naming], column: Column, naming: Naming) -> None:
    """For a label that was typed. A dictionary may list more levels than one file has."""
    for other in (each for each in dataset.columns if naming.label and each is not column):
        if fold(naming.label) == fold(labels.get(other.name, _NONE).label or from_file(other).label):
            raise Refusal(f"“{other.name}” is called “{naming.label}” already; choose another label.")
    known = levels_of(column).labels if naming.levels else ()
    if naming.levels and (match_labels(list(naming.levels), known) < 0).all():
        raise Refusal(f"“{column.name}” has none of these levels; it holds {quoted(known)}.")


def read_dictionary(path: Path, dataset: Dataset, job: Job) -> dict[str, Naming]:
    """From the first sheet that has a column of names and one of labels or units. Other names are passed over."""
    for sheet in preview(path, Reading(), job).sheets or (None,):
        try:
            table = read_dataset(
                path, Reading(sheet=sheet, transpose=False, layout="table", marks={"NA": "text"}), job
            )
        except Refusal:
            continue
        by_heading = {fold(column.name): column for column in table.columns}
        columns = {
            part: by_heading[word]
            for part, words in _HEADINGS.items()
            for word in words[::-1]
            if word in by_heading
        }
        if "name" in columns and len(columns) > 1:
            return _entries(columns, table.rows, dataset, path.name)
    raise Refusal(
        f"{path.name} is no dictionary; it needs a column headed “name”, and ones headed “label” and “unit”."
    )


def _entries(columns: dict[str, Column], rows: int, dataset: Dataset, source: str) -> dict[str, Naming]:
    present, found = {column.name for column in dataset.columns}, {}
    for row in range(rows):
        cells = dict.fromkeys(_HEADINGS, "") | {
            part: cell_text(column, row) for part, column in columns.items()
        }
        if (name := dataset.spelling(cells["name"])) in present:
            if are_at_odds(own := from_file(dataset.column(name)).unit, cells["unit"]):
                raise Refusal(
                    f"“{name}” is in {own} in the data, but in {cells['unit']} in {source}; correct one of them."
                )
            found[name] = Naming(
                label=cells["label"], unit=cells["unit"], levels=typed_levels(cells["levels"])
            )
    if not found:
        raise Refusal(f"None of the names in {source} is a column of {dataset.name}; check the file.")
    return found
