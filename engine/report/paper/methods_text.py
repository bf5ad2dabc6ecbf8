"""A paper's methods section, written from what was run, with numbered citations."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.check.decisions import answers_given
from engine.cohort.blocks import is_missing
from engine.cohort.holdout import REASON
from engine.methods.papers import PAPERS
from engine.preprocess.decisions import decision_for, dropped_predictors
from engine.preprocess.dilution import REFERENCE
from engine.preprocess.imputation import MOST_POOLED
from engine.preprocess.limits import Limits
from engine.preprocess.screening import FEWEST_DETECTED, shortcoming
from engine.preprocess.step import MOST_NAMED, named
from engine.report.blocks.section import Paragraph, Section, for_the_author
from engine.report.blocks.table import Field, Table
from engine.report.labelled import labelled
from engine.report.outcome import wording_for
from engine.report.paper.checklists import CHECKLISTS
from engine.report.paper.development_text import development_sentences
from engine.report.paper.sample_size import sample_size_sentences
from engine.report.paper.units import units_gap
from engine.report.paper.validation_text import further_test_sentences, validation_sentences
from engine.results import Results
from engine.text.wording import Citations, counted, listed

_OF_THE_STUDY = (
    "the design and source of the data; the setting and number of centres; the dates of recruitment and follow-up; "
    "who was eligible; and any treatment given."
)
_OF_THE_OUTCOME = (
    "how, when and by whom the outcome was assessed, and whether they were blind to the predictors."
)
_OF_THE_PREDICTORS = (
    "why these were the candidates, and any abbreviated name in full; the specimens, their storage "
    "and the assays; when and by whom each was measured, "
    "and whether they were blind to the outcome."
)
_MOST_LISTED, _MOST_TOLD = 25, 3


@dataclass(frozen=True)
class MethodsText:
    paragraphs: tuple[Paragraph, ...]
    references: tuple[Paragraph, ...]


def methods_text(results: Results, refer: Callable[[Table], str] = lambda table: "") -> MethodsText:
    """`refer` prints a table somewhere, and gives the words that point to it."""
    cite, wording = Citations(), wording_for(results)
    parts = {
        "Design and participants": _participants(results, cite),
        "Outcome": [*wording.participant_sentences(), for_the_author(_OF_THE_OUTCOME)],
        "Candidate predictors": [*_predictors(results, refer), for_the_author(_OF_THE_PREDICTORS)],
        "Sample size": sample_size_sentences(results, cite, refer),
        "Data preparation and missing values": [*_preprocessing(results, cite), *units_gap(results)],
        "Model development": development_sentences(results, cite),
        "Validation": validation_sentences(results, cite, refer),
        "Further tests of the model": further_test_sentences(results),
        "Software": _software(results),
    }
    return MethodsText(
        tuple(Paragraph(" ".join(sentences), heading) for heading, sentences in parts.items() if sentences),
        tuple(Paragraph(f"{number}. {reference}") for reference, number in cite.numbers.items()),
    )


def methods_section(results: Results) -> Section:
    text = methods_text(labelled(results, in_prose=True))
    references = Paragraph("\n".join(reference.text for reference in text.references), "References")
    return Section("Methods text", (*text.paragraphs, references))


def _participants(results: Results, cite: Citations) -> list[str]:
    cohort, checklists = results.cohort, [CHECKLISTS[name] for name in wording_for(results).checklists]
    sentences = [for_the_author(_OF_THE_STUDY)]
    if reasons := [why for why, _ in cohort.left_out if why != REASON]:
        sentences.append(
            f"Records were excluded for {'these reasons' if reasons[1:] else 'this reason'}: {'; '.join(reasons)}."
        )
    if cohort.subjects is not None:
        is_named = any(each.role == "subject" for each in cohort.roles)
        why = (
            "Some subjects gave more than one record"
            if is_named
            else "Some records were so alike that they were taken for one subject's"
        )
        sentences.append(f"{why}, which the analysis allowed for.")
    if holdout := cohort.design.holdout:
        sentences.append(
            f"Before the analysis, {holdout.describe()} were set aside as a hold-out set for one final test."
        )
        if holdout.column is None:
            sentences += ["The draw was stratified by outcome."] * (len(results.target.classes) > 1)
            sentences.append(
                "The set therefore shares the setting, eligibility and measurements of the rest."
            )
        else:
            sentences += ["The other records of those subjects went with them."] * (
                cohort.subjects is not None
            )
            unknown = is_missing(cohort.dataset.column(holdout.column), cohort.rows).sum()
            sentences += [f"The {unknown:,} for whom it was unknown stayed in the development data."] * bool(
                unknown
            )
            sentences.append(
                for_the_author("how the hold-out set differs in setting, eligibility, outcome and assays.")
            )
    if results.external is not None:
        sentences.append(
            for_the_author(
                "the same for the external cohort, and how it differs in setting, eligibility, outcome and assays."
            )
        )
    return [
        *sentences,
        f"The report follows {listed([f'{each.name} {cite(each.reference)}' for each in checklists])}.",
    ]


def _predictors(results: Results, refer: Callable[[Table], str]) -> list[str]:
    names = list(dict.fromkeys(term.column for term in results.terms if not term.forced))
    which = (
        f": {listed(names, _MOST_LISTED)}"
        if 0 < len(names) <= _MOST_LISTED
        else ", which the supplementary workbook lists"
    )
    what = "candidate predictor" if results.finished[0][0].method.selects else "specified predictor"
    sentences = [f"The analysis had {counted(len(names), what)}{which if names else ''}."]
    if forced := results.always_included:
        sentences.append(f"Every model included {listed(forced, len(forced))}, without a penalty.")
    decisions = _study_check(results)
    where = (
        refer(Table("Decisions about the data", (Field("Decision", decisions),)))
        if decisions[_MOST_TOLD:]
        else ""
    )
    sentences.append(
        "Before the analysis, the data were checked for repeated subjects, batches, codes for missing values and "
        f"variables that reflect the outcome{where}."
    )
    return sentences + ([] if where else decisions or ["These checks led to no exclusion."])


def _study_check(results: Results) -> list[str]:
    """What was decided unasked, and then the answers."""
    cohort = results.cohort
    # That an ID is no predictor goes without saying.
    plain = tuple(
        role.reason.partition(" ")[2] for role in cohort.roles if role.role == "identifier" and role.reason
    )
    unasked = [each for each in cohort.decided if not each.endswith(plain)]
    given_away = [role.name for role in cohort.roles if role.gives_outcome_away and role.role == "ignored"]
    if given_away:
        unasked.append(
            f"The candidates did not include {listed(given_away, len(given_away))}, which would reveal the outcome."
        )
    return [*unasked, *(each.sentence for each in answers_given(results.recipe))]


def _preprocessing(results: Results, cite: Citations) -> list[str]:
    def cited(reference: str) -> str:
        """A preset's name stands for its paper."""
        return cite(PAPERS[reference].citation if reference in PAPERS else reference)

    learned, overrides, sentences = results.preprocessor, results.preprocessor.plan.overrides, []
    if formulas := results.cohort.dataset.reading.formulas:
        sentences.append(
            f"Computed from other columns: {'; '.join(f'{each.name} = {each.text}' for each in formulas)}."
        )
    if quality := results.cohort.design.quality:
        sentences.append(
            f"Markers with a coefficient of variation over {quality.most_cv:.0%} in the QC samples were left out."
        )
    if dilution := learned.dilution:
        source = f" {cite(REFERENCE)}" if dilution.by_quotient else ""
        sentences.append(
            f"To allow for dilution, {named(learned.kept(dilution.divided))} were divided by "
            f"{dilution.divisor}{source}."
        )
    for step in learned.steps:
        sentences += step.sentences(learned, cited)
    if dropped := [
        name for name in dropped_predictors(learned) if name not in {*overrides, learned.plan.divide_by}
    ]:
        by_reason: dict[str, list[str]] = {}
        for name in dropped:
            by_reason.setdefault(decision_for(learned, name).steps[0][1], []).append(name)
        constant, rare = shortcoming(1, 0), shortcoming(2, 0, is_too_rare=True)
        in_prose = {constant: "the same in every subject"}
        if learned.plan.preset == "continuous":
            in_prose[rare] = f"{rare}, with under {FEWEST_DETECTED} detected"
        reasons = "; ".join(f"{named(names)} ({in_prose.get(why, why)})" for why, names in by_reason.items())
        common = ", once the common limits were applied" * (
            rare in by_reason and bool(learned.step(Limits).has_common.any())
        )
        sentences.append(f"These were dropped before the candidates were counted{common}: {reasons}.")
    answered = {name for name, topics in results.recipe.design.checked.items() if "reversed" in topics}
    if by_hand := [name for name in overrides if name not in answered]:
        sentences.append(
            f"For {listed(by_hand, MOST_NAMED)}, choices made by hand took the place of some of these rules."
        )
    uses = [*filter(None, (step.use_of_outcome() for step in learned.steps))]
    uses += ["finding curved effects of the always-included predictors"] * (
        learned.has_bends and not learned.plan.curves
    )
    uses += ["finding gaps that follow it"] * bool(learned.drawn)
    uses += ["choosing the markers that help to impute"] * bool(
        learned.imputer and len(learned.markers) > MOST_POOLED
    )
    has_categories = any(category.kept for category in learned.categories)
    coded = "Categories were coded as indicators, and all" if has_categories else "All"
    return [
        *sentences,
        *["Numerical predictors entered as linear terms, after any transformation, without interactions."]
        * (not learned.has_bends),
        f"{coded} predictors were standardised for fitting; coefficients are given on the unstandardised scale.",
        f"Preprocessing used the outcome only for {listed(uses)}, which validation repeated in each training set."
        if uses
        else "No preprocessing step depended on the outcome.",
    ]


def _software(results: Results) -> list[str]:
    lariat, *others = (f"{name} {number}" for name, number in results.software)
    return [f"The analysis used {lariat} ({', '.join(others)}), with the random seed {results.recipe.seed}."]
