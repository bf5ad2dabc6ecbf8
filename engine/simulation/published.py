"""The papers' own results, as they are printed."""

import csv
from functools import cache
from pathlib import Path

import resources
from engine.simulation.designs.design import SimulationDesign
from engine.simulation.scenarios import scenario_of

_FOLDER = Path(resources.__file__).parent / "published"


@cache
def _rows(paper: str) -> dict[tuple[str, str], dict[str, str]]:
    with (_FOLDER / f"{paper}.csv").open(encoding="utf-8", newline="") as stream:
        return {(row.pop("scenario", ""), row.pop("method")): row for row in csv.DictReader(stream)}


def printed(design: SimulationDesign, size: int, arm: str) -> dict[str, str]:
    """By statistic, such as "median_auc". Empty unless the design and the size are the paper's own."""
    scenario = scenario_of(design, size)
    if scenario is None or design.PAPER is None:
        return {}
    return {key: text for key, text in _rows(design.PAPER).get((scenario.id, arm), {}).items() if text}


def published(design: SimulationDesign, size: int, arm: str) -> dict[str, float]:
    return {key: float(text) for key, text in printed(design, size, arm).items()}


def guo_false_positives(arm: str) -> str:
    """Guo et al. give figures and words, but no numbers."""
    return _rows("guo2015").get(("", arm), {}).get("false_positives", "")
