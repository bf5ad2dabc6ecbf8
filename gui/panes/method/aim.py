"""What the researcher wants to know, and the few choices that go with that."""

from dataclasses import replace as replace_option

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from engine.methods.best_panel import BEST_PANEL, BUDGET, SIZE
from engine.methods.catalogue import AIMS, TEST, MethodSet, aim_of
from engine.methods.choice import MethodChoice
from engine.recipe import VALIDATION_OPTIONS, Validation
from engine.runtime.options import Option, Value
from gui.look.theme import GAP, MARGIN, TIGHT
from gui.panes.method.settings import card
from gui.state.study import Study
from gui.widgets.column_list import ColumnList
from gui.widgets.layout import column, grid
from gui.widgets.option_form import OptionForm
from gui.widgets.text import label, tooltip

SPECIFICITY = replace_option(
    next(option for option in VALIDATION_OPTIONS if option.name == "specificity"),
    label="At a specificity of",
    advice="Sets the threshold for a positive result, for the model and its comparators alike.",
    default=None,
    automatic="Not fixed",
    start=0.95,
)
CURVES = Option(
    "curves",
    "Allow curved effects",
    "Lets each marker's slope change at its median, as where both low and high values are bad. It needs more subjects.",
    False,
)
# Each list's label and prompt, and its advice.
LISTS = {
    "only": (
        "Markers in the model",
        "All of them, unless you add some…",
        "Name them before you look at any result.",
    ),
    "adjusted": (
        "Always include",
        "Add a covariate, such as age…",
        "These are in every model, so the markers must add to them.",
    ),
    "comparators": (
        "Compare with",
        "Add a marker or score…",
        "What is used today. The model is set against each alone.",
    ),
    "costs": ("Costs", "Give a marker a cost…", "In any one unit. A marker that is not listed costs 1."),
}


class AimForm(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study, group, parts = study, QButtonGroup(self), column(gap=0)
        self.buttons = {aim.name: QRadioButton(aim.name) for aim in AIMS}
        for aim, choice in zip(AIMS, self.buttons.values(), strict=True):
            choice.setAccessibleDescription(aim.advice)
            choice.clicked.connect(lambda _=False, aim=aim: self._choose(aim))
            group.addButton(choice)
            parts.addWidget(choice)
            parts.addLayout(column(label(aim.advice, "small", wrap=True), margins=(MARGIN, 0, 0, GAP)))
        self.lists = {
            key: ColumnList(name, prompt, "Cost" if key == "costs" else "")
            for key, (name, prompt, _) in LISTS.items()
        }
        self._labels = {key: label(name) for key, (name, _, _) in LISTS.items()}
        cells = grid(1, down=GAP)
        for line, (key, each) in enumerate(self.lists.items()):
            each.changed.connect(lambda chosen, key=key: self._change_list(key, chosen))
            for side, widget in enumerate((self._labels[key], each)):
                widget.setToolTip(tooltip(LISTS[key][2]))
                cells.addWidget(widget, line, side, Qt.AlignmentFlag.AlignTop)
            # Level with the first of its columns, and not with the middle of them.
            self._labels[key].setMinimumHeight(each.add.sizeHint().height())
        self.options = OptionForm((SIZE, BUDGET, SPECIFICITY, CURVES))
        self.options.changed.connect(self._change_option)
        for each_grid in (cells, self.options.layout()):
            assert isinstance(each_grid, QGridLayout)
            each_grid.setColumnStretch(0, 2)
            each_grid.setColumnStretch(1, 3)
        self.setLayout(column(parts, card("The question", self.options, cells), gap=TIGHT))

    def refresh(self) -> None:
        recipe, dataset, preview = self._study.recipe, self._study.dataset, self._study.preview
        design, aim, validation = recipe.design, aim_of(recipe.methods), recipe.validation
        self.buttons[aim.name].setChecked(True)
        panel = next((choice for choice in recipe.methods if choice.id == BEST_PANEL.id), None)
        fixed = validation.specificity if validation.threshold == "specificity" else None
        self.options.show_values(
            {**(panel.options if panel else {}), "specificity": fixed, "curves": recipe.preprocessing.curves}
        )
        self.options.show_option(SIZE.name, panel is not None)
        self.options.show_option(
            BUDGET.name, panel is not None and (bool(design.costs) or BUDGET.name in panel.options)
        )
        self.options.show_option(
            SPECIFICITY.name,
            not (preview and preview.cohort) or "threshold" in preview.cohort.target.settings,
        )
        adjusted = [name for name, role in design.roles.items() if role == "always-included"]
        names = {"only": design.only, "adjusted": adjusted, "comparators": design.comparators}
        is_shown = {"only": aim is TEST or bool(design.only), "costs": panel is not None}
        for key, each in self.lists.items():
            if dataset is not None:
                each.show_columns(dataset, dict.fromkeys(names[key], 1.0) if key in names else design.costs)
            for widget in (self._labels[key], each):
                widget.setVisible(is_shown.get(key, True))

    def _choose(self, aim: MethodSet) -> None:
        recipe = self._study.recipe
        if aim is not aim_of(recipe.methods):
            # A search among only the markers of a specified model would be a trap.
            self._study.change(methods=aim.methods, design=replace(recipe.design, only=()))

    def _change_list(self, key: str, chosen: dict[str, float]) -> None:
        roles = self._study.recipe.design.roles
        if key == "adjusted":
            others = {name: role for name, role in roles.items() if role != "always-included"}
            self._study.change_design(roles=others | dict.fromkeys(chosen, "always-included"))
        else:
            self._study.change_design(**{key: chosen if key == "costs" else tuple(chosen)})
        self.refresh()

    def _change_option(self, name: str, value: Value) -> None:
        recipe = self._study.recipe
        if name == CURVES.name:
            self._study.change(preprocessing=replace(recipe.preprocessing, curves=value))
        elif name == SPECIFICITY.name:
            usual = Validation()
            rule = usual.threshold if value is None else "specificity"
            self._study.change(
                validation=replace(recipe.validation, threshold=rule, specificity=value or usual.specificity)
            )
        else:
            changed = (
                MethodChoice(each.id, each.options | {name: value}) if each.id == BEST_PANEL.id else each
                for each in recipe.methods
            )
            self._study.change(methods=tuple(changed))
