"""A paper's tables and figures, numbered in the order in which its text points to them, and in its words."""

import re
from collections.abc import Callable
from dataclasses import replace

from engine.report.blocks.figure import Diagram, Figure
from engine.report.blocks.section import Block, Paragraph, Section, Supplement, numbered
from engine.report.blocks.table import Field, Table
from engine.results import Results
from engine.text.numbers import typeset
from engine.text.wording import capitalised, listed

Exhibit = Table | Figure
_SOFTWARE_WORDS = re.compile(r"\b(row|record|subject)(?=s?\b)", re.IGNORECASE)


class Exhibits:
    def __init__(self) -> None:
        self._main: list[Exhibit] = []
        self._printed = 0
        self.supplement: list[Exhibit] = []

    def main(self, *blocks: Exhibit | None, extra: tuple[Exhibit | None, ...] = ()) -> str:
        """The words that point to these, with a leading space. `extra` ones go into the supplement."""
        own, more = (
            [each for each in some if each is not None and _has_content(each)] for some in (blocks, extra)
        )
        self._main += [each for each in own if each not in self._main]
        self.supplement += [each for each in more if each not in self.supplement]
        names = numbered([Section("", tuple(self._main)), Supplement("", tuple(self.supplement))])
        return f" ({_in_brief([names[each] for each in (*own, *more)])})" if own or more else ""

    def extra(self, *blocks: Exhibit | None) -> str:
        return self.main(extra=blocks)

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
    """With each interval in one column, without the screen's advice, and narrow enough for an upright page."""
    fields: list[Field] = []
    for field in table.fields:
        if field.ends_interval:
            pairs = zip(fields[-1].cells, field.cells, strict=True)
            ends = ([typeset(end, field.format) for end in pair] for pair in pairs)
            fields[-1] = Field("95% CI", ["\u00a0to\u00a0".join(pair) if all(pair) else "" for pair in ends])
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
    lowered = dict(zip(*((each.name, *each.levels) for each in outcome), strict=True))
    within = re.compile(rf"(?<=[a-z] )({'|'.join(map(re.escape, sorted(lowered, key=len, reverse=True)))})\b")

    rewordings = {
        "training rows": "training data",
        f"{prose.finished[0][0].method.name}, AUC": "Model, AUC"
        if len(prose.finished) == 1
        else f"{prose.finished[0][0].method.name}, AUC",
        f"{prose.finished[0][0].method.name}: each": "Each",
        f"{prose.finished[0][0].method.name} predicts": "The model predicts",
        "; for a case-control study or another setting, set the target prevalence": "",
    }

    def person(found: re.Match[str]) -> str:
        word = "sample" if repeats and found[0].lower() != "subject" else "participant"
        return found["own"] or (capitalised(word) if found[0][0].isupper() else word)

    def voice(text: str) -> str:
        for screen, paper in rewordings.items():
            text = text.replace(screen, paper)
        text = within.sub(lambda found: lowered[found[0]], text)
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
