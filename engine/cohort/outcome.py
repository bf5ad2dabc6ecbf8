"""A column and the user's choices to an outcome of the kind that they mean."""

from dataclasses import replace

import numpy as np

from engine.cohort.blocks import is_missing
from engine.cohort.design import Design
from engine.cohort.event import plain_event
from engine.cohort.offer import OutcomeOffer, offer_of, with_blanks_named
from engine.cohort.rows import filter_rows
from engine.cohort.target import BuiltOutcome, Target, kinds
from engine.data.dataset import Dataset
from engine.errors import Flag, Refusal


def offer_outcome(dataset: Dataset, design: Design, name: str) -> OutcomeOffer:
    """Among the rows that pass the design's filters; as the event column, if the design has a time."""
    column = with_blanks_named(dataset.column(name), design.outcome)
    offer = offer_of(column, filter_rows(dataset, design).rows)
    if design.outcome is None or design.outcome.time is None:
        return offer
    labels = [label for label, _ in offer.levels]
    event = plain_event(name, labels)
    return replace(offer, event=event, reference=event and next((e for e in labels if e != event), None))


def kind_of(dataset: Dataset, design: Design) -> type[Target]:
    outcome, known = design.outcome, kinds()
    assert outcome is not None
    timed = {
        "A competing event": outcome.competing_events,
        "Late entry": outcome.entry,
        "A stratum": outcome.strata,
    }
    for what in (what for what, given in timed.items() if given and outcome.time is None):
        raise Refusal(f"{what} is for a time to event", "give the follow-up time too", Flag("--time"))
    if sum(map(bool, (outcome.time, outcome.matched, outcome.classes))) > 1:
        cause = "An outcome is a time to event, or in matched sets, or in several classes"
        raise Refusal(cause, "choose one of these", Flag("--time, --matched, --order"))
    roles = [
        name
        for name in (outcome.column, outcome.time, outcome.entry, outcome.strata, outcome.matched)
        if name
    ]
    for name in (name for name in roles[2 if outcome.time else 1 :] if roles.count(name) > 1):
        raise Refusal(f"“{name}” is given two parts in the outcome; choose another column for one.")
    if outcome.family is None or (outcome.matched and outcome.family == "binomial"):
        offer = offer_outcome(dataset, design, outcome.column)
        return next(kind for kind in known.values() if kind.claims(outcome, offer))
    if outcome.family not in known:
        *names, last = known
        raise Refusal(f"There is no outcome family “{outcome.family}”; choose {', '.join(names)} or {last}.")
    if ("horizon" in known[outcome.family].settings) != (outcome.time is not None):
        cause = "The family cox and a follow-up time go together"
        raise Refusal(cause, "give both", Flag("--family, --time"), ", or neither")
    if outcome.matched and "sets" not in known[outcome.family].settings:
        raise Refusal("Matched sets are for cases and controls", "leave out the family", Flag("--family"))
    if outcome.classes and "classes" not in known[outcome.family].settings:
        raise Refusal(
            "A list of classes is for the families multinomial and ordinal", "choose one", Flag("--family")
        )
    return known[outcome.family]


def build_outcome(dataset: Dataset, design: Design) -> BuiltOutcome:
    if design.outcome is None:
        raise Refusal("There is no outcome yet", "choose the outcome column", Flag("--outcome"))
    column = with_blanks_named(dataset.column(design.outcome.column), design.outcome)
    missing = is_missing(column, np.arange(dataset.rows))
    selection = filter_rows(dataset, design).without(missing, f"“{column.name}” is missing")
    return kind_of(dataset, design).build(dataset, column, selection, design.outcome)
