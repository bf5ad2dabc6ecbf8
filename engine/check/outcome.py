"""Questions about the outcome: which level is the event, who would be left out, and its scale."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from engine.arrays import Floats, Indices
from engine.check import dates
from engine.check.finding import Finding, Reply, preferring, setting_outcome, with_design
from engine.check.survey import area_under, has_sharp_end
from engine.check.values import missing_codes
from engine.cohort import vocabulary
from engine.cohort.blocks import at_limits, is_missing
from engine.cohort.design import Group, Outcome, RowFilter
from engine.cohort.event import likeliest_event
from engine.cohort.levels import MOST_CODES, levels_of
from engine.cohort.outcome import BuiltOutcome, build_outcome, is_event_row, offer_outcome
from engine.cohort.rows import filter_rows
from engine.data.dataset import Column, Dataset
from engine.job import Job
from engine.preprocess.summaries import core_range, skewness
from engine.recipe import Recipe
from engine.wording import counted, listed, quoted, rounded

_FEWEST = 5
_CHANCE = 1e-3
# Points by which the shares that lack a time must differ between the events and the censored.
_UNEVEN_GAPS = 0.2
_SKEWED = 1.5
# In widths of the others' range.
_FAR = 2.0


def questions(dataset: Dataset, recipe: Recipe, job: Job) -> Iterator[list[Finding]]:
    """Each list is only worked out once the earlier ones are answered."""
    if (outcome := recipe.design.outcome) is None:
        return
    dataset.require_settled(outcome.columns)
    column, rows = dataset.column(outcome.column), filter_rows(dataset, recipe.design).rows
    are_both_named = isinstance(outcome.event, str) and isinstance(outcome.reference, str)
    yield missing_codes([dataset.column(name) for name in outcome.columns[are_both_named:]], rows, job)
    if outcome.time is not None and dataset.column(outcome.time).kind == "date":
        yield dates.start_of_follow_up(dataset, dataset.column(outcome.time))
    yield _blank_class(column, rows, outcome)
    yield _event(dataset, recipe, outcome, rows)
    if outcome.time is not None:
        yield _times_missing(dataset, recipe, outcome, rows)
    built = build_outcome(dataset, recipe.design)
    if built.other_endings and outcome.competing is None:
        yield _third_status(column, built)
    if built.family == "gaussian" and len(np.unique(built.y)) > MOST_CODES:
        yield _skewed(column, built.y) if not outcome.log else []
        yield _far_values(column, built)


def _blank_class(column: Column, rows: Indices, outcome: Outcome) -> list[Finding]:
    blanks = int(is_missing(column, rows).sum())
    if outcome.blank_is_reference or blanks < _FEWEST or len(labels := levels_of(column, rows).labels) != 1:
        return []
    evidence = (
        f"It is “{labels[0]}” in {counted(len(rows) - blanks, 'row')} and empty in {blanks:,}, so that every row "
        "without the event would be left out."
    )
    replies = (
        Reply("reference", "Empty means no event", setting_outcome(blank_is_reference=True, event=labels[0])),
        Reply("keep", "Empty means unknown"),
    )
    return [Finding("blank", (column.name,), "What does an empty cell of {} mean?", evidence, replies)]


def _event(dataset: Dataset, recipe: Recipe, outcome: Outcome, rows: Indices) -> list[Finding]:
    if outcome.event is not None or outcome.reference is not None or outcome.family == "gaussian":
        return []
    column, offer = dataset.column(outcome.column), offer_outcome(dataset, recipe.design, outcome.column)
    labels = [label for label, _ in offer.levels]
    if not 2 <= len(labels) <= (2 if outcome.time is None else 4):
        return []
    held = listed([f"“{label}” in {counted(count, 'row')}" for label, count in offer.levels])
    evidence, suggested = f"It holds {held}.", offer.event or likeliest_event(column.name, labels)
    ended = _followed_to_the_end(column, dataset.column(outcome.time), rows) if outcome.time else None
    if ended is not None and len(labels) == 2 and suggested in (None, ended):
        suggested = next(label for label in labels if label != ended)
        evidence += (
            f" The “{ended}” rows have the longer times, up to the end of the study, as the censored do."
        )
    elif offer.event is not None:
        return []
    elif vocabulary.names_reversal(column.name):
        evidence += " Its heading names the absence of an event."
    replies = (Reply(label, f"The event is “{label}”", setting_outcome(event=label)) for label in labels)
    # Of several codes, 1 is no likelier than one that is far commoner.
    endings = {
        label: count * (1 + (label == "1")) for label, count in offer.levels if label not in (ended, "0")
    }
    otherwise = labels[-1] if len(labels) == 2 else max(endings, key=endings.__getitem__)
    suggested = None if len(labels) > 2 and all(map(str.isdecimal, labels)) else suggested
    evidence += "" if suggested else " Nothing in the file says which, so check the suggestion."
    evidence += " The wrong choice reverses every effect."
    return [
        Finding(
            "event",
            (column.name,),
            "Which value of {} is the event?",
            evidence,
            preferring(suggested or otherwise, *replies),
        )
    ]


def _followed_to_the_end(column: Column, time: Column, rows: Indices) -> str | None:
    """The level whose times are the longer, and stop short at one time, as the closing of a study makes them."""
    levels, times = levels_of(column, rows), time.values[rows]
    known = ~np.isnan(times) & (levels.codes >= 0)
    for code, label in enumerate(levels.labels if time.kind == "numeric" else ()):
        is_level = (levels.codes == code)[known]
        if min(is_level.sum(), (~is_level).sum()) >= _FEWEST:
            (area,), (p,) = area_under(times[None, known], is_level)
            if p < _CHANCE and area > (0.6 if has_sharp_end(times[known][is_level]) else 0.67):
                return label
    return None


def _times_missing(dataset: Dataset, recipe: Recipe, outcome: Outcome, rows: Indices) -> list[Finding]:
    assert outcome.time is not None
    time, column = dataset.column(outcome.time), dataset.column(outcome.column)
    if not outcome.blank_is_reference:
        rows = rows[~is_missing(column, rows)]
    lacking = is_missing(time, rows)
    if (
        outcome.time_if_missing is not None
        or time.kind != "numeric"
        or not _FEWEST <= lacking.sum() < len(rows)
    ):
        return []
    is_event = is_event_row(dataset, recipe.design)[rows]
    if is_event.all() or not is_event.any():
        return []
    of_events, of_censored = lacking[is_event].mean(), lacking[~is_event].mean()
    error = np.sqrt(lacking.var() * (1 / is_event.sum() + 1 / (~is_event).sum()))
    if abs(of_censored - of_events) < _UNEVEN_GAPS or ndtr(-abs(of_censored - of_events) / error) > _CHANCE:
        return []
    evidence = (
        f"It is empty in {of_censored:.0%} of the censored rows and {of_events:.0%} of those with the event. Leaving "
        "them out would distort every risk."
    )
    replies = [
        Reply(other.name, f"Take it from “{other.name}”", setting_outcome(time_if_missing=other.name))
        for other in _completing(dataset, outcome, rows, lacking)
    ]
    if of_censored > of_events:
        end = float(np.nanmax(time.values[rows]))
        replies.append(
            Reply(
                "end", f"They were followed to the end ({rounded(end)})", setting_outcome(time_if_missing=end)
            )
        )
    replies.append(Reply("keep", "Leave those rows out"))
    return [
        Finding("time", (time.name,), "How long were the rows without {} followed?", evidence, tuple(replies))
    ]


def _completing(dataset: Dataset, outcome: Outcome, rows: Indices, lacking: np.ndarray) -> list[Column]:
    """The columns that have a time just where this one has none, or that also agree with it elsewhere."""
    times, found = dataset.column(outcome.time or "").values[rows], []
    for column in (*dataset.columns[:100], *dataset.columns[100:][-100:]):
        values = column.values[rows]
        if (
            column.kind != "numeric"
            or column.name in outcome.columns
            or not (values[lacking] >= 0).mean() > 0.8
        ):
            continue
        is_scaled_alike = np.nanmax(times) / 5 < np.nanmax(values) < np.nanmax(times) * 5
        fits = np.isnan(values[~lacking]) | (values[~lacking] == times[~lacking])
        if is_scaled_alike and (fits.mean() > 0.6 or vocabulary.names_time(column.name)):
            found.append((-fits.mean(), column))
    return [column for _, column in sorted(found, key=lambda each: each[0])[:2]]


def _third_status(column: Column, built: BuiltOutcome) -> list[Finding]:
    endings = quoted(built.other_endings)
    evidence = (
        f"Besides the event and the censored, it holds {endings}. If that ends a subject's chance of the event, as "
        "another cause of death does, the model's risks are higher than any patient's own."
    )
    assert built.event is not None

    def combine(recipe: Recipe, name: str) -> Recipe:
        assert recipe.design.outcome is not None
        event = recipe.design.outcome.event
        levels = event.levels if isinstance(event, Group) else (str(built.event),)
        return setting_outcome(event=Group(levels=(*levels, *built.other_endings)), competing=False)(
            recipe, name
        )

    replies = (
        Reply("competing", "A competing event: give net risks only", setting_outcome(competing=True)),
        Reply("censored", "Follow-up merely ended", setting_outcome(competing=False)),
        Reply("event", "It counts as the event too", combine),
    )
    return [Finding("competing", (column.name,), "What does the third status in {} mean?", evidence, replies)]


def _skewed(column: Column, y: Floats) -> list[Finding]:
    ordered = np.sort(y)
    if ordered[0] < 0 or ordered[len(y) // 4] == 0:
        return []
    shift = float(ordered[ordered > 0][0]) * (ordered[0] == 0)
    logs = np.log2(ordered + shift)
    # A slip or two must not pass for a long tail.
    is_usual = ~_is_far(logs, 1.0)
    before, after = skewness(np.array([ordered[is_usual], logs[is_usual]]))
    if not (before > _SKEWED and abs(after) < before / 2):
        return []
    evidence = (
        f"Half of its values are under {rounded(np.median(y))}, and the largest is {rounded(ordered[-1])} (skewness "
        f"{before:.1f}, and {after:z.1f} as a log). As it is, a few rows would decide the model."
    )
    replies = (
        Reply("log", "Analyse its log", setting_outcome(log=True, log_shift=shift)),
        Reply("keep", "Keep it as it is"),
    )
    return [Finding("skewed", (column.name,), "Should {} be analysed on a log scale?", evidence, replies)]


def _far_values(column: Column, built: BuiltOutcome) -> list[Finding]:
    if not (is_far := _is_far(built.y, _FAR)).any():
        return []
    values = at_limits(column)[built.selection.rows]
    far, rest = values[is_far], values[~is_far]
    under, over = far[far < rest.min()], far[far > rest.max()]
    ends = (float(rest.min()) if len(under) else None, float(over.min()) if len(over) else None)

    def leave_out(recipe: Recipe, name: str) -> Recipe:
        return with_design(
            recipe, filters=(*recipe.design.filters, RowFilter(name, Group(low=ends[0], high=ends[1])))
        )

    cells = listed(
        [
            f"{rounded(values[at])} in data row {built.selection.rows[at] + 1:,}"
            for at in np.flatnonzero(is_far)
        ],
        3,
    )
    evidence = f"It is {cells}, while all others lie from {rounded(rest.min())} to {rounded(rest.max())}."
    replies = Reply("omit", f"Leave out {counted(len(far), 'row')}", leave_out), Reply("keep", "It is right")
    return [Finding("far", (column.name,), "Is there a slip in {}?", evidence, replies)]


def _is_far(values: Floats, widths: float) -> np.ndarray:
    (low,), (high,) = core_range(np.sort(values)[None])
    return (high > low) & ((values < low - widths * (high - low)) | (values > high + widths * (high - low)))
