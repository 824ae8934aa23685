"""A project's choice of rules and thresholds."""

import os
import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from webmcp_inspector.errors import BadInput, did_you_mean
from webmcp_inspector.lint.rules import RULES, Severity
from webmcp_inspector.storage.files import read_user_file
from webmcp_inspector.views.wording import RESULT_GUIDANCE

FILE_NAME = "webmcp-lint.toml"


class Limits(BaseModel):
    """The thresholds of the lint rules."""

    model_config = ConfigDict(extra="forbid")

    name: PositiveInt = 30
    description: PositiveInt = 500
    parameter_description: PositiveInt = 150
    result: PositiveInt = RESULT_GUIDANCE
    tools: PositiveInt = 40
    slow_ms: PositiveInt = 5000
    late_ms: PositiveInt = 1000
    # Registrations of one tool within ten seconds.
    churn: PositiveInt = 5


class LintConfig(BaseModel):
    """The contents of webmcp-lint.toml."""

    model_config = ConfigDict(extra="forbid")

    rules: dict[str, Severity | Literal["off"]] = {}
    limits: Limits = Limits()
    # For each tool's name, the rules that are not applied to it.
    ignore: dict[str, list[str]] = {}


def find_config(*targets: str | Path | None) -> Path | None:
    """Return the nearest settings file: in or above each target that is a local path, then the working folder."""
    starts = [Path(target).resolve() for target in targets if target and os.path.exists(target)]  # noqa: PTH110
    folders = (folder for start in (*starts, Path.cwd()) for folder in (start, *start.parents))
    return next((folder / FILE_NAME for folder in folders if os.path.isfile(folder / FILE_NAME)), None)  # noqa: PTH113


def load_config(path: Path | None) -> LintConfig:
    if path is None:
        return LintConfig()
    try:
        config = LintConfig.model_validate(tomllib.loads(read_user_file(path, 10**6)))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:2]))
        if first["type"] == "extra_forbidden":
            hint = did_you_mean(first["loc"][-1], [*LintConfig.model_fields, *Limits.model_fields])
            raise BadInput(f"{path}: {place} is not a setting.{hint}") from None
        cause = "Write error, warning, info or off" if first["loc"][0] == "rules" else first["msg"]
        raise BadInput(f"{path}: {place}: {cause}.") from None
    for rule in (*config.rules, *(rule for rules in config.ignore.values() for rule in rules)):
        if rule not in RULES:
            raise BadInput(f"{path}: there is no rule {rule}.{did_you_mean(rule, RULES)}")
    return config
