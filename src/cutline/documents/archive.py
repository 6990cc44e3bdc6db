"""The ZIP file that holds an office document or a book."""

import copy
import io
import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import unquote

from cutline.documents.addresses import is_local, local_path
from cutline.documents.document import DocumentError, Edit, Follow
from cutline.documents.markup import Element, Source, parse_xml
from cutline.errors import PhotoError, describe
from cutline.files import MEGABYTE

UNPACKED_MEGABYTES, PART_MEGABYTES, MARKUP_MEGABYTES = 2000, 200, 50
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Archive:
    def __init__(self, data: bytes, outside: Follow) -> None:
        if data.startswith(OLE_SIGNATURE):
            raise DocumentError("it has a password, or is in Office's format from before 2007; save a copy without")
        with _failing_clearly():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._outside = outside
        self._members = {unquote(member.filename).lower(): member for member in self._zip.infolist()}
        if sum(member.file_size for member in self._zip.infolist()) > UNPACKED_MEGABYTES * MEGABYTE:
            raise DocumentError(f"unpacked, it is over the limit of {UNPACKED_MEGABYTES:,} MB")
        if any(member.compress_type > zipfile.ZIP_DEFLATED for member in self._zip.infolist()):
            raise DocumentError("it is packed in a way that its format does not allow")

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._members

    def source(self, part: str) -> Source:
        return Source(self._read(part, MARKUP_MEGABYTES), ascii_means="utf-8")

    def xml(self, part: str) -> Element:
        return parse_xml(self.source(part).text, part)

    def follow(self, part: str, address: str) -> bytes:
        """What an address in `part` leads to."""
        if not is_local(address):
            return self._outside(address)
        try:
            return self._read(resolved(part, address), PART_MEGABYTES)
        except DocumentError as error:
            raise PhotoError(str(error)) from error

    def edited(self, edits: Sequence[Edit]) -> bytes:
        """Every member keeps its order, date and packing."""
        if any(name.startswith("_xmlsignatures/") or name == "meta-inf/signatures.xml" for name in self._members):
            raise DocumentError("it is signed, and any change would break the signature")
        changed = {
            self._members[part.lower()]: self.source(part).edited(edit for edit in edits if edit.part == part)
            for part in {edit.part for edit in edits}
        }
        packed = io.BytesIO()
        with _failing_clearly(), zipfile.ZipFile(packed, "w") as new:
            new.comment = self._zip.comment
            for member in self._zip.infolist():
                old = io.BytesIO(changed[member]) if member in changed else self._zip.open(member)
                with old, new.open(copy.copy(member), "w") as stream:
                    shutil.copyfileobj(old, stream)
        return packed.getvalue()

    def _read(self, part: str, megabytes: int) -> bytes:
        if (member := self._members.get(part.lower())) is None:
            raise DocumentError(f"it has no part {part}")
        if member.file_size > megabytes * MEGABYTE:
            raise DocumentError(f"unpacked, its part {part} is over the limit of {megabytes} MB")
        with _failing_clearly(), self._zip.open(member) as stream:
            return stream.read(member.file_size + 1)  # whatever size it really has, no more is unpacked


def resolved(part: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), local_path(address))).lstrip("/")


@contextmanager
def _failing_clearly() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise DocumentError(f"it is damaged, or not the kind of file that its name says ({describe(error)})") from error
