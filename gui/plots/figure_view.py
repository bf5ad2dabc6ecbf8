"""An engine Figure on screen, with its title, key, caption and menu."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from engine.report.diagram import Diagram
from engine.report.figure import Figure
from gui.plots.canvas import Canvas
from gui.plots.legend import Legend
from gui.theme import TIGHT
from gui.widgets.layout import column, icon_button, row
from gui.widgets.links import Links
from gui.widgets.text import OneLine, label, tooltip

COMPACT_HEIGHT, USUAL_HEIGHT, GREATEST_HEIGHT = 190, 280, 760
LINES_PER_DIAGRAM_ROW = 2.4


class FigureView(QWidget):
    def __init__(self, links: Links, *, compact: bool = False) -> None:
        super().__init__()
        self._compact = compact
        self.canvas = Canvas(links)
        self.title = OneLine(kind="strong")
        self.legend = Legend(2 if compact else 5, is_steady=compact)
        self._caption = label(kind="small", wrap=True)
        self.menu = QMenu(self)
        self.menu.addAction("Copy image", self._copy_image)
        self.menu.addAction("Save image…", lambda: links.save_figure.emit(self.canvas.figure))
        self._copy_numbers = self.menu.addAction(
            "Copy numbers", lambda: links.copy_table.emit(self.canvas.figure.numbers)
        )
        self.canvas.addActions(self.menu.actions())
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._more = icon_button("more", "Copy or save this plot", self.menu)
        heading = row(self.title, self._more, grow=self.title)
        self.setLayout(column(heading, self.canvas, self.legend, self._caption, gap=TIGHT, grow=self.canvas))

    def set_figure(self, figure: Figure) -> None:
        self.title.setText(figure.title)
        self.title.setToolTip(tooltip(f"{figure.title}\n{figure.caption}".strip()))
        self._caption.setText(figure.caption)
        self._caption.setVisible(bool(figure.caption) and not self._compact)
        for action in self.menu.actions():
            action.setEnabled(bool(figure.layers))
        self._copy_numbers.setEnabled(figure.numbers is not None)
        self.canvas.setMinimumHeight(self._height_for(figure))
        self.canvas.set_figure(figure)
        self.legend.set_figure(figure)

    def _height_for(self, figure: Figure) -> int:
        names, line = len(figure.y.names), self.fontMetrics().height()
        if isinstance(figure, Diagram):
            return round(names * LINES_PER_DIAGRAM_ROW * line)
        for_names = min((names + (8 if figure.x.names else 4)) * line, GREATEST_HEIGHT)
        return max(COMPACT_HEIGHT if self._compact else USUAL_HEIGHT, for_names)

    def _copy_image(self) -> None:
        self._more.hide()
        QApplication.clipboard().setPixmap(self.grab())
        self._more.show()
