import pytest
from PIL import Image


@pytest.fixture
def blank_figures(monkeypatch):
    """Drawing takes most of an export's time, and has its own tests."""

    def blank(figure, stream, format, dpi, titled):
        Image.new("1", (dpi, dpi)).save(stream, format, dpi=(dpi, dpi))

    monkeypatch.setattr("engine.export.image._render", blank)
