"""Which of the new file's columns stands for each of the model's."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.report.labelled import labelled, names_of
from engine.text.wording import counted
from gui.look.theme import GAP, MARGIN, WIDE
from gui.state.attempt import Attempt
from gui.state.scorer import FileScorer
from gui.widgets.choices import Picker
from gui.widgets.layout import clear, column, frame, grid, scrolling
from gui.widgets.text import OneLine, label

MOST_ROWS = 40


class ColumnsPage(QWidget):
    def __init__(self, scorer: FileScorer) -> None:
        super().__init__()
        self._scorer = scorer
        self.pickers: dict[str, Picker] = {}
        self._states: dict[str, OneLine] = {}
        self._shown: dict[str, str] = {}
        self._grid = grid(2, 3, 4)
        advice = "Each column must hold the same measurement, in the same units, as in your study."
        self._rest = label(kind="small", wrap=True)
        parts = label(advice, "muted", wrap=True), self._grid, self._rest, None
        self.setLayout(column(scrolling(frame(column(*parts, gap=WIDE, margins=(MARGIN, 12, MARGIN, GAP))))))

    def show_attempt(self, attempt: Attempt) -> None:
        predictor, dataset, matching = attempt.predictor, attempt.dataset, attempt.matching
        assert predictor and dataset and matching and self._scorer.request
        chosen, needed = self._scorer.request.mapping, list(predictor.needed)
        # By what matching does not change, so that a row stays where it is once its column is picked.
        needed.sort(key={each.name for each in dataset.columns}.__contains__)
        if len(needed) > MOST_ROWS:
            needed.sort(key=lambda name: (name in matching.found, name not in chosen))
        outcome = predictor.results.recipe.design.outcome
        optional = dict.fromkeys(outcome.columns if outcome else (), "Optional: to test the model")
        if predictor.batch_column:
            optional[predictor.batch_column] = "Optional: to correct for batch"
        names = [*optional, *needed[:MOST_ROWS]]
        labels = names_of(labelled(predictor.results))
        shown = {name: _with_heading(labels.of(name), name) for name in names}
        if list(shown.items()) != list(self._shown.items()):
            self._make_rows(shown)
        columns = [(each.name, each.name) for each in dataset.columns]
        for name, picker in self.pickers.items():
            found = matching.found.get(name)
            picker.offer([(None, "Not in the file" if found is None else "Match by name"), *columns])
            picker.show_value(found)
            state = (
                "Missing: pick its column" if found is None else "" if found == name else "Under another name"
            )
            self._states[name].setText(optional.get(name, state))
        rest = len(needed) - MOST_ROWS
        self._rest.setText(
            f"And {counted(rest, 'more column')}; missing ones come first." if rest > 0 else ""
        )

    def _make_rows(self, names: dict[str, str]) -> None:
        clear(self._grid)
        self._shown = names
        self.pickers = {name: Picker(f"The new file's column for {names[name]}") for name in names}
        self._states = {name: OneLine(kind="muted") for name in names}
        for place, title in enumerate(("In your study", "In the new file")):
            self._grid.addWidget(label(title, "strong"), 0, place)
        for line, (name, picker) in enumerate(self.pickers.items(), 1):
            picker.picked.connect(partial(self._scorer.match, name))
            for place, widget in enumerate((OneLine(names[name]), picker, self._states[name])):
                self._grid.addWidget(widget, line, place)


def _with_heading(label: str, name: str) -> str:
    """The heading stays in view, since it is by that name that a column is found."""
    return (
        name
        if name.casefold().startswith(f"{label.casefold()} (")
        else label
        if label.casefold() == name.casefold()
        else f"{label} ({name})"
    )
