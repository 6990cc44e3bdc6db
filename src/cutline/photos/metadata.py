"""What a photo's own metadata says of it: caption, people, place, date and credit."""

import datetime
import re
from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cutline.errors import PhotoError
from cutline.photos import exiftool
from cutline.photos.authorship import own_captions
from cutline.photos.sidecars import existing_sidecars
from cutline.photos.tags import DESCRIPTION, EXIF_DESCRIPTION, HIERARCHIES, IIM_CAPTION, Tags, Values, read_tags

FILLER = re.compile(
    r"""[\s.\-_?]*
    | ([A-Z]+[ ]){0,2}DIGITAL[ ](STILL[ ])?CAMERA | (SONY|MINOLTA)[ ]DSC | SAMSUNG([ ]CSC|[ ]CAMERA[ ]PICTURES)?
    | (?i: digital[ ](still[ ])?camera | <(samsung|digimax|kenox|vluu)[^>]*> | exif_jpeg\w* | default | untitled
         | my[ ]beautiful[ ]picture | created[ ]with[ ](the[ ])?gimp
         | dcim[\\/].* | (img|dsc[nf]?|dji|gopr|pict)[_-]?\d+(\.\w+)? )
    | cof | dav | sdr | r?hdr | mde | bty | rbt | ptr | btf | fbt | (oz)?edf | (oz)?nor  # phones' shooting modes
    """,
    re.VERBOSE,
)
"""What cameras and phones write in place of a description."""
MACHINE_DATA = re.compile(r"\s*(ImageJ=|<\?xml|<OME|\{\s*\"|Aperio )")
"""Scientific TIFFs keep their layout in the description tag."""

PLACE_PARTS = (
    ("XMP-iptcExt:LocationShownSublocation", "XMP-iptcCore:Location", "IPTC:Sub-location"),
    ("XMP-iptcExt:LocationShownCity", "XMP-photoshop:City", "IPTC:City"),
    ("XMP-iptcExt:LocationShownProvinceState", "XMP-photoshop:State", "IPTC:Province-State"),
    ("XMP-iptcExt:LocationShownCountryName", "XMP-photoshop:Country", "IPTC:Country-PrimaryLocationName"),
)
PEOPLE = ("XMP-iptcExt:PersonInImage", "XMP-iptcExt:PersonInImageName", "XMP-MP:RegionPersonDisplayName")
UNNAMED = ("unknown", "unconfirmed", "ignored", "unnamed")
DATES = ("XMP-photoshop:DateCreated", "IPTC:DateCreated", "XMP-exif:DateTimeOriginal", "ExifIFD:DateTimeOriginal")


@dataclass(frozen=True)
class Metadata:
    caption: str | None = None
    people: tuple[str, ...] = ()
    place: str | None = None
    """From the most to the least exact: "Alfama, Lisbon, Portugal"."""
    date: datetime.date | None = None
    credit: str | None = None
    creator: str | None = None


def read_metadata(photo: Path) -> Metadata:
    """Each field from the photo's sidecar, or else from the photo. Empty if there is no ExifTool to read them.

    A caption that Cutline wrote is passed over, or a model's guess would come back as an editor's word.
    """
    return summarise(read_all_tags(photo), own_captions([photo, *existing_sidecars(photo)]))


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

    return Metadata(
        caption=next((text for tags in sources for text in captions_in(tags) if text not in passed_over), None),
        people=_unique(name for tags in sources for name in _people(tags)),
        place=", ".join(_unique(part for names in PLACE_PARTS if (part := first(*names)))) or None,
        date=next((day for tags in sources for text in _texts(tags, DATES) if (day := _date(text))), None),
        credit=first("XMP-photoshop:Credit", "IPTC:Credit"),
        creator=first("XMP-dc:Creator", "IPTC:By-line", "IFD0:Artist"),
    )


def captions_in(tags: Tags) -> Values:
    """The captions in a file, from XMP, IIM and EXIF in that order, or else those in other languages."""
    found = _texts(tags, (DESCRIPTION, IIM_CAPTION, EXIF_DESCRIPTION))
    real = [text for text in found if not FILLER.fullmatch(text) and not MACHINE_DATA.match(text)]
    return _unique(real) or translations(tags, DESCRIPTION)


def translations(tags: Tags, tag: str) -> Values:
    found = _texts(tags, [name for name in tags if name.startswith(f"{tag}-")])
    return _unique(text for text in found if not FILLER.fullmatch(text))


def _people(tags: Tags) -> list[str]:
    names = _texts(tags, PEOPLE)
    if set(tags.get("XMP-mwg-rs:RegionType", ())) <= {"Face", "Pet"}:  # not focus points or bar codes
        names += _texts(tags, ["XMP-mwg-rs:RegionName"])
    for tag, separator in HIERARCHIES.items():
        branches = [keyword.split(separator) for keyword in tags.get(tag, ())]
        names += [
            branch[-1]
            for branch in branches
            if len(branch) > 1
            and branch[0].casefold() == "people"
            and not any(other[: len(branch)] == branch != other for other in branches)
        ]
    return [name for name in names if name.casefold() not in UNNAMED]


def _texts(tags: Tags, names: Iterable[str]) -> list[str]:
    return [text for name in names for value in tags.get(name, ()) if (text := value.strip("\0 \t\r\n"))]


def _unique(texts: Iterable[str]) -> Values:
    return tuple(dict.fromkeys(texts))


def _date(text: str) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(text[:10].replace(":", "-"))
    except ValueError:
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
        pass  # there is nothing to read
    return True
