"""Some of a column's values: ticked levels, or a range."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from engine.cohort.design import Group
from engine.cohort.offer import OutcomeOffer
from engine.errors import Refusal
from gui.widgets.form import form
from gui.widgets.layout import column, frame
from gui.widgets.number_edit import NumberEdit

_LEVEL = Qt.ItemDataRole.UserRole
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
MOST_LEVELS_IN_VIEW = 7


class GroupEditor(QWidget):
    level_ticked = Signal(str)

    def __init__(self, name: str, complain: Callable[[str], None]) -> None:
        super().__init__()
        self._name = name
        self.levels = QListWidget()
        self.levels.setAccessibleName(f"{name}: levels")
        self.levels.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.levels.setProperty("kind", "ticks")
        self.levels.itemChanged.connect(self._report)
        self.low = NumberEdit("From", "the lowest", complain)
        self.high = NumberEdit("To under", "no upper end", complain)
        ends = (self.low, "This value is in the range."), (self.high, "This value is not in the range.")
        self._range = frame(form(*ends))
        for end in (self.low, self.high):
            end.setAccessibleName(f"{name}: {end.accessibleName().lower()}")
        self.setLayout(column(self.levels, self._range))

    def show_group(self, offer: OutcomeOffer, group: str | Group | None) -> None:
        group = Group(levels=(group,)) if isinstance(group, str) else group or Group()
        is_range = not offer.levels or group.low is not None or group.high is not None
        self.levels.clear()
        height = self.fontMetrics().height() + 6
        for level, count in () if is_range else offer.levels:
            item = QListWidgetItem(f"{level} ({count:,})")
            item.setData(_LEVEL, level)
            item.setSizeHint(QSize(0, height))
            item.setCheckState(_TICKED if level in group.levels else _UNTICKED)
            self.levels.addItem(item)
        self.levels.setFixedHeight(min(len(offer.levels), MOST_LEVELS_IN_VIEW) * height + 8)
        self.levels.setVisible(not is_range)
        self._range.setVisible(is_range)
        for end, value in ((self.low, group.low), (self.high, group.high)):
            end.setModified(False)
            end.show_value(value)

    def untick(self, level: str) -> None:
        for item in self._items():
            if item.data(_LEVEL) == level:
                item.setCheckState(_UNTICKED)

    def group(self, label: str = "") -> Group:
        if self.levels.count():
            levels = tuple(item.data(_LEVEL) for item in self._items() if item.checkState() == _TICKED)
            if not levels:
                raise Refusal(f"Tick at least one level for “{self._name}”.")
            return Group(levels=levels, label=label)
        low, high = self.low.value(), self.high.value()
        if low is None and high is None:
            raise Refusal(f"Type at least one end of the range for “{self._name}”.")
        if low is not None and high is not None and low >= high:
            raise Refusal(f"The range for “{self._name}” is empty; raise its upper end.")
        return Group(low=low, high=high, label=label)

    def _items(self) -> Collection[QListWidgetItem]:
        return [self.levels.item(position) for position in range(self.levels.count())]

    def _report(self, item: QListWidgetItem) -> None:
        if item.checkState() == _TICKED:
            self.level_ticked.emit(item.data(_LEVEL))
