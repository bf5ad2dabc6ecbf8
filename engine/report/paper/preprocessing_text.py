"""The methods section's account of preprocessing, marker by marker."""

from collections.abc import Iterator

import numpy as np

from engine.cohort.roles import MOST_MISSING
from engine.methods.papers import PAPERS
from engine.preprocess.decisions import dropped_predictors
from engine.preprocess.fences import ISOLATION
from engine.preprocess.preprocessor import Preprocessor
from engine.preprocess.screening import MOST_BELOW_LIMIT
from engine.results import Results
from engine.runtime.arrays import Mask
from engine.text.wording import Citations, counted, listed

_LIMITS = (
    "Hornung RW, Reed LD. Estimation of average concentration in the presence of nondetectable values. "
    "Appl Occup Environ Hyg 1990;5:46–51."
)
_COMBAT = (
    "Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression data using empirical "
    "Bayes methods. Biostatistics 2007;8:118–127."
)
_MOST_NAMED = 12


def preprocessing_sentences(results: Results, cite: Citations) -> list[str]:
    steps = results.preprocessor
    sentences = [*_limits(steps, cite), *_scales(results, cite), *_gaps(steps), *_splits(steps, cite)]
    answered = {name for name, topics in results.recipe.design.checked.items() if "reversed" in topics}
    if dropped := [name for name in dropped_predictors(steps) if name not in steps.plan.overrides]:
        sentences.insert(
            0,
            f"Predictors that were constant, over {MOST_MISSING:.0%} missing, or over {MOST_BELOW_LIMIT:.0%} below the "
            f"detection limit with too few detected, were dropped: {_named(dropped)}.",
        )
    if by_hand := [name for name in steps.plan.overrides if name not in answered]:
        sentences.append(
            f"For {listed(by_hand, _MOST_NAMED)}, choices made by hand took the place of some of these rules."
        )
    coded = "Categories were coded as indicators, and all" if any(c.kept for c in steps.categories) else "All"
    has_common = steps.limits.common is not None and not np.isnan(steps.limits.common).all()
    is_consulted = has_common or steps.drawn or results.uneven_batches is not None
    return [
        *sentences,
        f"{coded} predictors were standardised for fitting; coefficients are given on the unstandardised scale.",
        "Steps that consulted the outcome did so in training rows only."
        if is_consulted
        else "No preprocessing step depended on the outcome.",
    ]


def _named(names: list[str]) -> str:
    """Too many for a sentence are counted, and the table of preprocessing names them."""
    if len(names) <= _MOST_NAMED:
        return listed(names, _MOST_NAMED)
    return f"{counted(len(names), 'predictor')} (named in the table of preprocessing)"


def _markers(steps: Preprocessor, chosen: Mask) -> list[str]:
    return [steps.markers[index] for index in np.flatnonzero(chosen & (steps.marker_terms >= 0)).tolist()]


def _limits(steps: Preprocessor, cite: Citations) -> Iterator[str]:
    profile, limits, overrides = steps.profile, steps.limits, steps.plan.overrides
    is_typed = np.array(
        [name in overrides and overrides[name].below_limit is not None for name in steps.markers], bool
    )
    is_below = (profile.below_limit > 0) & ~is_typed & ~steps.splitting.at_limit
    has_common = np.zeros((len(is_below), 2), bool) if limits.common is None else ~np.isnan(limits.common)
    if some := _markers(steps, has_common[:, 0] | has_common[:, 1]):
        yield (
            f"In {_named(some)}, the detection limits differed with the outcome, so the strictest limit that recurred "
            "was applied to every sample."
        )
    if some := _markers(steps, is_below & limits.lower_is_stated):
        which = "the median limit, or that common limit," if has_common[:, 0].any() else "the median limit"
        yield f"In {_named(some)}, values below the detection limit were set to {which} divided by √2 {cite(_LIMITS)}."
    if some := _markers(steps, is_below & ~limits.lower_is_stated):
        yield f"In {_named(some)}, values below an unstated limit were set to half the smallest measured value."
    if some := _markers(steps, profile.above_limit > 0):
        yield (
            f"In {_named(some)}, values above the assay's range were set to the median upper limit or, where none was "
            "stated, to the largest measured value."
        )


def _scales(results: Results, cite: Citations) -> Iterator[str]:
    steps, combat = results.preprocessor, results.preprocessor.combat
    if some := _markers(steps, steps.logarithm.logged):
        yield f"A log2 transformation was applied to {_named(some)}, to reduce skewness."
    if combat is not None and (some := _markers(steps, combat.adjusted)):
        keeping = ", with the outcome as a covariate" if combat.follows_outcome else ""
        yield (
            f"Differences between {len(combat.batches):,} batches ({combat.column}) were removed from {_named(some)} "
            f"with parametric ComBat {cite(_COMBAT)}{keeping}."
        )
    if results.uneven_batches is not None:
        yield (
            "The outcome was unevenly spread over the batches, so markers were compared within them: each batch's "
            "outcome rate entered the fit as an unpenalised term, which predictions do not use."
        )
    if steps.fences is not None and (some := _markers(steps, steps.fences.moved > 0)):
        yield (
            f"In {_named(some)}, isolated extreme values were moved in to the edge of the others. A value was "
            f"isolated if it lay outside the central 98%, or the values before a wide gap, by over {ISOLATION:g} "
            "times the width of that range."
        )


def _gaps(steps: Preprocessor) -> Iterator[str]:
    categories = [category.name for category in steps.categories if category.kept and category.missing]
    gappy = [*_markers(steps, steps.profile.missing > 0), *categories]
    if filled := [name for name in gappy if name not in steps.drawn]:
        frequent = "" if set(categories).isdisjoint(filled) else " or the most frequent level"
        yield f"Missing values, in {_named(filled)}, were replaced by the median{frequent}."
    if steps.drawn:
        yield (
            f"In {_named(list(steps.drawn))}, whether a value was missing depended on the outcome, so each gap "
            "was filled with a value drawn at random from the training rows, which cannot predict it."
        )
    if not gappy:
        yield "No value of a predictor that was kept was missing in the records analysed."


def _splits(steps: Preprocessor, cite: Citations) -> Iterator[str]:
    is_split, at_limit = ~np.isnan(steps.splitting.cut), steps.splitting.at_limit
    cuts = ((_markers(steps, is_split & ~at_limit), "median"), (_markers(steps, at_limit), "detection limit"))
    if splits := [f"at the {where} for {_named(names)}" for names, where in cuts if names]:
        paper = f" {cite(PAPERS[steps.plan.preset].citation)}" if steps.plan.preset in PAPERS else ""
        yield f"Values were dichotomised {listed(splits)}{paper}."
