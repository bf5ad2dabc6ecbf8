"""A heading that shows and hides what few people need."""

from PySide6.QtWidgets import QWidget

from gui.theme import icon
from gui.widgets.layout import button, column, row


class Fold(QWidget):
    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.toggle = button(title, kind="link")
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._show_content)
        self.setLayout(column(row(self.toggle, None), content))
        self._show_content(False)

    def _show_content(self, shown: bool) -> None:
        self._content.setVisible(shown)
        self.toggle.setIcon(icon("down" if shown else "right"))
