"""The prepared matrix's columns: their order, their names, and what one unit of each is."""

from collections.abc import Collection, Sequence

import msgspec
import numpy as np

from engine.preprocess.categories import Category
from engine.preprocess.logarithm import Logarithm
from engine.preprocess.preprocessor import Profile, Term
from engine.preprocess.splitting import Splitting
from engine.runtime.arrays import Indices, Mask
from engine.text.numbers import rounded


def marker_terms(
    names: Sequence[str],
    kept: Mask,
    forced: Collection[str],
    profile: Profile,
    logarithm: Logarithm,
    splitting: Splitting,
) -> dict[str, list[Term]]:
    is_doubling = (logarithm.logged | profile.already_log2).tolist()
    terms = {
        name: [Term(name, name, "doubling" if doubling else "unit", name in forced)] if is_kept else []
        for name, doubling, is_kept in zip(names, is_doubling, kept.tolist(), strict=True)
    }
    is_pair = (profile.distinct == 2) & (profile.largest - profile.smallest == 1) & profile.whole
    for index in np.flatnonzero(kept & is_pair & ~logarithm.logged).tolist():
        name, per = names[index], f"{profile.largest[index]:g} vs {profile.smallest[index]:g}"
        terms[name] = [Term(name, name, per, name in forced)]
    for index in np.flatnonzero(kept & ~np.isnan(splitting.cut)).tolist():
        name, cut = names[index], splitting.cut[index]
        amount = rounded(2**cut if logarithm.logged[index] else cut)
        label = "detected" if splitting.at_limit[index] else "high"
        per = (
            f"at or above vs below {amount}"
            if splitting.cut_is_high[index]
            else f"above vs at or below {amount}"
        )
        terms[name] = [Term(f"{name}: {label}", name, per, name in forced)]
    return terms


def category_terms(category: Category, forced: bool) -> list[Term]:
    return [
        Term(f"{category.name}: {level}", category.name, f"{level} vs {category.reference}", forced)
        for level in category.compared
    ]


def arrange(
    order: Sequence[str], by_column: dict[str, list[Term]]
) -> tuple[tuple[Term, ...], dict[str, int]]:
    """All terms in the columns' order, under distinct names, and the place of each column's first."""
    terms: list[Term] = []
    first = {}
    taken = set(order)
    for column in order:
        first[column] = len(terms) if by_column[column] else -1
        for term in by_column[column]:
            while term.name != column and term.name in taken:
                term = msgspec.structs.replace(term, name=f"{term.name} (indicator)")
            taken.add(term.name)
            terms.append(term)
    return tuple(terms), first


def places(first: dict[str, int], names: Sequence[str]) -> Indices:
    return np.array([first[name] for name in names], np.intp)
