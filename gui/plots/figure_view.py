"""An engine Figure on screen, with its title, key, caption and menu."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from engine.report.blocks.figure import Diagram, Figure
from gui.look.theme import TIGHT
from gui.plots.axes import SLANTED_LINES
from gui.plots.canvas import Canvas
from gui.plots.legend import Legend
from gui.widgets.layout import column, icon_button, row
from gui.widgets.links import Links
from gui.widgets.text import OneLine, label, show_text, tooltip

COMPACT_HEIGHT, USUAL_HEIGHT = 190, 280
MOST_NAMED_ROWS = 40
LINES_PER_SCALE, LINES_PER_BOX_ROW = 2.3, 3
SHARE_OF_WINDOW = 0.36
WIDEST_SQUARE = 1.7


class FigureView(QWidget):
    def __init__(self, links: Links, *, compact: bool = False, in_page: bool = False) -> None:
        """In a page the plot takes no spare height, so that plots side by side line up."""
        super().__init__()
        self._compact, self._in_page = compact, in_page
        self.canvas = Canvas(links)
        self.title = OneLine(kind="strong")
        self.legend = Legend(2 if compact else 7, is_steady=compact)
        self._caption = label(kind="small", wrap=True)
        self.menu = QMenu(self)
        self.menu.addAction("Copy image", self._copy_image)
        self.menu.addAction("Save image…", lambda: links.save_figure.emit(self.canvas.figure))
        self.edit = self.menu.addAction(
            "Title, range and size…", lambda: links.edit_figure.emit(self.canvas.figure)
        )
        self.edit.setVisible(False)
        self._copy_numbers = self.menu.addAction(
            "Copy numbers", lambda: links.copy_table.emit(self.canvas.figure.numbers)
        )
        self.canvas.addActions(self.menu.actions())
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._more = icon_button("more", "Copy or save this plot", self.menu)
        heading = row(self.title, self._more, grow=self.title)
        parts = heading, self.canvas, self.legend, self._caption, None
        self.setLayout(column(*parts, gap=TIGHT, grow=(0, 1, 0, 0, 0)))

    def set_figure(self, figure: Figure) -> None:
        self.title.setText(figure.title)
        self.title.setToolTip(tooltip(f"{figure.title}\n{figure.caption}".strip()))
        show_text(self._caption, "" if self._compact else figure.caption)
        for action in self.menu.actions():
            action.setEnabled(bool(figure.layers))
        self._copy_numbers.setEnabled(figure.numbers is not None)
        self.canvas.set_figure(figure)
        self.legend.set_figure(figure)
        self._size_canvas()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_canvas()

    def _size_canvas(self) -> None:
        figure, line = self.canvas.figure, self.fontMetrics().height()
        names = len(figure.y.names)
        height = (names + (SLANTED_LINES + 1 if figure.x.names else 4)) * line
        if figure.x.names and names > MOST_NAMED_ROWS:
            # So large a map is seen whole, with only every few names.
            height = 0
        if isinstance(figure, Diagram):
            has_boxes = any(each.side == "boxed" for each in figure.labels)
            height = round(names * line * (LINES_PER_BOX_ROW if has_boxes else LINES_PER_SCALE))
        if not self._in_page:
            self.canvas.setMinimumHeight(max(height, COMPACT_HEIGHT if self._compact else USUAL_HEIGHT))
            return
        usual = max(USUAL_HEIGHT, round(SHARE_OF_WINDOW * self.window().height()))
        self.canvas.setFixedHeight(max(height, usual))
        is_square = figure.x.limits is not None and figure.x.limits == figure.y.limits
        self.canvas.setMaximumWidth(round(WIDEST_SQUARE * usual) if is_square else self.maximumWidth())

    def _copy_image(self) -> None:
        self._more.hide()
        QApplication.clipboard().setPixmap(self.grab())
        self._more.show()
