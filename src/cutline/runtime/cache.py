"""The cache of built graphs. An entry is whole or it is built again, whatever happened to an earlier build."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from cutline.errors import CutlineError, describe
from cutline.files import write_text

MANIFEST = "manifest.json"
# Raise this when a shared block changes what it builds.
GRAPHS_VERSION = 1


def cache_root() -> Path:
    return Path(os.environ.get("CUTLINE_CACHE") or user_cache_path("cutline", appauthor=False))


def cached(label: str, key: tuple[object, ...], build: Callable[[Path], None]) -> Path:
    """The folder that `build` has filled for this `key`, which must hold all that the result depends on."""
    digest = hashlib.sha256(repr((GRAPHS_VERSION, key)).encode()).hexdigest()[:12]
    entry = cache_root() / f"{re.sub(r'[^A-Za-z0-9]+', '-', label).strip('-')[-48:]}-{digest}"
    if _is_whole(entry):
        return entry
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{entry}.lock"):
            if not _is_whole(entry):  # another process may have built it while we waited
                _fill(entry, build)
    except OSError as error:
        raise CutlineError(
            f"cannot build the model's graphs in {entry.parent}: {describe(error)}. CUTLINE_CACHE moves this folder"
        ) from error
    return entry


def _fill(entry: Path, build: Callable[[Path], None]) -> None:
    shutil.rmtree(entry, ignore_errors=True)
    entry.mkdir()
    try:
        build(entry)
        for path in entry.iterdir():
            with path.open("rb+") as written:
                os.fsync(written.fileno())
    except BaseException:
        shutil.rmtree(entry, ignore_errors=True)
        raise
    # The manifest goes last: until it is there, nobody uses the entry.
    write_text(entry / MANIFEST, json.dumps({path.name: path.stat().st_size for path in entry.iterdir()}))


def _is_whole(entry: Path) -> bool:
    try:
        sizes = json.loads((entry / MANIFEST).read_bytes())
        return all((entry / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return False
