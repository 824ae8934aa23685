"""The input that a person is putting together. The draft owns the value; controls only show it."""

from collections.abc import Callable
from typing import Any, TypeVar

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.schema.fields import Field
from webmcp_inspector.schema.validate import Issue, validate
from webmcp_inspector.schema.values import UNSET, draft_path, path_text, value_at, without_unset

T = TypeVar("T")

_MAX_STARTING_DEPTH = 4
_MAX_STARTING_VALUES = 500


class Draft:
    """The value of a form, with the text that does not parse yet and the chosen branches of unions."""

    def __init__(self, root: Field) -> None:
        self.root = root
        self.value: dict[str, Any] = {}
        # JSON text that does not parse yet, with the reason. The path () is the whole JSON view.
        self.unparsed: dict[ValuePath, tuple[str, str]] = {}
        # The branch chosen at a path, for each union there, counted from the outermost.
        self._chosen: dict[ValuePath, dict[int, int]] = {}
        self._union_choices: dict[ValuePath, dict[int, int]] = {}
        self.touched = False
        self.reset()

    def reset(self) -> None:
        start = starting_value(self.root, required=True)
        self.replace(start if isinstance(start, dict) else {})
        self.touched = False

    def replace(self, value: dict[str, Any]) -> None:
        self.value = jsontext.clone(value)
        self.touched = True
        self._move_below((), lambda _: None)

    def use_schema(self, root: Field) -> None:
        """Change the schema. What the person entered stays, and an untouched draft takes the new defaults."""
        self.root = root
        self._union_choices.clear()
        if not self.touched:
            self.reset()

    def get(self, path: ValuePath) -> Any:
        return value_at(self.value, path)

    def payload(self) -> dict[str, Any]:
        """Return exactly what will be sent. Raises BadInput if it cannot be."""
        for path, (_, reason) in self.unparsed.items():
            raise BadInput(f"The JSON {f'of {path_text(path)} ' if path else ''}cannot be sent. {reason}")
        sent: dict[str, Any] = without_unset(self.value)
        jsontext.check_sendable(sent)
        return sent

    def issues(self) -> dict[ValuePath, Issue]:
        def chosen(path: ValuePath, branches: Any) -> int | None:
            return self._union_choices.get(draft_path(self.value, path), {}).get(id(branches))

        found: dict[ValuePath, Issue] = {}
        for issue in sorted(validate(self.root, without_unset(self.value), chosen), key=lambda each: not each.invalid):
            found.setdefault(draft_path(self.value, issue.path), issue)
        return found | {path: Issue(path, reason) for path, (_, reason) in self.unparsed.items()}

    # Editing

    def set(self, path: ValuePath, value: Any) -> None:
        """Set a part. With UNSET its row stays, as an empty list item or a map entry without a value."""
        self.touched = True
        self.unparsed = {p: text for p, text in self.unparsed.items() if p[: len(path)] != path}
        if not path:
            self.value = value if isinstance(value, dict) else {}
        elif value is not UNSET or self.get(path) is not UNSET:
            self._container(path)[path[-1]] = value

    def set_json(self, path: ValuePath, text: str) -> None:
        """Set a part from JSON. Text that does not parse is kept as typed, and blocks sending until it is fixed."""
        try:
            value = UNSET if not text.strip() else jsontext.parse(text) if path else jsontext.parse_input(text)
            jsontext.check_sendable(value)
        except BadInput as error:
            self.touched = True
            self.unparsed[path] = (text, str(error))
        else:
            self._move_below(path, lambda _: None)
            self.set(path, value)

    def remove(self, path: ValuePath) -> None:
        self.touched = True
        holder, step = self.get(path[:-1]), path[-1]
        if isinstance(holder, dict):
            holder.pop(step, None)
            self._move_below(path[:-1], lambda key: None if key == step else key)
        elif isinstance(holder, list) and isinstance(step, int) and step < len(holder):
            del holder[step]
            self._move_below(path[:-1], lambda index: None if index == step else index - (index > step))

    def drop_key(self, path: ValuePath) -> None:
        """Remove a key. Unlike `remove`, this keeps the branch that was chosen there."""
        if isinstance(holder := self.get(path[:-1]), dict):
            holder.pop(path[-1], None)

    def clear_tuple_item(self, path: ValuePath) -> None:
        """Clear an item of a tuple. At the end the tuple gets shorter, and elsewhere the item becomes null."""
        items = self.get(path[:-1])
        if isinstance(items, list) and isinstance(index := path[-1], int) and index < len(items):
            self.set(path, None)
            if all(item is None or item is UNSET for item in items[index:]):
                del items[index:]

    def append(self, path: ValuePath, field: Field) -> ValuePath:
        items = self.get(path)
        index = len(items) if isinstance(items, list) else 0
        index = max(index, field.tuple_length)
        self._container((*path, index))[index] = opened_value(field.item(index))
        self.touched = True
        return (*path, index)

    def move(self, path: ValuePath, step: int) -> None:
        items, index = self.get(path[:-1]), path[-1]
        if isinstance(index, int) and 0 <= (other := index + step) < len(items):
            items[index], items[other] = items[other], items[index]
            self._move_below(path[:-1], lambda each: {index: other, other: index}.get(each, each))

    def add_key(self, path: ValuePath, taken: list[str]) -> ValuePath:
        holder = self._container((*path, ""))
        names = ("key" if number == 1 else f"key{number}" for number in range(1, len(holder) + len(taken) + 2))
        holder[key := next(name for name in names if name not in holder and name not in taken)] = UNSET
        self.touched = True
        return (*path, key)

    def rename(self, path: ValuePath, name: str) -> None:
        holder, old = self.get(path[:-1]), path[-1]
        members = [(name if key == old else key, member) for key, member in holder.items() if key != name]
        holder.clear()
        holder.update(members)
        self._move_below(path[:-1], lambda key: name if key == old else key)

    # Unions

    def branch(self, path: ValuePath, field: Field, level: int) -> int | None:
        """Return the branch that the person chose if the value still fits it, or else the best guess."""
        value, index = self.get(path), self._chosen.get(path, {}).get(level)
        if index is None or index >= len(field.branches) or not _may_show(field.branches[index], value):
            index = field.guess_branch(value)
            if index is None:
                return None
            self._chosen.setdefault(path, {})[level] = index
        if field.union:
            position = next(i for i, node in enumerate(field.union) if node is field.branches[index].nodes[0])
            self._union_choices.setdefault(path, {})[id(field.union)] = position
        return index

    def choose_branch(self, path: ValuePath, field: Field, level: int, index: int) -> None:
        """Switch to a branch. Only its fields are sent, and values of the same name and type carry over."""
        branch, old = field.branches[index], self.get(path)
        value = opened_value(branch)
        if isinstance(old, dict) and isinstance(value, dict):
            shape = branch.shape
            kept = [name for name in shape.members(old).names if old.get(name, UNSET) is not UNSET]
            value |= {name: old[name] for name in kept if old[name] is None or shape.member(name).holds(old[name])}
        elif old is not UNSET and not isinstance(old, dict | list) and branch.kind != "any" and branch.holds(old):
            value = old
        self.forget_branch(path, level)
        outer = self._chosen[path]
        self._move_below(path, lambda _: None)
        self.set(path, value)
        self._chosen[path] = outer | {level: index}

    def forget_branch(self, path: ValuePath, level: int) -> None:
        self._chosen[path] = {each: choice for each, choice in self._chosen.get(path, {}).items() if each < level}

    def _container(self, path: ValuePath) -> Any:
        """Return the list or object that holds the path's last step, creating it if necessary."""
        holder: Any = self.value
        for position, step in enumerate(path):
            if isinstance(step, int) and len(holder) <= step:
                # A tuple's item cannot be skipped, so those before it are null until they are filled.
                holder += [None] * (step - len(holder)) + [UNSET]
            if position + 1 < len(path):
                wanted = list if isinstance(path[position + 1], int) else dict
                if not isinstance(value_at(holder, (step,)), wanted):
                    holder[step] = wanted()
                holder = holder[step]
        return holder

    def _move_below(self, path: ValuePath, new_step: Callable[[Any], Any]) -> None:
        """Keep half-typed text and branch choices with the parts that they belong to. None forgets them."""
        size = len(path)

        def moved(notes: dict[ValuePath, T]) -> dict[ValuePath, T]:
            kept = {}
            for place, note in notes.items():
                if place[:size] != path or (len(place) == size and new_step(-1) is not None):
                    kept[place] = note
                elif len(place) > size and (step := new_step(place[size])) is not None:
                    kept[(*path, step, *place[size + 1 :])] = note
            return kept

        self.unparsed, self._chosen = moved(self.unparsed), moved(self._chosen)
        self._union_choices = moved(self._union_choices)


def _may_show(branch: Field, value: Any) -> bool:
    half_typed_number = branch.kind in ("number", "integer") and isinstance(value, str)
    return value is UNSET or value is None or branch.kind == "union" or half_typed_number or branch.holds(value)


def starting_value(field: Field, *, required: bool) -> Any:
    """Return a field's first value. Only a required field has one: its valid default or its only choice."""
    budget = _MAX_STARTING_VALUES

    def start(field: Field, depth: int) -> Any:
        nonlocal budget
        budget -= 1
        if field.default is not UNSET and field.accepts(field.default):
            return jsontext.clone(field.default)
        if len(field.options) == 1 and field.get("const", UNSET) is not UNSET:
            return jsontext.clone(field.options[0].value)
        if field.kind != "object" or depth > _MAX_STARTING_DEPTH:
            return UNSET
        members = field.shape.members({})
        needed = (name for name in members.names if name in members.required and budget > 0)
        return without_unset({name: start(members.field.member(name), depth + 1) for name in needed}) or UNSET

    return start(field, 0) if required else UNSET


def opened_value(field: Field) -> Any:
    """Return the value of a part that the person has just added, such as a new item or a chosen branch."""
    if field.kind == "object":
        start = starting_value(field, required=True)
        return start if isinstance(start, dict) else {}
    return field.options[0].value if len(field.options) == 1 else UNSET
