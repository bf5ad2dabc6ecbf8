"""Adds the rows of other plates or cohorts, from files or sheets."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from engine.data.dataset import Dataset
from engine.data.preview import FilePreview, preview
from engine.data.reading import Part
from gui.panes.dataset.rereading import ask_for_table, reread
from gui.panes.pane import Shell
from gui.widgets.choices import Picker
from gui.widgets.form import named_button
from gui.widgets.layout import button, clear, column, frame, row
from gui.widgets.tabs import Page
from gui.widgets.text import label
from gui.worker import Task, Worker

_PURPOSE = (
    "Is the study spread over several plates or cohorts? Their rows go under these, matched by column name, and a "
    "column “Source” says where each is from."
)


class StackPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._shell, self._study = shell, shell.study
        self._dataset: Dataset | None = None
        self._worker = Worker(self)
        self.sheet = Picker("Sheet to add", "Add a sheet…")
        self.sheet.picked.connect(lambda sheet: self._add(Part(sheet=sheet)))
        self._list = column()
        adding = row(button("Add a file…", self._browse), self.sheet, None)
        self.setLayout(column(label(_PURPOSE, wrap=True), adding, self._list, None))

    @property
    def _parts(self) -> tuple[Part, ...]:
        return self._study.recipe.reading.stack

    def refresh(self) -> None:
        dataset, source = self._study.dataset, self._study.source
        if dataset is self._dataset or dataset is None:
            return
        self._dataset = dataset
        clear(self._list)
        for part in self._parts:
            name = ": ".join(filter(None, [part.path and Path(part.path).name, part.sheet]))
            others = (each for each in self._parts if each is not part)
            remove = named_button(f"Remove {name}", partial(self._stack, *others), "link", 60)
            self._list.addWidget(frame(row(remove, None)))
        self.sheet.hide()
        if source is not None and dataset.reading.sheet is not None:
            work = partial(preview, source, self._study.recipe.reading)
            self._worker.start(Task("Listing the sheets", work, self._offer_sheets, self._study.failed.emit))

    def _offer_sheets(self, seen: FilePreview) -> None:
        taken = {seen.reading.sheet, *(part.sheet for part in self._parts if part.path is None)}
        self.sheet.offer([(name, name) for name in seen.sheets if name not in taken])
        self.sheet.show_value(None)
        self.sheet.setVisible(self.sheet.count() > 0)

    def _browse(self) -> None:
        ask_for_table(self, self._shell, "Stack a table", lambda path: self._add(Part(path=path)))

    def _add(self, part: Part) -> None:
        self._stack(*self._parts, part)

    def _stack(self, *parts: Part) -> None:
        reread(self._study, replace(self._study.recipe.reading, stack=parts))
