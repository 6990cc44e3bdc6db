"""Whether a picture has alt text that a person wrote."""

import re
from pathlib import PurePosixPath
from urllib.parse import unquote

from cutline.documents.document import Use
from cutline.record import Finding

FAULTS: tuple[Finding, ...] = ("missing", "placeholder")

SUFFIX = r"\.(?:a?png|jpe?g|jfif|gif|svg|webp|avif|heic|bmp|tiff?|ico|[ew]mf)"
FILE_NAME = re.compile(
    rf"(?:\S+ ){{0,2}}\S*{SUFFIX}(?:\?\S*)?"
    rf"|(?:[a-z]:\\|\\\\|/|macintosh hd:).*{SUFFIX}"
    r"|file:.*|(?:https?://|cid:|data:)\S+"
    r"|(?:img|dsc[fn]?|pxl|p|dji|gopr)[_ -]?\d{4}[\d_-]*"
    r"|(?:screen ?shot|whatsapp image)[ _]\d{4}-\d\d-\d\d[\d _.:-]*(?:at [\d.: ]+(?:[ap]m)?)?(?:\.\w+)?",
    re.IGNORECASE,
)
DEFAULT_NAME = re.compile(
    r"(?:(?:an? |my )?(?:image|img|picture|pic|photo(?:graph)?|graphic|figure|fig|screen ?shot|logo|icon|thumbnail"
    r"|untitled|(?:content |picture )?placeholder|alt|alt[ _-]text|description|layer|png|jpe?g|svg|todo|undefined|null)"
    r"[\W\d_]*){1,3}|(?:enter |insert )?image description(?: here)?|google shape;.*|\W+",
    re.IGNORECASE,
)
AUTOMATIC = re.compile(
    r"description automatically generated|description generated with (?:\w+ ){1,2}confidence"
    r"|ai-generated content may be incorrect|with solid fill$|^image result for |^see the source image$"
    r"|automatisch generierte beschreibung|description générée automatiquement|descripción generada automáticamente",
    re.IGNORECASE,
)
"""What Office writes by itself."""
EMPTY_QUOTES = re.compile(r"""["“”] ?["“”]""")
"""How authors mark a decoration where the format has no mark of its own, as Office had none before 2019."""
LONGEST_NAME = 300


def finding(use: Use) -> Finding:
    alt = " ".join((use.alt or "").split())
    if use.is_decorative or EMPTY_QUOTES.fullmatch(alt):
        return "decorative"
    if not alt:
        return "missing"
    return "placeholder" if is_placeholder(alt, use.address) else "present"


def is_placeholder(alt: str, address: str) -> bool:
    """A person may well write "Paris" for paris.jpg, but not "hero_2" for hero_2.jpg."""
    if AUTOMATIC.search(alt):
        return True
    file = PurePosixPath(unquote(address[-LONGEST_NAME:]))
    is_its_name = alt == file.name or (alt == file.stem and " " not in alt and bool(re.search(r"[\d_-]", alt)))
    return is_its_name or (len(alt) <= LONGEST_NAME and bool(FILE_NAME.fullmatch(alt) or DEFAULT_NAME.fullmatch(alt)))
