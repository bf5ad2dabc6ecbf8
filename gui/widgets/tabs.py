"""Tabs whose pages are made when first opened, and redrawn only while in view."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QTabBar, QWidget

from gui.look.theme import MARGIN
from gui.widgets.layout import column, frame, row
from gui.widgets.text import tooltip

_TAB_PADDING = 12
STRIP_MARGINS = (MARGIN - _TAB_PADDING, 0, MARGIN, 0)
"""Of the line that tabs are in, so that the first title lines up with the page."""


class TabBar(QTabBar):
    def __init__(self, name: str, tabs: Iterable[tuple[str, str]] = ()) -> None:
        """Each tab's title, and what it is for."""
        super().__init__(expanding=False, drawBase=False)
        self.setAccessibleName(name)
        for title, purpose in tabs:
            self.setTabToolTip(self.addTab(title), tooltip(purpose))

    def set_titles(self, titles: list[str], current: int = 0) -> None:
        """Sends no signal, and changes nothing if these are its titles already."""
        if titles != [self.tabText(index) for index in range(self.count())]:
            with QSignalBlocker(self):
                while self.count():
                    self.removeTab(0)
                for title in titles:
                    self.addTab(title)
                self.setCurrentIndex(current)


class Page(QWidget):
    def refresh(self) -> None:
        """Show the study as it is now."""
        raise NotImplementedError


class Tabs(QWidget):
    def __init__(self, name: str, *pages: tuple[str, str, Callable[[], Page]]) -> None:
        """Each page's title, what it is for, and how it is made."""
        super().__init__()
        self._titles = [title for title, _, _ in pages]
        self._makers = [make for _, _, make in pages]
        self._pages: dict[int, Page] = {}
        self.bar = TabBar(name, ((title, purpose) for title, purpose, _ in pages))
        self._body = column(margins=(MARGIN, 12, MARGIN, 12))
        self.strip = row(self.bar, gap=MARGIN, margins=STRIP_MARGINS)
        """The line that the tabs are in, which has room beside them."""
        self.setLayout(column(frame(self.strip, "row"), self._body, gap=0, grow=self._body))
        self.bar.currentChanged.connect(self.refresh)

    @property
    def current(self) -> str:
        return self._titles[self.bar.currentIndex()]

    def page(self, title: str) -> Page:
        index = self._titles.index(title)
        if index not in self._pages:
            page = self._pages[index] = self._makers[index]()
            page.setVisible(False)
            self._body.addWidget(page, 1)
        return self._pages[index]

    def open(self, title: str) -> None:
        self.bar.setCurrentIndex(self._titles.index(title))
        self.bar.setFocus(Qt.FocusReason.OtherFocusReason)

    def count(self, title: str, count: int) -> None:
        """Show in a tab how many things its page holds."""
        self.bar.setTabText(self._titles.index(title), f"{title} ({count:,})" if count else title)

    def refresh(self) -> None:
        current = self.page(self.current)
        for page in self._pages.values():
            if page is not current:
                page.hide()
        current.refresh()
        current.show()
