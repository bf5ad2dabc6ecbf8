"""Reading the open data again, whose file a reopened project does not know."""

from pathlib import Path

from engine.data.reading import Reading
from gui.state.study import Study


def source_to_reread(study: Study) -> Path | str | None:
    """Where there is none, the user is told."""
    if study.source is None:
        study.failed.emit(
            "A project holds the cells only as they were read; choose File > Read the data file again first."
        )
    return study.source


def from_folder(path: Path, source: Path | str) -> str:
    """A file beside the first is named alone, so that the recipe still works when their folder moves."""
    return path.name if isinstance(source, Path) and path.parent == source.absolute().parent else str(path)


def reread(study: Study, reading: Reading) -> None:
    if reading != study.recipe.reading and source_to_reread(study) is not None:
        study.reread(reading)
