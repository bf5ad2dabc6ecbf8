"""How statistics are named and written."""

import math

from engine.methods.papers import PAPERS
from engine.simulation.findings import SimulationFindings
from engine.simulation.measures import Measure, MonteCarloEstimate, measure_named
from engine.simulation.study import AS_PUBLISHED
from engine.text.numbers import format_cell


def measure_of(key: str, findings: SimulationFindings) -> Measure:
    return measure_named(key.split("_", 1)[1], findings.population)


def with_error(estimate: MonteCarloEstimate, measure: Measure) -> str:
    scale, unit = (100, "%") if measure.is_share else (1, "")
    value, error = scale * estimate.value, scale * estimate.error
    if math.isnan(value):
        return ""
    places = 1 if measure.is_share else len(format_cell(value).partition(".")[2][:4])
    if value % 1 == 0 and not measure.is_share:
        places = 1
    return f"{value:,.{places}f}{unit}" + ("" if math.isnan(error) else f" ± {error:,.{places}f}")


def credit(findings: SimulationFindings) -> str:
    paper = findings.study.design.PAPER
    assert paper is not None
    how = (
        "Lariat followed the paper's recipes."
        if findings.study.as_published
        else "Lariat ran its own forms of the methods, which differ from some of the paper's on purpose. "
        f"“{AS_PUBLISHED.label}” follows the paper."
    )
    return f"Published values are from {PAPERS[paper].short}. {how}"
