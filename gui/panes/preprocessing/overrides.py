"""The decisions about the selected markers, each left to the rule or set by the user."""

from collections.abc import Sequence
from functools import partial
from itertools import filterfalse

from msgspec.structs import replace
from PySide6.QtWidgets import QWidget

from engine.preprocess.decisions import Decision, decision_for
from engine.preprocess.plan import AUTOMATIC, OVERRIDE_OPTIONS, Override
from engine.preprocess.preprocessor import Preprocessor
from engine.runtime.options import Option, Value
from engine.text.numbers import rounded
from engine.text.wording import counted
from gui.look.theme import TIGHT
from gui.state.study import Study
from gui.widgets.choices import Picker
from gui.widgets.form import form
from gui.widgets.layout import button, column, row
from gui.widgets.notice import Notice
from gui.widgets.number_edit import NumberEdit
from gui.widgets.text import OneLine

MIXED = "Various"
_FILL = next(option for option in OVERRIDE_OPTIONS if option.name == "fill")


class OverrideForm(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._names: Sequence[str] = ()
        self._amounts: Sequence[str] = ()
        """Those of the names that are not categories."""
        self.title = OneLine(kind="strong")
        self.reset = button("Reset", self._reset, "link")
        self.reset.setAccessibleName("Leave every decision about the selected markers to the rules")
        self.problem = Notice("problem")
        self.fields = {option.name: self._field(option) for option in OVERRIDE_OPTIONS}
        self.level = Picker(_FILL.label, characters=8)
        self.level.picked.connect(lambda level: self._override(self._names, fill=level))
        entries = [(self.fields[option.name], option.advice) for option in OVERRIDE_OPTIONS]
        self._form = form(*entries, (self.level, _FILL.advice))
        heading = row(self.title, self.reset, grow=self.title)
        heading.addStrut(self.reset.sizeHint().height())
        self.setLayout(column(heading, self._form, self.problem, None, gap=TIGHT))

    def show_markers(self, preprocessor: Preprocessor, names: Sequence[str]) -> None:
        if names != self._names:
            self.problem.say("")
        categories = {category.name for category in preprocessor.categories}
        self._names = names
        self._amounts = list(filterfalse(categories.__contains__, names)) if categories else names
        self.title.setText(names[0] if len(names) == 1 else f"{counted(len(names), 'marker')} selected")
        overrides = self._study.recipe.preprocessing.overrides
        of_all = _overrides_of(names, overrides)
        of_amounts = of_all if len(self._amounts) == len(names) else _overrides_of(self._amounts, overrides)
        self.reset.setVisible(of_all != {AUTOMATIC})
        decision = decision_for(preprocessor, names[0]) if len(names) == 1 else None
        # What the rule decides is known only from a preprocessor that has the same overrides.
        is_current = overrides.get(names[0]) == preprocessor.plan.overrides.get(names[0])
        done = decision.done if decision and is_current else AUTOMATIC
        for option in OVERRIDE_OPTIONS:
            field = self.fields[option.name]
            applying = of_all if option.name == "keep" else of_amounts
            chosen = {getattr(each, option.name) for each in applying}
            is_shown = bool(chosen - {None}) or _arises(option, decision, preprocessor)
            self._form.setRowVisible(field, bool(chosen) and is_shown)
            _show(field, option, chosen, getattr(done, option.name))
        has_levels = bool(decision and decision.levels and not self._amounts)
        self._form.setRowVisible(self.level, has_levels)
        if decision and has_levels:
            levels = tuple((level, level) for level in decision.levels)
            option = Option("fill", "", "", None, ((None, _FILL.automatic), *levels))
            _show(self.level, option, {each.fill for each in of_all}, done.fill)

    def _field(self, option: Option) -> Picker | NumberEdit:
        decide = partial(self._decide, option.name)
        if option.choices:
            picker = Picker(option.label, MIXED, 8)
            picker.picked.connect(decide)
            return picker
        edit = NumberEdit(option.label, option.automatic, self.problem.say)
        edit.entered.connect(decide)
        return edit

    def _decide(self, decision: str, choice: Value) -> None:
        self._override(self._names if decision == "keep" else self._amounts, **{decision: choice})

    def _override(self, names: Sequence[str], **decisions: Value) -> None:
        self._study.change(preprocessing=self._study.recipe.preprocessing.overriding(names, **decisions))

    def _reset(self) -> None:
        plan, names = self._study.recipe.preprocessing, set(self._names)
        others = {name: each for name, each in plan.overrides.items() if name not in names}
        self._study.change(preprocessing=replace(plan, overrides=others))


def _overrides_of(names: Sequence[str], overrides: dict[str, Override]) -> set[Override]:
    """With no loop in Python, since every marker may be selected."""
    return {each or AUTOMATIC for each in set(map(overrides.get, names if overrides else names[:1]))}


def _arises(option: Option, decision: Decision | None, preprocessor: Preprocessor) -> bool:
    """Whether the decision can make a difference; `decision` is None for several markers."""
    if option.name == "correct_batch":
        return preprocessor.combat is not None
    if option.name == "normalise":
        return preprocessor.dilution is not None
    if decision is None:
        return True
    shares = {
        "below_limit": decision.below_limit,
        "above_limit": decision.above_limit,
        "fill": decision.missing,
    }
    return shares.get(option.name, 1) > 0


def _show(field: Picker | NumberEdit, option: Option, chosen: set[Value], done: Value) -> None:
    """`chosen` has the selected markers' overrides, and `done` what is in force for a single one."""
    is_mixed, value = len(chosen) > 1, next(iter(chosen), None)
    by_rule = done if value is None else None
    if isinstance(field, Picker):
        labels = dict(option.choices)
        if by_rule is not None:
            labels[None] = f"{labels.get(by_rule, by_rule)} (automatic)"
        field.offer(list(labels.items()))
        field.show_value(MIXED if is_mixed else value)
    else:
        automatic = f"{rounded(by_rule)} (automatic)" if isinstance(by_rule, float) else option.automatic
        field.setPlaceholderText(MIXED if is_mixed else automatic)
        field.show_value(None if is_mixed or isinstance(value, str) else value)
