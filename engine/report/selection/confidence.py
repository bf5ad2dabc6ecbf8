"""How sure the data are of each marker."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.methods.confidence import SET_CONFIDENCE
from engine.methods.evidence import Confidence
from engine.report.blocks.figure import Axis, Bars, Figure
from engine.report.blocks.section import Block, Paragraph
from engine.report.blocks.table import Field, Table
from engine.results import Results
from engine.runtime.arrays import Indices
from engine.text.numbers import percent
from engine.text.wording import counted, listed, lowered

_BARS, _MOST_LISTED, _MOST_NAMED = 12, 1000, 12
_MEANING = "The chance that the marker says something about the outcome that the other predictors do not."


class ConfidenceWords(NamedTuple):
    title: str
    axis: str
    confirmed: str
    others: str
    caption: str
    """With {} for how many markers are drawn."""


ON_SCREEN = ConfidenceWords(
    "Confidence in each marker",
    "Confidence that it matters (%)",
    "Confirmed",
    "Not confirmed",
    f"The {{}} with the highest confidence (posterior inclusion probability): {lowered(_MEANING)}",
)
# The screen's words would claim too much there.
IN_A_PAPER = ConfidenceWords(
    "Inclusion probabilities",
    "Posterior inclusion probability (%)",
    "Met the Bayesian criterion",
    "Did not meet the Bayesian criterion",
    "The most probable predictors.",
)


def while_sampling(confidence: Confidence) -> ConfidenceWords:
    return ON_SCREEN._replace(
        title=f"Confidence after {confidence.sweeps:,} sweeps", confirmed="Confirmed so far"
    )


def confidence_field(confidence: Confidence, results: Results, terms: Indices) -> Field:
    shares = np.where(results.sample.forced[terms], np.nan, confidence.probabilities[terms])
    # No sampler can tell 99.9% from certainty.
    return Field("Confidence", [*np.minimum(shares, 0.999), None], "percent", _MEANING)


def standing(confidence: Confidence, results: Results, terms: Indices) -> list[str]:
    """Of each term's marker, in a few words."""
    words = dict.fromkeys(results.columns(confidence.confirmed), "Confirmed")
    for names in map(results.columns, confidence.interchangeable):
        for name in names:
            words.setdefault(name, f"Or {_either([other for other in names if other != name], 3)}")
    return [words.get(name, "") for name in results.columns(terms)]


def confirmed_sentences(results: Results) -> list[str]:
    if (confidence := results.confidence) is None or not results.candidates:
        return []
    names, rate = results.columns(confidence.confirmed), percent(confidence.rate)
    beyond = f" beyond {listed(results.always_included)}" if results.always_included else ""
    sentences = [f"No single marker is confirmed to matter{beyond}, at a false discovery rate of {rate}."]
    if names:
        count = counted(len(names), "marker is", "markers are")
        sentences = [
            f"{count} confirmed to matter{beyond}, at a false discovery rate of {rate}: {listed(names, _MOST_NAMED)}."
        ]
    if sets := [_either(results.columns(each), 10) for each in confidence.interchangeable[:3]]:
        sentences.append(
            "Where markers can stand in for one another, the data say only that one of them matters: "
            f"{'; '.join(sets)}."
        )
    return sentences


def confidence_blocks(results: Results) -> tuple[Block, ...]:
    if (confidence := results.confidence) is None or not results.candidates:
        return ()
    figure = confidence_figure(results, confidence, "accent", ON_SCREEN)
    assert figure.numbers is not None
    return Paragraph(" ".join(confirmed_sentences(results))), replace(figure, numbers=None), figure.numbers


def confidence_figure(
    results: Results, confidence: Confidence, colour: str, words: ConfidenceWords
) -> Figure:
    starts = results.sample.candidates
    order = starts[np.argsort(-confidence.probabilities[starts], kind="stable")[:_MOST_LISTED]]
    names, shown = results.columns(order), order[:_BARS]
    is_confirmed = np.isin(shown, confidence.confirmed)
    kinds = (is_confirmed, colour, words.confirmed), (~is_confirmed, "faint", words.others)
    layers = tuple(
        Bars(
            np.flatnonzero(own).astype(float),
            100 * confidence.probabilities[shown[own]],
            0.0,
            0.8,
            True,
            its,
            label,
            results.columns(shown[own]),
        )
        for own, its, label in kinds
        if own.any()
    )
    column = confidence_field(confidence, results, order)
    fields = (
        Field("Marker", names),
        Field(column.header, column.cells[:-1], "percent", _MEANING),
        Field("Note", standing(confidence, results, order)),
    )
    footnote = (
        f"Confidence is {lowered(_MEANING)} Markers that carry the same information "
        "share it; “Or” names "
        f"those of which at least one matters, with {percent(SET_CONFIDENCE)} confidence. Of the "
        "confirmed markers, at most "
        f"{percent(confidence.rate)} are expected to be false."
    )
    if len(starts) > _MOST_LISTED:
        footnote += f" The first {_MOST_LISTED:,} of {len(starts):,} markers are shown."
    return Figure(
        "confidence",
        words.title,
        Axis(words.axis, limits=(0, 100)),
        Axis("", names=tuple(names[:_BARS]), reversed=True),
        layers,
        words.caption.format(counted(len(shown), "marker")),
        Table("Confidence by marker", fields, footnote, names),
        "There is no marker to select.",
    )


def _either(names: list[str], most: int) -> str:
    shown = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"]
    return listed(shown, most, "or")
