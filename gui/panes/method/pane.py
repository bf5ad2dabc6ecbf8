"""The methods to run, their tuning and validation, the seed, and how long it will take."""

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QMenu

from engine.analysis import estimate_seconds
from engine.methods.catalogue import METHODS, PRESETS
from engine.methods.choice import MethodChoice
from engine.options import Option, Value
from engine.recipe import VALIDATION_OPTIONS
from engine.tuning.settings import TUNING_OPTIONS
from gui.panes.method.card import MethodCard
from gui.panes.pane import Pane, Shell
from gui.theme import GAP, MARGIN, WIDE
from gui.widgets.fold import Fold
from gui.widgets.layout import button, column, frame, row, scrolling
from gui.widgets.option_form import OptionForm
from gui.widgets.text import duration, label, tooltip, without_shortcut
from gui.worker import Task, Worker

SEED = Option(
    "seed",
    "Random seed",
    "The same seed gives the same folds and resamples. Change it to see how much a result owes to chance, "
    "never to find a result that you prefer.",
    0,
    high=2**31 - 1,
    whole=True,
)


class MethodPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Method")
        self._study = study = shell.study
        self._estimator = Worker(self)
        self.subtitle.setText("Tick one, or several to compare")
        self.cards = {method_id: MethodCard(method) for method_id, method in METHODS.items()}
        for card in self.cards.values():
            card.ticked.connect(self._tick)
            card.made_primary.connect(self._make_primary)
            card.changed.connect(self._replace_choice)
        self.presets = button("Presets", kind="menu")
        self.presets.setMenu(self._preset_menu())
        self.tuning = OptionForm((*TUNING_OPTIONS, SEED))
        self.tuning.changed.connect(self._change_tuning)
        self.validation = OptionForm(VALIDATION_OPTIONS[:1])
        self._validation_details = OptionForm(VALIDATION_OPTIONS[1:])
        for form in (self.validation, self._validation_details):
            form.changed.connect(self._change_validation)
        self.estimate = label(wrap=True)

        advice = label(
            "How the strength of the penalty (λ) is chosen. The defaults suit most studies.",
            "small",
            wrap=True,
        )
        tuning = frame(column(label("Tuning", "heading"), advice, self.tuning, margins=WIDE), "card")
        details = Fold("Advanced options", lambda: self._validation_details)
        validation = frame(
            column(label("Validation", "heading"), self.validation, details, margins=WIDE), "card"
        )
        time = frame(column(label("Run time", "heading"), self.estimate, margins=WIDE), "card")
        page = row(
            column(*self.cards.values(), None, gap=0),
            column(time, tuning, validation, None, gap=WIDE),
            gap=MARGIN,
        )
        page.setContentsMargins(MARGIN, GAP, MARGIN, WIDE)
        page.setStretch(0, 3)
        page.setStretch(1, 2)
        self.setLayout(column(self.header(self.presets), scrolling(frame(page))))
        self.presets.setVisible(bool(PRESETS))
        self.follow(study.recipe_changed, study.preview_changed)

    def refresh(self) -> None:
        recipe = self._study.recipe
        chosen = {choice.id: choice for choice in recipe.methods}
        for method_id, card in self.cards.items():
            card.show_choice(chosen.get(method_id), is_primary=method_id == next(iter(chosen), None))
        self.tuning.show_values(asdict(recipe.tuning) | {SEED.name: recipe.seed})
        for form in (self.validation, self._validation_details):
            form.show_values(asdict(recipe.validation))
        self._estimate()

    def _preset_menu(self) -> QMenu:
        menu = QMenu(self, toolTipsVisible=True)
        for preset in PRESETS:
            action = menu.addAction(without_shortcut(preset.name))
            action.setToolTip(tooltip(preset.advice))
            action.triggered.connect(lambda *_, methods=preset.methods: self._choose(*methods))
        return menu

    def _estimate(self) -> None:
        recipe, preview = self._study.recipe, self._study.preview
        if not recipe.methods or preview is None or preview.cohort is None or preview.preprocessor is None:
            self._estimator.cancel()
            self.estimate.setText("Shown once the outcome and a method are chosen.")
            return
        cohort, preprocessor = preview.cohort, preview.preprocessor

        def show(seconds: float) -> None:
            self.estimate.setText("Under a second" if seconds < 1 else f"About {duration(seconds)}")

        self._estimator.start(
            Task(
                "Estimating",
                lambda job: estimate_seconds(cohort, preprocessor, recipe),
                show,
                self.estimate.setText,
            )
        )

    def _choose(self, *methods: MethodChoice) -> None:
        self._study.change(methods=methods)

    def _tick(self, method_id: str, is_ticked: bool) -> None:
        others = [choice for choice in self._study.recipe.methods if choice.id != method_id]
        self._choose(*others, *([MethodChoice(method_id)] if is_ticked else []))

    def _make_primary(self, method_id: str) -> None:
        self._choose(*sorted(self._study.recipe.methods, key=lambda choice: choice.id != method_id))

    def _replace_choice(self, new: MethodChoice) -> None:
        self._choose(*(new if choice.id == new.id else choice for choice in self._study.recipe.methods))

    def _change_tuning(self, name: str, value: Value) -> None:
        if name == SEED.name:
            self._study.change(seed=value)
        else:
            self._study.change(tuning=replace(self._study.recipe.tuning, **{name: value}))

    def _change_validation(self, name: str, value: Value) -> None:
        self._study.change(validation=replace(self._study.recipe.validation, **{name: value}))
