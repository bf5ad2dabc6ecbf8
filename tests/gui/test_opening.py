"""Pasting, the import options, and the help."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from gui.files.importer import Importer
from gui.frame.steps import METHOD, STEPS
from gui.support.about import AboutDialog
from gui.support.help import HelpWindow
from gui.support.manual import FOLDER
from tests.docs.pages import anchors
from tests.gui.user import CONTROL

TABLE = "group\tIL-6\tCRP\n" + "".join(f"{'ab'[row % 2]}\t{row / 3:.2f}\t{row % 7}.5\n" for row in range(30))


def test_the_paste_key_opens_a_table_only_while_no_data_are_open(user):
    QApplication.clipboard().setText("a note")
    user.press(Qt.Key.Key_V, CONTROL)
    assert "no table" in user.window.problem.text
    QApplication.clipboard().setText(TABLE)
    user.press(Qt.Key.Key_V, CONTROL)
    user.settle()
    dataset = user.study.dataset
    assert (dataset.rows, dataset.column("CRP").values[1]) == (30, 1.5)
    assert not user.window.preferences.recent_files()
    user.press(Qt.Key.Key_V, CONTROL)
    user.settle()
    assert user.study.dataset is dataset
    QApplication.clipboard().setText(TABLE.replace("CRP", "TNF"))
    user.menu("Edit", "Paste")
    user.settle()
    assert user.study.dataset.columns[-1].name == "TNF"


def test_a_file_that_cannot_be_read_as_it_is_leads_to_the_import_options(user, tmp_path):
    (tmp_path / "one row.csv").write_text("IL6,CRP,TNF\n")
    user.drop(tmp_path / "one row.csv")
    user.click_button("Import options…", within=user.window.problem)
    user.settle()
    importer = user.window.findChild(Importer)
    user.pick(importer.pickers["header_row"], "No header")
    user.click(importer.read_button)
    user.settle()
    assert user.study.dataset.rows == 1 and not user.window.problem.isVisible()


def test_a_file_can_be_opened_through_the_import_options(user, tmp_path):
    (tmp_path / "table.tsv").write_text(TABLE)
    user.menu("File", "Open with import options")
    user.answer_dialog(tmp_path / "table.tsv")
    user.settle()
    assert user.study.dataset is None
    user.click(user.window.findChild(Importer).read_button)
    user.settle()
    assert user.study.dataset.rows == 30


def test_help_opens_at_the_pane_in_view_and_about_opens(user):
    user.click_button("Follow the ten-minute tutorial")
    help = user.window.findChild(HelpWindow)
    assert help.isVisible() and help.page.path.name == "tutorial.md"
    for page, _, anchor in (step.page.partition("#") for step in STEPS):
        assert anchor in ("", *anchors((FOLDER / page).read_text("utf-8")))
    help.close()
    user.come_back()
    user.go_to(METHOD)
    user.press(Qt.Key.Key_F1)
    assert help.isVisible() and help.page.path.name == "aims.md"
    help.close()
    user.come_back()
    user.menu("Help", "Glossary")
    assert help.page.title == "Glossary"
    help.close()
    user.come_back()
    user.menu("Help", "Menus and keys")
    assert help.page.path.name == "window.md" and help.text.textCursor().block().text() == "Menus and keys"
    help.close()
    user.come_back()
    user.menu("Help", "About")
    assert user.window.findChild(AboutDialog).isVisible()
