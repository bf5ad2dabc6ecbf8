"""A paper's tables and figures, numbered in the order in which its text points to them, and in its words."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.report.blocks.figure import Diagram, Figure
from engine.report.blocks.section import Block, Paragraph, Section, Supplement, numbered
from engine.report.blocks.table import Field, Table
from engine.results import Results
from engine.text.numbers import typeset, typeset_alike
from engine.text.wording import capitalised, listed

Exhibit = Table | Figure
_SOFTWARE_WORDS = re.compile(r"\b(row|record|subject)(?=s?\b)", re.IGNORECASE)


class Exhibits:
    def __init__(self) -> None:
        self._main: list[Exhibit] = []
        self._printed = 0
        self.supplement: list[Exhibit] = []

    def main(self, *blocks: Exhibit | None) -> str:
        """The words that point to these, with a leading space."""
        return self._placed(self._main, blocks)

    def extra(self, *blocks: Exhibit | None) -> str:
        """The same, for the supplement."""
        return self._placed(self.supplement, blocks)

    def _placed(self, among: list[Exhibit], blocks: tuple[Exhibit | None, ...]) -> str:
        own = [each for each in blocks if each is not None and _has_content(each)]
        among += [each for each in own if each not in among]
        names = numbered([Section("", tuple(self._main)), Supplement("", tuple(self.supplement))])
        return f" ({_in_brief([names[each] for each in own])})" if own else ""

    def paragraph(self, heading: str, *sentences: str) -> list[Block]:
        """Followed by the exhibits that it is the first to point to."""
        due, self._printed = self._main[self._printed :], len(self._main)
        text = " ".join(filter(None, sentences))
        return [Paragraph(text, heading), *due] if text else []


def pointing(sentence: str, where: str) -> str:
    sentence = sentence.removesuffix(".")
    return f"{sentence[:-1]}; {where[2:]}." if where and sentence.endswith(")") else f"{sentence}{where}."


def _in_brief(names: list[str]) -> str:
    """Such as “Table 2, Figures 3–5”."""
    numbers: dict[tuple[str, bool], list[str]] = {}
    for kind, number in map(str.split, names):
        numbers.setdefault((kind, "S" in number), []).append(number)
    parts = []
    for (kind, _), each in numbers.items():
        is_run = len(each) > 2 and int(each[-1].lstrip("S")) - int(each[0].lstrip("S")) == len(each) - 1
        parts.append(
            f"{kind}{'s' * (len(each) > 1)} {f'{each[0]}–{each[-1]}' if is_run else listed(each, 12)}"
        )
    return ", ".join(parts)


def for_print(table: Table) -> Table:
    """With each estimate and its interval in one column, and without the screen's advice."""
    fields: list[Field] = []
    for field in table.fields:
        if field.ends_interval:
            own, low = fields[-2:]
            numbers = np.array([own.cells, low.cells, field.cells], float)
            texts = (
                typeset_alike(numbers.ravel().tolist())
                if field.format == "number"
                else [typeset(each, field.format) for each in numbers.ravel().tolist()]
            )
            cells = [
                f"{value} ({start}\u00a0to\u00a0{end})" if start and end else value or "–"
                for value, start, end in np.reshape(texts, numbers.shape).T.tolist()
            ]
            fields[-2:] = [Field(f"{own.header} (95%\u00a0CI)", cells, "number")]
        elif field.printed:
            fields.append(field)
    return replace(table, fields=tuple(fields))


def voice_of(prose: Results, tabled: Results) -> Callable[[str], str]:
    """A paper speaks of participants, and puts no name in quotes. The user's own words stay as they are."""
    views = prose, tabled
    columns = [column for view in views for column in view.cohort.dataset.columns]
    names = {column.name for column in columns}
    texts = (text for column in columns for text in (column.name, column.unit, *column.levels[:100]))
    own = sorted(
        {text for text in texts if _SOFTWARE_WORDS.search(text) and not _SOFTWARE_WORDS.fullmatch(text)},
        key=len,
        reverse=True,
    )
    words = re.compile(
        "|".join([r"(?P<own>\[Author: [^\]]*\]", *map(re.escape, own)]) + f")|{_SOFTWARE_WORDS.pattern}",
        re.IGNORECASE,
    )
    lower, repeats = (
        {name.split()[0] for name in names if re.match(r"[a-z]{3,}( |$)", name)},
        views[0].cohort.subjects is not None,
    )

    outcome = (view.cohort.dataset.column(view.target.column) for view in (tabled, prose))
    spoken = dict(zip(*((each.name, *each.levels) for each in outcome), strict=True))
    within = re.compile(
        rf"(?:(?<=[a-z] )|(?<=[a-z] \())({'|'.join(map(re.escape, sorted(spoken, key=len, reverse=True)))})\b"
    )

    def person(found: re.Match[str]) -> str:
        word = "sample" if repeats and found[0].lower() != "subject" else "participant"
        return found["own"] or (capitalised(word) if found[0][0].isupper() else word)

    def voice(text: str) -> str:
        text = within.sub(lambda found: spoken[found[0]], text)
        text = re.sub(
            "“([^“”]+)”", lambda found: found[1] if found[1] in names else found[0], words.sub(person, text)
        )
        return re.sub(
            r"(?:^|(?<=[.\]] )(?<!al\. )(?<!\d\] ))[a-z]+\b",
            lambda found: capitalised(found[0]) if found[0] in lower else found[0],
            text,
        )

    return voice


def in_voice(block: Block, voice: Callable[[str], str]) -> Block:
    if isinstance(block, Paragraph):
        return replace(block, text=voice(block.text))
    if isinstance(block, Table):
        fields = (
            replace(
                each,
                header=voice(each.header),
                cells=list(map(voice, each.cells)) if each.header == "Decision" else each.cells,
            )
            for each in for_print(block).fields
        )
        return replace(block, title=voice(block.title), footnote=voice(block.footnote), fields=tuple(fields))
    if isinstance(block, Diagram):
        block = replace(
            block,
            labels=tuple(
                replace(each, text=voice(each.text)) if each.side == "boxed" else each
                for each in block.labels
            ),
        )
    layers = tuple(replace(each, label=voice(each.label)) if each.label else each for each in block.layers)
    return replace(block, title=voice(block.title), caption=voice(block.caption), layers=layers)


def _has_content(block: Exhibit) -> bool:
    return bool(block.layers if isinstance(block, Figure) else block.rows)
