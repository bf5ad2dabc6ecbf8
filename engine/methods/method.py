"""One description of a method, from which its form, its command-line help and its methods text are made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from engine.errors import Refusal
from engine.methods.fit import Fit
from engine.options import Option, Value
from engine.solver.sample import Sample
from engine.tuning.context import Context

Options = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Method:
    id: str
    name: str
    advice: str
    """When to use it, in plain words."""
    citation: str
    colour: str
    fit: Callable[[Sample, Options, Context], Fit]
    describe: Callable[[Options], str]
    """What was done, as a methods section would say it."""
    paths: Callable[[Options, int], float]
    """About how many lasso paths it costs with this many folds, for the estimate of the run time."""
    options: tuple[Option, ...] = ()

    def with_defaults(self, chosen: Mapping[str, object]) -> dict[str, Value]:
        known = {option.name: option for option in self.options}
        for name in chosen.keys() - known.keys():
            offered = f"its options are {', '.join(known)}" if known else "it has none"
            raise Refusal(f"{self.name} has no option “{name}”; {offered}.")
        return {name: option.checked(chosen.get(name, option.default)) for name, option in known.items()}
