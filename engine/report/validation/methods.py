"""The methods' validations side by side: their measures, their markers' stability, and the bagged trees."""

import numpy as np

from engine.recipe import grows_trees
from engine.report.blocks.section import Block, Paragraph
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.report.selection.markers import rivals_of
from engine.report.selection.tuning import CHOICE_LABELS
from engine.report.validation.held_out import Series, estimate_fields
from engine.results import MethodResult, Results
from engine.text.wording import capitalised, listed
from engine.validation.record import HeldOut
from engine.validation.trees import MOST_MARKERS, MOST_ROWS, TREES

COVARIATES = "Always-included predictors alone"
_MOST_LISTED = 100


def validated_methods(results: Results) -> list[tuple[MethodResult, HeldOut]]:
    held_out = ((result, results.held_out(id)) for id, result in results.methods.items())
    return [(result, each) for result, each in held_out if each is not None]


def series_of(results: Results, methods: list[tuple[MethodResult, HeldOut]]) -> list[Series]:
    """Followed by the always-included columns, where there are any."""
    named = [(result.method.name, result.method.colour, each) for result, each in methods]
    named += [(COVARIATES, "muted", alone)] if (alone := results.covariates_held_out) else []
    rivals = rivals_of(results.comparators, [colour for _, colour, _ in named])
    return [
        Series(name, colour, each.performance, results.predictions(each), rivals)
        for name, colour, each in named
    ]


def unvalidated_sentences(results: Results) -> list[str]:
    """Methods with the same reason share a sentence."""
    names: dict[str, list[str]] = {}
    for result, _ in results.finished:
        if reason := results.why_not_validated(result.method.id):
            names.setdefault(reason, []).append(result.method.name)
    sentences = [f"Not validated: {listed(methods, 12)}. {reason}" for reason, methods in names.items()]
    covariates = results.validation.covariates if results.validation else None
    if covariates is not None and covariates.problem:
        sentences.append(f"Not validated: the always-included columns alone. {covariates.problem}")
    return sentences


def method_blocks(results: Results, methods: list[tuple[MethodResult, HeldOut]]) -> list[Block]:
    plots = wording_for(results).plots_by_method(series_of(results, methods)) if len(methods) > 1 else []
    return [*side_by_side_tables(results), *plots, *_tree_blocks(results)]


def side_by_side_tables(results: Results) -> list[Table]:
    methods = validated_methods(results)
    if not methods or len(series_of(results, methods)) < 2:
        return []
    return [_scores_table(results, methods), _gain_table(results, methods)]


def _scores_table(results: Results, methods: list[tuple[MethodResult, HeldOut]]) -> Table:
    held_out = [each for _, each in methods] + ([c] if (c := results.covariates_held_out) else [])
    first, wording = held_out[0].performance, wording_for(results)
    fields = [
        Field("Method", [series.name for series in series_of(results, methods)]),
        Field("Markers", [np.median([len(panel) for panel in each.panels]) for each in held_out], "count"),
        *estimate_fields(capitalised(wording.score_name), [each.performance.score for each in held_out]),
    ]
    for key, measure in wording.measures.items():
        if key != first.headline:
            values = [each.performance.estimates[key].value for each in held_out]
            fields.append(Field(wording.measure_name(key), values, measure.format, printed=measure.compared))
    footnote = "All on the same held-out folds. Markers is the median number selected in a training set."
    return Table("Validated performance by method", tuple(fields), footnote)


def _gain_table(results: Results, methods: list[tuple[MethodResult, HeldOut]]) -> Table:
    (primary, first), covariates = methods[0], results.covariates_held_out
    pairs = [(result.method.name, primary.method.name, each, first) for result, each in methods[1:]]
    if covariates is not None:
        pairs += [(result.method.name, COVARIATES, each, covariates) for result, each in methods]
    name = wording_for(results).score_name
    fields = (
        Field("Method", [pair[0] for pair in pairs]),
        Field("Compared with", [pair[1] for pair in pairs]),
        *estimate_fields(f"Gain in {name}", [results.gain(*pair[2:]) for pair in pairs]),
    )
    is_below = any(
        each.performance.score.value < each.performance.chance for pair in pairs for each in pair[2:]
    )
    footnote = (
        f"On the same held-out rows{'; a model that fell below chance counts as at chance' * is_below}. Where an "
        "interval includes 0, these data cannot tell the two apart."
    )
    return Table(f"Differences in validated {name}", fields, footnote)


def stability_table(results: Results, methods: list[tuple[MethodResult, HeldOut]]) -> Table:
    predictors = results.cohort.predictors
    shares = np.array([each.selection_shares(len(predictors)) for _, each in methods])
    order = np.argsort(-shares.sum(axis=0), kind="stable")[: np.count_nonzero(shares.any(axis=0))]
    shown, names = order[:_MOST_LISTED], [predictors[place].name for place in order[:_MOST_LISTED]]
    fields = (
        Field(result.method.name, line[shown], "percent", "The share of the training sets that selected it.")
        for (result, _), line in zip(methods, shares, strict=True)
    )
    left_out = "Markers that were never selected are not listed."
    if len(order) > _MOST_LISTED:
        left_out = f"The first {_MOST_LISTED} of {len(order):,} markers are shown."
    return Table(
        "How often each marker was selected",
        (Field("Marker", names), *fields),
        f"In the {len(methods[0][1].panels)} training sets. These overlap, so a new study would agree less "
        f"often. {left_out}",
        names,
        "No training set selected a marker.",
    )


def _tree_blocks(results: Results) -> list[Block]:
    checks = results.validation.trees if results.validation else None
    if not checks:
        is_due = grows_trees(results.recipe, results.target)
        return [Paragraph("The check has not finished.", "Bagged trees")] if is_due else []
    wording, rule = wording_for(results), CHOICE_LABELS[results.recipe.tuning.rule]
    methods = [result for id, result in results.methods.items() if id in checks]
    rows, error = [checks[result.method.id] for result in methods], wording.tree_error
    fields = (
        Field("Panel from", [each.method.name + (f" ({rule})" if each.choice else "") for each in methods]),
        Field(f"Held-out {wording.score_name}", [row.score for row in rows], "score"),
        Field(f"Held-out {error.name}", [row.held_out_error for row in rows], error.format),
        Field(f"Out-of-bag {error.name} (optimistic)", [row.out_of_bag_error for row in rows], error.format),
    )
    sentences = (
        f"After Guo et al. 2015. Each training set of the first repeat grew {TREES} trees on its own panel "
        f"(the {MOST_MARKERS} strongest markers at most) and any always-included columns.",
        f"Each tree drew about {MOST_ROWS:,} rows." if len(results.cohort.rows) > MOST_ROWS else "",
        error.reading,
        "Report the held-out figures: out-of-bag rows helped to select the markers, and fewer trees judge them.",
    )
    return [Table("Each panel in bagged trees", fields, " ".join(filter(None, sentences)))]
