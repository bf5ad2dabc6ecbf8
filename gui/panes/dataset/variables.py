"""The list of columns, the role of those that are selected, and a closer look at one."""

from typing import get_args

from engine.cohort.design import Role
from engine.report.data.variables import ROLES
from gui.look.theme import MARGIN
from gui.panes.dataset.inspector import Inspector
from gui.panes.pane import Shell
from gui.widgets.choices import Picker
from gui.widgets.layout import row
from gui.widgets.marker_table import MarkerTable
from gui.widgets.tabs import Page
from gui.widgets.text import tooltip

SUGGESTED = "As suggested"
SETTABLE: tuple[Role, ...] = get_args(Role)
HELD_BY_ONE_COLUMN = ("batch", "subject")


class VariableList(MarkerTable):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.links)
        self._study = shell.study
        self.role = Picker("Role of the selected variables", characters=17)
        self.role.offer([*((role, ROLES[role][0]) for role in SETTABLE), (None, SUGGESTED)])
        advice = [": ".join(ROLES[role]) for role in SETTABLE]
        self.role.setToolTip(tooltip("\n".join([*advice, f"{SUGGESTED}: Undoes your choice."])))
        self.role.picked.connect(self._set_role)
        self.add_control(self.role)
        self.selection_changed.connect(self._show_role)

    def _settable(self) -> dict[str, Role]:
        return self._study.preview.settable if self._study.preview else {}

    def _show_role(self) -> None:
        shared = set(map(self._settable().get, self.selected_markers())) - {None}
        self.role.setEnabled(bool(shared))
        self.role.setPlaceholderText("Set the role…" if shared else "Select to set a role")
        self.role.show_value(shared.pop() if len(shared) == 1 else "")

    def _set_role(self, role: Role | None) -> None:
        roles = self._study.recipe.design.roles
        selected = dict.fromkeys(filter(self._settable().__contains__, self.selected_markers()))
        if role is None:
            roles = {name: each for name, each in roles.items() if name not in selected}
        else:
            if role in HELD_BY_ONE_COLUMN:
                roles = {name: each for name, each in roles.items() if each != role}
            roles = roles | dict.fromkeys(selected, role)
        self._study.change_design(roles=roles)
        self._show_role()


class VariablesPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._selected = ""
        self.table = VariableList(shell)
        self.inspector = Inspector(shell)
        self.table.selection_changed.connect(self._inspect)
        self.setLayout(row(self.table, self.inspector, gap=MARGIN, grow=(2, 1)))

    def refresh(self) -> None:
        preview = self._study.preview
        # Until the first preview of a file arrives, the list still holds the last file's columns.
        self.table.setEnabled(preview is not None)
        if preview is not None and preview.variables is not None:
            self.table.set_table(preview.variables)
        self._inspect()

    def _inspect(self) -> None:
        """The first of the selected columns; or else the last that was selected, or the first marker."""
        dataset, preview = self._study.dataset, self._study.preview
        if dataset is None or preview is None or not preview.roles:
            return
        self._selected = next(iter(self.table.selected_markers()), self._selected)
        if self._selected in preview.roles:
            self.inspector.show_variable(self._selected)
            return
        numbers = (each.name for each in dataset.columns if each.kind == "numeric")
        markers = (name for name in numbers if preview.roles[name].role == "predictor")
        self.inspector.show_variable(next(markers, dataset.columns[0].name))
