"""What every table and plot shares: the selected marker, and the way to files, the clipboard and help."""

from collections.abc import Callable, Container

from PySide6.QtCore import QObject, Signal


class Links(QObject):
    marker_changed = Signal()
    study_opened = Signal()
    copy_table = Signal(object)
    save_table = Signal(object)
    save_figure = Signal(object)
    edit_figure = Signal(object)
    explain = Signal(str)
    """With a link into the manual."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.marker = ""
        self.other_name: Callable[[str], str] = str
        """Results call a column by its label, and the steps before them by its heading."""

    def marker_among(self, names: Container[str]) -> str:
        return self.marker if not self.marker or self.marker in names else self.other_name(self.marker)

    def select_marker(self, marker: str) -> None:
        if marker != self.marker:
            self.marker = marker
            self.marker_changed.emit()
