"""From the paths that a user names to the documents that they stand for."""

import glob
import os
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import getitem
from pathlib import Path

from pathspec import GitIgnoreSpec

from cutline.documents.document import DocumentError
from cutline.documents.document_file import FORMATS, DocumentFile
from cutline.documents.folder import DEPENDENCY_FOLDERS, Folder, absolute, folder_with
from cutline.documents.formats.components import PICTURE_TAG
from cutline.errors import CutlineError, describe
from cutline.files import NOTE_MEGABYTES, read_text
from cutline.photos.find import is_clutter

UNREAD = frozenset(
    ".doc .ppt .pps .xls .xlsx .xlsm .rtf .odt .odp .ods .odg .pages .key .mobi .azw3 .fb2 .mht .mhtml .tex .typ .org "
    ".textile .wiki .mediawiki .dita .docbook .mdoc .svx .pug .haml .slim .php .phtml .asp .aspx .cshtml .razor .jsp "
    ".heex .mjml .mustache .handlebars .tmpl .tpl .shtml".split()
)
"""Formats that may hold pictures, and that Cutline cannot read."""
SUFFIXES = UNREAD.union(FORMATS)
OFFICE_LOCK = "~$"
SETTINGS = {"cutline.toml": ("alt",), "pyproject.toml": ("tool", "cutline", "alt")}


@dataclass
class Selection:
    documents: list[DocumentFile] = field(default_factory=list)
    unread: dict[Path, str] = field(default_factory=dict)
    """The files that may hold pictures and are left out, with the reason."""


@dataclass(frozen=True)
class _Patterns:
    """Patterns that match as they would in a .gitignore file in `folder`."""

    folder: Path
    spec: GitIgnoreSpec

    @classmethod
    def of(cls, folder: Path, lines: Iterable[str]) -> "_Patterns":
        valid = list[str]()
        for line in lines:
            with suppress(ValueError):  # git also passes over a malformed line
                if GitIgnoreSpec.from_lines([line]):
                    valid.append(line)
        return cls(absolute(folder), GitIgnoreSpec.from_lines(valid))

    def exclude(self, path: Path, is_folder: bool = False) -> bool | None:
        """None if no pattern matches."""
        if not self.spec.patterns:
            return None
        relative = os.path.relpath(path, self.folder)
        if relative.partition(os.sep)[0] in (".", ".."):
            return None
        return self.spec.check_file(f"{relative}/" if is_folder else relative).include


def find_documents(
    paths: Sequence[str], root: Path | None = None, *, fetch: bool = False, exclude: Sequence[str] = ()
) -> Selection:
    """Each once. Without a `root`, a document may read from the folder that was named, or else from its own."""
    if root and not root.is_dir():
        raise CutlineError(f"--root {root} is not a folder")
    selection, seen, has_folders = Selection(), set(), False
    for path in (Path(match) for given in paths for match in _expanded(given)):
        if not path.is_dir() and path.suffix.lower() not in SUFFIXES:
            raise CutlineError(f"{path}: it is no document that cutline alt reads; for a photo, use cutline caption")
        top, has_folders = path if path.is_dir() else path.parent, has_folders or path.is_dir()
        patterns, set_root = _settings(absolute(top))
        excluded = [patterns, _Patterns.of(Path(), exclude), _Patterns.of(top, exclude)]
        folder = Folder(root or set_root or top, fetch)
        for file in _walk(top, excluded, _ignored_above(top)) if path.is_dir() else [path]:
            document = DocumentFile(file, folder)
            if document.place in seen or any(it.exclude(file) for it in excluded):
                continue
            seen.add(document.place)
            if file.suffix.lower() in UNREAD:
                selection.unread[file] = f"Cutline cannot read {file.suffix} files"
            elif file != path and file.is_symlink() and not Folder(top).holds(file):
                selection.unread[file] = f"it is a link out of {top}"
            elif file == path or file.suffix != ".js" or _has_picture_tag(document):
                selection.documents.append(document)
    if has_folders and not (selection.documents or selection.unread):
        raise CutlineError(f"there is no document in {', '.join(paths)}, apart from any that are ignored or excluded")
    return selection


def _expanded(path: str) -> list[str]:
    """Windows leaves wildcards to the program."""
    matches = [path] if os.path.lexists(path) else sorted(glob.glob(path, recursive=True))  # noqa: PTH207
    if not matches:
        raise CutlineError(f"{path}: no such file or folder")
    return matches


def _walk(folder: Path, excluded: Sequence[_Patterns], ignored: Sequence[_Patterns]) -> Iterator[Path]:
    """`ignored` has the .gitignore files above the folder, the nearest first."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: (entry.is_dir(), entry.name))
    except OSError as error:
        raise CutlineError(f"cannot read {folder}: {describe(error)}") from error
    ignored = [*_ignore_file(folder, ".gitignore"), *ignored]
    for entry in entries:
        path, name = folder / entry.name, entry.name
        is_document = path.suffix.lower() in SUFFIXES and not name.startswith((".", OFFICE_LOCK))
        if entry.is_dir(follow_symlinks=False):
            is_skipped = is_clutter(name) or name in DEPENDENCY_FOLDERS or _is_ignored(path, ignored, True)
            if not (is_skipped or any(it.exclude(path, True) for it in excluded)):
                yield from _walk(path, excluded, ignored)
        elif is_document and not _is_ignored(path, ignored, False):
            yield path


def _ignored_above(folder: Path) -> list[_Patterns]:
    """A folder that git ignores is read all the same if it is named, as a built site is."""
    if (top := folder_with(folder, ".git")) is None:
        return []
    above = [it for it in absolute(folder).parents if it.is_relative_to(top)]
    ignored = [patterns for it in above for patterns in _ignore_file(it, ".gitignore")]
    ignored += _ignore_file(top, ".git/info/exclude")
    return [] if _is_ignored(folder / "any file", ignored, False) else ignored


def _ignore_file(folder: Path, name: str) -> list[_Patterns]:
    with suppress(OSError):
        return [_Patterns.of(folder, (folder / name).read_text("utf-8-sig", "replace").splitlines())]
    return []


def _is_ignored(path: Path, ignored: Sequence[_Patterns], is_folder: bool) -> bool:
    return next((verdict for it in ignored if (verdict := it.exclude(path, is_folder)) is not None), False)


def _has_picture_tag(script: DocumentFile) -> bool:
    with suppress(DocumentError):
        return bool(PICTURE_TAG.search(script.data().decode(errors="replace")))
    return True


def _settings(folder: Path) -> tuple[_Patterns, Path | None]:
    """What is excluded, and the root, from the nearest file that has a section for this command."""
    for file in (it / name for it in (folder, *folder.parents) for name in SETTINGS):
        if file.is_file():
            text = read_text(file, NOTE_MEGABYTES)
            if file.name == "cutline.toml" or "tool.cutline" in text:
                return _parse_settings(file, text)
    return _Patterns.of(folder, ()), None


@lru_cache(16)
def _parse_settings(file: Path, text: str) -> tuple[_Patterns, Path | None]:
    try:
        section = reduce(getitem, SETTINGS[file.name], tomllib.loads(text))
        exclude, root, others = section.get("exclude", []), section.get("root"), section.keys() - {"exclude", "root"}
    except tomllib.TOMLDecodeError as error:
        raise CutlineError(f"{file} is not valid TOML: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise CutlineError(f"{file} has no section [{'.'.join(SETTINGS[file.name])}]") from error
    if others or not isinstance(exclude, list) or not all(isinstance(it, str) for it in (*exclude, root or "")):
        raise CutlineError(f"{file}: the settings are exclude, a list of patterns, and root, a folder")
    top = None if root is None else Path(os.path.relpath(file.parent / root))
    if top and not (top.is_dir() and Folder(file.parent).holds(top)):
        raise CutlineError(f"{file}: root must be this file's folder, or one inside it")
    return _Patterns.of(file.parent, exclude), top
