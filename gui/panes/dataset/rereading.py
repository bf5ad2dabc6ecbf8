"""Reading the open data again, which a project can outlive."""

from pathlib import Path

from engine.data.reading import Reading
from gui.study import Study


def source_to_reread(study: Study) -> Path | str | None:
    """Where there is none, the user is told."""
    if study.source is None:
        study.failed.emit("This project's data file is gone, so it cannot be read again; open the file anew.")
    return study.source


def reread(study: Study, reading: Reading) -> None:
    if reading != study.recipe.reading and source_to_reread(study) is not None:
        study.reread(reading)
