"""From the paths that a user names to the documents that they stand for."""

import glob
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from cutline.documents.addresses import Folder, host, is_local
from cutline.documents.archive import MARKUP_MEGABYTES, resolved
from cutline.documents.document import Document, DocumentError, Read, Use
from cutline.documents.formats import epub, html, markdown, notebook, powerpoint, word
from cutline.errors import CutlineError, describe
from cutline.files import MEGABYTE
from cutline.photos.find import is_clutter

TEXTS: Mapping[str, Read] = {
    **dict.fromkeys((".html", ".htm"), html.read),
    **dict.fromkeys((".md", ".markdown"), markdown.read),
    ".xhtml": html.read_xhtml,
}
BUNDLES: Mapping[str, Read] = {
    **dict.fromkeys((".docx", ".docm", ".dotx"), word.read),
    **dict.fromkeys((".pptx", ".pptm", ".potx", ".ppsx"), powerpoint.read),
    ".ipynb": notebook.read,
    ".epub": epub.read,
}
FORMATS = {**TEXTS, **BUNDLES}
BUNDLE_MEGABYTES = 1000
OTHERS_WORK = ("node_modules", "site-packages")
OFFICE_LOCK = "~$"


@dataclass(frozen=True)
class DocumentFile:
    path: Path
    folder: Folder

    @cached_property
    def place(self) -> Path:
        return Path(os.path.realpath(self.path))

    def data(self) -> bytes:
        megabytes = MARKUP_MEGABYTES if self.path.suffix.lower() in TEXTS else BUNDLE_MEGABYTES
        try:
            if self.path.stat().st_size > megabytes * MEGABYTE:
                raise DocumentError(f"it is over the limit of {megabytes:,} MB")
            if not self.path.is_file():
                raise DocumentError("it is not a file")
            return self.path.read_bytes()
        except OSError as error:
            raise DocumentError(f"cannot read it: {describe(error)}") from error

    def read(self, data: bytes) -> Document:
        return FORMATS[self.path.suffix.lower()](data, partial(self.folder.follow, self.path))

    def name_of(self, use: Use) -> str:
        """A picture's path from the working folder, its name in the archive, or its URL."""
        if not is_local(use.address) or not use.address:
            return use.address if host(use.address) else use.address.partition(",")[0][:100] or "(inline)"
        return resolved(use.part, use.address) if use.part else str(self.folder.path(self.path, use.address))


def find_documents(paths: Sequence[str], root: Path | None = None, *, fetch: bool = False) -> list[DocumentFile]:
    """Each once. Without a `root`, a document may read from the folder that was named, or else from its own."""
    if root and not root.is_dir():
        raise CutlineError(f"--root {root} is not a folder")
    found: dict[str, DocumentFile] = {}
    for path in (Path(match) for given in paths for match in _expanded(given)):
        if not path.is_dir() and path.suffix.lower() not in FORMATS:
            raise CutlineError(f"{path}: {_refusal(path)}")
        given = Folder(path if path.is_dir() else path.parent)
        for file in _inside(given) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), DocumentFile(file, Folder(root or given.root, fetch)))
    if not found:
        raise CutlineError(f"there is no HTML, Markdown, notebook, DOCX, PPTX or EPUB file in {', '.join(paths)}")
    return list(found.values())


def _expanded(path: str) -> list[str]:
    """Windows leaves wildcards to the program."""
    matches = [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True))  # noqa: PTH207
    if not matches:
        raise CutlineError(f"{path}: no such file or folder")
    return matches


def _inside(folder: Folder) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise CutlineError(f"cannot read {error.filename}: {describe(error)}")

    for parent, folders, names in os.walk(folder.root, onerror=refuse):
        folders[:] = sorted(name for name in folders if not is_clutter(name) and name not in OTHERS_WORK)
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith((".", OFFICE_LOCK))):
            if path.suffix.lower() == ".pdf":
                logging.getLogger(__name__).warning("%s is left out: %s", path, _refusal(path))
            elif path.suffix.lower() in FORMATS and path.is_symlink() and not folder.holds(path):
                logging.getLogger(__name__).warning("%s is left out: it is a link out of %s", path, folder.root)
            elif path.suffix.lower() in FORMATS:
                yield path


def _refusal(path: Path) -> str:
    if path.suffix.lower() == ".pdf":
        return "PDF is not handled; mend the file that it was made from, and export it again"
    return "cutline alt reads HTML, Markdown, notebooks, DOCX, PPTX and EPUB; for a photo, use cutline caption"
