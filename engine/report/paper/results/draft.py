"""What the parts of a paper's results share with one another, and with its abstract."""

from functools import cached_property

import numpy as np

from engine.presentation import Naming
from engine.report.blocks.table import Table
from engine.report.labelled import labelled, names_of
from engine.report.names import Names
from engine.report.outcome import wording_for
from engine.report.paper.exhibits import Exhibits
from engine.report.paper.tables import performance_table
from engine.report.validation.held_out import with_interval
from engine.report.validation.other_cohorts import accounts_of_tests
from engine.results import Results
from engine.text.numbers import decimals, typeset_alike
from engine.text.wording import capitalised, listed
from engine.validation.performance import Estimate, Performance

MOST_NAMED, MOST_DESCRIBED = 12, 40
_QUOTED = (
    "auc_at_horizon",
    "rmse",
    "accuracy",
    "calibration_slope",
    "calibration_intercept",
    "observed_to_expected",
)


class Draft:
    """`results` has the names as tables give them, and `prose` as sentences do."""

    def __init__(self, results: Results) -> None:
        self.results, self.prose = labelled(results), labelled(results, in_prose=True)
        self.result, self.model = results.finished[0]
        self.id, self.wording = self.result.method.id, wording_for(self.prose)
        self.held_out, self.exhibits = results.held_out(self.id), Exhibits()
        self.tests = accounts_of_tests(self.results, self.id)
        self.limitations: list[str] = []
        """Findings that the discussion must take up, gathered as the results are written."""

    @cached_property
    def spoken(self) -> Names:
        """From a table's names to a sentence's."""
        spoken, changed = names_of(self.prose), {}
        for name in {*(tabled := names_of(self.results)).changed, *spoken.changed}:
            levels = tuple(spoken.changed[name].levels) if name in spoken.changed else ()
            pairs = zip(tabled.levels(name, levels), spoken.levels(name, levels), strict=True)
            changed[tabled.of(name)] = Naming(label=spoken.of(name), levels=dict(pairs))
        return Names(changed)

    @cached_property
    def performance(self) -> Table:
        return performance_table(self.results, self.tests)

    def sample_sentences(self) -> list[str]:
        cohort = self.results.cohort
        subjects = "" if cohort.subjects is None else f", from {cohort.subjects.max() + 1:,} subjects,"
        some = (
            f"Of {cohort.dataset.rows:,} records, {len(cohort.rows):,}"
            if cohort.left_out
            else f"All {len(cohort.rows):,} records"
        )
        counts = [
            each.replace("Of these,", "Of these records,", bool(subjects))
            for each in self.wording.count_sentences()
        ]
        return [f"{some}{subjects} were used to develop the model.", *counts]

    def selection_sentence(self) -> str:
        names, forced = self.prose.marker_columns(self.model), self.prose.always_included
        if not self.result.method.selects:
            return f"The model included {listed([*names, *forced], MOST_NAMED)}, as specified."
        count, beside = self.results.candidates, f"{listed(forced, MOST_NAMED)}, with " * bool(forced)
        chosen = (
            f"all {count:,}"
            if len(names) == count > 1
            else f"{f'{len(names):,}' if names else 'none'} of the {count:,}"
        )
        which = f": {listed(names, MOST_NAMED)}" if 0 < len(names) <= MOST_NAMED else ""
        return f"The final model included {beside}{chosen} candidate predictors{which}."

    def score_sentences(self, where: str, performance: Performance) -> list[str]:
        doubt = "" if performance.beats_chance else ", which is not shown to be better than chance"
        sentences = [f"{where}, the {self.wording.score_name} was {with_interval(performance.score)}{doubt}."]
        parts = [
            self.measured(key, each)
            for key, each in performance.estimates.items()
            if key in _QUOTED and np.isfinite(each.value)
        ]
        return sentences + [f"{capitalised(listed(parts))}."] * bool(parts and performance.beats_chance)

    def gain_sentences(self) -> list[str]:
        if self.held_out is None or (alone := self.results.covariates_held_out) is None:
            return []
        counted_as = ", which counts as chance" * (alone.performance.score.value < alone.performance.chance)
        return [
            f"For a model of {listed(self.prose.always_included, MOST_NAMED)} alone, the {self.wording.score_name} was "
            f"{decimals(alone.performance.score.value)}{counted_as}; adding the other predictors changed it by "
            f"{with_interval(self.results.gain(self.held_out, alone))}."
        ]

    def measured(self, key: str, estimate: Estimate) -> str:
        format = self.wording.measures[key].format
        unit = self.wording.unit_of_errors * (format == "number")
        return f"the {self.wording.measure_in_prose(key)} was {quoted_estimate(estimate, format, unit)}"


def quoted_estimate(estimate: Estimate, format: str, unit: str = "") -> str:
    if format == "score":
        return with_interval(estimate) if np.isfinite(estimate.low) else decimals(estimate.value)
    ends = estimate.value, estimate.low, estimate.high
    value, low, high = [f"{each:.0%}" for each in ends] if format == "percent" else typeset_alike(ends)
    value = f"{value} {unit}".strip()
    return f"{value} (95% CI {low} to {high})" if np.isfinite(estimate.low) else value
