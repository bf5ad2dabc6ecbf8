"""Figures, tables and forms on their own, driven by clicks and keys."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from engine.report.blocks.figure import Axis, Band, Bars, Cells, Diagram, Figure, Guide, Label, Line, Points
from engine.report.blocks.palette import SEQUENTIAL, hex_colour
from engine.report.blocks.section import Paragraph, Section
from engine.report.blocks.table import Field, Table
from engine.runtime.options import Option
from gui.app import application
from gui.look.theme import apply_theme
from gui.panes.section_view import SectionView
from gui.plots.figure_view import FigureView
from gui.plots.layers import distinct
from gui.plots.scale import AxisScale, fit_scales
from gui.widgets.choices import Segments
from gui.widgets.links import Links
from gui.widgets.option_form import OptionForm
from gui.widgets.table_view import TableView

LEFT = Qt.MouseButton.LeftButton
X = np.array([0.01, 0.1, 1.0])
ONES = np.ones(3)
TABLE = Table(
    "Markers",
    (Field("Marker", ["tau", "<b>x</b>", "IL-6", "年龄"]), Field("Ratio", [10.0, None, 9.0, 0.5], "number")),
    markers=("tau", "<b>x</b>", "IL-6", "年龄"),
)


@pytest.fixture
def show(qtbot):
    application()
    apply_theme("light")

    def show(widget):
        qtbot.addWidget(widget)
        widget.resize(640, 420)
        with qtbot.waitActive(widget):
            widget.show()
            widget.activateWindow()
        return widget

    return show


def figure(*layers, x=Axis("λ", log=True, reversed=True), y=Axis("y", limits=(0, 4))):  # noqa: B008
    return Figure("key", "Title", x, y, layers)


def pixel(canvas, x, y):
    axes = canvas.axes
    return QPoint(round(float(axes.pixel_x(axes.x.place(x)))), round(float(axes.pixel_y(axes.y.place(y)))))


def colour_at(canvas, x, y):
    """The darkest of three pixels, as a smoothed line is spread over them."""
    image, middle = canvas.grab().toImage(), pixel(canvas, x, y)
    return min((image.pixelColor(middle + QPoint(0, down)) for down in (-1, 0, 1)), key=QColor.lightness)


def is_near(colour, name):
    return np.abs(np.subtract(colour.getRgb(), QColor(name).getRgb())).max() < 70


def column_of(view, column=0):
    return [view.model.index(row, column).data() for row in range(view.model.rowCount())]


@pytest.mark.parametrize(
    "layer",
    [
        Line(X, ONES * 3, "contrast"),
        Points(X, ONES * 3, "contrast"),
        Bars(np.array([3.0]), np.array([0.5]), horizontal=True, colour="contrast"),
        Guide(3, vertical=False, colour="contrast", dashed=False, draggable=True),
    ],
)
def test_a_layer_is_drawn_where_the_axes_say(show, layer):
    view = show(FigureView(Links()))
    view.set_figure(figure(layer, x=Axis("λ", log=True, reversed=True, limits=(0.001, 2))))
    assert is_near(colour_at(view.canvas, 0.1, 3), hex_colour("contrast"))
    assert colour_at(view.canvas, 0.1, 1) == QColor("white")


def test_a_band_and_a_heat_map_are_drawn_in_place(show):
    view = show(FigureView(Links()))
    view.set_figure(figure(Band(X, ONES, ONES * 2)))
    assert colour_at(view.canvas, 0.1, 1.5) != colour_at(view.canvas, 0.1, 3) == QColor("white")
    cells = Cells(np.array([[1.0, np.nan, 0], [0, 0, 0]]), 0, 1, "Share")
    view.set_figure(
        figure(cells, x=Axis("", names=("a", "b", "c")), y=Axis("", reversed=True, names=("p", "q")))
    )
    assert is_near(colour_at(view.canvas, 0, 0), SEQUENTIAL[-1])
    assert colour_at(view.canvas, 1, 0) == QColor("white")
    assert is_near(colour_at(view.canvas, 0, 1), SEQUENTIAL[0])


def test_an_update_leaves_nothing_of_the_figure_before(show):
    view = show(FigureView(Links()))
    view.set_figure(figure(Line(X, ONES), Line(X, ONES * 3)))
    view.set_figure(figure(Line(X, ONES)))
    assert colour_at(view.canvas, 0.1, 3) == QColor("white")


def test_layers_with_no_drawable_numbers_draw_nothing(show):
    view, none, unknown = show(FigureView(Links())), np.array([]), np.full(3, np.nan)
    for x, y in ((none, none), (X, unknown), (ONES * 0, ONES * np.inf)):
        view.set_figure(figure(Line(x, y), Band(x, y, y), Points(x, y), Bars(x, y), y=Axis("y")))
        assert view.canvas.grab().toImage().pixelColor(view.canvas.rect().center()) == QColor("white")


def test_hovering_names_a_marker_and_clicking_selects_it_everywhere(show, qtbot):
    links = Links()
    view = show(SectionView(links, compact=True))
    view.set_section(
        Section("", (figure(Line(X, ONES, marker="tau"), Line(X, ONES * 3, marker="IL-6")), TABLE))
    )
    canvas, table = view.views[0].canvas, view.views[1]
    qtbot.waitUntil(lambda: canvas.isVisible() and table.y() > canvas.height())
    QTest.mouseMove(view.windowHandle(), canvas.mapTo(view, pixel(canvas, 0.07, 3)))
    qtbot.waitUntil(lambda: canvas.readout is not None)
    assert canvas.readout.lines == ("IL-6", "y: 3", "λ: 0.100")
    qtbot.mouseClick(canvas.viewport(), LEFT, pos=pixel(canvas, 0.07, 3))
    assert table.selected_positions() == [2]
    assert not is_near(colour_at(canvas, 0.5, 1), hex_colour("accent"))
    qtbot.mouseClick(table.grid.viewport(), LEFT, pos=table.grid.visualRect(table.model.index(0, 0)).center())
    assert links.marker == "tau"
    assert is_near(colour_at(canvas, 0.5, 1), hex_colour("accent"))


def test_log_ticks_are_round_numbers():
    assert [text for _, text in AxisScale(Axis("", log=True), -3.2, -0.6).ticks(6)] == [
        "0.001",
        "0.003",
        "0.01",
        "0.03",
        "0.1",
    ]
    assert [text for _, text in AxisScale(Axis("", log=True), -9, -7).ticks(3)] == ["10⁻⁹", "10⁻⁸", "10⁻⁷"]


@given(st.floats(-9, 9), st.floats(0.001, 12), st.booleans(), st.integers(1, 20))
def test_every_axis_has_at_least_two_distinct_ticks(start, decades, log, most):
    values = 10.0 ** np.array([start, start + decades])
    scale, _ = fit_scales(figure(Line(values, values), x=Axis("", log=log)))
    texts = [text for _, text in scale.ticks(most)]
    assert len(set(texts)) == len(texts) >= 2


def test_a_table_sorts_numbers_as_numbers_with_empty_cells_last(show, qtbot):
    view = show(TableView(Links()))
    view.set_table(TABLE)
    header = view.grid.horizontalHeader()
    ratio = QPoint(header.sectionViewportPosition(1) + 40, 10)
    qtbot.mouseClick(header.viewport(), LEFT, pos=ratio)
    assert column_of(view) == ["年龄", "IL-6", "tau", "<b>x</b>"]
    qtbot.mouseClick(header.viewport(), LEFT, pos=ratio)
    view.set_table(TABLE)
    assert column_of(view) == ["tau", "IL-6", "年龄", "<b>x</b>"]


def test_text_is_sorted_whatever_its_case_with_empty_cells_last(show):
    view = show(TableView(Links()))
    view.set_table(Table("Notes", (Field("Note", ["b", None, "C", "", "a"]),)))
    view.grid.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    assert column_of(view) == ["a", "b", "C", "", ""]
    view.grid.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert column_of(view) == ["C", "b", "a", "", ""]


def test_a_long_table_is_filtered_and_copied_as_it_is_shown(show, qtbot):
    links, rows = Links(), 100_000
    view = show(TableView(links))
    names = [f"Gene {number}" for number in range(rows)]
    view.set_table(Table("Genes", (Field("Gene", names), Field("Rank", np.arange(rows), "count"))))
    qtbot.keyClicks(view.filter, "gene 9999")
    assert column_of(view, 1) == ["9,999", *(f"99,99{digit}" for digit in range(10))]
    qtbot.mouseClick(view.grid.viewport(), LEFT, pos=view.grid.visualRect(view.model.index(2, 0)).center())
    with qtbot.waitSignal(links.copy_table) as copied:
        qtbot.keyClick(view.grid, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert [list(field.cells) for field in copied.args[0].fields] == [["Gene 99991"], [99991]]


def test_a_table_between_paragraphs_has_room_for_its_rows_and_footnote(show, qtbot):
    view, long = show(SectionView(Links())), Paragraph("word " * 600)
    view.set_section(Section("", (long, dataclasses.replace(TABLE, footnote="A footnote."), long)))
    table = view.views[1]
    qtbot.waitUntil(lambda: table.y() > 0 and table.height() > table.grid.geometry().bottom() + 10)
    last_row = table.grid.visualRect(table.model.index(3, 0))
    assert table.grid.viewport().rect().contains(last_row.bottomLeft())


def test_users_text_is_never_read_as_markup(show):
    text = "<b>x</b> & TNF-α"
    view = show(SectionView(Links()))
    plot = Figure("key", text, Axis(text), Axis(text), (Line(X, ONES, label=text),), text)
    table = Table(text, (Field(text, [text], advice=text),), text)
    view.set_section(Section(text, (Paragraph(text, text), Paragraph(text, caution=True), plot, table)))
    labels = [each for each in view.findChildren(QLabel) if each.text() == text]
    assert len(labels) >= 7
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in labels)
    tip = QTextDocument()
    tip.setHtml(view.views[3].model.headerData(0, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole))
    assert tip.toPlainText() == text


def test_a_form_reports_each_kind_of_option(show, qtbot):
    options = (
        Option("refit", "Refit", "", False),
        Option("rule", "Rule", "", "min", choices=(("min", "Minimum"), ("1se", "1-SE"))),
        Option("samples", "Samples", "", 100, low=10, high=1000, whole=True),
        Option("alpha", "Mix", "", None, automatic="Tuned"),
    )
    form, values = show(OptionForm(options)), {}
    form.changed.connect(lambda name, value: (values.update({name: value}), form.show_values(values)))
    form.show_values(values)
    qtbot.keyClick(form.fields["refit"], Qt.Key.Key_Space)
    qtbot.keyClick(form.fields["rule"], Qt.Key.Key_Down)
    form.fields["samples"].box.selectAll()
    qtbot.keyClicks(form.fields["samples"].box, "250")
    qtbot.keyClick(form.fields["alpha"].automatic, Qt.Key.Key_Space)
    form.fields["alpha"].box.selectAll()
    qtbot.keyClicks(form.fields["alpha"].box, "0.05")
    assert values == {"refit": True, "rule": "1se", "samples": 250, "alpha": 0.05}


def ink_in(canvas, centre, reach):
    image = canvas.grab().toImage()
    around = (centre + QPoint(x, y) for x in range(-reach, reach) for y in range(-reach, reach))
    return sum(image.pixelColor(point).lightness() < 200 for point in around)


def test_a_diagram_has_its_labels_and_no_axes(show):
    view = show(FigureView(Links()))
    labels = (Label(1, 1, "MMMM", "left"), Label(3, 1, "MMMM", "boxed"))
    layers = (Line(np.array([1.0, 2.0]), np.ones(2), "ink", marker="tau"),)
    view.set_figure(
        Diagram("key", "", Axis("", limits=(0, 4)), Axis("", limits=(0, 4)), layers, labels=labels)
    )
    canvas = view.canvas
    assert ink_in(canvas, pixel(canvas, 1, 1) - QPoint(20, 0), 8) and ink_in(canvas, pixel(canvas, 3, 1), 8)
    assert not ink_in(canvas, pixel(canvas, 0, 3), 8) and not ink_in(canvas, pixel(canvas, 2, 0.1), 8)


def test_a_label_in_a_diagram_is_painted_as_typed(show):
    """Read as markup, both would be one letter."""
    view, inks = show(FigureView(Links())), []
    for text in ("x", "<i>x</i>"):
        layers, axis = (Line(X, ONES),), Axis("", limits=(0, 4))
        view.set_figure(Diagram("key", "", axis, axis, layers, labels=(Label(2, 3, text),)))
        inks.append(ink_in(view.canvas, pixel(view.canvas, 2, 3), 40))
    assert inks[1] > 3 * inks[0] > 0


def test_headers_go_on_two_lines_before_a_table_scrolls(show, qtbot):
    view = show(TableView(Links()))
    headers = [f"Observed in the group {name}" for name in "ABCD"]
    view.set_table(Table("Counts", tuple(Field(header, [1], "count") for header in headers)))
    qtbot.waitUntil(lambda: view.grid.horizontalScrollBar().maximum() == 0)
    assert any("\n" in view.model.headerData(index, Qt.Orientation.Horizontal) for index in range(4))
    assert [field.header for field in view.model.excerpt().fields] == headers


def test_a_crowd_of_points_is_thinned_and_keeps_its_outlier():
    across, up = np.random.default_rng(0).normal(0.5, 0.05, (2, 100_000))
    across[[7, 8]] = 0.99, np.nan
    drawn = distinct(across, up)
    assert len(drawn) < 5000 and 7 in drawn and 8 not in drawn


def test_a_wide_table_keeps_its_first_column_in_view(show):
    names = [f"marker {row:02}" for row in range(60)]
    view = TableView(Links())
    view.set_table(
        Table("Wide", (Field("Marker", names), *[Field("Method", np.arange(60.0), "number")] * 14))
    )
    show(view)
    grid = view.grid
    grid.verticalScrollBar().setValue(20)
    grid.horizontalScrollBar().setValue(grid.horizontalScrollBar().maximum())
    pinned, place = grid.pinned, QPoint(20, 30)
    assert pinned.isVisible() and pinned.viewport().y() == grid.viewport().y()
    assert pinned.indexAt(place).data() == names[grid.indexAt(place).row()] == "marker 21"

    QTest.mouseClick(pinned.viewport(), LEFT, pos=place)
    assert view.selected_positions() == [21]
    for _ in range(2):
        QTest.mouseClick(pinned.horizontalHeader().viewport(), LEFT, pos=QPoint(20, 10))
    assert view.model.text(0, 0) == "marker 59"
    grid.horizontalScrollBar().setValue(0)
    assert not pinned.isVisible()


def test_a_short_tables_names_go_on_two_lines_before_it_scrolls(show, qtbot):
    names = ["N-terminal pro-B-type natriuretic peptide (ng/L), median [IQR]", "Age, mean (SD)"]
    groups = [
        Field(f"{name} (n\xa0=\xa0400)", ["1,145 [792, 1,735]"] * 2)
        for name in ("All", "Censored at the end")
    ]
    view = show(TableView(Links()))
    view.setFixedWidth(view.fontMetrics().horizontalAdvance(names[0]) + 250)
    view.set_table(Table("People", (Field("Characteristic", names), *groups)))
    qtbot.waitUntil(lambda: view.grid.horizontalScrollBar().maximum() == 0)
    assert view.grid.wordWrap() and view.grid.rowHeight(0) >= 2 * view.fontMetrics().height()
    assert view.model.headerData(2, Qt.Orientation.Horizontal).startswith("Censored at the end\n(n")


def test_segments_wrap_rather_than_cut_their_labels(show, qtbot):
    segments = show(Segments(*((f"{place}", f"Proportional hazards {place}", "") for place in range(6))))
    for room, lines in ((segments.sizeHint().width() // 2 + 10, 2), (5000, 1)):
        segments.wrap(room)
        buttons = segments.buttons.values()
        qtbot.waitUntil(lambda: len({each.y() for each in buttons}) == lines)  # noqa: B023
        assert segments.minimumSizeHint().width() <= room and all(each.isVisible() for each in buttons)
