"""From the paths that a user names to the photos that they stand for."""
# Paths stay strings here: that keeps them as the user spelt them, and walks several times faster.
# ruff: noqa: PTH110, PTH111, PTH112, PTH118, PTH119, PTH120, PTH122, PTH207

import glob
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

CAMERA_SUFFIXES = frozenset(".jpg .jpeg .jpe .jfif .heic .heif .hif".split())
"""What a camera saves beside a RAW file."""
RAW_SUFFIXES = frozenset(
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .iiq .kdc .mrw .nef .nrw .orf .pef .raf .rw2 .rwl .sr2 .srw .x3f".split()
)
OTHER_SUFFIXES = frozenset(
    ".apng .avif .bmp .dds .gif .icns .ico .j2k .jif .jp2 .jpf .mpo .pbm .pcx .pgm .pjpeg .png .pnm .ppm .psd .qoi "
    ".svg .tga .tif .tiff .webp".split()
)
SUFFIXES = CAMERA_SUFFIXES | RAW_SUFFIXES | OTHER_SUFFIXES
UNREAD_SUFFIXES = frozenset(".ai .cdr .dcm .emf .eps .exr .hdr .jxl .jxr .psb .svgz .wmf .xcf".split())
"""Pictures that are not taken from a folder, which the user should hear of."""

OnSkip = Callable[[str, str], None]
"""Told the path of each picture that is left out, and why."""

# Thumbnail stores, bins and archive companions whose names do not begin with a dot.
CLUTTER = frozenset(("__macosx", "@eadir", "@__thumb", "@recycle", "#recycle", "#snapshot", "$recycle.bin"))
CLUTTER_ENDINGS = (".lrdata", "system volume information")

# What trainers keep with a picture: OneTrainer's cat-masklabel.png and cat-condlabel.png, or masks/cat.png.
HELPER_FILE = re.compile(r"(.+)[-_.](?:masklabel|condlabel|mask)\.png", re.IGNORECASE | re.DOTALL)
HELPER_FOLDERS = frozenset(("mask", "masks", "conditioning", "conditioning_images"))


def find_photos(paths: Iterable[str | os.PathLike[str]], on_skip: OnSkip = lambda *_: None) -> Iterator[str]:
    """Each photo once, in a stable order, spelt as it was given or found.

    A named file is passed on even if it is missing or no photo, and so is a folder that cannot be listed:
    each then fails on its own, with its cause. Of a RAW file and its JPEG, only the JPEG is passed on.
    Of a picture and its mask, only the picture is.
    """
    named = _without_companions([match for path in paths for match in _expand(os.fspath(path), on_skip)])
    walk = _Walk(named, on_skip)
    for path in named:
        yield from walk.folder(path) if os.path.isdir(path) else walk.named_file(path)


def is_photo(name: str) -> bool:
    return _suffix(name) in SUFFIXES


def is_raw(name: str) -> bool:
    return _suffix(name) in RAW_SUFFIXES


def is_camera_image(name: str) -> bool:
    return _suffix(name) in CAMERA_SUFFIXES


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def _report_if_skipped(path: str, on_skip: OnSkip, *, is_hidden: bool = False) -> None:
    name = os.path.basename(path)
    if not is_hidden and _suffix(name) in UNREAD_SUFFIXES:
        on_skip(path, f"{_suffix(name)} files are not captioned; save it as PNG")
    elif is_hidden and is_photo(name) and not name.startswith("._"):  # macOS keeps a file's attributes under that name
        on_skip(path, "it is hidden; name it to caption it")


def _expand(path: str, on_skip: OnSkip) -> list[str]:
    """Do what a Unix shell would have done. A real name wins over a pattern, as in "Rome [2019]"."""
    if os.path.lexists(path):
        return [path]
    pattern = os.path.expanduser(path)
    literal_brackets = pattern.replace("[", "[[]")
    matches = sorted(glob.glob(literal_brackets, recursive=True) or glob.glob(pattern, recursive=True))
    wanted = [
        match
        for match in matches
        if (is_photo(match) or os.path.isdir(match))
        and not any(is_clutter(part) for part in Path(match).parts if part not in Path(pattern).parts)
    ]
    for match in matches:
        _report_if_skipped(match, on_skip)
    return wanted or [path]


def _without_companions(paths: list[str]) -> list[str]:
    developed, stems = _stems(filter(is_camera_image, paths)), _stems(paths)
    return [
        path
        for path in paths
        if not (is_raw(path) and os.path.splitext(path)[0] in developed)
        and not ((helper := HELPER_FILE.fullmatch(path)) and helper[1] in stems)
    ]


def _stems(paths: Iterable[str]) -> set[str]:
    return {os.path.splitext(path)[0] for path in paths}


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER or name.lower().endswith(CLUTTER_ENDINGS)


def _is_hidden(entry: os.DirEntry[str]) -> bool:
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0) if os.name == "nt" else 0
    return is_clutter(entry.name) or bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN)


class _Walk:
    """Remembers folders and named files, but not the files it finds, so that memory does not grow with them."""

    def __init__(self, named: list[str], on_skip: OnSkip) -> None:
        self._on_skip = on_skip
        self._roots = {Path(os.path.realpath(path)) for path in named if os.path.isdir(path)}
        self._folders: set[str] = set()
        self._files: set[tuple[str, str]] = set()

    def named_file(self, path: str) -> Iterator[str]:
        folder, name = os.path.split(path)
        folder = os.path.realpath(folder)
        walked = folder in self._folders and is_photo(name) and not is_clutter(name) and os.path.exists(path)
        if not walked and (folder, name) not in self._files:
            self._files.add((folder, name))
            yield path

    def folder(self, path: str) -> Iterator[str]:
        real = os.path.realpath(path)
        if real in self._folders:
            return
        self._folders.add(real)
        try:
            photos, folders = self._list(path)
        except OSError:
            yield path
            return
        for name in _without_companions(photos):
            if (real, name) not in self._files:
                yield os.path.join(path, name)
        for name in folders:
            if not self._holds_helpers(path, name, photos):
                yield from self.folder(os.path.join(path, name))

    def _holds_helpers(self, parent: str, name: str, photos: list[str]) -> bool:
        """Whether each picture in a folder of masks is named after one above it, or in "images" beside it."""
        if name.lower() not in HELPER_FOLDERS:
            return False
        try:
            helpers, folders = self._list(os.path.join(parent, name))
            beside = self._list(images)[0] if os.path.isdir(images := os.path.join(parent, "images")) else []
        except OSError:
            return False
        return not folders and _stems(helpers) <= _stems(photos + beside)

    def _list(self, path: str) -> tuple[list[str], list[str]]:
        photos, folders = [], []
        with os.scandir(path) as entries:
            for entry in entries:
                is_hidden = _is_hidden(entry)
                _report_if_skipped(entry.path, self._on_skip, is_hidden=is_hidden)
                if is_hidden:
                    continue
                if not entry.is_symlink():
                    is_folder, is_file = entry.is_dir(), entry.is_file()
                elif os.path.isdir(entry):
                    is_folder, is_file = not self._leads_back(entry.path), False
                else:
                    is_folder, is_file = False, True  # a broken link is passed on too, to be reported
                if is_folder:
                    folders.append(entry.name)
                elif is_file and is_photo(entry.name):
                    photos.append(entry.name)
        return sorted(photos), sorted(folders)

    def _leads_back(self, link: str) -> bool:
        """Whether a link leads up above itself, or to a folder that the walk reaches by its real name."""
        target = Path(os.path.realpath(link))
        above = target in Path(os.path.realpath(os.path.dirname(link))).parents
        return above or not self._roots.isdisjoint((target, *target.parents))
