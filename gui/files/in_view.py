"""The figures and tables that a pane is showing."""

from PySide6.QtWidgets import QGraphicsView, QWidget

from engine.report.figure import Figure
from engine.report.table import Table
from gui.widgets.table_view import TableView


def what_is_in_view(pane: QWidget) -> tuple[list[Figure], list[Table]]:
    """A table comes as it is sorted and filtered."""
    views = pane.findChildren(TableView)
    tables = [view.model.excerpt() for view in views if view.isVisible() and view.model.table.rows]
    # A pane with no plots must not make the window wait for the plotting library.
    if not pane.findChildren(QGraphicsView):
        return [], tables
    from gui.plots.canvas import Canvas

    return [
        each.figure for each in pane.findChildren(Canvas) if each.isVisible() and each.figure.layers
    ], tables
