"""Short labels for a field's type, its range and its branches."""

from webmcp_inspector import jsontext
from webmcp_inspector.schema.fields import Field

_FORMAT_NAMES = {"local-time": "time", "local-date-time": "date and time", "color": "colour"}


def type_label(field: Field) -> str:
    """Return a label such as `integer 1–10` or `string | null`."""
    shape, text = field.shape, str(field.kind)
    if field.kind in ("number", "integer"):
        text += _range(shape)
    elif field.kind == "string" and (format_name := shape.get("format")):
        text = _FORMAT_NAMES.get(format_name, format_name[:20])
    elif field.kind == "array" and shape.tuple_length:
        text = "tuple"
    elif field.kind == "array" and shape.item(0).kind not in ("any", "union"):
        text = f"{shape.item(0).kind}[]"
    elif field.kind == "union":
        kinds = list(dict.fromkeys(branch.kind for branch in shape.branches[:20]))
        text = " | ".join(kinds) if 1 < len(kinds) <= 3 and "union" not in kinds else f"one of {len(shape.branches)}"
    return f"{text} | null" if field.nullable and field.kind != "null" else text


def branch_labels(field: Field) -> list[str]:
    labels = [_branch_label(branch) for branch in field.branches]
    distinct = len(set(labels)) == len(labels)
    return labels if distinct else [f"{number}. {label}" for number, label in enumerate(labels, 1)]


def _branch_label(branch: Field) -> str:
    own = Field(branch.validator, branch.nodes[:1])
    if branch.kind != "object" or own.kind == "union":
        return str(own.get("title") if own.get("title") and own.kind == "union" else type_label(branch))[:80]
    if title := own.get("title"):
        return str(title)[:80]
    names = own.shape.members({}).names
    for name in names[:20]:
        if len(options := own.shape.member(name).options) == 1:
            return f"{name[:40]}: {options[0].label[:40]}"
    if named := branch.nodes[0].get("$ref", "").partition("-")[2]:
        return str(named)
    return f"{{{', '.join(name[:30] for name in names[:4])}{', …' if len(names) > 4 else ''}}}" if names else "object"


def _range(field: Field) -> str:
    low, high = field.bound("minimum"), field.bound("maximum")
    # Generators such as Zod bound every integer by JavaScript's own limits, which says nothing.
    low, high = (None if end is None or abs(end) >= jsontext.MAX_SAFE_INTEGER - 1 else end for end in (low, high))
    if low is not None and high is not None:
        return f" {low}–{high}" if low >= 0 else f" {low} to {high}"
    ends = ((">", field.bound("exclusiveMinimum")), ("≥", low), ("<", field.bound("exclusiveMaximum")), ("≤", high))
    return "".join(f" {sign} {end}" for sign, end in ends if end is not None)
