"""The help window: the manual's pages, with search. It opens nothing outside the manual."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from gui.look.theme import WIDE, icon
from gui.support.manual import FOLDER, ManualPage, find_heading, read_pages, typeset
from gui.widgets.layout import column, frame, row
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
        self._pages = read_pages(folder)
        self.setWindowTitle("Lariat help")
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setSpacing(3)
        self.contents.setAccessibleName("Pages")
        self.contents.setStyleSheet("QListWidget { background: transparent; border: none; }")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.addItems([page.title for page in self._pages])
        self.notice = Notice("caution", closable=True)
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName("Page")
        self.text.setFrameShape(QTextBrowser.Shape.NoFrame)
        side = frame(column(self.search, self.contents, margins=WIDE), "rail")
        side.setFixedWidth(250)
        body = column(self.notice, self.text, gap=0, grow=self.text)
        self.setLayout(row(side, body, gap=0, grow=body))
        self.resize(1020, min(720, int(self.screen().availableSize().height() * 0.9)))

        self.contents.currentRowChanged.connect(self._show_page)
        self.text.anchorClicked.connect(self.follow)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        for keys in (QKeySequence.StandardKey.Close, QKeySequence.StandardKey.Cancel):
            QShortcut(keys, self, self.close)
        self.contents.setCurrentRow(0)

    @property
    def page(self) -> ManualPage:
        return self._pages[self.contents.currentRow()]

    def follow(self, link: QUrl) -> None:
        paths = [page.path.resolve() for page in self._pages]
        target = (self.page.path.parent / (link.path() or self.page.path.name)).resolve()
        if not link.isRelative() or link.host() or target not in paths:
            self.notice.say(
                f"This link leads outside the manual, so Lariat has not opened it: {link.toString()}"
            )
            return
        self.search.clear()
        self.contents.setCurrentRow(paths.index(target))
        document = self.text.document()
        heading = find_heading(document, link.fragment()) or document.begin()
        # Coming up from the end leaves the heading at the top of the view.
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.text.setTextCursor(QTextCursor(heading))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._show_page()

    def _show_page(self) -> None:
        self.notice.say("")
        typeset(self.page, self.text.document())
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.text.find(self.search.text().strip())

    def _filter(self, words: str) -> None:
        found = [index for index, page in enumerate(self._pages) if _holds(page, words)]
        for index in range(len(self._pages)):
            self.contents.setRowHidden(index, index not in found)
        self.notice.say("" if found else f"No page holds “{words.strip()}”.")
        if found and self.contents.currentRow() not in found:
            self.contents.setCurrentRow(found[0])
        elif words.strip():
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(words.strip())

    def _find_next(self) -> None:
        words, now, count = self.search.text().strip(), self.contents.currentRow(), len(self._pages)
        if words and not self.text.find(words):
            later = [(now + step) % count for step in range(1, count + 1)]
            index = next((each for each in later if _holds(self._pages[each], words)), None)
            if index == now:
                self._show_page()
            elif index is not None:
                self.contents.setCurrentRow(index)


def _holds(page: ManualPage, words: str) -> bool:
    return words.strip().casefold() in " ".join(page.text.split()).casefold()
