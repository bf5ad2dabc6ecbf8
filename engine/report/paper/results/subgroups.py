"""Whether the model serves all groups alike."""

from itertools import groupby

from engine.cohort.vocabulary import names_sex
from engine.report.blocks.section import Block
from engine.report.paper.exhibits import pointing
from engine.report.paper.results.draft import Draft
from engine.report.validation.held_out import with_interval
from engine.report.validation.subgroups import Subgroup, subgroup_table, subgroups_of
from engine.text.numbers import decimals
from engine.text.wording import listed, lowered

_MOST_QUOTED = 4
_SEXES = dict.fromkeys(("f", "female"), "in women") | dict.fromkeys(("m", "male"), "in men")
_IDEALS = {"calibration_slope": 1, "calibration_intercept": 0, "observed_to_expected": 1, "mean_error": 0}


def by_subgroup(draft: Draft) -> list[Block]:
    results, sentences = draft.results, []
    cohorts = [
        (f"the {each.tested.name}", each.tested.cohort, each.tested.predictions) for each in draft.tests
    ]
    if draft.held_out:
        cohorts.insert(
            0, ("cross-validation", results.unlabelled.cohort, results.predictions(draft.held_out))
        )
    for where, cohort, predictions in cohorts:
        found = subgroups_of(results, cohort, predictions)
        if not (known := [each for each in found if each.performance]):
            continue
        first, *others = (_scores(draft, list(each)) for _, each in groupby(known, lambda each: each.column))
        table = subgroup_table(results, found, f"Performance by subgroup, in {where}")
        opening = f"In {where}, the {draft.wording.score_name} was {first}."
        sentences += [pointing(opening, draft.exhibits.extra(table)), *(f"It was {each}." for each in others)]
        if small := [_among(draft, each) for each in found if not each.performance]:
            which = listed(small, joint="or") if len(small) <= _MOST_QUOTED else "in the other subgroups"
            sentences.append(f"The numbers were too small for an estimate {which}.")
        sentences += (faults := _miscalibrated(draft, known))
        draft.limitations += [f"In subgroups of {where}, {lowered(each)}" for each in faults]
    return draft.exhibits.paragraph("Subgroups", *sentences)


def _scores(draft: Draft, levels: list[Subgroup]) -> str:
    if len(levels) <= _MOST_QUOTED:
        return listed(
            [
                f"{with_interval(each.score, [own.score for own in levels])} {_among(draft, each)}"
                for each in levels
            ]
        )
    low, high = (
        f"{decimals(each.score.value)} {_among(draft, each)}"
        for each in (end(levels, key=lambda each: each.score.value) for end in (min, max))
    )
    return f"between {low} and {high}"


def _among(draft: Draft, subgroup: Subgroup) -> str:
    column, level = subgroup.column, subgroup.level
    if level.casefold() in _SEXES and names_sex(column, (level,) * (len(level) > 1)):
        return _SEXES[level.casefold()]
    return f"where {draft.spoken.of(column)} was {draft.spoken.level(column, level)}"


def _miscalibrated(draft: Draft, subgroups: list[Subgroup]) -> list[str]:
    parts = [
        f"{_among(draft, each)}, {draft.measured(key, found)}"
        for each in subgroups
        for key, found in (each.performance.estimates if each.performance else {}).items()
        if key in _IDEALS and (found.low > _IDEALS[key] or found.high < _IDEALS[key])
    ]
    more = "; the table gives the others" * (len(parts) > _MOST_QUOTED)
    return [f"Calibration was imperfect: {'; '.join(parts[:_MOST_QUOTED])}{more}."] * bool(parts)
