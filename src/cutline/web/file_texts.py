"""The texts that a picture's files hold now, which the review shows beside the new ones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from cutline.documents.resume import document_of
from cutline.documents.reviewing import use_of
from cutline.errors import PhotoError
from cutline.library import fields
from cutline.outputs.plain import chosen, keywords, one_line
from cutline.photos import exiftool
from cutline.photos.fingerprint import Fingerprint, digest
from cutline.photos.sidecars import existing_sidecars
from cutline.photos.tags import Tags, leaves
from cutline.record import Record, Style
from cutline.store.authorship import read_authorship
from cutline.store.locate import folder_of
from cutline.store.targets import Target, TargetKind


@dataclass(frozen=True)
class FileText:
    text: str
    style: Style
    file: str
    kind: TargetKind
    is_ours: bool = False
    """Whether Cutline wrote it after the record was made."""
    may_be_replaced: bool = True
    """False for text that was typed into the file after the run, until a reviewer has seen it and decided."""

    @property
    def digest(self) -> str:
        return digest(self.text)

    def says(self, text: str) -> bool:
        return one_line(self.text) == one_line(text)


def texts_beside(photo: Path, record: Record, txt_extension: str) -> list[FileText]:
    """Each once, from the text sidecar, the XMP sidecars and the photo, in that order."""
    then, past = Fingerprint.parse(record.file_fingerprint), cache(lambda: read_authorship(photo))
    earlier = then.texts if then else None
    found: dict[tuple[str, Style], FileText] = {}
    for target, style, field, text in _held(photo, record, txt_extension):
        is_new = digest(text) not in (earlier or ())
        is_ours = is_new and past().write_of(text, target.kind, field) is not None
        was_there = earlier is None or not is_new
        found.setdefault((text, style), FileText(text, style, target.path.name, target.kind, is_ours, was_there))
    return list(found.values())


def keywords_beside(photo: Path, record: Record) -> list[str]:
    """Those that the record knows nothing of. A sidecar's hide the photo's own."""
    known = {name.casefold() for name in (*keywords(record), *record.dropped_keywords)}
    held: list[str] = next(filter(None, (leaves(_read(target)) for target in _tagged(photo))), [])
    return [name for name in held if name.casefold() not in known]


def text_in_document(record: Record, results: Path) -> list[FileText]:
    with suppress(PhotoError):
        text = use_of(record, results).alt
        if text and not (record.finding == "placeholder" and text == record.alt_before):
            writes = read_authorship(document_of(record, folder_of(results)).place).own
            is_ours = text != record.alt_before and any(text in write.change.texts for write in writes)
            return [FileText(text, "alt", Path(record.document or "").name, "document", is_ours)]
    return []


def _held(photo: Path, record: Record, txt_extension: str) -> Iterator[tuple[Target, Style, fields.Field, str]]:
    styles = [caption.style for caption in chosen(record.captions)]
    for path in existing_sidecars(photo, txt_extension) if styles else ():
        target = Target(path, "txt")
        yield from ((target, styles[0], "text", text) for text in fields.texts_in(_read(target), "text"))
    for target in _tagged(photo):
        for style in (style for style in styles if style != "text"):
            yield from ((target, style, style, it) for it in fields.texts_in(_read(target), style))


def _tagged(photo: Path) -> list[Target]:
    if not exiftool.available():
        return []
    return [*(Target(it, "xmp") for it in existing_sidecars(photo)), Target(photo, "embed")]


def _read(target: Target) -> Tags:
    with suppress(OSError, PhotoError):
        status = target.path.stat()
        return _read_version(target, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return {}


@lru_cache(maxsize=256)
def _read_version(target: Target, _version: tuple[int, ...]) -> Tags:
    """A card is drawn again after each decision, and ExifTool would slow that."""
    return target.read()
