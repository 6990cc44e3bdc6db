"""The JSON formats: our records, COCO's results, captions and instances, Karpathy splits, TextCaps and plain maps."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cutline.datasets.dataset import Dataset, Entry, latest, merged
from cutline.datasets.field_names import CAPTION, FILE, ID, FieldError, RowFields, captions_of, entry_of, identifier
from cutline.errors import CutlineError
from cutline.files import read_text
from cutline.record import SCHEMA

_DECODER = json.JSONDecoder(strict=False)  # lets a typed caption hold a line break
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s,:]*")
MOST_FIELDS = 100  # an object with more keys is a map of images, not one row
JsonPath = tuple[int, *tuple[str | int, ...]]
"""A position in the text, and the keys and indexes that lead on from there."""
Rows = Iterable[tuple[JsonPath, Any]]


class JsonText:
    """One document, or several in a row as in JSON Lines."""

    def __init__(self, text: str, name: str) -> None:
        self._text = text
        self._name = name

    def documents(self) -> Iterator[tuple[int, Any]]:
        """Each document, after its position in the text."""
        position = self._skip(_SPACE, 0)
        while position < len(self._text):
            try:
                document, end = _DECODER.raw_decode(self._text, position)
            except json.JSONDecodeError as error:
                cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                began = self._line(position)
                within = f", in the value that begins on line {began}" if 1 < began < error.lineno else ""
                raise self.error(error.pos, f"not valid JSON: {cause} at column {error.colno}{within}") from error
            except RecursionError as error:
                raise self.error(position, "the JSON is nested too deeply") from error
            except ValueError as error:
                raise self.error(position, "a number is too long") from error
            yield position, document
            position = self._skip(_SPACE, end)

    def members(self, start: int) -> Iterator[tuple[str, int, Any]]:
        """Key, position and value of all that the object or list at `start` holds, repeated keys included."""
        position = self._skip(_SPACE, start + 1)
        while self._text[position] not in "]}":
            key = ""
            if self._text[start] == "{":
                key, end = _DECODER.raw_decode(self._text, position)
                position = self._skip(_SEPARATOR, end)
            value, end = _DECODER.raw_decode(self._text, position)
            yield key, position, value
            position = self._skip(_SEPARATOR, end)

    def position(self, start: int, *steps: str | int) -> int:
        """Where keys and indexes lead from the value at `start`. It parses again, so it is for errors only."""
        for step in steps:
            start = next(at for index, (key, at, _) in enumerate(self.members(start)) if step in (index, key))
        return start

    def error(self, position: int, cause: str) -> CutlineError:
        return CutlineError(f"{self._name}, line {self._line(position)}: {cause}")

    def _line(self, position: int) -> int:
        return self._text.count("\n", 0, position) + 1

    def _skip(self, pattern: re.Pattern[str], position: int) -> int:
        match = pattern.match(self._text, position)
        return match.end() if match else position


def read_json(text: str, name: str) -> Dataset:
    source = JsonText(text, name)
    documents = [((position,), document) for position, document in source.documents()]
    (start,), first = documents[0]
    if len(documents) > 1 or _is_row(first):
        return _read_rows(source, name, documents, first)
    if isinstance(first, list):
        return _read_rows(source, name, _listed(first, (start,)), next(iter(first), None))

    def under(key: str) -> Rows:
        return _listed(first[key], (start, key))

    if isinstance(first.get("annotations"), list):
        captions = merged(_entries(source, under("annotations"), entry_of))
        images = _entries(source, under("images"), _coco_image) if isinstance(first.get("images"), list) else ()
        return Dataset(name, "COCO annotations", _with_file_names(captions, images))
    if _holds_rows(first.get("images")):
        return Dataset(name, "Karpathy split", merged(_entries(source, under("images"), _karpathy_image)))
    if _holds_rows(first.get("data")):
        rows = _entries(source, under("data"), entry_of)
        # TextCaps has a row for each caption, and each of them lists all five.
        return Dataset(name, "TextCaps", latest(rows) if "reference_strs" in first["data"][0] else merged(rows))
    items = (((position,), (image, value)) for image, position, value in source.members(start))
    return Dataset(name, "map", merged(_entries(source, items, lambda item: mapped_entry(*item))))


def mapped_entry(image: object, value: object) -> Entry:
    """One item of a map from images to a caption, a list of captions, or an object that has one."""
    name = identifier(image)
    if name is None:
        raise FieldError("an image has no name")
    return entry_of(value, name) if isinstance(value, Mapping) else Entry(name, captions_of(value))


def record_entry(record: Any) -> Entry:
    """One of our records. Only what is scored is read, so records from other tools need no more than that."""
    entry = entry_of(record)
    if isinstance(schema := record.get("schema"), int) and schema > SCHEMA:
        raise FieldError(f"the record has schema {schema}, which needs a newer Cutline")
    # An alt text and a long description of one photo are no alternatives to each other.
    styles = [caption.get("style") for caption in record.get("captions") or () if isinstance(caption, Mapping)]
    if len(styles) == len(entry.captions):
        alike = (caption for caption, style in zip(entry.captions, styles, strict=True) if style == styles[0])
        entry = replace(entry, captions=tuple(alike))
    return replace(entry, text=captions_of(record["text"]) if isinstance(record.get("text"), list) else None)


def _read_rows(source: JsonText, name: str, rows: Rows, first: object) -> Dataset:
    if isinstance(first, dict) and "captions" in first and ("schema" in first or "error" in first):
        # A run that tries a photo again appends its new record.
        return Dataset(name, "records", latest(_entries(source, rows, record_entry)))
    return Dataset(name, "results", merged(_entries(source, rows, entry_of)))


def _entries(source: JsonText, rows: Rows, read: Callable[[Any], Entry]) -> Iterator[Entry]:
    for place, row in rows:
        try:
            yield read(row)
        except FieldError as error:
            raise source.error(source.position(*place), str(error)) from error


def _listed(values: list[Any], place: JsonPath) -> Rows:
    return (((*place, index), value) for index, value in enumerate(values))


def _coco_image(fields: object) -> Entry:
    row = RowFields(fields)
    image_id = identifier(row.first(("id", *ID)))
    if image_id is None:
        raise FieldError('an image has no "id"')
    return Entry(identifier(row.first(FILE)) or image_id, id=image_id)


def _with_file_names(captions: Iterable[Entry], images: Iterable[Entry]) -> tuple[Entry, ...]:
    by_id = {image.id: image for image in images}
    for entry in captions:
        key = entry.id or entry.image
        by_id[key] = replace(by_id.get(key, entry), captions=entry.captions)
    return merged(by_id.values())


def _karpathy_image(fields: object) -> Entry:
    entry, row = entry_of(fields), RowFields(fields)
    folder = identifier(row.first(("filepath",)))
    return replace(entry, image=f"{folder}/{entry.image}") if folder and folder != entry.image else entry


def _is_row(document: object) -> bool:
    if not isinstance(document, dict) or len(document) > MOST_FIELDS:
        return False
    return RowFields(document).has(FILE + ID) and RowFields(document).has((*CAPTION, "articles"))


def _holds_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def read_objects(path: Path) -> dict[Entry, set[str]]:
    """The classes of the objects in each image, for CHAIR."""
    _, document = next(JsonText(read_text(path), str(path)).documents(), (0, {}))
    try:
        return _coco_instances(document) if "categories" in document else _object_lists(document)
    except (AttributeError, KeyError, TypeError) as error:
        raise CutlineError(f"{path} is neither COCO's instances nor a map from images to lists of objects") from error


def _coco_instances(document: Any) -> dict[Entry, set[str]]:
    names = {category["id"]: category["name"].lower() for category in document["categories"]}
    labelled = defaultdict(set)
    for annotation in document["annotations"]:
        labelled[annotation["image_id"]].add(names[annotation["category_id"]])
    return {Entry(str(image["file_name"]), id=str(image["id"])): labelled[image["id"]] for image in document["images"]}


def _object_lists(document: Any) -> dict[Entry, set[str]]:
    if not document or not all(isinstance(listed, list) for listed in document.values()):
        raise TypeError
    return {
        Entry(image): {(item if isinstance(item, str) else item["name"]).lower() for item in listed}
        for image, listed in document.items()
    }
