"""What a photo's own metadata says of it: caption, people, place, date and credit."""

import datetime
import re
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, takewhile
from pathlib import Path

from cutline.errors import PhotoError
from cutline.photos import exiftool
from cutline.photos.sidecars import existing_sidecars
from cutline.photos.tags import (
    DESCRIPTION,
    EXIF_DESCRIPTION,
    HIERARCHIES,
    IIM_CAPTION,
    IIM_TITLE,
    POSITIONS,
    TIFF_DESCRIPTION,
    TITLE,
    Tags,
    Values,
    branch,
    leaves,
    read_tags,
    readable,
)

MACHINE_DATA = re.compile(r"\s*(ImageJ=|<\?xml|<OME|\{\s*\"|Aperio )")
"""Scientific TIFFs keep their layout in the description tag."""

PLACE_PARTS = (
    ("XMP-iptcExt:LocationShownSublocation", "XMP-iptcCore:Location", "IPTC:Sub-location"),
    ("XMP-iptcExt:LocationShownCity", "XMP-photoshop:City", "IPTC:City"),
    ("XMP-iptcExt:LocationShownProvinceState", "XMP-photoshop:State", "IPTC:Province-State"),
    ("XMP-iptcExt:LocationShownCountryName", "XMP-photoshop:Country", "IPTC:Country-PrimaryLocationName"),
)
PEOPLE = ("XMP-iptcExt:PersonInImage", "XMP-iptcExt:PersonInImageName", "XMP-MP:RegionPersonDisplayName")
CREATORS = ("XMP-dc:Creator", "IPTC:By-line", "IFD0:Artist")
UNNAMED = ("unknown", "unconfirmed", "ignored", "unnamed")
DATES = ("XMP-photoshop:DateCreated", "IPTC:DateCreated", "XMP-exif:DateTimeOriginal", "ExifIFD:DateTimeOriginal")

Position = tuple[float, float]
"""Latitude and longitude, in degrees."""
PartialDate = tuple[int, ...]
"""A year and, as far as they are known, its month and day. An archive often knows no more than the year."""

# The stock texts that cameras and programs put in a description. Any other text is a person's.
FILLERS = frozenset(
    {
        "OLYMPUS DIGITAL CAMERA",
        "KONICA MINOLTA DIGITAL CAMERA",
        "MINOLTA DIGITAL CAMERA",
        "SANYO DIGITAL CAMERA",
        "SAMSUNG DIGITAL CAMERA",
        "KODAK Digital Still Camera",
        "MOULTRIE DIGITAL GAME CAMERA",
        "DIGITAL CAMERA",
        "Digital StillCamera",
        "MINOLTA DSC",
        "SONY DSC",
        "SAMSUNG CSC",
        "SAMSUNG CAMERA PICTURES",
        "Exif_JPEG_PICTURE",
        "Exif_JPEG_420",
        "My beautiful picture",
        "Created with GIMP",
        "Created with The GIMP",
        "default",  # DJI
        *("cof", "dav", "mde", "sdr", "oznor", "ozedf", "_cuva"),  # Huawei's shooting modes
    }
)
NUMBERED_FILLER = re.compile(r"DCIM[\\/]\d{3}(GOPRO|MEDIA)([\\/](GOPR|DJI_)\d{4}\.JPG)?|oplus_\d+")
"""GoPro, DJI and Oppo end theirs with a counter."""


@dataclass(frozen=True, kw_only=True)
class Metadata:
    caption: str | None = None
    people: tuple[str, ...] = ()
    location: str | None = None
    city: str | None = None
    state: str | None = None
    country: str | None = None
    position: Position | None = None
    taken: PartialDate = ()
    title: str | None = None
    headline: str | None = None
    event: str | None = None
    credit: str | None = None
    creator: str | None = None
    copyright: str | None = None

    @property
    def place(self) -> str | None:
        """From the most to the least exact: "Alfama, Lisbon, Portugal"."""
        return ", ".join(_unique(filter(None, (self.location, self.city, self.state, self.country)))) or None

    @property
    def date(self) -> datetime.date | None:
        return datetime.date(*self.taken) if len(self.taken) == 3 else None


def keywords_in(sources: list[Tags]) -> Values:
    """The leaves of their keywords, each once."""
    found: dict[str, str] = {}
    for leaf in chain.from_iterable(map(leaves, sources)):
        found.setdefault(leaf.casefold(), leaf)
    return tuple(found.values())


def read_all_tags(photo: Path) -> list[Tags]:
    """The tags of the photo's sidecars and of the photo itself, as far as they can be read."""
    found = []
    files = existing_sidecars(photo) + ([] if is_bare_jpeg(photo) else [photo])
    if files and exiftool.available():
        for path in files:
            with suppress(PhotoError, OSError):
                found.append(read_tags(path))
    return found


def summarise(sources: list[Tags], passed_over: Container[str] = ()) -> Metadata:
    def first(*names: str) -> str | None:
        return next((text for tags in sources for text in _texts(tags, names)), None)

    location, city, state, country = (first(*names) for names in PLACE_PARTS)
    creators = next((names for tags in sources for tag in CREATORS if (names := _texts(tags, [tag]))), [])
    return Metadata(
        caption=next((text for tags in sources for text in captions_in(tags) if text not in passed_over), None),
        people=_unique(name for tags in sources for name in _people(tags)),
        location=location,
        city=city,
        state=state,
        country=country,
        position=next((at for tags in sources for pair in POSITIONS if (at := _position(_texts(tags, pair)))), None),
        taken=next((day for tags in sources for text in _texts(tags, DATES) if (day := _date(text))), ()),
        title=next((text for tags in sources for text in titles_in(tags) if text not in passed_over), None),
        headline=first("XMP-photoshop:Headline", "IPTC:Headline"),
        event=first("XMP-iptcExt:Event"),
        credit=first("XMP-photoshop:Credit", "IPTC:Credit"),
        creator=", ".join(creators) or None,
        copyright=first("XMP-dc:Rights", "IPTC:CopyrightNotice", "IFD0:Copyright"),
    )


def captions_in(tags: Tags) -> Values:
    """The captions in a file, from XMP, IIM and EXIF in that order, or else those in other languages."""
    in_exif = [text for text in _texts(tags, (TIFF_DESCRIPTION, EXIF_DESCRIPTION)) if not MACHINE_DATA.match(text)]
    return _without_filler([*_texts(tags, (DESCRIPTION, IIM_CAPTION)), *in_exif]) or translations(tags, DESCRIPTION)


def titles_in(tags: Tags) -> Values:
    return _without_filler(_texts(tags, (TITLE, IIM_TITLE))) or translations(tags, TITLE)


def translations(tags: Tags, tag: str) -> Values:
    return _without_filler(_texts(tags, [name for name in tags if name.startswith(f"{tag}-")]))


def is_filler(text: str) -> bool:
    return text in FILLERS or bool(NUMBERED_FILLER.fullmatch(text))


def _without_filler(texts: Iterable[str]) -> Values:
    return _unique(text for text in texts if not is_filler(text))


def _people(tags: Tags) -> list[str]:
    names = _texts(tags, PEOPLE)
    if set(tags.get("XMP-mwg-rs:RegionType", ())) <= {"Face", "Pet"}:  # not focus points or bar codes
        names += _texts(tags, ["XMP-mwg-rs:RegionName"])
    for tag, separator in HIERARCHIES.items():
        branches = [branch(keyword, separator) for keyword in tags.get(tag, ())]
        names += [
            levels[-1]
            for levels in branches
            if len(levels) > 1
            and levels[0].casefold() == "people"
            and not any(other[: len(levels)] == levels != other for other in branches)
        ]
    return [name for name in names if name.casefold() not in UNNAMED]


def _texts(tags: Tags, names: Iterable[str]) -> list[str]:
    return [text for name in names for value in tags.get(name, ()) if (text := readable(value).strip("\0 \t\r\n"))]


def _unique(texts: Iterable[str]) -> Values:
    return tuple(dict.fromkeys(texts))


def _date(text: str) -> PartialDate:
    """IIM writes 00 for a month or day that is not known."""
    with suppress(ValueError):
        known = tuple(takewhile(bool, map(int, re.split("[:-]", text[:10]))))
        if known and datetime.date(*(*known, 1, 1)[:3]):  # raises for a day that does not exist
            return known[:3]
    return ()


def _position(texts: list[str]) -> Position | None:
    """A camera without a fix writes zeros."""
    with suppress(ValueError):
        latitude, longitude = map(float, texts)
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
            return latitude, longitude
    return None


def is_bare_jpeg(photo: Path) -> bool:
    """Whether a JPEG has no metadata at all, as in most training sets. This is a hundred times faster than ExifTool."""
    try:
        with photo.open("rb") as stream:
            if stream.read(2) != b"\xff\xd8":
                return False
            while (header := stream.read(4))[:2] != b"\xff\xda":
                if len(header) < 4 or header[0] != 0xFF or header[1] in (0xE1, 0xED, 0xFF):
                    return False
                stream.seek(max(0, int.from_bytes(header[2:]) - 2), 1)
    except (OSError, ValueError):
        pass  # a file that cannot be read has no tags either
    return True
