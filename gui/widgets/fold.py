"""A heading that shows and hides what few people need. The content is made when it is first shown."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from gui.look.theme import icon
from gui.widgets.layout import button, column, row


class Fold(QWidget):
    def __init__(self, title: str, make_content: Callable[[], QWidget]) -> None:
        super().__init__()
        self._make_content = make_content
        self._content: QWidget | None = None
        self.toggle = button(title, kind="link")
        self.toggle.setCheckable(True)
        self.toggle.setIcon(icon("right"))
        self.toggle.toggled.connect(self._show_content)
        self._column = column(row(self.toggle, None))
        self.setLayout(self._column)

    def _show_content(self, shown: bool) -> None:
        if self._content is None:
            self._content = self._make_content()
            self._column.addWidget(self._content)
        self._content.setVisible(shown)
        self.toggle.setIcon(icon("down" if shown else "right"))
