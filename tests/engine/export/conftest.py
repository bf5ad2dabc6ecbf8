"""Made-up descriptions that use every kind of block, format and layer."""

import numpy as np
import pytest

from engine.report.blocks.figure import Axis, Band, Bars, Cells, Figure, Guide, Line, Points
from engine.report.blocks.palette import series
from engine.report.blocks.section import Paragraph, Section
from engine.report.blocks.table import Field, Table


@pytest.fixture
def names():
    return ("=1+1", "<b>x</b>", "$a_b$", "TNF-α", "年龄", "_IL6", "https://example.org", "007", 'a,"b"\tc')


@pytest.fixture
def table(names):
    return Table(
        "Selected markers",
        (
            Field("Marker", names),
            Field(
                "Odds ratio",
                np.array([1.42, 1.004, 1 / 3, 1234.5, 2e-7, 0, np.nan, np.inf, -12.34]),
                "number",
            ),
            Field("Per", ["doubling"] * 8 + [None]),
            Field("Chosen in", np.linspace(1, 0.2, 9), "percent"),
            Field("Measured", np.arange(9) * 700, "count"),
            Field("P", [0.0002, 0.001, 0.04, 0.5, 1, None, 0.2, 0.3, 0.4], "p-value"),
        ),
        footnote="Odds ratios are shrunk towards 1.",
    )


@pytest.fixture
def curves(names):
    x = np.geomspace(0.3, 0.0004, 60)
    paths = [Line(x, np.log(0.3 / x) * (i - 4) / 9, series(i), name) for i, name in enumerate(names[:8])]
    return Figure(
        "paths",
        "Coefficient paths of $a_b$ and 年龄",
        Axis("Penalty (λ)", log=True, reversed=True),
        Axis("Coefficient"),
        (Band(x, -x - 0.2, x + 0.2, label="±1 SE"), *paths, Points(x, x), Guide(0.02, label="Chosen")),
        caption="Each line is one marker.",
        numbers=Table(
            "Paths: numbers", (Field("Lambda", x, "number"), Field("Step", np.arange(60), "count"))
        ),
    )


@pytest.fixture
def bars(names):
    at = np.arange(8.0)
    layers = (Bars(at, 1.4 ** (at - 3), 1.0, horizontal=True), Points(1.5 ** (at - 3), at, hollow=True))
    return Figure(
        "bars", "Effects", Axis("Odds ratio", log=True), Axis("", reversed=True, names=names[:8]), layers
    )


@pytest.fixture
def heat_map(names):
    values = np.random.default_rng(0).uniform(-1, 1, (8, 8))
    values[0, 1] = np.nan
    axis = Axis("", names=names[:8])
    return Figure("map", "Correlations", axis, axis, (Cells(values, -1, 1, "Correlation", diverging=True),))


@pytest.fixture
def sections(table, curves, bars, heat_map):
    settings = Table(
        "Settings", (Field("Setting", ["Seed", "Folds"]), Field("Value", [1, "Ten folds, " * 14]))
    )
    nothing = Table("Dropped", (Field("Marker", []),), when_empty="No marker was dropped.")
    words = (
        Paragraph("The lasso selected 9 of 130 markers, and they predict the outcome well. " * 6, "Findings"),
        Paragraph("There are few events for so many markers.", caution=True),
    )
    return [
        Section("Summary", (*words, settings, table, nothing)),
        Section("Coefficients", (table, bars)),
        Section("Tuning", (curves, heat_map, bars)),
    ]
