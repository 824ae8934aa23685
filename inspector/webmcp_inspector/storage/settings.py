"""The user's settings."""

from typing import Literal

from webmcp_inspector.storage.files import config_folder
from webmcp_inspector.storage.json_store import JsonStore, StoredModel

Theme = Literal["system", "light", "dark"]


class Settings(StoredModel):
    """The contents of settings.json; docs/formats.md describes them."""

    version: int = 1
    browser: str | None = None
    probe: bool = True
    theme: Theme = "system"
    # For each origin, the consequential tools that run without a question.
    confirmed_tools: dict[str, list[str]] = {}
    recent_addresses: list[str] = []
    layout: dict[str, str] = {}


SETTINGS = JsonStore(config_folder, "settings", Settings)
