"""How the standard widgets look. A widget's `kind` property picks a variant; the theme fills in the names."""

from string import Template

STYLESHEET = Template("""
QLabel[kind="brand"] { font-size: $brand; font-weight: 600; }
QLabel[kind="title"] { font-size: $title; font-weight: 600; }
QLabel[kind="heading"] { font-size: $heading; font-weight: 600; }
QLabel[kind="strong"], QCheckBox[kind="strong"], QRadioButton { font-weight: 600; }
QLabel[kind="muted"] { color: $muted; }
QLabel[kind="small"] { color: $muted; font-size: $small; }
QLabel[kind="badge"] { color: $accent; background: $accent_wash; font-size: $small; font-weight: 600;
    border-radius: 6px; padding: 0 8px; margin: 2px 0; }
QToolTip { background: $page; color: $ink; border: 1px solid $outline; padding: 4px; }

QFrame[kind="rail"] { background: $panel; border-right: 1px solid $line; }
QFrame[kind="bar"] { border-top: 1px solid $line; }
QFrame[kind="card"] { background: $panel; border-radius: 8px; }
QFrame[kind="row"] { border: 0 solid $line; border-bottom: 1px solid $line; }
QFrame[kind="drop"] { background: $panel; border: 2px dashed $outline; border-radius: 12px; }
QFrame[kind="dropping"] { background: $accent_wash; border: 2px dashed $accent; border-radius: 12px; }
QFrame[kind="caution"] { background: $caution_wash; border-left: 3px solid $caution; }
QFrame[kind="problem"] { background: $problem_wash; border-left: 3px solid $problem; }
QScrollArea, QAbstractScrollArea::corner { border: none; }

QPushButton { background: $page; border: 1px solid $outline; border-radius: 6px; padding: 5px 14px;
    outline: 0; }
QPushButton:hover, QPushButton:pressed { background: $hover; }
QPushButton:focus { border-color: $accent; }
QPushButton:disabled { color: $disabled; border-color: $line; }
QPushButton::menu-indicator { image: url("$icons/down.svg"); width: 12px; height: 12px;
    subcontrol-position: center right; right: 8px; }
QPushButton[kind="menu"] { padding-right: 26px; }
QPushButton[kind="primary"] { background: $accent_fill; border: 2px solid $accent_fill; color: white;
    font-weight: 600; padding: 6px 18px; }
QPushButton[kind="primary"]:hover { background: $accent_pressed; border-color: $accent_pressed; }
QPushButton[kind="primary"]:focus { border-color: $ink; }
QPushButton[kind="primary"]:disabled { background: $hover; border-color: $hover; color: $disabled; }
QPushButton[kind="link"] { background: transparent; border-color: transparent; color: $accent;
    padding: 2px 4px; text-align: left; }
QPushButton[kind="link"]:hover { background: $hover; }
QPushButton[kind="link"]:focus { border-color: $accent; }
QPushButton[kind="tile"] { border-color: $line; border-radius: 8px; padding: 0; }
QPushButton[kind="tile"]:hover, QPushButton[kind="tile"]:focus { background: $panel; border-color: $accent; }
QPushButton[kind="step"] { background: transparent; border-color: transparent; padding: 0; }
QPushButton[kind="step"]:hover { background: $hover; }
QPushButton[kind="step"]:checked { background: $accent_wash; }
QPushButton[kind="step"]:focus { border-color: $accent; }
QFrame[kind="segments"] { background: $hover; border-radius: 7px; }
QPushButton[kind="segment"] { background: transparent; border-color: transparent; color: $muted;
    padding: 3px 12px; }
QPushButton[kind="segment"]:checked { background: $page; border-color: $outline; color: $ink; }
QPushButton[kind="segment"]:focus { border-color: $accent; }
QPushButton[kind="segment"]:disabled { color: $disabled; }
QToolButton { border: 1px solid transparent; border-radius: 5px; padding: 2px; }
QToolButton:hover { background: $hover; }
QToolButton:focus { border-color: $accent; }
QToolButton::menu-indicator { image: none; }

QLineEdit, QComboBox, QAbstractSpinBox { background: $page; border: 1px solid $outline; border-radius: 6px;
    padding: 4px 8px; }
QLineEdit:focus, QComboBox:focus, QAbstractSpinBox:focus { border-color: $accent; }
QLineEdit:disabled, QComboBox:disabled, QAbstractSpinBox:disabled { border-color: $line; color: $disabled; }
QLineEdit[kind="filter"] { padding: 2px; }
QComboBox { combobox-popup: 0; }
QComboBox::drop-down { border: none; width: 24px; }
QComboBox::down-arrow { image: url("$icons/down.svg"); width: 12px; height: 12px; }
QComboBox QAbstractItemView { background: $page; border: 1px solid $outline; outline: 0;
    selection-background-color: $accent_wash; selection-color: $ink; }
QComboBox QAbstractItemView::item { padding: 4px 6px; }
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { border: none; width: 22px; }
QAbstractSpinBox::up-arrow { image: url("$icons/up.svg"); width: 10px; height: 10px; }
QAbstractSpinBox::down-arrow { image: url("$icons/down.svg"); width: 10px; height: 10px; }
QCheckBox, QRadioButton { spacing: 8px; outline: 0; }
QListWidget[kind="ticks"] { border: 1px solid $outline; border-radius: 6px; padding: 2px; }
QCheckBox::indicator, QListWidget::indicator { width: 14px; height: 14px; border: 1px solid $muted;
    border-radius: 4px; background: $page; }
QCheckBox::indicator:checked, QListWidget::indicator:checked { background: $accent_fill;
    border-color: $accent_fill; image: url("$icons/tick.svg"); }
QRadioButton::indicator { width: 14px; height: 14px; border: 1px solid $muted; border-radius: 8px; }
QRadioButton::indicator:checked { width: 6px; height: 6px; border: 5px solid $accent_fill; }
QRadioButton::indicator:focus { border-color: $ink; }
QCheckBox::indicator:focus { width: 12px; height: 12px; border: 2px solid $ink; }

QListWidget[kind="contents"] { background: transparent; border: none; outline: 0; }
QListWidget[kind="contents"]::item { padding: 4px 4px 4px 12px; border-radius: 5px; }
QListWidget[kind="contents"]::item:hover { background: $hover; }
QListWidget[kind="contents"]::item:selected { background: $accent_wash; color: $ink; }
QListWidget[kind="contents"]::item:selected:focus { background: $accent_fill; color: white; }
QListWidget[kind="contents"]::item:disabled { background: transparent; color: $ink; padding-left: 0; }

QTabBar { outline: 0; }
QTabBar::tab { color: $muted; padding: 7px 12px; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: $ink; }
QTabBar::tab:selected { color: $accent; border-bottom-color: $accent; }
QTabBar::tab:selected:focus { background: $accent_wash; }
QTabBar QToolButton { background: $page; }

QTableView { border: none; border-bottom: 1px solid $line; selection-background-color: $accent_wash;
    selection-color: $ink; }
QTableView[kind="whole"] { border-bottom-color: transparent; }
QTableView[kind="pinned"] { border-right: 1px solid $line; }
QTableView::item { padding: 0 8px; border-bottom: 1px solid $line; }
QTableView::item:selected { background: $accent_wash; color: $ink; }
QHeaderView { background: $panel; }
QHeaderView::section { background: $panel; color: $muted; font-weight: 600; border: none; padding: 5px 11px; }
QHeaderView::up-arrow { image: url("$icons/up.svg"); width: 10px; subcontrol-position: top center; }
QHeaderView::down-arrow { image: url("$icons/down.svg"); width: 10px; subcontrol-position: top center; }
QHeaderView::up-arrow, QHeaderView::down-arrow { height: 10px; subcontrol-origin: margin; }

QScrollBar { background: transparent; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: $outline; border-radius: 3px; margin: 3px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }

QProgressBar { background: $hover; border: none; border-radius: 3px; min-height: 6px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }

QMenuBar { background: $panel; border-bottom: 1px solid $line; }
QMenuBar::item { padding: 4px 10px; background: transparent; }
QMenuBar::item:selected { background: $hover; }
QMenu { background: $page; border: 1px solid $outline; padding: 4px; }
QMenu::item { padding: 5px 24px 5px 12px; border-radius: 4px; }
QMenu::item:selected { background: $accent_wash; }
QMenu::item:disabled { color: $disabled; }
QMenu::separator { height: 1px; background: $line; margin: 4px 8px; }
""")
