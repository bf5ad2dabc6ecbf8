"""What the hold-out set and the external cohort show of a model."""

from dataclasses import dataclass, replace

from engine.prediction.predictor import predictor_for
from engine.prediction.testing import Tested, tests_of
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Block, Paragraph, Section, headed
from engine.report.blocks.table import Field, Table
from engine.report.data.people import cohorts_table
from engine.report.labelled import labelled_cohort, names_of
from engine.report.selection.markers import alone_fields, rivals_of
from engine.report.validation.comparators import Contest, contest_sentences, contest_table, contests_of
from engine.report.validation.external import calls_at, external_test
from engine.report.validation.held_out import Calls
from engine.report.validation.subgroups import subgroup_table, subgroups_of
from engine.results import Results
from engine.text.wording import capitalised, counted, lowered
from engine.validation.alone import carried_over


@dataclass(frozen=True, eq=False)
class CohortAccount:
    """One cohort's test, under the results' names."""

    tested: Tested
    finding: Paragraph
    cautions: list[Paragraph]
    calls: Calls | None
    contests: list[Contest]
    blocks: list[Block]
    """The measures, the plots, and their details."""


def accounts_of_tests(results: Results, method_id: str) -> list[CohortAccount]:
    names, usual, accounts = names_of(results), predictor_for(results, method_id), []
    for tested in tests_of(results, method_id)[0]:
        predictor = replace(usual, model=usual.model.shifted(-tested.shift))
        cohort = labelled_cohort(tested.cohort, results.unlabelled.preprocessor, names)
        predictions = replace(tested.predictions, target=cohort.target)
        rivals = list(carried_over(results.comparators, results.cohort, cohort))
        finding, blocks = external_test(predictor, predictions, tested.name, rivals_of(rivals, ["accent"]))
        cautions = [
            each
            if tested.name in each.text
            else replace(each, text=f"In the {tested.name}, {lowered(each.text)}")
            for each in blocks
            if isinstance(each, Paragraph)
        ]
        cautions += headed(
            "",
            [f"In the {tested.name}, {lowered(names.in_text(each))}" for each in tested.warnings],
            caution=True,
        )
        exhibits = [
            replace(
                each,
                key=f"{tested.name}-{each.key}",
                title=f"{each.title} in the {tested.name}",
                caption=each.caption.removeprefix(f"The {tested.name}. "),
            )
            if isinstance(each, Figure)
            else each
            for each in blocks
            if not isinstance(each, Paragraph)
        ]
        contests = contests_of(rivals, predictions, tested.performance)
        accounts.append(
            CohortAccount(tested, finding, cautions, calls_at(predictor, predictions), contests, [*exhibits])
        )
    return accounts


def sections_of_tests(results: Results, method_id: str) -> list[Section]:
    problems = tests_of(results, method_id)[1]
    sections = [Section("Not tested", tuple(headed("", problems, caution=True)))] if problems else []
    for account in accounts_of_tests(results, method_id):
        tested, name = account.tested, account.tested.name
        left_out = [
            f"{counted(rows, 'row')} left out: {names_of(results).in_text(why)}."
            for why, rows in tested.cohort.left_out
        ]
        text = " ".join([account.finding.text, *contest_sentences(results, account.contests), *left_out])
        subgroups = subgroups_of(results, tested.cohort, tested.predictions)
        tables = (
            *contest_tables(results, account),
            subgroup_table(results, subgroups, f"Performance by subgroup, in the {name}"),
            recalibration_table([tested]),
            cohorts_table(results, [tested], predictor_for(results.unlabelled, method_id).needed),
        )
        blocks = (
            replace(account.finding, text=text),
            *account.cautions,
            *account.blocks,
            *(each for each in tables if each.rows),
        )
        sections.append(Section(capitalised(name), blocks))
    return sections


def contest_tables(results: Results, account: CohortAccount) -> list[Table]:
    rivals, name = [each.rival for each in account.contests], account.tested.name
    tables = [contest_table(results, account.contests, f"The model against the comparators, in the {name}")]
    if any(each.confusion for each in rivals):
        fields = Field("Comparator", [each.name for each in rivals]), *alone_fields(results, rivals)
        by = results.target.moment(results.horizon)
        footnote = (
            f"Directions and cut-offs are those of the development data{by and f', for an event by {by}'}."
        )
        tables.append(Table(f"Each comparator as a test, in the {name}", fields, footnote))
    return tables


def recalibration_table(tests: list[Tested]) -> Table:
    lines = {capitalised(each.name): each.line for each in tests if each.line}
    fields = (
        Field("Recalibrated to", list(lines)),
        Field("Intercept, a", [each[0] for each in lines.values()], "score"),
        Field("Slope, b", [each[1] for each in lines.values()], "score"),
    )
    footnote = (
        "The linear predictor LP becomes a + b × LP, which ranks everyone as before. As a and b were fitted to this "
        "cohort, the recalibrated model needs a test of its own."
    )
    return Table("Recalibration", fields, footnote)
