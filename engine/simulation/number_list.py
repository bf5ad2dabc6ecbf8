"""A setting that is a list of numbers, such as the true effects or the sample sizes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from engine.errors import Refusal


@dataclass(frozen=True)
class NumberList:
    name: str
    label: str
    advice: str
    default: tuple[float, ...]
    low: float
    high: float
    whole: bool = False
    fewest: int = 0
    most: int = 100

    def checked(self, numbers: Iterable[float]) -> tuple[float, ...]:
        numbers = tuple(numbers)
        if not self.fewest <= len(numbers) <= self.most:
            raise Refusal(f"“{self.label}” takes from {self.fewest} to {self.most} numbers.")
        for number in numbers:
            if not self.low <= number <= self.high or number == 0 or (self.whole and number % 1):
                kind = "whole numbers" if self.whole else "numbers other than 0"
                raise Refusal(
                    f"“{self.label}” takes {kind} from {self.low:g} to {self.high:g}, not {number:g}."
                )
        return tuple(map(int if self.whole else float, numbers))

    def parsed(self, text: str) -> tuple[float, ...]:
        advice = f"Type “{self.label}” as numbers with commas between them, and a point for decimals."
        # In "1,5; 2,5" or "500, 10,000" some commas are inside the numbers.
        if re.search(r"\d,\d", text) and re.search(r"[;\s]", text.strip()):
            raise Refusal(advice)
        try:
            numbers = [float(word) for word in re.findall(r"[^,;\s]+", text.replace("−", "-"))]
        except ValueError:
            raise Refusal(advice) from None
        return self.checked(numbers)

    def describe(self, numbers: Iterable[float]) -> str:
        return ", ".join(f"{number:.12g}" for number in numbers)
