import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices, QTextCursor
from PySide6.QtWidgets import QWidget

from gui.look.theme import apply_theme
from gui.support.help import HelpWindow, show_help
from gui.support.manual import FOLDER, find_heading
from tests.docs.pages import anchors

LEFT = Qt.MouseButton.LeftButton
FILLER = "Words.\n\n" * 80


@pytest.fixture
def owner(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget


@pytest.fixture
def help(owner, tmp_path):
    links = "[inner](../reference/b.md#the-λ-rule) [outer](https://example.org/b.md) [source](../main.py)"
    for part in ("guide", "reference"):
        (tmp_path / part).mkdir()
    (tmp_path / "guide/a.md").write_text(f"# Apples\n\n{links}\n\nA ridge.\n", "utf-8")
    (tmp_path / "reference/b.md").write_text(
        f"# Beans\n\n{FILLER}## The λ rule\n\nTNF-α.\n\n{FILLER}", "utf-8"
    )
    (tmp_path / "reference/c.md").write_text("# Corn\n\nA ridge, then another Ridge.\n", "utf-8")
    window = HelpWindow(owner, tmp_path)
    window.show()
    return window


def click_link(qtbot, help, words):
    cursor = help.text.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 2)
    qtbot.mouseClick(help.text.viewport(), LEFT, pos=help.text.cursorRect(cursor).center())


def test_the_guide_and_then_the_reference_are_shown_in_one_window(qtbot, owner):
    help = show_help(owner)
    assert show_help(owner) is help and help.page.title == "Ten-minute tutorial"
    lines = [help.contents.item(line) for line in range(help.contents.count())]
    headings = [
        (line, each.text()) for line, each in enumerate(lines) if each.flags() == Qt.ItemFlag.NoItemFlags
    ]
    guide, reference = (sorted((FOLDER / part).glob("*.md")) for part in ("guide", "reference"))
    assert headings == [(0, "Guide"), (len(guide) + 1, "Reference")]
    shown = []
    for _ in range(len(lines) - len(headings)):
        assert help.text.toPlainText().startswith(help.page.title)
        assert "developers/" not in help.text.toHtml()
        # A link that GitHub can follow must work here too.
        assert all(find_heading(help.text.document(), anchor) for anchor in anchors(help.page.text))
        shown.append(help.page.path)
        qtbot.keyClick(help.contents, Qt.Key.Key_Down)
    assert sorted(shown[: len(guide)]) == guide and sorted(shown[len(guide) :]) == reference


def test_a_link_opens_its_page_at_its_heading_and_back_returns(qtbot, help):
    assert not help.back.isEnabled()
    click_link(qtbot, help, "inner")
    assert help.contents.currentItem().text() == "Beans"
    heading = QTextCursor(find_heading(help.text.document(), "the-λ-rule"))
    assert 0 <= help.text.cursorRect(heading).top() < 60
    assert help.text.cursorForPosition(QPoint(0, 0)).position() > 0
    qtbot.mouseClick(help.back, LEFT)
    assert help.page.title == "Apples" and not help.back.isEnabled()


@pytest.mark.parametrize(("words", "address"), [("outer", "https://example.org/b.md"), ("source", "main.py")])
def test_a_link_out_of_the_manual_is_shown_and_not_opened(qtbot, help, monkeypatch, words, address):
    monkeypatch.setattr(QDesktopServices, "openUrl", pytest.fail)
    click_link(qtbot, help, words)
    assert address in help.notice.text
    assert help.text.toPlainText().startswith("Apples") and not help.text.openLinks()


def test_search_steps_through_the_matches_of_every_page(qtbot, help):
    qtbot.keyClicks(help.search, "ridge")
    assert [help.contents.isRowHidden(index) for index in range(5)] == [False, False, False, True, False]
    visited = []
    for _ in range(4):
        visited.append((help.page.title, help.text.textCursor().selectedText()))
        qtbot.keyClick(help.search, Qt.Key.Key_Return)
    assert visited == [("Apples", "ridge"), ("Corn", "ridge"), ("Corn", "Ridge"), ("Apples", "ridge")]
    qtbot.keyClicks(help.search, "back")
    assert help.notice.text == "No page holds “ridgeback”."


def test_links_take_the_colour_of_a_theme_chosen_while_help_was_closed(qtbot, help):
    def link_colour():
        return help.text.document().find("inner").charFormat().foreground().color().name()

    light = link_colour()
    help.close()
    try:
        apply_theme("dark")
        help.show()
        qtbot.waitUntil(lambda: link_colour() != light)
    finally:
        apply_theme("light")
