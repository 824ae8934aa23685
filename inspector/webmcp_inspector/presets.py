"""Named inputs, kept for each origin and tool, without their secrets."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from webmcp_inspector.errors import BadInput
from webmcp_inspector.folders import data_folder, write_private
from webmcp_inspector.model import jsontext
from webmcp_inspector.model.pages import Tool
from webmcp_inspector.schema.secrets import secrets_of_call, with_replaced
from webmcp_inspector.schema.values import UNSET, without_unset


class _PresetFile(BaseModel):
    model_config = ConfigDict(extra="allow")

    version: int = 1
    # Origin, tool name, preset name, input.
    presets: dict[str, dict[str, dict[str, Any]]] = {}


def presets_of(tool: Tool) -> dict[str, dict[str, Any]]:
    stored = _read().presets.get(tool.document.origin, {}).get(tool.name, {})
    return {name: value for name, value in stored.items() if isinstance(value, dict)}


def save_preset(tool: Tool, name: str, value: dict[str, Any]) -> None:
    secrets = secrets_of_call(value, tool)
    file = _read()
    of_tool = file.presets.setdefault(tool.document.origin, {}).setdefault(tool.name, {})
    of_tool[name] = without_unset(with_replaced(value, dict.fromkeys(secrets, UNSET)))
    _write(file)


def delete_preset(tool: Tool, name: str) -> None:
    file = _read()
    file.presets.get(tool.document.origin, {}).get(tool.name, {}).pop(name, None)
    _write(file)


def _path() -> Path:
    return data_folder() / "presets.json"


def _read() -> _PresetFile:
    try:
        return _PresetFile.model_validate(jsontext.parse(_path().read_bytes()))
    except FileNotFoundError:
        return _PresetFile()
    except (BadInput, ValidationError, OSError) as error:
        cause = "It is not a presets file." if isinstance(error, ValidationError) else error
        raise BadInput(f"The presets in {_path()} cannot be read, and were left as they are. {cause}") from None


def _write(file: _PresetFile) -> None:
    try:
        write_private(_path(), jsontext.write(dict(file), indent=1) + "\n")
    except OSError as error:
        raise BadInput(f"The presets could not be saved to {_path()}: {error.strerror}.") from None
