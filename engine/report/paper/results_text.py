"""A paper's results in prose. Every number in a paragraph stands in a table or figure that it points to."""

from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np

from engine.cohort.vocabulary import names_clinical_measure, names_sex, words_of
from engine.prediction.equation import equation_of
from engine.prediction.predictor import predictor_for
from engine.prediction.testing import Tested, model_in_use
from engine.report.blocks.figure import Figure
from engine.report.blocks.section import Block, Paragraph, blocks_of
from engine.report.blocks.table import Table
from engine.report.data.correlation import printed_correlation_figure
from engine.report.data.flow import exclusion, flow_figure
from engine.report.data.marker_values import markers_described
from engine.report.data.people import clinical_columns, cohorts_table, people_table
from engine.report.labelled import labelled, names_of
from engine.report.model.equation import baseline_tables, equation_paragraph, equation_table
from engine.report.model.nomogram import nomogram_figure
from engine.report.model.pages import coefficient_figure, curve_figures
from engine.report.model.points import points_blocks
from engine.report.outcome import wording_for
from engine.report.paper.exhibits import Exhibit, Exhibits, pointing
from engine.report.paper.tables import effects_table, performance_table, terms_shown
from engine.report.selection.coefficients import effect_fields
from engine.report.selection.method import method_page
from engine.report.selection.univariable import alone_table
from engine.report.validation.account import account_of
from engine.report.validation.comparators import Contest, contest_table, contests
from engine.report.validation.held_out import with_interval
from engine.report.validation.methods import side_by_side_tables
from engine.report.validation.other_cohorts import CohortAccount, accounts_of_tests, recalibration_table
from engine.report.validation.subgroups import Subgroup, subgroup_table, subgroups_of
from engine.results import Results
from engine.text.numbers import decimals, percent, typeset
from engine.text.wording import counted, listed
from engine.validation.performance import Estimate, Performance
from engine.validation.record import AS_POINTS
from engine.validation.thresholds import Confusion

_PRINTED_DIGITS, _MOST_SCALES, _MOST_DESCRIBED, _MOST_NAMED, _STRONGEST = 5, 25, 40, 12, 3
_SEXES = dict.fromkeys(("f", "female"), "in women") | dict.fromkeys(("m", "male"), "in men")
_IN_MAIN_TEXT = ("roc", "calibration", "observed", "margins", "kaplan-meier", "decision")


class ResultsText:
    """`results` has the names as tables give them, and `prose` as sentences do."""

    def __init__(self, results: Results, exhibits: Exhibits) -> None:
        self.results, self.prose, self.exhibits = (
            labelled(results),
            labelled(results, in_prose=True),
            exhibits,
        )
        self.result, self.model = results.finished[0]
        self.id, self.wording = self.result.method.id, wording_for(self.prose)
        self.held_out = results.held_out(self.id)
        self.tests = accounts_of_tests(self.results, self.id)

    def blocks(self) -> list[Block]:
        parts = (
            self._participants,
            self._model,
            self._performance,
            self._other_cohorts,
            self._subgroups,
            self._use,
        )
        return [block for part in parts for block in part()]

    @cached_property
    def performance(self) -> Table:
        return performance_table(self.results, self.tests)

    def sample_sentences(self) -> list[str]:
        cohort = self.results.cohort
        subjects = "" if cohort.subjects is None else f", from {cohort.subjects.max() + 1:,} subjects,"
        some = (
            f"Of {cohort.dataset.rows:,} records, {len(cohort.rows):,}"
            if cohort.left_out
            else f"All {len(cohort.rows):,} records"
        )
        counts = [
            each.replace("Of these,", "Of these records,", bool(subjects))
            for each in self.wording.count_sentences()
        ]
        return [f"{some}{subjects} were used to develop the model.", *counts]

    def selection_sentence(self) -> str:
        names, forced = self.prose.marker_columns(self.model), self.prose.always_included
        beside = f", beside {listed(forced, _MOST_NAMED)}" if forced else ""
        if not self.result.method.selects:
            return f"The model held {listed([*names, *forced], _MOST_NAMED)}, as specified."
        chosen = (
            f"{len(names):,} of the {self.results.candidates:,}"
            if names
            else f"none of the {self.results.candidates:,}"
        )
        chosen = f"all {len(names):,}" if len(names) == self.results.candidates > 1 else chosen
        which = f": {listed(names, _MOST_NAMED)}" if 0 < len(names) <= _MOST_NAMED else ""
        return f"The final model held {chosen} candidate predictors{beside}{which}."

    def score_sentences(self, where: str, performance: Performance) -> list[str]:
        name, estimates = self.wording.score_name, performance.estimates
        doubt = "" if performance.beats_chance else ", which is not shown to be better than chance"
        sentences = [f"{where}, the {name} was {with_interval(performance.score)}{doubt}."]
        keys = [
            key
            for key in estimates
            if key
            in (
                "auc_at_horizon",
                "rmse",
                "accuracy",
                "calibration_slope",
                "calibration_intercept",
                "observed_to_expected",
            )
        ]
        parts = [
            f"the {self._measure(key)} was {_shown(estimates[key], self.wording.measures[key].format)}"
            for key in keys
            if np.isfinite(estimates[key].value)
        ]
        return sentences + [f"T{listed(parts)[1:]}."] * bool(parts and performance.beats_chance)

    def _measure(self, key: str) -> str:
        name = self.wording.measure_name(key).replace(
            "Observed/expected", "ratio of observed to expected risk"
        )
        return name if name[:2].isupper() else name[0].lower() + name[1:]

    def _participants(self) -> list[Block]:
        results, exhibits, people = self.results, self.exhibits, people_table(self.results)
        follow_up, (first, *counts) = self.wording.follow_up_sentences(), self.sample_sentences()
        people = replace(people, footnote=" ".join([people.footnote, *follow_up]))
        tested = [(each.tested.name, each.tested.cohort) for each in self.tests]
        flow = (
            flow_figure(results.cohort, tested)
            if results.cohort.left_out or results.target.class_names or tested
            else None
        )
        sentences = [pointing(first, exhibits.main(flow)), *counts]
        if people.rows:
            sentences.append(
                pointing(
                    self._typical(people) or "Their characteristics are tabulated.", exhibits.main(people)
                )
            )
        clinical = set(map(names_of(results).of, clinical_columns(results)))
        markers = [each.name for each in results.cohort.predictors if each.name not in clinical]
        some = len(markers) > _MOST_DESCRIBED
        values = markers_described(
            results, set(markers) & set(results.columns(self.model.selected)) if some else markers
        )
        values = replace(
            values,
            title=values.title.replace("candidate predictors", "selected markers" if some else "markers"),
        )
        if values.rows:
            sentences.append(
                f"The {'selected ' * some}markers are described in the supplement{exhibits.extra(values)}."
            )
        return exhibits.paragraph("Participants", *sentences, *follow_up)

    def _typical(self, people: Table) -> str:
        """Age and sex, from Table 1's own cells."""
        raw, names, parts = self.results.unlabelled, names_of(self.results), list[str]()
        for name in clinical_columns(raw):
            lines = [
                (label, cell)
                for label, cell, own in zip(
                    people.fields[0].cells, people.fields[1].cells, people.markers, strict=True
                )
                if own == names.of(name)
            ]
            (label, cell), *levels = (line for line in lines if "Missing, n" not in line[0])
            if not levels and "age" in words_of(name) and names_clinical_measure(name):
                middle, _, spread = cell.partition(" ")
                kind, spread = (
                    ("mean", f"SD {spread[1:-1]}")
                    if label.endswith("(SD)")
                    else ("median", f"IQR {spread[1:-1].replace(', ', ' to ')}")
                )
                parts.insert(
                    0,
                    f"the {kind} {names_of(self.prose).of(name)} was "
                    f"{f'{middle} {names.unit(name)}'.strip()} ({spread})",
                )
            elif names_sex(name, raw.cohort.dataset.column(name).levels):
                parts += [
                    f"{cell} were female"
                    for label, cell in levels
                    if label.strip().casefold() in ("f", "female", "woman", "women")
                ]
        return (
            f"T{', and '.join(parts)[1:]}."
            if parts and parts[0].startswith("the")
            else f"In all, {parts[0]}."
            if parts
            else ""
        )

    def _model(self) -> list[Block]:
        results, exhibits, confidence = self.results, self.exhibits, self.results.confidence
        table, figure = effects_table(results), coefficient_figure(results, self.result, self.model)
        sentences = [
            pointing(
                self.selection_sentence(),
                exhibits.main(table, replace(figure, title="Effects of the predictors in the final model")),
            )
        ]
        is_shown = self.held_out is None or self.held_out.performance.beats_chance
        sentences += [*self._effect_sentences(), *self._reversals()] if is_shown else []
        if confidence and self.result.method.selects and table.rows and results.candidates:
            names, rate = self.prose.columns(confidence.confirmed), percent(confidence.rate)
            names = [name for name in self.prose.marker_columns(self.model) if name in names]
            which = (
                listed(names, _MOST_NAMED) if len(names) <= _MOST_NAMED + 1 else "those marked in the table"
            )
            sentences.append(
                f"Of the model's predictors, {which or 'none'} met the Bayesian criterion for a false "
                f"discovery rate of {rate}."
            )
        tuning = [each for each in method_page(results, self.result)[1:] if not isinstance(each, Paragraph)]
        sentences += (
            [f"The supplement shows the course of the selection{exhibits.extra(*tuning)}."] if tuning else []
        )
        if len(terms := terms_shown(results)[:_MOST_DESCRIBED]) and results.described:
            alone = alone_table(
                results,
                terms[[not results.terms[at].is_bend for at in terms.tolist()]],
                "Each of the model's predictors on its own",
            )
            among = (
                printed_correlation_figure(results.cohort, results.preprocessor, results.names(terms))
                if len(terms) > 2
                else None
            )
            sentences.append(
                "Unadjusted "
                f"associations{' and the correlations between the predictors' * bool(among)} are "
                f"given in the supplement{exhibits.extra(alone, among)}."
            )
        for check in (
            each
            for each in blocks_of(wording_for(results).assumptions(self.model))
            if isinstance(each, Table) and each.rows
        ):
            p, what = typeset(check.fields[-1].cells[-1], "p-value"), check.title.removeprefix("Check of ")
            finding = (
                "evidence against"
                if self.wording.assumption_cautions(self.model)
                else "no clear evidence against"
            )
            what += " for at least one predictor" * (finding == "evidence against")
            p = f"< {p[1:]}" if "<" in p else f"= {p}"
            sentences.append(f"There was {finding} {what} (overall p {p}; {exhibits.extra(check)[2:]}.")
            sentences += ["The affected predictors' ratios are therefore averages."] * (
                finding == "evidence against"
            )
        return exhibits.paragraph("The model", *sentences)

    def _reversals(self) -> list[str]:
        prose, terms = self.prose, self.prose.markers(self.model)
        if prose.described is None or self.model.family.width > 1 or prose.preprocessor.plan.curves:
            return []
        alone = prose.described.univariable
        turned = terms[(alone.slope[terms] * self.model.coef[terms] < 0) & (alone.p[terms] < 0.05)]
        names = listed(list(dict.fromkeys(prose.columns(turned))), _MOST_NAMED)
        return [
            f"For {names}, adjustment for the other predictors reversed a significant "
            "association, so the coefficient should not be read on its own."
        ] * bool(len(turned))

    def _effect_sentences(self) -> list[str]:
        prose, model = self.prose, self.model
        terms = np.array(
            [at for at in prose.markers(model).tolist() if not prose.preprocessor.plan.curves][:_STRONGEST],
            np.intp,
        )
        if model.family.width > 1 or not len(terms):
            return []
        name, fields = (
            (model.family.ratio_label or "Coefficient"),
            effect_fields(prose, model, terms, prose.intervals(self.result), True),
        )
        cells = {each.header: each.cells for each in fields}
        parts = []
        for at, (column, is_amount) in enumerate(
            zip(prose.columns(terms), prose.are_amounts(terms), strict=True)
        ):
            ends = [typeset(cells[end][at]) for end in ("95% CI from", "95% CI to") if end in cells]
            interval = f" (95% CI {ends[0]} to {ends[1]})" if ends and all(ends) else ""
            what = (
                f"per {cells['Per'][at]} of {column}"
                if is_amount
                else f"for {column} ({cells['Per'][at].replace(' vs ', ' versus ')})"
            )
            parts.append(f"{typeset(cells[name][at])}{interval} {what}")
        shrunk = "penalised " * self.result.fit.is_shrunk * (not self.result.method.gives_panel)
        opening = (
            f"The selected predictors with the largest standardised effects had {shrunk}{name.lower()}s of"
            if len(parts) > 1
            else f"The {shrunk}{name.lower()} was"
        )
        return [f"{opening} {listed(parts)}."]

    def _performance(self) -> list[Block]:
        results, exhibits = self.results, self.exhibits
        if self.held_out is None:
            return exhibits.paragraph("Internal validation", "The model was not validated internally.")
        account = account_of(results, source="Predictions are from the nested cross-validation.")
        first, *others = self.score_sentences("In nested cross-validation", self.held_out.performance)
        assumptions = {each.title for each in wording_for(results).assumptions(self.model)}
        details = blocks_of(
            each for each in account.details if each.title not in {*assumptions, "Comparators", "Subgroups"}
        )
        main, extra = _sorted_out([*account.plots, *details], _IN_MAIN_TEXT)
        sentences = [
            pointing(first, exhibits.main(self.performance)),
            *others,
            *self.wording.paper_sentences(results.predictions(self.held_out)),
            *self._at_threshold(results.confusion(self.id)),
        ]
        sentences.append(_shown_in(exhibits, main, extra))
        found = contests(self.prose, self.id)
        sentences += self._contests(
            found, contest_table(results, contests(results, self.id), "The model against the comparators")
        )
        if tables := side_by_side_tables(results):
            sentences += self._rivals(exhibits.extra(*tables))
        return exhibits.paragraph("Internal validation", *sentences)

    def _at_threshold(self, counts: Confusion | None) -> list[str]:
        if counts is None or (threshold := self.results.threshold(self.id)) is None:
            return []
        sensitivity, specificity = (
            _shown(each, "percent") for each in (counts.sensitivity, counts.specificity)
        )
        return [
            f"With a predicted risk of {percent(threshold)} or more as positive, sensitivity was "
            f"{sensitivity} and specificity {specificity}."
        ]

    def _contests(self, found: list[Contest], table: Table) -> list[str]:
        def verdict(difference: Estimate) -> str:
            if difference.low > 0:
                return ""
            return ", so the model did worse" if difference.high < 0 else ", so it was not shown to be better"

        sentences = [
            f"For {rival.name} alone, the {self.wording.score_name} was {decimals(rival.score.value)}; "
            f"the difference in favour of the model was {with_interval(difference)}{verdict(difference)}."
            for rival, _, difference, _ in found
        ]
        return [*sentences[:-1], pointing(sentences[-1], self.exhibits.extra(table))] if sentences else []

    def _rivals(self, where: str) -> list[str]:
        results, name, parts = self.results, self.wording.score_name, []
        assert self.held_out is not None
        if (alone := results.covariates_held_out) is not None:
            gain = with_interval(results.gain(self.held_out, alone))
            parts.append(
                f"A model of {listed(self.prose.always_included, _MOST_NAMED)} alone gave "
                f"{decimals(alone.performance.score.value)}, so the other predictors changed the {name} by {gain}."
            )
        others = [
            f"{decimals(own.performance.score.value)} with the {result.method.in_prose}"
            for result, _ in results.finished[1:]
            if (own := results.held_out(result.method.id))
        ]
        parts += [f"On the same folds, the {name} was {listed(others, _MOST_NAMED)}."] if others else []
        return [*parts[:-1], pointing(parts[-1], where)] if parts else []

    def _other_cohorts(self) -> list[Block]:
        return [block for account in self.tests for block in self._other_cohort(account)]

    @cached_property
    def _cohorts(self) -> Table:
        inputs = predictor_for(self.results.unlabelled).needed
        tests, names = [each.tested for each in self.tests], names_of(self.prose)
        table, notes = cohorts_table(self.results, tests, inputs), []
        for each in tests:
            notes += [
                f"Excluded from the {each.name}: {count:,} ({exclusion(names.in_text(why))})."
                for why, count in each.cohort.left_out
            ]
            notes += [f"In the {each.name}, {text[0].lower()}{text[1:]}" for text in self._follow_up(each)]
            notes += [
                f"In the {each.name}, {counted(each.filled, 'record')} had a predictor imputed."
            ] * bool(each.filled)
        return replace(table, footnote=" ".join([table.footnote, *notes]))

    def _follow_up(self, tested: Tested) -> list[str]:
        return self.wording.by_horizon(tested.predictions.target)

    def _other_cohort(self, account: CohortAccount) -> list[Block]:
        tested, exhibits, name = account.tested, self.exhibits, account.tested.name
        size = wording_for(self.results).rows_tested(tested.predictions)
        first, *others = self.score_sentences("There", tested.performance)
        sentences = [
            f"The {name} had {size}{exhibits.main(self._cohorts)}.",
            *self._follow_up(tested),
            pointing(first, exhibits.main(self.performance)),
            *others,
        ]
        sentences += self._at_threshold(account.calls.confusion if account.calls else None)
        main, extra = _sorted_out(
            [each for each in account.blocks if isinstance(each, Figure)], _IN_MAIN_TEXT[:-1]
        )
        sentences.append(_shown_in(exhibits, main, extra))
        in_prose = (
            next(each for each in accounts_of_tests(self.prose, self.id) if each.tested is tested).contests
            if account.contests
            else []
        )
        sentences += self._contests(
            in_prose,
            contest_table(
                self.results, account.contests, f"The model against the comparators, in the {name}"
            ),
        )
        if tested.line:
            intercept, slope = map(decimals, tested.line)
            update = replace(recalibration_table([tested]), title=f"Recalibration to the {name}")
            sentences.append(
                f"Recalibration to this cohort gave an intercept of {intercept} and a slope of "
                f"{slope}{exhibits.extra(update)}."
            )
        return exhibits.paragraph(
            "External validation" if "external" in name else "Test in the hold-out set", *sentences
        )

    def _subgroups(self) -> list[Block]:
        results, sentences = self.results, []
        cohorts = (
            [("cross-validation", results.unlabelled.cohort, results.predictions(self.held_out))]
            if self.held_out
            else []
        )
        for where, cohort, predictions in cohorts + [
            (f"the {each.tested.name}", each.tested.cohort, each.tested.predictions) for each in self.tests
        ]:
            table = subgroup_table(
                results, subgroups_of(results, cohort, predictions), f"Performance by subgroup, in {where}"
            )
            found = subgroups_of(self.prose, cohort, predictions)
            parts = [self._by_column(list(each)) for _, each in groupby(found, lambda each: each.column)]
            if any(each.performance for each in found):
                sentences.append(
                    pointing(
                        f"In {where}, the {self.wording.score_name} was {'; and '.join(parts)}.",
                        self.exhibits.extra(table),
                    )
                )
                sentences += self._miscalibrated(found)
        return self.exhibits.paragraph("Subgroups", *sentences)

    def _miscalibrated(self, subgroups: list[Subgroup]) -> list[str]:
        ideals = {
            "calibration_slope": 1,
            "calibration_intercept": 0,
            "observed_to_expected": 1,
            "mean_error": 0,
        }
        parts = [
            f"the {self._measure(key)} was {_shown(found, self.wording.measures[key].format)} where "
            f"{each.column} was {each.level}"
            for each in subgroups
            for key, found in (each.performance.estimates if each.performance else {}).items()
            if key in ideals and (found.low > ideals[key] or found.high < ideals[key])
        ]
        return [f"Calibration was imperfect there: {listed(parts)}."] * bool(parts)

    def _by_column(self, levels: list[Subgroup]) -> str:
        known, column = [each for each in levels if each.performance], levels[0].column
        if len(levels) > _STRONGEST + 1 and len(known) > 1:
            low, high = (end(known, key=lambda each: each.score.value) for end in (min, max))
            return (
                f"from {decimals(low.score.value)} for {column} {low.level} to "
                f"{decimals(high.score.value)} for {high.level}"
            )
        if not known:
            return f"not estimable by {column}"
        is_sex = names_sex(column, tuple(each.level for each in levels))
        return listed(
            [
                f"{with_interval(each.score) if each.performance else 'not estimable'} "
                + (
                    _SEXES[each.level.casefold()]
                    if is_sex and each.level.casefold() in _SEXES
                    else f"where {column} was {each.level}"
                )
                for each in levels
            ],
            len(levels),
        )

    def _use(self) -> list[Block]:
        exhibits, predictor = self.exhibits, model_in_use(self.results)
        equation = equation_of(predictor)
        table = equation_table(equation, _PRINTED_DIGITS)
        table = replace(
            table,
            title="The prediction equation",
            footnote=f"{equation_paragraph(equation).text} {table.footnote}",
        )
        nomogram = nomogram_figure(equation) if len(equation.inputs) <= _MOST_SCALES else None
        points = [each for each in points_blocks(self.results, self.result) if isinstance(each, Table)]
        where = exhibits.extra(table, *baseline_tables(predictor, _PRINTED_DIGITS), *curve_figures(equation))
        sentences = [f"The full equation, with the handling of missing values, is in the supplement{where}."]
        sentences += (
            [f"It is also drawn as a nomogram{where}."] if (where := exhibits.extra(nomogram)) else []
        )
        if points and (own := self.results.held_out(self.id, AS_POINTS)):
            score = f"a cross-validated {self.wording.score_name} of {with_interval(own.performance.score)}"
            points[0] = replace(points[0], footnote=f"{points[0].footnote} The score had {score}.")
            sentences.append(
                pointing(f"A points score approximates it, with {score}.", exhibits.extra(*points))
            )
        elif points:
            sentences.append(f"A points score approximates it{exhibits.extra(*points)}.")
        return exhibits.paragraph(
            "Using the model", *sentences, "The supplementary workbook has a calculator for it."
        )


def _shown(estimate: Estimate, format: str) -> str:
    if format == "score":
        return with_interval(estimate) if np.isfinite(estimate.low) else decimals(estimate.value)
    value, low, high = (
        f"{each:.0%}" if format == "percent" else typeset(each)
        for each in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} (95% CI {low} to {high})" if np.isfinite(estimate.low) else value


def _sorted_out(blocks: list[Block], keys: tuple[str, ...]) -> tuple[list[Figure], tuple[Exhibit, ...]]:
    """The figures for the main text, and the rest that a paper would print."""
    printed = [each for each in blocks if not isinstance(each, Paragraph) and each.printed]
    main = [each for each in printed if isinstance(each, Figure) and each.key.endswith(keys) and each.layers]
    return main, tuple(each for each in printed if each not in main)


def _shown_in(exhibits: Exhibits, main: list[Figure], extra: tuple[Exhibit, ...]) -> str:
    topics = {
        "roc": "discrimination",
        "margins": "discrimination",
        "calibration": "calibration",
        "observed": "calibration",
        "decision": "net benefit",
        "meier": "the outcome by risk group",
    }
    shown = list(dict.fromkeys(topics[each.key.rpartition("-")[2]] for each in main))
    sentences = [f"Plots of {listed(shown)} are shown in {exhibits.main(*main)[2:-1]}."] if shown else []
    if where := exhibits.extra(*extra):
        sentences.append(f"The supplement gives further detail{where}.")
    return " ".join(sentences)
