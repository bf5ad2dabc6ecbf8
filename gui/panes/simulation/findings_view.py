"""What a study has found, a tab for each section, redrawn as replicates come in."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from engine.report.blocks.section import Section
from engine.simulation.findings import SimulationFindings
from engine.simulation.report.sections import section, section_titles
from gui.panes.pane import Shell
from gui.panes.section_view import SectionView
from gui.panes.simulation.lab import Lab
from gui.widgets.layout import column, frame, row
from gui.widgets.notice import Placeholder
from gui.widgets.tabs import STRIP_MARGINS, TabBar
from gui.worker import Builder

# Drawing takes the interpreter from the replicates, so it is done less often than they report.
MILLISECONDS_BETWEEN_DRAWINGS = 250


class FindingsView(QStackedWidget):
    def __init__(self, lab: Lab, shell: Shell) -> None:
        super().__init__()
        self._lab, self._links = lab, shell.links
        self._asked: tuple[SimulationFindings, str] | None = None
        self._builder = Builder(self)
        self._builder.built.connect(self._show_section)
        self._builder.failed.connect(shell.study.failed)
        self._pause = QTimer(self, singleShot=True, interval=MILLISECONDS_BETWEEN_DRAWINGS)
        self._pause.timeout.connect(self._draw)
        self.placeholder = Placeholder()
        self.tabs = TabBar("Parts of the simulation's results")
        self.tabs.currentChanged.connect(self._draw)
        self.pages = QStackedWidget()
        self._views: dict[str, SectionView] = {}
        strip = frame(row(self.tabs, margins=STRIP_MARGINS), "row")
        self._content = frame(column(strip, self.pages, gap=0, grow=self.pages))
        self.addWidget(self.placeholder)
        self.addWidget(self._content)
        lab.changed.connect(self._follow)
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        lab = self._lab
        if lab.findings is None or not lab.findings.measures:
            self._builder.discard()
            self._asked = None
            # The next study's conclusion is at the top, wherever this one's pages were scrolled to.
            while self._views:
                self._views.popitem()[1].deleteLater()
            self.setCurrentWidget(self.placeholder)
            self._explain_absence()
        elif not (self._pause.isActive() and lab.runner.is_busy):
            self._draw()

    def _explain_absence(self) -> None:
        lab = self._lab
        if lab.runner.is_busy:
            self.placeholder.say("Simulating", "The plots appear with the first replicate.")
        elif lab.preparer.is_busy and lab.study is None and not lab.problem:
            self.placeholder.say("Preparing your data")
        elif lab.problem or lab.study is None:
            self.placeholder.say("This study cannot run yet", "The note above the settings says why.")
        else:
            title = (
                "No results for these settings" if lab.has_run else "Try the methods where the truth is known"
            )
            self.placeholder.say(title, lab.study.design.describe(), ("Simulate", lab.run))

    def _draw(self) -> None:
        findings, title = self._lab.findings, self.tabs.tabText(self.tabs.currentIndex())
        if not (findings and findings.measures and self.isVisible()) or self._asked == (findings, title):
            return
        self._asked = findings, title
        self._pause.start()

        def build() -> tuple[list[str], Section]:
            titles = section_titles(findings)
            return titles, section(findings, title if title in titles else titles[0])

        self._builder.request(build)

    def _show_section(self, built: tuple[list[str], Section]) -> None:
        titles, shown = built
        self.tabs.set_titles(titles, titles.index(shown.title))
        if shown.title not in self._views:
            self._views[shown.title] = SectionView(self._links)
            self.pages.addWidget(self._views[shown.title])
        self._views[shown.title].set_section(shown)
        self.pages.setCurrentWidget(self._views[shown.title])
        self.setCurrentWidget(self._content)
