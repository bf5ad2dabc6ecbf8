"""A model's performance in each subgroup."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.cohort.blocks import at_limits
from engine.cohort.cohort import Cohort, is_category
from engine.cohort.levels import MOST_CODES, levels_of, shown_order
from engine.cohort.vocabulary import names_age, names_sex
from engine.comparison.protocol import comparison_for
from engine.errors import Refusal
from engine.report.blocks.table import Field, Table
from engine.report.labelled import names_of
from engine.report.outcome import wording_for
from engine.report.validation.held_out import estimate_fields
from engine.results import Results
from engine.runtime.arrays import Floats, Mask
from engine.text.numbers import to_digits, with_commas
from engine.text.wording import capitalised, listed
from engine.validation.measures import assess
from engine.validation.performance import Estimate, Performance, Predictions

_FEWEST, _MOST_LEVELS = 10, 30
# How much of the smaller side may cross over for the sake of a round cut.
_LEEWAY = 0.2


class Subgroup(NamedTuple):
    column: str
    level: str
    predictions: Predictions
    performance: Performance | None
    """None where it is too small."""

    @property
    def score(self) -> Estimate:
        return self.performance.score if self.performance else Estimate()


def subgroup_columns(results: Results) -> list[str]:
    """Under the file's names."""
    raw = results.unlabelled
    columns, chosen = raw.cohort.dataset.columns, raw.recipe.presentation.subgroups
    if chosen is not None:
        return [name for name in chosen if name in {each.name for each in columns}]
    usable = [
        each
        for each, role in zip(columns, raw.cohort.roles, strict=True)
        if role.role != "outcome" and not role.gives_outcome_away
    ]
    sex = (
        each.name for each in usable if names_sex(each.name, each.levels) and len(levels_of(each).labels) <= 3
    )
    age = (each.name for each in usable if names_age(each.name) and each.kind == "numeric")
    return list(filter(None, [next(sex, None), next(age, None)]))


def subgroups_of(results: Results, cohort: Cohort, predictions: Predictions) -> list[Subgroup]:
    """`cohort` is under the file's names, and its rows are the predictions'."""
    found, present = [], {each.name for each in cohort.dataset.columns}
    for name in filter(present.__contains__, subgroup_columns(results)):
        levels = list(_levels(results, cohort, name))
        # A single subgroup would be the whole cohort again.
        for level, rows in levels if len(levels) > 1 else ():
            own = predictions.take(rows)
            found.append(Subgroup(names_of(results).of(name), level, own, _performance(results, own)))
    return found


def subgroup_table(results: Results, subgroups: list[Subgroup], title: str) -> Table:
    wording, keys = wording_for(results), list(wording_for(results).measures)

    def estimates(key: str) -> list[Estimate]:
        return [each.performance.estimates[key] if each.performance else Estimate() for each in subgroups]

    has_classes = len(results.target.classes) > 2
    fields = [
        Field("Subgroup", [f"{each.column}: {each.level}" for each in subgroups]),
        Field("Rows", [len(each.predictions.y) for each in subgroups], "count"),
        *(
            [Field("Events", [each.predictions.target.events for each in subgroups], "count")]
            if results.target.events
            else []
        ),
        *([Field(f"By {results.target.column}", list(map(_by_class, subgroups)))] if has_classes else []),
        *estimate_fields(capitalised(wording.score_name), estimates(keys[0])),
    ]
    fields += [
        field
        for key in keys[keys.index("calibration_slope") if "calibration_slope" in keys else len(keys) :]
        for field in estimate_fields(wording.measure_name(key), estimates(key), wording.measures[key].format)
    ]
    footnote = "The same predictions, judged within each subgroup."
    if has_classes:
        footnote += f" Counts are for {' / '.join(comparison_for(results.target).groups()[0])}."
        footnote += " One that is absent is left out of the comparisons." * any(
            not rows.any() for each in subgroups for rows in each.predictions.target.classes
        )
    if split := list(dict.fromkeys(each.column for each in subgroups if each.level.startswith("under "))):
        footnote += f" The cut in {listed(split, len(split))} is near the development data's median."
    if not all(each.performance for each in subgroups):
        footnote += f" Nothing is estimated where an outcome group has under {_FEWEST} subjects."
    return Table(title, tuple(fields), footnote)


def _by_class(subgroup: Subgroup) -> str:
    return " / ".join(f"{rows.sum():,}" for rows in subgroup.predictions.target.classes)


def _levels(results: Results, cohort: Cohort, name: str) -> Iterator[tuple[str, Mask]]:
    study, names, column = results.unlabelled.cohort, names_of(results), cohort.dataset.column(name)
    own = study.dataset.column(name)
    if is_category(own, study.design) or len(levels_of(own, study.rows).labels) <= MOST_CODES:
        levels = levels_of(column, cohort.rows)
        labels, commonest = (
            names.levels(name, levels.labels),
            np.argsort(-levels.counts, kind="stable")[:_MOST_LEVELS],
        )
        for code in shown_order(results.cohort.dataset.column(names.of(name)), labels):
            if code in commonest:
                yield labels[code], levels.codes == code
        return
    cut, values = _cut(at_limits(own)[study.rows]), at_limits(column)[cohort.rows]
    amount = f"{with_commas(cut)} {names.unit(name)}".strip()
    yield from (
        each
        for each in ((f"under {amount}", values < cut), (f"{amount} or more", values >= cut))
        if each[1].any()
    )


def _cut(values: Floats) -> float:
    """The median, in the fewest digits that part the rows nearly as it does."""
    values = values[~np.isnan(values)]
    # Where most rows have the lowest value, none lies under the median.
    exact = float(max(np.median(values), values[values > values.min()].min(initial=values.max())))
    below = np.mean(values < exact)
    cuts = (to_digits(exact, digits) for digits in range(2 + (abs(exact) >= 100), 11))
    leeway = _LEEWAY * min(below, 1 - below)
    return next((cut for cut in cuts if abs(np.mean(values < cut) - below) <= leeway), exact)


def _performance(results: Results, predictions: Predictions) -> Performance | None:
    if predictions.target.testable(predictions.subjects) < _FEWEST or not wording_for(results).can_test(
        predictions
    ):
        return None
    try:
        return assess(predictions, results.recipe.validation)
    except Refusal:
        return None
