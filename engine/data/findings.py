"""What is gathered while a file is read: notes, questions and what was detected."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from engine.data.dataset import Answer, Question
from engine.data.reading import Reading
from engine.text.wording import listed


@dataclass
class Findings:
    name: str
    reading: Reading
    """As the user gave it."""
    detected: dict[str, Any] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    offers: list[Question] = field(default_factory=list)

    def answer(self, label: str, **changes: Any) -> Answer:
        return Answer(label, replace(self.reading, **changes))

    def note_any(self, template: str, items: Collection[object], most: int = 5) -> None:
        """A note that lists `items` at its {}, unless there are none."""
        if len(items):
            self.notes.append(template.format(listed(list(map(str, items)), most)))

    def ask(
        self, text: str, answers: Iterable[Answer], columns: Iterable[str], refusals: tuple[str, ...] = ()
    ) -> None:
        self.questions.append(Question(text, tuple(columns), tuple(answers), refusals))

    def offer(self, text: str, answers: Sequence[Answer], columns: Sequence[str] = ()) -> None:
        self.notes.append(text)
        self.offers.append(Question(text, tuple(columns), tuple(answers)))

    def filled_reading(self) -> Reading:
        return replace(self.reading, **self.detected)
