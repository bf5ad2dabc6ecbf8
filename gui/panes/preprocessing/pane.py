"""The preset and the warnings, above tabs for the markers, the samples, the batches and the correlations."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt

from engine.preprocess.plan import GAPS, PRESETS, Gaps, Plan
from gui.look.theme import TIGHT
from gui.panes.pane import Pane, Shell
from gui.panes.preprocessing.checks import BatchesPage, CorrelationPage, WarningsPage
from gui.panes.preprocessing.markers import MarkersPage
from gui.panes.preprocessing.samples import SamplesPage
from gui.widgets.choices import Picker
from gui.widgets.layout import button, column, frame, row, scrolling
from gui.widgets.notice import Offer, Placeholder
from gui.widgets.tabs import Tabs
from gui.widgets.text import OneLine, tooltip

PAGES = (
    ("Markers", "What is done to each marker, and why.", MarkersPage),
    ("Samples", "A map that points out odd samples, and the allowance for dilution.", SamplesPage),
    ("Batches", "The data by plate or batch, before and after its correction.", BatchesPage),
    ("Correlation", "Which predictors go together.", CorrelationPage),
    ("Warnings", "What may make the results misleading.", WarningsPage),
)
MISSING: dict[Gaps | None, tuple[str, str]] = {
    **dict(GAPS.items()),
    None: (
        "Complete cases only",
        "Leaves out every row with a gap. Choose it only if your protocol says so.",
    ),
}


class PreprocessingPane(Pane):
    def __init__(self, shell: Shell) -> None:
        super().__init__("Preprocessing")
        self._study = shell.study
        self._last_usable: Plan | None = None
        self.preset = Picker("Preset", characters=24)
        self.preset.offer([(preset, title) for preset, (title, _) in PRESETS.items()])
        self.preset.setToolTip(tooltip("\n".join(": ".join(each) for each in PRESETS.values())))
        self.preset.picked.connect(lambda preset: self._change_plan(preset=preset))
        self.missing = Picker("Missing values", characters=24, on_pick=self._pick_missing)
        self.missing.offer(
            [(way, f"Gaps: {title[0].lower()}{title[1:]}") for way, (title, _) in MISSING.items()]
        )
        self.missing.setToolTip(tooltip("\n".join(": ".join(each) for each in MISSING.values())))
        self.tabs = Tabs(
            "Parts of the preprocessing", *((t, why, partial(page, shell)) for t, why, page in PAGES)
        )
        markers = self.tabs.page("Markers")
        assert isinstance(markers, MarkersPage)
        self.markers = markers
        self.warning = OneLine()
        self._more = button("", lambda: self.tabs.open("Warnings"), "link")
        self._caution = frame(
            row(self.warning, self._more, margins=(12, 0, TIGHT, 0), grow=self.warning), "caution"
        )
        self.tabs.strip.addWidget(self._caution, 1, Qt.AlignmentFlag.AlignVCenter)
        self.tabs.bar.currentChanged.connect(self._show_caution)
        self._content = scrolling(self.tabs)
        self.placeholder = Placeholder()
        layout = column(self.header(self.missing, self.preset), gap=TIGHT)
        for part in (self._content, self.placeholder):
            layout.addWidget(part, 1)
        self.setLayout(layout)
        self._study.dataset_changed.connect(self._forget_plan)
        self.follow(self._study.preview_changed)

    def refresh(self) -> None:
        recipe, preview = self._study.recipe, self._study.preview
        self.preset.show_value(recipe.preprocessing.preset)
        self.missing.show_value(None if recipe.design.complete_cases else recipe.preprocessing.missing)
        self.subtitle.setText(preview.summary if preview else "")
        preprocessor = preview.preprocessor if preview else None
        self._content.setVisible(preprocessor is not None)
        self.placeholder.setVisible(preprocessor is None)
        if preview is None or preprocessor is None:
            self._explain_absence()
        else:
            self._last_usable = preprocessor.plan
            count = len(preview.warnings)
            self._show_caution()
            self.warning.setText(preview.warnings[0] if count else "")
            self._more.setText(f"Read all {count}" if count > 1 else "Read it")
            self.tabs.count("Warnings", count)
            self.tabs.refresh()

    def _show_caution(self) -> None:
        preview = self._study.preview
        self._caution.setVisible(bool(preview and preview.warnings) and self.tabs.current != "Warnings")

    def _explain_absence(self) -> None:
        preview = self._study.preview
        if preview is None or self._study.previewer.is_busy:
            self.placeholder.say("Checking the data")
        elif preview.problem:
            self.placeholder.say("The data cannot be prepared yet", preview.problem, *self._ways_out())
        else:
            self.placeholder.say(
                "Pick the outcome first", "It is in the Dataset step, and decides which rows are used."
            )

    def _ways_out(self) -> list[Offer]:
        """With a cohort and no preprocessor, it is a choice of the plan that was refused."""
        if self._study.preview is None or self._study.preview.cohort is None:
            return []
        undo = ("Undo that choice", lambda: self._study.change(preprocessing=self._last_usable))
        reset = (
            "Make every marker automatic",
            lambda: self._change_plan(overrides={}, divide_by=None, median_quotient=False),
        )
        return [reset] if self._last_usable in (None, self._study.recipe.preprocessing) else [undo, reset]

    def _change_plan(self, **choices: object) -> None:
        self._study.change(preprocessing=replace(self._study.recipe.preprocessing, **choices))

    def _pick_missing(self, way: Gaps | None) -> None:
        design, plan = self._study.recipe.design, self._study.recipe.preprocessing
        self._study.change(
            design=replace(design, complete_cases=way is None),
            preprocessing=replace(plan, missing=way or plan.missing),
        )

    def _forget_plan(self) -> None:
        self._last_usable = None
