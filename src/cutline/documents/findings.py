"""Whether a picture has alt text. In doubt, a text is a person's: it may be reported, but is not replaced."""

import re
from urllib.parse import unquote

from cutline.documents.addresses import PICTURE_SUFFIX
from cutline.documents.document import PictureUse
from cutline.documents.markup import collapsed
from cutline.record import Finding

REPLACEABLE: tuple[Finding, ...] = ("missing", "placeholder")
FAULTS: tuple[Finding, ...] = (*REPLACEABLE, "doubtful")

DATE_AND_TIME = r"\d{4}[\d _.:-]{4,}(?:at [\d.: ]+)?(?:[ap]m)?|(?:\d\d[ .-]){2}\d{4}[\d _.:-]*"
OFFICE_CLASS = (
    "application|background pattern|calendar|chart|diagram|graphical user interface|icon|logo|map|qr code|shape"
    "|table|text|timeline|website"
)
PLACEHOLDER = re.compile(
    # What editors put in when a picture is pasted or inserted.
    r"[Ii]mage(?:\.png)?|[Aa]lt text|[Ee]nter image description here|Image description|undefined|null"
    r"|(?:Picture|Image|Graphic|(?:Content|Picture) Placeholder) \d+|Google Shape;\d+;\w+|See the source image"
    rf"|(?i:(?:[a-z]:\\|\\\\|file:/|macintosh hd:).*{PICTURE_SUFFIX}|(?:cid|data):\S+)"
    # The names that cameras and capture tools give.
    r"|(?i:(?:(?:img|dsc[fn]?|pxl|dji|gopr)_?\d{4}[\d_-]*"
    r"|(?:screen ?shot|screencast|screen recording|cleanshot|pasted image|whatsapp image|snipaste|image)"
    rf"(?: from)?[ _-](?:{DATE_AND_TIME})(?:@\dx)?)(?:{PICTURE_SUFFIX})?)"
    # Office's automatic text, where it is only a list of classes.
    rf"|(?:A picture containing [a-z]+(?:, [a-z]+)+|(?i:(?:{OFFICE_CLASS})(?:, (?:{OFFICE_CLASS}))*))"
    r" Description automatically generated"
)
OFFICE_NOTICES = (
    *("description automatically generated", "description generated with", "ai-generated content may be incorrect"),
    *("automatisch generierte beschreibung", "ki-generierte inhalte können fehlerhaft sein"),
    *("description générée automatiquement", "le contenu généré par l’ia peut être incorrect"),
    *("descripción generada automáticamente", "el contenido generado por ia puede ser incorrecto"),
    *("descrizione generata automaticamente", "il contenuto generato dall'ia potrebbe non essere corretto"),
    *("descrição gerada automaticamente", "o conteúdo gerado por ia pode estar incorreto"),
    *("automatisch gegenereerde beschrijving", "opis wygenerowany automatycznie", "automatiskt genererad beskrivning"),
    *("автоматически созданное описание", "自動的に生成された説明", "描述已自动生成", "자동 생성된 설명"),
)
"""Office adds one to its own text, and people often edit the text and leave the notice."""
DOUBTFUL = re.compile(
    rf"(?:\S+ ){{0,2}}\S*[^\s*]{PICTURE_SUFFIX}(?:\?\S*)?|https?://\S+|image result for .*|.* with solid fill|[.*_-]+"
    r"|(?:(?:an? |my )?(?:image|img|picture|pic|photo(?:graph)?|graphic|figure|fig|screen ?shot|logo|icon|thumbnail"
    r"|untitled|placeholder|alt(?:[ _-]text)?|description|layer|png|jpe?g|svg|todo)[ \d_.-]*){1,3}",
    re.IGNORECASE,
)
EMPTY_QUOTES = re.compile(r"""["“”] ?["“”]""")
"""How authors mark a decoration where the format has no mark of its own, as Office had none before 2019."""
LONGEST_NAME = 300


def finding(use: PictureUse) -> Finding:
    return "decorative" if use.is_decorative else classify(use.alt, use.address or use.name)


def classify(text: str | None, address: str = "") -> Finding:
    alt = collapsed(text)
    if not alt:
        return "missing"
    if EMPTY_QUOTES.fullmatch(alt):
        return "decorative"
    file, is_short = unquote(address[-LONGEST_NAME:]).rpartition("/")[2], len(alt) <= LONGEST_NAME
    if alt == address or (alt == file and "." in file) or (is_short and PLACEHOLDER.fullmatch(alt)):
        return "placeholder"
    # "Coca-Cola" is a good text for Coca-Cola.png, and "hero_2" is none for hero_2.png.
    is_file_stem = alt == file.rpartition(".")[0] and " " not in alt and re.search(r"_|[a-z]{3}-?\d", alt)
    has_notice = any(notice in alt.lower() for notice in OFFICE_NOTICES)
    return "doubtful" if is_file_stem or has_notice or (is_short and DOUBTFUL.fullmatch(alt)) else "present"
