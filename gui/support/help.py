"""The help window: the manual's pages, with search. It opens nothing outside the manual."""

from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from gui.look.theme import WIDE, icon
from gui.support.manual import FOLDER, ManualPage, find_heading, read_pages, typeset
from gui.widgets.layout import button, column, frame, row
from gui.widgets.notice import Notice


def show_help(parent: QWidget, page: str = "") -> "HelpWindow":
    """`page` is a link from the manual's folder, such as `reference/files.md#cells`."""
    window = parent.window().findChild(HelpWindow) or HelpWindow(parent.window())
    window.showNormal()
    window.raise_()
    window.activateWindow()
    if page:
        window.follow(QUrl(f"../{page}"))
    return window


class HelpWindow(QWidget):
    def __init__(self, parent: QWidget, folder: Path = FOLDER) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self._pages: dict[int, ManualPage] = {}
        """By their lines in the contents."""
        self._headings: dict[str, QListWidgetItem] = {}
        self._trail: list[tuple[int, int]] = []
        """Where each link was clicked: the page's line, and how far it was scrolled."""
        self.setWindowTitle("Lariat help")
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setAccessibleName("Pages")
        self.contents.setProperty("kind", "contents")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list_pages(read_pages(folder))
        self.back = button("Back", self._go_back, advice="Return to where you clicked a link.")
        self.back.setEnabled(False)
        self.notice = Notice("caution", closable=True)
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName("Page")
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        side = frame(column(self.search, self.contents, self.back, margins=WIDE), "rail")
        side.setFixedWidth(290)
        body = column(self.notice, self.text, gap=0, grow=self.text)
        self.setLayout(row(side, body, gap=0, grow=body))
        self.resize(1060, min(720, int(self.screen().availableSize().height() * 0.9)))

        self.contents.currentRowChanged.connect(self._show_page)
        self.text.anchorClicked.connect(self._follow_from_here)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Back, self, self._go_back)
        for keys in (QKeySequence.StandardKey.Close, QKeySequence.StandardKey.Cancel):
            QShortcut(keys, self, self.close)
        self.contents.setCurrentRow(min(self._pages))

    @property
    def page(self) -> ManualPage:
        return self._pages[self.contents.currentRow()]

    def follow(self, link: QUrl) -> bool:
        """False if it leads outside the manual."""
        lines = {page.path.resolve(): line for line, page in self._pages.items()}
        target = (self.page.path.parent / (link.path() or self.page.path.name)).resolve()
        if not link.isRelative() or link.host() or target not in lines:
            self.notice.say(
                f"This link leads outside the manual, so Lariat has not opened it: {link.toString()}"
            )
            return False
        self._turn_to(lines[target])
        document = self.text.document()
        heading = find_heading(document, link.fragment()) or document.begin()
        self.text.setTextCursor(QTextCursor(heading))
        top = document.documentLayout().blockBoundingRect(heading).top()
        self.text.verticalScrollBar().setValue(round(top) - WIDE if heading.position() else 0)
        return True

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.layout() is not None:
            self._show_page()

    def _list_pages(self, pages: list[ManualPage]) -> None:
        for part, own in groupby(pages, lambda page: page.part):
            heading, font = QListWidgetItem(part, self.contents), self.font()
            font.setBold(True)
            heading.setFont(font)
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            self._headings[part] = heading
            for page in own:
                self._pages[self.contents.count()] = page
                self.contents.addItem(page.title)

    def _follow_from_here(self, link: QUrl) -> None:
        here = self.contents.currentRow(), self.text.verticalScrollBar().value()
        if self.follow(link):
            self._trail.append(here)
            self.back.setEnabled(True)

    def _go_back(self) -> None:
        if self._trail:
            line, scrolled = self._trail.pop()
            self._turn_to(line)
            self.text.verticalScrollBar().setValue(scrolled)
            self.back.setEnabled(bool(self._trail))

    def _turn_to(self, line: int) -> None:
        self.search.clear()
        self.contents.setCurrentRow(line)
        # Qt lays a long page out bit by bit, and cannot scroll to what it has not reached.
        self.text.moveCursor(QTextCursor.MoveOperation.End)

    def _show_page(self) -> None:
        self.notice.say("")
        typeset(self.page, self.text.document())
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.text.find(self.search.text().strip())

    def _filter(self, words: str) -> None:
        found = [line for line, page in self._pages.items() if _holds(page, words)]
        self.notice.say("" if found else f"No page holds “{words.strip()}”.")
        if found and self.contents.currentRow() not in found:
            self.contents.setCurrentRow(found[0])
        elif words.strip():
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(words.strip())
        for line in self._pages:
            self.contents.setRowHidden(line, line not in found)
        for part, heading in self._headings.items():
            heading.setHidden(all(self._pages[line].part != part for line in found))

    def _find_next(self) -> None:
        words, now = self.search.text().strip(), self.contents.currentRow()
        if words and not self.text.find(words):
            later = sorted(self._pages, key=lambda line: line <= now)
            line = next((each for each in later if _holds(self._pages[each], words)), None)
            if line == now:
                self._show_page()
            elif line is not None:
                self.contents.setCurrentRow(line)


def _holds(page: ManualPage, words: str) -> bool:
    return words.strip().casefold() in " ".join(page.text.split()).casefold()
