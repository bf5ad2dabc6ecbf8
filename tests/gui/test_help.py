import re

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextCursor, QTextDocument
from PySide6.QtWidgets import QWidget

from gui.support.help import HelpWindow, show_help
from gui.support.manual import FOLDER, find_heading, read_pages, typeset

LEFT = Qt.MouseButton.LeftButton
FILLER = "Words.\n\n" * 80


@pytest.fixture
def owner(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget


@pytest.fixture
def help(owner, tmp_path):
    links = "[inner](b.md#the-λ-rule) [outer](https://example.org/b.md) [source](../main.py)"
    (tmp_path / "a.md").write_text(f"# Apples\n\n{links}\n\nA ridge.\n", "utf-8")
    (tmp_path / "b.md").write_text(f"# Beans\n\n{FILLER}## The λ rule\n\nTNF-α.\n\n{FILLER}", "utf-8")
    (tmp_path / "c.md").write_text("# Corn\n\nA ridge, then another Ridge.\n", "utf-8")
    window = HelpWindow(owner, tmp_path)
    window.show()
    return window


def click_link(qtbot, help, words):
    cursor = help.text.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 2)
    qtbot.mouseClick(help.text.viewport(), LEFT, pos=help.text.cursorRect(cursor).center())


def test_every_page_of_the_manual_is_shown_in_one_window(qtbot, owner):
    help = show_help(owner)
    assert show_help(owner) is help
    assert help.contents.count() == len(list(FOLDER.rglob("*.md"))) > 0
    for _ in range(help.contents.count()):
        assert help.text.toPlainText().startswith(help.page.title)
        qtbot.keyClick(help.contents, Qt.Key.Key_Down)
    assert help.contents.currentRow() == help.contents.count() - 1


def test_the_manuals_links_between_pages_and_to_pictures_lead_somewhere(qapp):
    pages = {page.path: page for page in read_pages(FOLDER)}
    broken = []
    for page in pages.values():
        for link in map(QUrl, re.findall(r"\]\(([^)\s]+)\)", page.text)):
            target = (page.path.parent / (link.path() or page.path.name)).resolve()
            document = QTextDocument()
            if link.hasFragment() and target in pages:
                typeset(pages[target], document)
            lacks_heading = not document.isEmpty() and find_heading(document, link.fragment()) is None
            if link.isRelative() and (lacks_heading or not target.exists()):
                broken.append((page.path.name, link.toString()))
    assert not broken


def test_a_link_opens_its_page_at_its_heading(qtbot, help):
    click_link(qtbot, help, "inner")
    assert help.contents.currentItem().text() == "Beans"
    heading = QTextCursor(find_heading(help.text.document(), "the-λ-rule"))
    assert 0 <= help.text.cursorRect(heading).top() < 60
    assert help.text.cursorForPosition(QPoint(0, 0)).position() > 0


@pytest.mark.parametrize(("words", "address"), [("outer", "https://example.org/b.md"), ("source", "main.py")])
def test_a_link_out_of_the_manual_is_shown_and_not_opened(qtbot, help, monkeypatch, words, address):
    monkeypatch.setattr(QDesktopServices, "openUrl", pytest.fail)
    click_link(qtbot, help, words)
    assert address in help.notice.text
    assert help.text.toPlainText().startswith("Apples") and not help.text.openLinks()


def test_search_steps_through_the_matches_of_every_page(qtbot, help):
    qtbot.keyClicks(help.search, "ridge")
    assert [help.contents.isRowHidden(index) for index in range(3)] == [False, True, False]
    visited = []
    for _ in range(4):
        visited.append((help.page.title, help.text.textCursor().selectedText()))
        qtbot.keyClick(help.search, Qt.Key.Key_Return)
    assert visited == [("Apples", "ridge"), ("Corn", "ridge"), ("Corn", "Ridge"), ("Apples", "ridge")]
    qtbot.keyClicks(help.search, "back")
    assert help.notice.text == "No page holds “ridgeback”."
