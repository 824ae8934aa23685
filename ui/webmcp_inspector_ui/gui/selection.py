"""The selected tool, timeline row and moment of one window."""

from PySide6.QtCore import QObject, Signal

from webmcp_inspector.model import Call, Tool
from webmcp_inspector.views.rows import Row, span_of


class Selection(QObject):
    """The one owner of what is selected. Panels change it through its methods, and follow its signals."""

    # The argument is True if the list should scroll to the new selection.
    tool_changed = Signal(bool)
    row_changed = Signal(bool)
    moment_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tool: Tool | None = None
        self.row: Row | None = None
        # The past time whose tools are listed, or None for the present.
        self.moment: float | None = None

    @property
    def call(self) -> Call | None:
        return self.row if isinstance(self.row, Call) else None

    def select_tool(self, tool: Tool | None, *, reveal: bool = True) -> None:
        self.tool = tool
        self.tool_changed.emit(reveal)

    def go_to_tool(self, tool: Tool) -> None:
        """Select a tool, and a moment at which it is registered."""
        self.select_moment(None if tool.removed_at is None else tool.added_at)
        self.select_tool(tool)

    def select_row(self, row: Row | None, *, reveal: bool = True) -> None:
        self.row = row
        self.row_changed.emit(reveal)

    def select_moment(self, moment: float | None) -> None:
        self.moment = moment
        self.moment_changed.emit()

    def select_moment_of_row(self) -> None:
        """List the tools as the selected call found them, or as any other row left them."""
        if self.row:
            self.select_moment(self.row.at if self.call else span_of(self.row, 0)[1])

    def clear(self) -> None:
        self.select_tool(None)
        self.select_row(None)
