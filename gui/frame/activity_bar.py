"""The strip along the bottom: what is going on, how long it will take, and the way to stop it."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar

from gui.look.theme import GAP, MARGIN, TIGHT, WIDE
from gui.widgets.layout import button, row
from gui.widgets.text import OneLine, duration, label
from gui.worker import Worker

STEPS = 1000


class ActivityBar(QFrame):
    def __init__(self, workers: Sequence[Worker]) -> None:
        """Where several workers are busy, the earliest in `workers` is shown and cancelled."""
        super().__init__()
        self.setProperty("kind", "bar")
        self._workers = workers
        self._news = ""
        self._saved: Path | None = None
        self.message = OneLine(kind="muted")
        self._open = button("Show folder", self._show_folder, "link")
        self.time_left = label(kind="muted")
        self.bar = QProgressBar(textVisible=False, maximum=STEPS)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(200)
        self.cancel_button = button("Cancel", self.cancel)
        parts = self.message, self._open, None, self.time_left, self.bar, self.cancel_button
        self.setLayout(row(*parts, gap=WIDE, margins=(MARGIN, TIGHT, MARGIN, TIGHT)))
        self.setFixedHeight(self.fontMetrics().height() + 3 * GAP)
        for worker in workers:
            worker.changed.connect(self._show)
            worker.progressed.connect(self._show)
        self._show()

    @property
    def busy_worker(self) -> Worker | None:
        return next((worker for worker in self._workers if worker.is_busy), None)

    def tell(self, news: str, saved: Path | None = None) -> None:
        """Shown while nothing is going on."""
        self._news, self._saved = news, saved
        self._show()

    def cancel(self) -> None:
        if (worker := self.busy_worker) is not None:
            worker.cancel()
            self.tell("Cancelled")

    def _show(self) -> None:
        progress = worker.progress if (worker := self.busy_worker) else None
        for widget in (self.time_left, self.bar, self.cancel_button):
            widget.setVisible(progress is not None)
        self._open.setVisible(progress is None and self._saved is not None)
        self.message.setText(progress.text if progress else self._news)
        if progress is not None:
            self.bar.setValue(round(progress.fraction * STEPS))
            left = progress.seconds_left
            self.time_left.setText("" if left is None else f"about {duration(left)} left")

    def _show_folder(self) -> None:
        if self._saved is not None:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._saved.parent))
