"""Matched cases ask what any event does."""

from engine.outcomes.event_questions import EventQuestions

PART = EventQuestions
