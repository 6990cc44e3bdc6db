"""Which tags hold each field, and how a new value is merged into them."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import Literal

from cutline.photos import tags as names
from cutline.photos.metadata import MACHINE_DATA, captions_in, is_filler, summarise, titles_in, translations
from cutline.photos.tags import BAR, KEYWORD_TAGS, Branch, Tags, Values, branch, branches
from cutline.record import Style
from cutline.store.targets import TargetKind, line_in, line_tags

Field = Style | Literal["keywords"]
"""A .txt file has only `text`."""

TEXT_TAGS = {"caption": names.DESCRIPTION, "alt": names.ALT_TEXT, "long": names.LONG_DESCRIPTION, "title": names.TITLE}
IIM_TAGS = {"caption": (names.IIM_CAPTION, 2000), "title": (names.IIM_TITLE, 64)}
"""Each with its limit in bytes."""
IIM_KEYWORD_BYTES = 64
WESTERN = re.compile("(?:[\udcc0-\udcff]{0,2}(?:[ -~]|$))*+")
"""Text that is probably in Windows-1252: at most two accented letters in a row. Other alphabets give longer runs."""


def texts_in(tags: Tags, field: Field) -> Values:
    """The texts that a file has in a field. Camera filler and blanks do not count."""
    if field == "text":
        return (line,) if (line := line_in(tags)) else ()
    if field == "caption":
        return captions_in(tags)
    if field == "title":
        return titles_in(tags)
    texts = tuple(text.strip() for text in tags.get(TEXT_TAGS[field], ()) if not is_filler(text.strip()))
    return texts or translations(tags, TEXT_TAGS[field])


def text_tags(tags: Tags, field: Field, text: str, embedded: Tags) -> Tags:
    """The tags that put `text` in a field, so that no program goes on showing the text that it replaces.

    `embedded` are the photo's own tags. Immich prefers its EXIF description to a sidecar's dc:description.
    """
    if field == "text":
        return line_tags(text)
    places = [TEXT_TAGS[field]]
    if field == "caption":
        for tag in (names.EXIF_DESCRIPTION, names.TIFF_DESCRIPTION):
            if (old := "".join(tags.get(tag, ())).strip("\0 ")) and not MACHINE_DATA.match(old):
                places.append(tag)
        is_in_exif = any(embedded.get(names.EXIF_DESCRIPTION, ()))
        if is_in_exif and names.EXIF_DESCRIPTION not in tags and names.TIFF_DESCRIPTION not in tags:  # a sidecar
            places.append(names.TIFF_DESCRIPTION)
    wanted: dict[str, Values] = {name: (text,) for tag in places for name in (tag, *_duplicate_translations(tags, tag))}
    if field in IIM_TAGS and _has_iim(tags):
        tag, room = IIM_TAGS[field]
        wanted[tag] = (text.encode()[:room].decode(errors="ignore").rstrip(),) if _fits_iim(text, tags) else ()
    return wanted


def keyword_tags(
    tags: Tags, kind: TargetKind, keywords: Sequence[Branch], embedded: Tags, dropped: Sequence[str] = ()
) -> Tags:
    """The tags that add `keywords` to those that there are and remove those `dropped`, flat and in trees.

    A sidecar's keywords hide those `embedded` in the photo, so a sidecar that has none takes them over first.
    """
    whole = embedded if kind == "xmp" and not branches(tags) else tags
    left = _without(whole, dropped)
    source = _decodable(left)
    known = branches(source)
    new = _missing((levels[-1] for levels in keywords), (level for levels in known for level in levels))
    if not new and left == whole:
        return {}
    placed = [_under_known_parent(levels, known) for levels in keywords if levels[-1] in new]
    flat = source.get(names.SUBJECT, ())
    flat += _missing(source.get(names.IIM_KEYWORDS, ()), flat)
    wanted = {names.SUBJECT: flat + new}
    for tag, between in names.HIERARCHIES.items():
        # A photo manager reads its own tree alone, also one in the photo that the sidecar lacks. Immich needs one.
        if whole.get(tag) or embedded.get(tag) or tag == names.LIGHTROOM_TREE:
            tree = source.get(tag) or _paths(_deepest(known), between)
            wanted[tag] = tree + _missing(_paths(placed, between), tree)
    if _has_iim(tags):
        fitting = [
            keyword for keyword in new if len(keyword.encode()) <= IIM_KEYWORD_BYTES and _fits_iim(keyword, tags)
        ]
        wanted[names.IIM_KEYWORDS] = (*_without(tags, dropped).get(names.IIM_KEYWORDS, ()), *fitting)
    return wanted


def copied_tags(embedded: Tags, taken: Container[str]) -> Tags:
    """What darktable forgets of a photo's own tags once it has a sidecar that lacks them."""
    embedded = _decodable(embedded)
    own, known = summarise([embedded]), _deepest(branches(embedded))
    texts = {names.DESCRIPTION: own.caption, names.TITLE: own.title}
    texts |= {"XMP-dc:Creator": own.creator, "XMP-dc:Rights": own.copyright}
    copied: dict[str, Values] = {tag: (text,) for tag, text in texts.items() if text}
    copied[names.SUBJECT] = embedded.get(names.SUBJECT) or tuple(levels[-1] for levels in known)
    copied[names.LIGHTROOM_TREE] = _paths(known, BAR)
    return {tag: values for tag, values in copied.items() if values and tag not in taken}


def _without(tags: Tags, keywords: Sequence[str]) -> Tags:
    unwanted = {(keyword.casefold(),) for keyword in keywords}
    return {
        tag: tuple(
            it
            for it in values
            if tag not in KEYWORD_TAGS or branch(it.casefold(), KEYWORD_TAGS[tag])[-1:] not in unwanted
        )
        for tag, values in tags.items()
    }


def _deepest(known: Sequence[Branch]) -> list[Branch]:
    """Without the flat keywords that only repeat a level of a tree."""
    levels = {level.casefold() for path in known if len(path) > 1 for level in path}
    return [path for path in known if len(path) > 1 or path[0].casefold() not in levels]


def _paths(keywords: Iterable[Branch], between: str) -> Values:
    return tuple(between.join(levels) for levels in keywords if between not in "".join(levels))


def _under_known_parent(levels: Branch, known: Sequence[Branch]) -> Branch:
    """Hang a keyword under the nearest of its ancestors that the file has, where and as the file has it."""
    for depth in reversed(range(len(levels) - 1)):
        for other in known:
            if (ancestor := levels[depth].casefold()) in (folded := [level.casefold() for level in other]):
                above = other[: folded.index(ancestor) + 1]
                if len(above) > depth:  # a flat keyword says nothing of what is above it
                    return above + levels[depth + 1 :]
    return levels


def _missing(keywords: Iterable[str], known: Iterable[str]) -> Values:
    taken = {keyword.casefold() for keyword in known}
    return tuple({keyword.casefold(): keyword for keyword in keywords if keyword.casefold() not in taken}.values())


def _duplicate_translations(tags: Tags, tag: str) -> list[str]:
    """The language entries that repeat the default text or, if there is no default, the English ones."""
    languages = [name for name in tags if name.startswith(f"{tag}-")]
    if tag in tags:
        return [name for name in languages if tags[name] == tags[tag]]
    return [name for name in languages if name.removeprefix(tag).split("-")[1] == "en"]


def _decodable(tags: Tags) -> Tags:
    """For copying into XMP: without the values in an unknown encoding, which would be garbled there."""
    return {
        tag: tuple(names.readable(value) for value in values if names.is_utf8(value) or WESTERN.fullmatch(value))
        for tag, values in tags.items()
    }


def _has_iim(tags: Tags) -> bool:
    return any(tag.startswith("IPTC:") for tag in tags)


def _fits_iim(text: str, tags: Tags) -> bool:
    """A block in an older encoding is never converted, so it takes only ASCII, which all of them share."""
    return text.isascii() or names.iim_takes_utf8(tags)
