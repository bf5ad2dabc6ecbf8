"""Whether each marker's ratio is the same throughout, as a model of proportional hazards or odds assumes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from engine.report.blocks.table import Field, Table
from engine.results import Results
from engine.runtime.arrays import Floats, Indices
from engine.runtime.job import Job
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.solver.standardise import standardise
from engine.solver.unpenalised import Likelihood
from engine.text.wording import listed

_MOST_TERMS, _SIGNIFICANT = 100, 0.05


class Drift(NamedTuple):
    chi_square: float
    freedom: int
    p: float


def score_test(score: Floats, variance: Floats, least: float) -> Drift:
    if np.linalg.eigvalsh(variance)[0] < least:
        return Drift(np.nan, len(score), np.nan)
    chi_square = float(score @ np.linalg.solve(variance, score))
    return Drift(chi_square, len(score), float(special.chdtrc(len(score), chi_square)))


@dataclass(frozen=True)
class Assumption:
    name: str
    """What is proportional: “hazard” or “odds”."""
    changes: str
    """Over what the ratio may change."""
    test: str
    advice: str
    most_terms: Callable[[Sample], float]
    drifts: Callable[[Sample, Model, Sequence[Indices]], list[Drift]]
    """For each group of the sample's variables, at their unpenalised fit."""

    @property
    def plural(self) -> str:
        return f"{self.name.removesuffix('s')}s"

    def tests(self, results: Results, model: Model) -> dict[str, Drift]:
        """By column; the last, with no name, is of all together. Empty where there is no unpenalised fit."""
        terms = model.selected
        if not 0 < len(terms) <= min(_MOST_TERMS, self.most_terms(results.sample)):
            return {}
        sample = results.sample.only(terms)
        likelihood = Likelihood(standardise(sample, precise=True), Job())
        maximum = likelihood.maximise(likelihood.independent(np.arange(len(terms))))
        if not maximum.exists:
            return {}
        kept, fitted = likelihood.terms(maximum.variables), likelihood.model(maximum.variables, maximum.beta)
        columns = results.columns(terms[kept])
        groups = {name: np.flatnonzero([each == name for each in columns]) for name in columns} | {
            "": np.arange(len(kept))
        }
        found = self.drifts(
            sample.only(kept), Model(model.family, fitted.baseline, fitted.coef[kept]), list(groups.values())
        )
        return dict(zip(groups, found, strict=True))

    def table(self, results: Results, model: Model) -> Table:
        tests, ratio = self.tests(results, model), model.family.ratio_label.lower()
        fields = (
            Field("Marker", [name or "All together" for name in tests]),
            Field("χ²", [test.chi_square for test in tests.values()], "score"),
            Field("df", [test.freedom for test in tests.values()], "count", "Degrees of freedom."),
            Field(
                "p",
                [test.p for test in tests.values()],
                "p-value",
                f"Small where the {ratio} drifts.",
            ),
        )
        footnote = (
            f"A small p means that the {ratio} changes {self.changes}, and the one reported is an average. "
            f"{self.test}, in an unpenalised fit of the model's terms; p is not corrected for the number of tests."
        )
        if results.cohort.subjects is not None:
            footnote += " It treats a subject's rows as independent."
        if untested := [name for name in dict.fromkeys(results.columns(model.selected)) if name not in tests]:
            footnote += f" Not listed, since the others determine them: {listed(untested)}."
        reason = self._unchecked(model) if len(model.selected) else "The model holds no marker to check."
        return Table(
            f"Check of proportional {self.plural}", fields, footnote if tests else "", list(tests), reason
        )

    def cautions(self, results: Results, model: Model) -> list[str]:
        if not len(model.selected):
            return []
        if not (tests := self.tests(results, model)):
            return [self._unchecked(model)]
        # Among many markers, some p is small by chance.
        if not any(test.p * (len(tests) - 1 if name else 1) < _SIGNIFICANT for name, test in tests.items()):
            return []
        drifting = listed([name for name, test in tests.items() if name and test.p < _SIGNIFICANT])
        return [
            f"{self.plural.capitalize()} do not look proportional for {drifting or 'the markers together'}: the effect "
            f"changes {self.changes}, so {'an' if self.name == 'odds' else 'a'} {model.family.ratio_label.lower()} is "
            f"an average. {self.advice}"
        ]

    def _unchecked(self, model: Model) -> str:
        return (
            f"Proportional {self.plural} were not checked: that needs an unpenalised fit of the model's "
            f"{len(model.selected):,} terms, which are too many for the study, or order its outcomes perfectly."
        )
