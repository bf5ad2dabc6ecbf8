"""The numbers of a text's citations."""


class Citations:
    """Numbered in the order of their first use."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __call__(self, reference: str) -> str:
        return f"[{self.numbers.setdefault(reference, len(self.numbers) + 1)}]"

    def after(self, text: str, reference: str) -> str:
        """At the end of the first sentence."""
        first, stop, rest = text.removesuffix(".").partition(". ")
        return f"{first} {self(reference)}{stop}{rest}."
