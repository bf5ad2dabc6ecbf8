"""The markers that a spike-and-slab model is surest of, as many as it expects to matter."""

import numpy as np

from engine.methods.confidence import sample_confidence
from engine.methods.evidence import Confidence
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.methods.refit import panel_model
from engine.runtime.arrays import Indices
from engine.runtime.job import Job
from engine.runtime.options import Option, Share
from engine.solver.family import Family
from engine.solver.model import Model
from engine.solver.sample import Sample
from engine.text.numbers import percent
from engine.tuning.context import Context

_MOST_OFTEN_EMPTY = 0.2
_FEWEST_TRIED, _WORTH_TRYING = 3, 0.05
# Of the deviance that the markers explain.
_MOST_GIVEN_UP = 0.025


def fit_bayesian_panel(sample: Sample, options: Options, context: Context) -> Fit:
    rate, sweeps = options["false_discovery_rate"], options["sweeps"]
    confidence = sample_confidence(sample, rate, sweeps, context, lambda partial: Fit(evidence=(partial,)))
    candidates = sample.candidates
    shares = confidence.probabilities[candidates]
    # Not by a threshold: markers that stand in for one another share their confidence, and all would be lost.
    size = max(round(shares.sum()), min(_FEWEST_TRIED, int(np.sum(shares > _WORTH_TRYING))))
    size, confirmed = size if confidence.empty_share <= _MOST_OFTEN_EMPTY else 0, len(confidence.confirmed)
    order = candidates[np.lexsort((-shares, ~np.isin(candidates, confidence.confirmed)))]
    return Fit(
        _trimmed(sample, order[: max(size, confirmed)], confirmed, context.job), evidence=(confidence,)
    )


def _trimmed(sample: Sample, markers: Indices, fewest: int, job: Job) -> Model:
    """Without the last of them, for as long as they add next to nothing."""

    def fitted(count: int) -> tuple[Model, float]:
        model = panel_model(sample, markers[:count], job)
        eta = model.linear_predictor(sample.columns.T)[None, sample.rows]
        return model, sample.family.deviance(sample.y, sample.weights, eta).item()

    model, least = fitted(len(markers))
    most = least + _MOST_GIVEN_UP * (fitted(0)[1] - least)
    for count in range(len(markers) - 1, fewest - 1, -1):
        shorter, deviance = fitted(count)
        if deviance > most:
            break
        model = shorter
    return model


def confidence_in(sample: Sample, context: Context) -> Confidence:
    """As the method gives it by default, to stand beside another method's markers."""
    confidence = BAYESIAN_PANEL.run(sample, BAYESIAN_PANEL.with_defaults({}), context).shown(Confidence)
    assert confidence is not None
    return confidence


def describe_confidence(confidence: Confidence, model: str) -> str:
    return (
        f"Each marker's posterior inclusion probability came from a spike-and-slab {model}, with a Beta(1, number of "
        "candidates) prior on the inclusion rate and an inverse gamma (2, 0.25) prior on the slab's variance, fitted "
        f"by one chain of {confidence.sweeps:,} Gibbs sweeps, of which up to the first fifth were burn-in. The "
        "Bayesian criterion was met by the largest set of top-ranked markers with probabilities above 50% and an "
        f"expected false discovery rate of at most {percent(confidence.rate)}."
    )


def _describe(options: Options, family: Family) -> str:
    return (
        "Markers were selected by their posterior inclusion probabilities. The top k were kept, k being the rounded "
        "sum of all candidates' probabilities; if k was under three, up to three with a probability over 5% were kept. "
        "They were refitted with a standard normal prior on each standardised coefficient. Those that did not meet "
        "the Bayesian criterion were then removed, least probable first, provided that the model kept 97.5% of its "
        "explained deviance."
    )


BAYESIAN_PANEL = Method(
    id="bayesian-panel",
    name="Bayesian panel",
    advice="A short panel that predicts nearly as well as the lasso's, and a list of markers confirmed to matter.",
    citation="George EI, McCulloch RE. Variable selection via Gibbs sampling. J Am Stat Assoc 1993;88:881–889.",
    colour="series-11",
    fit=fit_bayesian_panel,
    describe=_describe,
    paths=lambda options, folds: 25,
    gives_panel=True,
    technique="Bayesian spike-and-slab regression",
    own_options=(
        Share(
            "false_discovery_rate",
            "False discovery rate",
            "The share of the confirmed markers that may be false. Lower it where a false lead is costly.",
            0.1,
            low=0.01,
            high=0.3,
        ),
        Option(
            "sweeps",
            "Sweeps",
            "More make each confidence steadier from seed to seed, and take longer.",
            None,
            low=500,
            high=1_000_000,
            whole=True,
            automatic="By the study's size",
            start=20_000,
        ),
    ),
)
