"""What all controls share, and the choice of a control by rank."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from PySide6.QtWidgets import QWidget

from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.redaction.secrets import is_secret
from webmcp_inspector.schema.draft import Draft
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import Issue
from webmcp_inspector.schema.values import UNSET, path_text


@dataclass
class Form:
    """A draft with its view state. Every control of the form shares it."""

    draft: Draft
    password_fields: tuple[str, ...]
    # Controls call this after each edit. If they pass a path, the control there takes the focus.
    edited: Callable[[ValuePath | None], None]
    descend: Callable[[ValuePath, Field], None]
    reveal_secrets: bool = False
    issues: dict[ValuePath, Issue] = field(default_factory=dict)
    as_json: set[ValuePath] = field(default_factory=set)
    multi_line: set[ValuePath] = field(default_factory=set)
    # Secrets that a mask stands for in JSON text that is being edited.
    hidden_secrets: dict[ValuePath, Any] = field(default_factory=dict)
    # How many more rows this pass may create before the rest waits behind "Show more".
    row_budget: int = 0
    controls: dict[ValuePath, "Editor"] = field(default_factory=dict)


@dataclass(frozen=True)
class Binding:
    """A place in the draft, with the field that describes it."""

    form: Form
    path: ValuePath
    field: Field
    required: bool = False
    depth: int = 0
    # How many unions at this same path lie around it.
    level: int = 0
    # A list item or map entry keeps its row when it has no value.
    keeps_row: bool = False
    in_tuple: bool = False

    @property
    def value(self) -> Any:
        return self.form.draft.get(self.path)

    @property
    def name(self) -> str:
        return path_text(self.path)[-200:]

    @property
    def masked(self) -> bool:
        return not self.form.reveal_secrets and is_secret(self.path, self.field, self.form.password_fields)

    @property
    def absence(self) -> str:
        """What an empty control says, so that not sent, null and empty can be told apart."""
        value = self.value
        return "not sent" if value is UNSET else "null" if value is None else '"" (empty text)' if value == "" else ""

    def child(self, step: str | int, field: Field, **flags: bool) -> "Binding":
        return Binding(self.form, (*self.path, step), field, depth=self.depth + 1, **flags)

    def branch(self, field: Field) -> "Binding":
        return replace(self, field=field, level=self.level + 1)

    def set_value(self, value: Any, *, focus: bool = False) -> None:
        draft = self.form.draft
        if value is UNSET and self.in_tuple:
            draft.clear_tuple_item(self.path)
        elif value is UNSET and self.path and not self.keeps_row:
            draft.set(self.path, UNSET)
            draft.drop_key(self.path)
        else:
            draft.set(self.path, value)
        self.form.edited(self.path if focus else None)


class Editor:
    """The control for one `Binding`. `update_from_binding` runs after every edit, and changes only what differs."""

    widget: QWidget

    def __init__(self, binding: Binding) -> None:
        self.binding = binding

    def update_from_binding(self) -> None:
        raise NotImplementedError

    def take_focus(self) -> None:
        self.widget.setFocus()


class _Ranked(NamedTuple):
    rank: int
    suits: Callable[[Binding, Any], object]
    editor: type[Editor]


_EDITORS: list[_Ranked] = []
E = TypeVar("E", bound=type[Editor])


def ranked(rank: int, suits: Callable[[Binding, Any], object]) -> Callable[[E], E]:
    """Register an editor for the bindings and values that it suits. The highest rank wins."""

    def register(editor: E) -> E:
        _EDITORS.append(_Ranked(rank, suits, editor))
        _EDITORS.sort(key=lambda each: -each.rank)
        return editor

    return register


def editor_for(binding: Binding) -> type[Editor]:
    value = binding.value
    return next(each.editor for each in _EDITORS if each.suits(binding, value))


def is_absent(value: Any) -> bool:
    return value is UNSET or value is None
