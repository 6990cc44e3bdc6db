"""Telling what a camera or an app put in a description from what a person wrote there."""

import re
from collections.abc import Iterable

from cutline.language.lexicon import is_known

LONGEST_PHRASE = 80
KNOWN = re.compile(
    r"""[\s.\-_?]*
    | ([A-Z]+[ ]){0,2}DIGITAL[ ]([A-Z]+[ ])?CAMERA | (SONY|MINOLTA)[ ]DSC | SAMSUNG([ ]CSC|[ ]CAMERA[ ]PICTURES)?
    | (?i: digital[ ](still[ ])?camera | <(samsung|digimax|kenox|vluu)[^>]*> | exif_jpeg\w* | default | untitled
         | my[ ]beautiful[ ]picture | screenshot | created[ ]with[ ](the[ ])?gimp
         | dcim[\\/].* | (img|dsc[nf]?|dji|gopr|pict)[_-]?\d+(\.\w+)? )
    | cof | dav | mde | bty | (oz)?edf | (oz)?nor | [a-z]*hdr[a-z]*  # phones' shooting modes
    """,
    re.VERBOSE,
)
APP_CREDIT = re.compile(r"(Processed|Edited|Generated|Scanned|Created) (with|using) [A-Z]\S*( [^\s,]+){0,4}")
SETTING = re.compile(r"\b[A-Za-z]\w{0,30} ?[=:] ?[-\d(]")
DEVICE_WORDS = frozenset(
    "camera digital still dsc picture pictures photo image phone created shot taken on by with".split()
)


def is_filler(text: str, devices: Iterable[str] = ()) -> bool:
    """`devices` are the file's own names for its maker, model and software. In doubt, the text is a person's."""
    if KNOWN.fullmatch(text) or _lists_settings(text):
        return True
    if len(text) > LONGEST_PHRASE:
        return False
    return bool(APP_CREDIT.fullmatch(text)) or _is_code(text) or _names_only(text, devices)


def _lists_settings(text: str) -> bool:
    """Such as "filter: 0; sceneMode: 8; hdrForward: 6": numbers under names, some of which are no words."""
    names = [re.split(" ?[=:]", setting)[0] for setting in SETTING.findall(text)]
    return len(names) >= 2 and len(text.split()) <= 4 * len(names) and any(map(_is_identifier, names))


def _is_identifier(name: str) -> bool:
    return bool(re.search("_|[a-z][A-Z]", name))


def _is_code(text: str) -> bool:
    """One token, such as "oplus_32", "bsh" or "oznorWO", that does not begin as a name or a word does."""
    token = re.fullmatch(r"_*([a-z]{3,})([\d_A-Z]\w*)?", text, re.ASCII)
    if token is None:
        return False
    letters = token[1]
    return (_is_identifier(text) or not re.search("[aeiouy]", letters)) and not is_known(letters)


def _names_only(text: str, devices: Iterable[str]) -> bool:
    """Such as "Shot on Acme X1", in a file that an Acme X1 made."""
    named = {word for device in devices for word in re.findall(r"\w+", device.casefold())} - DEVICE_WORDS
    words = set(re.findall(r"\w+", text.casefold())) - DEVICE_WORDS
    return bool(words) and words <= named
