"""Which captions in a file are Cutline's own. This reads the history that `outputs.history` keeps."""

import json
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

import platformdirs

HISTORY_NAME = "history.sqlite"


def state_folder() -> Path:
    return Path(os.environ.get("CUTLINE_STATE") or platformdirs.user_state_dir("cutline", appauthor=False))


def file_key(path: Path) -> bytes:
    """How the history knows a file. A link to a photo has sidecars of its own, so only the folder is resolved."""
    return os.fsencode(os.path.join(os.path.realpath(path.parent), path.name))  # noqa: PTH118


def own_captions(files: Iterable[Path]) -> set[str]:
    """The captions that Cutline wrote into these files. Empty if there is no history to read."""
    found: set[str] = set()
    history = (state_folder() / HISTORY_NAME).absolute()
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{history.as_uri()}?mode=rw", uri=True)) as db:
        for file in files:
            rows = db.execute("SELECT after FROM changes WHERE file = ? AND field = 'caption'", (file_key(file),))
            found.update(text for (tags,) in rows for values in json.loads(tags).values() for text in values)
    return found
