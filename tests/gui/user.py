"""Works the window as a person does, by clicks and keys."""

from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPushButton,
    QRadioButton,
)

from gui.frame.steps import METHOD
from gui.worker import Worker

LEFT = Qt.MouseButton.LeftButton
CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
PATIENCE = 30_000


class User:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.study = qtbot, window, window.study
        self.minds_unsaved_work = False
        self.come_back()
        # The pointer outlives a test, and a menu ignores a click on the spot where it rested as the menu opened.
        QTest.mouseMove(window.windowHandle(), window.rect().bottomRight())

    @property
    def pane(self):
        return self.window.pane

    def come_back(self):
        """Without a window manager, nothing gives the focus back after a dialog."""
        self.window.activateWindow()
        # A file that has just been read may raise a question meanwhile.
        self.wait(lambda: self.window.isActiveWindow() or QApplication.activeModalWidget() is not None)

    def wait(self, is_met):
        self.qtbot.waitUntil(lambda: bool(is_met()), timeout=PATIENCE)

    def settle(self):
        self.wait(lambda: not any(worker.has_threads for worker in self.window.findChildren(Worker)))
        QApplication.processEvents()
        if not self.minds_unsaved_work and self.question is not None:
            self.answer("Discard")

    @property
    def question(self):
        return next((each for each in self.window.findChildren(QMessageBox) if each.isVisible()), None)

    def answer(self, button):
        self.click(self.question.button(QMessageBox.StandardButton[button]))
        if self.window.isVisible() and self.file_dialog is None:
            self.come_back()
        self.settle()

    @property
    def file_dialog(self):
        return next((each for each in self.window.findChildren(QFileDialog) if each.isVisible()), None)

    def menu(self, *path):
        """Clicks through the menu bar, by the starts of the items' texts."""
        menu = self.window.menuBar()
        for text in path:
            action = next(each for each in menu.actions() if each.text().replace("&", "").startswith(text))
            assert action.isEnabled(), text
            self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
            if (menu := QMenu.menuInAction(action)) is not None:
                self.wait(menu.isVisible)
        if QApplication.activeModalWidget() is None:
            self.come_back()

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        where = (
            QPoint(8, widget.height() // 2)
            if isinstance(widget, QCheckBox | QRadioButton)
            else widget.rect().center()
        )
        self.qtbot.mouseClick(widget, LEFT, pos=where)

    def click_button(self, text, within=None):
        (button,) = (
            each
            for each in (within or self.pane).findChildren(QPushButton)
            if each.text() == text and each.isVisible()
        )
        self.click(button)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier, on=None):
        self.qtbot.keyClick(on or QApplication.focusWidget() or self.window, key, modifier)

    def pick(self, picker, text):
        """The first item that starts with `text`."""
        self.click(picker)
        self.qtbot.keyClick(picker.view(), Qt.Key.Key_Home)
        for _ in range(picker.findText(text, Qt.MatchFlag.MatchStartsWith)):
            self.qtbot.keyClick(picker.view(), Qt.Key.Key_Down)
        self.qtbot.keyClick(picker.view(), Qt.Key.Key_Return)
        assert picker.currentText().startswith(text)
        self.come_back()

    def type_file_name(self, path):
        name = self.file_dialog.findChild(QLineEdit, "fileNameEdit")
        name.setText(str(path))
        self.qtbot.keyClick(name, Qt.Key.Key_Return)

    def answer_dialog(self, path):
        self.type_file_name(path)
        self.come_back()

    def save_as(self, path):
        self.press(Qt.Key.Key_S, CONTROL | SHIFT)
        self.answer_dialog(path)
        self.settle()

    def set_seed(self, seed):
        self.go_to(METHOD)
        self.type_number(self.pane.tuning.fields["seed"], str(seed))

    def open_tab(self, bar, title):
        index = [bar.tabText(each) for each in range(bar.count())].index(title)
        self.qtbot.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
        QApplication.processEvents()

    def words_in_view(self):
        return " ".join(each.text() for each in self.pane.findChildren(QLabel) if each.isVisible())

    def drop(self, path):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(str(path))])
        details = QPoint(600, 400), Qt.DropAction.CopyAction, content, LEFT, Qt.KeyboardModifier.NoModifier
        for kind in (QDragEnterEvent, QDropEvent):
            QApplication.sendEvent(self.window.windowHandle(), kind(*details))
        self.settle()

    def go_to(self, step):
        self.click(self.window.rail.steps[step])
        QApplication.processEvents()

    def open_example(self, example_id="alzheimer"):
        self.click(self.window.start.example_tiles[example_id])
        self.settle()

    def tick(self, method_id):
        self.go_to(METHOD)
        self.click(self.pane.cards[method_id].tick)

    def type_number(self, field, text):
        field.box.selectAll()
        self.qtbot.keyClicks(field.box, text)

    def start_run(self):
        self.click(self.window.rail.run_button)

    def run(self):
        self.start_run()
        self.settle()

    def status(self, step):
        return self.window.rail.steps[step].status

    def choose(self, menu, text):
        (action,) = (each for each in menu.actions() if each.text() == text)
        menu.popup(QPoint(0, 0))
        self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
