"""Simulated studies of every kind of outcome, and as many fresh subjects of each as are wanted."""

import dataclasses
from dataclasses import dataclass
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace
from scipy.special import expit

from engine.analysis import run_analysis
from engine.check.study import check_study
from engine.cohort.design import Design, Outcome
from engine.data.dataset import Column, Dataset
from engine.data.reading import Reading
from engine.recipe import Recipe, Validation
from engine.runtime.job import Job

HORIZON = 0.6
SHARED_BY_VISITS = 0.6
SET = 3


@dataclass(frozen=True)
class Scenario:
    family: str
    name: str
    people: int
    markers: int
    effects: tuple
    """Of the first markers. Those of a binary outcome are half as large again."""
    intercept: float = 0.0
    visits: int = 1
    covariates: tuple = ()
    """The effects of always-included columns."""
    has_heavy_tails: bool = False
    competes: bool = False
    has_strata: bool = False
    enters_late: bool = False

    def __str__(self):
        return f"{self.family}, {self.name}"

    def draw(self, random, people=None, visits=None):
        people, visits = people or self.people, visits or self.visits
        count, person = self.markers + len(self.covariates), np.repeat(np.arange(people), visits)
        X = 0.8**0.5 * random.normal(size=(count, people)) + 0.2**0.5 * random.normal(size=people)
        signal = self.effects @ X[: len(self.effects)] + self.covariates @ X[self.markers :]
        other = self.effects[::-1] @ X[: len(self.effects)]
        named = {name: values[person] for name, values in self._outcome(random, signal, other).items()}
        if self.family == "matched":
            # What was matched on moves the markers too.
            X += np.repeat(random.normal(size=(count, people // SET)), SET, axis=1)
        X = X[:, person]
        if self.visits > 1:
            X = SHARED_BY_VISITS**0.5 * X + (1 - SHARED_BY_VISITS) ** 0.5 * random.normal(size=X.shape)
            named["person"] = person.astype(float)
        named |= {f"marker {at}": values for at, values in enumerate(X[: self.markers])}
        named |= {f"known {at}": values for at, values in enumerate(X[self.markers :])}
        status = np.zeros(len(person), np.uint8)
        return Dataset(
            "simulated", tuple(Column(name, "numeric", v, status) for name, v in named.items()), Reading()
        )

    def _outcome(self, random, signal, other):
        count = len(signal)
        if self.family == "multinomial":
            odds = np.array([0 * signal, 1.5 * signal, 1.5 * other + self.intercept])
            return {"y": (odds + random.gumbel(size=odds.shape)).argmax(axis=0) * 1.0}
        if self.family == "ordinal":
            return {
                "y": np.digitize(1.5 * signal + random.logistic(size=count), [-1.4, 0, 1.4 - self.intercept])
                * 1.0
            }
        if self.family == "matched":
            odds = (1.5 * signal + random.gumbel(size=count)).reshape(-1, SET)
            return {
                "y": (odds == odds.max(axis=1, keepdims=True)).ravel() * 1.0,
                "set": np.arange(count) // SET * 1.0,
            }
        if self.family == "gaussian":
            errors = (
                random.standard_t(5, len(signal)) if self.has_heavy_tails else random.normal(size=len(signal))
            )
            return {"y": signal + errors}
        if self.family == "binomial":
            return {"y": (random.random(len(signal)) < expit(1.5 * signal + self.intercept)) * 1.0}
        if self.has_strata:
            centre = random.integers(3, size=count)
            within = dataclasses.replace(self, has_strata=False)._outcome(
                random, signal + 0.7 * (centre - 1), other
            )
            return within | {"centre": centre * 1.0}
        if self.enters_late:
            # The hazard is constant, so who is still at risk on entry starts afresh.
            entry = np.maximum(random.uniform(-0.15, 0.4, count), 0)
            after = dataclasses.replace(self, enters_late=False)._outcome(random, signal, other)
            return after | {"time": entry + after["time"], "entry": entry}
        event, censoring = (
            random.exponential(np.exp(-signal - self.intercept)),
            random.uniform(0.2, 2, len(signal)),
        )
        if self.competes:
            # The other event is likelier in the sick too, as another cause of death is.
            ends = np.array([censoring, event, random.exponential(np.exp(-0.3 * signal))])
            return {"y": ends.argmin(axis=0) * 1.0, "time": ends.min(axis=0)}
        return {"y": (event < censoring) * 1.0, "time": np.minimum(event, censoring)}

    def recipe(self, seed=0, **validation):
        roles = {f"known {at}": "always-included" for at in range(len(self.covariates))}
        roles |= {"person": "subject"} if self.visits > 1 else {}
        roles |= {f"marker {at}": "predictor" for at in range(self.markers)}
        is_timed = self.family == "cox"
        outcome = Outcome(
            column="y", time="time" if is_timed else None, event=None if self.family == "gaussian" else "1"
        )
        outcome = replace(
            outcome,
            competing_events=("2",) if self.competes else (),
            strata="centre" if self.has_strata else None,
            entry="entry" if self.enters_late else None,
            matched="set" if self.family == "matched" else None,
        )
        if self.family in ("multinomial", "ordinal"):
            outcome = Outcome(
                column="y", family=self.family, classes=tuple("0123"[: 3 + (self.family == "ordinal")])
            )
        settings = Validation(trees=False, horizon=HORIZON if is_timed else None, **validation)
        return Recipe(design=Design(outcome=outcome, roles=roles), validation=settings, seed=seed)

    def analysed(self, seed, **validation):
        check = check_study(self.draw(np.random.default_rng(seed)), self.recipe(seed, **validation))
        # The markers' confidence takes most of the time, and no figure here depends on it.
        with patch("engine.analysis._with_confidence", lambda results, _: results):
            return run_analysis(check.dataset, check.recipe, Job(1))


def _scenarios(family):
    some, few = (0.7, -0.5, 0.5, 0.3), (0.9, -0.7, 0.7)
    yield Scenario(family, "small", 60, 20, few)
    yield Scenario(family, "middling", 150, 30, some)
    yield Scenario(family, "wide", 90, 140, (*few, 0.5))
    if family == "gaussian":
        yield Scenario(family, "heavy tails", 300, 30, some, has_heavy_tails=True)
    else:
        yield Scenario(family, "rare event", 300, 30, some, {"binomial": -3.2, "cox": -2.8}.get(family, -2.2))
    yield Scenario(family, "repeated subjects", 60, 20, few, visits=3)
    yield Scenario(family, "covariates", 120, 20, some, covariates=(0.5, 0.3, 0.0))
    yield Scenario(family, "strong", 80, 20, (2.0, -1.5, 1.5))
    yield Scenario(family, "large", 600, 20, some)
    yield Scenario(family, "noise", 60, 50, ())


SCENARIOS = [scenario for family in ("binomial", "gaussian", "cox") for scenario in _scenarios(family)]
_SOME = "small", "middling", "wide", "rare event", "repeated subjects", "noise"
SCENARIOS += [
    dataclasses.replace(each, name=f"{word}, {each.name}", **{trait: True})
    for word, trait, names in (
        ("competing", "competes", _SOME),
        ("strata", "has_strata", ("small", "middling", "noise")),
        ("entry", "enters_late", ("small", "middling", "noise")),
    )
    for each in _scenarios("cox")
    if each.name in names
]
SCENARIOS += [
    each
    for family in ("multinomial", "ordinal", "matched")
    for each in _scenarios(family)
    if each.name in (*_SOME, "covariates")
    and not (family == "matched" and (each.intercept or each.visits > 1))
]
