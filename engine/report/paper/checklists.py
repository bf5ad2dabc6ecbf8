"""Reporting checklists in our own words, and where a report meets each item."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.report.blocks.section import Paragraph, Section
from engine.report.blocks.table import Field, Table


class Checklist(NamedTuple):
    name: str
    reference: str
    items: str
    """A line each: its number, what it asks, the headings that meet it, and who else must add to it."""


_TRIPOD = """
1 | The title names the kind of study, the population and the outcome | Title | part
2 | A structured abstract | Abstract | part
3a–c | The clinical context, intended use and users, and known inequalities | Introduction | author
4 | The objectives | Introduction | part
5a–b | The sources of the data, and their dates | Design and participants | author
6a–c | The setting, eligibility and treatments | Design and participants | author
7 | How the data were checked and prepared | Candidate predictors, Preparation |
8a | The outcome and its timing | Outcome | part
8b–c | Who assessed the outcome, and their blinding | Outcome | author
9a | How the candidate predictors were chosen | Candidate predictors | part
9b–c | How, when and by whom the predictors were measured | Candidate predictors | author
10 | Why the sample is large enough | Sample size | part
11 | How missing values were handled | Preparation |
12a | Which data served for development, and which for testing | Validation, Further tests of the model |
12b | How the predictors were coded and scaled | Preparation | units
12c | The kind of model, its tuning and its internal validation | Model development, Validation |
12d | How differences between centres were handled | Further tests of the model | clusters
12e | The measures and plots of performance | Validation |
12f | How the model was updated | Further tests of the model | tested
12g | How predictions were made for the test data | Validation, Further tests of the model |
13 | Any correction for unequal outcome groups | Model development | groups
14 | How fairness between groups was examined | Further tests of the model, Subgroups |
15 | What the model gives, and how any threshold was set | Validation, Using the model |
16 | How the test data differ from the development data | Design and participants | tested apart author
17 | Ethical approval and consent | Declarations | author
18a–f | Funding, conflicts, protocol, registration, and access to data and code | Declarations | author
19 | The involvement of patients and the public | Declarations | author
20a | The flow of participants | Participants |
20b | Their characteristics and missing values | Participants |
20c | The test data beside the development data | Tests | tested
21 | The participants and events in each analysis | Participants, Tests |
22 | The whole model, so that others can use it | The model, Using the model | units
23a | Performance with intervals, also in subgroups | Internal validation, Tests, Subgroups |
23b | Differences in performance between centres | Subgroups | clusters
24 | The updated model | Tests | tested
25–26 | Interpretation and limitations | Discussion | author
27a | What to do with a poor or missing input | Using the model |
27b–c | What is asked of users, and the next steps | Discussion | author
"""
_REMARK = """
1 | The markers, objectives and hypotheses | Introduction | part
2–3 | The patients, their eligibility and their treatments | Design and participants | author
4–5 | The specimens and assays, and any blinding | Candidate predictors | author
6 | The design, dates and length of follow-up | Design and participants, Participants | part
7 | The endpoint | Outcome | part
8 | All variables that were considered | Candidate predictors |
9 | Why the sample is large enough | Sample size | part
10 | The statistics, with selection, assumptions and missing values | Preparation, Model development, Validation |
11 | How marker values and cut-offs were handled | Preparation, Validation | units
12 | The flow of patients, and the number of events | Participants |
13 | The patients' characteristics and missing values | Participants |
14 | How the markers relate to known prognostic factors | The model |
15 | Each marker's unadjusted relation to the outcome | The model |
16–17 | Adjusted effects with intervals, with known prognostic factors in the model | The model | intervals
18 | Checks of assumptions, and validation | The model, Internal validation, Tests, Subgroups |
19–20 | Interpretation, limitations and implications | Discussion | author
"""
CHECKLISTS = {
    "TRIPOD+AI": Checklist(
        "TRIPOD+AI",
        "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting clinical "
        "prediction models that use regression or machine learning methods. BMJ 2024;385:e078378.",
        _TRIPOD,
    ),
    "REMARK": Checklist(
        "REMARK",
        "McShane LM, Altman DG, Sauerbrei W, Taube SE, Gion M, Clark GM. Reporting recommendations for tumor marker "
        "prognostic studies (REMARK). J Natl Cancer Inst 2005;97:1180–1184.",
        _REMARK,
    ),
}


def checklist_table(name: str, sections: Sequence[Section], facts: Mapping[str, bool]) -> Table:
    """`facts` says whether there are outcome "groups", test data from a source "apart", "intervals" and "units"."""
    present = {"Title", *(each.title for each in sections)}
    present |= {block.heading for each in sections for block in each.blocks if isinstance(block, Paragraph)}
    is_tested, lines = not present.isdisjoint({"External validation", "Test in the hold-out set"}), []
    for line in CHECKLISTS[name].items.strip().splitlines():
        number, asked, headings, kinds = (part.strip() for part in line.split("|"))
        where = "; ".join(each for each in _spelled_out(headings) if each in present)
        if ("tested" in kinds and not is_tested) or ("groups" in kinds and not facts["groups"]):
            where, status = "", "Not applicable"
        elif "apart" in kinds and not facts["apart"]:
            status = "Met"
        elif "intervals" in kinds and not facts["intervals"]:
            status = "Partly met: penalised estimates have no intervals"
        elif "units" in kinds and not facts["units"]:
            status = "Author to complete"
        elif "clusters" in kinds:
            where, status = "", "Author to add, if there were several centres"
        else:
            status = (
                "Author to add"
                if "author" in kinds or not where
                else "Author to complete"
                if "part" in kinds
                else "Met"
            )
        lines.append((number, asked, where, status))
    fields = map(Field, ("Item", "What it asks for", "Where", "Status"), zip(*lines, strict=True))
    footnote = "The items are paraphrased; a journal may want its own form."
    return Table(f"{name} checklist", tuple(fields), footnote)


def _spelled_out(headings: str) -> list[str]:
    headings = headings.replace("Tests", "Test in the hold-out set, External validation")
    return headings.replace("Preparation", "Data preparation and missing values").split(", ")
