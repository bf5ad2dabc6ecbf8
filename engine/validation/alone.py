"""One column as a test in its own right, on the rows where it is known. No model is fitted, so none is validated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from engine.cohort.association import explained_by, level_means
from engine.cohort.blocks import is_missing
from engine.cohort.cohort import Cohort, is_category
from engine.cohort.levels import levels_of
from engine.errors import Refusal
from engine.preprocess.pipeline import learn
from engine.preprocess.preprocessor import Preprocessor
from engine.recipe import Validation
from engine.runtime.arrays import Floats, Mask
from engine.text.numbers import in_full, to_digits
from engine.text.wording import listed
from engine.validation.measures import headline_score, measures_for
from engine.validation.performance import Estimate, Predictions
from engine.validation.roc import ROUNDING
from engine.validation.thresholds import Confusion, choose_cutoff, confusion

_LEVELS_DIFFER = 0.05


@dataclass(frozen=True, eq=False)
class Alone:
    name: str
    known: Mask
    """Of the cohort's rows. All else is of these."""
    predictions: Predictions
    score: Estimate
    rises: bool
    amounts: Floats | None
    """In the file's units, with stand-ins beyond the limits and any correction for batch. None for a category."""
    cutoff: float | None = None
    positive_when: str = ""
    confusion: Confusion | None = None


def each_alone(
    names: Sequence[str],
    cohort: Cohort,
    learned: Preprocessor,
    settings: Validation,
    horizon: float,
    like: Sequence[Alone] = (),
) -> Iterator[Alone]:
    """Less any whose rows cannot judge it. With no model to give a risk, the usual threshold is Youden's.

    `like` are the same in the study, whose directions a test cohort must not choose again.
    """
    directions = {each.name: each.rises for each in like if each.amounts is not None}
    if settings.threshold == "prevalence":
        settings = structs.replace(settings, threshold="youden")
    places, measures = (
        {name: place for place, name in enumerate(learned.markers)},
        measures_for(cohort.target),
    )
    everyone = Predictions(
        cohort.target, np.zeros((1, len(cohort.rows))), cohort.subjects, None, horizon, cohort.uneven_batches
    )
    has_threshold = "threshold" in cohort.target.settings
    for column in map(cohort.dataset.column, names):
        known, amounts, labels = ~is_missing(column, cohort.rows), None, np.empty(0, object)
        if not known.any():
            continue
        if is_category(column, cohort.design):
            levels = levels_of(column, cohort.rows[known])
            labels, signal = np.array(levels.labels)[levels.codes], cohort.target.signals[:, known]
            # Ranked by their outcomes, even meaningless levels would seem to predict.
            p = explained_by(levels.codes, signal)[1] * len(signal)
            values = (
                level_means(levels.codes, signal[p.argmin()])
                if p.min() < _LEVELS_DIFFER
                else levels.codes.astype(float)
            )
        else:
            own = learned if column.name in places else _learned_alone(column.name, cohort, learned)
            values, amounts = _values(own, places.get(column.name, 0), cohort, known)
        ranked = replace(everyone.take(known), eta=values[None])
        if (
            not np.isfinite(values).all()
            or not np.ptp(ranked.y)
            or (has_threshold and not ranked.has_both_classes)
        ):
            continue
        try:
            predictions = measures.from_marker(ranked)
            if amounts is not None and not has_threshold:
                # A score that is a straight line as it stands must not be judged by its log.
                as_given = measures.from_marker(replace(ranked, eta=amounts[None]))
                predictions = max(predictions, as_given, key=headline_score)
            rises = bool((values - values.mean()) @ predictions.eta[0].reshape(len(values), -1)[:, -1] >= 0)
            if directions.get(column.name, rises) != rises and predictions.eta.ndim == 2:
                predictions, rises = (
                    replace(predictions, eta=2 * predictions.eta.mean() - predictions.eta),
                    not rises,
                )
            alone = Alone(column.name, known, predictions, measures.score(predictions), rises, amounts)
        except Refusal:
            continue
        yield _with_cutoff(alone, labels, settings) if has_threshold and np.ptp(values) else alone


def _learned_alone(name: str, cohort: Cohort, like: Preprocessor) -> Preprocessor:
    """For a column that is no predictor, and so was not measured on the plates."""
    design = structs.replace(cohort.design, gold={})
    plan = structs.replace(like.plan, divide_by=None, median_quotient=False)
    return learn(replace(cohort, predictors=(cohort.dataset.column(name),), batch=None, design=design), plan)


def _values(learned: Preprocessor, index: int, cohort: Cohort, known: Mask) -> tuple[Floats, Floats]:
    """On the scale that is analysed, and as amounts."""
    steps = learned.before(learned.fences)
    amounts = values = learned.values_after(steps, cohort.dataset, cohort.rows[known], np.array([index]))[0]
    for step in reversed(steps):
        amounts = step.unscaled(amounts, index)
    return values, amounts


def _with_cutoff(alone: Alone, labels: np.ndarray, settings: Validation) -> Alone:
    cutoff = choose_cutoff(alone.predictions, settings)
    is_positive = alone.predictions.eta[0] >= cutoff - ROUNDING
    if is_positive.all() or not is_positive.any():
        return alone
    prevalence = settings.prevalence if "prevalence" in alone.predictions.target.settings else None
    alone = replace(alone, confusion=confusion(alone.predictions, cutoff, prevalence))
    if alone.amounts is None:
        return replace(alone, positive_when=listed(np.unique(labels[is_positive]).tolist(), 12, "or"))
    sign = 1 if alone.rises else -1
    signed = sign * alone.amounts
    amount = sign * _shortest(signed[~is_positive].max(), signed[is_positive].min()) + 0.0
    return replace(
        alone, cutoff=amount, positive_when=f"{in_full(amount)} or {'more' if alone.rises else 'less'}"
    )


def _shortest(above: float, up_to: float) -> float:
    """The number of the fewest digits that parts the same rows."""
    above, up_to = to_digits(above, 12), to_digits(up_to, 12)
    options = (to_digits(each, digits) for digits in range(1, 13) for each in ((above + up_to) / 2, up_to))
    return next((each for each in options if above < each <= up_to), up_to)
