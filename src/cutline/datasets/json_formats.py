"""The JSON formats: our records, COCO results and annotations, Karpathy splits, TextCaps and plain maps."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from cutline.datasets.dataset import Dataset, Entry, latest, merged
from cutline.datasets.field_names import CAPTION, FILE, ID, FieldError, Fields, captions_of, entry_of, identifier
from cutline.datasets.json_text import JsonText
from cutline.record import SCHEMA

MOST_FIELDS = 100  # an object with more keys is a map of images, not one row

Place = tuple[int, *tuple[str | int, ...]]
"""A position in the text, and the keys and indexes that lead on from there."""
Rows = Iterable[tuple[Place, Any]]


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
        captions = merged(_each(source, under("annotations"), entry_of))
        images = _each(source, under("images"), _coco_image) if isinstance(first.get("images"), list) else ()
        return Dataset(name, "COCO annotations", _with_file_names(captions, images))
    if _holds_rows(first.get("images")):
        return Dataset(name, "Karpathy split", merged(_each(source, under("images"), _karpathy_image)))
    if _holds_rows(first.get("data")):
        rows = _each(source, under("data"), entry_of)
        # TextCaps has a row for each caption, and each of them lists all five.
        return Dataset(name, "TextCaps", latest(rows) if "reference_strs" in first["data"][0] else merged(rows))
    items = (((position,), (image, value)) for image, position, value in source.members(start))
    return Dataset(name, "map", merged(_each(source, items, lambda item: mapped_entry(*item))))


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
        return Dataset(name, "records", latest(_each(source, rows, record_entry)))
    return Dataset(name, "results", merged(_each(source, rows, entry_of)))


def _each(source: JsonText, rows: Rows, read: Callable[[Any], Entry]) -> Iterator[Entry]:
    for place, row in rows:
        try:
            yield read(row)
        except FieldError as error:
            raise source.error(source.position(*place), str(error)) from error


def _listed(values: list[Any], place: Place) -> Rows:
    return (((*place, index), value) for index, value in enumerate(values))


def _coco_image(fields: object) -> Entry:
    row = Fields(fields)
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
    entry, row = entry_of(fields), Fields(fields)
    folder = identifier(row.first(("filepath",)))
    return replace(entry, image=f"{folder}/{entry.image}") if folder and folder != entry.image else entry


def _is_row(document: object) -> bool:
    if not isinstance(document, dict) or len(document) > MOST_FIELDS:
        return False
    return Fields(document).has(FILE + ID) and Fields(document).has((*CAPTION, "articles"))


def _holds_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
