"""Plain-text views and editors for JSON, diffs and source."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QResizeEvent,
    QSyntaxHighlighter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextEdit

from webmcp_inspector_ui.gui import theme

# Qt lays out and colours a whole document at once, so a view shows no more than this.
MAX_SHOWN = 30_000
_MAX_COLOURED_LINE = 2000
_MAX_COLOURED_LINES = 400
# It is translucent, so that it suits both themes.
_MARK = QColor(240, 180, 40, 60)
_JSON_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|(-?\d[\d.eE+-]*)|\b(true|false|null)\b')


_HTML_TOKEN = re.compile(
    r"((?<!:)//.*|<!--.*)|(\"[^\"]*\"|`[^`]*`)|(</?[a-z]\w*)|"
    r"\b(const|let|function|async|await|return|if|else|for|new|throw|try|catch)\b"
)


class _Highlighter(QSyntaxHighlighter):
    def __init__(self, document: QTextDocument, language: str) -> None:
        super().__init__(document)
        self.language = language

    def highlightBlock(self, text: str) -> None:
        if len(text) <= _MAX_COLOURED_LINE and self.currentBlock().blockNumber() < _MAX_COLOURED_LINES:
            for start, end, colour in self._spans(text):
                if not text.isascii():  # Qt counts UTF-16 units.
                    start, end = (len(text[:at].encode("utf-16-le", "replace")) // 2 for at in (start, end))
                self.setFormat(start, end - start, QColor(colour))

    def _spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        t = theme.tokens()
        if self.language == "diff" and text[:1] in ("+", "-"):
            yield 0, len(text), t.good if text[0] == "+" else t.bad
        elif self.language == "html":
            for token in _HTML_TOKEN.finditer(text):
                yield *token.span(), t.muted if token[1] else t.good if token[2] else t.info if token[3] else t.change
        elif self.language == "json":
            for token in _JSON_TOKEN.finditer(text):
                colour = t.info if token[2] else t.good if token[1] else t.warn if token[3] else t.change
                yield token.start(), token.end(1) if token[1] else token.end(), colour


class TextArea(QPlainTextEdit):
    """A plain-text editor. With `lines`, it is as tall as its text, within that range of lines."""

    def __init__(self, name: str, style: str, *, lines: tuple[int, int] | None = None) -> None:
        super().__init__()
        self.setObjectName(style)
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self._lines = lines
        if lines:
            self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def text(self) -> str:
        """Return the text unchanged. `toPlainText` would turn no-break spaces into spaces."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def sizeHint(self) -> QSize:
        if not self._lines:
            return super().sizeHint()
        count = min(max(int(self.document().size().height()), self._lines[0]), self._lines[1])
        return QSize(100, count * (self.fontMetrics().lineSpacing() + 1) + 16)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.sizeHint().height() if self._lines else 30)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._lines:
            self.updateGeometry()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        else:
            super().keyPressEvent(event)


class Code(TextArea):
    """A monospaced view or editor, with syntax colours for JSON, diffs and HTML."""

    # The person clicked without selecting anything.
    clicked = Signal()

    def __init__(
        self, name: str, *, style: str = "code", editable: bool = False, lines: tuple[int, int] | None = None
    ) -> None:
        super().__init__(name, style, lines=lines)
        self.setFont(theme.font(12, mono=True))
        self.setReadOnly(not editable)
        if style == "code":
            self.document().setDocumentMargin(10)
        self._highlighter = _Highlighter(self.document(), "json")
        self._shown = ""

    def set_text(self, text: str, language: str = "json") -> None:
        if self.isReadOnly():
            if len(text) > MAX_SHOWN:
                text = f"{text[:MAX_SHOWN]}\n… (only the first {MAX_SHOWN:,} characters are shown)"
            if (text, language) == (self._shown, self._highlighter.language):
                return
            self._shown = text
        self._highlighter.language = language
        was_blocked = self.blockSignals(True)
        self.setPlainText(text)
        self.blockSignals(was_blocked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.textCursor().block().text()[: self.textCursor().positionInBlock()]
        super().keyPressEvent(event)
        if event.key() == Qt.Key.Key_Return and not event.modifiers() and not self.isReadOnly():
            self.insertPlainText(before[: len(before) - len(before.lstrip(" "))])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self.clicked.emit()

    def mark_line(self, line: int | None) -> None:
        """Highlight a line, counted from 0. With None, remove the highlight."""
        if line is None:
            self.setExtraSelections([])
            return
        mark = QTextEdit.ExtraSelection()
        mark.cursor = QTextCursor(self.document().findBlockByNumber(line))
        mark.format.setBackground(_MARK)
        mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        self.setExtraSelections([mark])

    def scroll_to(self, words: str) -> None:
        self.verticalScrollBar().setValue(self.document().find(words).blockNumber())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            was_blocked = self.blockSignals(True)
            self._highlighter.rehighlight()
            self.blockSignals(was_blocked)
