"""It has none of its own."""

from engine.check.outcome import OutcomeQuestions

PART = OutcomeQuestions
