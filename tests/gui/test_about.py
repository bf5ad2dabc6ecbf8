import numpy
import PySide6
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

import engine
from gui.support.about import show_about


def test_about_shows_each_librarys_version_and_licence(qtbot):
    owner = QWidget()
    qtbot.addWidget(owner)
    about, licences = show_about(owner), {}
    for _ in range(about.names.count()):
        licences[about.names.currentItem().text().lower().replace("_", "-")] = about.licence.toPlainText()
        qtbot.keyClick(about.names, Qt.Key.Key_Down)
    assert [name for name, text in licences.items() if len(text) < 400] == []
    assert "NumPy Developers" in licences[f"numpy {numpy.__version__}"]
    qt = licences[f"pyside6-essentials {PySide6.__version__}"]
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in qt and "GNU GENERAL PUBLIC LICENSE" in qt
    within = licences["libraries within qt"]
    assert all(
        name in within for name in ("The FreeType Project LICENSE", "HarfBuzz", "PCRE2", "XSVG", "Cocoa")
    )
    qtbot.mouseClick(about.copy_versions, Qt.MouseButton.LeftButton)
    assert QApplication.clipboard().text().startswith(f"Lariat {engine.__version__}\n")
