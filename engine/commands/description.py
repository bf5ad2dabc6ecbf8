"""The results as `lariat run --json` gives them."""

from typing import Any

import numpy as np

from engine.methods.evidence import Confidence, WaldTests
from engine.prediction.testing import EXTERNAL, tests_of
from engine.report.outcome import wording_for
from engine.report.selection.sizes import sizes_of
from engine.report.validation.account import flattened, validation_figures
from engine.report.validation.comparators import contests
from engine.report.validation.verdict import verdict_on
from engine.results import MethodResult, Results
from engine.solver.model import Model
from engine.validation.record import AS_POINTS


def described(results: Results, remarks: list[str]) -> dict[str, Any]:
    methods: dict[str, Any] = {id: {"problem": result.problem} for id, result in results.methods.items()}
    methods |= {result.method.id: _method(results, result, model) for result, model in results.finished}
    return {
        "verdict": verdict_on(results, results.primary_id).text,
        "rows": len(results.cohort.rows),
        "events": results.target.events,
        **wording_for(results).figures_used(),
        "notes": remarks,
        "methods": methods,
        **({"comparators": _comparators(results)} if results.comparators else {}),
    }


def _method(results: Results, result: MethodResult, model: Model) -> dict[str, Any]:
    id, terms = result.method.id, dict(zip(results.names(model.selected), model.selected, strict=True))
    ready, lines = results.at_horizon(model), results.target.link.lines

    def named(values: Any, axes: int = 0) -> Any:
        """Where there is a value for each linear predictor."""
        return dict(zip(lines, values.T.tolist(), strict=True)) if values.ndim > axes else values.tolist()

    found: dict[str, Any] = {
        "selected": list(terms),
        "intercept": named(ready.baseline[0, -len(lines) :]) if lines else ready.intercept,
        "coefficients": {name: named(model.effects[at]) for name, at in terms.items()},
    }
    if levels := results.target.baseline_levels:
        found["intercept_by_stratum"] = dict(zip(levels, ready.baseline.tolist(), strict=False))
    if result.fit.curve is not None:
        found["lambda"] = result.fit.curve.lambdas[result.index]
    if (intervals := results.intervals(result)) is not None:
        found["intervals"] = {
            name: named(intervals[:, at], 1)
            for name, at in terms.items()
            if np.isfinite(intervals[:, at]).all()
        }
    if tests := result.fit.shown(WaldTests):
        found["p_values"] = {
            name: named(tests.p[at]) for name, at in terms.items() if np.isfinite(tests.p[at]).all()
        }
    if confidence := results.confidence:
        # The Bayesian panel's is of every marker, and another method's of its own.
        shown = results.sample.markers.starts if result.fit.shown(Confidence) else model.selected
        shown = shown[~results.sample.forced[shown]]
        found["confidence"] = shares = dict(
            zip(results.columns(shown), confidence.probabilities[shown], strict=True)
        )
        found["confirmed"] = [name for name in results.columns(confidence.confirmed) if name in shares]
        found["interchangeable"] = [
            each for each in map(results.columns, confidence.interchangeable) if shares.keys() & each
        ]
    held_out = results.held_out(id)
    headline = held_out.performance.headline if held_out else ""
    if result.fit.sizes:
        found["sizes"] = [
            {
                "size": size,
                "added": each.added,
                "cost": each.cost,
                **(flattened({headline: each.validated}) if held_out else {}),
            }
            for size, each in enumerate(sizes_of(results, result), 1)
        ]
    if results.recipe.validation.enabled:
        found["validation"] = validation_figures(results, id)
    for tested in tests_of(results, id)[0]:
        key = "external" if tested.name == EXTERNAL else "hold_out"
        found[key] = {"rows": len(tested.cohort.rows), **flattened(tested.performance.estimates)}
        found[key] |= (
            {"recalibration": dict(zip(("intercept", "slope"), tested.line, strict=True))}
            if tested.line
            else {}
        )
    if points := results.held_out(id, AS_POINTS):
        found["points_score"] = flattened({headline: points.performance.score})
    if against := contests(results, id):
        found["against"] = {each.rival.name: flattened({"difference": each.difference}) for each in against}
    return found


def _comparators(results: Results) -> dict[str, Any]:
    headline, found = next(iter(wording_for(results).measures)), {}
    for each in results.comparators:
        figures = flattened({headline: each.score, **(each.confusion.estimates if each.confusion else {})})
        found[each.name] = {
            "rows": int(each.known.sum()),
            **figures,
            "cutoff": each.cutoff,
            "positive_when": each.positive_when,
        }
    return found
