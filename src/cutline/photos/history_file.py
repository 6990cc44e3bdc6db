"""The database of what Cutline has written: where it is, and its formats."""

import os
import sqlite3
from pathlib import Path

import platformdirs

from cutline.errors import CutlineError

HISTORY_NAME = "history.sqlite"
MIGRATIONS = (
    """
    CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, results BLOB, finished INTEGER DEFAULT 0);
    CREATE TABLE IF NOT EXISTS changes (
        id INTEGER PRIMARY KEY, run INTEGER, photo BLOB, file BLOB, kind TEXT, field TEXT, before TEXT, after TEXT
    );
    CREATE TABLE IF NOT EXISTS marks (file BLOB, mark TEXT, PRIMARY KEY (file, mark)) WITHOUT ROWID
    """,
    # `photo` and `file` stay as they were written. `place` follows the photo.
    """
    ALTER TABLE changes ADD place BLOB;
    ALTER TABLE changes ADD stamp TEXT DEFAULT '';
    ALTER TABLE changes ADD picture TEXT DEFAULT '';
    ALTER TABLE changes ADD author TEXT DEFAULT 'unknown';
    ALTER TABLE changes ADD owed INTEGER DEFAULT 0;
    UPDATE changes SET place = photo;
    DROP INDEX IF EXISTS changes_by_file;
    CREATE INDEX changes_by_place ON changes (place);
    CREATE INDEX changes_by_picture ON changes (picture);
    CREATE INDEX changes_by_run ON changes (run)
    """,
)
"""The statements that lead to each version from the one before."""


def state_folder() -> Path:
    return Path(os.environ.get("CUTLINE_STATE") or platformdirs.user_state_dir("cutline", appauthor=False))


def connect(path: Path) -> sqlite3.Connection:
    """Open the history, and bring it to today's format: wholly, or not at all."""
    db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    try:
        if _version(db, path) < len(MIGRATIONS):
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("BEGIN IMMEDIATE")
            for migration in MIGRATIONS[_version(db, path) :]:  # another process may have been quicker
                for statement in migration.split(";"):
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
            db.execute("COMMIT")
        db.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection, path: Path) -> int:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise CutlineError(f"{path} has format {version}, which needs a newer Cutline")
    return int(version)
