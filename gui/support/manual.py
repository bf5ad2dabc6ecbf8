"""The pages of docs/, read and typeset for the help window."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QGuiApplication,
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
    QTextTableCellFormat,
)

import resources
from gui.look.theme import GAP, MARGIN, WIDE, colours

# A checkout, a wheel and an installer all have docs/ beside resources/.
FOLDER = Path(resources.__file__).resolve().parents[1] / "docs"
# The folders that help shows, each with its pages in the order of the work. Any other page follows, by name.
_PARTS = {
    "guide": (
        *(
            "tutorial",
            "your-data",
            "aims",
            "find-markers",
            "small-panel",
            "specified-model",
            "compare-methods",
        ),
        *("results", "new-subjects", "reporting", "planning", "glossary"),
    ),
    "reference": (
        *("window", "files", "study-check", "preprocessing", "samples", "survival", "outcomes", "panels"),
        *("methods", "comparison", "validation", "prediction", "report", "projects", "simulation"),
        *("reproduction", "statistics", "recipes", "command-line", "python", "install"),
    ),
}
# The developers' pages are not in an installed copy.
_TO_DEVELOPERS = re.compile(r"\[([^]]+)\]\(\.\./developers/[^)]+\)")
_HEADING_SIZES = {1: 1.6, 2: 1.3, 3: 1.1}
_LINE_PERCENT = 120
_WIDEST_IMAGE = 700


@dataclass(frozen=True)
class ManualPage:
    path: Path
    text: str

    @property
    def title(self) -> str:
        heading = re.search(r"^# (.+)", self.text, re.MULTILINE)
        return heading[1].replace("`", "") if heading else self.path.stem

    @property
    def part(self) -> str:
        return self.path.parent.name.capitalize()


def read_pages(folder: Path) -> list[ManualPage]:
    def place(path: Path) -> tuple[int, Path]:
        order = _PARTS[path.parent.name]
        return order.index(path.stem) if path.stem in order else len(order), path

    paths = (path for part in _PARTS for path in sorted((folder / part).glob("*.md"), key=place))
    return [ManualPage(path, path.read_text("utf-8")) for path in paths]


def find_heading(document: QTextDocument, anchor: str) -> QTextBlock | None:
    """Anchors are spelled as GitHub spells them, so one link serves there and here."""
    for block in _blocks(document):
        spelled = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
        if block.blockFormat().headingLevel() and spelled == anchor:
            return block
    return None


def typeset(page: ManualPage, document: QTextDocument) -> None:
    """Qt applies no style sheet to Markdown, so the formats are set one by one."""
    document.setMarkdown(_TO_DEVELOPERS.sub(r"\1 (with the source code)", page.text))
    document.setDocumentMargin(MARGIN)
    edit = QTextCursor(document)
    edit.beginEditBlock()
    for block in _blocks(document):
        _set_paragraph(block)
        _set_pieces(block, page.path.parent)
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            _set_table(frame)
    edit.endEditBlock()


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


def _set_paragraph(block: QTextBlock) -> None:
    cursor, format = QTextCursor(block), block.blockFormat()
    format.setLineHeight(_LINE_PERCENT, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    if "\ufffc" in block.text():
        format.clearProperty(QTextFormat.Property.LineHeight)
        format.clearProperty(QTextFormat.Property.LineHeightType)
    if format.headingLevel():
        format.setTopMargin(MARGIN if block.position() else 0)
        format.setBottomMargin(GAP)
    elif format.hasProperty(QTextFormat.Property.BlockCodeLanguage):
        format.setNonBreakableLines(False)
        format.setLeftMargin(WIDE)
    cursor.setBlockFormat(format)


def _set_pieces(block: QTextBlock, folder: Path) -> None:
    size, level = block.document().defaultFont().pointSizeF(), block.blockFormat().headingLevel()
    for piece in block.textFormats():
        format = QTextCharFormat(piece.format)
        if format.isImageFormat():
            format = image = format.toImageFormat()
            image.setName(str(folder / image.name()))
            image.setWidth(_add_picture(block.document(), image.name()))
        if format.isAnchor():
            format.setForeground(QColor(colours().accent))
        if level:
            format.clearProperty(QTextFormat.Property.FontSizeAdjustment)
            format.setFontWeight(QFont.Weight.DemiBold)
        format.setFontPointSize(size * _HEADING_SIZES.get(level, 1))
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + piece.start)
        cursor.setPosition(block.position() + piece.start + piece.length, QTextCursor.MoveMode.KeepAnchor)
        cursor.setCharFormat(format)


def _add_picture(document: QTextDocument, path: str) -> int:
    """Gives its width. Left to shrink a picture as it paints, Qt drops pixels, and the words in it break up."""
    picture = QImage(path)
    width = min(picture.width(), _WIDEST_IMAGE)
    pixels = min(picture.width(), round(width * QGuiApplication.primaryScreen().devicePixelRatio()))
    smooth = picture.scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(path), smooth)
    return width


def _set_table(table: QTextTable) -> None:
    format = table.format()
    format.setBorder(0)
    format.setBorderCollapse(True)
    format.setCellSpacing(0)
    format.setCellPadding(6)
    format.setTopMargin(GAP)
    format.setBottomMargin(GAP)
    format.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    table.setFormat(format)
    for row in range(table.rows()):
        style = QTextTableCellFormat()
        style.setBottomBorder(1)
        style.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        style.setBottomBorderBrush(QColor(colours().line))
        if row == 0:
            style.setBackground(QColor(colours().panel))
        for index in range(table.columns()):
            table.cellAt(row, index).setFormat(style)
