"""One description of a setting, from which its form field, its check and its help are made."""

from dataclasses import dataclass
from numbers import Real

from engine.errors import Refusal

Value = bool | int | float | str | None


@dataclass(frozen=True)
class Option:
    """A switch (bool default), a choice (`choices` given) or a number from `low` to `high`."""

    name: str
    label: str
    advice: str
    """When to change it."""
    default: Value
    choices: tuple[tuple[Value, str], ...] = ()
    """Each value with its label."""
    low: float = 0
    high: float = 1
    whole: bool = False
    automatic: str = ""
    """For a number that may be None: what happens then, such as "Tuned"."""
    start: float | None = None
    """And what a form offers first in its place."""

    def checked(self, value: object) -> Value:
        if self.choices:
            allowed = [choice for choice, _ in self.choices]
            if value not in allowed:
                raise Refusal(f"The option {self.name} must be one of {', '.join(map(repr, allowed))}.")
            return allowed[allowed.index(value)]
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise Refusal(f"The option {self.name} must be true or false.")
            return value
        if value is None and self.automatic:
            return None
        number = float(value) if isinstance(value, Real) else float("nan")
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            kind = "a whole number" if self.whole else "a number"
            raise Refusal(f"The option {self.name} must be {kind} from {self.low:g} to {self.high:g}.")
        return int(number) if self.whole else number

    def describe(self, value: Value) -> str:
        if self.choices:
            return dict(self.choices)[value]
        if isinstance(value, bool):
            return "Yes" if value else "No"
        return self.automatic if value is None else f"{value:g}"


class Share(Option):
    """A number up to 1 in a recipe and on the command line, which people read and type as a percentage."""

    def describe(self, value: Value) -> str:
        return self.automatic if value is None else f"{100 * float(value):g}%"
