"""Keeps secrets off the screen wherever a draft is shown as JSON."""

from typing import Any

from webmcp_inspector import jsontext
from webmcp_inspector.jsontext import ValuePath
from webmcp_inspector.redaction.secrets import MASK, secrets_in, with_replaced
from webmcp_inspector.schema.values import value_at, without_unset
from webmcp_inspector_ui.gui.forms.editor import Form


def secrets_of(form: Form, value: Any) -> dict[ValuePath, Any]:
    return secrets_in(value, form.draft.root, form.password_fields)


def masked_value(form: Form, path: ValuePath = ()) -> Any:
    value = form.draft.value
    if not form.reveal_secrets:
        value = with_replaced(value, dict.fromkeys(secrets_of(form, value), MASK))
    return without_unset(value_at(value, path))


def masked_json(form: Form, path: ValuePath, *, indent: int | None) -> str:
    """Return the JSON text to edit. The form remembers what each mask in it stands for."""
    if not form.reveal_secrets:
        secrets = secrets_of(form, form.draft.value).items()
        form.hidden_secrets |= {place: secret for place, secret in secrets if MASK[:3] not in str(secret)}
    return jsontext.dumps(masked_value(form, path), indent=indent)


def read_json(form: Form, path: ValuePath, text: str) -> None:
    """Take edited text into the draft. A mask that was left alone still stands for its secret."""
    form.draft.set_json(path, text)
    for place, secret in form.hidden_secrets.items():
        if form.draft.get(place) == MASK:
            form.draft.set(place, secret)


def stray_mask(form: Form) -> ValuePath | None:
    """Return the path of a mask that was edited or moved. It no longer stands for a secret, and must not be sent."""
    if not form.hidden_secrets:
        return None
    scalars = jsontext.scalars(form.draft.value)
    return next((path for path, scalar in scalars if isinstance(scalar, str) and MASK[:3] in scalar), None)
