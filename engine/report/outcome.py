"""How a kind of outcome reads and looks in the results."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from engine.cohort.target import Target
from engine.comparison.estimates import Basis
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Section
from engine.report.blocks.table import Field, Table
from engine.report.validation.held_out import Calls, Series, estimate_fields
from engine.results import Results
from engine.runtime.arrays import Floats, Indices
from engine.solver.model import Model
from engine.text.numbers import Format, decimals
from engine.text.wording import Citations, capitalised, counted, lowered
from engine.validation.performance import Estimate, Performance, Predictions


class MeasureName(NamedTuple):
    name: str
    """With {} for the horizon or the fixed specificity."""
    reading: str
    format: Format = "score"
    compared: bool = True
    """Whether a printed table of methods has room for it."""
    interval: str = ""
    """How its interval is made, where that is not as usual for such a measure."""


FROM_CHANCE = "0.5 is chance, and 1 is perfect"
SLOPE = MeasureName("Calibration slope", "1 is ideal; less is too extreme")


def fault_of(slope: Estimate) -> str:
    """What a calibration slope other than 1 says of the predictions."""
    return "too extreme" if slope.value < 1 else "too close to the average"


@dataclass(frozen=True, eq=False)
class Wording(ABC):
    """What is not abstract adds nothing to the results."""

    results: Results
    target: Target
    horizon: float

    measures: ClassVar[dict[str, MeasureName]]
    """By their keys in a Performance, the headline first."""
    within_batches: ClassVar[str]
    """How they allow for batches that follow the outcome."""
    bases: ClassVar[dict[Basis, str]] = {}
    """Why a univariable estimate was made in an unusual way, where the usual reason does not hold."""
    checklists: ClassVar[tuple[str, ...]] = ("TRIPOD+AI",)
    smoothing: ClassVar[str] = (
        "Smooth calibration curves came from a logistic regression on a restricted cubic spline of the predicted "
        "log odds."
    )
    latent_model: ClassVar[str] = "linear regression"
    """How the sampler restates the outcome."""
    table_one_test: ClassVar[str] = ""
    """Where one test serves all of Table 1: what it is."""
    tree_error: ClassVar[MeasureName] = MeasureName("RMSE", "", "number")
    test_needs: ClassVar[str] = "whose outcomes are not all the same"
    precise_test_needs: ClassVar[str] = "subjects"

    @property
    def foretold(self) -> str:
        return self.target.column

    @property
    @abstractmethod
    def rises(self) -> str:
        """What does, with a positive coefficient."""

    @property
    def effects_are(self) -> str:
        """To follow “coefficients”, “slopes” or “odds ratios”."""
        return f"are changes in {self.rises}"

    @abstractmethod
    def outcome_sentence(self) -> str:
        """For the Summary."""

    @property
    def aim(self) -> str:
        """To follow “a model to predict”."""
        return self.foretold

    def count_sentences(self) -> list[str]:
        """How the outcome fell out, for a paper's results."""
        return []

    def follow_up_sentences(self) -> list[str]:
        return []

    @abstractmethod
    def participant_sentences(self) -> list[str]:
        """For the methods text, as are the next three."""

    @abstractmethod
    def regression(self, cite: Citations) -> str: ...

    def by_horizon(self, cohort: Target) -> list[str]:
        """The counts on which the measures at the horizon rest."""
        return []

    def paper_sentences(self, predictions: Predictions) -> list[str]:
        """What a paper adds to the measures."""
        return []

    def model_sentences(self, cite: Citations) -> list[str]:
        return []

    @abstractmethod
    def measure_sentences(self, cite: Citations) -> list[str]: ...

    def risk_sentences(self) -> list[str]:
        """For the end of the methods text: for whom the risks hold."""
        return []

    def risk_notes(self) -> list[str]:
        """What stands beside every risk."""
        return []

    def risk_cautions(self) -> list[str]:
        return []

    def setting_rows(self) -> list[tuple[str, str]]:
        return []

    def figures_used(self) -> dict[str, object]:
        """For JSON, as is the next."""
        return {}

    def validation_details(self, predictions: Predictions) -> dict[str, object]:
        return {}

    @property
    def measured_at(self) -> str:
        """What fills the measures' names."""
        return self.target.moment(self.horizon)

    def measure_name(self, key: str) -> str:
        return self.measures[key].name.format(self.measured_at)

    def measure_in_prose(self, key: str) -> str:
        name = self.measure_name(key).replace("Observed/expected", "ratio of observed to expected risk")
        return name if name.startswith("Brier") else lowered(name)

    @property
    def score_name(self) -> str:
        return self.measure_name(next(iter(self.measures)))

    @property
    def unit_of_errors(self) -> str:
        return ""

    @property
    def measure_format(self) -> Format:
        """Errors are in the outcome's units, and can be of any size."""
        return "score" if all(each.format == "score" for each in self.measures.values()) else "number"

    @abstractmethod
    def score_in_words(self, performance: Performance) -> str: ...

    def performance_sentences(self, method_id: str, performance: Performance) -> list[str]:
        """For the Summary, after the score."""
        return []

    def calibration_cautions(self, performance: Performance) -> list[str]:
        slope = performance.estimates.get("calibration_slope", Estimate())
        if not performance.beats_chance or not (slope.high < 1 or slope.low > 1):
            return []
        return [
            f"The predictions are {fault_of(slope)} (calibration slope {decimals(slope.value)}, where "
            "1 is ideal), so they "
            "rank subjects better than they tell any one subject's outlook."
        ]

    def why_unmeasured(self, performance: Performance) -> list[str]:
        if np.isnan(performance.estimates.get("calibration_slope", Estimate(1)).value):
            return [
                "There is no calibration slope where models often hold no marker, or part the groups fully."
            ]
        return []

    @abstractmethod
    def plots(self, series: list[Series], source: str, calls: Calls | None) -> list[Figure]:
        """Of the first of `series`, beside the others. `source` says whose predictions they are."""

    def details(self, own: Series, source: str, calls: Calls | None, limits: Floats) -> list[Section]:
        """To follow the plots. `limits` are those of the model's risk groups."""
        return []

    def plots_by_method(self, series: list[Series]) -> list[Figure]:
        return []

    def assumptions(self, model: Model) -> list[Section]:
        return []

    def assumption_cautions(self, model: Model) -> list[str]:
        return []

    def can_test(self, predictions: Predictions) -> bool:
        """In a new cohort, as are the next three."""
        return bool(np.ptp(predictions.y))

    def rows_tested(self, predictions: Predictions) -> str:
        return counted(len(predictions.y), "row")

    def test_size(self, predictions: Predictions) -> float:
        return len(predictions.y)

    def test_cautions(self, predictions: Predictions) -> list[str]:
        return []

    @property
    def prediction_name(self) -> str:
        return "Predicted risk" if self.target.link.is_probability else "Predicted value"

    @property
    @abstractmethod
    def prediction_meaning(self) -> str: ...

    def prediction_fields(self, eta: Floats, ending: str = "") -> list[Field]:
        link = self.target.link
        format: Format = "percent" if link.is_probability else "number"
        if not link.classes:
            return [Field(self.prediction_name + ending, link.mean(eta), format)]
        return [
            Field(f"{self.prediction_name} of {name}", cells, format)
            for name, cells in zip(link.classes, link.mean(eta).T, strict=True)
        ]

    def own_fields(self, model: Model, eta: Floats, entries: Floats, strata: Indices | int) -> list[Field]:
        """Predictions from each subject's own time of entry."""
        return []

    def intercept_sentences(self) -> list[str]:
        return []

    def baseline_tables(self, model: Model, digits: int | None) -> list[Table]:
        return []

    def measures_table(
        self, title: str, header: str, performance: Performance, footnote: str, *beside: Field
    ) -> Table:
        estimates = performance.estimates
        fields = (
            Field("Measure", [capitalised(self.measure_name(key)) for key in estimates]),
            *estimate_fields(header, list(estimates.values()), self.measure_format),
            *beside,
            Field("How to read it", [self.measures[key].reading for key in estimates], printed=False),
        )
        return Table(title, fields, " ".join([footnote, *self.why_unmeasured(performance)]).strip())


def wording_for(results: Results, horizon: float | None = None) -> Wording:
    horizon = results.horizon if horizon is None else horizon
    return results.target.part("wording")(results, results.target, horizon)
