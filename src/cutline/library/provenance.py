"""Whether a stored record is what this run would make: by its settings, and by its writer's weights.

The two are kept apart, so that a run can still be resumed after the weights have changed.
"""

import logging
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

from cutline.engines.gguf import find_gguf, is_gguf
from cutline.errors import CutlineError
from cutline.files import file_digest, write_text
from cutline.library.inputs import Item, settings_fingerprint
from cutline.options import WEIGHTS, ModelConfig, Options, is_run
from cutline.outputs.plain import is_reviewed
from cutline.photos.fingerprint import digest, stamp
from cutline.record import Record
from cutline.runtime.cache import cached, signature
from cutline.runtime.checkpoint import downloaded

UNKNOWN_WRITER = "unknown"
"""For weights that are only on other machines, and for a run that checks captions and writes none."""
WRITER_CHANGED = (
    "The writer has changed since %d of these photos were captioned. They keep their captions; "
    "add --recaption to caption again those that nobody has reviewed."
)

TRAINED = "run@"


class Provenance:
    def __init__(self, model: ModelConfig | None, options: Options, *, recaption: bool) -> None:
        self._model, self._recaption = model, recaption
        self._settings_for = cache(partial(settings_fingerprint, model, options))
        self.settings = self._settings_for(None)
        self._writer: str | None = None

    def writer(self) -> str:
        """Asked again until it is known, since the first photo may fetch the weights."""
        if self._model and not self._writer:
            self._writer = writer_identity(self._model.name, self._model.server)
        return self._writer or UNKNOWN_WRITER

    def has_our_settings(self, record: Record) -> bool:
        return (record.settings_fingerprint or "").partition("+")[0] == self._settings_of(record)

    def is_current(self, record: Record, item: Item) -> bool:
        if self._recaption and self._is_by_another_writer(record):
            return False
        return record.settings_fingerprint == item.fingerprint(self._settings_of(record))

    def announce(self, records: Iterable[Record]) -> None:
        """Warn of records from an earlier writer, unless only reviewed ones are left over from --recaption."""
        older, unreviewed, total = 0, 0, 0
        for record in records:
            total += 1
            if self._is_by_another_writer(record):
                older, unreviewed = older + 1, unreviewed + (not is_reviewed(record))
        if unreviewed or (0 < older == total and not self._recaption):
            logging.getLogger(__name__).warning(WRITER_CHANGED, older)

    def _settings_of(self, record: Record) -> str:
        """This run's settings fingerprint, computed with the weights that made the record."""
        return self._settings_for(_trained_stamp(record.writer))

    def _is_by_another_writer(self, record: Record) -> bool:
        return record.writer != self.writer() and UNKNOWN_WRITER not in (record.writer, self.writer())


def writer_identity(model: str | None, server: str | None) -> str | None:
    """It changes when the weights do. None while they are not on this machine. It loads no model and asks no server."""
    if server is not None:
        return "server"  # its address and the model's name are settings
    if model is not None and is_run(model):
        return TRAINED + stamp(Path(model) / WEIGHTS)
    if model is not None and is_gguf(model):
        files = find_gguf(model)
        return f"gguf@{digest(stamp(files.weights) + stamp(files.projector))}" if files else None
    if model is not None and Path(model).is_dir():
        return _of_weights("folder", Path(model))
    from cutline.engines.adapter import DEFAULT_MODEL, SHIPPED, SHIPPED_TOWER

    if model is None or model == DEFAULT_MODEL:
        stock, ours = _downloaded(DEFAULT_MODEL), SHIPPED.read_bytes() + SHIPPED_TOWER.read_bytes()
        return f"{_of_weights(DEFAULT_MODEL, stock)}+{digest(ours)}" if stock else None
    return _of_weights(model, snapshot) if (snapshot := _downloaded(model)) else None


def _trained_stamp(identity: str | None) -> str | None:
    """The stamp that a training run's weights had, which its records' settings include."""
    return identity.removeprefix(TRAINED) if identity and identity.startswith(TRAINED) else None


def _downloaded(name: str) -> Path | None:
    try:
        config = downloaded(name, "config.json")
    except ValueError:  # no name of a model; loading it says so
        return None
    return config.parent if config else None


def _of_weights(name: str, folder: Path) -> str | None:
    try:
        files = sorted(folder.iterdir())
        # A loader takes .bin files only where there are no others.
        weights = [it for it in files if it.suffix == ".safetensors"] or [it for it in files if it.suffix == ".bin"]
        contents = list(map(_content, weights))
    except OSError:
        return None
    return f"{name}@{digest(repr(contents))}" if contents else None


def _content(file: Path) -> str:
    """The hub names a file by its digest. Any other is read once, and again only when it has been touched."""
    real = file.resolve()
    if file.is_symlink() and real.parent.name == "blobs":
        return real.name
    try:
        key = (str(real), signature(real))
        return (
            cached("digest", key, lambda entry: write_text(entry / "sha256", file_digest(real))) / "sha256"
        ).read_text()
    except CutlineError:
        return file_digest(real)
