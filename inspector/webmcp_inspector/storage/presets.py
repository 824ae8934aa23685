"""Named inputs, kept for each origin and tool, without their secrets."""

from typing import Any

from webmcp_inspector.model import Tool
from webmcp_inspector.redaction.secrets import secrets_of_call, with_replaced
from webmcp_inspector.schema.values import UNSET, without_unset
from webmcp_inspector.storage.files import data_folder
from webmcp_inspector.storage.json_store import JsonStore, StoredModel


class Presets(StoredModel):
    """The contents of presets.json."""

    version: int = 1
    # Inputs by origin, tool name and preset name.
    presets: dict[str, dict[str, dict[str, Any]]] = {}

    def of_tool(self, tool: Tool) -> dict[str, Any]:
        return self.presets.setdefault(tool.document.origin, {}).setdefault(tool.name, {})


PRESETS = JsonStore(data_folder, "presets", Presets)


def save_preset(tool: Tool, name: str, value: dict[str, Any]) -> None:
    secrets = secrets_of_call(value, tool)
    with PRESETS.edit() as presets:
        presets.of_tool(tool)[name] = without_unset(with_replaced(value, dict.fromkeys(secrets, UNSET)))


def delete_preset(tool: Tool, name: str) -> None:
    with PRESETS.edit() as presets:
        presets.of_tool(tool).pop(name, None)
