"""Hazards, follow-up, and risks by a horizon."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from engine.cohort.target import Target
from engine.comparison.estimates import Basis
from engine.outcomes.event_wording import EventWording
from engine.outcomes.kaplan_meier import at_risk, median_follow_up, strata_of
from engine.outcomes.survival.horizon import log_baseline_hazards, round_times
from engine.outcomes.survival.proportional_hazards import HAZARDS
from engine.outcomes.survival.risk_groups import risk_group_blocks
from engine.outcomes.survival.target import Survival
from engine.report.blocks.section import Section, for_the_author
from engine.report.blocks.table import Field, Table
from engine.report.outcome import FROM_CHANCE, SLOPE, MeasureName
from engine.report.validation.held_out import Calls, Series, with_interval
from engine.runtime.arrays import Floats, Indices
from engine.solver.model import Model
from engine.text.numbers import decimals, format_cell, significant
from engine.text.wording import Citations, counted, listed
from engine.validation.measures import headline_score
from engine.validation.performance import Performance, Predictions
from engine.validation.preparation import fitted_values

_COX = "Cox DR. Regression models and life-tables. J R Stat Soc B 1972;34:187–220."

_PROPORTIONAL_HAZARDS = (
    "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted residuals. "
    "Biometrika 1994;81:515–526."
)


_CONCORDANCE = (
    "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of medical tests. "
    "JAMA 1982;247:2543–2546."
)


_CENSORING_WEIGHTS = (
    "Uno H, Cai T, Tian L, Wei LJ. Evaluating prediction rules for t-year survivors with censored regression "
    "models. J Am Stat Assoc 2007;102:527–537."
)

_FINE_GRAY = (
    "Fine JP, Gray RJ. A proportional hazards model for the subdistribution of a competing risk. "
    "J Am Stat Assoc 1999;94:496–509."
)

_MOST_HORIZONS = 8


class SurvivalWording(EventWording):
    target: Survival
    measures: ClassVar = {
        "c_index": MeasureName("C-index", FROM_CHANCE),
        "auc_at_horizon": MeasureName("AUC at {}", FROM_CHANCE),
        "brier_at_horizon": MeasureName("Brier score at {}", "Lower is better"),
        "calibration_slope": SLOPE,
        "observed_to_expected": MeasureName(
            "Observed/expected at {}", "1 is ideal; less overestimates", compared=False
        ),
    }
    checklists = ("TRIPOD+AI", "REMARK")
    within_batches = "the C-index compared only rows of one batch"
    bases: ClassVar = {
        Basis.SEPARATED: "a level has no event, or each event is at the extreme of those at risk, so there is no "
        "finite estimate; p and the bound come from the likelihood ratio.",
    }
    table_one_test = "Follow-up differs between subjects, so p is from the univariable regression."
    smoothing = (
        "Smooth calibration curves came from a binomial regression of the event on a restricted cubic spline of the "
        "predicted risk, both on the logit scale and with the same censoring weights."
    )
    latent_model = (
        "censored normal regression of the rank-normalised times (any competing event counting as "
        "censored at the end)"
    )
    test_needs = "of which one was followed beyond another's event"
    precise_test_needs = "events by the horizon, and as many followed beyond it"
    ranking = "Of two subjects, the model gives the one who has the event first"

    @property
    def foretold(self) -> str:
        return self.target.endpoint

    @property
    def rises(self) -> str:
        return f"{'risk' if self.target.rivals else 'hazard'} of {self.foretold}"

    @property
    def effects_are(self) -> str:
        return f"are for {self.foretold}"

    @property
    def _ties(self) -> str:
        return f"{self.target.ties.capitalize()}'s method"

    def outcome_sentence(self) -> str:
        target, censored = self.target, counted(self.target.censored, "censored record")
        rival = f", {counted(target.competed, 'competing event')} ({target.rival})" if target.rivals else ""
        return f"The outcome was the time to {self.foretold}, with {target.brief}{rival} and {censored}."

    @property
    def aim(self) -> str:
        return f"{self.foretold} by {self.at}" if self.target.unit else self.foretold

    def participant_sentences(self) -> list[str]:
        rival = f", with {self.target.rival} as a competing event" if self.target.rivals else ""
        return [
            f"The outcome was the time to {self.foretold}{rival}; other subjects were censored at the "
            "end of their follow-up.",
            f"Risks were predicted for {self.at}.",
            for_the_author("the moment from which follow-up was counted."),
        ]

    def count_sentences(self) -> list[str]:
        target = self.target
        rival = f", {target.competed:,} had the competing event ({target.rival})" if target.rivals else ""
        return [
            f"During follow-up, {target.events:,} had the event ({self.foretold}){rival} and "
            f"{target.censored:,} were censored."
        ]

    def follow_up_sentences(self) -> list[str]:
        if np.isnan(median := median_follow_up(self.target.y)):
            return []
        length = f"{format_cell(median)} {self.target.unit or f'in the units of “{self.target.time}”'}"
        return [
            f"Median follow-up, by the reverse Kaplan–Meier method, was {length}.",
            *self.by_horizon(self.target),
        ]

    def by_horizon(self, cohort: Target) -> list[str]:
        is_later = cohort.y[:, 0] > self.horizon
        early = np.count_nonzero(~is_later & (cohort.y[:, 1] == 1))
        return [f"By {self.at}, {early:,} had had the event and {is_later.sum():,} were followed for longer."]

    def regression(self, cite: Citations) -> str:
        if self.target.rivals:
            return (
                f"Fine and Gray's regression of the subdistribution hazard {cite(_FINE_GRAY)}, with "
                f"{self._ties} for tied times"
            )
        return f"Cox regression {cite(_COX)}, with {self._ties} for tied times"

    def model_sentences(self, cite: Citations) -> list[str]:
        target, sentences = self.target, []
        if target.strata:
            sentences.append(
                f"The model was stratified by {target.strata}, with a baseline hazard for each of its "
                f"{len(target.stratum_labels):,} values; the C-index and calibration slope compared "
                "subjects within them."
            )
        if target.entry:
            sentences.append(
                f"Late entry was allowed for in the model and in every measure, with {target.entry} "
                "as the time of entry."
            )
        if HAZARDS.tests(self.results, self.results.finished[0][1]):
            sentences.append(
                "Proportional hazards were tested from the scaled Schoenfeld residuals of an unpenalised fit of "
                f"the model's terms {cite(_PROPORTIONAL_HAZARDS)}."
            )
        hazard = "subdistribution hazard" if self.target.rivals else "hazard"
        baseline = f"the baseline cumulative {hazard}, estimated at the model's coefficients"
        return [*sentences, f"Risks by {self.at} were computed from {baseline}.", *self.risk_cautions()]

    def measure_sentences(self, cite: Citations) -> list[str]:
        return [
            f"Discrimination was measured by Harrell's C-index {cite(_CONCORDANCE)}, over the whole follow-up.",
            f"At {self.at}, the time-dependent area under the ROC curve (AUC), the Brier score, sensitivity and "
            f"specificity were weighted by the inverse probability of censoring {cite(_CENSORING_WEIGHTS)}, and "
            f"predicted risks were compared with {self.target.estimator} estimates.",
            *(
                ["In all measures, subjects with a competing event stayed at risk, and never had the event."]
                if self.target.rivals
                else []
            ),
            "The calibration slope came from a regression like the model's on the cross-validated linear predictor, "
            "also over the whole follow-up.",
            "The limits of the risk groups were the tertiles of the final model's predictions.",
        ]

    def risk_notes(self) -> list[str]:
        allowed = (
            f"Risks are cumulative incidences: they allow for the competing event ({self.target.rival}) "
            "coming first."
        )
        target = self.target
        start = (
            f"Risks are for someone who is free of the event at {target.moment(target.start)}, the earliest entry; "
            "the risk from a later entry is lower."
        )
        strata = f"Risks, and the measures at {self.at}, take in what {target.strata} alone tells."
        return [
            text
            for text, applies in ((allowed, target.rivals), (start, target.entry), (strata, target.strata))
            if applies
        ]

    def own_fields(self, model: Model, eta: Floats, entries: Floats, strata: Indices | int) -> list[Field]:
        plain = fitted_values(replace(model, baseline=np.zeros(1)), self.results.sample)
        times = np.append(np.fmin(entries, self.horizon), self.horizon)
        logs = log_baseline_hazards(self.target, plain, times)
        left = -np.expm1(logs[strata, np.arange(len(eta))] - logs[strata, -1])
        risks = np.where(entries < self.horizon, -np.expm1(-np.exp(eta) * left), np.nan)
        advice = "For someone free of the event at entry. Empty where that is at or past the horizon."
        return [Field(f"Risk from entry to {self.at}", risks, "percent", advice)]

    def risk_cautions(self) -> list[str]:
        if not self.target.competing:
            return []
        return [
            f"A net risk is the risk if the competing event ({self.target.column} = {listed(self.target.competing)}) "
            "could not occur. It ranks subjects, but it is not a patient's own risk, which is lower."
        ]

    def setting_rows(self) -> list[tuple[str, str]]:
        own = ("Follow-up time", self.target.time), ("Tied times", self._ties), ("Horizon", self.at)
        rival = [("Competing event", self.target.rival)] if self.target.rivals else []
        named = [
            (what, name)
            for what, name in (("Strata", self.target.strata), ("Entry", self.target.entry))
            if name
        ]
        return [*super().setting_rows(), *rival, *own, *named]

    def figures_used(self) -> dict[str, object]:
        return {"horizon": self.horizon}

    def performance_sentences(self, method_id: str, performance: Performance) -> list[str]:
        area = performance.estimates["auc_at_horizon"]
        own = [f"For an event by {self.at}, the AUC was {with_interval(area)}."] if area.value >= 0 else []
        return [*own, *self.threshold_sentences(method_id)]

    def calibration_cautions(self, performance: Performance) -> list[str]:
        sentences = super().calibration_cautions(performance)
        ratio = performance.estimates["observed_to_expected"]
        if ratio.high < 1 or ratio.low > 1:
            sentences.append(
                f"The risks are too {'high' if ratio.value < 1 else 'low'} on average: by the horizon, the observed "
                f"risk was {decimals(ratio.value)} times that predicted."
            )
        return sentences

    def why_unmeasured(self, performance: Performance) -> list[str]:
        sentences = super().why_unmeasured(performance)
        if np.isnan(performance.estimates["auc_at_horizon"].value):
            sentences.append(
                "The AUC needs more rows with an event by the horizon, or more followed beyond it."
            )
        return sentences

    def details(self, own: Series, source: str, calls: Calls | None, limits: Floats) -> list[Section]:
        groups = tuple(risk_group_blocks(self.target, own.predictions, limits, source))
        return [*self.threshold_sections(own, source, calls), Section("Risk groups", groups)]

    def assumptions(self, model: Model) -> list[Section]:
        return [Section("Proportional hazards", (HAZARDS.table(self.results, model),))]

    def assumption_cautions(self, model: Model) -> list[str]:
        return HAZARDS.cautions(self.results, model)

    def can_test(self, predictions: Predictions) -> bool:
        return not np.isnan(headline_score(predictions))

    def test_cautions(self, predictions: Predictions) -> list[str]:
        if predictions.y[:, 0].max() >= self.horizon:
            return []
        return [
            f"No one was followed until {self.at}, the model's horizon; check that “{self.target.time}” is in the "
            "training file's units."
        ]

    @property
    def prediction_name(self) -> str:
        return f"{'Net risk' if self.target.competing else 'Risk'} by {self.at}"

    @property
    def prediction_meaning(self) -> str:
        return f"the {'net risk' if self.target.competing else 'probability'} of {self.foretold} by {self.at}"

    def intercept_sentences(self) -> list[str]:
        sentence = (
            "The intercept is the log of the baseline cumulative "
            f"{'subhazard' if self.target.rivals else 'hazard'} by that time"
        )
        return [
            f"{sentence}, over all strata; each has a term for its own."
            if self.target.strata
            else f"{sentence}."
        ]

    def baseline_tables(self, model: Model, digits: int | None) -> list[Table]:
        """The intercept at other horizons."""
        target, eta = self.target, fitted_values(replace(model, baseline=np.zeros(1)), self.results.sample)
        times = np.union1d(round_times(target.y, target.unit)[-_MOST_HORIZONS:], self.horizon)
        logs, strata = log_baseline_hazards(target, eta, times), len(target.stratum_labels) + 1
        members = [*(target.y[strata_of(target.y) == code] for code in range(strata - 1)), target.y]
        fields = (
            *(
                [Field(target.strata, np.repeat([*target.stratum_labels, "Any other"], len(times)))]
                if target.strata
                else []
            ),
            Field("Risk by", list(map(target.moment, times.tolist())) * strata),
            Field(
                "Intercept",
                [significant(log, digits) if digits else log for log in logs.ravel().tolist()],
                "number",
            ),
            Field(
                "Still at risk",
                np.ravel([at_risk(y, times) for y in members]),
                "count",
                "The fewer, the less certain the risk.",
            ),
        )
        footnote = (
            "For the risk by another time, use its intercept in the "
            f"equation{', without the term for the stratum' if target.strata else ''}. "
            f"Only the risk by {self.at} was validated; to validate another, make it the horizon and run again. "
            "The baseline risk is 1 − exp(−exp(intercept))."
        )
        return [Table("The baseline hazard", fields, footnote)]


PART = SurvivalWording
