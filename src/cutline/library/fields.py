"""Which tags hold each field, and how a new value is merged into them."""

from collections.abc import Iterable, Sequence

from cutline.library.targets import Field, Kind, line_in, line_tags
from cutline.photos import tags as names
from cutline.photos.filler import is_filler
from cutline.photos.keyword_trees import BAR, Branch, branch, branches
from cutline.photos.metadata import MACHINE_DATA, captions_in, translations
from cutline.photos.tags import Tags, Values

TEXT_TAGS = {"caption": names.DESCRIPTION, "alt": names.ALT_TEXT, "long": names.LONG_DESCRIPTION}
IIM_CAPTION_BYTES, IIM_KEYWORD_BYTES = 2000, 64


def held(tags: Tags, field: Field) -> Values:
    """The texts that a file has in a field. Camera filler and blanks do not count."""
    if field == "text":
        return (line,) if (line := line_in(tags)) else ()
    if field == "caption":
        return captions_in(tags)
    texts = tuple(text.strip() for text in tags.get(TEXT_TAGS[field], ()) if not is_filler(text.strip()))
    return texts or translations(tags, TEXT_TAGS[field])


def text_tags(tags: Tags, field: Field, text: str) -> Tags:
    """The tags that put `text` in a field. Older standards are kept in step where the file already uses them."""
    if field == "text":
        return line_tags(text)
    wanted = {TEXT_TAGS[field]: (text,)}
    if field == "caption":
        if _has_iim(tags):
            wanted[names.IIM_CAPTION] = (text.encode()[:IIM_CAPTION_BYTES].decode(errors="ignore").rstrip(),)
        exif = "".join(tags.get(names.EXIF_DESCRIPTION, ())).strip("\0 ")
        if exif and not MACHINE_DATA.match(exif):
            wanted[names.EXIF_DESCRIPTION] = (text,)
    return wanted


def keyword_tags(tags: Tags, kind: Kind, keywords: Sequence[Branch], embedded: Tags) -> Tags:
    """The tags that add `keywords` to those that there are, flat and in trees.

    A sidecar's keywords hide those `embedded` in the photo, so a sidecar that has none takes them over first.
    """
    source = embedded if kind == "xmp" and not branches(tags) else tags
    known = branches(source)
    new = _missing((levels[-1] for levels in keywords), (level for levels in known for level in levels))
    if not new:
        return {}
    placed = [_fitted(levels, known) for levels in keywords if levels[-1] in new]
    flat = source.get(names.SUBJECT, ())
    flat += _missing(source.get(names.IIM_KEYWORDS, ()), flat)
    wanted = {names.SUBJECT: flat + new}
    trees = {tag: source[tag] for tag in names.HIERARCHIES if source.get(tag)}
    if not trees and any(len(levels) > 1 for levels in placed):
        trees[names.LIGHTROOM_TREE] = tuple(BAR.join(branch(keyword)) for keyword in flat)
    for tag, tree in trees.items():  # where there is a tree, photo managers read nothing else
        between = names.HIERARCHIES[tag]
        wanted[tag] = tree + _missing(
            (between.join(levels) for levels in placed if between not in "".join(levels)), tree
        )
    if _has_iim(tags):
        fitting = [keyword for keyword in new if len(keyword.encode()) <= IIM_KEYWORD_BYTES]
        wanted[names.IIM_KEYWORDS] = (*tags.get(names.IIM_KEYWORDS, ()), *fitting)
    return wanted


def _fitted(levels: Branch, known: Sequence[Branch]) -> Branch:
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


def _has_iim(tags: Tags) -> bool:
    """Whether there is an IIM block that can be turned into UTF-8. One in a declared older encoding is left alone."""
    declared = tags.get(names.IIM_CHARSET, (names.UTF8_MARK,))
    return any(tag.startswith("IPTC:") for tag in tags) and declared == (names.UTF8_MARK,)
