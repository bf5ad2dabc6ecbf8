"""The aim and its methods, what stands in their way, and how long they will take."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu

from engine.analysis import Seconds, estimate_stages, obstacles
from engine.methods.catalogue import COMPARE, FIND, METHODS, PRESETS, MethodSet, aim_of
from engine.methods.choice import MethodChoice
from engine.methods.papers import PAPERS
from engine.runtime.job import Job
from engine.text.wording import listed
from gui.look.theme import GAP, MARGIN, WIDE
from gui.panes.method.aim import AimForm
from gui.panes.method.card import PAPER, MethodCard
from gui.panes.method.pairs import Pairs
from gui.panes.method.settings import Settings, card
from gui.panes.pane import Pane, Shell
from gui.widgets.fold import Fold
from gui.widgets.layout import button, column, frame, row, scrolling
from gui.widgets.notice import Notice
from gui.widgets.text import duration, label, tooltip, without_shortcut
from gui.worker import Task, Worker


class MethodPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Method")
        self._study = study = shell.study
        self._estimator = Worker(self)
        self.subtitle.setText("What do you want to know?")
        self.aim = AimForm(study)
        self.pairs = Pairs(study)
        self.cards = {
            method_id: MethodCard(method, self.pairs) if method.needs_remeasured else MethodCard(method)
            for method_id, method in METHODS.items()
        }
        for each in self.cards.values():
            each.ticked.connect(self._tick)
            each.made_primary.connect(self._make_primary)
            each.changed.connect(self._replace_choice)
        self.presets = button("Presets", kind="menu")
        self.presets.setMenu(self._preset_menu())
        self.settings = Settings(study)
        self.tuning, self.validation = self.settings.tuning, self.settings.validation
        self.estimate = label(wrap=True)
        self.blocked = Notice("problem")

        # Each side scrolls alone, so that the run time stays in view while methods are ticked.
        self._all = frame(column(*self.cards.values(), gap=0))
        self.fold = Fold("All methods and their options", lambda: self._all)
        self._aim: MethodSet | None = None
        methods = column(self.aim, self.fold, None, gap=GAP, margins=(MARGIN, 0, GAP, WIDE))
        run_time = card("Run time", self.estimate, self.blocked)
        side = column(run_time, self.settings, None, gap=12, margins=(0, 0, MARGIN, WIDE))
        self._list = scrolling(frame(methods))
        page = row(self._list, scrolling(frame(side)), grow=(4, 3))
        self.setLayout(column(self.header(self.presets), page, gap=12))
        self.setFocusProxy(self.aim.buttons[FIND.name])
        self.follow(study.recipe_changed, study.preview_changed)

    def refresh(self) -> None:
        chosen = {choice.id: choice for choice in self._study.recipe.methods}
        for method_id, each in self.cards.items():
            each.show_choice(chosen.get(method_id), is_primary=method_id == next(iter(chosen), None))
        if any(METHODS[method_id].needs_remeasured for method_id in chosen):
            self.pairs.refresh()
        self.settings.refresh()
        self.aim.refresh()
        before, self._aim = self._aim, aim_of(self._study.recipe.methods)
        if self._aim is COMPARE and before is not COMPARE:
            self.fold.toggle.setChecked(True)
        self._look_ahead()

    def _preset_menu(self) -> QMenu:
        menu = QMenu(self, toolTipsVisible=True)
        for preset in PRESETS:
            self._add_preset(menu, preset.name, preset.advice, preset.methods)
        menu.addSeparator()
        published = menu.addMenu("As published")
        published.setToolTipsVisible(True)
        for id, paper in PAPERS.items():
            methods = [
                MethodChoice(key, {PAPER: id}) for key, each in METHODS.items() if id in each.published
            ]
            self._add_preset(published, paper.short, paper.citation, tuple(methods))
        return menu

    def _add_preset(self, menu: QMenu, name: str, advice: str, methods: tuple[MethodChoice, ...]) -> None:
        action = menu.addAction(without_shortcut(name), lambda: self._choose_preset(methods))
        action.setToolTip(tooltip(f"{advice}\n{', '.join(METHODS[each.id].name for each in methods)}."))

    def _look_ahead(self) -> None:
        recipe, preview = self._study.recipe, self._study.preview
        if not recipe.methods or preview is None or preview.cohort is None or preview.preprocessor is None:
            self._estimator.cancel()
            self._show_obstacles({})
            self.estimate.setText(
                (preview and preview.problem) or "Shown once the outcome and a method are chosen."
            )
            return
        cohort, preprocessor = preview.cohort, preview.preprocessor

        def work(job: Job) -> tuple[Seconds, dict[str, str]]:
            return estimate_stages(cohort, preprocessor, recipe), obstacles(cohort, preprocessor, recipe)

        def show(answer: tuple[Seconds, dict[str, str]]) -> None:
            self.estimate.setText(_in_words(answer[0]))
            self._show_obstacles(answer[1])

        self._estimator.start(Task("Estimating", work, show, self.estimate.setText))

    def _show_obstacles(self, reasons: dict[str, str]) -> None:
        names = listed([METHODS[method_id].name for method_id in reasons]) if reasons else ""
        self.blocked.say(f"{names} cannot run on these data; the list says why." if reasons else "")
        if reasons:
            self.fold.toggle.setChecked(True)
        for method_id, each in self.cards.items():
            each.obstacle.say(reasons.get(method_id, ""))

    def _choose(self, *methods: MethodChoice) -> None:
        self._study.change(methods=methods)

    def _choose_preset(self, methods: tuple[MethodChoice, ...]) -> None:
        self._choose(*methods)
        self.fold.toggle.setChecked(True)
        primary, bar = self.cards[methods[0].id], self._list.verticalScrollBar()
        # Once the list has been laid out again.
        QTimer.singleShot(0, self, lambda: bar.setValue(self.fold.y() + self._all.y() + primary.y()))

    def _tick(self, method_id: str, is_ticked: bool) -> None:
        others = [choice for choice in self._study.recipe.methods if choice.id != method_id]
        self._choose(*others, *([MethodChoice(method_id)] if is_ticked else []))

    def _make_primary(self, method_id: str) -> None:
        self._choose(*sorted(self._study.recipe.methods, key=lambda choice: choice.id != method_id))
        # The button has just gone from under the keyboard's focus.
        self.cards[method_id].tick.setFocus()

    def _replace_choice(self, new: MethodChoice) -> None:
        self._choose(*(new if choice.id == new.id else choice for choice in self._study.recipe.methods))


def _in_words(seconds: Seconds) -> str:
    fitting = "Under a second" if seconds.fitting < 1 else f"About {duration(seconds.fitting)}"
    if not seconds.validation:
        return f"{fitting}."
    return f"{fitting} to select the markers, then about {duration(seconds.validation)} to validate them."
