"""Marks whose meaning depends on the file: stars, and text in a column of numbers."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from engine.data import cells
from engine.data.dataset import Question
from engine.data.findings import Findings
from engine.data.reading import Kind, Stars
from engine.data.table import RawTable
from engine.runtime.arrays import Mask
from engine.text.wording import counted, in_quotes, listed

STARRED = cells.STAR | cells.TWO_STARS
_STAR_LABELS: dict[Stars, str] = {
    "limit": "Read * as below and ** as above the limit",
    "extrapolated": "Read them as extrapolated numbers",
}
_MOST_TEXTS_ASKED_SINGLY = 3
_UNDETECTED = re.compile(r"undetermined|(un|not|non-?)detect(ed|able)?|noc[tq]")


def _where(table: RawTable, column: int, row: int) -> str:
    cell = in_quotes(table.grid.text(row, column))
    return f"In {table.place(row)}, the numeric column {in_quotes(table.names[column])} has {cell}"


def meaning_of_stars(table: RawTable, columns: list[int], findings: Findings) -> Stars:
    """A limit recurs from sample to sample, and an extrapolated value seldom does."""
    if findings.reading.stars or not columns:
        return findings.reading.stars or "extrapolated"
    starred = {column: np.flatnonzero(table.grid.traits(columns=column) & STARRED) for column in columns}
    count = sum(len(rows) for rows in starred.values())
    distinct = sum(len(np.unique(table.grid.numbers[column, rows])) for column, rows in starred.items())
    names = tuple(table.names[column] for column in columns)
    answers = {stars: findings.answer(label, stars=stars) for stars, label in _STAR_LABELS.items()}
    has_bioplex_marks = any(mark in table.grid.vocabulary for mark in ("OOR <", "OOR<", "OOR >", "OOR>"))
    stars: Stars = "extrapolated"
    if findings.detected.get("layout") == "bio-plex" or has_bioplex_marks:
        text = "Bio-Plex stars a value that is extrapolated, so the number is used"
        findings.offer(f"{text} ({counted(count, 'cell')}).", [answers["limit"]], names)
    elif distinct <= 0.9 * count:
        stars, text = "limit", "Starred values recur, so * is read as below and ** as above that limit"
        findings.offer(f"{text} ({counted(count, 'cell')}).", [answers["extrapolated"]], names)
    else:
        fix = "say whether a star marks a detection limit or an extrapolated value"
        refusals = tuple(f"{_where(table, column, rows[0])}; {fix}." for column, rows in starred.items())
        findings.ask(refusals[0], answers.values(), names, refusals)
        return stars
    findings.detected["stars"] = stars
    return stars


class StrayTexts:
    """Gathers the text in numeric columns, to ask once about each text however many columns have it."""

    def __init__(self, table: RawTable, findings: Findings) -> None:
        self._table, self._findings = table, findings
        self._first_rows: dict[tuple[str, ...], dict[int, int]] = defaultdict(dict)
        self._spellings: dict[str, str] = {}

    def add(self, column: int, stray: Mask) -> None:
        grid, rows = self._table.grid, np.flatnonzero(stray)
        firsts: dict[str, int] = {}
        for row in np.sort(rows[np.unique(grid.codes[column, rows], return_index=True)[1]]).tolist():
            text = grid.text(row, column)
            firsts.setdefault(self._spellings.setdefault(cells.fold(text), text), row)
        if len(firsts) > _MOST_TEXTS_ASKED_SINGLY:
            self._first_rows[tuple(firsts)][column] = int(rows[0])
        else:
            for text, row in firsts.items():
                self._first_rows[(text,)][column] = row

    def report(self) -> None:
        self._findings.questions += [self._question(texts, rows) for texts, rows in self._first_rows.items()]

    def _question(self, texts: tuple[str, ...], first_rows: dict[int, int]) -> Question:
        findings, reading = self._findings, self._findings.reading
        names = tuple(self._table.names[column] for column in first_rows)
        fix = "correct the cell, or say whether it means below the limit, above it or missing"
        refusals = tuple(f"{_where(self._table, *cell)}; {fix}." for cell in first_rows.items())
        codes = {name: (*reading.column_missing_codes.get(name, ()), *texts) for name in names}
        answers = [findings.answer("Missing", column_missing_codes=reading.column_missing_codes | codes)]
        text = refusals[0].removesuffix(".")
        if len(texts) == 1:
            below = findings.answer("Below the limit", marks=reading.marks | {texts[0]: "below"})
            answers.insert(0, replace(below, is_suggested=bool(_UNDETECTED.fullmatch(cells.fold(texts[0])))))
            answers.insert(1, findings.answer("Above the limit", marks=reading.marks | {texts[0]: "above"}))
        else:
            text += f" (as for {listed([in_quotes(other) for other in texts[1:]], 3)})"
        if len(names) > 1:
            text += f" (also in {listed(names[1:], 4)})"
        else:
            kinds: dict[str, Kind] = {names[0]: "categorical"}
            answers.append(findings.answer("The column holds categories", kinds=reading.kinds | kinds))
        return Question(f"{text}.", names, tuple(answers), refusals)
