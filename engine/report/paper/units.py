"""What a reader lacks, to enter a value of each of the model's predictors."""

import re

from engine.cohort.vocabulary import names_cycles, names_logarithm, words_of
from engine.report.blocks.section import for_the_author
from engine.report.data.people import is_counted
from engine.results import Results
from engine.text.wording import listed

_MOST_NAMED = 25
_WITHOUT_UNIT = {"ratio", "score", "stage", "grade", "ph", "inr", "npx"}
_BASE = re.compile(
    r"log[ _]?(2|10|e\b|[₂₁])|(?<![a-z])ln(?![a-z])|natural|base[ -]?(2|10|e)\b|npx", re.IGNORECASE
)


def units_gap(results: Results) -> list[str]:
    """Nothing where every amount has its unit, and every logarithm in the file its base."""
    raw, selected = results.unlabelled, results.finished[0][1].selected
    bare, logged = [], []
    for own, name in dict(zip(raw.columns(selected), results.columns(selected), strict=True)).items():
        column, unit = raw.cohort.dataset.column(own), results.unit(name)
        said = f"{own} {name} {unit}"
        if is_counted(column, raw.cohort) or column.already_log2 or names_cycles(said):
            continue
        if not unit and not words_of(said) & _WITHOUT_UNIT:
            bare.append(name)
        if names_logarithm(said) and not _BASE.search(said):
            logged.append(name)
    lacking = [f"the unit{'s' * (len(bare) > 1)} of {listed(bare, _MOST_NAMED)}"] * bool(bare)
    lacking += [f"the base of the logarithm in {listed(logged, _MOST_NAMED)}"] * bool(logged)
    advice = "What you enter under Labels appears in every table and figure."
    # A square bracket in a name would end the gap.
    text = ", and ".join(lacking).translate(str.maketrans("[]", "()"))
    return [for_the_author(f"{text}. {advice}")] * bool(lacking)
