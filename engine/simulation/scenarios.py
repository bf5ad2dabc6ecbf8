"""Every scenario of the four papers, and the studies that start from the user's data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product

from engine.errors import Refusal
from engine.methods.choice import MethodChoice
from engine.results import Results
from engine.simulation.designs.araveeporn2021 import FewSubjects
from engine.simulation.designs.design import SimulationDesign
from engine.simulation.designs.guo2015 import MixedPredictors
from engine.simulation.designs.like_my_data import LikeMyData, suggested_effects
from engine.simulation.designs.real_data import RandomSubsets, ValidationSubsets, gold_standards
from engine.simulation.designs.vasquez2016 import SerumPanel
from engine.simulation.designs.vasquez2019 import NoisyAssay
from engine.simulation.study import AnyDesign, SimulationStudy
from engine.tuning.folds import units_of

_VASQUEZ_2016 = ("lasso", "adaptive-lasso", "elastic-net", "iterated-lasso", "bolasso", "weighted-fusion")
_GUO_2015 = ("stepwise", "stability-selection", "lasso", "bolasso", "iterated-lasso", "bootstrap-ranking")
_VASQUEZ_2019 = ("lasso", "substitution", "corrected-lasso")
_ARAVEEPORN_2021 = (
    "lasso",
    "adaptive-lasso",
    "adaptive-lasso-gamma2",
    "elastic-net",
    "adaptive-elastic-net",
    "adaptive-elastic-net-gamma2",
)


@dataclass(frozen=True, eq=False)
class Scenario:
    id: str
    title: str
    row: str
    column: str
    """Where the paper's tables put it."""
    study: SimulationStudy


def _study(design: AnyDesign, sizes: Sequence[int], methods: Sequence[str]) -> SimulationStudy:
    return SimulationStudy(
        design=design, sizes=tuple(sorted(set(sizes))), methods=tuple(map(MethodChoice, methods))
    )


def _vasquez_2016() -> Iterator[Scenario]:
    weak, moderate, strong = (
        (0.05, -0.05, 0.1, 0.15, 0.2),
        (0.2, 0.4, 0.6, -0.6, 0.8),
        (1, -1, 1.25, 1.5, 1.75),
    )
    outcomes = (("overweight", 0.4, weak, moderate, 0.01, 0.2), ("obese", 0.12, moderate, strong, 0.1, 0.99))
    for (outcome, rate, smaller, larger, low, high), size, number in product(
        outcomes, (1000, 500), range(1, 6)
    ):
        if number == 5:
            design = SerumPanel.having(
                effects=(), random_effects=20, smallest_effect=low, largest_effect=high, correlation=0.5
            )
        else:
            design = SerumPanel.having(
                effects=smaller if number < 3 else larger, correlation=0.2 if number % 2 else 0.8
            )
        yield Scenario(
            f"vasquez2016-{number}-{outcome}-{size}",
            f"Scenario {number}, {outcome}, N = {size}",
            outcome.capitalize(),
            f"N = {size}, scenario {number}",
            _study(design.edited({"event_rate": rate}), [size], _VASQUEZ_2016),
        )


def _guo_2015() -> Iterator[Scenario]:
    sets = ((100, "", 2, 2), (200, "", 2, 2), (100, "small", 1.5, 0.75), (100, "smaller", 1, 0.25))
    for (predictors, name, correlated, independent), signals in product(sets, (8, 12, 16, 20)):
        design = MixedPredictors.having(
            predictors=predictors,
            signals=signals,
            correlated_effect=correlated,
            independent_effect=independent,
        )
        row = f"{signals} true of {predictors}" + (f", {name} effects" if name else "")
        for size in (50, 100, 200, 300, 500):
            id = f"guo2015-r{signals}-p{predictors}-n{size}-{name}".rstrip("-")
            yield Scenario(id, f"{row}, n = {size}", row, f"n = {size}", _study(design, [size], _GUO_2015))


def _vasquez_2019() -> Iterator[Scenario]:
    for number, (further, error_sd, share) in enumerate(product((0, 35), (0.5, 1.0), (0.1, 0.2)), 1):
        for corrected in range(6):
            design = NoisyAssay.having(
                random_effects=further, error_sd=error_sd, validation_share=share, corrected=corrected
            )
            title = f"Scenario {number}, " + (
                f"{corrected} corrected, {share:.0%}" if corrected else "none corrected"
            )
            study = _study(design, [1000], _VASQUEZ_2019 if corrected else ["lasso"])
            yield Scenario(f"vasquez2019-{number}-corrected{corrected}", title, title, "", study)


def _araveeporn_2021() -> Iterator[Scenario]:
    sizes = {20: (15,), 30: (15, 20, 25), 40: (20, 25, 30, 35), 50: (20, 25, 30, 35, 40)}
    for predictors in sizes:
        for size, variance in product(sizes[predictors], (1, 5, 10)):
            title = f"{predictors} markers, n = {size}, variance {variance}"
            study = _study(
                FewSubjects.having(predictors=predictors, variance=variance), [size], _ARAVEEPORN_2021
            )
            yield Scenario(f"araveeporn2021-p{predictors}-n{size}-var{variance}", title, title, "", study)


SCENARIOS = {
    scenario.id: scenario
    for scenario in (*_vasquez_2016(), *_guo_2015(), *_vasquez_2019(), *_araveeporn_2021())
}

_BY_DESIGN: dict[tuple[SimulationDesign, int], Scenario] = {
    (each.study.design, each.study.sizes[0]): each for each in SCENARIOS.values()
}

DATA_DESIGNS: dict[str, type[SimulationDesign]] = {
    "like-my-data": LikeMyData,
    "random-subsets": RandomSubsets,
    "validation-subsets": ValidationSubsets,
}


def scenarios_matching(pattern: str) -> list[Scenario]:
    matching = [scenario for id, scenario in SCENARIOS.items() if fnmatchcase(id, pattern)]
    if not matching:
        raise Refusal(f"There is no scenario “{pattern}”; see “lariat simulate --list”.")
    return matching


def scenario_of(design: SimulationDesign, size: int) -> Scenario | None:
    """None once a design has been edited, since the paper's numbers then no longer apply."""
    return None if design.NEEDS_DATA else _BY_DESIGN.get((design, size))


def study_of_data(id: str, data: Results) -> SimulationStudy:
    """One of DATA_DESIGNS, at sizes that suit these data."""
    sample, recipe = data.sample, data.recipe
    subjects = units_of(sample).total
    if id == "like-my-data":
        design = LikeMyData(effects=suggested_effects(data.terms, data.target))
        sizes = [min(max(round(subjects * factor), 30), 10_000) for factor in (0.5, 1, 2, 4)]
        methods = [choice for choice in recipe.methods if not data.methods[choice.id].method.needs_remeasured]
        study = _study(design, sizes, ()).edited(methods=tuple(methods))
        if len(methods) <= 1:
            study = study.comparing(*(choice.id for choice in methods), "lasso", "iterated-lasso")
    elif id == "random-subsets":
        sizes = [size for size in (15, 25, 40) if size <= 0.8 * subjects] or [10]
        study = _study(RandomSubsets.having(predictors=min(50, data.candidates)), sizes, _ARAVEEPORN_2021)
    else:
        subjects = units_of(sample.take(gold_standards(sample)[2])).total
        sizes = [max(round(subjects * share), 10 * step) for step, share in enumerate((0.1, 0.2), 1)]
        study = _study(ValidationSubsets(), sizes, _VASQUEZ_2019)
    return study.edited(tuning=recipe.tuning, seed=recipe.seed)
