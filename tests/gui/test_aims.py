"""Each aim, from the Method pane to its answer, by clicks and keys."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton

from engine.methods.catalogue import COMPARE, FIND, PANEL, TEST
from engine.prediction.predictor import predictor_for
from engine.recipe import Validation
from engine.report.blocks.figure import Figure
from gui.app import open_window
from gui.frame.steps import METHOD, RESULTS
from gui.plots.canvas import Canvas
from gui.preferences import Preferences
from tests.gui.test_dataset import pick
from tests.gui.user import LEFT


def aim_at(user, aim):
    user.go_to(METHOD)
    user.click(user.pane.aim.buttons[aim.name])
    user.settle()
    return user.pane.aim


def add(user, key, *names):
    for name in names:
        picker = user.pane.aim.lists[key].add
        user.click(picker)
        user.qtbot.keyClick(picker.view(), Qt.Key.Key_Home)
        for _ in range(picker.findText(name)):
            user.qtbot.keyClick(picker.view(), Qt.Key.Key_Down)
        user.qtbot.keyClick(picker.view(), Qt.Key.Key_Return)
        user.come_back()
        user.settle()


def open_tab(user, title):
    user.go_to(RESULTS)
    user.open_tab(user.pane.tabs, title)
    user.settle()
    return user.pane.page.section.blocks


def test_a_new_window_aims_to_find_the_markers(qapp, kernels, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.runtime.warmup.Warmup.start", lambda warmup: None)
    with open_window(Preferences(tmp_path / "new.ini")) as window:
        assert window.study.recipe.methods == FIND.methods


def test_finding_markers_names_the_confirmed_ones_and_the_short_panel(user):
    user.open_example()
    aim_at(user, FIND)
    user.run()
    found = " ".join(getattr(each, "text", "") for each in open_tab(user, "Summary"))
    assert "confirmed to matter, at a false discovery rate of 10%" in found and "tau" in found
    assert "The Bayesian panel has" in found and "confirmed" in user.pane.subtitle.text()
    assert "Confidence" in [field.header for field in open_tab(user, "Selection")[-1].fields]


def test_the_full_list_is_one_click_away_and_changes_the_aim(user):
    user.open_example()
    aim = aim_at(user, FIND)
    user.click(user.pane.fold.toggle)
    assert not user.pane.cards["bolasso"].isVisible()
    user.click(user.pane.fold.toggle)
    user.tick("bolasso")
    assert aim.buttons[COMPARE.name].isChecked()


def test_a_click_in_the_plot_picks_the_size_and_the_model_follows(user):
    user.open_example()
    user.study.change(validation=Validation(folds=3, repeats=1, trees=False))
    user.type_number(aim_at(user, PANEL).options.fields["size"], "3")
    user.run()
    open_tab(user, "Selection")
    canvas = next(each for each in user.pane.findChildren(Canvas) if each.isVisible())
    before, axes = user.study.results.held_out("best-panel"), canvas.axes
    assert canvas.guide.value == 3
    user.qtbot.mouseClick(
        canvas.viewport(), LEFT, pos=QPoint(int(axes.pixel_x(6.2)), int(axes.area.center().y()))
    )
    user.settle()
    results = user.study.results
    assert canvas.guide.value == user.pane.page.size_box.value() == len(predictor_for(results).needed) == 6
    assert results.held_out("best-panel") not in (None, before)
    user.press(Qt.Key.Key_Left, on=canvas)
    user.settle()
    assert len(open_tab(user, "Model")[0].y.names) == 5
    assert any("picked after the results" in getattr(each, "text", "") for each in open_tab(user, "Summary"))


def test_a_specified_model_has_only_its_markers_until_the_aim_changes(user):
    user.open_example()
    aim = aim_at(user, TEST)
    add(user, "only", "tau", "Ab_42", "MIF")
    add(user, "adjusted", "age")
    user.click(
        next(each for each in aim.findChildren(QAbstractButton) if each.accessibleName() == "Remove MIF")
    )
    user.settle()
    user.run()
    table = open_tab(user, "Selection")[-1]
    assert set(table.fields[0].cells) == {"tau", "Ab_42", "age", "(Intercept)"}
    assert "p" in [field.header for field in table.fields]
    aim_at(user, FIND)
    assert user.study.results is None and len(user.study.preview.cohort.predictors) == 130


def test_a_dear_marker_gives_way(user):
    user.open_example()
    aim = aim_at(user, PANEL)
    add(user, "costs", "tau")
    user.type_number(type("Field", (), {"box": aim.lists["costs"].boxes["tau"]}), "500")
    user.click(aim.options.fields["budget"].automatic)
    user.settle()
    user.run()
    needed = predictor_for(user.study.results).needed
    assert user.study.recipe.design.costs == {"tau": 500} and len(needed) == 5 and "tau" not in needed


def test_the_markers_tab_plots_the_marker_that_is_picked(user):
    user.open_example()
    user.run()
    figure, table = open_tab(user, "Markers")
    assert isinstance(figure, Figure) and table.rows == 130
    user.pick(user.pane.page.picker, "Ab_42")
    user.settle()
    assert user.pane.page.section.blocks[0].title.startswith("Ab_42: AUC 0.7")


@pytest.fixture
def cancerseek(user, shared):
    user.drop(shared / "data/cancerseek_proteins.csv")
    pick(user, user.pane.outcome.column, "cancer")
    user.study.change(validation=Validation())
    user.settle()
    aim = aim_at(user, PANEL)
    user.type_number(aim.options.fields["size"], "4")
    user.click(aim.options.fields["specificity"].automatic)
    add(user, "adjusted", "Age", "Sex")
    add(user, "comparators", "CA-125 (U/ml)")
    return user


def test_the_best_four_proteins_against_one_marker_are_answered_in_one_run(cancerseek):
    cancerseek.run()
    opening = open_tab(cancerseek, "Summary")[0].text
    assert opening.startswith(
        "The model predicts cancer, and the markers add to Age and Sex. The best 4 markers beyond"
    )
    assert "At 95% specificity" in opening and "for CA-125 alone (positive at" in opening
    assert any(each.label.startswith("CA-125 alone") for each in open_tab(cancerseek, "Validation")[0].layers)
