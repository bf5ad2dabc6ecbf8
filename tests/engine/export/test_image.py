import dataclasses
import io
import itertools
import warnings
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image

from engine.errors import Refusal
from engine.export.image import figure_as, save_figure
from engine.export.plot.labels import log_ticks
from engine.export.plot.page import lay_out
from engine.report.blocks.figure import Axis, Band, Bars, Cells, Figure, Guide, Line, Points
from engine.report.blocks.palette import SEQUENTIAL, hex_colour

pytestmark = pytest.mark.filterwarnings("ignore:Glyph", "error:constrained_layout")


def where(figure, colour):
    """The mean position of a colour, from the left and from the top, as fractions of the image."""
    pixels = np.asarray(Image.open(io.BytesIO(figure_as(figure, "png", 60))).convert("RGB")).astype(int)
    rows, columns = np.nonzero(np.abs(pixels - list(bytes.fromhex(colour[1:]))).max(axis=2) < 4)
    return columns.mean() / pixels.shape[1], rows.mean() / pixels.shape[0]


def test_each_format(bars, tmp_path):
    for name in ("a.png", "a.TIFF", "a.pdf"):
        save_figure(bars, tmp_path / name, dpi=400)
    with Image.open(tmp_path / "a.png") as png, Image.open(tmp_path / "a.TIFF") as tiff:
        assert png.size == tiff.size
        assert png.width == pytest.approx(160 / 25.4 * 400, abs=2)
        assert (tiff.mode, tiff.info["compression"], tiff.info["dpi"]) == ("RGB", "tiff_lzw", (400, 400))
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(Refusal, match=r"\.png"):
        save_figure(bars, tmp_path / "a.doc")


@pytest.mark.parametrize("kind", ["curves", "bars", "heat_map"])
def test_names_appear_as_typed(kind, names, request, tmp_path):
    figure = request.getfixturevalue(kind)
    save_figure(figure, tmp_path / "a.svg")
    texts = {text.text for text in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert {*names[:8], figure.title} <= texts


def test_chinese_is_drawn_with_a_system_font(bars):
    if not {"Microsoft YaHei", "Arial Unicode MS", "Droid Sans Fallback"} & {*font_manager.get_font_names()}:
        pytest.skip("no Chinese font is installed")
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        assert figure_as(bars, "png", 50)


def test_layers_land_where_the_description_says():
    unit, names = Axis("", limits=(0, 1)), Axis("", names=("a", "b"))
    bar = Figure("", "", unit, names, (Bars(np.array([1.0]), np.array([0.3]), horizontal=True),))
    assert where(bar, hex_colour("accent")) == pytest.approx((0.2, 0.2), abs=0.1)
    flipped = dataclasses.replace(bar, x=Axis("", limits=(0, 1), reversed=True))
    assert where(flipped, hex_colour("accent"))[0] > 0.7
    cells = Figure("", "", names, names, (Cells(np.array([[np.nan, 1], [np.nan, np.nan]]), 0, 1, ""),))
    across, down = where(cells, SEQUENTIAL[-1])
    assert across > 0.55
    assert down > 0.55


@pytest.mark.parametrize("count", [1, 12, 45, 400])
def test_long_names_neither_overlap_nor_leave_the_page(count):
    names = tuple(f"Pulmonary and activation-regulated chemokine, fraction {i}" for i in range(count))
    at = np.arange(float(count))
    lines = tuple(Line(at, at, label=name) for name in names[:30])
    page = lay_out(Figure("", "Title", Axis("x", names=names), Axis("y", names=names), lines), True)
    page.draw_without_rendering()
    axes = page.axes[0]
    boxes = [label.get_window_extent() for label in axes.get_yticklabels()]
    assert all(lower.y1 <= upper.y0 + 1 for lower, upper in itertools.pairwise(boxes))
    assert len({label.get_text() for label in axes.get_yticklabels()}) == len(boxes)
    assert page.legends[0].get_window_extent().y1 <= axes.get_tightbbox().y0 + 1
    assert page.get_tightbbox().x0 >= 0
    assert page.get_tightbbox().x1 <= page.get_figwidth()
    assert page.get_figheight() < 9


@pytest.mark.parametrize("values", [[], [np.nan], [1.0], [0.0, np.inf, 2.0]])
@pytest.mark.filterwarnings("ignore")
def test_degenerate_layers_are_drawn(values):
    x = np.array(values)
    layers = (Line(x, x), Band(x, x, x), Points(x, x), Bars(x, x), Guide(1.0))
    assert figure_as(Figure("", "", Axis("x", log=True), Axis("y"), layers), "png", 40).startswith(b"\x89PNG")


def test_log_ticks_are_round_and_few():
    assert log_ticks(0.4, 6)[1] == ["0.5", "1", "2", "5"]
    assert log_ticks(0.9, 1.3)[1] == ["0.9", "1", "1.1", "1.2", "1.3"]
    for low, ratio in itertools.product((1e-30, 3e-7, 0.02, 1.1, 7e5), (1.01, 2, 9, 11, 150, 1e5, 1e40)):
        ticks, labels = log_ticks(low, low * ratio)
        assert 3 <= len(set(labels)) == len(ticks) <= 8


def test_threads_draw_the_same_image(curves):
    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(lambda _: figure_as(curves, "png", 40), range(2)))) == 1
