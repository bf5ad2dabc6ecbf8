"""One description of a method, from which its form, its command-line help and its methods text are made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from engine.errors import Flag, Refusal
from engine.methods.fit import Fit
from engine.methods.papers import PAPERS
from engine.methods.within_batches import within_batches
from engine.runtime.options import Option, Value
from engine.solver.family import Family
from engine.solver.sample import Sample
from engine.tuning.context import Context

Options = Mapping[str, Any]

LARGEST_SQUARE = 1000
"""The most predictors for a method that needs a matrix of all their pairs."""


@dataclass(frozen=True, eq=False)
class Method:
    id: str
    name: str
    advice: str
    """When to use it, in plain words."""
    citation: str
    colour: str
    fit: Callable[[Sample, Options, Context], Fit]
    describe: Callable[[Options, Family], str]
    """What was done, as a methods section would say it."""
    paths: Callable[[Options, int], float]
    """About how many lasso paths it costs with this many folds, for progress and the run time."""
    own_options: tuple[Option, ...] = ()
    published: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    """The papers that use it, each with the values that it gives the options."""
    most_predictors: int | None = None
    needs_remeasured: bool = False
    gives_panel: bool = False
    """Whether its model is meant to be short and little shrunk, and so gets intervals and a points score."""
    selects: bool = True
    technique: str = ""
    """What a paper calls it, where its name is Lariat's own."""

    @cached_property
    def options(self) -> tuple[Option, ...]:
        as_published = Option(
            "as_published",
            "As published",
            "Only to reproduce a paper. Several published recipes let held-out rows into the tuning, and so "
            "select many more false markers.",
            None,
            choices=((None, "No (recommended)"), *((id, PAPERS[id].short) for id in self.published)),
        )
        return (*self.own_options, as_published) if self.published else self.own_options

    def with_defaults(self, chosen: Mapping[str, object]) -> dict[str, Value]:
        """Every option's value: as chosen, or else as the paper being followed has it, or else the default."""
        known = {option.name: option for option in self.options}
        for name in sorted(chosen.keys() - known.keys() - {"as_published"}):
            raise Refusal(
                f"{self.name} has no option “{name}”; its options are {', '.join(known) or 'none'}."
            )
        paper = chosen.get("as_published")
        if isinstance(paper, str) and paper in PAPERS:
            # A paper that does not use this method leaves it as it is.
            chosen = {**self.published.get(paper, {}), **chosen}
            chosen["as_published"] = paper if paper in self.published else None
        return {name: option.checked(chosen.get(name, option.default)) for name, option in known.items()}

    @property
    def in_prose(self) -> str:
        return (
            self.name if self.name.startswith(("Bayes", "Bolasso")) else self.name[0].lower() + self.name[1:]
        )

    def obstacle(self, predictors: int, has_remeasured: bool, family: Family | None = None) -> Refusal | None:
        """Why it cannot run, if that can be told beforehand."""
        width = family.width if family else 1
        if self.most_predictors is not None and predictors * width > self.most_predictors:
            classes = f" with {width + 1} classes" if width > 1 else ""
            cause = (
                f"{self.name} can take {self.most_predictors // width:,} predictors{classes}, and there "
                f"are {predictors:,}"
            )
            return Refusal(cause, "use the elastic net, or ignore some columns")
        if self.needs_remeasured and not has_remeasured:
            cause = f"{self.name} needs to know a marker's error"
            remedy = "pair the marker with a gold standard or a replicate"
            return Refusal(cause, remedy, Flag("--gold"), ", or give its error variance")
        return None

    def run(self, sample: Sample, options: Options, context: Context) -> Fit:
        remeasured = sample.remeasured is not None and len(sample.remeasured.variables) > 0
        if obstacle := self.obstacle(sample.variables, remeasured, sample.family):
            raise obstacle
        if self.needs_remeasured and sample.bends is not None:
            raise Refusal(
                f"{self.name} corrects straight effects only", "switch off curved effects", Flag("--curves")
            )
        fit = within_batches(lambda rows, its: self.fit(rows, options, its), sample, context)
        if options.get("as_published") is None:
            return fit
        return replace(fit, notes=(PAPERS[options["as_published"]].note, *fit.notes))
