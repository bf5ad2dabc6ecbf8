"""How well the model predicts, in cross-validation and in each test cohort."""

from collections.abc import Sequence
from dataclasses import replace

from engine.prediction.predictor import predictor_for
from engine.prediction.testing import EXTERNAL
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Block, Paragraph
from engine.report.blocks.table import Table
from engine.report.data.people import cohorts_table
from engine.report.labelled import labelled_reason, names_of
from engine.report.paper.exhibits import pointing
from engine.report.paper.results.calibration import calibration_sentences
from engine.report.paper.results.draft import Draft, quoted_estimate
from engine.report.paper.tables import at_fixed_specificity
from engine.report.validation.account import account_of
from engine.report.validation.comparators import Contest, contest_table, contests
from engine.report.validation.held_out import with_interval
from engine.report.validation.methods import side_by_side_tables
from engine.report.validation.other_cohorts import CohortAccount, contest_tables, recalibration_table
from engine.text.numbers import decimals, percent
from engine.text.wording import counted, listed, lowered
from engine.validation.thresholds import Confusion

# The figures of the main text, by the ends of their keys.
_TOPICS = {
    "roc": "discrimination",
    "margins": "discrimination",
    "calibration": "calibration",
    "observed": "calibration",
    "meier": "the outcome by risk group",
}


def internal_validation(draft: Draft) -> list[Block]:
    results, exhibits = draft.results, draft.exhibits
    if draft.held_out is None:
        return exhibits.paragraph("Internal validation", "The model was not validated internally.")
    first, *others = draft.score_sentences("In nested cross-validation", draft.held_out.performance)
    sentences = [pointing(first, exhibits.main(draft.performance)), *others]
    sentences += draft.wording.paper_sentences(results.predictions(draft.held_out))
    if aimed := at_fixed_specificity(results):
        # The threshold was found from these same predictions, which only this interval allows for.
        sentences.append(
            f"At {percent(results.recipe.validation.specificity)} specificity, which was reached at a predicted "
            f"risk of {percent(results.threshold(draft.id) or 0)}, sensitivity was {quoted_estimate(aimed, 'percent')}."
        )
    else:
        sentences += _at_threshold(draft, results.confusion(draft.id))
    blocks = account_of(results, in_paper=True).blocks
    sentences += _shown(draft, blocks, _TOPICS | {"decision": "net benefit"})
    sentences += calibration_sentences(draft, "cross-validation", blocks, draft.held_out.performance)
    found = contests(results, draft.id)
    sentences += _contests(
        draft, "cross-validation", found, contest_table(results, found, "The model against the comparators")
    )
    return exhibits.paragraph("Internal validation", *sentences, *_other_models(draft))


def other_cohorts(draft: Draft) -> list[Block]:
    table = _cohorts_compared(draft) if draft.tests else None
    return [block for account in draft.tests for block in _other_cohort(draft, account, table)]


def _cohorts_compared(draft: Draft) -> Table:
    tests, names = [each.tested for each in draft.tests], names_of(draft.prose)
    table = cohorts_table(draft.results, tests, predictor_for(draft.results.unlabelled).needed)
    notes = [table.footnote]
    for each in tests:
        notes += [
            f"Excluded from the {each.name}: {count:,} ({labelled_reason(why, names)})."
            for why, count in each.cohort.left_out
        ]
        own = draft.wording.by_horizon(each.predictions.target)
        own += [f"{counted(each.filled, 'record')} had a predictor imputed."] * bool(each.filled)
        notes += [f"In the {each.name}, {'; '.join(lowered(text[:-1]) for text in own)}."] * bool(own)
    return replace(table, footnote=" ".join(notes))


def _other_cohort(draft: Draft, account: CohortAccount, compared: Table | None) -> list[Block]:
    tested, exhibits, name = account.tested, draft.exhibits, account.tested.name
    first, *others = draft.score_sentences(f"In this {name.split()[-1]}", tested.performance)
    sentences = [
        f"The {name} had {draft.wording.rows_tested(tested.predictions)}{exhibits.main(compared)}.",
        *draft.wording.by_horizon(tested.predictions.target),
        pointing(first, exhibits.main(draft.performance)),
        *others,
        *_at_threshold(draft, account.calls.confusion if account.calls else None),
        *_shown(draft, [each for each in account.blocks if isinstance(each, Figure)], _TOPICS),
        *calibration_sentences(draft, f"the {name}", account.blocks, tested.performance),
        *_contests(draft, f"the {name}", account.contests, *contest_tables(draft.results, account)),
    ]
    if tested.line:
        intercept, slope = map(decimals, tested.line)
        where = exhibits.extra(replace(recalibration_table([tested]), title=f"Recalibration to the {name}"))
        sentences.append(
            f"Recalibration gave an intercept of {intercept} and a slope of {slope}, estimated jointly{where}."
        )
    heading = "External validation" if name == EXTERNAL else "Test in the hold-out set"
    return exhibits.paragraph(heading, *sentences)


def _at_threshold(draft: Draft, counts: Confusion | None) -> list[str]:
    if counts is None or (threshold := draft.results.threshold(draft.id)) is None:
        return []
    sensitivity, specificity = (
        quoted_estimate(each, "percent") for each in (counts.sensitivity, counts.specificity)
    )
    return [
        f"With a predicted risk of {percent(threshold)} or more as positive, sensitivity was "
        f"{sensitivity} and specificity {specificity}."
    ]


def _shown(draft: Draft, blocks: Sequence[Block], topics: dict[str, str]) -> list[str]:
    """Figures on these topics go into the main text, and the rest that a paper would print into the supplement."""
    printed = [each for each in blocks if not isinstance(each, Paragraph) and each.printed]
    main = {
        each: topic
        for each in printed
        if isinstance(each, Figure) and each.layers and (topic := topics.get(each.key.rpartition("-")[2]))
    }
    shown = listed(list(dict.fromkeys(main.values())))
    sentences = [f"{draft.exhibits.main(*main)[2:-1]} show{'s' * (len(main) == 1)} {shown}."] if main else []
    rest = [
        f"the {lowered(each.title)}{where}"
        for each in printed
        if each not in main and (where := draft.exhibits.extra(each))
    ]
    return sentences + [f"The supplement gives {listed(rest)}."] * bool(rest)


def _contests(draft: Draft, where: str, found: list[Contest], *tables: Table) -> list[str]:
    sentences = []
    for rival, _, difference, _ in found:
        verdict = (
            ", so the model did worse" if difference.high < 0 else ", so the model was not shown to do better"
        )
        if not difference.low > 0:
            draft.limitations.append(
                f"In {where}, the model was not shown to beat {draft.spoken.of(rival.name)} alone."
            )
        sentences.append(
            f"For {draft.spoken.of(rival.name)} alone, the {draft.wording.score_name} was "
            f"{decimals(rival.score.value)}; the difference in favour of the model was "
            f"{with_interval(difference)}{'' if difference.low > 0 else verdict}."
        )
    return [*sentences[:-1], pointing(sentences[-1], draft.exhibits.extra(*tables))] if sentences else []


def _other_models(draft: Draft) -> list[str]:
    results, name, parts = draft.results, draft.wording.score_name, draft.gain_sentences()
    assert draft.held_out is not None
    others = [
        f"{decimals(own.performance.score.value)} with {result.method.technique or f'the {result.method.in_prose}'}, "
        f"a change from the primary model of {with_interval(results.gain(own, draft.held_out))}"
        for result, _ in results.finished[1:]
        if (own := results.held_out(result.method.id))
    ]
    parts += [f"On the same folds, the {name} was {'; '.join(others)}."] if others else []
    return (
        [*parts[:-1], pointing(parts[-1], draft.exhibits.extra(*side_by_side_tables(results)))]
        if parts
        else []
    )
