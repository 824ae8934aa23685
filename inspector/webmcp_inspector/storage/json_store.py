"""A JSON file of the user's, with one policy for a file that cannot be read."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from webmcp_inspector import jsontext
from webmcp_inspector.errors import BadInput
from webmcp_inspector.storage.files import write_private


class StoredModel(BaseModel):
    """The base of what a store holds. Keys that a later release added survive a save by this one."""

    model_config = ConfigDict(extra="allow")


M = TypeVar("M", bound=StoredModel)


class JsonStore(Generic[M]):
    """One JSON file, checked against a pydantic model.

    A file that cannot be read counts as empty, and is never overwritten: the next edit renames it to
    NAME.unreadable.json. Nothing is cached, so two running copies keep each other's changes.
    """

    def __init__(self, folder: Callable[[], Path], name: str, model: type[M]) -> None:
        self._folder, self._name, self._model = folder, name, model

    @property
    def path(self) -> Path:
        return self._folder() / f"{self._name}.json"

    def load(self) -> tuple[M, str | None]:
        """Return the contents and None; or the defaults, and a message that says why the file cannot be read."""
        try:
            return self._model.model_validate(jsontext.parse(self.path.read_bytes())), None
        except FileNotFoundError:
            return self._model(), None
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc'])) or 'The file'}: {first['msg']}."
        except (BadInput, OSError) as error:
            cause = str(error)
        kept = f"Fix it, or it is renamed to {self._backup_path().name} at the next change."
        return self._model(), f"{self.path} cannot be read, so it is ignored. {cause} {kept}"

    @contextmanager
    def edit(self) -> Iterator[M]:
        """Yield the current contents, and save them afterwards. Raises BadInput if they cannot be saved."""
        contents, unreadable = self.load()
        yield contents
        # `model_dump` would refuse an input that is nested as deeply as Chromium allows.
        text = jsontext.dumps(contents, indent=2, default=dict)
        try:
            if unreadable:
                self.path.replace(self._backup_path())
            write_private(self.path, text + "\n")
        except OSError as error:
            raise BadInput(f"{self.path} could not be saved: {error.strerror}.") from None

    def _backup_path(self) -> Path:
        paths = (self.path.with_suffix(f".unreadable{f'-{n}' if n > 1 else ''}.json") for n in count(1))
        return next(path for path in paths if not os.path.lexists(path))
