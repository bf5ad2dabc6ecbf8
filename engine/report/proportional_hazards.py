"""Whether each marker's hazard ratio holds throughout the follow-up, as a Cox model assumes."""

import numpy as np

from engine.comparison.proportional_hazards import Drift, drift_tests
from engine.job import Job
from engine.report.table import Field, Table
from engine.results import Results
from engine.solver.families import Cox
from engine.solver.model import Model
from engine.solver.standardise import standardise
from engine.solver.unpenalised import Likelihood
from engine.wording import listed

_MOST_TERMS = 100
_EVENTS_PER_TERM = 2
_SIGNIFICANT = 0.05
_TITLE = "Check of proportional hazards"


def hazards_table(results: Results, model: Model) -> Table:
    tests = _tests(results, model)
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
    footnote += " It treats a subject's rows as independent." * (results.cohort.subjects is not None)
    reason = _unchecked(model) if len(model.selected) else "The model holds no marker to check."
    return Table(_TITLE, fields, footnote * bool(tests), [*names, ""] if tests else (), reason)


def is_checked(results: Results, model: Model) -> bool:
    return bool(_tests(results, model))


def hazards_cautions(results: Results, model: Model) -> list[str]:
    if results.cohort.family != "cox" or not len(model.selected):
        return []
    tests = _tests(results, model)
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


def _tests(results: Results, model: Model) -> dict[str, Drift]:
    """By column; the last, with no name, is of all together. Empty where there is no unpenalised fit."""
    terms = model.selected.tolist()
    if not 0 < len(terms) <= min(_MOST_TERMS, (results.cohort.events or 0) / _EVENTS_PER_TERM):
        return {}
    sample = results.sample.only(model.selected)
    likelihood = Likelihood(standardise(sample, precise=True), Job())
    estimate = likelihood.maximise(likelihood.independent(np.arange(len(terms))))
    if not estimate.exists:
        return {}
    kept = np.sort(estimate.variables)
    columns = [results.terms[terms[place]].column for place in kept.tolist()]
    groups = {name: np.flatnonzero([each == name for each in columns]) for name in columns}
    groups[""] = np.arange(len(kept))
    assert isinstance(sample.family, Cox)
    coef = likelihood.model(estimate).coef[kept]
    tests = drift_tests(sample.values(kept), coef, sample.y, sample.family.efron, list(groups.values()))
    return dict(zip(groups, tests, strict=True))
