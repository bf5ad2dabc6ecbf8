"""The prepared matrix's columns: their order, their names, and what one unit of each is."""

from collections.abc import Collection, Sequence

import numpy as np

from engine.preprocess.preprocessor import Term
from engine.preprocess.step import Learned


def arrange(
    learned: Learned, order: Sequence[str], forced: Collection[str]
) -> tuple[tuple[Term, ...], dict[str, int]]:
    """All terms in the columns' order, under distinct names, and the place of each column's first."""
    units, kept = _units(learned), np.flatnonzero(learned.marker_terms >= 0).tolist()
    by_column = {learned.markers[index]: [units[index]] for index in kept}
    for category in learned.categories:
        by_column[category.name] = [
            (f": {each}", f"{each} vs {category.reference}") for each in category.compared
        ]
    terms: list[Term] = []
    first, taken = dict.fromkeys(order, -1), set(order)
    for column in order:
        for ending, per in by_column.get(column, ()):
            name = column + ending
            while name != column and name in taken:
                name += " (indicator)"
            taken.add(name)
            if first[column] < 0:
                first[column] = len(terms)
            terms.append(Term(name, column, per, column in forced))
    return tuple(terms), first


def _units(learned: Learned) -> dict[int, tuple[str, str]]:
    profile = learned.profile
    units = {
        i: ("", "doubling" if is_log else "unit") for i, is_log in enumerate(profile.already_log2.tolist())
    }
    is_pair = (profile.distinct == 2) & (profile.largest - profile.smallest == 1) & profile.whole
    for index in np.flatnonzero(is_pair).tolist():
        units[index] = "", f"{profile.largest[index]:g} vs {profile.smallest[index]:g}"
    for step in learned.steps:
        units |= step.units(learned)
    return units
