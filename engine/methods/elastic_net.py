"""The elastic net (Zou and Hastie 2005), with its mix of lasso and ridge tuned on the same folds as lambda."""

from engine.methods.araveeporn import fit_as_araveeporn
from engine.methods.fit import Fit, tuned_fit
from engine.methods.method import Method, Options
from engine.runtime.options import Option
from engine.solver.family import Family
from engine.solver.penalty import elastic_net
from engine.solver.sample import Sample
from engine.tuning.context import Context
from engine.tuning.cross_validation import Search

# From the lasso down, so that a tie goes to the shorter panel.
ALPHAS = tuple(tenths / 10 for tenths in range(10, -1, -1))
_ALPHA_ADVICE = "1 is the lasso, and 0 is ridge, which keeps every marker. Fix it only to follow a protocol."
_ALPHA = Option("alpha", "Lasso share (α)", _ALPHA_ADVICE, None, automatic="Tuned")


def _alphas(options: Options) -> tuple[float, ...]:
    return ALPHAS if options["alpha"] is None else (options["alpha"],)


def fit_elastic_net(sample: Sample, options: Options, context: Context) -> Fit:
    if options["as_published"] == "araveeporn2021" and options["alpha"] is not None:
        return fit_as_araveeporn(sample, context, options["alpha"])
    search = Search(lambda data, job: lambda alpha: elastic_net(sample, alpha), _alphas(options))
    return tuned_fit(sample, search, context, (_ALPHA.label,))


def _describe(options: Options, family: Family) -> str:
    alpha = "tuned over 0, 0.1, …, 1" if options["alpha"] is None else f"fixed at {options['alpha']:g}"
    return f"Markers were selected by the elastic net, with the mixing parameter α {alpha}."


ELASTIC_NET = Method(
    id="elastic-net",
    name="Elastic net",
    advice="For markers that rise and fall together: it keeps a correlated group where the lasso picks one.",
    citation="Zou H, Hastie T. Regularization and variable selection via the elastic net. "
    "J R Stat Soc B 2005;67:301–320.",
    colour="series-1",
    fit=fit_elastic_net,
    describe=_describe,
    paths=lambda options, folds: 1.5 * (folds + 1) * len(_alphas(options)),
    published={"vasquez2016": {}, "araveeporn2021": {"alpha": 0.5}},
    own_options=(_ALPHA,),
)
