"""The page, styles and properties of a Word report."""

from datetime import UTC, datetime
from typing import Any

from docx import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from engine.export.typesetting import FONT
from engine.report.blocks.palette import hex_colour

TABLE_SIZE, CAPTION_SIZE = 9, 9.5
_SHORT_SIDE, _LONG_SIDE, _MARGIN = Mm(210), Mm(297), Mm(25)
PORTRAIT_WIDTH = _SHORT_SIDE.pt - 2 * _MARGIN.pt
PORTRAIT_HEIGHT = LANDSCAPE_WIDTH = _LONG_SIDE.pt - 2 * _MARGIN.pt

# Size, bold, space before, space after, kept with the next paragraph.
_STYLES = {
    "Normal": (10.5, False, 0, 8, False),
    "Title": (20, True, 0, 14, True),
    "Heading 1": (14, True, 18, 6, True),
    "Heading 2": (11, True, 10, 3, True),
    "Caption": (CAPTION_SIZE, False, 10, 4, False),
    "Footer": (9, False, 0, 0, False),
    "Caution": (10.5, False, 4, 10, False),
    "Figure": (10.5, False, 18, 0, True),
    "Table Text": (TABLE_SIZE, False, 2, 2, False),
    "Table Heading": (TABLE_SIZE, True, 3, 3, True),
    "Table Note": (8.5, False, 4, 12, False),
}


def new_document(title: str) -> Any:
    document = Document()
    for name, look in _STYLES.items():
        _define_style(document, name, *look)
    _add_caution_bar(document.styles["Caution"])
    document.styles["Footer"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    set_page(document.sections[0], landscape=False)
    add_field(document.sections[0].footer.paragraphs[0], "PAGE", "1")
    _forget_template(document, title)
    return document


def set_page(section: Any, landscape: bool) -> None:
    section.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
    sides = (_LONG_SIDE, _SHORT_SIDE) if landscape else (_SHORT_SIDE, _LONG_SIDE)
    section.page_width, section.page_height = sides
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = _MARGIN


def add_field(paragraph: Any, instruction: str, shown: str, bold: bool | None = None) -> None:
    """A number that Word keeps up to date."""
    run = paragraph.add_run(shown)
    run.bold = bold
    field = element("fldSimple", f'w:instr="{instruction}"')
    field.append(run.element)
    paragraph._element.append(field)


def element(tag: str, attributes: str = "", content: str = "") -> Any:
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}>{content}</w:{tag}>")


def _define_style(
    document: Any, name: str, size: float, bold: bool, before: float, after: float, with_next: bool
) -> None:
    styles = document.styles
    style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
    # The template's theme fonts and borders would win over what is set here.
    for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr"):
        inherited.getparent().remove(inherited)
    style.font.name, style.font.size, style.font.bold = FONT, Pt(size), bold
    style.font.color.rgb = RGBColor(0, 0, 0)
    format = style.paragraph_format
    format.space_before, format.space_after = Pt(before), Pt(after)
    format.line_spacing = 1.15 if name in ("Normal", "Caution") else 1.0
    format.keep_with_next, format.widow_control = with_next, True


def _add_caution_bar(style: Any) -> None:
    colour = hex_colour("contrast").removeprefix("#")
    bar = element("pBdr", content=f'<w:left w:val="single" w:sz="18" w:space="8" w:color="{colour}"/>')
    style.element.pPr.spacing.addprevious(bar)
    style.paragraph_format.left_indent = Pt(10)


def _forget_template(document: Any, title: str) -> None:
    """python-docx's blank document has an author, dates, a thumbnail and an old version of Word."""
    properties = document.core_properties
    properties.title = title[:255]
    properties.author = properties.last_modified_by = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    relations = document.part.package.rels
    for key, relation in list(relations.items()):
        if relation.reltype in (RELATIONSHIP_TYPE.THUMBNAIL, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES):
            del relations[key]
    for key, relation in list(document.part.rels.items()):
        if relation.reltype == RELATIONSHIP_TYPE.CUSTOM_XML:
            del document.part.rels[key]
    for zoom in document.settings.element.xpath("//w:zoom"):
        zoom.set(qn("w:percent"), "100")
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
