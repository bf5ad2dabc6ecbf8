"""What comes before any figure: does the model predict, and does it add to what was known?"""

from typing import NamedTuple

from engine.prediction.testing import tests_of
from engine.report.blocks.section import Paragraph
from engine.report.outcome import wording_for
from engine.report.validation.comparators import contest_sentences, contests
from engine.report.validation.held_out import with_interval
from engine.results import Results
from engine.text.numbers import decimals
from engine.text.wording import listed


class Verdict(NamedTuple):
    label: str
    """A few words, which can stand alone."""
    reason: str
    is_favourable: bool = False
    """Whether the selected markers are shown to be of use."""

    @property
    def text(self) -> str:
        return f"{self.label}. {self.reason}"

    def paragraph(self, heading: str = "") -> Paragraph:
        return Paragraph(self.text, heading, caution=not self.is_favourable)


def verdict_on(results: Results, method_id: str) -> Verdict:
    verdict = _own_verdict(results, method_id)
    return verdict._replace(
        reason=" ".join(
            [
                verdict.reason,
                *contest_sentences(results, contests(results, method_id)),
                *_tests(results, method_id),
            ]
        )
    )


def _tests(results: Results, method_id: str) -> list[str]:
    if results.methods[method_id].model is None:
        return []
    name = wording_for(results).score_name
    return [
        f"In the {each.name}, the {name} was {with_interval(each.performance.score)}"
        + ("." if each.performance.beats_chance else ", which is not shown to be better than chance.")
        for each in tests_of(results, method_id)[0]
    ]


def _own_verdict(results: Results, method_id: str) -> Verdict:
    held_out, model = results.held_out(method_id), results.methods[method_id].model
    wording = wording_for(results)
    outcome, name, known = wording.foretold, wording.score_name, listed(results.always_included, 12)
    if held_out is None or model is None:
        why = results.why_not_validated(method_id)
        return Verdict("Not validated", f"{why} Nothing yet shows that this model predicts {outcome}.")
    performance, alone = held_out.performance, results.covariates_held_out
    within = "" if results.uneven_batches is None else ", within batches"
    score = with_interval(performance.score)
    measured = f"In nested cross-validation of the study{within}, the {name} was {score}"
    if not (performance.beats_chance and len(model.selected)):
        why = "" if len(model.selected) else "No marker was selected. "
        return Verdict(
            f"The model is not shown to predict {outcome}",
            f"{why}{measured}, where {performance.chance:g} is chance. There is no good evidence that the model "
            "predicts better than chance, so its predictions should not be used.",
        )
    if alone is None:
        return Verdict(f"The model predicts {outcome} better than chance", f"{measured}.", True)
    adds_nothing = f"The markers are not shown to add to {known}"
    if not len(results.markers(model)):
        why = f"None was selected, and the model predicts {outcome} from {known} alone."
        return Verdict(adds_nothing, f"{why} {measured}.")
    gain, before = results.gain(held_out, alone), alone.performance.score.value
    chance = performance.chance
    base = decimals(before) if before > chance else f"{chance:g} (no better than chance)"
    adds_up = (
        abs(round(performance.score.value, 2) - round(max(before, chance), 2) - round(gain.value, 2)) < 0.005
    )
    change = f"a change{'' if adds_up else ', before rounding,'} of {with_interval(gain)}"
    compared = f"{measured}. Against {base} for {known} alone, that is {change}."
    if gain.low > 0:
        return Verdict(f"The model predicts {outcome}, and the markers add to {known}", compared, True)
    return Verdict(adds_nothing, f"As a whole, the model predicts {outcome} better than chance. {compared}")
