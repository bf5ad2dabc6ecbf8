"""Table 1, which describes the people; and the same for the study beside the cohorts that test its model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.cohort.blocks import at_limits, is_missing, is_whole
from engine.cohort.cohort import Cohort, is_category
from engine.cohort.levels import levels_of, match_labels
from engine.cohort.roles import is_predictor
from engine.cohort.vocabulary import names_clinical_measure, names_endpoint, names_follow_up, names_sex
from engine.comparison.characteristics import Characteristic, Units, count_levels, summarise_amount
from engine.comparison.protocol import comparison_for
from engine.data.dataset import Column, Dataset, Status
from engine.prediction.testing import Tested
from engine.preprocess.logarithm import MOST_SKEWNESS
from engine.preprocess.summaries import skewness
from engine.report.blocks.table import Field, Table
from engine.report.data.marker_values import INDENT, printed_rows
from engine.report.labelled import names_of
from engine.report.names import cased
from engine.results import Results
from engine.runtime.arrays import Mask
from engine.text.wording import capitalised

_MOST_CATEGORIES, _MOST_LEVELS, _MOST_COMPARED, _FEW_CODES = 25, 20, 25, 5


class _People(NamedTuple):
    """One column of a table."""

    heading: str
    dataset: Dataset
    units: Units


def clinical_columns(results: Results) -> list[str]:
    """Under the file's names: those chosen, or else the covariates, the categories, and measures such as age."""
    raw = results.unlabelled
    cohort, chosen = raw.cohort, raw.recipe.presentation.described
    if chosen is not None:
        return [name for name in chosen if name in {each.name for each in cohort.dataset.columns}]
    known, others = [], []
    for column, role in zip(cohort.dataset.columns, cohort.roles, strict=True):
        name, topics = column.name, cohort.design.checked.get(column.name, ())
        is_usable = is_predictor(role) or (
            role.role == "ignored" and not role.gives_outcome_away and not topics
        )
        if (
            not is_usable
            or column.kind not in ("numeric", "categorical")
            or len(column.levels) > _MOST_LEVELS
        ):
            continue
        if role.role == "always-included" or names_clinical_measure(name) or names_sex(name, column.levels):
            known.append(name)
        elif role.role == "ignored" and role.set_by_user:
            # It may have been left out for coming after the sample.
            continue
        elif is_counted(column, cohort) and not (names_endpoint(name) or names_follow_up(name)):
            others += [name] if len(np.unique(levels_of(column, cohort.rows).codes)) > 1 else []
    # So many are genotypes or the like.
    return known + others * (len(others) <= _MOST_CATEGORIES)


def people_table(results: Results) -> Table:
    cohort, (labels, codes) = results.unlabelled.cohort, comparison_for(results.target).groups()
    is_bare = all(
        label.casefold() in ("yes", "no", "true", "false") or len(label) < 3 or label[0].isdigit()
        for label in labels
    )
    groups = [_people("Overall", cohort, codes >= 0)]
    groups += [
        _people(f"{results.target.column}: {label}" if is_bare else capitalised(label), cohort, codes == code)
        for code, label in enumerate(labels)
        if len(labels) > 1
    ]
    columns = clinical_columns(results)
    table = _table("Characteristics of the participants", groups, columns, results)
    return replace(table, when_empty="No column looks clinical; choose some under Report.")


def cohorts_table(results: Results, tests: Sequence[Tested], inputs: Sequence[str]) -> Table:
    """`inputs` are the model's, under the file's names."""
    cohort = results.unlabelled.cohort
    named = [("Development", cohort), *((capitalised(each.name), each.cohort) for each in tests)]
    groups = [_people(heading, each, np.ones(len(each.rows), bool)) for heading, each in named]
    columns = list(dict.fromkeys([*clinical_columns(results), *inputs[:_MOST_COMPARED]]))
    table = _table("The cohorts compared", groups, columns, results)
    if not (classes := [name for name, _, _ in results.target.class_names]):
        return table
    cells = [
        [f"{name}{' (samples)' * (cohort.subjects is not None)}" for name in classes],
        *(
            [_share(count, len(each.rows)) for _, _, count in cohort.target.classes_among(each.target)]
            for _, each in named
        ),
    ]
    fields = (
        replace(field, cells=[*field.cells, *more]) for field, more in zip(table.fields, cells, strict=True)
    )
    return replace(table, fields=tuple(fields), markers=())


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})"


def _people(heading: str, cohort: Cohort, members: Mask) -> _People:
    rows, of_row = cohort.rows[members], None
    if cohort.subjects is not None:
        of_row = np.unique(cohort.subjects[members], return_inverse=True)[1]
    count = len(rows) if of_row is None else of_row.max(initial=-1) + 1
    return _People(heading, cohort.dataset, Units(rows, of_row, (np.arange(count),)))


def is_counted(column: Column, cohort: Cohort) -> bool:
    if is_category(column, cohort.design):
        return True
    values = column.values[cohort.rows]
    is_coded = (
        is_whole(values[None])[0]
        and not np.isin(column.status, (Status.BELOW_LIMIT, Status.ABOVE_LIMIT)).any()
    )
    return bool(is_coded) and len(np.unique(values[~np.isnan(values)])) <= _FEW_CODES


def _table(title: str, groups: Sequence[_People], columns: Sequence[str], results: Results) -> Table:
    study, names = results.unlabelled.cohort, names_of(results)
    lines: list[tuple[str, str, list[str]]] = []
    own = {
        each.name: each.summary
        for each in comparison_for(study.target).characteristics(study.dataset, groups[0].units)
    }
    for name in dict.fromkeys([*columns, *own]):
        found = [next((c for c in each.dataset.columns if c.name == name), None) for each in groups]
        # A cohort that never recorded it has nothing to compare.
        is_other = [each.dataset is not study.dataset for each in groups]
        if any(is_other) and all(
            c is None or is_missing(c, each.units.rows).all()
            for c, each, other in zip(found, groups, is_other, strict=True)
            if other
        ):
            continue
        has_levels = is_counted(study.dataset.column(name), study) or (
            name in names.changed and bool(names.changed[name].levels)
        )
        described = (
            _counted(name, found, groups)
            if has_levels
            else _summarised(name, found, groups, own.get(name) == "median")
        )
        described = replace(
            described,
            name=names.of(name),
            levels=tuple(cased(each, False) for each in names.levels(name, described.levels)),
        )
        rows = printed_rows(described, results.cohort.dataset.column(described.name), names.unit(name))
        lines += [(row.marker, row.label, row.summaries) for row in rows]
        gaps = [
            int(is_missing(column, each.units.rows).sum()) if column else len(each.units.rows)
            for column, each in zip(found, groups, strict=True)
        ]
        lines += (
            [(described.name, f"{INDENT}Missing, n", [f"{each:,}" for each in gaps])] if any(gaps) else []
        )
    fields = [Field("Characteristic", [label for _, label, _ in lines])]
    fields += [
        Field(f"{each.heading} (n\u00a0=\u00a0{each.units.count:,})", [cells[place] for _, _, cells in lines])
        for place, each in enumerate(groups)
    ]
    text = " ".join(label for _, label, _ in lines)
    notes = (
        ("(SD)" in text, "SD: standard deviation."),
        ("[IQR]" in text, "IQR: interquartile range."),
        ("(%)" in text and "Missing, n" in text, "Percentages are of those with a value."),
        ("Missing, n" not in text, "None of the characteristics in this table had a missing value."),
        (
            study.subjects is not None,
            "Each subject counts once, with their mean or commonest value; gaps are counted in rows.",
        ),
    )
    return Table(
        title,
        tuple(fields),
        " ".join(note for applies, note in notes if applies),
        [name for name, _, _ in lines],
    )


def _counted(name: str, columns: Sequence[Column | None], groups: Sequence[_People]) -> Characteristic:
    found = [
        count_levels(column, each.units) if column else None
        for column, each in zip(columns, groups, strict=True)
    ]
    levels: list[str] = []
    for each in filter(None, found):
        levels += [
            level
            for level, place in zip(each.levels, match_labels(each.levels, levels), strict=True)
            if place < 0
        ]
    numbers = np.zeros((len(levels), len(groups)))
    for place, own in enumerate(found):
        if own is not None:
            numbers[match_labels(own.levels, levels), place] = own.numbers[:, 0]
    return Characteristic(name, "counts", numbers, 0, levels=tuple(levels))


def _summarised(
    name: str, columns: Sequence[Column | None], groups: Sequence[_People], by_rank: bool
) -> Characteristic:
    first, rows = columns[0], groups[0].units.rows
    assert first is not None
    is_censored = any(
        np.isin(each.status, (Status.BELOW_LIMIT, Status.ABOVE_LIMIT)).any() for each in columns if each
    )
    by_rank |= is_censored or not abs(skewness(at_limits(first)[None, rows])[0]) <= MOST_SKEWNESS
    numbers = [
        summarise_amount(column, each.units, by_rank).numbers
        if column and column.kind == "numeric"
        else np.full((2 + by_rank, 1), np.nan)
        for column, each in zip(columns, groups, strict=True)
    ]
    return Characteristic(name, "median" if by_rank else "mean", np.hstack(numbers), 0)
