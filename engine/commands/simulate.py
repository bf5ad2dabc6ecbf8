"""`lariat simulate`: a simulation study without the window."""

import math
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from engine.analysis import prepare
from engine.commands.answers import answered
from engine.commands.arguments import add_repeating, reading_recipe, with_analysis_options
from engine.commands.targets import require_no_input, require_suffix
from engine.commands.terminal import as_json, as_text
from engine.data.read import read_dataset
from engine.errors import Refusal
from engine.results import Results
from engine.runtime.files import check_writable
from engine.runtime.job import Job
from engine.simulation.designs.like_my_data import LikeMyData
from engine.simulation.findings import SimulationFindings
from engine.simulation.journal import usual_folder
from engine.simulation.number_list import NumberList
from engine.simulation.published import published
from engine.simulation.report.layouts import paper_tables
from engine.simulation.report.sections import cautions, write_studies
from engine.simulation.report.tables import headline_table, subjects_needed
from engine.simulation.runner import run_study
from engine.simulation.scenarios import DATA_DESIGNS, SCENARIOS, scenarios_matching, study_of_data
from engine.simulation.study import SIZES, AnyDesign, SimulationStudy, load_study, save_study


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    help = "an id from --list, a pattern such as 'vasquez2016-*', or a design saved as FILE.json"
    add("scenario", nargs="?", metavar="SCENARIO", help=help)
    add("--list", action="store_true", help="print every scenario")
    add("--replicates", metavar="N", type=int, help="default: 100")
    add_repeating(parser, "--method", "ID", "default: the paper's methods")
    add("--as-published", action="store_true", help="run the methods as the scenario's paper does")
    add("--sizes", metavar="N,N", help="the numbers of subjects")
    add_repeating(parser, "--set", "NAME=VALUE", "change the design")
    add("--seed", metavar="N", type=int, help="default: 0")
    add("--threads", metavar="N", type=int, help="default: one per core; it changes no number")
    add("--no-resume", action="store_true", help="neither reuse finished replicates nor keep new ones")
    add_repeating(parser, "--out", "FILE", "an .xlsx workbook, or the design as .json", Path)
    add("--json", action="store_true", help="print the result as JSON")

    add = parser.add_argument_group(f"for {', '.join(DATA_DESIGNS)}").add_argument
    add("--data", metavar="FILE", type=Path, help="your data file")
    add(
        "--plant",
        metavar="MARKER=EFFECT",
        action="append",
        default=[],
        help="a true odds or hazard ratio, or for an amount the change, per SD (repeats)",
    )
    as_run = "as for “lariat run”"
    add("--recipe", metavar="FILE.json", type=Path, help=as_run)
    add("--accept-suggestions", action="store_true", help=as_run)
    parser.set_defaults(stack=[], stack_sheet=[], compute=[])
    for name in [
        "--sheet",
        "--outcome",
        "--event",
        "--reference",
        "--family",
        "--order",
        "--time",
        "--strata",
        "--entry",
        "--matched",
        "--batch",
        "--subject",
    ]:
        add(name, metavar="NAME", help=as_run)
    for name, value in (
        ("--answer", "COLUMN=ANSWER"),
        ("--competing", "LEVEL"),
        ("--exclude", "COLUMN"),
        ("--adjust", "COLUMN"),
        ("--gold", "MARKER=COLUMN"),
    ):
        add(name, metavar=value, action="append", default=[], help=as_run)


def simulate(arguments: Namespace, job: Job) -> str:
    if arguments.list:
        titles = {id: each.title for id, each in SCENARIOS.items()}
        titles |= {id: design.TITLE for id, design in DATA_DESIGNS.items()}
        lines = (f"{id:34}{title}" for id, title in titles.items())
        return as_json(titles) if arguments.json else "\n".join(lines)
    if arguments.scenario is None:
        raise Refusal("No scenario is named; see “lariat simulate --list”.")
    data = _data(arguments, job.part(0, 0.01))
    studies = {id: _edited(study, arguments) for id, study in _studies(arguments.scenario, data).items()}
    _check(arguments, list(studies.values()))
    folder, found = None if arguments.no_resume else usual_folder(), {}
    for index, (id, study) in enumerate(studies.items()):
        part = job.part(0.01, 0.98).part(index / len(studies), (index + 1) / len(studies), id)
        found[id] = run_study(study, data, part, folder)
    everything = list(found.values())
    for path in arguments.out:
        if path.suffix.lower() == ".json":
            save_study(everything[0].study, path)
        else:
            write_studies(everything, path, job.part(0.98, 1))
    if not arguments.json:
        return _as_text(everything)
    described = {id: _described(findings) for id, findings in found.items()}
    return as_json({"scenarios": described} if len(found) > 1 else next(iter(described.values())))


def _data(arguments: Namespace, job: Job) -> Results | None:
    if arguments.data is None:
        return None
    # --method names what the study compares, which need not be a method of an analysis.
    recipe = with_analysis_options(reading_recipe(arguments), Namespace(**vars(arguments) | {"method": []}))
    read = partial(read_dataset, arguments.data, job=job)
    return prepare(*answered(read(recipe.reading), recipe, arguments, job, read), job)


def _studies(name: str, data: Results | None) -> dict[str, SimulationStudy]:
    if name.lower().endswith(".json"):
        return {name: load_study(Path(name))}
    if name not in DATA_DESIGNS:
        return {scenario.id: scenario.study for scenario in scenarios_matching(name)}
    if data is None:
        raise Refusal(
            f"“{name}” starts from your data; name the file with --data and its outcome with --outcome."
        )
    return {name: study_of_data(name, data)}


def _edited(study: SimulationStudy, arguments: Namespace) -> SimulationStudy:
    changes = {
        "design": _edited_design(study.design, arguments),
        "sizes": None if arguments.sizes is None else SIZES.parsed(arguments.sizes),
        "replicates": arguments.replicates,
        "as_published": arguments.as_published or None,
        "seed": arguments.seed,
    }
    study = study.edited(**{name: value for name, value in changes.items() if value is not None})
    return study.comparing(*arguments.method) if arguments.method else study


def _edited_design(design: AnyDesign, arguments: Namespace) -> AnyDesign:
    settings, changes = {setting.name: setting for setting in design.SETTINGS}, dict[str, Any]()
    for name, _, text in (assignment.partition("=") for assignment in arguments.set):
        if name not in settings:
            raise Refusal(f"This design has no setting “{name}”; it has {', '.join(settings) or 'none'}.")
        setting = settings[name]
        changes[name] = setting.parsed(text) if isinstance(setting, NumberList) else _number_or_text(text)
    if arguments.plant:
        if not isinstance(design, LikeMyData):
            raise Refusal("--plant is for like-my-data; change another design with --set.")
        changes["effects"] = dict(map(_planted, arguments.plant))
    return design.edited(changes)


def _number_or_text(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return text


def _planted(text: str) -> tuple[str, float]:
    marker, _, effect = text.rpartition("=")
    if not marker or isinstance(number := _number_or_text(effect), str):
        raise Refusal(f"--plant takes a marker and a number, such as Leptin=1.5, not “{text}”.")
    return marker, number


def _check(arguments: Namespace, studies: list[SimulationStudy]) -> None:
    if arguments.data is not None and not studies[0].design.NEEDS_DATA:
        raise Refusal(
            f"This scenario uses no data file; leave out --data, or choose {' or '.join(DATA_DESIGNS)}."
        )
    if len(studies) > 1 and (arguments.set or arguments.sizes):
        raise Refusal("--set and --sizes edit one scenario, and this pattern names several; name one.")
    for path in arguments.out:
        require_suffix(path, "--out", (".xlsx", ".json"))
        if path.suffix.lower() == ".json" and len(studies) > 1:
            raise Refusal("A saved design holds one scenario, and this pattern names several; name one.")
        require_no_input(path, [arguments.data, arguments.recipe])
        check_writable(path)


def _as_text(studies: list[SimulationFindings]) -> str:
    own = [subjects_needed(studies[0]), headline_table(studies[0])] if len(studies) == 1 else []
    notes = [text for findings in studies for text in cautions(findings)]
    opening = [studies[0].study.design.describe()] if own else []
    return "\n\n".join([*opening, *map(as_text, filter(None, [*own, *paper_tables(studies)])), *notes])


def _described(findings: SimulationFindings) -> dict[str, Any]:
    """`methods` is for the largest sample size; with several, `sizes` has each."""
    study = findings.study
    sizes = {size: {arm.id: _cell(findings, size, arm.id) for arm in findings.arms} for size in study.sizes}
    described = {
        "replicates": study.replicates,
        "subjects": study.sizes[-1],
        "seed": study.seed,
        "as_published": study.as_published,
        "notes": cautions(findings),
        "methods": sizes[study.sizes[-1]],
    }
    return described | {"sizes": sizes} if len(sizes) > 1 else described


def _cell(findings: SimulationFindings, size: int, arm: str) -> dict[str, Any]:
    cell = findings.cells[size, arm]
    keys = [f"{each}_{measure}" for measure in cell.scores for each in ("median", "mean", "min", "max")]
    estimates = {key: cell.estimate(key) for key in keys}
    errors = {key: each.error for key, each in estimates.items() if not math.isnan(each.error)}
    counts = zip(findings.population.markers, cell.times_selected.tolist(), strict=True)
    return {
        **{key: estimate.value for key, estimate in estimates.items()},
        "failed": cell.failed,
        "monte_carlo_error": errors,
        "published": published(findings.study.design, size, arm),
        "frequency": {marker: count / cell.fitted for marker, count in counts if count},
    }
