"""A figure's description as an image file, drawn by matplotlib without pyplot, so on any thread."""

import io
import logging
import threading
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from matplotlib import font_manager, style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from engine.errors import Refusal
from engine.export.plot.page import lay_out
from engine.export.typesetting import FONT
from engine.report.blocks.figure import Figure
from engine.report.blocks.palette import hex_colour
from engine.runtime.files import written_whole

FORMATS = {".png": "png", ".tif": "tiff", ".tiff": "tiff", ".svg": "svg", ".pdf": "pdf"}
_COMPRESSION: dict[str, dict[str, Any]] = {"png": {"compress_level": 3}, "tiff": {"compression": "tiff_lzw"}}

# A character comes from the first font that has it. TrueType fonts lead, because they embed best in a PDF.
_FONTS = (
    *(FONT, "Liberation Sans", "DejaVu Sans"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),  # Windows
    *("Arial Unicode MS", "PingFang SC", "Hiragino Sans GB", "Hiragino Sans", "Apple SD Gothic Neo"),  # macOS
    *("WenQuanYi Micro Hei", "Droid Sans Fallback", "Noto Sans CJK SC", "Noto Sans CJK JP"),  # Linux
    *("Noto Sans Devanagari", "Noto Sans Thai"),
)
# It would complain of each fallback that has no bold form.
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
# matplotlib's settings and fonts are shared by all threads.
_DRAWING = threading.Lock()


def save_figure(figure: Figure, path: Path | str, dpi: int = 300) -> None:
    """The file's extension picks the format."""
    format = FORMATS.get(Path(path).suffix.lower())
    if format is None:
        raise Refusal(f"“{Path(path).name}” is not an image name; end it with .png, .tiff, .svg or .pdf.")
    with written_whole(path) as stream:
        stream.write(figure_as(figure, format, dpi))


def figure_as(figure: Figure, format: str, dpi: int = 300, *, titled: bool = True) -> bytes:
    """`titled` is off where a document prints the title in the caption."""
    stream = io.BytesIO()
    _render(figure, stream, format, dpi, titled)
    return stream.getvalue()


def _render(figure: Figure, stream: BinaryIO, format: str, dpi: int, titled: bool) -> None:
    with _DRAWING, style.context(["default", _style()]):
        page = lay_out(figure, titled)
        if format in _COMPRESSION:
            # savefig would draw the page twice, and keep an alpha channel, which journals refuse.
            page.set_dpi(dpi)
            pixels, size = FigureCanvasAgg(page).print_to_buffer()
            image = Image.frombuffer("RGBA", size, pixels).convert("RGB")
            image.save(stream, format, dpi=(dpi, dpi), **_COMPRESSION[format])
        else:
            page.savefig(stream, format=format, dpi=dpi)


def png_inches(png: bytes) -> tuple[float, float]:
    image = Image.open(io.BytesIO(png))
    dpi = image.info["dpi"][0]
    return image.width / dpi, image.height / dpi


@cache
def _style() -> dict[str, Any]:
    installed = set(font_manager.get_font_names())
    ink = hex_colour("ink")
    return {
        "font.family": [name for name in _FONTS if name in installed],
        "text.parse_math": False,
        "text.color": ink,
        "axes.labelcolor": ink,
        "axes.edgecolor": ink,
        "xtick.color": ink,
        "ytick.color": ink,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
        "axes.xmargin": 0.03,
        # Text stays text, which a publisher can edit.
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
    }
