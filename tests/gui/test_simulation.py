"""The Simulation pane, worked by clicks and keys."""

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from engine.cohort.examples import EXAMPLES
from engine.simulation.runner import run_study
from engine.simulation.scenarios import SCENARIOS
from gui.frame.steps import SIMULATION
from gui.panes.simulation.pane import SimulationPane
from gui.widgets.table_view import TableView
from tests.gui.test_dataset import pick
from tests.gui.user import CONTROL


def open_pane(user):
    user.go_to(SIMULATION)
    user.wait(lambda: user.pane.bench)
    user.settle()
    return user.pane


@pytest.fixture
def pane(user, tmp_path, monkeypatch):
    monkeypatch.setattr("gui.panes.simulation.lab.usual_folder", lambda: tmp_path / "kept")
    return open_pane(user)


def type_list(user, field, text):
    field.line.selectAll()
    user.qtbot.keyClicks(field.line, text)


def quick_study(user, pane, replicates):
    user.pick(pane.bench.source, "Araveeporn")
    user.settle()
    user.type_number(pane.bench.form.fields["replicates"], str(replicates))


def simulate(user, pane):
    user.click(pane.run_button)
    user.settle()


def tables(pane):
    views = pane.bench.findings.findChildren(TableView)
    return {view.model.table.title: view.model.table for view in views if view.isVisible()}


def open_tab(user, pane, title):
    tabs = pane.bench.findings.tabs
    index = [tabs.tabText(each) for each in range(tabs.count())].index(title)
    user.qtbot.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(index).center())
    user.settle()


def test_a_scenario_runs_without_a_data_file_and_exports_beside_the_paper(user, pane, tmp_path):
    quick_study(user, pane, 5)
    user.click(pane.bench.form.fields["as_published"])
    assert not pane.export_button.isEnabled()
    simulate(user, pane)

    expected = run_study(
        SCENARIOS["araveeporn2021-p20-n15-var1"].study.edited(replicates=5, as_published=True)
    )
    accuracy = expected.cells[15, "lasso"].estimate("mean_training_accuracy").value
    assert tables(pane)["Main results"].fields[1].cells[0].startswith(f"{accuracy:.1%}")
    open_tab(user, pane, "As in the paper")
    (table,) = tables(pane).values()
    assert table.fields[1].cells[0] == "87.11% (3)"

    user.click(pane.export_button)
    user.answer_dialog(tmp_path / "study.xlsx")
    user.settle()
    assert "87.11% (3)" in {
        cell
        for row in openpyxl.load_workbook(tmp_path / "study.xlsx")["As in the paper"].values
        for cell in row
    }
    assert user.window.activity.message.text() == "Saved study.xlsx"


def test_plots_are_live_and_a_stopped_study_resumes_in_a_new_pane(user, pane):
    quick_study(user, pane, 5000)
    user.click(pane.run_button)
    user.wait(lambda: tables(pane) and pane.bench.lab.findings.replicates >= 3)
    assert pane.run_button.text() == "Stop" and not pane.export_button.isEnabled()
    user.click(pane.run_button)
    user.settle()
    stopped = pane.bench.lab.findings
    assert pane.run_button.text() == "Resume" and pane.export_button.isEnabled()
    assert pane.subtitle.text() == f"Stopped after {stopped.replicates} of 5,000 replicates"

    later = SimulationPane(user.window.shell)
    pane.parent().addWidget(later)
    pane.parent().setCurrentWidget(later)
    user.wait(lambda: later.bench)
    assert later.bench.lab.study == stopped.study
    user.type_number(later.bench.form.fields["replicates"], str(stopped.replicates + 2))
    simulate(user, later)
    resumed = later.bench.lab.findings
    whole = run_study(resumed.study)
    assert resumed.is_complete
    for key, cell in whole.cells.items():
        assert resumed.cells[key].scores["test_accuracy"].tolist() == cell.scores["test_accuracy"].tolist()


def test_the_windows_keys_act_on_the_simulation_while_it_is_in_view(user, pane):
    quick_study(user, pane, 5000)
    user.press(Qt.Key.Key_R, CONTROL)
    user.wait(lambda: pane.bench.lab.findings and pane.bench.lab.findings.replicates)
    assert user.status(SIMULATION).summary == "Running…"
    user.press(Qt.Key.Key_Period, CONTROL)
    assert not pane.is_running
    user.press(Qt.Key.Key_E, CONTROL)
    assert user.file_dialog.selectedFiles()[0].endswith("Simulation results.xlsx")


def test_an_edit_makes_a_custom_design_and_hides_the_old_results(user, pane):
    quick_study(user, pane, 2)
    simulate(user, pane)
    form = pane.bench.form
    user.click(form.design_fold.toggle)
    user.type_number(form.fields["predictors"], "25")
    assert pane.bench.scenario.currentIndex() == -1
    assert not tables(pane) and not pane.export_button.isEnabled()

    user.type_number(form.fields["predictors"], "20")
    user.settle()
    assert pane.bench.scenario.currentText().startswith("20 markers") and tables(pane)


def test_a_setting_that_cannot_be_used_says_why_and_blocks_the_run(user, pane):
    form = pane.bench.form
    type_list(user, form.sizes, "100, many")
    assert "Subjects" in pane.bench.problem.text and not pane.run_button.isEnabled()
    type_list(user, form.sizes, "200, 100")
    user.click(form.design_fold.toggle)
    type_list(user, form.fields["effects"], "1, -0.5")
    assert not pane.bench.problem.text and pane.run_button.isEnabled()
    assert (pane.bench.lab.study.sizes, pane.bench.lab.study.design.effects) == ((100, 200), (1, -0.5))

    for tick in form.ticks.values():
        if tick.isChecked():
            user.qtbot.keyClick(tick, Qt.Key.Key_Space)
    simulate(user, pane)
    assert pane.bench.problem.text == "No method is chosen; choose at least one."


def test_a_saved_design_opens_again(user, pane, tmp_path):
    type_list(user, pane.bench.form.sizes, "50, 80")
    custom = pane.bench.lab.study
    user.click_button("Save design…")
    user.answer_dialog(tmp_path / "design.json")
    user.settle()
    user.pick(pane.bench.source, "Guo")
    user.click_button("Open design…")
    user.answer_dialog(tmp_path / "design.json")
    user.settle()
    assert pane.bench.lab.study == custom and pane.bench.form.sizes.line.text() == "50, 80"


def test_like_my_data_follows_the_open_file(user, pane):
    examples = {example.id: example for example in EXAMPLES}

    def open_example(id):
        user.window.open_example(examples[id])
        user.settle()
        user.go_to(SIMULATION)
        user.settle()

    user.pick(pane.bench.source, "Like my data")
    assert "open a file" in pane.bench.problem.text and not pane.run_button.isEnabled()
    open_example("efron")
    form = pane.bench.form
    for marker in list(form.planted.effects):
        user.click(form.planted.remove_buttons[marker])
        user.settle()
    pick(user, form.planted.marker, "bmi")
    assert form.planted.marker.findText("bmi") == -1
    user.type_number(form.planted.forms["bmi"].fields["bmi"], "0.5")
    user.type_number(form.fields["replicates"], "10")
    type_list(user, form.sizes, "12, 300")
    simulate(user, pane)
    assert pane.bench.lab.study.design.effects == {"bmi": 0.5}
    assert tables(pane)["Subjects needed"].fields[1].cells == ["12 to 300"] * 2

    bar = pane.bench.findings.pages.currentWidget().findChild(QScrollArea).verticalScrollBar()
    bar.setValue(bar.maximum())
    assert bar.value() > 0
    user.type_number(form.fields["replicates"], "11")
    simulate(user, pane)
    assert pane.bench.findings.pages.currentWidget().findChild(QScrollArea).verticalScrollBar().value() == 0

    open_example("wisconsin")
    assert not tables(pane) and not pane.export_button.isEnabled()
    assert "bmi" not in pane.bench.lab.study.design.effects and pane.run_button.isEnabled()


def test_all_measures_fit_a_small_screen(user, pane):
    user.window.resize(1280, 720)
    form = pane.bench.form
    user.type_number(form.fields["replicates"], "2")
    type_list(user, form.sizes, "100, 150")
    for method, tick in form.ticks.items():
        if tick.isChecked() != (method in ("lasso", "adaptive-elastic-net")):
            user.click(tick)
    simulate(user, pane)
    open_tab(user, pane, "All measures")
    user.wait(lambda: "All measures" in tables(pane))
    (view,) = (each for each in pane.findChildren(TableView) if each.isVisible())
    assert view.model.table.rows > 40 and not view.grid.horizontalScrollBar().maximum()
