"""The options that several commands share, and the Recipe that they make."""

import csv
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from engine.cohort.design import Outcome, QualityControl, Role
from engine.cohort.holdout import typed_holdout
from engine.cohort.rows import omission_of
from engine.data.dataset import Dataset
from engine.data.reading import Formula, Part
from engine.errors import Refusal
from engine.methods.choice import MethodChoice
from engine.preprocess.leftovers import respelled
from engine.recipe import Recipe, load_recipe

_Choices = TypeVar("_Choices", bound=Struct)


def add_data_arguments(parser: ArgumentParser, what: str = "a spreadsheet, text or statistics file") -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help=what)
    add("--sheet", metavar="NAME", help="the workbook's sheet to read")
    add_repeating(parser, "--stack", "FILE", "add the rows of another plate or cohort", Path)
    add_repeating(parser, "--stack-sheet", "NAME", "add the rows of another sheet of the workbook")
    add_repeating(parser, "--compute", "NAME=FORMULA", 'add a column, such as "Ratio=[IL-6]/[IL-10]"')
    add("--recipe", metavar="FILE.json", type=Path, help="every choice, as the window saves it")


def reading_recipe(arguments: Namespace) -> Recipe:
    """From the options that every command with a data file has."""
    recipe = load_recipe(arguments.recipe) if arguments.recipe else Recipe()
    parts = [Part(sheet=name) for name in arguments.stack_sheet]
    parts += [Part(path=str(path.absolute())) for path in arguments.stack]
    return with_formulas(
        replace(
            recipe, reading=with_given(recipe.reading, sheet=arguments.sheet, stack=tuple(parts) or None)
        ),
        arguments,
    )


def with_formulas(recipe: Recipe, arguments: Namespace) -> Recipe:
    given = dict(pair(text, "--compute takes NAME=FORMULA") for text in arguments.compute)
    texts = {each.name: each.text for each in recipe.reading.formulas} | {
        name.strip(): text.strip() for name, text in given.items()
    }
    return replace(
        recipe, reading=replace(recipe.reading, formulas=tuple(map(Formula, texts, texts.values())))
    )


def add_design_arguments(parser: ArgumentParser) -> None:
    add, repeating = parser.add_argument, partial(add_repeating, parser)
    add("--outcome", metavar="COLUMN", help="what to predict")
    add("--time", metavar="COLUMN", help="follow-up times, for a time to event; --outcome is then the event")
    add("--event", metavar="LEVEL", help="the outcome's level that counts as the event")
    add("--reference", metavar="LEVEL", help="the level it is compared with; any other is left out")
    repeating("--competing", "LEVEL", "a status that rules the event out, such as another cause of death")
    add("--strata", metavar="COLUMN", help="for a time to event: each value has its own baseline hazard")
    add("--entry", metavar="COLUMN", help="for a time to event: when each row began to be at risk")
    add("--matched", metavar="COLUMN", help="the sets of one case and its controls")
    add(
        "--order",
        metavar="LEVEL,LEVEL,...",
        help="grades from the lowest up, or the classes with the reference first",
    )
    add(
        "--family",
        metavar="NAME",
        help="binomial, gaussian, cox, multinomial or ordinal (default: from the outcome)",
    )
    repeating("--exclude", "COLUMN", "ignore a column")
    repeating("--adjust", "COLUMN", "always include a column")
    add("--batch", metavar="COLUMN", help="correct for this plate or batch")
    add("--subject", metavar="COLUMN", help="rows that share this value always stay together")
    repeating("--gold", "MARKER=COLUMN", "a marker's gold-standard measurement, for corrected-lasso")
    repeating("--only", "COLUMN", "use no other marker, as for fixed-model")
    repeating("--compare", "COLUMN", "a single marker or score to beat")
    repeating("--cost", "MARKER=COST", "what a marker costs, for best-panel (default: 1)")
    repeating("--omit", "ID=REASON", "leave out one sample, named by its ID or as “row 12”")
    add(
        "--hold-out",
        metavar="WHICH",
        help='keep rows for one final test: 0.3, "Site=B" or "Date>=2024-01-31"',
    )
    add("--qc", metavar="COLUMN=TEXT", help="the QC samples; markers that are unsteady in them are left out")
    add(
        "--qc-cv",
        metavar="SHARE",
        type=float,
        help="the highest CV that a marker may have there (default: 0.3)",
    )
    repeating("--answer", "COLUMN=ANSWER", "answer the study check's question about a column")


def add_risk_arguments(parser: ArgumentParser, horizon_help: str, whose_prevalence: str) -> None:
    parser.add_argument("--horizon", metavar="TIME", type=float, help=horizon_help)
    help = f"that for which risks are given (default: {whose_prevalence})"
    parser.add_argument("--prevalence", metavar="SHARE", type=float, help=help)


def add_repeating(parser: ArgumentParser, name: str, metavar: str, help: str, type: type = str) -> None:
    parser.add_argument(
        name, metavar=metavar, type=type, action="append", default=[], help=f"{help} (repeats)"
    )


def with_given(choices: _Choices, **options: Any) -> _Choices:
    """An option that was left out is None, and changes nothing."""
    return replace(choices, **{name: value for name, value in options.items() if value is not None})


def with_analysis_options(recipe: Recipe, arguments: Namespace) -> Recipe:
    stored = {choice.id: choice for choice in recipe.methods}
    methods = tuple(stored.get(id, MethodChoice(id)) for id in dict.fromkeys(arguments.method))
    return with_given(with_design_options(recipe, arguments), methods=methods or None, seed=arguments.seed)


def as_spelled_in(dataset: Dataset, recipe: Recipe, arguments: Namespace) -> Recipe:
    given = (
        omission_of(dataset, *pair(text, "--omit takes ID=REASON"))
        for text in vars(arguments).get("omit", ())
    )
    design = replace(recipe.design, omitted=tuple(dict.fromkeys((*recipe.design.omitted, *given))))
    design, plan = respelled(dataset, design, recipe.preprocessing)
    return replace(recipe, design=design, preprocessing=plan)


def answers_by_column(arguments: Namespace, dataset: Dataset) -> dict[str, set[str]]:
    given: dict[str, set[str]] = {}
    for text in arguments.answer:
        name, answer = pair(text, "--answer takes COLUMN=ANSWER")
        given.setdefault(dataset.column(dataset.spelling(name)).name, set()).add(answer)
    return given


def with_design_options(recipe: Recipe, arguments: Namespace) -> Recipe:
    design, outcome = recipe.design, recipe.design.outcome
    if arguments.outcome is not None and (outcome is None or outcome.column != arguments.outcome):
        outcome = Outcome(column=arguments.outcome)
    if outcome is None:
        raise Refusal("No outcome is chosen; name its column with --outcome.")
    given = {
        name: vars(arguments).get(name)
        for name in ("event", "reference", "family", "time", "strata", "entry", "matched")
    }
    if (order := vars(arguments).get("order")) is not None:
        given["classes"] = tuple(
            level.strip() for level in next(csv.reader([order], skipinitialspace=True), [""])
        )
    outcome = with_given(
        outcome, **given, competing_events=tuple(vars(arguments).get("competing", ())) or None
    )

    wanted: dict[Role, list[str | None]] = {
        "ignored": arguments.exclude,
        "always-included": arguments.adjust,
        "batch": [arguments.batch],
        "subject": [arguments.subject],
    }
    roles: dict[str, Role] = {}
    for role, columns in wanted.items():
        for column in filter(None, columns):
            if column in outcome.columns or roles.setdefault(column, role) != role:
                raise Refusal(f"“{column}” is given two roles; name it in one option only.")
    gold = design.gold | dict(pair(text, "--gold takes MARKER=COLUMN") for text in arguments.gold)
    only, comparators, costs = (vars(arguments).get(name, ()) for name in ("only", "compare", "cost"))
    design = replace(
        design,
        outcome=outcome,
        roles=design.roles | roles,
        gold=gold,
        costs=design.costs | dict(map(_cost, costs)),
    )
    qc, most_cv = (vars(arguments).get(name) for name in ("qc", "qc_cv"))
    quality = QualityControl(*pair(qc, "--qc takes COLUMN=TEXT")) if qc else design.quality
    if most_cv is not None and quality is None:
        raise Refusal("--qc-cv is for the QC samples; name them with --qc.")
    design = replace(design, quality=quality and with_given(quality, most_cv=most_cv))
    if (held := vars(arguments).get("hold_out")) is not None:
        design = replace(design, holdout=typed_holdout(str(held)))
    lists = {"only": tuple(only) or None, "comparators": tuple(comparators) or None}
    return replace(recipe, design=with_given(design, **lists))


def _cost(text: str) -> tuple[str, float]:
    marker, _, cost = text.rpartition("=")
    try:
        return marker or text, float(cost if marker else "")
    except ValueError:
        raise Refusal(f"--cost takes MARKER=COST, with a number, not “{text}”.") from None


def pair(text: str, usage: str) -> tuple[str, str]:
    """Split at the first equals sign that is not the first character, so that a name may start with one."""
    left, _, right = text[1:].partition("=")
    if not right:
        raise Refusal(f"{usage}, not “{text}”.")
    return text[0] + left, right
