"""One tab of the results. It is built on a worker, draws only the part in view, and never shows stale content."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from engine.report.blocks.section import Section
from engine.report.sections import Tab
from engine.results import MethodResult, Results
from gui.look.theme import GAP, MARGIN, TIGHT
from gui.panes.pane import Shell
from gui.panes.section_view import SectionView
from gui.widgets.choices import Segments
from gui.widgets.layout import column, frame, row, stacked
from gui.widgets.notice import Placeholder
from gui.worker import Builder

# A shorter wait passes unnoticed, and a word about it would only flicker.
MILLISECONDS_UNNOTICED = 300


class ResultsPage(QWidget):
    def __init__(self, shell: Shell, tab: Tab) -> None:
        super().__init__()
        self._shell, self._study, self.tab = shell, shell.study, tab
        self.method_id = ""
        self.section: Section | None = None
        """The part in view."""
        self._wanted = ""
        self._built_from: tuple[object, ...] = ()
        self._sections: dict[str, Section] = {}
        self._views: dict[str, SectionView] = {}
        self.placeholder = Placeholder()
        self._slow = QTimer(self, singleShot=True, interval=MILLISECONDS_UNNOTICED)
        self._slow.timeout.connect(lambda: self.placeholder.say("", "Preparing…"))
        self._builder = Builder(self)
        self._builder.built.connect(self._slow.stop)
        self._builder.built.connect(self._show_parts)
        self._builder.failed.connect(lambda problem: self._say("This could not be drawn", problem))
        self.parts = Segments()
        self.parts.setAccessibleName(f"Parts of {tab.title}")
        self.parts.picked.connect(self._pick_part)
        self._stack = stacked(self.placeholder)
        self._controls = row(self.parts, None, gap=MARGIN, margins=(MARGIN, GAP, MARGIN, TIGHT))
        self._page = column(frame(self._controls), self._stack, gap=0, grow=self._stack)
        self.setLayout(self._page)
        self.parts.hide()

    def show_results(self, results: Results, method_id: str) -> None:
        if self.tab.is_by_method and method_id != self.method_id:
            self.forget()
        self.method_id = method_id
        self._show(results, results.methods[method_id])

    def forget(self) -> None:
        """What is on screen is no longer current."""
        self._say("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.parts.wrap(self.width() - 2 * MARGIN)

    def _show(self, results: Results, result: MethodResult) -> None:
        if self.tab.is_by_method and result.state != "done":
            self._explain_unfinished(result)
            return
        ended = [state_of(each) for each in results.methods.values() if each.state in ("done", "failed")]
        self._build(
            results, ended, results.described, results.validation, results.moved_threshold, results.confidence
        )

    def _build(self, results: Results, *sources: object) -> None:
        """Only if its sources have changed: most updates of a run concern some other method."""
        if (sources := (*sources, results.recipe.presentation, results.external)) == self._built_from:
            return
        if not self._built_from:
            self.placeholder.say("")
            self._slow.start()
        self._built_from, subject = sources, self._subject
        self._builder.request(lambda: self.tab.shown(results, subject))

    @property
    def _subject(self) -> str:
        return self.method_id

    def _show_parts(self, sections: tuple[Section, ...]) -> None:
        self._sections = {section.title: section for section in sections}
        self.parts.offer(*((title, title, "") for title in self._sections))
        self.parts.wrap(self.width() - 2 * MARGIN)
        self.parts.setVisible(len(sections) > 1)
        if sections:
            self._show_part(self._sections.get(self._wanted, sections[0]))
        else:
            self.placeholder.say("Getting ready", "This fills in as the analysis runs.")
            self._stack.setCurrentWidget(self.placeholder)

    def _pick_part(self, title: str) -> None:
        self._wanted = title
        if title in self._sections:
            self._show_part(self._sections[title])

    def _show_part(self, section: Section) -> None:
        if section.title not in self._views:
            self._views[section.title] = self._make_view(section)
            self._stack.addWidget(self._views[section.title])
        self.section, view = section, self._views[section.title]
        self.parts.show_value(section.title)
        view.set_section(section)
        self._stack.setCurrentWidget(view)

    def _make_view(self, section: Section) -> SectionView:
        return SectionView(self._shell.links, editable=True)

    def _say(self, title: str, detail: str = "") -> None:
        self._builder.discard()
        self._slow.stop()
        self._built_from, self._sections, self.section = (), {}, None
        self.placeholder.say(title, detail)
        self._stack.setCurrentWidget(self.placeholder)
        if title:
            self.parts.hide()

    def _explain_unfinished(self, result: MethodResult) -> None:
        name = result.method.name
        if result.state == "failed":
            self._say(f"{name} could not finish", result.problem)
        elif not self._study.runner.is_busy:
            self._say(f"{name} was stopped", "Run again to see its result.")
        else:
            self._say(f"{name} is {'running' if result.state == 'running' else 'waiting its turn'}")


def state_of(result: MethodResult) -> tuple[object, ...]:
    """Equal for as long as the method has nothing new to show."""
    return result.state, result.fit, result.choice, result.index
