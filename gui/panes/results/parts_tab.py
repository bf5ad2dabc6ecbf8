"""A tab of finished results. It shows one of its parts at a time, and draws no other."""

from engine.report.section import Section
from engine.report.sections import Tab
from engine.results import MethodResult, Results
from gui.panes.pane import Shell
from gui.panes.results.page import ResultsPage, state_of
from gui.theme import GAP, MARGIN
from gui.widgets.choices import Segments
from gui.widgets.layout import column, frame, row
from gui.widgets.section_view import SectionView


class PartsTab(ResultsPage):
    def __init__(self, shell: Shell, tab: Tab) -> None:
        super().__init__(shell)
        self._tab, self.is_by_method = tab, tab.is_by_method
        self._sections: dict[str, Section] = {}
        self._views: dict[str, SectionView] = {}
        self._wanted = ""
        self.section: Section | None = None
        self.parts = Segments()
        self.parts.setAccessibleName(f"Parts of {tab.title}")
        self.parts.picked.connect(self._pick_part)
        self._controls = row(self.parts, None, margins=(MARGIN, GAP, MARGIN, 0))
        self._strip = frame(self._controls)
        self.setLayout(column(self._strip, self._stack, gap=0, grow=self._stack))
        self._strip.hide()

    def _show(self, results: Results, result: MethodResult) -> None:
        if self.is_by_method and result.state != "done":
            self._explain_unfinished(result)
            return
        ended = [state_of(each) for each in results.methods.values() if each.state in ("done", "failed")]
        sources = ended, results.described, results.validation, results.moved_threshold, results.recipe
        self._build(sources, lambda: self._tab.parts(results, result.method.id))

    def _show_built(self, sections: tuple[Section, ...]) -> None:
        self._sections = {section.title: section for section in sections}
        self.parts.offer(*((title, title, "") for title in self._sections))
        self._strip.setVisible(len(sections) > 1)
        if sections:
            self._show_part(self._sections.get(self._wanted, sections[0]))
        else:
            self.placeholder.say("Not ready", "This appears a moment after the first method has finished.")
            self._stack.setCurrentWidget(self.placeholder)

    def _say(self, title: str, detail: str = "") -> None:
        super()._say(title, detail)
        self._sections, self.section = {}, None
        self._strip.setVisible(len(self.parts.buttons) > 1 and not title)

    def _pick_part(self, title: str) -> None:
        self._wanted = title
        if title in self._sections:
            self._show_part(self._sections[title])

    def _show_part(self, section: Section) -> None:
        if section.title not in self._views:
            self._views[section.title] = self._make_view()
            self._stack.addWidget(self._views[section.title])
        self.section, view = section, self._views[section.title]
        self.parts.show_value(section.title)
        view.set_section(section)
        self._stack.setCurrentWidget(view)

    def _make_view(self) -> SectionView:
        return SectionView(self._shell.links)
