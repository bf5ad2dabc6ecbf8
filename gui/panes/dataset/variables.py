"""The list of columns, and the role of those that are selected."""

from typing import get_args

from engine.cohort.design import Role
from engine.report.variables import ROLES
from gui.panes.pane import Shell
from gui.widgets.choices import Picker
from gui.widgets.table_view import TableView
from gui.widgets.text import tooltip

SUGGESTED = "As suggested"


class VariableList(TableView):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell.links)
        self._study = shell.study
        self.role = Picker("Role of the selected variables", characters=20)
        self.role.offer([*((role, ROLES[role][0]) for role in get_args(Role)), (None, SUGGESTED)])
        self.role.setToolTip(tooltip("\n".join(": ".join(ROLES[role]) for role in get_args(Role))))
        self.role.picked.connect(self._set_role)
        self.add_control(self.role)
        self.grid.selectionModel().selectionChanged.connect(self._show_role)
        self.model.modelReset.connect(self._show_role)

    def _selected_roles(self) -> dict[str, str]:
        """Of the selected columns whose role is set here; the outcome's is not."""
        preview = self._study.preview
        names = {self.model.marker_at(position) for position in self.selected_positions()}
        roles = preview.roles if preview and names else ()
        return {each.name: each.role for each in roles if each.name in names and each.role in get_args(Role)}

    def _show_role(self) -> None:
        selected = self._selected_roles()
        self.role.setEnabled(bool(selected))
        self.role.setPlaceholderText("Set the role…" if selected else "Select rows to set a role")
        shared = set(selected.values())
        self.role.show_value(shared.pop() if len(shared) == 1 else "")

    def _set_role(self, role: Role | None) -> None:
        roles = self._study.recipe.design.roles | dict.fromkeys(self._selected_roles(), role)
        self._study.change_design(roles={name: each for name, each in roles.items() if each is not None})
