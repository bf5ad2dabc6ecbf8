"""The pane's content: the study's settings on the left, and its findings on the right."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from engine.errors import Refusal
from engine.methods.papers import PAPERS
from engine.simulation.report.sections import write_studies
from engine.simulation.scenarios import DATA_DESIGNS, SCENARIOS, scenario_of, scenarios_matching
from engine.simulation.study import SimulationStudy, load_study, save_study
from gui.files.file_dialogs import WORKBOOK, ask_to_open
from gui.look.theme import GAP, MARGIN, TIGHT
from gui.panes.pane import Shell
from gui.panes.simulation.findings_view import FindingsView
from gui.panes.simulation.form import StudyForm
from gui.panes.simulation.lab import Lab
from gui.widgets.choices import Picker
from gui.widgets.layout import button, clear, column, frame, row, scrolling
from gui.widgets.notice import Notice
from gui.widgets.text import label
from gui.worker import Task, Worker, explain

DESIGN = ("Simulation design", "json")


class Bench(QWidget):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self.lab = lab = Lab(shell.study, self)
        self._shell, self._reader = shell, Worker(self)
        self.source = Picker("Start from")
        papers = [(id, paper.short) for id, paper in PAPERS.items()]
        self.source.offer([*((id, design.TITLE) for id, design in DATA_DESIGNS.items()), *papers])
        self.source.picked.connect(self._pick_source)
        self.scenario = Picker("Scenario", "Custom design", on_pick=self._pick_scenario)
        self.problem = Notice("problem")
        self.form: StudyForm | None = None
        self._last_preset: SimulationStudy | None = None
        self._form_place = column()
        self._save = button("Save design…", self._ask_to_save_design, "link")
        links = row(button("Open design…", self._ask_to_open_design, "link"), self._save, None)
        settings = scrolling(frame(column(self._form_place, links, None, margins=(MARGIN, TIGHT, GAP, GAP))))
        settings.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        start = column(label("Start from", "strong"), self.source, self.scenario, self.problem)
        start.setContentsMargins(MARGIN, GAP, GAP, 0)
        side = frame(column(start, settings, grow=settings))
        side.setFixedWidth(max(330, 20 * self.fontMetrics().height()))
        self.findings = FindingsView(lab, shell)
        self.setLayout(row(side, self.findings, gap=0, grow=self.findings))
        lab.replaced.connect(self._make_form)
        lab.changed.connect(self._show_state)
        self._make_form()

    def ask_for_workbook(self) -> None:
        if (findings := self.lab.findings) is not None and self.lab.can_export:
            self._shell.saver.ask_and_save(
                "Simulation results", [WORKBOOK], partial(write_studies, [findings])
            )

    def _ask_to_save_design(self) -> None:
        if (study := self.lab.study) is not None:
            self._shell.saver.ask_and_save(DESIGN[0], [DESIGN], lambda path, job: save_study(study, path))

    def _ask_to_open_design(self) -> None:
        def read(path: Path) -> None:
            complain = self._shell.study.failed.emit
            self._reader.enqueue(Task("Opening", lambda job: load_study(path), self.lab.adopt, complain))

        ask_to_open(self, self._shell.preferences, "Open a design", [DESIGN], read)

    def _make_form(self) -> None:
        lab = self.lab
        clear(self._form_place)
        self.form = None if lab.study is None else StudyForm(lab.study, lab.data)
        if self.form is not None:
            self.form.changed.connect(self._edit)
            self._form_place.addWidget(self.form)
        paper = lab.study.design.PAPER if lab.study and lab.data_design is None else None
        self.source.show_value(lab.data_design or paper)
        self.scenario.setVisible(paper is not None)
        self.scenario.offer(
            [(each.id, each.title) for each in scenarios_matching(f"{paper}-*")] if paper else []
        )
        self._show_state()

    def _show_state(self) -> None:
        study = self.lab.study
        scenario = scenario_of(study.design, study.sizes[0]) if study and len(study.sizes) == 1 else None
        if not self.scenario.view().isVisible():
            self.scenario.show_value(scenario and scenario.id)
        if scenario is not None:
            self._last_preset = scenario.study
        self.problem.say(self.lab.problem)
        self._save.setEnabled(study is not None)

    def _edit(self) -> None:
        assert self.form is not None
        try:
            self.lab.edit(self.form.study())
        except Refusal as refusal:
            self.lab.edit(None, explain(refusal))

    def _pick_source(self, source: str) -> None:
        if source in DATA_DESIGNS:
            self._last_preset = None
            self.lab.start_from_data(source)
        else:
            self._pick_scenario(scenarios_matching(f"{source}-*")[0].id)

    def _pick_scenario(self, id: str) -> None:
        """How the study is run carries over, and so do the methods, unless the scenario has others."""
        study, before = SCENARIOS[id].study, self.lab.study
        if before is not None:
            kept = ["replicates", "as_published", "tuning", "seed"]
            if self._last_preset is not None and self._last_preset.methods == study.methods:
                kept.append("methods")
            study = study.edited(**{name: getattr(before, name) for name in kept})
        self.lab.adopt(study)
