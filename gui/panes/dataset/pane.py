"""The outcome and whatever must be decided, above tabs for everything else about the data."""

from functools import partial

from PySide6.QtGui import QFocusEvent

from engine.report.data.variables import dataset_summary
from gui.files.importer import open_importer
from gui.look.theme import GAP, MARGIN, TIGHT
from gui.panes.dataset.cells import CellsPage
from gui.panes.dataset.check import CheckPage
from gui.panes.dataset.formulas import FormulasPage
from gui.panes.dataset.groups import OutcomePage
from gui.panes.dataset.join import JoinPage
from gui.panes.dataset.labels import LabelsPage
from gui.panes.dataset.marks import MarksPage
from gui.panes.dataset.notes import NotesPage
from gui.panes.dataset.outcome import OutcomeForm
from gui.panes.dataset.questions import CHECK, Questions
from gui.panes.dataset.rereading import source_to_reread
from gui.panes.dataset.rows import RowsPage
from gui.panes.dataset.stack import StackPage
from gui.panes.dataset.variables import VariablesPage
from gui.panes.pane import Pane, Shell
from gui.widgets.layout import button, column, frame, scrolling
from gui.widgets.tabs import Tabs

PAGES = (
    ("Variables", "Each column's role, kind and distribution.", VariablesPage),
    (CHECK, "What could give a wrong result, with the evidence and a suggested answer.", CheckPage),
    ("Cells", "Every cell, as Lariat read it.", CellsPage),
    (
        "Outcome groups",
        "Cut points, combined levels, the order of grades, matched sets and strata.",
        OutcomePage,
    ),
    ("Row filter", "Analyse a subgroup, leave out or hold out samples, and count the rows.", RowsPage),
    ("Computed", "Ratios, scores and times between dates, from a formula.", FormulasPage),
    ("Labels", "What the results call each column and level, and its unit.", LabelsPage),
    ("Marks and codes", "What text such as ND, or a code such as -99, stands for.", MarksPage),
    ("Stack", "Add the rows of other plates or cohorts.", StackPage),
    ("Join", "Add the columns of a clinical sheet, matched by ID.", JoinPage),
    ("Notes", "Everything that was decided while reading the file.", NotesPage),
)


class DatasetPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Dataset")
        self._study = study = shell.study
        advice = "Read the file with another sheet, header row or layout."
        self.import_button = button("Import options…", self._import_again, advice=advice)
        self.tabs = Tabs("Parts of the dataset", *((t, why, partial(page, shell)) for t, why, page in PAGES))
        self.outcome = OutcomeForm(study, self.tabs.open)
        self.questions = Questions(study, self.tabs.open)
        self.problem = self.questions.problem
        variables = self.tabs.page("Variables")
        assert isinstance(variables, VariablesPage)
        self.variables = variables.table
        top = column(self.outcome, self.questions, gap=GAP, margins=(MARGIN, TIGHT, MARGIN, 0))
        page = frame(column(top, self.tabs, gap=TIGHT, grow=self.tabs))
        self.setLayout(column(self.header(self.import_button), scrolling(page)))
        self._file = ""
        self._asked_of: object = None
        self.tabs.bar.currentChanged.connect(self._show_questions)
        self.follow(study.preview_changed)

    def refresh(self) -> None:
        dataset = self._study.dataset
        assert dataset is not None
        if dataset.name != self._file:
            self._file = dataset.name
            self.tabs.bar.setCurrentIndex(0)
        self.subtitle.setText(f"{dataset.name}: {dataset_summary(dataset)}")
        self.outcome.refresh()
        preview = self._study.preview
        findings = preview.findings if preview else ()
        # Once for each outcome, so that the tab does not come forward while the user works in another.
        asked = (
            (dataset.name, preview.outcome.column, preview.outcome.time)
            if findings and preview and preview.outcome
            else None
        )
        if asked is not None and asked != self._asked_of:
            self._asked_of = asked
            self.tabs.bar.setCurrentIndex(1)
        self._show_questions()
        self.tabs.count(CHECK, len(findings) + len(dataset.questions))
        design = self._study.recipe.design
        self.tabs.count(
            "Row filter",
            len(design.filters) + len(design.omitted) + bool(design.quality) + bool(design.holdout),
        )
        self.tabs.count("Computed", len(dataset.reading.formulas))
        self.tabs.count("Notes", len(dataset.notes))
        self.tabs.refresh()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """With a focus proxy instead, Tab would skip the controls above it."""
        self.outcome.column.setFocus()

    def _show_questions(self) -> None:
        self.questions.refresh(are_all_in_view=self.tabs.current == CHECK)

    def _import_again(self) -> None:
        if (source := source_to_reread(self._study)) is not None:
            open_importer(self, self._study, source, self._study.recipe.reading)
