"""The Export menu."""

import csv

import docx
from PIL import Image
from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QApplication, QComboBox

from engine.report.blocks.table import Field, Table
from tests.gui.user import CONTROL, SHIFT


def test_the_report_and_each_figure_and_table_in_view_can_be_exported(user, tmp_path):
    user.open_example("efron")
    assert not user.window.menus.report.isEnabled()
    user.run()
    user.press(Qt.Key.Key_E, CONTROL | SHIFT)
    user.answer_dialog(tmp_path / "report")
    user.settle()
    tables = docx.Document(tmp_path / "report.docx").tables
    assert any(cell.text == "bmi" for table in tables for cell in table.columns[0].cells)

    for kind in ("PNG image, 600", "TIFF image, 300", "SVG", "PDF"):
        user.menu("Export", "Save a figure", "")
        user.pick(user.file_dialog.findChild(QComboBox, "fileTypeCombo"), kind)
        user.answer_dialog(tmp_path / "figure")
        user.settle()
    for name, dpi in (("figure.png", 600), ("figure.tiff", 300)):
        with Image.open(tmp_path / name) as image:
            assert round(image.info["dpi"][0]) == dpi
    assert b"<svg" in (tmp_path / "figure.svg").read_bytes()
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")

    user.menu("Export", "Save a table", "")
    user.answer_dialog(tmp_path / "table")
    user.settle()
    user.menu("Export", "Copy a table", "")
    user.settle()
    saved = list(csv.reader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert "bmi" in [row[0] for row in saved]
    assert saved == list(csv.reader(QApplication.clipboard().text().splitlines(), "excel-tab"))


def test_copied_numbers_have_the_computers_decimal_mark(user, request):
    usual = QLocale()
    request.addfinalizer(lambda: QLocale.setDefault(usual))
    QLocale.setDefault(QLocale("de_DE"))
    user.window.exporter.copy_table(Table("", (Field("v1.2", [1.004], "number"),)))
    user.settle()
    copied = QApplication.clipboard().mimeData()
    text, html = copied.text(), copied.html()
    QApplication.clipboard().clear()
    assert text.split() == ["v1.2", "1,004"] and ">1,0040<" in html
