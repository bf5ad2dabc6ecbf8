"""One column as a test in its own right, on the rows where it is known. No model is fitted, so none is validated."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from engine.cohort.association import explained_by, level_means
from engine.cohort.blocks import is_missing
from engine.cohort.cohort import Cohort, is_category
from engine.cohort.levels import levels_of
from engine.errors import Refusal
from engine.preprocess.categories import places_among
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
    read: Callable[[Cohort, Mask], tuple[Floats, Floats | None]]
    """From any cohort's rows to the values of which `predictions` are a straight line, and to their amounts."""
    cutoff: float | None = None
    """An amount; or for a category, a prediction."""
    positive_when: str = ""
    confusion: Confusion | None = None


def each_alone(
    names: Sequence[str], cohort: Cohort, learned: Preprocessor, settings: Validation, horizon: float
) -> Iterator[Alone]:
    """Less any whose rows cannot judge it. With no model to give a risk, the usual threshold is Youden's."""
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
        known, labels = ~is_missing(column, cohort.rows), np.empty(0, object)
        if not known.any():
            continue
        read: Callable[..., tuple[Floats, Floats | None]]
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
            read = partial(_by_level, column.name, dict(zip(labels.tolist(), values.tolist(), strict=True)))
        else:
            own = learned if column.name in places else _learned_alone(column.name, cohort, learned)
            read = partial(_values, own, places.get(column.name, 0))
        values, amounts = read(cohort, known)
        if not _can_judge(ranked := replace(everyone.take(known), eta=values[None])):
            continue
        try:
            predictions = measures.from_marker(ranked)
            if amounts is not None and not has_threshold:
                # A score that is a straight line as it stands must not be judged by its log.
                as_given = measures.from_marker(replace(ranked, eta=amounts[None]))
                if headline_score(as_given) > headline_score(predictions):
                    predictions, read = as_given, partial(read, as_given=True)
            rises = bool((values - values.mean()) @ predictions.eta[0].reshape(len(values), -1)[:, -1] >= 0)
            alone = Alone(column.name, known, predictions, measures.score(predictions), rises, amounts, read)
        except Refusal:
            continue
        yield _with_cutoff(alone, labels, settings) if has_threshold and np.ptp(values) else alone


def carried_over(found: Sequence[Alone], study: Cohort, cohort: Cohort) -> Iterator[Alone]:
    """In a test cohort, which chooses nothing: the scale, direction, order of levels and cut-off are the study's."""
    columns = {each.name: each for each in cohort.dataset.columns}
    for alone in found:
        if (column := columns.get(alone.name)) is None or (
            alone.amounts is not None and column.kind != "numeric"
        ):
            continue
        if not (known := ~is_missing(column, cohort.rows)).any():
            continue
        # A level that the study did not have has no place in its order.
        known[known] = ~np.isnan(alone.read(cohort, known)[0])
        (values, amounts), own = alone.read(cohort, known), alone.read(study, alone.known)[0]
        low, high = alone.predictions.eta[0, [own.argmin(), own.argmax()]]
        eta = low + np.multiply.outer((values - own.min()) / (np.ptp(own) or 1), high - low)
        subjects = None if cohort.subjects is None else cohort.subjects[known]
        predictions = Predictions(
            cohort.target.take(known), eta[None], subjects, None, alone.predictions.horizon
        )
        if not known.any() or not _can_judge(predictions):
            continue
        counts, sign = None, 1 if alone.rises else -1
        if alone.cutoff is not None:
            counts = (
                confusion(predictions, alone.cutoff)
                if amounts is None
                else confusion(replace(predictions, eta=sign * amounts[None].round(12)), sign * alone.cutoff)
            )
        try:
            score = measures_for(cohort.target).score(predictions)
        except Refusal:
            continue
        yield replace(
            alone, known=known, predictions=predictions, score=score, amounts=amounts, confusion=counts
        )


def _can_judge(ranked: Predictions) -> bool:
    has_events = "threshold" not in ranked.target.settings or ranked.has_both_classes
    return bool(np.isfinite(ranked.eta).all() and np.ptp(ranked.y) and has_events)


def _by_level(name: str, values: dict[str, float], cohort: Cohort, known: Mask) -> tuple[Floats, None]:
    places = places_among(cohort.dataset.column(name), cohort.rows[known], list(values))
    return np.array([*values.values(), np.nan])[places], None


def _learned_alone(name: str, cohort: Cohort, like: Preprocessor) -> Preprocessor:
    """For a column that is no predictor, and so was not measured on the plates."""
    design = structs.replace(cohort.design, gold={})
    plan = structs.replace(like.plan, divide_by=None, median_quotient=False)
    return learn(replace(cohort, predictors=(cohort.dataset.column(name),), batch=None, design=design), plan)


def _values(
    learned: Preprocessor, index: int, cohort: Cohort, known: Mask, as_given: bool = False
) -> tuple[Floats, Floats]:
    """On the scale that is analysed, unless `as_given`; and as amounts."""
    steps = learned.before(learned.fences)
    amounts = values = learned.values_after(steps, cohort.dataset, cohort.rows[known], np.array([index]))[0]
    for step in reversed(steps):
        amounts = step.unscaled(amounts, index)
    return amounts if as_given else values, amounts


def _with_cutoff(alone: Alone, labels: np.ndarray, settings: Validation) -> Alone:
    cutoff = choose_cutoff(alone.predictions, settings)
    is_positive = alone.predictions.eta[0] >= cutoff - ROUNDING
    if is_positive.all() or not is_positive.any():
        return alone
    prevalence = settings.prevalence if "prevalence" in alone.predictions.target.settings else None
    alone = replace(alone, confusion=confusion(alone.predictions, cutoff, prevalence))
    if alone.amounts is None:
        return replace(
            alone, cutoff=cutoff, positive_when=listed(np.unique(labels[is_positive]).tolist(), 12, "or")
        )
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
