"""A user who does anything at any time, often without waiting, meets no exception and no stale result."""

import random
from functools import cache

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from engine.analysis import run_analysis
from engine.cohort.examples import EXAMPLES
from engine.presentation import Naming
from engine.project.file import open_project
from engine.recipe import Recipe, Validation
from gui.frame.analyses import AnalysisPicker
from gui.frame.menus import what_is_in_view
from gui.frame.steps import METHOD, PREDICTION, RESULTS, STEPS
from tests.gui.user import CONTROL

ACTIONS = 80
SMALL = [example for example in EXAMPLES if example.id in ("efron", "wisconsin")]


class Fidget:
    def __init__(self, user, folder, seed):
        self.user, self.window, self.study = user, user.window, user.study
        self.folder, self.random = folder, random.Random(seed)
        self.results_checked = 0

    def act(self):
        weights = {
            self.open_example: 1,
            self.open_project: 1,
            self.change: 3,
            self.run: 4,
            self.cancel: 1,
            self.validate: 1,
            self.choose: 1,
            self.put_back: 1,
            self.look_around: 3,
            self.score: 1,
            self.save: 1,
            self.nearly_close: 1,
            self.undo: 2,
            self.redo: 1,
            self.duplicate: 1,
            self.switch: 2,
            self.relabel: 1,
        }
        self.random.choices(list(weights), list(weights.values()))[0]()
        if self.random.random() < 0.5:
            self.user.settle()
        QApplication.processEvents()
        self.user.come_back()
        self.answer(self.random.choice(["Save", "Discard", "Cancel"]))

    def answer(self, button):
        while self.user.question is not None or self.user.file_dialog is not None:
            if self.user.question is not None:
                self.user.answer(button)
            else:
                self.user.answer_dialog(self.folder / f"{self.random.getrandbits(40)}.lariat")

    def open_example(self):
        self.window.open_example(self.random.choice(SMALL))

    def open_project(self):
        if projects := sorted(self.folder.glob("*.lariat")):
            self.window.open_file(self.random.choice(projects))

    def change(self):
        """With no events in between, since a file that is being opened would take the pane away."""
        self.user.click(self.window.rail.steps[METHOD])
        pane, chance = self.user.pane, self.random.random()
        if chance < 0.5:
            self.user.type_number(pane.tuning.fields["seed"], str(self.random.randrange(3)))
        elif chance < 0.75 and self.study.source is not None:
            self.study.reread(self.study.recipe.reading)
        else:
            self.user.click(pane.cards["adaptive-lasso"].tick)

    def run(self):
        self.user.press(Qt.Key.Key_4, CONTROL)
        self.user.press(Qt.Key.Key_R, CONTROL)

    def cancel(self):
        self.user.press(Qt.Key.Key_Period, CONTROL)

    def validate(self):
        self.window.menus.validate.trigger()

    def choose(self):
        if self.study.results is not None:
            self.study.choose("lasso", self.random.choice(["min", "1se", 0.05]))

    def put_back(self):
        self.study.restore_run_settings()

    def undo(self):
        self.user.press(Qt.Key.Key_Z, CONTROL, self.window)

    def redo(self):
        self.user.press(Qt.Key.Key_Y, CONTROL, self.window)

    def duplicate(self):
        self.user.press(Qt.Key.Key_D, CONTROL, self.window)

    def switch(self):
        picker = self.window.findChild(AnalysisPicker).picker
        if picker.isEnabled():
            self.user.press(self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]), on=picker)

    def relabel(self):
        self.study.present(
            labels={self.study.dataset.columns[2].name: Naming(label=f"Label {self.random.randrange(3)}")}
        )

    def look_around(self):
        self.user.go_to(self.random.randrange(len(STEPS)))

    def score(self):
        self.window.score_file(self.random.choice(SMALL).path)

    def save(self):
        self.user.press(Qt.Key.Key_S, CONTROL)

    def nearly_close(self):
        if self.window.isWindowModified() and not self.window.saver.worker.is_busy:
            self.user.press(Qt.Key.Key_Q, CONTROL)
            assert self.user.question is not None
            self.answer("Cancel")

    def check(self):
        window, study, results = self.window, self.study, self.study.results
        assert "unexpected" not in window.problem.text + study.run_problem
        assert window.isVisible() and window.isWindowModified() == window.document.is_modified
        attempt = window.scorer.attempt
        assert attempt is None or attempt.predictor.results is results
        if results is None:
            assert not window.menus.report.isEnabled() and not window.menus.export_scores.isEnabled()
            assert window.step not in (RESULTS, PREDICTION) or what_is_in_view(window.pane) == ([], [])
            return
        assert results.recipe == study.recipe and results.cohort.dataset is study.dataset
        if (lasso := results.methods["lasso"]).state == "done":
            assert np.array_equal(
                lasso.fit.curve.cv_mean, fresh_curve(study.dataset, study.recipe.seed).cv_mean
            )
            self.results_checked += 1


@cache
def fresh_curve(dataset, seed):
    design = next(example.design for example in SMALL if example.path.name == dataset.name)
    recipe = Recipe(design=design, seed=seed, validation=Validation(enabled=False))
    return run_analysis(dataset, recipe).methods["lasso"].fit.curve


@pytest.mark.parametrize("seed", [1, 2])
def test_random_actions(user, tmp_path, monkeypatch, caplog, seed):
    monkeypatch.setattr("gui.files.recovery.SECONDS_BEFORE_COPY", 0.2)
    monkeypatch.setattr("gui.panes.simulation.lab.usual_folder", lambda: tmp_path / "simulations")
    user.study.change(validation=Validation(enabled=False, folds=2, repeats=1, trees=False))
    user.open_example("efron")
    user.run()
    user.minds_unsaved_work = True
    fidget = Fidget(user, tmp_path, seed)
    fidget.check()
    for _ in range(ACTIONS):
        fidget.act()
        fidget.check()
    user.settle()
    fidget.answer("Cancel")
    user.set_seed(99)
    user.press(Qt.Key.Key_Q, CONTROL)
    user.answer("Save")
    if user.file_dialog is not None:
        user.type_file_name(tmp_path / "last")
        user.settle()
    assert not user.window.isVisible() and open_project(user.window.document.path).recipe.seed == 99
    assert fidget.results_checked > 1 and not caplog.records
    assert not list(tmp_path.rglob("*.tmp")) and not list(tmp_path.glob("Recovery/*"))
