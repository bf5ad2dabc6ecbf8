"""Whether the study is large enough for its candidates."""

from collections.abc import Callable

from engine.report.blocks.section import for_the_author
from engine.report.blocks.table import Field, Table
from engine.results import Results
from engine.text.wording import Citations, counted
from engine.validation.measures import measures_for
from engine.validation.sample_size import EXPLAINED, REFERENCE

_PER_PARAMETER = 10


def _needed(results: Results) -> tuple[int, dict[str, int]]:
    parameters = len(results.terms) * results.sample.family.width
    return parameters, measures_for(results.target).subjects_needed(parameters, results.horizon)


def shortfall(results: Results) -> list[str]:
    most, size = max(_needed(results)[1].values(), default=0), round(results.sample.subject_count)
    return [
        "The study is small for its candidates, so the model's details may not repeat: it had "
        f"{size:,} subjects, where "
        f"Riley's criteria for sample size ask for {most:,}."
    ] * (size < most)


def sample_size_sentences(results: Results, cite: Citations, refer: Callable[[Table], str]) -> list[str]:
    (parameters, needed), size = _needed(results), round(results.sample.subject_count)
    terms = counted(parameters, "candidate parameter")
    opening = for_the_author("how the size of the study was decided.")
    if not needed:
        subjects = results.cohort.subjects
        fewest, effective = (
            results.target.information(subjects)[0],
            results.target.effective_size(subjects)[0],
        )
        size_of = f"The smallest outcome group had {fewest:,} subjects"
        size_of += (
            f", and the effective sample size, n(1 − Σp³) over the groups' shares p, was {effective:,}"
            * (effective != fewest)
        )
        is_few = effective < _PER_PARAMETER * parameters
        verdict = (
            f", against a customary minimum of {_PER_PARAMETER}{', so the selection is exploratory' * is_few}"
        )
        return [opening, f"{size_of}, or {effective / parameters:.1f} for each of the {terms}{verdict}."]
    share = f"{EXPLAINED}" if results.sample.family.is_least_squares else f"{EXPLAINED:.0%} of its maximum"
    assumed = f"an anticipated R² of {share}"
    table = Table(
        "Sample size by Riley's criteria",
        (Field("Criterion", list(needed)), Field("Subjects needed", list(needed.values()), "count")),
        f"For {terms} and {assumed}, which is the suggestion where no earlier model is known. The "
        f"development data had {size:,}.",
    )
    verdict = (
        "which meets them"
        if size >= max(needed.values())
        else "so overfitting was a risk, which the validation was designed to measure"
    )
    if size < max(needed.values()) and results.held_out(results.primary_id) is None:
        verdict = "so overfitting is a risk"
    return [
        opening,
        f"For {terms} and {assumed}, Riley's criteria {cite(REFERENCE)} ask for {max(needed.values()):,} subjects"
        f"{refer(table)}. The development data had {size:,}, {verdict}.",
    ]
