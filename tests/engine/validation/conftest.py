import pytest

from engine.validation import intervals


@pytest.fixture
def as_in_a_large_cohort(monkeypatch):
    """Whose intervals are the usual ones, which R gives."""
    monkeypatch.setattr(intervals, "ENOUGH", 1)
