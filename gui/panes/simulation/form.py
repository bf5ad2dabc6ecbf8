"""Every setting of one study. It keeps what was typed, also while that does not yet make a study."""

from dataclasses import replace
from typing import Any

from msgspec.structs import asdict
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from engine.results import Results
from engine.runtime.options import Option
from engine.simulation.arms import ARMS, arms_for
from engine.simulation.designs.like_my_data import LikeMyData, planting_for
from engine.simulation.study import AS_PUBLISHED, REPLICATES, SEED, SIZES, SimulationStudy
from engine.tuning.settings import TUNING_OPTIONS, Tuning
from gui.look.theme import TIGHT
from gui.panes.simulation.fields import NumberListField, PlantedEffects
from gui.widgets.fold import Fold
from gui.widgets.layout import column, frame, row
from gui.widgets.option_form import OptionForm
from gui.widgets.swatch import Swatch
from gui.widgets.text import label, tooltip, without_shortcut


class StudyForm(QWidget):
    changed = Signal()

    def __init__(self, study: SimulationStudy, data: Results | None) -> None:
        super().__init__()
        self._study, design = study, study.design
        self._values, self._design, self._tuning = asdict(study), asdict(design), asdict(study.tuning)
        self.fields: dict[str, Any] = {}
        """Those made so far, by the setting's name."""
        self._lists: dict[str, NumberListField] = {}
        self.sizes = NumberListField(replace(SIZES, label=design.SIZE_LABEL), study.sizes)
        self.sizes.line.textEdited.connect(self.changed)
        page = column(
            self.sizes, self._options(self._values, REPLICATES, *([AS_PUBLISHED] if design.PAPER else []))
        )
        self.planted: PlantedEffects | None = None
        if isinstance(design, LikeMyData) and data is not None:
            markers, effect = [term.name for term in data.terms], planting_for(data.target).effect
            self.planted = PlantedEffects(markers, effect, design.effects)
            self.planted.changed.connect(self.changed)
            page.addWidget(self.planted)
        self.design_fold = Fold("Edit the design", self._design_fields)
        self.advanced_fold = Fold("Tuning and seed", self._advanced_fields)
        self.ticks: dict[str, QCheckBox] = {}
        for part in (self.design_fold, self._method_list(), self.advanced_fold):
            page.addWidget(part)
        self.design_fold.setVisible(bool(design.SETTINGS))
        self.setLayout(page)

    def study(self) -> SimulationStudy:
        """Raises a Refusal that names the setting at fault."""
        design = self._design | {name: field.numbers() for name, field in self._lists.items()}
        if self.planted is not None:
            design["effects"] = dict(self.planted.effects)
        changes = {
            "design": self._study.design.edited(design),
            "sizes": self.sizes.numbers(),
            "tuning": Tuning(**self._tuning),
        }
        study = self._study.edited(**self._values | changes)
        return study.comparing(*(id for id, tick in self.ticks.items() if tick.isChecked()))

    def _options(self, values: dict[str, Any], *options: Option) -> OptionForm:
        def keep(name: str, value: object) -> None:
            values[name] = value
            self.changed.emit()

        form = OptionForm(options)
        form.show_values(values)
        form.changed.connect(keep)
        self.fields |= form.fields
        return form

    def _design_fields(self) -> QWidget:
        fields, settings = column(), self._study.design.SETTINGS
        for setting in settings:
            if not isinstance(setting, Option):
                field = NumberListField(setting, self._design[setting.name])
                field.line.textEdited.connect(self.changed)
                self.fields[setting.name] = self._lists[setting.name] = field
                fields.addWidget(field)
        fields.addWidget(
            self._options(self._design, *(each for each in settings if isinstance(each, Option)))
        )
        return frame(fields)

    def _advanced_fields(self) -> QWidget:
        return frame(column(self._options(self._tuning, *TUNING_OPTIONS), self._options(self._values, SEED)))

    def _method_list(self) -> QWidget:
        chosen = [ARMS[choice.id] for choice in self._study.methods]
        rows = column(label("Methods", "strong"), gap=TIGHT)
        for arm in dict.fromkeys([*chosen, *arms_for(self._study.design.PAPER)]):
            tick = self.ticks[arm.id] = QCheckBox(without_shortcut(arm.name))
            tick.setChecked(arm in chosen)
            tick.setToolTip(tooltip(arm.advice))
            tick.clicked.connect(self.changed)
            rows.addLayout(row(tick, Swatch(arm.colour), None))
        return frame(rows)
