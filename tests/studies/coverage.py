"""Every interval and cut-off that Lariat prints, against what the final model does in fresh subjects.

python -m tests.studies.coverage [STUDIES [SEED [WORD ...]]]

The words pick scenarios, such as cox or "wide|small". "Width" is how many times wider the intervals are than they
would need to be to cover 95%. The exit status is 1 where a target is missed.
"""

import re
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple, replace
from functools import partial

import numpy as np
from msgspec import structs

from engine.cohort.outcome import build_outcome
from engine.comparison.univariable import regress_each
from engine.errors import Refusal
from engine.outcomes.binary.target import Binary
from engine.outcomes.class_measures import ClassMeasures
from engine.outcomes.matched.measures import chances_within_sets
from engine.outcomes.survival.measures import group_risks, observed_risk
from engine.recipe import Validation
from engine.runtime.job import Job
from engine.solver.sample import make_sample
from engine.tuning.context import Context, single_threaded_blas
from engine.validation.measures import assess, headline_score, measures_for
from engine.validation.nested import covariates_alone
from engine.validation.performance import Estimate, Predictions
from engine.validation.roc import area, roc_of
from engine.validation.thresholds import confusion
from tests.studies.designs import SCENARIOS

FRESH = 10_200
LEAST_COVERAGE, MOST_WIDTH, MOST_ABOVE_CHANCE, CUTOFF_RANGE, MOST_BIAS = 0.92, 1.5, 0.035, (0.87, 0.95), 0.05
RULES = ("prevalence", "youden", "specificity", "sensitivity")
TARGET_PREVALENCE = 0.05


def intervals(family, performance, predictions, fresh, truth, limits, cutoffs):
    """Names, estimates and true values. `fresh` holds the final model's predictions, and `truth` their measures."""
    for name, estimate in performance.estimates.items():
        yield name, estimate, truth[name].value
    groups, measures = performance.groups, measures_for(predictions.target)
    if isinstance(measures, ClassMeasures):
        true = {(low, high): area(pair).value for low, high, _, pair in measures.pairs(fresh)}
        for low, high, _, pair in measures.pairs(predictions):
            yield "pairwise AUC", area(pair), true[low, high]
        for code in range(len(predictions.target.levels) * performance.beats_chance):
            found, true = (
                measures.share(each, measures.likeliest(each) == each.y, each.y == code)
                for each in (predictions, fresh)
            )
            yield "share of a class found", found, true.value
        predictions, fresh = (measures.splits(each)[-1][1] for each in (predictions, fresh))
    if family == "matched":
        predictions, fresh = (
            Predictions(Binary(each.is_event), chances_within_sets(each)) for each in (predictions, fresh)
        )
    if np.ptp(fresh.eta) > 0 and len(groups.rows) > 1:
        edges = np.quantile(predictions.scores, groups.rows.cumsum()[:-1] / groups.rows.sum())
        labels = edges.searchsorted(fresh.eta[0])
        for group, ends in enumerate(zip(groups.observed, groups.low, groups.high, strict=True)):
            yield "calibration groups", Estimate(*ends), observed(fresh, labels == group)
    if family == "cox" and len(limits):
        labels = limits.searchsorted(fresh.eta[0], "right")
        for group, estimate in enumerate(group_risks(predictions, limits)):
            yield "risk groups", estimate, observed(fresh, labels == group)
    for rule, cutoff in cutoffs.items():
        for target in (None, TARGET_PREVALENCE)[: 1 + (family == "binomial" and rule == "prevalence")]:
            found, true = (confusion(each, cutoff, target).estimates for each in (predictions, fresh))
            for name in ("ppv", "npv", "accuracy") if target else found:
                yield (
                    f"{name}, {f'at a prevalence of {target}' if target else f'by {rule}'}",
                    found[name],
                    true[name].value,
                )


def observed(fresh, rows):
    if rows.sum() < 100:
        return np.nan
    return (
        observed_risk(fresh.y[rows], rows.sum(), fresh.horizon).value
        if fresh.y.ndim == 2
        else fresh.y[rows].mean()
    )


def means(family, predictions, fresh, cutoffs):
    """What is judged by its mean over the studies."""
    for place, rule in enumerate(("sensitivity", "specificity")):
        if rule in cutoffs:
            yield f"{rule} of a cut-off for 90%", float(roc_of(fresh).at(cutoffs[rule])[place])
    for rate in (0.1, 0.05) if family in ("binomial", "cox") else ():
        found, true = (roc_of(each).sensitivity_at(rate) for each in (predictions, fresh))
        yield f"bias of the ROC curve at {1 - rate:.0%}", float(found - true)


def predicted(results, model, dataset):
    X = results.preprocessor.apply(dataset, np.arange(dataset.rows))
    target = build_outcome(dataset, results.recipe.design).target
    eta = results.at_horizon(model).linear_predictor(X, strata=target.baselines)
    subjects = next(
        (column.values.astype(np.intp) for column in dataset.columns if column.name == "person"), None
    )
    return Predictions(target, eta[None], subjects, horizon=results.horizon)


def one_study(scenario, seed, population, slopes):
    results, family = scenario.analysed(seed), scenario.family
    held_out, model = results.held_out("lasso"), results.finished[0][1]
    if held_out is None:
        raise Refusal(results.why_not_validated("lasso"))
    predictions, fresh, limits = (
        results.predictions(held_out),
        predicted(results, model, population),
        results.group_limits(model),
    )
    settings = (structs.replace(results.recipe.validation, threshold=rule) for rule in RULES)
    by_rule = {
        s.threshold: replace(results, recipe=structs.replace(results.recipe, validation=s)) for s in settings
    }
    cutoffs = {rule: cutoff for rule, each in by_rule.items() if (cutoff := each.cutoff("lasso")) is not None}
    printed = cutoffs if results.confusion("lasso") else {}
    truth = assess(fresh, Validation()).estimates
    rows = list(intervals(family, held_out.performance, predictions, fresh, truth, limits, printed))
    if results.covariates_held_out is not None:
        alone = covariates_alone(results.sample, Context(results.recipe.tuning, 0, Job(1))).model
        both = fresh, predicted(results, alone, population)
        scores = (max(headline_score(each), held_out.performance.chance) for each in both)
        rows.append(("gain", results.gain(held_out, results.covariates_held_out), np.subtract(*scores)))
    alone = results.descriptives.univariable
    for term in np.flatnonzero(~results.preprocessor.logarithm.logged[: len(scenario.effects) + 1]):
        rows.append(
            ("univariable", Estimate(alone.slope[term], alone.low[term], alone.high[term]), slopes[term])
        )
    cohort = predicted(results, model, scenario.draw(np.random.default_rng([seed, 1])))
    if len(model.selected) and (family == "gaussian" or all(rows.any() for rows in cohort.target.classes)):
        own = {rule: cutoffs[rule] for rule in cutoffs.keys() & {"prevalence"}}
        external = intervals(family, assess(cohort, Validation()), cohort, fresh, truth, limits, own)
        rows += [(f"new cohort: {name}", *rest) for name, *rest in external]
    return rows, [
        *means(family, predictions, fresh, cutoffs),
        ("above chance", held_out.performance.beats_chance),
    ]


@single_threaded_blas()
def run(scenario, studies, seed):
    # The true values must be far surer than the intervals, so a rare event or a large study needs more.
    population = scenario.draw(
        np.random.default_rng([seed, 0, 0]),
        FRESH * (4 if scenario.intercept or scenario.people > 500 else 1),
        1,
    )
    X = np.array([column.values for column in population.columns if column.name.startswith("marker")]).T
    target = build_outcome(population, scenario.recipe().design).target
    slopes = regress_each(make_sample(X[:, :5], target, target.family_name), Job(1)).slope
    found = []
    for number in range(studies):
        try:
            found.append(one_study(scenario, 10**6 * seed + number, population, slopes))
        except Refusal as refusal:
            print(f"{scenario}: study {number} was refused. {refusal}", flush=True)
    return summarised(scenario, found)


def summarised(scenario, found):
    """Lines of a name, the share of studies that print it, its figures, and whether they meet the targets."""
    by_name, values, lines = defaultdict(list), defaultdict(list), []
    for rows, others in found:
        for name, estimate, truth in rows:
            by_name[name].append((*astuple(estimate), truth))
        for name, value in others:
            values[name].append(value)
    for name, rows in by_name.items():
        value, low, high, truth = (known := np.array(rows)[~np.isnan(rows).any(axis=1)]).T
        if len(known) < len(found) / 5:
            continue
        with np.errstate(divide="ignore", invalid="ignore"):
            needed = np.nan_to_num(
                (truth - value) / np.where(truth > value, high - value, low - value), posinf=9, neginf=9
            )
        coverage, width = np.mean(np.abs(needed) <= 1), 1 / max(np.quantile(np.abs(needed), 0.95), 1e-9)
        # On noise most models are empty, and exactly at chance, so that no width is needed at all.
        is_met = coverage >= LEAST_COVERAGE and (width <= MOST_WIDTH or not scenario.effects)
        lines.append((name, f"covers {coverage:.1%} of {len(known)}, width {width:.2f}", is_met))
    for name, each in values.items():
        mean = np.mean(each)
        if name == "above chance":
            is_met = bool(scenario.effects) or mean <= MOST_ABOVE_CHANCE
        elif name.startswith("bias"):
            is_met = abs(mean) <= MOST_BIAS or scenario.people != 60
        else:
            is_met = scenario.people < 80 or CUTOFF_RANGE[0] <= mean <= CUTOFF_RANGE[1]
        lines.append((name, f"{mean:.3f}", is_met))
    return lines


def main(studies=300, seed=1, *words):
    chosen, missed = [each for each in SCENARIOS if all(re.search(word, str(each)) for word in words)], 0
    with ProcessPoolExecutor() as pool:
        for scenario, lines in zip(
            chosen, pool.map(partial(run, studies=int(studies), seed=int(seed)), chosen), strict=True
        ):
            for name, figures, is_met in lines:
                print(f"{scenario!s:36}{name:48}{figures}{'' if is_met else '  MISSED'}", flush=True)
                missed += not is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
