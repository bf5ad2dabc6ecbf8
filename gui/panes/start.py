"""The first screen: drop or open a file, pick a recent one, or try an example."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.cohort.examples import EXAMPLES, Example
from gui.files.opener import FileOpener
from gui.look.theme import GAP, MARGIN, TIGHT, WIDE
from gui.widgets.layout import button, clear, column, frame, grid, picture, row, scrolling
from gui.widgets.links import Links
from gui.widgets.text import OneLine, label
from gui.widgets.tile import Tile

EXAMPLES_ABREAST = 3
GREATEST_WIDTH = 1000
TUTORIAL = "guide/tutorial.md"


class StartScreen(QWidget):
    def __init__(self, opener: FileOpener, links: Links) -> None:
        super().__init__()
        self._opener = opener
        self.open_button = button("Open a file…", opener.browse, "primary")
        self.paste_button = button("Paste a table", opener.paste)
        buttons = frame(row(self.open_button, self.paste_button))
        formats = label("Excel, CSV, SPSS, Stata or SAS, or an assay's own export", "muted")
        parts = (
            picture("sheet", 44),
            label("Drop your data file or project here", "heading"),
            formats,
            buttons,
        )
        zone = column(None, *parts, None, margins=WIDE)
        for part in parts:
            zone.setAlignment(part, Qt.AlignmentFlag.AlignHCenter)
        self.drop_zone = frame(zone, "drop")
        self.drop_zone.setMinimumHeight(210)

        self.recent_tiles: list[Tile] = []
        self._recent_list = column(gap=0)
        self._recent = frame(column(label("Recent files", "heading"), self._recent_list, None, gap=TIGHT))
        top = row(self.drop_zone, self._recent, gap=MARGIN, grow=(2, 1))
        self.example_tiles = {example.id: self._example_tile(example) for example in EXAMPLES}
        examples = grid(across=12, down=12)
        abreast = 2 if len(EXAMPLES) == EXAMPLES_ABREAST + 1 else EXAMPLES_ABREAST
        for index, tile in enumerate(self.example_tiles.values()):
            examples.addWidget(tile, *divmod(index, abreast))
            examples.setColumnStretch(index % abreast, 1)

        promise = "Open a file, pick the outcome, and run. Your data never leaves this computer."
        welcome = column(
            label("Find the markers that matter", "brand"), label(promise, "muted", wrap=True), gap=0
        )
        tutorial = button("Follow the ten-minute tutorial", lambda: links.explain.emit(TUTORIAL), "link")
        heading = row(label("Or try an example", "heading"), None, tutorial)
        page = frame(column(welcome, top, column(heading, examples, gap=TIGHT), gap=MARGIN))
        page.setMaximumWidth(GREATEST_WIDTH)
        centred = column(None, row(page), None, margins=(2 * MARGIN, WIDE, 2 * MARGIN, WIDE))
        self.setLayout(column(scrolling(frame(centred))))

    def show_recent(self, paths: list[Path]) -> None:
        clear(self._recent_list)
        self.recent_tiles = [self._recent_tile(path) for path in paths[:4]]
        for tile in self.recent_tiles:
            self._recent_list.addWidget(tile)
        self._recent.setVisible(bool(paths))

    def _recent_tile(self, path: Path) -> Tile:
        texts = OneLine(path.name, "strong"), OneLine(str(path.parent), "small")
        tile = Tile(path.name, column(*texts, gap=0, margins=(GAP, 6, GAP, 6)), "step")
        tile.clicked.connect(lambda: self._opener.file_picked.emit(path))
        return tile

    def _example_tile(self, example: Example) -> Tile:
        title, description = label(example.title, "strong", wrap=True), label(example.description, wrap=True)
        credit = label(example.credit, "small", wrap=True)
        tile = Tile(example.title, column(title, description, None, credit, gap=6, margins=WIDE))
        tile.setAccessibleDescription(example.description)
        tile.clicked.connect(lambda: self._opener.example_picked.emit(example))
        return tile
