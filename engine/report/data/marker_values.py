"""The markers' values in each group of the outcome, with a test of each."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from engine.cohort.levels import shown_order
from engine.comparison.characteristics import Characteristic
from engine.data.dataset import Column, Status
from engine.preprocess.limits import Limits
from engine.report.blocks.table import Field, Table
from engine.report.names import with_unit
from engine.report.outcome import wording_for
from engine.results import Results
from engine.runtime.arrays import Floats, Indices
from engine.text.numbers import format_cell
from engine.text.wording import counted

# No-break spaces, which neither Word nor Excel trims.
INDENT = "\u00a0" * 4
_MOST_PLACES = 6
_SUMMARIES = {"mean": "mean (SD)", "median": "median [IQR]", "counts": "n (%)"}
_TESTS = {
    "Welch": "Welch: t-test with unequal variances.",
    "Wilcoxon": "Wilcoxon: rank-sum test, for skewed variables and those with values beyond a limit.",
    "Chi-squared": "Chi-squared: Pearson's test, without continuity correction.",
    "Fisher": "Fisher: exact test, where an expected count is under 5.",
    "Fisher, simulated": "Fisher, simulated: estimated from random tables, as there are too many to list.",
    "Regression": "Regression: the univariable p, which allows for subjects in both groups; "
    "for several levels, the smallest times their number.",
}


class _PrintedRow(NamedTuple):
    marker: str
    label: str
    summaries: list[str]
    missing: int | None = None
    below_limit: int | None = None
    above_limit: int | None = None
    p: float | None = None
    test: str = ""


def markers_described(results: Results, among: Collection[str] | None = None) -> Table:
    """Of all predictors, unless some are named."""
    cohort, described = results.cohort, results.descriptives.table_one
    wanted = {each.name: each for each in cohort.predictors if among is None or each.name in among}
    shown = [
        each
        for each in described.characteristics
        if each.name in wanted and _varies(wanted[each.name], cohort.rows)
    ]
    rows = [row for each in shown for row in printed_rows(each, wanted[each.name], results.unit(each.name))]
    fields = [Field("Characteristic", [row.label for row in rows])]
    fields += [
        Field(f"{group} (n\u00a0=\u00a0{size:,})", [row.summaries[index] for row in rows])
        for index, (group, size) in enumerate(zip(described.groups, described.sizes, strict=True))
    ]
    optional = (
        Field("Missing", [row.missing for row in rows], "count"),
        Field("Below limit", [row.below_limit for row in rows], "count"),
        Field("Above limit", [row.above_limit for row in rows], "count"),
    )
    fields += [field for field in optional if any(field.cells)]
    title = "Values of the candidate predictors"
    if len(described.groups) > 1:
        title += f", by {cohort.target.column}"
        fields.append(Field("p", [row.p for row in rows], "p-value"))
        if not wording_for(results).table_one_test:
            tests = [row.test for row in rows]
            fields.append(Field("Test", tests, printed=len(set(tests) - {""}) > 1))
    return Table(title, tuple(fields), _footnote(results, shown, among is None), [row.marker for row in rows])


def _varies(column: Column, rows: Indices) -> bool:
    known = rows[column.status[rows] != Status.MISSING]
    return any(len(np.unique(each[known])) > 1 for each in (column.status, column.values))


def printed_rows(described: Characteristic, column: Column, unit: str) -> Iterator[_PrintedRow]:
    name, numbers = described.name, described.numbers
    label = (
        f"{name if described.summary == 'counts' else with_unit(name, unit)}, {_SUMMARIES[described.summary]}"
    )
    if described.summary != "counts":
        summaries = _amounts(numbers, "{} ({})" if described.summary == "mean" else "{} [{}, {}]")
        counts = described.missing, described.below_limit, described.above_limit
        yield _PrintedRow(name, label, summaries, *counts, described.p, described.test)
        return
    totals = numbers.sum(axis=0)
    yield _PrintedRow(name, label, [""] * len(totals), described.missing, p=described.p, test=described.test)
    for index in shown_order(column, described.levels):
        shares = [
            f"{n:,.0f} ({n / total:.1%})" if total else "–"
            for n, total in zip(numbers[index], totals, strict=True)
        ]
        yield _PrintedRow(name, INDENT + described.levels[index], shares)


def _amounts(numbers: Floats, pattern: str) -> list[str]:
    """To the same decimals in every group: three digits of the largest number, and two of any spread."""
    known = np.where(np.isfinite(numbers), numbers, np.nan)
    spreads = known[1] if len(known) == 2 else known[2] - known[1]
    size = min([np.nan_to_num(np.abs(known)).max(), *(10 * spreads[spreads > 0])])
    places = max(0, 2 - math.floor(math.log10(size or 1)))

    def text(number: float) -> str:
        if not math.isfinite(number):
            return "–" if math.isnan(number) else "<limit" if number < 0 else ">limit"
        return (format_cell(number) if places > _MOST_PLACES else f"{number:z,.{places}f}").replace("-", "−")

    return [
        pattern.format(*map(text, group)) if not math.isnan(group[0]) else "–" for group in numbers.T.tolist()
    ]


def _footnote(results: Results, shown: list[Characteristic], is_whole: bool) -> str:
    cohort, described = results.cohort, results.descriptives.table_one
    steps = (
        "transformation, batch correction or imputation" if cohort.batch else "transformation or imputation"
    )
    sentences = [f"Values are as recorded, before any {steps}; any that are missing are left out."]
    if results.preprocessor.step(Limits).has_common.any():
        sentences.append("They go by each sample's own detection limit, before a common one was applied.")
    summaries = {characteristic.summary for characteristic in shown}
    meanings = {"mean": "SD: standard deviation.", "median": "IQR: interquartile range."}
    sentences += [meaning for summary, meaning in meanings.items() if summary in summaries]
    if any(np.isinf(each.numbers).any() for each in shown):
        sentences.append("A limit is the assay's limit of detection, or the top of its range.")
    if cohort.subjects is not None:
        sentences.append(
            "Counts are of subjects, each with its mean value or its most frequent level. "
            "Missing values are counted in records."
        )
    if described.in_both_groups:
        sentences.append(
            f"Each group includes the {counted(described.in_both_groups, 'subject')} with rows in both."
        )
    tests = {characteristic.test for characteristic in shown}
    if not (only_test := wording_for(results).table_one_test):
        used = [meaning for test, meaning in _TESTS.items() if test in tests]
        sentences += [f"p: {used[0].replace(':', '', 1)}"] if len(used) == 1 else used
    elif len(described.groups) > 1:
        sentences.append(only_test)
        if any(len(each.levels) > 2 for each in shown):
            sentences.append(
                "For a category, p is the smallest of its levels', with Bonferroni's correction."
            )
    if len(described.groups) > 1:
        sentences.append("p is not corrected for the number of tests.")
    if described.omitted and is_whole:
        sentences.append(
            f"Not shown: {counted(described.omitted, 'predictor')}. Those shown are always included or have "
            "the smallest univariable p, so their links to the outcome are overstated."
        )
    return " ".join(sentences)
