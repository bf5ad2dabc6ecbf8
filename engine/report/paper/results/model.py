"""What the model holds, and how to use it."""

from dataclasses import replace

from engine.prediction.equation import equation_of
from engine.prediction.testing import model_in_use
from engine.report.blocks.section import Block, Paragraph, blocks_of
from engine.report.blocks.table import Table
from engine.report.data.correlation import printed_correlation_figure
from engine.report.model.equation import READABLE_DIGITS, baseline_tables, equation_paragraph, equation_table
from engine.report.model.nomogram import nomogram_figure
from engine.report.model.pages import coefficient_figure, curve_figures
from engine.report.model.points import points_blocks
from engine.report.outcome import wording_for
from engine.report.paper.exhibits import pointing
from engine.report.paper.results.draft import MOST_DESCRIBED, MOST_NAMED, Draft
from engine.report.paper.tables import (
    effects_table,
    ends_at_no_effect,
    interval_name,
    printed_effects,
    terms_shown,
    unadjusted_table,
)
from engine.report.selection.confidence import IN_A_PAPER
from engine.report.selection.method import method_page
from engine.report.validation.held_out import with_interval
from engine.text.numbers import percent, typeset
from engine.text.wording import listed, lowered
from engine.validation.record import AS_POINTS

_MOST_SCALES, _STRONGEST = 25, 3
_LEAST_REVERSAL = 0.1


def the_model(draft: Draft) -> list[Block]:
    results, exhibits = draft.results, draft.exhibits
    table, figure = effects_table(results), coefficient_figure(results, draft.result, draft.model)
    where = exhibits.main(table, replace(figure, title="Effects of the predictors in the final model"))
    sentences = [pointing(draft.selection_sentence(), where)]
    if draft.held_out is None or draft.held_out.performance.beats_chance:
        sentences += [*_effects(draft), *_reversals(draft)]
    sentences += _confirmed(draft)
    blocks = method_page(results, draft.result, IN_A_PAPER)[1:]
    tuning = [each for each in blocks if not isinstance(each, Paragraph)]
    if shown := [f"the {lowered(each.title)}{where}" for each in tuning if (where := exhibits.extra(each))]:
        sentences.append(f"The supplement shows {listed(shown, len(shown))}.")
    if len(terms := terms_shown(results)[:MOST_DESCRIBED]) and results.described:
        among = (
            printed_correlation_figure(results.cohort, results.preprocessor, results.names(terms))
            if len(terms) > 2
            else None
        )
        sentences.append(
            f"Unadjusted associations{' and the correlations between the predictors' * bool(among)} are "
            f"given in the supplement{exhibits.extra(unadjusted_table(results, terms), among)}."
        )
    return exhibits.paragraph("The model", *sentences, *_assumptions(draft))


def _effects(draft: Draft) -> list[str]:
    prose, model = draft.prose, draft.model
    terms = prose.markers(model)[:_STRONGEST]
    if model.family.width > 1 or prose.preprocessor.has_bends or not len(terms):
        return []
    parts = []
    for column, is_amount, (value, ends, per) in zip(
        prose.columns(terms), prose.are_amounts(terms), printed_effects(prose, terms), strict=True
    ):
        what = f"per {per} of {column}" if is_amount else f"for {column} ({per.replace(' vs ', ' versus ')})"
        parts.append(f"{value}{ends and f' ({interval_name(prose)} {ends})'} {what}")
    shrunk = "penalised " * draft.result.fit.is_shrunk * (not draft.result.method.gives_panel)
    name = shrunk + (model.family.ratio_label or "Coefficient").lower()
    opening = f"The {name}s included" if len(parts) > 1 else f"The {name} was"
    at_none = "A limit of exactly no effect arises where some of the sampled models omit the predictor."
    return [f"{opening} {listed(parts)}.", *[at_none] * ends_at_no_effect(prose, terms)]


def _reversals(draft: Draft) -> list[str]:
    prose, model, terms = draft.prose, draft.model, draft.prose.markers(draft.model)
    if prose.described is None or model.family.width > 1 or prose.preprocessor.has_bends:
        return []
    alone = prose.described.univariable
    # An effect that has all but vanished has no direction to speak of.
    is_turned = model.coef[terms] * alone.slope[terms] < -_LEAST_REVERSAL * alone.slope[terms] ** 2
    turned = terms[is_turned & (alone.p[terms] < 0.05)]
    names = list(dict.fromkeys(prose.columns(turned)))
    return [
        f"For {listed(names, MOST_NAMED)}, adjustment for the other predictors reversed a significant association, "
        f"so {'these effects' if names[1:] else 'this effect'} should not be interpreted in isolation."
    ] * bool(names)


def _confirmed(draft: Draft) -> list[str]:
    prose, own = draft.prose, draft.prose.marker_columns(draft.model)
    if not (prose.confidence and draft.result.method.selects and own):
        return []
    confirmed = prose.columns(prose.confidence.confirmed)
    names = [name for name in own if name in confirmed]
    which = listed(names, MOST_NAMED) if len(names) <= MOST_NAMED + 1 else "those marked in the table"
    which = "all" if names == own and own[1:] else f"only {which}" if len(names) == 1 < len(own) else which
    others = [name for name in dict.fromkeys(confirmed) if name not in own]
    return [
        f"Of the selected predictors, {which or 'none'} met the Bayesian criterion for a false discovery rate of "
        f"{percent(prose.confidence.rate)}.",
        *[f"Outside the model, it was met by {listed(others, MOST_NAMED)}."] * bool(others),
    ]


def _assumptions(draft: Draft) -> list[str]:
    sentences = []
    for check in blocks_of(wording_for(draft.results).assumptions(draft.model)):
        if isinstance(check, Table) and check.rows:
            p, what = typeset(check.fields[-1].cells[-1], "p-value"), check.title.removeprefix("Check of ")
            pairs = zip(check.fields[0].cells[:-1], check.fields[-1].cells, strict=False)
            names = [draft.spoken.of(name) for name, own in pairs if own < 0.05]
            which = listed(names, MOST_NAMED) or "the predictors together"
            finding = (
                f"evidence against {what} for {which}, so the ratios given are averages"
                if draft.wording.assumption_cautions(draft.model)
                else f"no clear evidence against {what}"
            )
            p = f"< {p[1:]}" if "<" in p else f"= {p}"
            sentences.append(pointing(f"There was {finding} (overall p {p})", draft.exhibits.extra(check)))
    return sentences


def using_the_model(draft: Draft) -> list[Block]:
    results, exhibits, predictor = draft.results, draft.exhibits, model_in_use(draft.results)
    equation = equation_of(predictor)
    table = equation_table(equation, READABLE_DIGITS, printed=True)
    footnote = f"{equation_paragraph(equation).text} {table.footnote}"
    table = replace(table, title="The prediction equation", footnote=footnote)
    where = exhibits.extra(table, *baseline_tables(predictor, READABLE_DIGITS), *curve_figures(equation))
    sentences = [f"The full equation, with stand-ins for missing values, is in the supplement{where}."]
    if where := exhibits.extra(nomogram_figure(equation) if len(equation.inputs) <= _MOST_SCALES else None):
        sentences.append(f"It is also drawn as a nomogram{where}.")
    if points := [each for each in points_blocks(results, draft.result) if isinstance(each, Table)]:
        sentence, first = "A points score approximates it", replace(points[0], title="The points score")
        if own := results.held_out(draft.id, AS_POINTS):
            score = f"a cross-validated {draft.wording.score_name} of {with_interval(own.performance.score)}"
            sentence += f", with {score}"
            first = replace(first, footnote=f"{first.footnote} The score had {score}.")
        sentences.append(pointing(sentence, exhibits.extra(first, *map(_never_certain, points[1:]))))
    calculator = "The supplementary workbook has a calculator for the full equation."
    return exhibits.paragraph("Using the model", *sentences, calculator)


def _never_certain(table: Table) -> Table:
    ends = {"0.0%": "<0.1%", "100.0%": ">99.9%"}
    fields = (
        replace(each, cells=[ends.get(typeset(cell, "percent"), cell) for cell in each.cells])
        if each.format == "percent"
        else each
        for each in table.fields
    )
    return replace(table, fields=tuple(fields))
