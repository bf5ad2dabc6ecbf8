"""Whether the study is large enough for its candidates."""

from collections.abc import Callable

from engine.report.blocks.section import for_the_author
from engine.report.blocks.table import Field, Table
from engine.results import Results
from engine.text.wording import Citations, counted
from engine.validation.measures import measures_for
from engine.validation.sample_size import EXPLAINED, REFERENCE

_PER_PARAMETER = 10


def sample_size_sentences(results: Results, cite: Citations, refer: Callable[[Table], str]) -> list[str]:
    parameters, size = len(results.terms) * results.sample.family.width, round(results.sample.subject_count)
    needed, terms = (
        measures_for(results.target).subjects_needed(parameters),
        counted(parameters, "candidate parameter"),
    )
    opening = for_the_author("how the size of the study was decided.")
    if not needed:
        fewest = results.target.information(results.cohort.subjects)[0]
        return [
            opening,
            f"The smallest outcome group had {fewest:,} subjects, or {fewest / parameters:.1f} for "
            f"each of the {terms}{', so the selection is exploratory' * (fewest < _PER_PARAMETER * parameters)}.",
        ]
    assumed = f"an anticipated R² of {EXPLAINED:.0%} of its maximum"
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
