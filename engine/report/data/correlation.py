"""How the prepared predictors go together, ordered so that clusters show."""

from collections.abc import Sequence

import numpy as np

from engine.cohort.blocks import evenly_spaced
from engine.cohort.cohort import Cohort
from engine.preprocess.preprocessor import Preprocessor
from engine.report.blocks.figure import Axis, Cells, Figure, empty_figure
from engine.report.blocks.table import Field, Table
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job

MOST_SHOWN = 150
# As many as a page can label when the names are long.
MOST_PRINTED = 28
MOST_SEARCHED = 2000
MOST_ROWS = 2000
PAIRS_LISTED = 50
TITLE = "Correlation between predictors"


def correlation_figure(cohort: Cohort, preprocessor: Preprocessor, job: Job | None = None) -> Figure:
    return _most_correlated(cohort, preprocessor, MOST_SHOWN, job)


def printed_correlation_figure(cohort: Cohort, preprocessor: Preprocessor, selected: Sequence[str]) -> Figure:
    """Of the selected terms, the most important first; of the most correlated, where under two are."""
    selected = list(dict.fromkeys(selected))
    if len(selected) < 2:
        return _most_correlated(cohort, preprocessor, MOST_PRINTED, None)
    scope = f" Of {len(selected):,} selected markers, these are the leading {MOST_PRINTED}."
    title, scope = "Correlation between the selected markers", scope if len(selected) > MOST_PRINTED else ""
    return _heat_map(cohort, preprocessor, sorted(selected[:MOST_PRINTED]), MOST_PRINTED, title, scope, None)


def _most_correlated(cohort: Cohort, preprocessor: Preprocessor, most: int, job: Job | None) -> Figure:
    # Sorted by name, so that the picture does not depend on the order of the columns.
    names = sorted(term.name for term in preprocessor.terms)
    searched = [names[index] for index in evenly_spaced(len(names), MOST_SEARCHED)]
    sample = f" in an even sample of {MOST_SEARCHED:,}" if len(names) > MOST_SEARCHED else ""
    scope = f" Of {len(names):,} predictors, these are the {most} most correlated{sample}."
    return _heat_map(cohort, preprocessor, searched, most, TITLE, scope if len(names) > most else "", job)


def _heat_map(
    cohort: Cohort,
    steps: Preprocessor,
    searched: list[str],
    most: int,
    title: str,
    scope: str,
    job: Job | None,
) -> Figure:
    names = [term.name for term in steps.terms]
    place = {name: index for index, name in enumerate(names)}
    terms = np.array([place[name] for name in searched], np.intp)
    rows = cohort.rows[evenly_spaced(len(cohort.rows), MOST_ROWS)]
    values = steps.apply(cohort.dataset, rows, job=job).T[terms]
    varies = np.ptp(values, axis=1) > 0
    if varies.sum() < 2:
        return empty_figure("correlation", title, "It takes two predictors that vary.")
    terms, correlation = terms[varies], np.corrcoef(values[varies])
    chosen = np.sort(np.argsort(-(correlation**4).sum(axis=1), kind="stable")[:most])
    chosen = chosen[_cluster_order(correlation[np.ix_(chosen, chosen)])]
    correlation, shown = correlation[np.ix_(chosen, chosen)], tuple(names[index] for index in terms[chosen])
    caption = (
        "Pearson correlation after preprocessing. Closely correlated markers can stand in for one "
        f"another.{scope}"
    )
    if len(rows) < len(cohort.rows):
        caption += f" From {len(rows):,} evenly spaced rows."
    layer = Cells(correlation, -1, 1, "Correlation", diverging=True)
    x, y = Axis("", names=shown), Axis("", reversed=True, names=shown)
    return Figure("correlation", title, x, y, (layer,), caption, _closest_pairs(correlation, shown))


def _cluster_order(correlation: Floats) -> Indices:
    # Imported here, so that the window does not wait for it at start.
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = 1 - np.abs(correlation[np.triu_indices(len(correlation), 1)])
    return np.asarray(leaves_list(linkage(distances, "average", optimal_ordering=True)), np.intp)


def _closest_pairs(correlation: Floats, names: tuple[str, ...]) -> Table:
    first, second = np.triu_indices(len(names), 1)
    closest = np.argsort(-np.abs(correlation[first, second]), kind="stable")[:PAIRS_LISTED]
    fields = (
        Field("Predictor", [names[index] for index in first[closest]]),
        Field("With", [names[index] for index in second[closest]]),
        Field("Correlation", correlation[first, second][closest], "number"),
    )
    return Table("Closest pairs", fields, f"Among the {len(names)} in the correlation map.")
