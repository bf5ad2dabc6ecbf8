"""Studies whose true markers are known: real or simulated markers, with an outcome planted on a few of them."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit

from engine.analysis import prepare
from engine.check.study import check_study
from engine.cohort.design import Design, Group, Outcome
from engine.data.read import read_dataset
from engine.recipe import Recipe
from engine.runtime.job import Job
from tests.real_data import REAL_FOLDER, REAL_SETS

FRESH = 3000
_OTHER_CANCERS = ("Breast", "Esophagus", "Liver", "Lung", "Ovary", "Pancreas", "Stomach")
_COLORECTAL = Outcome(column="Tumor type", event="Colorectum", reference=Group(levels=_OTHER_CANCERS))
REAL_OUTCOMES = {
    **{
        name.split("_")[0]: (name, design)
        for name, design in REAL_SETS.items()
        if name.startswith(("alzheimer", "golub", "wisconsin", "coimbra", "cancerseek"))
    },
    "colorectal": ("cancerseek_proteins.csv", Design(outcome=_COLORECTAL, roles={"cancer": "ignored"})),
}


@cache
def real_sample(name):
    file, design = REAL_OUTCOMES[name]
    check = check_study(read_dataset(REAL_FOLDER / file), Recipe(design=design))
    return prepare(check.dataset, check.recipe, Job(1)).sample


@cache
def _real_markers(name):
    columns = real_sample(name).columns
    columns = columns[[len(np.unique(column)) > 2 for column in columns]]
    columns = columns[np.sort(np.argsort(-columns.var(axis=1))[:500])]
    return ((columns - columns.mean(axis=1, keepdims=True)) / columns.std(axis=1, keepdims=True)).T


@dataclass(frozen=True)
class Study:
    X: np.ndarray
    y: np.ndarray
    beta: np.ndarray
    groups: np.ndarray
    forced: np.ndarray
    subjects: np.ndarray | None
    fresh: tuple
    """X and y of new subjects."""

    @property
    def arguments(self):
        return {"groups": self.groups, "forced": self.forced, "subjects": self.subjects}

    @property
    def true_markers(self):
        return set(self.groups[self.beta != 0]) - set(self.groups[self.forced])


@dataclass(frozen=True)
class Planted:
    name: str
    people: int
    true: int
    spread: float
    """Of the log odds."""
    markers: int = 0
    """Simulated, in blocks of 10 that correlate at 0.6; or 0 for the real markers that `name` names."""
    extra: str = ""

    def draw(self, random, family="binomial", is_noise=False):
        count = self.people + FRESH
        X = self._markers(random, count)
        beta, groups, forced = np.zeros(X.shape[1]), np.arange(X.shape[1]), np.empty(0, int)
        true = random.choice(len(beta), self.true, replace=False)
        beta[true] = random.uniform(0.5, 1.5, self.true) * random.choice([-1, 1], self.true)
        beta *= 0 if is_noise else self.spread / (X @ beta).std()
        if self.extra == "covariates":
            # Age drives a third of the markers, which are false once it is allowed for.
            age, sex = random.normal(size=count), random.integers(2, size=count)
            X[:, ::3] = 0.8 * X[:, ::3] + 0.6 * age[:, None]
            X, beta, forced = (
                np.column_stack([X, age, sex]),
                np.append(beta, [0.8, 0.5]),
                len(beta) + np.arange(2),
            )
            groups = np.arange(len(beta))
        if self.extra == "factors":
            for number, effects in enumerate(([1.2, 0, -1.0], [0] * 2, [0] * 4, [0] * 7)):
                levels = random.choice(
                    len(effects) + 1, count, p=(shares := 0.75 ** np.arange(len(effects) + 1)) / shares.sum()
                )
                X = np.column_stack([X, levels[:, None] == np.arange(1, len(effects) + 1)])
                beta = np.append(beta, np.multiply(effects, not is_noise))
                groups = np.append(groups, [self.markers + number] * len(effects))
        signal, subjects, rows = (X - X.mean(axis=0)) @ beta, None, slice(self.people)
        y = _outcome(random, family, signal)
        fresh = X[self.people :], y[self.people :]
        if self.extra not in ("replicates", "visits"):
            return Study(X[rows], y[rows], beta, groups, forced, subjects, fresh)
        subjects = np.repeat(np.arange(self.people), 3)
        noise = 0.5 * random.normal(size=(len(subjects), len(beta)))
        if self.extra == "replicates" and not is_noise:
            # An error along the signal would make a row's true effects smaller than those that were planted.
            noise -= np.outer(noise @ beta, beta) / (beta @ beta)
        X = X[subjects] + noise
        if self.extra == "visits":
            return Study(
                X,
                _outcome(random, family, X @ beta + random.normal(size=self.people)[subjects]),
                beta,
                groups,
                forced,
                subjects,
                fresh,
            )
        return Study(X, y[subjects], beta, groups, forced, subjects, fresh)

    def _markers(self, random, count):
        if self.markers:
            shared = random.normal(size=(count, self.markers // 10)).repeat(10, axis=1)
            return 0.6**0.5 * shared + 0.4**0.5 * random.normal(size=(count, self.markers))
        real = _real_markers(self.name)
        return real[
            np.append(random.permutation(len(real))[: self.people], random.integers(len(real), size=FRESH))
        ]


def _outcome(random, family, signal):
    """The errors of all three are about as large as a logistic model's."""
    if family == "binomial":
        return (random.random(len(signal)) < expit(signal)) * 1.0
    if family == "gaussian":
        return signal + 1.8 * random.normal(size=len(signal))
    time, censored = random.exponential(np.exp(-signal)), random.uniform(0, 2, len(signal))
    return np.column_stack([np.minimum(time, censored), time < censored])


PLAIN = (
    Planted("alzheimer", 333, 6, 2),
    Planted("golub", 72, 3, 3),
    Planted("cancerseek", 400, 6, 2),
    Planted("1000 x 100", 1000, 10, 2, 100),
    Planted("200 x 1000", 200, 6, 2.5, 1000),
)
EXTRAS = tuple(
    Planted(extra, 300, 6, 2, 100, extra) for extra in ("covariates", "factors", "replicates", "visits")
)
