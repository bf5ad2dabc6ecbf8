"""Simulated studies whose truth is known: clean ones, and one of each kind that can be misread."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from engine.analysis import run_analysis
from engine.check.study import check_study
from engine.cohort.design import Design, Outcome
from engine.data.read import read_pasted
from engine.recipe import Recipe, Validation

QUICK = Validation(folds=5, repeats=1, trees=False)
WORDS = ("alpha", "bravo", "delta", "echo", "golf", "india", "kilo", "lima", "mike", "oscar", "papa", "tango")


@dataclass(frozen=True)
class Study:
    cells: pd.DataFrame
    outcome: str = "Case"
    time: str | None = None
    event: str | None = None
    roles: dict = field(default_factory=dict)
    named: dict = field(default_factory=dict)
    """From each column's first name to its present one."""

    def name(self, column):
        return self.named.get(column, column)

    def neutral(self, seed):
        """With every column called by a word that says nothing, and the columns in another order."""
        random, count = np.random.default_rng(seed), self.cells.shape[1]
        words = [f"{first}{second}" for first in WORDS for second in WORDS]
        named = dict(zip(self.cells, random.choice(words, count, replace=False).tolist(), strict=True))
        return replace(
            self, cells=self.cells.rename(columns=named).iloc[:, random.permutation(count)], named=named
        )

    def check(self, validation=QUICK):
        outcome = Outcome(
            column=self.name(self.outcome), time=self.time and self.name(self.time), event=self.event
        )
        design = Design(outcome=outcome, roles={self.name(name): role for name, role in self.roles.items()})
        return check_study(
            read_pasted(self.cells.to_csv(index=False)), Recipe(design=design, validation=validation)
        )

    def results(self, validation=QUICK):
        """With every suggestion accepted."""
        check = self.check(validation)
        return run_analysis(check.dataset, check.recipe)


def headline(results):
    return results.held_out("lasso").performance.score.value


def markers(z, spread=0.8):
    return pd.DataFrame(np.exp(2 + spread * z).round(3), columns=[f"M{at + 1}" for at in range(z.shape[1])])


def binary(random, eta):
    return (random.random(len(eta)) < expit(eta)).astype(int)


def plain(random, rows=300, count=12, effect=0.0):
    """M1 has the effect."""
    z = random.normal(size=(rows, count))
    return markers(z).assign(Case=binary(random, effect * z[:, 0])), z


def followed(random, rows=400, effect=0.8):
    z = random.normal(size=(rows, 12))
    event, censoring = random.exponential(9 * np.exp(-effect * z[:, 0])), random.uniform(4, 12, rows)
    return markers(z).assign(
        Years=np.minimum(event, censoring).round(2) + 0.01, Death=(event < censoring) * 1
    )


def repeated(random, people=40, visits=3, shared=0.7):
    person = np.repeat(np.arange(people), visits)
    z = shared**0.5 * random.normal(size=(people, 40))[person]
    z += (1 - shared) ** 0.5 * random.normal(size=z.shape)
    return markers(z).assign(Case=random.permutation(np.arange(people) % 2)[person]), person


def on_plates(random, auc=0.5, share=0.8, limits="none", rows=200):
    """Four plates, two with `share` cases and two with as many controls. Four of 20 markers carry the AUC."""
    plate = np.arange(rows) * 4 // rows
    y = (random.random(rows) < np.where(plate < 2, share, 1 - share)) * 1
    z = random.normal(size=(rows, 20))
    z[:, :4] += y[:, None] * ndtri(auc) * np.sqrt(2 / 4)
    cells = markers(z if limits == "by plate" else z + random.normal(0, 0.6, (4, 20))[plate])
    for name in cells if limits != "none" else ():
        shares = random.uniform(0.1, 0.57, 4) if limits == "by plate" else np.full(4, 1 / 3)
        limit = np.quantile(cells[name], shares).round(2)[plate]
        cells[name] = np.where(
            cells[name] < limit, np.char.add("<", limit.astype(str)), cells[name].astype(str)
        )
    return cells.assign(Plate=plate + 1, Case=y)


def clean(random):
    """Any kind of outcome, with an ID, covariates, gaps, limits and correlated markers, and nothing wrong."""
    rows, count = random.choice([40, 80, 150, 300, 600]), random.choice([5, 15, 40, 120])
    rho = random.choice([0, 0.3, 0.6])
    z = rho**0.5 * random.normal(size=(rows, 1)) + (1 - rho) ** 0.5 * random.normal(size=(rows, count))
    age, sex, stage = (
        random.normal(60, 11, rows).round(),
        random.integers(2, size=rows),
        random.integers(1, 5, rows),
    )
    eta = z[:, :3] @ random.uniform(-1, 1, 3) + 0.03 * (age - 60) + 0.3 * sex + 0.25 * (stage - 2.5)
    z += 0.3 * sex[:, None] * random.normal(size=count) + 0.01 * (age[:, None] - 60) * random.normal(
        size=count
    )
    shape = random.integers(4)
    cells = [
        markers(z),
        markers(z, 0.15),
        (100 * markers(z)).round().astype(int),
        np.log2(markers(z)).round(3),
    ][shape]
    cells = cells.astype(object).mask(random.random(cells.shape) < random.choice([0, 0.03]))
    for name in cells.columns[3::4] if shape == 0 else ():
        cells[name] = cells[name].mask(cells[name] < 4, "<4")
    cells = cells.assign(
        Age=age, Sex=np.array(["F", "M"])[sex], Stage=stage, Children=random.poisson(1.5, rows),
        Smoking=random.choice(["never", "former", "current"], rows), ID=[f"S-{at:04}" for at in range(rows)],
    )  # fmt: skip
    kind = random.integers(3)
    if kind == 0:
        cells = cells.assign(Case=binary(random, eta - 0.3))
        return Study(cells.sort_values("Case") if random.random() < 0.3 else cells)
    if kind == 1:
        return Study(cells.assign(Y=(50 + 4 * eta + random.normal(0, 5, rows)).round(1)), "Y")
    event = 6 * np.exp(-eta / 1.5) * random.weibull(random.choice([1, 1.5]), rows)
    censoring = random.uniform(2, 12, rows) if random.random() < 0.5 else random.exponential(12, rows)
    times = np.minimum(event, censoring).round(2) + 0.01
    return Study(cells.assign(Years=times, Death=(event < censoring) * 1), "Death", "Years")
