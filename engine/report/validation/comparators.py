"""A model against the markers and scores that it is meant to beat."""

from typing import NamedTuple

import numpy as np

from engine.report.blocks.section import Paragraph, Section, with_blocks
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.report.selection.markers import alone_fields, alone_footnote, dot_plot
from engine.report.validation.held_out import estimate_fields, with_interval
from engine.results import Results
from engine.text.numbers import decimals
from engine.validation.alone import Alone
from engine.validation.measures import gain, measures_for
from engine.validation.performance import Estimate, Performance, Predictions


class Contest(NamedTuple):
    rival: Alone
    own: Estimate
    """The model's held-out score on the rows where the rival is known."""
    difference: Estimate
    chance: float


def contests(results: Results, method_id: str) -> list[Contest]:
    if (held_out := results.held_out(method_id)) is None:
        return []
    return contests_of(results.comparators, results.predictions(held_out), held_out.performance)


def contests_of(rivals: list[Alone], everyone: Predictions, performance: Performance) -> list[Contest]:
    found = []
    for rival in rivals:
        predictions = everyone.take(rival.known)
        own = performance.score if rival.known.all() else measures_for(everyone.target).score(predictions)
        difference = gain((own, predictions), (rival.score, rival.predictions), performance.chance)
        found.append(Contest(rival, own, difference, performance.chance))
    return found


def contest_table(results: Results, found: list[Contest], title: str) -> Table:
    name = wording_for(results).score_name
    fields = (
        Field("Comparator", [each.rival.name for each in found]),
        Field("Rows", [int(each.rival.known.sum()) for each in found], "count"),
        Field(f"Its {name}", [each.rival.score.value for each in found], "score"),
        Field(f"The model's {name}", [each.own.value for each in found], "score"),
        *estimate_fields("Difference", [each.difference for each in found]),
    )
    return Table(
        title,
        fields,
        "Paired, on the rows where the comparator is known. No prediction comes from a model that "
        "was fitted to its row.",
    )


def contest_sentences(results: Results, found: list[Contest]) -> list[str]:
    sentences, name = [], wording_for(results).score_name
    for rival, own, difference, chance in found:
        finding = (
            "does better than"
            if difference.low > 0
            else "does worse than"
            if difference.high < 0
            else "is not shown to beat"
        )
        where = "" if rival.known.all() else f" in the {np.count_nonzero(rival.known):,} rows that have it"
        shown = decimals(own.value) if own.value >= chance else f"no better than chance, {chance:g},"
        sentences.append(
            f"The model {finding} {rival.name} alone{where}: the {name} is {shown} "
            f"against {decimals(rival.score.value)}, "
            f"a difference of {with_interval(difference)}."
        )
    return sentences


def comparator_sections(results: Results, method_id: str) -> tuple[Section, ...]:
    rivals, found = results.comparators, contests(results, method_id)
    method = results.methods[method_id].method.name
    names = Field("Comparator", [each.name for each in rivals])
    blocks: list[Paragraph | Table] = []
    if found:
        blocks.append(contest_table(results, found, f"{method} against the comparators"))
    if rivals:
        blocks.append(
            Table(
                "Each comparator as a test", (names, *alone_fields(results, rivals)), alone_footnote(results)
            )
        )
    for absent in set(results.cohort.design.comparators) - set(names.cells):
        blocks.append(
            Paragraph(f"The rows in which {absent} is known are too few to judge it.", caution=True)
        )
    return with_blocks(Section("Comparators", (*blocks, *(dot_plot(results, each) for each in rivals))))
