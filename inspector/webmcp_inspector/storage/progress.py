"""What a learner has done, kept between runs."""

from webmcp_inspector.storage.files import data_folder
from webmcp_inspector.storage.json_store import JsonStore, StoredModel


class Progress(StoredModel):
    """A learner's progress in one lesson."""

    # How many steps are completed.
    done: int = 0
    # The learner's versions of pages, by file name.
    edits: dict[str, str] = {}


class _AllProgress(StoredModel):
    version: int = 1
    lessons: dict[str, Progress] = {}


PROGRESS = JsonStore(data_folder, "lessons", _AllProgress)


def progress_of(key: str) -> Progress:
    return PROGRESS.load()[0].lessons.get(key, Progress())


def save_progress(key: str, progress: Progress) -> None:
    with PROGRESS.edit() as stored:
        stored.lessons[key] = progress
