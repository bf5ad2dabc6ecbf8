"""The prepared matrix's columns: their order, their names, and what one unit of each is."""

from dataclasses import replace

import numpy as np

from engine.preprocess.preprocessor import Preprocessor, Term
from engine.text.numbers import rounded


def with_terms(learned: Preprocessor, order: list[str]) -> Preprocessor:
    """In the columns' order, under distinct names. Until now, `marker_terms` only says which are kept."""
    units, kept = _units(learned), np.flatnonzero(learned.marker_terms >= 0).tolist()
    by_column = {learned.markers[index]: [units[index]] for index in kept}
    for index in np.intersect1d(np.flatnonzero(~np.isnan(learned.knots)), kept).tolist():
        ending = (
            f": extra above {rounded(learned.in_file_units(learned.knots[index], index, learned.steps[-1]))}"
        )
        by_column[learned.markers[index]].append((ending, units[index][1]))
    amounts = set(learned.markers)
    for category in learned.categories:
        reference = category.reference
        by_column[category.name] = [(f": {level}", f"{level} vs {reference}") for level in category.compared]
    terms: list[Term] = []
    first, taken = dict.fromkeys(order, -1), set(order)
    for column in order:
        for ending, per in by_column.get(column, ()):
            name = column + ending
            while name != column and name in taken:
                name += " (indicator)"
            taken.add(name)
            terms.append(
                Term(name, column, per, column in learned.forced, first[column] >= 0 and column in amounts)
            )
            if first[column] < 0:
                first[column] = len(terms) - 1
    marker_terms = np.array([first[name] for name in learned.markers], np.intp)
    category_terms = np.array([first[category.name] for category in learned.categories], np.intp)
    return replace(learned, terms=tuple(terms), marker_terms=marker_terms, category_terms=category_terms)


def _units(learned: Preprocessor) -> dict[int, tuple[str, str]]:
    profile = learned.profile
    units = dict.fromkeys(range(len(learned.markers)), ("", "unit"))
    units |= dict.fromkeys(np.flatnonzero(profile.already_log2).tolist(), ("", "doubling"))
    is_pair = (profile.distinct == 2) & (profile.largest - profile.smallest == 1) & profile.whole
    for index in np.flatnonzero(is_pair).tolist():
        units[index] = "", f"{profile.largest[index]:g} vs {profile.smallest[index]:g}"
    for step in learned.steps:
        units |= step.units(learned)
    return units
