"""A corpus of articles and their photos: JSON Lines, an OpenEvents database, a CSV file, or a folder."""

import hashlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

from cutline.errors import CutlineError, describe
from cutline.files import read_text
from cutline.news.article import Article, clean_article
from cutline.news.article_files import ARTICLE_SUFFIXES, read_article
from cutline.photos.find import is_photo
from cutline.tables import heading_key, read_table

CONTENT = ("content", "text", "body", "article")
TITLE = ("title", "headline")
ID = ("id", "article_id")
IMAGE = ("file", "image", "photo", "file_name", "filename", "path", "image_id", "picture", "image_path", "src")
IMAGES = ("images", "photos", "pictures", "files", "image_ids", "image_paths", "image_files")
CAPTION = ("caption", "editorial_caption", "cutline")
OPENEVENTS_IMAGES = ("database*/database_images*", "database_images*")
"""The set's archive unpacks to "database_images_compressed90", often inside a folder of the archive's own name."""


@dataclass(frozen=True)
class CorpusPhoto:
    path: Path
    caption: str = ""
    """The editor's caption."""


@dataclass(frozen=True)
class CorpusArticle:
    article: Article
    photos: tuple[CorpusPhoto, ...]
    fields: tuple[str, ...] = field(default=(), compare=False)
    """What the corpus calls its fields, for a message."""


ArticleLoader = Callable[[], CorpusArticle]
"""Reads one article, or raises CutlineError, so that a bad article does not end the corpus."""


def read_corpus(path: Path, images: Path | None = None) -> Iterator[ArticleLoader]:
    """Photos' paths start from `images`, which by default is the corpus's own folder."""
    if path.is_dir():
        return _folder(path)
    if path.suffix.lower() in (".csv", ".tsv"):
        return _table(path, images or path.parent)
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson"):
        return _json(path, images)
    if not path.exists():
        raise CutlineError(f"cannot read {path}: no such file or folder")
    raise CutlineError(f"{path} is not a corpus: give a .jsonl, .json, .csv or .tsv file, or a folder")


def _json(path: Path, images: Path | None) -> Iterator[ArticleLoader]:
    text = read_text(path)
    try:
        whole = json.loads(text)
    except json.JSONDecodeError as error:
        if path.suffix.lower() == ".json" and error.msg != "Extra data":
            raise CutlineError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from error
        whole = None
    except (ValueError, RecursionError) as error:
        raise CutlineError(f"{path}: not valid JSON: {describe(error)}") from error
    if isinstance(whole, dict) and all(isinstance(fields, dict) for fields in whole.values()):  # OpenEvents
        beside = (found for pattern in OPENEVENTS_IMAGES for found in sorted(path.parent.glob(pattern)))
        folder = images or next(filter(Path.is_dir, beside), path.parent)
        return (
            partial(_from_fields, {**fields, "id": id}, folder, f"{path}, article {id}") for id, fields in whole.items()
        )
    folder = images or path.parent
    if isinstance(whole, list | dict):
        items = enumerate(whole if isinstance(whole, list) else [whole], 1)
        return (partial(_from_fields, fields, folder, f"{path}, item {number}") for number, fields in items)
    lines = enumerate(text.split("\n"), 1)
    return (partial(_json_line, line, folder, f"{path}, line {number}") for number, line in lines if line.strip())


def _json_line(line: str, folder: Path, place: str) -> CorpusArticle:
    try:
        return _from_fields(json.loads(line.lstrip("\ufeff")), folder, place)
    except json.JSONDecodeError as error:
        raise CutlineError(f"{place}: not valid JSON: {error.msg} at column {error.colno}") from error
    except (ValueError, RecursionError) as error:
        raise CutlineError(f"{place}: not valid JSON: {describe(error)}") from error


def _table(path: Path, folder: Path) -> Iterator[ArticleLoader]:
    """A row for each photo. Rows with the same id, or else the same text, are one article."""
    rows = read_table(
        path, {"content": CONTENT, "file": IMAGE + IMAGES}, {"id": ID, "title": TITLE, "caption": CAPTION}
    )
    groups = defaultdict(list)
    for row in rows:
        groups[row.cells.get("id") or row.cells["content"]].append(row)
    for group in groups.values():
        if len({row.cells["content"] for row in group} - {""}) > 1:
            raise CutlineError(f"{path}, line {group[-1].line}: the id {group[0].cells['id']} has two different texts")
        first = max(group, key=lambda row: bool(row.cells["content"]))
        photos = [dict(row.cells) for row in group if row.cells["file"]]
        yield partial(_from_fields, {**first.cells, "images": photos}, folder, f"{path}, line {first.line}")


def _folder(root: Path) -> Iterator[ArticleLoader]:
    """An article has the photos whose names start with its own, or all of a folder in which it is alone."""
    folders = defaultdict(list)
    for path in sorted(root.rglob("*")):
        if path.is_file() and not any(part.startswith((".", "__")) for part in path.relative_to(root).parts):
            folders[path.parent].append(path)
    for files in folders.values():
        articles = {path.stem.casefold(): path for path in files if path.suffix.lower() in ARTICLE_SUFFIXES}
        photos: dict[str, list[CorpusPhoto]] = {stem: [] for stem in articles}
        for photo in (path for path in files if is_photo(path.name)):
            stem = photo.stem.casefold()
            starts = [stem[:end] for end in range(len(stem), 0, -1) if not stem[end : end + 1].isalnum()]
            owners = list(articles) if len(articles) == 1 else [start for start in starts if start in articles]
            if owners:
                photos[owners[0]].append(CorpusPhoto(photo))
        for stem, path in articles.items():
            yield partial(_from_file, path, path.relative_to(root).with_suffix("").as_posix(), tuple(photos[stem]))


def _from_file(path: Path, id: str, photos: tuple[CorpusPhoto, ...]) -> CorpusArticle:
    return CorpusArticle(read_article(path, id=id), photos)


def _from_fields(fields: object, folder: Path, place: str) -> CorpusArticle:
    if not isinstance(fields, dict):
        raise CutlineError(f"{place}: expected an object with id, title, content and images")
    fields = _by_heading(fields)
    content = _first(fields, CONTENT)
    id = _first(fields, ID) or hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]
    listed = next(filter(None, map(fields.get, IMAGES)), [fields] if _first(fields, IMAGE) else [])
    images = listed if isinstance(listed, list) else [listed]
    photos = tuple(photo for image in images for photo in _photos(image, folder, place))
    article = clean_article(content, _first(fields, TITLE), id=id, name=f"{place}: the article")
    return CorpusArticle(article, photos, tuple(fields))


def _photos(image: object, folder: Path, place: str) -> list[CorpusPhoto]:
    fields = _by_heading(image) if isinstance(image, dict) else {"file": image}
    listed = _first(fields, (*IMAGE, "id"))
    if not listed:
        raise CutlineError(f'{place}: an image has no "file"; its fields are {", ".join(fields)}')
    names = [listed] if os.path.isfile(_path(listed, folder)) else _names_in(listed)  # noqa: PTH113
    # One caption beside several photos may name people who are in only one of them.
    return [CorpusPhoto(_path(name, folder), _first(fields, CAPTION) if len(names) == 1 else "") for name in names]


def _names_in(cell: str) -> list[str]:
    """A list as a script or a person writes it in one cell: "['a.jpg', 'b.jpg']", "a.jpg; b.jpg" or "a.jpg b.jpg"."""
    parts = re.split(r"[\n,;|]|(?:(?<=\.[a-zA-Z]{3})|(?<=\.[a-zA-Z]{4})) ", cell)
    names = [name for part in parts if (name := part.strip("[]'\" "))]
    return names if len({is_photo(name) for name in names}) < 2 else [cell]  # "Paris, 2019.jpg" is one name


def _path(name: str, folder: Path) -> Path:
    path = folder / PureWindowsPath(name).as_posix()
    # OpenEvents names its photos by id alone.
    spellings = [path, *(Path(f"{path}{suffix}") for suffix in (".jpg", ".jpeg", ".png", ".webp"))]
    return next(filter(os.path.isfile, spellings), path)


def _by_heading(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {heading_key(key): value for key, value in fields.items()}


def _first(fields: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    """The first of `keys` that has text, a number, or a list of paragraphs."""
    for value in map(fields.get, keys):
        if isinstance(value, list) and all(isinstance(paragraph, str) for paragraph in value):
            value = "\n".join(value)
        if isinstance(value, str | int) and str(value).strip():
            return str(value).strip()
    return ""
