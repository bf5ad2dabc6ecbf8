"""The choice among a project's analyses, and what can be done with them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QInputDialog, QMenu, QWidget

from gui.look.theme import GAP, MARGIN, TIGHT
from gui.state.study import Study
from gui.state.workspace import Workspace
from gui.widgets.choices import Picker
from gui.widgets.layout import button, column, icon_button, row
from gui.widgets.links import Links
from gui.widgets.table_view import TableView
from gui.widgets.text import tooltip
from gui.worker import Builder


class AnalysisPicker(QWidget):
    def __init__(self, study: Study, workspace: Workspace, links: Links) -> None:
        super().__init__()
        self._study, self._workspace, self._links = study, workspace, links
        self.picker = Picker("Analysis", characters=8, on_pick=workspace.switch)
        self.picker.setToolTip(
            tooltip("To keep these results while you try other choices, duplicate the analysis.")
        )
        self.menu = QMenu(self)
        duplicate = self.menu.addAction("&Duplicate this analysis", workspace.duplicate)
        duplicate.setShortcut(QKeySequence("Ctrl+D"))
        self.menu.addAction("Re&name it…", self._rename)
        self._delete = self.menu.addAction("De&lete it", workspace.delete)
        self._compare = self.menu.addAction("Co&mpare the analyses…", self._show_comparison)
        more = icon_button("more", "Duplicate, rename or compare analyses", self.menu)
        self.setLayout(row(self.picker, more, gap=TIGHT, margins=(0, 0, 0, GAP), grow=self.picker))
        for signal in (workspace.changed, study.runner.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        """Leaving an analysis would stop its run, so that waits."""
        entries, is_free = self._workspace.entries, not self._study.runner.is_busy
        self.setVisible(bool(entries))
        self.picker.offer(enumerate(each.name for each in entries))
        self.picker.show_value(self._workspace.place)
        self.picker.setEnabled(is_free)
        for action in self.menu.actions():
            action.setEnabled(is_free and len(entries) > (action in (self._delete, self._compare)))

    def _rename(self) -> None:
        dialog = QInputDialog(self.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Rename the analysis")
        dialog.setLabelText("Name")
        dialog.setTextValue(self._workspace.entries[self._workspace.place].name)
        dialog.textValueSelected.connect(self._workspace.rename)
        dialog.open()

    def _show_comparison(self) -> None:
        from engine.report.analyses import analyses_table

        dialog, table, results = QDialog(self.window()), TableView(self._links), self._workspace.results
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("The analyses compared")
        dialog.setLayout(column(table, row(None, button("Close", dialog.accept)), margins=MARGIN, grow=table))
        dialog.resize(self.window().size() * 0.75)
        builder = Builder(self)
        builder.built.connect(table.set_table)
        builder.failed.connect(self._study.failed)
        dialog.finished.connect(builder.discard)
        builder.request(lambda: analyses_table(results))
        dialog.open()
