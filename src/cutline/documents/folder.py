"""Following an address in a document, without leaving the folder that was given or going to the web unasked."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from cutline.documents.addresses import WEB, embedded, fetched, is_local, local_path
from cutline.errors import CutlineError, PhotoError
from cutline.files import NOTE_MEGABYTES, read_bytes, read_text

FILE_MEGABYTES = 200
SERVED_FROM = ("", "static", "public", "assets")
"""Where site generators keep what an address that opens with "/" leads to."""
ALIAS = re.compile(r"@site/|%PUBLIC_URL%/|[@~]{1,2}/|[@~$]")
ALIASED_FROM = ("src", *SERVED_FROM)
IN_REPOSITORY = re.compile(
    r"(?:https?:)?//(?:raw\.githubusercontent\.com/([^/]+/[^/]+)|(?:www\.)?[\w.-]+/(.+?)/(?:-/)?(?:raw|blob))/(.+)"
)
DEPENDENCY_FOLDERS = ("node_modules", "site-packages")


@dataclass(frozen=True)
class Folder:
    root: Path
    fetch: bool = False

    def follow(self, document: Path, address: str) -> bytes:
        if address[:5].lower() == "data:":
            return embedded(address)
        if not address:
            raise PhotoError("the picture has no address")
        path = self.path(document, address)
        if path is None and WEB.match(address):
            if not self.fetch:
                raise PhotoError("the picture is on the web; --fetch downloads it")
            return fetched(address)
        if path is None or not self.holds(path):
            raise PhotoError(f"the picture is outside {self.root}; --root names a wider folder")
        if not os.path.isfile(path):  # noqa: PTH113  (it also answers for a name that no file can have)
            if address.startswith("/") or ALIAS.match(address):
                raise PhotoError(f"no such file in {self.root}; --root names the site's top folder")
            raise PhotoError("no such file")
        try:
            return read_bytes(Path(path), FILE_MEGABYTES)
        except CutlineError as error:
            raise PhotoError(str(error)) from error

    def path(self, document: Path, address: str) -> str | None:
        """The first place that has the file, or else the likeliest. None for an address that leads off the disk."""
        if not is_local(address):
            return self._in_repository(address)
        places = map(os.path.normpath, self._places(document, address))
        likeliest = next(places)
        return likeliest if os.path.exists(likeliest) else next(filter(os.path.exists, places), likeliest)  # noqa: PTH110

    def holds(self, path: Path | str) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.root))

    def _places(self, document: Path, address: str) -> Iterator[str]:
        is_wiki = address.startswith("[[") and address.endswith("]]")
        way, beside = address[2:-2] if is_wiki else local_path(address), os.path.dirname(document) or "."  # noqa: PTH120
        if not way.startswith("/"):
            yield f"{beside}/{way}"
        if way.startswith("../"):  # the page may be served as a folder of its name
            yield f"{document.with_suffix('')}/{way}"
        tops = _folders_down_to(self.root, beside)
        if alias := ALIAS.match(way):
            yield from (place for top in reversed(tops) for place in _by_tsconfig(top, way))
        if not way.startswith(("./", "../")):
            folders, way = (ALIASED_FROM, way[alias.end() :]) if alias else (SERVED_FROM, way.lstrip("/"))
            yield from (f"{top}/{name}/{way}" for top in tops for name in folders)
        if way.endswith(".*"):  # Sphinx chooses the format
            patterns = (glob.escape(f"{top}/{way[:-1]}") + "*" for top in (beside, *tops))
            yield from (it for pattern in patterns for it in sorted(glob.glob(pattern)) if not it.endswith(".pdf"))  # noqa: PTH207
        if is_wiki:  # Obsidian finds a file by its name alone
            yield from self._by_name.get(way.rpartition("/")[2], ())

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for parent, folders, names in os.walk(self.root):
            folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in DEPENDENCY_FOLDERS)
            for name in names:
                paths.setdefault(name, []).append(f"{parent}/{name}")
        return paths

    def _in_repository(self, url: str) -> str | None:
        """The file that a URL on GitHub or GitLab shows, if this is a clone of that repository."""
        top, remotes = self._repository
        if not (remotes and (found := IN_REPOSITORY.match(url))):
            return None
        if not re.search(rf"[:/]{re.escape(found[1] or found[2])}(?:\.git)?/?\s*$", remotes, re.I | re.M):
            return None
        steps = local_path(found[3]).split("/")  # a branch's name may have slashes too
        places = (os.path.normpath("/".join((top, *steps[at:]))) for at in range(1, min(len(steps), 6)))
        return next((place for place in places if os.path.isfile(place) and self.holds(place)), None)  # noqa: PTH113

    @cached_property
    def _repository(self) -> tuple[str, str]:
        """Its top folder, and its configuration, which names the remotes."""
        if top := folder_with(self.root, ".git"):
            with suppress(CutlineError):
                way = os.path.normpath(self.root / os.path.relpath(top, self.root))
                return way, read_text(top / ".git" / "config", NOTE_MEGABYTES)
        return "", ""


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100  (links stay as they were named)


def folder_with(start: Path, *names: str) -> Path | None:
    """The nearest folder, from `start` upwards, that has an entry of one of those names."""
    here = absolute(start)
    return next((it for it in (here, *here.parents) if any(os.path.lexists(it / name) for name in names)), None)


@lru_cache(256)
def _folders_down_to(root: Path, folder: str) -> list[str]:
    """The folders from `root` down to `folder`. Any of them may be the top of a site."""
    steps = Path(os.path.relpath(folder, root)).parts
    return [str(root.joinpath(*steps[:count])) for count in range(1 if ".." in steps else len(steps) + 1)]


def _by_tsconfig(folder: str, way: str) -> Iterator[str]:
    for name in ("tsconfig.json", "tsconfig.app.json", "jsconfig.json"):
        for alias, target in _aliases(Path(folder, name)):
            if way.startswith(alias):
                yield f"{folder}/{target}{way.removeprefix(alias)}"


@lru_cache(64)
def _aliases(config: Path) -> list[tuple[str, str]]:
    with suppress(CutlineError, ValueError, LookupError, TypeError, AttributeError):  # no such file, or no aliases
        text = read_text(config, NOTE_MEGABYTES)
        import json5

        options = json5.loads(text)["compilerOptions"]
        base = options.get("baseUrl", ".")
        return [(key.rstrip("*"), f"{base}/{to.rstrip('*')}") for key, tos in options["paths"].items() for to in tos]
    return []
