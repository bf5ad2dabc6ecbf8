"""Bolasso (Bach 2008): keep the markers that the lasso selects in most bootstrap samples."""

import numpy as np

from engine.methods.evidence import Frequencies
from engine.methods.fit import Fit
from engine.methods.method import Method, Options
from engine.methods.refit import refit, with_refitted_intercept
from engine.runtime.options import Option, Share
from engine.solver.family import Family
from engine.solver.sample import Sample
from engine.tuning.context import Context
from engine.tuning.resampling import Picked, bootstrap_lassos

_SAMPLES_ADVICE = "More make the result steadier from seed to seed, and take longer."
SAMPLES = Option("samples", "Bootstrap samples", _SAMPLES_ADVICE, 100, low=10, high=10_000, whole=True)


def fit_bolasso(sample: Sample, options: Options, context: Context) -> Fit:
    counts, selections = np.zeros(sample.variables), list[Picked]()

    def frequencies() -> Frequencies:
        return Frequencies(counts / len(selections), len(selections), options["threshold"])

    for selection in bootstrap_lassos(sample, options["samples"], context, bool(options["as_published"])):
        selections.append(selection)
        counts[selection.variables] += 1
        context.job.publish(lambda: Fit(evidence=(frequencies(),)))

    evidence = frequencies()
    kept = np.flatnonzero((evidence.shares >= options["threshold"] - 1e-12) | sample.forced)
    if options["refit"]:
        return refit(sample, kept, context.job, evidence)
    classes = selections[0].coef.shape[1:]
    draws, coef = np.zeros((len(selections), len(kept), *classes)), np.zeros((sample.variables, *classes))
    for draw, selection in zip(draws, selections, strict=True):
        _, in_kept, in_selection = np.intersect1d(kept, selection.variables, return_indices=True)
        draw[in_kept] = selection.coef[in_selection]
    coef[kept] = np.median(draws, axis=0)
    return Fit(with_refitted_intercept(sample, coef, context.job), evidence=(evidence,))


def describe_folds(options: Options) -> str:
    return "with folds by row" if options["as_published"] else "with all copies of a subject in one fold"


def _describe(options: Options, family: Family) -> str:
    final = "refitted without a penalty" if options["refit"] else "given their median coefficients"
    return (
        f"Markers were selected by Bolasso: the lasso was tuned and fitted in each of {options['samples']} "
        f"bootstrap samples, {describe_folds(options)}, and markers selected in at least "
        f"{options['threshold']:.0%} of them were kept and {final}."
    )


BOLASSO = Method(
    id="bolasso",
    name="Bolasso",
    advice="For a short, trustworthy panel: it keeps only markers that the lasso picks again and again.",
    citation="Bach FR. Bolasso: model consistent lasso estimation through the bootstrap. "
    "Proc 25th Int Conf Mach Learn 2008:33–40.",
    colour="series-5",
    fit=fit_bolasso,
    describe=_describe,
    paths=lambda options, folds: 0.35 * (folds + 1) * options["samples"],
    published={"vasquez2016": {}, "guo2015": {"threshold": 1.0, "refit": True}},
    own_options=(
        SAMPLES,
        Share(
            "threshold",
            "Keep at a frequency of",
            "Raise it for fewer false markers, at the cost of weak true ones. 100% is the strict Bolasso.",
            0.75,
            low=0.55,
        ),
        Option(
            "refit",
            "Refit without a penalty",
            "Gives effects that are not shrunk, and so tend to be too large.",
            False,
        ),
    ),
)
