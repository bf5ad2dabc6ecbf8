"""The Word report: a paper that lacks only what its author alone can know."""

import re
from typing import NamedTuple

from engine.preprocess.limits import Limits
from engine.report.blocks.section import Block, Paragraph, Section, Supplement, for_the_author, with_blocks
from engine.report.outcome import wording_for
from engine.report.paper.checklists import checklist_table
from engine.report.paper.exhibits import in_voice, voice_of
from engine.report.paper.methods_text import methods_text
from engine.report.paper.results.draft import Draft
from engine.report.paper.results.model import the_model, using_the_model
from engine.report.paper.results.participants import participants
from engine.report.paper.results.performance import internal_validation, other_cohorts
from engine.report.paper.results.subgroups import by_subgroup
from engine.report.paper.summary import cautions
from engine.report.paper.units import units_gap
from engine.report.styles import styled
from engine.results import Results
from engine.text.wording import Citations, counted, listed

_INTRODUCTION = (
    "the clinical problem and any existing models; whom the model is for, who would use it and at what point in care; "
    "and any known inequalities between groups of patients."
)
_DISCUSSION = (
    "what the results mean beside earlier studies, and for fairness between groups; the limitations, starting from "
    "the cautions below; what a user needs to know and do; and what should be studied next."
)
_DECLARATIONS = (
    "ethical approval and consent; funding and the funder's role; conflicts of interest; protocol and registration; "
    "how the data and the project file can be obtained; and any involvement of patients and the public."
)
_RESULTS = (participants, the_model, internal_validation, other_cohorts, by_subgroup, using_the_model)
_SPELLED_OUT = {"AUC": "area under the ROC curve", "RMSE": "root mean squared error"}


class Manuscript(NamedTuple):
    title: str
    sections: tuple[Section, ...]


def manuscript_of(results: Results) -> Manuscript:
    """Of the primary method."""
    text = Draft(results)
    prose, voice, exhibits = text.prose, voice_of(text.prose, text.results), text.exhibits
    methods = methods_text(prose, exhibits.extra)
    parts: dict[str, list[Block]] = {
        "Abstract": _abstract(text),
        "Introduction": [Paragraph(f"{for_the_author(_INTRODUCTION)} We aimed to {_objective(text)}.")],
        "Methods": list(methods.paragraphs),
        "Results": [block for part in _RESULTS for block in part(text)],
        "Discussion": [Paragraph(for_the_author(_DISCUSSION))],
        "Declarations": [Paragraph(for_the_author(_DECLARATIONS))],
        "Cautions for the authors": list(map(Paragraph, _cautions(text))),
    }
    sections = [
        Section(title, tuple(in_voice(each, voice) for each in blocks)) for title, blocks in parts.items()
    ]
    sections.append(Section("References", methods.references))
    supplement = [in_voice(each, voice) for each in exhibits.supplement]
    facts = {
        "groups": len(results.target.classes) > 1 and not results.target.moment(1),
        "intervals": text.result.method.gives_panel or not text.result.method.selects,
        "apart": _is_external(text) or bool((held := results.cohort.design.holdout) and held.column),
        "units": not units_gap(prose),
    }
    checklists = [checklist_table(name, sections, facts) for name in wording_for(results).checklists]
    sections += [
        Supplement("Supplement", tuple(supplement)),
        Supplement("Reporting checklist", tuple(checklists)),
    ]
    validated = "external" if _is_external(text) else "internal" * bool(text.held_out or text.tests)
    title = (
        f"Development{validated and f' and {validated} validation'} of a model to predict {text.wording.aim} "
        f"in {for_the_author('the target population')}"
    )
    return Manuscript(title, styled(with_blocks(*sections), results.recipe.presentation))


def _is_external(text: Draft) -> bool:
    return any("external" in each.tested.name for each in text.tests)


def _objective(text: Draft) -> str:
    validate = f" and {'internally ' * (not _is_external(text))}validate" * bool(text.held_out or text.tests)
    return f"develop{validate} a model to predict {text.wording.aim} in {for_the_author('the target population')}"


def _abstract(text: Draft) -> list[Block]:
    results, method = text.prose, text.result.method
    regression = text.wording.regression(Citations()).split(" [")[0].split(",")[0]
    always = f", with {listed(results.always_included)} always included" * bool(results.always_included)
    how = (
        f"We used {regression}, and selected among {counted(results.candidates, 'candidate predictor')} by "
        f"{method.technique or f'the {method.in_prose} method'}{always}."
    )
    tests = ["by nested cross-validation"] * bool(text.held_out) + [
        f"in the {each.tested.name}" for each in text.tests
    ]
    methods = [
        for_the_author("the design, setting, dates and eligibility."),
        how if method.selects else f"The predictors were specified beforehand, and fitted by {regression}.",
        *[f"Predictive accuracy and calibration were assessed {listed(tests)}."] * bool(tests),
    ]
    found = [*text.sample_sentences(), *text.wording.follow_up_sentences()[:1], text.selection_sentence()]
    found += text.score_sentences("In cross-validation", text.held_out.performance) if text.held_out else []
    found += text.gain_sentences()
    for each in text.tests:
        size = text.wording.rows_tested(each.tested.predictions)
        found += text.score_sentences(f"In the {each.tested.name} ({size})", each.tested.performance)
    findings = " ".join(found)
    for short, long in _SPELLED_OUT.items():
        findings = re.sub(
            rf"(?<=[Tt]he )(mean pairwise )?{short}\b", rf"\1{long} ({short})", findings, count=1
        )
    return [
        Paragraph(
            f"{for_the_author('the background, in a sentence.')} We aimed to {_objective(text)}.",
            "Background",
        ),
        Paragraph(" ".join(methods), "Methods"),
        Paragraph(findings, "Results"),
        Paragraph(for_the_author("the conclusion, and any registration."), "Conclusions"),
    ]


def _cautions(text: Draft) -> list[str]:
    own = [
        *cautions(text.prose),
        *text.limitations,
        *_uneven_limits(text),
        *(text.spoken.in_text(each.text) for account in text.tests for each in account.cautions),
    ]
    return [for_the_author("use these in the discussion, and then delete this section."), *own] if own else []


def _uneven_limits(text: Draft) -> list[str]:
    learned = text.prose.preprocessor
    count = int(learned.step(Limits).has_common.sum())
    return [
        f"Detection limits differed with the outcome for {counted(count, 'marker')}, so the groups may have been "
        "assayed in separate runs. One limit was applied to all, but no validation can reveal other "
        "differences between such runs."
    ] * bool(count)
