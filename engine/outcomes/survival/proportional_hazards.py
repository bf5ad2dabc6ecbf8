"""Whether each marker's hazard ratio holds throughout the follow-up, as a Cox model assumes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.cohort.design import Ties
from engine.outcomes.survival.family import Cox
from engine.outcomes.survival.kaplan_meier import kaplan_meier
from engine.outcomes.survival.risk_sets import RiskSets, latest_first
from engine.report.blocks.table import Field, Table
from engine.results import Results
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.model import Model
from engine.solver.standardise import standardise
from engine.solver.unpenalised import Likelihood
from engine.text.wording import listed

_MOST_TERMS = 100
_EVENTS_PER_TERM = 2
_SIGNIFICANT = 0.05
_TITLE = "Check of proportional hazards"


class Drift(NamedTuple):
    chi_square: float
    freedom: int
    p: float


def drift_tests(x: Floats, coef: Floats, y: Floats, ties: Ties, groups: Sequence[Indices]) -> list[Drift]:
    """Grambsch and Therneau's (1994) for each group of lines, at the unpenalised `coef`, on the Kaplan–Meier scale."""
    order = latest_first(y)
    sums, x = RiskSets(y[order], ties), x.take(order, axis=1)
    eta = coef @ x
    hazard = np.exp(eta - eta.max())
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    total = sums.over(hazard)
    means = np.array([sums.over(hazard * line) for line in x]) / total
    clock = 1 - kaplan_meier(y).just_before(sums.y[sums.events, 0])
    clock -= clock.mean()

    def information(weights: Floats) -> Floats:
        return (x * (hazard * sums.given(weights / total))) @ x.T - (means * weights) @ means.T

    constant, mixed, drifting = (information(clock**power) for power in range(3))
    score = (x.take(sums.events, axis=1) - means) @ clock
    variance = drifting - mixed @ np.linalg.solve(constant, mixed)

    def test(group: Indices) -> Drift:
        own = variance[np.ix_(group, group)]
        # As where all events share one time, so that there is nothing to drift over.
        if np.linalg.eigvalsh(own)[0] < 1e-10 * len(clock):
            return Drift(np.nan, len(group), np.nan)
        chi_square = float(score[group] @ np.linalg.solve(own, score[group]))
        return Drift(chi_square, len(group), float(special.chdtrc(len(group), chi_square)))

    return [test(group) for group in groups]


def hazards_table(results: Results, model: Model) -> Table:
    tests = hazards_tests(results, model)
    names = [name for name in tests if name]
    fields = (
        Field("Marker", [name or "All together" for name in tests]),
        Field("χ²", [test.chi_square for test in tests.values()], "score"),
        Field("df", [test.freedom for test in tests.values()], "count", "Degrees of freedom."),
        Field("p", [test.p for test in tests.values()], "p-value", "Small where the hazard ratio drifts."),
    )
    footnote = (
        "A small p means that the hazard ratio changes during follow-up, and the one reported is an average. "
        "Grambsch and Therneau's test, against Kaplan–Meier time, in an unpenalised fit of the model's terms; "
        "p is not corrected for the number of tests."
    )
    if results.cohort.subjects is not None:
        footnote += " It treats a subject's rows as independent."
    columns = dict.fromkeys(results.terms[index].column for index in model.selected)
    if untested := [name for name in columns if name not in tests]:
        footnote += f" Not listed, since the others determine them: {listed(untested)}."
    reason = _unchecked(model) if len(model.selected) else "The model holds no marker to check."
    return Table(_TITLE, fields, footnote if tests else "", [*names, ""] if tests else (), reason)


def hazards_cautions(results: Results, model: Model) -> list[str]:
    if not len(model.selected):
        return []
    tests = hazards_tests(results, model)
    if not tests:
        return [_unchecked(model)]
    # Among many markers, some p is small by chance.
    if not any(test.p * (len(tests) - 1 if name else 1) < _SIGNIFICANT for name, test in tests.items()):
        return []
    drifting = listed([name for name, test in tests.items() if name and test.p < _SIGNIFICANT])
    return [
        f"Hazards do not look proportional for {drifting or 'the markers together'}: the effect changes during "
        "follow-up, so a hazard ratio is an average. Judge the risks by their calibration at the horizon."
    ]


def _unchecked(model: Model) -> str:
    return (
        f"Proportional hazards were not checked: that needs an unpenalised fit of the model's "
        f"{len(model.selected):,} terms, which are too many for the events, or order them perfectly."
    )


def hazards_tests(results: Results, model: Model) -> dict[str, Drift]:
    """By column; the last, with no name, is of all together. Empty where there is no unpenalised fit."""
    terms = model.selected.tolist()
    if not 0 < len(terms) <= min(_MOST_TERMS, (results.target.events or 0) / _EVENTS_PER_TERM):
        return {}
    sample = results.sample.only(model.selected)
    likelihood = Likelihood(standardise(sample, precise=True), Job())
    maximum = likelihood.maximise(likelihood.independent(np.arange(len(terms))))
    if not maximum.exists:
        return {}
    kept = np.sort(maximum.variables)
    columns = [results.terms[terms[place]].column for place in kept.tolist()]
    groups = {name: np.flatnonzero([each == name for each in columns]) for name in columns}
    groups[""] = np.arange(len(kept))
    assert isinstance(sample.family, Cox)
    coef = likelihood.model(maximum.variables, maximum.beta).coef[kept]
    tests = drift_tests(sample.values(kept), coef, sample.y, sample.family.ties, list(groups.values()))
    return dict(zip(groups, tests, strict=True))
