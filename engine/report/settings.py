"""What someone needs to repeat an analysis: its settings, its seed and the software's versions."""

import platform
from importlib.metadata import version

import msgspec

import engine
from engine.report.coefficients import lambda_label
from engine.report.section import Paragraph, Section
from engine.report.table import Field, Table
from engine.results import Results
from engine.tuning.settings import TUNING_OPTIONS

_LIBRARIES = ("numpy", "scipy", "numba", "pandas")


def settings_section(results: Results) -> Section:
    recipe, cohort = results.recipe, results.cohort
    rows = [("Data file", cohort.dataset.name), ("Outcome", cohort.outcome)]
    if cohort.event is not None and cohort.reference is not None:
        rows += [("Event", cohort.event), ("Reference", cohort.reference)]
    rows.append(("Seed", str(recipe.seed)))
    rows += [
        (option.label, option.describe(getattr(recipe.tuning, option.name))) for option in TUNING_OPTIONS
    ]
    for result in results.methods.values():
        method = result.method
        rows.append(("Method", method.name))
        rows += [
            (f"{method.name}: {option.label}", option.describe(result.options[option.name]))
            for option in method.options
        ]
        if result.choice is not None:
            rows.append((f"{method.name}: penalty", lambda_label(result)))
    versions = [("Lariat", engine.__version__), ("Python", platform.python_version())]
    versions += [(library, version(library)) for library in _LIBRARIES]
    recipe_text = msgspec.json.format(msgspec.json.encode(recipe), indent=0).decode()
    return Section(
        "Settings",
        (
            _pairs("Settings", "Setting", "Value", rows),
            _pairs("Software", "Name", "Version", versions),
            Paragraph(recipe_text, "Recipe, for lariat run --recipe"),
        ),
    )


def _pairs(title: str, left: str, right: str, rows: list[tuple[str, str]]) -> Table:
    names, values = zip(*rows, strict=True)
    return Table(title, (Field(left, names), Field(right, values)))
