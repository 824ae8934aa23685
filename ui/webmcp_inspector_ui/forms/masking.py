"""Keeps secrets off the screen wherever a draft is shown as JSON."""

from typing import Any

from webmcp_inspector.model import jsontext
from webmcp_inspector.model.jsontext import Path
from webmcp_inspector.schema.secrets import MASK, secrets_in, with_replaced
from webmcp_inspector.schema.values import value_at, without_unset
from webmcp_inspector_ui.forms.editor import Form


def secrets_of(form: Form, value: Any) -> dict[Path, Any]:
    return secrets_in(value, form.draft.root, form.password_fields)


def masked_value(form: Form, path: Path = ()) -> Any:
    value = form.draft.value
    if not form.reveal_secrets:
        value = with_replaced(value, dict.fromkeys(secrets_of(form, value), MASK))
    return without_unset(value_at(value, path))


def masked_json(form: Form, path: Path, *, indent: int | None) -> str:
    return jsontext.write(masked_value(form, path), indent=indent)


def restore_secrets(form: Form, before: Any) -> None:
    """After JSON text was read: a mask that was left alone still stands for its secret."""
    if before is None or form.reveal_secrets:
        return
    known = secrets_of(form, before)
    form.hidden_secrets.update({path: secret for path, secret in known.items() if MASK not in str(secret)})
    for path, scalar in list(jsontext.scalars(form.draft.value)):
        if scalar == MASK and path in form.hidden_secrets:
            form.draft.set(path, form.hidden_secrets[path])


def stray_mask(form: Form) -> Path | None:
    """A mask that was edited or moved no longer stands for anything, and must not be sent as if it did."""
    if not form.hidden_secrets:
        return None
    scalars = jsontext.scalars(form.draft.value)
    return next((path for path, scalar in scalars if isinstance(scalar, str) and MASK[:3] in scalar), None)
