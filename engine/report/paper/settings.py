"""What someone needs to repeat an analysis: its settings, its seed and the software's versions."""

from datetime import date
from typing import Any

import msgspec

from engine.recipe import validation_options
from engine.report.blocks.section import Paragraph, Section
from engine.report.blocks.table import Field, Table
from engine.report.labelled import names_of
from engine.report.outcome import wording_for
from engine.report.selection.coefficients import lambda_label
from engine.results import Results
from engine.tuning.settings import TUNING_OPTIONS


def settings_section(results: Results, is_exported: bool = False) -> Section:
    recipe, cohort = results.recipe, results.cohort
    rows = [
        *[("Exported", date.today().isoformat())] * is_exported,
        ("Data file", cohort.dataset.name),
        ("Outcome", cohort.target.column),
        *wording_for(results).setting_rows(),
        ("Seed", str(recipe.seed)),
    ]
    validation = validation_options(cohort.target.settings)[: None if recipe.validation.enabled else 1]
    for owner, options in ((recipe.tuning, TUNING_OPTIONS), (recipe.validation, validation)):
        rows += [(o.label, o.describe(getattr(owner, o.name))) for o in options if o.name != "horizon"]
    for result in results.methods.values():
        method = result.method
        rows.append(("Method", method.name))
        for option in method.options:
            rows.append((f"{method.name}: {option.label}", option.describe(result.options[option.name])))
        if result.is_resized:
            rows.append((f"{method.name}: size picked afterwards", str(result.index + 1)))
        if result.choice is not None:
            rows.append((f"{method.name}: penalty", lambda_label(result)))
    recipe_text = msgspec.json.format(
        msgspec.json.encode(_without_defaults(results.unlabelled.recipe)), indent=0
    ).decode()
    settings = _pairs("Settings", "Setting", "Value", rows)
    software = _pairs("Software", "Name", "Version", list(results.software))
    renamed = {
        name: each for name, each in names_of(results).changed.items() if name in recipe.presentation.labels
    }
    labels = (
        [
            _pairs(
                "Labels",
                "In the file",
                "In the results",
                [(name, results.with_unit(each.label)) for name, each in renamed.items()],
            )
        ]
        if renamed
        else []
    )
    return Section(
        "Settings", (settings, software, *labels, Paragraph(recipe_text, "Recipe, for lariat run --recipe"))
    )


def _without_defaults(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_without_defaults(item) for item in value]
    if isinstance(value, dict):
        return {key: _without_defaults(item) for key, item in value.items()}
    if not isinstance(value, msgspec.Struct):
        return value
    chosen = {}
    for field in msgspec.structs.fields(value):
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        if (choice := getattr(value, field.name)) != default:
            chosen[field.encode_name] = _without_defaults(choice)
    return chosen


def _pairs(title: str, left: str, right: str, rows: list[tuple[str, str]]) -> Table:
    names, values = zip(*rows, strict=True)
    return Table(title, (Field(left, names), Field(right, values)))
