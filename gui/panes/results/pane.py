"""The results: a live tab for each method's own evidence, then a tab for each section of the overview."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget, QTabBar

from engine.report.section import Section
from engine.report.sections import headline, overview_sections
from engine.results import Results
from gui.panes.pane import Pane, Shell
from gui.panes.results.builder import Builder
from gui.panes.results.method_tab import MethodTab
from gui.theme import MARGIN, TIGHT
from gui.widgets.layout import button, column, frame, row
from gui.widgets.notice import Placeholder
from gui.widgets.section_view import SectionView
from gui.widgets.text import without_shortcut

METHOD_TAB = "Selection"


class ResultsPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Results")
        self._shell, self._study = shell, shell.study
        self._sections: dict[str, Section] = {}
        self._asked: Results | None = None
        self._built: Results | None = None
        """The results that the overview was last asked for, and those that `_sections` describe."""
        self._asked_at = (0, False, False)
        self._views: dict[str, SectionView] = {}
        self.builder = Builder(self)
        self.builder.built.connect(self._show_overview)
        self.builder.failed.connect(self._study.failed)
        self.export_button = button("Export workbook…", shell.export.trigger)
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.setAccessibleName("Parts of the results")
        self.tabs.addTab(METHOD_TAB)
        self.tabs.currentChanged.connect(self._show_tab)
        self.method_tab = MethodTab(shell)
        self._blank = Placeholder()
        self.pages = QStackedWidget()
        self.pages.addWidget(self.method_tab)
        self.pages.addWidget(self._blank)
        strip = frame(row(self.tabs, margins=(MARGIN - 12, 0, MARGIN, 0)), "row")
        self._content = frame(column(strip, self.pages, gap=0, grow=self.pages))
        self.placeholder = Placeholder()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(self._content)
        self.setLayout(column(self.header(self.export_button), self._stack, gap=TIGHT, grow=self._stack))
        self._study.results_changed.connect(self._forget_if_stale)
        self.follow(self._study.results_changed)

    def refresh(self) -> None:
        results = self._study.results
        self.export_button.setEnabled(self._study.can_export)
        self.subtitle.setText(headline(results) if results and results.finished else "")
        self._stack.setCurrentWidget(self.placeholder if results is None else self._content)
        if results is None:
            self._explain_absence()
            return
        self._show_tab()

    def _explain_absence(self) -> None:
        study, run = self._study, self._shell.run.trigger
        if study.is_out_of_date:
            self.placeholder.say(
                "These results are out of date",
                "A setting has changed since the last run.",
                ("Run again", run),
                ("Put the settings back", study.restore_run_settings),
            )
        elif study.runner.is_busy:
            self.placeholder.say("Getting ready", "The plots appear here as the analysis runs.")
        elif study.run_problem:
            self.placeholder.say("The analysis could not run", study.run_problem)
        else:
            self.placeholder.say(
                "No results yet", "Run the analysis to see which markers are selected.", ("Run", run)
            )

    def _forget_if_stale(self) -> None:
        """Also while hidden, so that old numbers do not flash up before the new ones are drawn."""
        if self._study.results is None or not self.isVisible():
            self.method_tab.forget()
            self.builder.discard()
            self._asked = self._built = None
            self.pages.setCurrentWidget(self._blank)

    def _show_tab(self) -> None:
        results, title = self._study.results, self.tabs.tabData(self.tabs.currentIndex())
        if results is None:
            return
        stage = len(results.finished), bool(results.described), self._study.runner.is_busy
        if not results.finished:
            self._name_tabs([])
            title = None
        # Behind the live tab the overview only lends its titles, so it waits for a stage to end.
        elif self._asked is None or (title and self._asked is not results) or self._asked_at != stage:
            self._asked, self._asked_at = results, stage
            self.builder.request(lambda: (results, overview_sections(results)))
        if title is None:
            self.method_tab.show_results(results)
            self.pages.setCurrentWidget(self.method_tab)
            return
        self.method_tab.forget()
        if self._built is results:
            self._show_section(title)
        elif self.pages.currentWidget() is not self._views.get(title):
            self.pages.setCurrentWidget(self._blank)

    def _show_overview(self, built: tuple[Results, tuple[Section, ...]]) -> None:
        self._built, self._sections = built[0], {section.title: section for section in built[1]}
        self._name_tabs(list(self._sections))
        title = self.tabs.tabData(self.tabs.currentIndex())
        if title is None:
            self._show_tab()
        elif (
            self._built is self._study.results
            or self._study.runner.is_busy
            or self.pages.currentWidget() is not self._blank
        ):
            self._show_section(title)

    def _show_section(self, title: str) -> None:
        if title not in self._views:
            self._views[title] = SectionView(self._shell.links)
            # The only line to drag outside the live tab is the risk threshold, drawn in percent.
            self._views[title].guide_moved.connect(lambda percent: self._study.move_threshold(percent / 100))
            self.pages.addWidget(self._views[title])
        self._views[title].set_section(self._sections[title])
        self.pages.setCurrentWidget(self._views[title])

    def _name_tabs(self, titles: list[str]) -> None:
        if titles == [self.tabs.tabData(index) for index in range(1, self.tabs.count())]:
            return
        current = self.tabs.tabData(self.tabs.currentIndex())
        with QSignalBlocker(self.tabs):
            while self.tabs.count() > 1:
                self.tabs.removeTab(1)
            for title in titles:
                self.tabs.setTabData(self.tabs.addTab(without_shortcut(title)), title)
            self.tabs.setCurrentIndex(titles.index(current) + 1 if current in titles else 0)
