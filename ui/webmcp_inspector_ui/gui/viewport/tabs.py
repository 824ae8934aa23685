"""The strip of tabs and popups."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QTabBar

from webmcp_inspector_ui.gui.controller import Controller
from webmcp_inspector_ui.gui.widgets.basics import caption, tooltip
from webmcp_inspector_ui.gui.widgets.layouts import STRETCH, row


class TabStrip(QFrame):
    """The session's tabs. It is hidden while there is only one."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._ids: list[str] = []
        self.setObjectName("strip")
        self.bar = QTabBar(expanding=False, tabsClosable=not controller.recorded, elideMode=Qt.TextElideMode.ElideRight)
        self.bar.setAccessibleName("Tabs")
        self.setLayout(row(self.bar, STRETCH))
        self.bar.currentChanged.connect(lambda index: controller.show_tab(self._ids[index]))
        self.bar.tabCloseRequested.connect(
            lambda index: controller.run_task(controller.live.close_tab(self._ids[index]))
        )
        self.hide()

    def refresh(self) -> None:
        state, bar = self._controller.state, self.bar
        self._ids = list(state.tabs)
        self.setVisible(len(self._ids) > 1)
        bar.blockSignals(True)
        while bar.count() > len(self._ids):
            bar.removeTab(bar.count() - 1)
        for index, tab in enumerate(state.tabs.values()):
            if index == bar.count():
                bar.addTab("")
            document = state.documents.get(tab.id)
            note = " · waiting for you" if tab.dialog else " · loading" if tab.loading else ""
            if (text := f"{tab.number}  {caption(tab.title or 'New tab', 28)}{note}") != bar.tabText(index):
                bar.setTabText(index, text)
                bar.setTabToolTip(index, tooltip(document.url if document else ""))
            if tab.id == self._controller.session.tab:
                bar.setCurrentIndex(index)
        bar.blockSignals(False)
