"""Several classes ask nothing that grades do not."""

from engine.outcomes.class_questions import ClassQuestions

PART = ClassQuestions
