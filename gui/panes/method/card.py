"""One method in the list: its tick box, advice, citation and options."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame

from engine.methods.choice import MethodChoice
from engine.methods.method import Method
from engine.options import Value
from gui.theme import GAP, MARGIN, TIGHT
from gui.widgets.fold import Fold
from gui.widgets.layout import button, column, frame, row
from gui.widgets.option_form import OptionForm
from gui.widgets.swatch import Swatch
from gui.widgets.text import label, tooltip, without_shortcut

PRIMARY_ADVICE = "The primary method gives the model that is summarised. Name it before you see the results."


class MethodCard(QFrame):
    ticked = Signal(str, bool)
    made_primary = Signal(str)
    changed = Signal(object)

    def __init__(self, method: Method) -> None:
        super().__init__()
        self.setProperty("kind", "row")
        self._method = method
        self._choice = MethodChoice(method.id)
        self.tick = QCheckBox(without_shortcut(method.name))
        self.tick.setProperty("kind", "strong")
        self.tick.setAccessibleDescription(method.advice)
        self.tick.clicked.connect(lambda: self.ticked.emit(method.id, self.tick.isChecked()))
        self._primary = label("Primary", "badge")
        self.make_primary = button("Make primary", lambda: self.made_primary.emit(method.id), "link")
        self.make_primary.setAccessibleName(f"Make {method.name} the primary method")
        for widget in (self._primary, self.make_primary):
            widget.setToolTip(tooltip(PRIMARY_ADVICE))
        self.form: OptionForm | None = None
        self.fold = Fold("Advanced options", self._make_form)
        heading = row(self.tick, Swatch(method.colour), None, self._primary, self.make_primary)
        heading.addStrut(self.fontMetrics().height() + GAP)
        texts = label(method.advice, wrap=True), label(method.citation, "small", wrap=True)
        details = column(*texts, self.fold, gap=TIGHT, margins=(MARGIN, 0, 0, 0))
        self.setLayout(column(heading, details, gap=0, margins=(0, GAP, 0, 12)))

    def show_choice(self, choice: MethodChoice | None, *, is_primary: bool) -> None:
        self._choice = choice or MethodChoice(self._method.id)
        self.tick.setChecked(choice is not None)
        self._primary.setVisible(is_primary)
        self.make_primary.setVisible(choice is not None and not is_primary)
        self.fold.setVisible(choice is not None and bool(self._method.options))
        changes = len(self._choice.options)
        self.fold.toggle.setText("Advanced options" + (f" ({changes} changed)" if changes else ""))
        if self.form is not None:
            self.form.show_values(self._choice.options)

    def _make_form(self) -> QFrame:
        self.form = OptionForm(self._method.options)
        self.form.show_values(self._choice.options)
        self.form.changed.connect(self._change_option)
        return frame(column(self.form, margins=12), "card")

    def _change_option(self, name: str, value: Value) -> None:
        defaults = {option.name: option.default for option in self._method.options}
        values = self._choice.options | {name: value}
        changes = {key: each for key, each in values.items() if key not in defaults or each != defaults[key]}
        self.changed.emit(MethodChoice(self._method.id, changes))
