"""Popups that choose a date, a time or a colour, and give it back as text."""

import re
from collections.abc import Callable

from PySide6.QtCore import QDate, QPoint, Qt, QTime
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCalendarWidget, QColorDialog, QFrame, QTimeEdit, QWidget

from webmcp_inspector_ui.gui.widgets.basics import button
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, column, row

PICKER_ICONS = {
    **dict.fromkeys(("date", "date-time", "local-date-time", "month", "week"), "calendar"),
    **dict.fromkeys(("time", "local-time"), "history"),
    "color": "symbol-color",
}


def open_picker(
    parent: QWidget,
    at: QPoint,
    kind: str,
    text: str,
    on_pick: Callable[[str], None],
    limits: tuple[str, str] = ("", ""),
) -> QWidget:
    picker: QWidget
    if kind == "color":
        picker = _colour_picker(parent, text, on_pick)
    else:
        picker = DateTimePicker(parent, kind, text, on_pick, limits)
        picker.adjustSize()
        screen = parent.screen().availableGeometry()
        picker.move(min(at.x(), screen.right() - picker.width()), min(at.y(), screen.bottom() - picker.height()))
    picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    picker.show()
    return picker


def _colour_picker(parent: QWidget, text: str, on_pick: Callable[[str], None]) -> QColorDialog:
    dialog = QColorDialog(QColor(text if QColor.isValidColorName(text) else "#000000"), parent)
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    dialog.colorSelected.connect(lambda colour: on_pick(colour.name()))
    return dialog


def _date_in(text: str) -> QDate:
    if week := re.match(r"(\d{4})-W(\d\d)", text):
        fourth = QDate(int(week[1]), 1, 4)  # Always in week 1.
        return fourth.addDays(7 * (int(week[2]) - 1))
    return QDate.fromString(f"{text}-01"[:10], Qt.DateFormat.ISODate)


class DateTimePicker(QFrame):
    """A popup calendar and clock."""

    def __init__(
        self, parent: QWidget, kind: str, text: str, on_pick: Callable[[str], None], limits: tuple[str, str]
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self._kind, self._on_pick = kind, on_pick
        self.calendar, self.clock = QCalendarWidget(), QTimeEdit()
        has_date, has_time = kind not in ("time", "local-time"), "time" in kind
        clear, confirm = button("Clear", lambda: self._give("")), button("Set", self.confirm, style="primary")
        buttons = row(self.clock, STRETCH, clear, confirm)
        self.setLayout(column(self.calendar, buttons, margins=(6, 6, 6, 6), spacing=6))
        self.calendar.setVisible(has_date)
        self.clock.setVisible(has_time)
        self.clock.setDisplayFormat("HH:mm")
        self.clock.setAccessibleName("Time")
        if kind != "week":
            self.calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        for limit, apply in zip(limits, (self.calendar.setMinimumDate, self.calendar.setMaximumDate), strict=True):
            if (date := _date_in(limit)).isValid():
                apply(date)
        if (date := _date_in(text)).isValid():
            self.calendar.setSelectedDate(date)
        clock = re.search(r"(\d\d):(\d\d)", text)
        self.clock.setTime(QTime(int(clock[1]), int(clock[2])) if clock else QTime(12, 0))
        self.calendar.activated.connect(self.confirm)
        if not has_time:
            self.calendar.clicked.connect(self.confirm)
        (self.calendar if has_date else self.clock).setFocus()

    def confirm(self) -> None:
        date, time = self.calendar.selectedDate(), self.clock.time().toString("HH:mm")
        day = date.toString(Qt.DateFormat.ISODate)
        week, year = date.weekNumber()
        texts = {"date": day, "month": day[:7], "week": f"{year}-W{week:02}", "time": f"{time}:00Z", "local-time": time}
        texts |= {"date-time": f"{day}T{time}:00Z", "local-date-time": f"{day}T{time}"}
        self._give(texts[self._kind])

    def _give(self, text: str) -> None:
        self.close()
        self._on_pick(text)
