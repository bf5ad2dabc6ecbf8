"""Controls with their labels and advice."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QPushButton, QWidget

from gui.look.theme import TIGHT
from gui.widgets.layout import Act, button, column, frame
from gui.widgets.text import label, tooltip, without_shortcut


def form(*entries: tuple[QWidget, str]) -> QFormLayout:
    """Each control, whose accessible name is its label on the left, with when to change it."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(12)
    layout.setVerticalSpacing(TIGHT)
    layout.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for control, advice in entries:
        title = label(control.accessibleName())
        for widget in (title, control):
            widget.setToolTip(tooltip(advice))
        # Or the form sets the label a little above the text beside it.
        title.setMinimumHeight(min(control.sizeHint().height(), 2 * title.fontMetrics().height()))
        layout.addRow(title, control)
    return layout


def titled(control: QWidget, advice: str) -> QWidget:
    """The label above."""
    control.setToolTip(tooltip(advice))
    return frame(column(label(control.accessibleName(), "strong"), control, gap=TIGHT))


def named_button(text: str, on_click: Act, kind: str = "", characters: int = 36) -> QPushButton:
    """For text from the user's file, which may be of any length."""
    widget = button("", on_click, kind)
    metrics = widget.fontMetrics()
    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, characters * metrics.horizontalAdvance("0"))
    widget.setText(without_shortcut(shown))
    widget.setAccessibleName(text)
    widget.setToolTip(tooltip(text if shown != text else ""))
    return widget
