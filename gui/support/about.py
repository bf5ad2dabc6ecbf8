"""The About dialog: Lariat's version, and the versions and licences of what it is built on."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QListWidget, QPlainTextEdit, QWidget

import engine
from gui.look.theme import MARGIN, TIGHT, WIDE
from gui.support.notices import components, system_description
from gui.widgets.layout import button, column, picture, row
from gui.widgets.text import label

ICON_SIZE = 72


def show_about(parent: QWidget) -> "AboutDialog":
    dialog = AboutDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()
    return dialog


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("About Lariat")
        self._components = components()
        words = column(
            label(f"Lariat {engine.__version__}", "title"),
            label("Chooses biomarkers with the lasso and its relatives."),
            label("It works offline: your data never leave this computer.", "muted"),
            gap=TIGHT,
        )
        self.names = QListWidget()
        self.names.setAccessibleName("Components")
        self.names.setFixedWidth(230)
        self.names.setSpacing(2)
        self.names.addItems([f"{each.name} {each.version}".strip() for each in self._components])
        self.licence = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.licence.setAccessibleName("Licence")
        self.names.currentRowChanged.connect(self._show_licence)
        self.names.setCurrentRow(0)
        self.copy_versions = button("Copy versions", self._copy_versions)
        close = button("Close", self.accept, "primary")
        close.setDefault(True)
        credit = "Lariat is built on the work below. It uses Qt and PySide6 under the GNU LGPL, version 3."
        browser = row(self.names, self.licence, grow=self.licence)
        self.setLayout(
            column(
                row(picture("lariat", ICON_SIZE), words, None, gap=WIDE),
                label(credit, wrap=True),
                browser,
                row(self.copy_versions, None, close),
                gap=WIDE,
                margins=MARGIN,
                grow=browser,
            )
        )
        self.resize(860, 560)

    def _show_licence(self, index: int) -> None:
        self.licence.setPlainText(self._components[index].licence)

    def _copy_versions(self) -> None:
        QApplication.clipboard().setText(system_description())
