"""Who took part."""

from dataclasses import replace

from engine.cohort.vocabulary import names_age, names_sex
from engine.report.blocks.section import Block
from engine.report.blocks.table import Table
from engine.report.data.flow import flow_figure
from engine.report.data.marker_values import markers_described
from engine.report.data.people import clinical_columns, people_table
from engine.report.labelled import names_of
from engine.report.paper.exhibits import pointing
from engine.report.paper.results.draft import MOST_DESCRIBED, Draft
from engine.text.wording import capitalised


def participants(draft: Draft) -> list[Block]:
    results, exhibits, people = draft.results, draft.exhibits, people_table(draft.results)
    follow_up, (first, *counts) = draft.wording.follow_up_sentences(), draft.sample_sentences()
    people = replace(
        people,
        footnote=" ".join(
            [
                *["Of the development data."] * bool(draft.tests),
                people.footnote,
                *["The tabulated time runs to the event or to censoring."] * bool(follow_up),
                *follow_up,
            ]
        ),
    )
    tested = [(each.tested.name, each.tested.cohort) for each in draft.tests]
    has_flow = results.cohort.left_out or results.target.class_names or tested
    flow = flow_figure(results.cohort, tested) if has_flow else None
    sentences = [pointing(first, exhibits.main(flow)), *counts, *follow_up]
    if people.rows:
        sentences.append(pointing(_typical(draft, people), exhibits.main(people)))
    clinical = set(map(names_of(results).of, clinical_columns(results)))
    markers = {each.name for each in results.cohort.predictors} - clinical
    some = len(markers) > MOST_DESCRIBED
    values = markers_described(
        results, markers & set(results.columns(draft.model.selected)) if some else markers
    )
    which = "selected markers" if some else "markers"
    if where := exhibits.extra(replace(values, title=values.title.replace("candidate predictors", which))):
        sentences.append(f"The {which} are described in the supplement{where}.")
    return exhibits.paragraph("Participants", *sentences)


def _typical(draft: Draft, people: Table) -> str:
    """Age and sex, from Table 1's own cells."""
    raw, names, parts = draft.results.unlabelled, names_of(draft.results), list[str]()
    rows = list(zip(people.fields[0].cells, people.fields[1].cells, people.markers, strict=True))
    for name in clinical_columns(raw):
        (label, cell), *levels = (
            (label, cell) for label, cell, own in rows if own == names.of(name) and "Missing, n" not in label
        )
        if not levels and names_age(name):
            middle, _, spread = cell.partition(" ")
            kind, spread = (
                ("mean", f"SD {spread[1:-1]}")
                if label.endswith("(SD)")
                else ("median", f"IQR {spread[1:-1].replace(', ', ' to ')}")
            )
            amount = f"{middle} {names.unit(name)}".strip()
            parts.insert(0, f"the {kind} {names_of(draft.prose).of(name)} was {amount} ({spread})")
        elif names_sex(name, raw.cohort.dataset.column(name).levels):
            parts += [
                f"{cell} were female"
                for label, cell in levels
                if label.strip().casefold() in ("f", "female", "woman", "women")
            ]
    if not parts:
        return "Their characteristics are tabulated."
    return f"{capitalised(', and '.join(parts))}." if parts[0].startswith("the") else f"In all, {parts[0]}."
