"""The user's settings, in one JSON file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from webmcp_inspector.errors import BadInput
from webmcp_inspector.folders import config_folder, write_private
from webmcp_inspector.model import jsontext


class Settings(BaseModel):
    # Keys of a later release survive a save by this one.
    model_config = ConfigDict(extra="allow")

    version: int = 1
    browser: str | None = None
    probe: bool = True
    theme: Literal["system", "light", "dark"] = "system"
    # Origin to names of consequential tools that run without a question.
    confirmed_tools: dict[str, list[str]] = {}
    recent_addresses: list[str] = []
    layout: dict[str, str] = {}


def settings_path() -> Path:
    return config_folder() / "settings.json"


def load_settings() -> tuple[Settings, str | None]:
    """The settings; or the defaults, and why the file could not be used."""
    path = settings_path()
    try:
        return Settings.model_validate(jsontext.parse(path.read_bytes())), None
    except FileNotFoundError:
        return Settings(), None
    except ValidationError as error:
        first = error.errors()[0]
        fault = f"{'.'.join(map(str, first['loc'])) or 'The file'}: {first['msg']}."
    except (BadInput, OSError) as error:
        fault = str(error)
    return Settings(), f"The settings in {path} cannot be read, so the defaults apply. {fault}"


@contextmanager
def changing_settings() -> Iterator[Settings]:
    """Read afresh and write back, so that two running copies keep each other's changes."""
    settings, fault = load_settings()
    yield settings
    path = settings_path()
    if fault:
        path.replace(path.with_name("settings.unreadable.json"))
    write_private(path, jsontext.write(settings.model_dump(), indent=2) + "\n")
