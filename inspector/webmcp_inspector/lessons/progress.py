"""What a learner has done, kept between runs."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from webmcp_inspector.errors import BadInput
from webmcp_inspector.folders import data_folder, write_for_user
from webmcp_inspector.model import jsontext


class Progress(BaseModel):
    model_config = ConfigDict(extra="allow")

    # How many steps are ticked.
    done: int = 0
    # The learner's versions of pages, by file name.
    edits: dict[str, str] = {}


class _File(BaseModel):
    model_config = ConfigDict(extra="allow")

    version: int = 1
    lessons: dict[str, Progress] = {}


def _path() -> Path:
    return data_folder() / "lessons.json"


def _read() -> _File | None:
    try:
        return _File.model_validate(jsontext.parse(_path().read_bytes()))
    except FileNotFoundError:
        return _File()
    except (BadInput, ValidationError, OSError):
        return None


def progress_of(key: str) -> Progress:
    return (_read() or _File()).lessons.get(key, Progress())


def keep_progress(key: str, progress: Progress) -> None:
    if (file := _read()) is None:
        raise BadInput(f"Progress is not kept, because {_path()} cannot be read. Mend or delete that file.")
    file.lessons[key] = progress
    write_for_user(_path(), jsontext.write(file.model_dump(), indent=1) + "\n")
