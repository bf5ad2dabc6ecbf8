"""Each term's effect on its own, and the scale on which effects are compared."""

import numpy as np

from engine.comparison.estimates import Basis
from engine.report.blocks.table import Field, Table
from engine.report.outcome import wording_for
from engine.results import Results
from engine.runtime.arrays import Floats, Indices
from engine.text.numbers import to_digits, typeset

# Each unusual basis's note in a row, and its explanation under the table.
_BASES = {
    Basis.SEPARATED: (
        "Separation",
        "the groups do not overlap, or a level has one outcome only, so p and CI come from the likelihood "
        "ratio. A level has Firth's estimate; a continuous marker has no finite one, only a bound.",
    ),
    Basis.NEARLY_SEPARATED: (
        "Near separation",
        "Wald's test understates the evidence, so p and CI come from the likelihood ratio.",
    ),
    Basis.FEW_SUBJECTS: (
        "Few subjects",
        "too few carry the effect for a robust error, so each counts as one row.",
    ),
    Basis.NOT_ESTIMABLE: ("Not estimable", "the data hold too little to tell."),
}
# A ratio beyond this is too large for a number, and is left empty.
_LARGEST_LOG_RATIO = 700
BETWEEN_CLASSES = "between the two classes that the marker parts most"
_PER_SD = {"unit": "SD", "doubling": "SD of log"}


def effect_name(results: Results) -> str:
    return results.sample.family.ratio_label or "Slope"


def effect_meaning(results: Results) -> str:
    are = f"are {BETWEEN_CLASSES}" if results.sample.family.width > 1 else wording_for(results).effects_are
    what = f"{effect_name(results)}s {are}"
    return f"{what}, per standard deviation (SD) of a continuous marker after preprocessing."


def effects(results: Results, terms: Indices, coefficients: Floats) -> Floats:
    """From coefficients per unit, to ratios or slopes per SD of an amount and per level of an indicator."""
    scaled = coefficients * np.where(results.are_amounts(terms), results.spread[terms], 1)
    if not results.sample.family.ratio_label:
        return scaled
    return np.exp(np.where(np.abs(scaled) < _LARGEST_LOG_RATIO, scaled, np.nan))


def naming_fields(results: Results, terms: Indices) -> tuple[Field, Field]:
    shown = [results.terms[index] for index in terms.tolist()]
    per = [_PER_SD.get(term.per, term.per) for term in shown]
    advice = "The change in the marker that the effects are for. SD is its standard deviation."
    return Field("Marker", [term.name for term in shown]), Field("Per", per, advice=advice)


def univariable_fields(results: Results, terms: Indices, header: str) -> list[Field]:
    found = results.descriptives.univariable
    effect, low, high = (
        effects(results, terms, each[terms]) for each in (found.slope, found.low, found.high)
    )
    # An effect per SD needs no further digits to tell it from none.
    ends = ([typeset(to_digits(end, 3)) for end in each.tolist()] for each in (low, high))
    intervals = list(map(interval_text, *ends))
    notes = [_BASES[basis][0] if basis else "" for basis in found.basis[terms].tolist()]
    q_advice = "The false discovery rate if markers with this p or less are accepted."
    fields = [
        Field(header, effect, "number", "With this marker alone in the model."),
        Field("95% CI", intervals, advice="Confidence interval."),
        Field("p", found.p[terms], "p-value", "With this marker alone in the model."),
        Field("q", found.q[terms], "p-value", q_advice),
    ]
    if results.sample.family.width > 1:
        fields[:2] = extreme_classes(results, _class_means(results, terms))
    if any(notes):
        fields.append(Field("Note", notes, advice="Why the usual test was not used; see under the table."))
    return fields


def extreme_classes(results: Results, by_class: Floats) -> list[Field]:
    names = np.array(results.target.link.classes, object)
    return [
        Field("Highest in", names[by_class.argmax(axis=1)]),
        Field("Lowest in", names[by_class.argmin(axis=1)]),
    ]


def _class_means(results: Results, terms: Indices) -> Floats:
    members = np.transpose(results.target.classes)
    return results.sample.values(terms) @ members / members.sum(axis=0)


def univariable_footnote(results: Results, terms: Indices) -> str:
    found = results.descriptives.univariable
    tests = np.count_nonzero(~np.isnan(found.p))
    sentences = [
        "Univariable results are unadjusted, and include any imputed values."
        if results.uneven_batches is None
        else "Univariable results of corrected markers are within batches. All include any imputed values.",
        f"{'CI: confidence interval. ' * (results.sample.family.width == 1)}q: Benjamini–Hochberg "
        f"adjusted p, over all {tests:,} tested.",
    ]
    if results.cohort.subjects is not None:
        sentences.append("Errors are cluster-robust, by subject.")
    used, own = found.basis[terms], wording_for(results).bases
    sentences += [f"{note}: {own.get(basis, why)}" for basis, (note, why) in _BASES.items() if basis in used]
    return " ".join(sentences)


def univariable_table(results: Results) -> Table:
    """Every term, the smallest p first."""
    terms = np.argsort(results.descriptives.univariable.p, kind="stable")
    terms = terms[[not results.terms[index].is_bend for index in terms.tolist()]]
    return alone_table(results, terms, "Each marker on its own")


def alone_table(results: Results, terms: Indices, title: str) -> Table:
    fields = (*naming_fields(results, terms), *univariable_fields(results, terms, effect_name(results)))
    footnote = f"{effect_meaning(results)} {univariable_footnote(results, terms)}"
    if results.sample.family.width > 1:
        fields = (fields[0], *fields[2:])
        footnote = (
            "The classes are those of the highest and the lowest mean, and p is for any difference. "
            f"{univariable_footnote(results, terms)}"
        )
    return Table(title, fields, footnote, results.names(terms))


def interval_text(low: str, high: str) -> str:
    """Under separation, only one end is known."""
    return f"{low} to {high}" if low and high else f"{low} or more" if low else high and f"{high} or less"
