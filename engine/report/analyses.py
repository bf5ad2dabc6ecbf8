"""A project's analyses side by side."""

from collections.abc import Sequence

from engine.prediction.testing import tests_of
from engine.report.blocks.table import Field, Table
from engine.report.labelled import labelled
from engine.report.outcome import wording_for
from engine.report.validation.held_out import with_interval
from engine.results import Results
from engine.text.wording import capitalised, listed


def analyses_table(analyses: Sequence[tuple[str, Results | None]]) -> Table:
    """A column for each. One whose results are missing or out of date says so."""
    columns = [
        _facts(labelled(results)) if results else {"Outcome": "Not run, or out of date"}
        for _, results in analyses
    ]
    topics = list(dict.fromkeys(topic for facts in sorted(columns, key=len, reverse=True) for topic in facts))
    fields = (
        Field(name, [facts.get(topic, "") for topic in topics])
        for (name, _), facts in zip(analyses, columns, strict=True)
    )
    footnote = "Each is of its primary method. The best of several analyses is partly the luckiest, so report them all."
    return Table("The analyses compared", (Field("Analysis", topics), *fields), footnote)


def _facts(results: Results) -> dict[str, str]:
    (result, model), wording = results.finished[0], wording_for(results)
    markers, held_out = results.marker_columns(model), results.held_out(result.method.id)
    facts = {
        "Outcome": capitalised(wording.aim),
        "Rows": f"{len(results.cohort.rows):,} ({results.target.brief})",
        "Method": result.method.name,
        "Always included": listed(results.always_included) or "None",
        "Markers selected": f"{len(markers):,} of {results.candidates:,}",
        "The strongest": listed(markers, 4),
        "Measure": capitalised(wording.score_name),
        "Cross-validated": with_interval(held_out.performance.score) if held_out else "Not validated",
    }
    return facts | {
        capitalised(each.name): with_interval(each.performance.score)
        for each in tests_of(results, result.method.id)[0]
    }
