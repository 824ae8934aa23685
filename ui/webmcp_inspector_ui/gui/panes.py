"""The arrangement of the panels in the window, which is saved between runs."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtWidgets import QSplitter, QWidget

_USUAL_WINDOW = QSize(1440, 900)
_SIDEBAR = 290
_LESSON_SHARES = (0.21, 0.28, 0.51)


class Panes:
    """The splitters between the panels."""

    def __init__(self, sidebar: QWidget, page: QWidget, timeline: QWidget, tool: QWidget, details: QWidget) -> None:
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._upper = _split(across, {sidebar: 0, page: 1}, [_SIDEBAR, 750])
        left = _split(down, {self._upper: 2, timeline: 1}, [530, 290])
        right = _split(down, {tool: 2, details: 1}, [530, 290])
        self.whole = _split(across, {left: 1, right: 0}, [1040, 400])
        self._splitters = {"upper": self._upper, "left": left, "right": right, "whole": self.whole}

    def restore(self, layout: dict[str, str]) -> None:
        window = self.whole.window()
        saved = {name: QByteArray.fromBase64(text.encode()) for name, text in layout.items()}
        window.resize(window.screen().availableSize().boundedTo(_USUAL_WINDOW))
        window.restoreGeometry(saved.get("window", QByteArray()))
        for name, splitter in self._splitters.items():
            splitter.restoreState(saved.get(name, QByteArray()))

    def saved(self) -> dict[str, str]:
        """Return the layout to store. A splitter that has made room for a lesson is left out."""
        usual = {name: each.saveState() for name, each in self._splitters.items() if each.count() == 2}
        states = {"window": self.whole.window().saveGeometry(), **usual}
        return {name: bytes(state.toBase64().data()).decode() for name, state in states.items()}

    def add_lesson_source(self, source: QWidget) -> None:
        self._upper.addWidget(source)
        self._upper.setStretchFactor(2, 1)
        self._upper.setSizes([round(self._upper.width() * share) for share in _LESSON_SHARES])

    def end_lesson(self) -> None:
        self._upper.setSizes([_SIDEBAR, self._upper.width() - _SIDEBAR])


def _split(direction: Qt.Orientation, stretches: dict[QWidget, int], sizes: list[int]) -> QSplitter:
    splitter = QSplitter(direction, childrenCollapsible=False, handleWidth=1)
    for index, (widget, stretch) in enumerate(stretches.items()):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes(sizes)
    return splitter
