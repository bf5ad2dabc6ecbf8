"""The user's choices about preprocessing."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from engine.runtime.options import Option

Preset = Literal["continuous", "vasquez2016"]
Gaps = Literal["markers", "median", "multiple"]
Split = Literal["none", "median", "limit"]

# Each preset's label, and when to choose it.
PRESETS: dict[Preset, tuple[str, str]] = {
    "continuous": ("Keep markers continuous", "Uses all that was measured. Right for most studies."),
    "vasquez2016": (
        "Split as Vasquez et al. 2016",
        "Turns markers that are often below their limit into high and low. Choose it to follow that paper.",
    ),
}


GAPS: dict[Gaps, tuple[str, str]] = {
    "markers": (
        "Estimate from other markers",
        "Each gap gets the value that the sample's other markers make likeliest.",
    ),
    "multiple": (
        "Multiple imputation",
        "The same for predictions; estimates and intervals are pooled over many draws.",
    ),
    "median": ("Fill with the median", "Simple to state, but it weakens the markers that have gaps."),
}


class Override(
    msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, cache_hash=True
):
    """One marker's decisions. None leaves a decision to the rule. Amounts are in the file's units."""

    keep: bool | None = None
    below_limit: float | None = None
    above_limit: float | None = None
    log: bool | None = None
    normalise: bool | None = None
    correct_batch: bool | None = None
    clip: bool | None = None
    fill: float | str | None = None
    """An amount, or a category's level."""
    split: Split | None = None
    bend: bool | None = None


AUTOMATIC = Override()


def _switch(name: str, label: str, advice: str, on: str, off: str) -> Option:
    return Option(name, label, advice, None, ((None, "Automatic"), (True, on), (False, off)))


def _amount(name: str, label: str, advice: str) -> Option:
    return Option(name, label, advice, None, low=-1e300, high=1e300, automatic="Automatic")


# One for each field of Override.
OVERRIDE_OPTIONS = (
    _switch("keep", "Use", "Keep a sparse marker if it matters for other reasons.", "Keep", "Drop"),
    _amount("below_limit", "Below the limit", "Set it if your laboratory or protocol prescribes a value."),
    _amount("above_limit", "Above the limit", "Set it if your laboratory or protocol prescribes a value."),
    _switch("log", "Scale", "Change it to report the marker on its usual scale.", "Log2", "As measured"),
    _switch(
        "normalise",
        "Dilution",
        "Leave alone what was not measured in that sample, such as a blood test beside urine.",
        "Divide",
        "Leave alone",
    ),
    _switch(
        "correct_batch",
        "Batch",
        "Leave alone what was not measured on the plates, such as blood pressure.",
        "Correct",
        "Leave alone",
    ),
    _switch("clip", "Extremes", "Leave them only if you know them to be right.", "Move in", "Leave alone"),
    _amount("fill", "Missing values", "Set it where an empty cell has a known meaning."),
    Option(
        "split",
        "Split",
        "Splitting loses information; use it to match a published analysis.",
        None,
        ((None, "Automatic"), ("none", "Continuous"), ("median", "At the median"), ("limit", "At the limit")),
    ),
    _switch(
        "bend", "Effect", "Keep it straight only if your protocol prescribes that.", "May bend", "Straight"
    ),
)


class Plan(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    preset: Preset = "continuous"
    overrides: dict[str, Override] = {}
    curves: bool = False
    """Whether a marker's slope may change at its median."""
    missing: Gaps = "markers"
    divide_by: str | None = None
    median_quotient: bool = False
    """Two ways to allow for each sample's dilution."""

    def override(self, name: str) -> Override:
        return self.overrides.get(name, AUTOMATIC)

    def overriding(self, markers: Sequence[str], **decisions: Any) -> "Plan":
        """The same plan with these fields of `Override` changed for the markers."""
        # Thousands of markers share a few overrides, so each is changed once.
        before = list(map(self.overrides.get, markers))
        after = {each: msgspec.structs.replace(each or AUTOMATIC, **decisions) for each in set(before)}
        overrides = self.overrides | dict(zip(markers, map(after.__getitem__, before), strict=True))
        if AUTOMATIC in after.values():
            overrides = {name: each for name, each in overrides.items() if each != AUTOMATIC}
        return msgspec.structs.replace(self, overrides=overrides)
