"""The results: the tabs that the engine describes, and the choice of the method that they show."""

from engine.report.sections import MARKERS, REPORT, SELECTION, TABS, VALIDATION, headline_with_verdict
from engine.results import Results
from gui.look.theme import TIGHT
from gui.panes.pane import Pane, Shell
from gui.panes.results.figure_editor import FigureEditor
from gui.panes.results.marker_tab import MarkerTab
from gui.panes.results.method_tab import MethodTab
from gui.panes.results.page import ResultsPage
from gui.panes.results.report_tab import ReportTab
from gui.panes.results.validation_tab import ValidationTab
from gui.widgets.choices import Picker
from gui.widgets.explanations import explaining_link, of_results
from gui.widgets.layout import button, column, frame, row, stacked
from gui.widgets.notice import Placeholder
from gui.widgets.tabs import STRIP_MARGINS, TabBar

STATE_NOTES = {"waiting": " (waiting)", "running": " (running)", "failed": " (failed)", "done": ""}
STOPPED_NOTES = STATE_NOTES | dict.fromkeys(("waiting", "running"), " (stopped)")


class ResultsPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Results")
        self._shell, self._study = shell, shell.study
        self._wanted = ""
        self.export_button = button("Export workbook…", shell.export.trigger)
        self.report_button = button("Word report…", shell.report.trigger)
        advice = "Test these methods on held-out subjects. The fits are kept."
        self.validate_button = button("Validate now", self._study.validate, advice=advice)
        self.method_tab = MethodTab(shell, SELECTION)
        self._pages: dict[int, ResultsPage] = {0: self.method_tab}
        self._page_stack = stacked(self.method_tab)
        self.tabs = TabBar("Parts of the results", ((tab.title, tab.purpose) for tab in TABS))
        self.tabs.currentChanged.connect(self._show_tab)
        advice = "Show the method that is running now."
        self.watch = button("Watch live", lambda: self._pick_method(self._running()), "link", advice)
        self.picker = Picker("Method shown", characters=22, on_pick=self._pick_method)
        strip = frame(row(self.tabs, self.watch, self.picker, margins=STRIP_MARGINS, grow=self.tabs), "row")
        self._content = frame(column(strip, self._page_stack, gap=0, grow=self._page_stack))
        self.placeholder = Placeholder()
        self._stack = stacked(self.placeholder, self._content)
        self.explain = explaining_link(shell.links, self.explanation)
        header = self.header(self.explain, row(self.validate_button, self.report_button, self.export_button))
        self.setFocusProxy(self.tabs)
        self.setLayout(column(header, self._stack, gap=TIGHT, grow=self._stack))
        self._study.results_changed.connect(self._forget_unseen)
        # A marker that was clicked in an earlier step would fade all the other paths.
        shell.run.triggered.connect(lambda: shell.links.select_marker(""))
        shell.links.edit_figure.connect(lambda figure: FigureEditor(self, shell.study, figure))
        self.follow(self._study.results_changed)

    @property
    def page(self) -> ResultsPage:
        """The current tab's, which is made when it is first needed."""
        index = self.tabs.currentIndex()
        if index not in self._pages:
            tab = TABS[index]
            self._pages[index] = {VALIDATION: ValidationTab, MARKERS: MarkerTab, REPORT: ReportTab}.get(
                tab, ResultsPage
            )(self._shell, tab)
            self._page_stack.addWidget(self._pages[index])
        return self._pages[index]

    def explanation(self) -> str:
        if self._study.results is None:
            return ""
        return of_results(self.page.tab.title, self.page.section.title if self.page.section else "")

    def refresh(self) -> None:
        results = self._study.results
        self.explain.setVisible(results is not None)
        for export in (self.report_button, self.export_button):
            export.setEnabled(self._study.can_export)
        self.validate_button.setVisible(self._study.can_validate)
        self.subtitle.setText(_subtitle(results) if results and results.finished else "")
        self._stack.setCurrentWidget(self.placeholder if results is None else self._content)
        if results is None:
            self._explain_absence()
            return
        if not results.finished:
            self.tabs.setCurrentIndex(0)
        for index in range(1, self.tabs.count()):
            self.tabs.setTabEnabled(index, bool(results.finished))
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

    def _forget_unseen(self) -> None:
        """So that old numbers do not flash up before the new ones, and a run opens on its primary method."""
        if self._study.results is None:
            self._wanted = ""
        for page in self._pages.values():
            if self._study.results is None or not page.isVisible():
                page.forget()

    def _show_tab(self) -> None:
        if (results := self._study.results) is None:
            return
        method_id = self._wanted if self._wanted in results.methods else _first_to_show(results)
        notes = STOPPED_NOTES if self._study.is_stopped else STATE_NOTES
        self.picker.offer(
            (key, each.method.name + notes[each.state]) for key, each in results.methods.items()
        )
        self.picker.show_value(method_id)
        self.picker.setVisible(self.page.tab.is_by_method and len(results.methods) > 1)
        self.watch.setVisible(self.page is self.method_tab and self._running() not in ("", method_id))
        self.page.show_results(results, method_id)
        self._page_stack.setCurrentWidget(self.page)

    def _running(self) -> str:
        results = self._study.results
        methods = results.methods if results and self._study.runner.is_busy else {}
        return next((key for key, each in methods.items() if each.state == "running"), "")

    def _pick_method(self, method_id: str) -> None:
        self._wanted = method_id
        self._show_tab()


def _subtitle(results: Results) -> str:
    method = f"{results.finished[0][0].method.name}: " if len(results.methods) > 1 else ""
    return method + headline_with_verdict(results)


def _first_to_show(results: Results) -> str:
    """The primary method, unless it failed."""
    return min(results.methods, key=lambda key: results.methods[key].state == "failed")
