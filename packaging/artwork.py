"""The icon in each system's format, all drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

WINDOWS_SIZES = (256, 64, 48, 40, 32, 24, 20, 16)


def draw_all(svg: Path, folder: Path) -> None:
    largest, *smaller = (_drawn(svg, size) for size in WINDOWS_SIZES)
    largest.save(folder / "lariat.ico", sizes=[(size, size) for size in WINDOWS_SIZES], append_images=smaller)
    # Apple's grid leaves a tenth of the square empty on each side, and the drawing has some of that already.
    _drawn(svg, 1024, margin=0.07).save(folder / "lariat.icns")
    side, icon = Image.new("RGB", (328, 628), "#e0eef8"), _drawn(svg, 200)
    side.paste(icon, (64, 72), icon)
    side.save(folder / "side.bmp")


def _drawn(svg: Path, size: int, margin: float = 0) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(0)
    inset = size * margin
    with QPainter(image) as painter:
        QSvgRenderer(str(svg)).render(painter, QRectF(inset, inset, size - 2 * inset, size - 2 * inset))
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))
