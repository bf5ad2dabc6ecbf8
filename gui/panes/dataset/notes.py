"""Everything that was decided in reading the file, with the other ways to read it."""

from engine.data.dataset import Dataset
from gui.look.theme import GAP
from gui.panes.dataset.questions import answer_buttons, answers
from gui.panes.pane import Shell
from gui.widgets.layout import clear, column, row
from gui.widgets.tabs import Page
from gui.widgets.text import label


class NotesPage(Page):
    def __init__(self, shell: Shell) -> None:
        super().__init__()
        self._study = shell.study
        self._dataset: Dataset | None = None
        self._reading = column()
        self._heading = label("Rows and columns used", "strong")
        self._used = label(wrap=True)
        self.setLayout(column(self._reading, self._heading, self._used, None))

    def refresh(self) -> None:
        dataset, preview = self._study.dataset, self._study.preview
        assert dataset is not None
        if dataset is not self._dataset:
            self._dataset = dataset
            self._show_reading(dataset)
        notes = preview.cohort.notes if preview and preview.cohort else ()
        self._used.setText("\n".join(notes))
        self._heading.setVisible(bool(notes))

    def _show_reading(self, dataset: Dataset) -> None:
        clear(self._reading)
        self._reading.addWidget(label("How the file was read", "strong"))
        for offer in dataset.offers:
            text = label(offer.text, wrap=True)
            buttons = answer_buttons(offer.text, answers(self._study, offer))
            self._reading.addLayout(column(text, row(*buttons, None)))
        # A joined table's notes begin with its name.
        offered = tuple(offer.text for offer in dataset.offers)
        notes = [note for note in dataset.notes if not note.endswith(offered)]
        if notes or not offered:
            text = label("\n".join(notes) or "It is a plain table, and nothing had to be decided.", wrap=True)
            self._reading.addWidget(text)
        self._reading.addSpacing(GAP)
