"""The prepared matrix's columns: their order, their names, and what one unit of each is."""

from dataclasses import replace

import numpy as np

from engine.preprocess.preprocessor import Preprocessor, Term


def with_terms(learned: Preprocessor, order: list[str]) -> Preprocessor:
    """In the columns' order, under distinct names. Until now, `marker_terms` only says which are kept."""
    units, kept = _units(learned), np.flatnonzero(learned.marker_terms >= 0).tolist()
    by_column = {learned.markers[index]: [units[index]] for index in kept}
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
            if first[column] < 0:
                first[column] = len(terms)
            terms.append(Term(name, column, per, column in learned.forced))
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
