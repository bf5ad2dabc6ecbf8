"""What every table and plot shares: the selected marker, and the way to files, the clipboard and help."""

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

    def select_marker(self, marker: str) -> None:
        if marker != self.marker:
            self.marker = marker
            self.marker_changed.emit()
