"""Grades ask nothing that classes in no order do not."""

from engine.outcomes.class_questions import ClassQuestions

PART = ClassQuestions
