"""What holds for every method: the horizon, the tuning, the seed and the validation."""

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QFrame, QWidget

from engine.cohort.cohort import Cohort
from engine.errors import Refusal
from engine.methods.catalogue import METHODS
from engine.recipe import VALIDATION_OPTIONS, validation_options
from engine.runtime.options import Option, Value
from engine.tuning.settings import TUNING_OPTIONS, Tuning
from engine.validation.measures import measures_for
from gui.look.theme import WIDE
from gui.state.study import Study
from gui.widgets.fold import Fold
from gui.widgets.form import form
from gui.widgets.layout import LayoutPart, column, frame
from gui.widgets.notice import Notice
from gui.widgets.number_edit import NumberEdit
from gui.widgets.option_form import OptionForm
from gui.widgets.text import label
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
SWITCH, *_OTHERS = VALIDATION_OPTIONS
_BEFORE_AN_OUTCOME = ("loss", *(option.name for option in _OTHERS if option.name != "horizon"))
HORIZON = next(option for option in _OTHERS if option.name == "horizon")


def card(title: str, *parts: LayoutPart) -> QFrame:
    return frame(column(label(title, "heading"), *parts, margins=(WIDE, 12, WIDE, 12)), "card")


class Settings(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        self._checker = Worker(self)
        self.horizon_problem = Notice("problem")
        self.horizon = NumberEdit(HORIZON.label, HORIZON.automatic, self.horizon_problem.say)
        self.horizon.entered.connect(self._change_horizon)
        self.horizon_meaning = label(kind="small", wrap=True)
        self._follow_up = card(
            "Time to event", form((self.horizon, HORIZON.advice)), self.horizon_meaning, self.horizon_problem
        )
        self.tuning = OptionForm((*TUNING_OPTIONS, SEED))
        self.tuning.changed.connect(self._change_tuning)
        self.validation = OptionForm((SWITCH,))
        self.details = OptionForm(
            [option for option in _OTHERS if option is not HORIZON], stacks_choices=True
        )
        for each in (self.validation, self.details):
            each.changed.connect(self._change_validation)
        self.fold = Fold("Options", lambda: self.details)
        self._tuning_note = label("How the strength of the penalty (λ) is chosen.", "small", wrap=True)
        validation = label("Tests the whole analysis on subjects that it has not seen.", "small", wrap=True)
        cards = (
            self._follow_up,
            card("Tuning", self._tuning_note, self.tuning),
            card("Validation", validation, self.validation, self.fold),
        )
        self.setLayout(column(*cards, gap=12))

    def refresh(self) -> None:
        recipe, preview = self._study.recipe, self._study.preview
        cohort = preview.cohort if preview else None
        settings = cohort.target.settings if cohort else _BEFORE_AN_OUTCOME
        self.tuning.show_values(asdict(recipe.tuning) | {SEED.name: recipe.seed})
        # A loss left over from another outcome stays in view, so that it can be put right.
        self.tuning.show_option("loss", "loss" in settings or recipe.tuning.loss != Tuning().loss)
        is_tuned = not all(METHODS[choice.id].gives_panel for choice in recipe.methods) or not recipe.methods
        self._tuning_note.setVisible(is_tuned)
        for option in TUNING_OPTIONS:
            if option.name != "loss" or not is_tuned:
                self.tuning.show_option(option.name, is_tuned)
        for each in (self.validation, self.details):
            each.show_values(asdict(recipe.validation))
        applying = [option.name for option in validation_options(settings)]
        for name in self.details.fields:
            self.details.show_option(name, name in applying)
        self._follow_up.setVisible(HORIZON.name in applying)
        self.horizon.show_value(recipe.validation.horizon)
        self._checker.cancel()
        if cohort is not None and HORIZON.name in applying:
            self._check_horizon(cohort, recipe.validation.horizon)

    def _check_horizon(self, cohort: Cohort, given: float | None) -> None:
        def show(meaning: str, problem: str = "") -> None:
            self.horizon_meaning.setText(meaning)
            self.horizon_meaning.setVisible(bool(meaning))
            self.horizon_problem.say(problem)

        def explain(horizon: float) -> None:
            time = cohort.design.outcome and cohort.design.outcome.time
            show(
                f"Risks are of an event by {cohort.target.moment(horizon)}. Type a time in the units of “{time}”."
            )

        self._checker.start(
            Task(
                "Checking",
                lambda job: measures_for(cohort.target).choose_horizon(given),
                explain,
                lambda text: show("", text),
            )
        )

    def _change_horizon(self, horizon: float | None) -> None:
        try:
            self._change_validation(HORIZON.name, horizon)
        except Refusal as refusal:
            self.horizon_problem.say(str(refusal))

    def _change_tuning(self, name: str, value: Value) -> None:
        if name == SEED.name:
            self._study.change(seed=value)
        else:
            self._study.change(tuning=replace(self._study.recipe.tuning, **{name: value}))

    def _change_validation(self, name: str, value: Value) -> None:
        self._study.change(validation=replace(self._study.recipe.validation, **{name: value}))
