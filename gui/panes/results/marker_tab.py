"""Each marker on its own. The plot is of the marker that was last clicked, here or anywhere."""

from engine.report.blocks.section import Section
from engine.report.labelled import labelled, names_of
from engine.report.sections import Tab
from engine.results import MethodResult, Results
from gui.panes.pane import Shell
from gui.panes.results.page import ResultsPage
from gui.panes.section_view import SectionView
from gui.widgets.column_picker import ColumnPicker
from gui.widgets.text import OneLine


class MarkerTab(ResultsPage):
    def __init__(self, shell: Shell, tab: Tab) -> None:
        super().__init__(shell, tab)
        self._marker = ""
        self.picker = ColumnPicker("Marker shown", kinds=("numeric", "categorical"), characters=22)
        self.picker.setPlaceholderText("Show another marker…")
        self.picker.picked.connect(shell.links.select_marker)
        self._controls.insertWidget(0, self.picker)
        self._controls.insertWidget(1, OneLine("or click a row of the table", "small"))
        shell.links.marker_changed.connect(self._follow_marker)

    @property
    def _subject(self) -> str:
        return self._marker

    def _follow_marker(self) -> None:
        if self.isVisible() and (results := self._study.results):
            self.show_results(results, self.method_id)

    def _show(self, results: Results, result: MethodResult) -> None:
        self._marker = self._shell.links.marker or self._marker
        self._build(results, results.described, results.recipe, self._marker)

    def _show_parts(self, sections: tuple[Section, ...]) -> None:
        """By now the worker has put the results under their labels."""
        super()._show_parts(sections)
        if (results := self._study.results) is not None:
            shown = labelled(results)
            self.picker.show_column(shown.cohort.dataset, names_of(shown).of(self._marker))

    def _make_view(self, section: Section) -> SectionView:
        return SectionView(self._shell.links, compact=True, editable=True)
