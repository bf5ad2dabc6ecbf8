"""One method in the list: its tick box and advice and, once ticked, its citation and options."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from engine.methods.choice import MethodChoice
from engine.methods.method import Method
from engine.methods.papers import PAPERS
from engine.runtime.options import Value
from gui.look.theme import GAP, MARGIN, TIGHT
from gui.widgets.fold import Fold
from gui.widgets.layout import button, column, frame, row
from gui.widgets.notice import Notice
from gui.widgets.option_form import OptionForm
from gui.widgets.swatch import Swatch
from gui.widgets.text import label, tooltip, without_shortcut

PRIMARY_ADVICE = "The primary method gives the model that is summarised. Name it before you see the results."
PAPER = "as_published"


class MethodCard(QFrame):
    ticked = Signal(str, bool)
    made_primary = Signal(str)
    changed = Signal(object)

    def __init__(self, method: Method, *needs: QWidget) -> None:
        """`needs` are controls for what the method cannot run without."""
        super().__init__()
        self.setProperty("kind", "row")
        self._method = method
        self._choice = MethodChoice(method.id)
        self.tick = QCheckBox(without_shortcut(method.name))
        self.tick.setProperty("kind", "strong")
        self.tick.setAccessibleDescription(method.advice)
        self.tick.setToolTip(tooltip(method.citation))
        self.tick.clicked.connect(lambda: self.ticked.emit(method.id, self.tick.isChecked()))
        self._primary = label("Primary", "badge")
        self.make_primary = button("Make primary", lambda: self.made_primary.emit(method.id), "link")
        self.make_primary.setAccessibleName(f"Make {method.name} the primary method")
        for widget in (self._primary, self.make_primary):
            widget.setToolTip(tooltip(PRIMARY_ADVICE))
        self.obstacle, self.published = Notice("problem"), Notice("caution")
        self.form: OptionForm | None = None
        self.fold = Fold("Options", self._make_form)
        citation = label(method.citation, "small", wrap=True, selectable=True)
        folds = [self.fold] if method.options else []
        self._details = frame(column(citation, self.obstacle, self.published, *needs, *folds, gap=TIGHT))
        heading = row(self.tick, Swatch(method.colour), None, self._primary, self.make_primary)
        heading.addStrut(self.fontMetrics().height() + GAP)
        self._body = column(label(method.advice, wrap=True), gap=TIGHT, margins=(MARGIN, 0, 0, 0))
        self.setLayout(column(heading, self._body, gap=0, margins=(0, TIGHT, 0, GAP)))

    def show_choice(self, choice: MethodChoice | None, *, is_primary: bool) -> None:
        self._choice = choice or MethodChoice(self._method.id)
        self.tick.setChecked(choice is not None)
        self._primary.setVisible(is_primary)
        self.make_primary.setVisible(choice is not None and not is_primary)
        if choice is not None and self._details.parent() is None:
            # Not before: matching the style sheet to every method's details would slow the start.
            self._body.addWidget(self._details)
        self._details.setVisible(choice is not None)
        values = self._method.with_defaults(self._choice.options)
        changes = sum(values[option.name] != option.default for option in self._method.options)
        self.fold.toggle.setText(f"Options ({changes} changed)" if changes else "Options")
        paper = PAPERS.get(str(values.get(PAPER)))
        self.published.say(
            f"Runs as published by {paper.short}; use this only to reproduce it." if paper else ""
        )
        if self.form is not None:
            self.form.show_values(values)

    def _make_form(self) -> QFrame:
        self.form = OptionForm(self._method.options)
        self.form.show_values(self._method.with_defaults(self._choice.options))
        self.form.changed.connect(self._change_option)
        return frame(column(self.form, margins=12), "card")

    def _change_option(self, name: str, value: Value) -> None:
        """Only what differs from the paper being followed, or else from the defaults, is kept."""
        values = self._choice.options | {name: value}
        usual = self._method.with_defaults({PAPER: values.get(PAPER)}) | {PAPER: None}
        changes = {key: each for key, each in values.items() if each != usual[key]}
        self.changed.emit(MethodChoice(self._method.id, changes))
