import pytest

from cutline.photos import exiftool
from cutline.photos.metadata import Metadata, captions_in, read_metadata
from cutline.photos.tags import DESCRIPTION, EXIF_DESCRIPTION
from tests.photos.samples import needs_exiftool, photo, tag


@needs_exiftool
def test_a_wire_photo_is_read_from_latin_1_iim(tmp_path):
    wire = tag(
        photo(tmp_path / "a.jpg"),
        *("-IPTC:Caption-Abstract=José (L) waves.", "-IPTC:City=Málaga", "-IPTC:Country-PrimaryLocationName=Spain"),
        *("-IPTC:DateCreated=2019:05:04", "-IPTC:Credit=Agency", "-IPTC:By-line=A. Smith"),
    )
    assert b"Jos\xe9" in wire.read_bytes()
    assert read_metadata(wire) == Metadata(
        caption="José (L) waves.",
        city="Málaga",
        country="Spain",
        taken=(2019, 5, 4),
        credit="Agency",
        creator="A. Smith",
    )


@needs_exiftool
def test_the_sidecar_wins_and_people_come_from_every_kind_of_tag(tmp_path):
    path = tag(photo(tmp_path / "a.jpg"), "-XMP:Description=Old", "-XMP:City=Porto", "-PersonInImage=Ana")
    tag(
        tmp_path / "a.jpg.xmp",
        *("-Description=New", "-XMP-mwg-rs:RegionName=Rui", "-XMP-mwg-rs:RegionType=Face"),
        *("-TagsList=People/Family", "-TagsList=People/Family/Eva", "-TagsList=People/Unknown", "-TagsList=Pets/Rex"),
    )
    assert read_metadata(path) == Metadata(caption="New", people=("Rui", "Eva", "Ana"), city="Porto")


def test_what_cannot_be_read_is_empty(tmp_path, monkeypatch):
    (tmp_path / "bad.png").write_text("no")
    assert read_metadata(tmp_path / "bad.png") == read_metadata(tmp_path / "gone.png") == Metadata()
    monkeypatch.setattr(exiftool, "available", lambda: False)
    monkeypatch.setattr(exiftool, "execute", None)
    assert read_metadata(photo(tmp_path / "a.png")) == Metadata()


@pytest.mark.parametrize(
    "text",
    [
        *("OLYMPUS DIGITAL CAMERA         ", "SONY DSC", "KONICA MINOLTA DIGITAL CAMERA", "SAMSUNG CSC", " \0\0"),
        *("DCIM\\100GOPRO\\GOPR0042.JPG", "default", "cof", "<Samsung D70 / D75>", "IMG_0042", "ImageJ=1.53\nimages=3"),
        *("oplus_32", "oplus_2097152", "_cuva", "bsh", "sdr_HDRB", "oznorWO", "zorbo_7", "Screenshot"),
        *("Processed with VSCO with c1 preset", "MOULTRIE DIGITAL GAME CAMERA", "CameraID=52.FrameCount=30"),
        "filter: 0; fileterIntensity: 0.0; captureOrientation: 0;",
    ],
)
def test_filler_is_no_caption(text):
    assert captions_in({EXIF_DESCRIPTION: (text,)}) == ()


@pytest.mark.parametrize(
    "text",
    [
        *("My digital camera", "Olympus at dawn", "Sony", "東京", "2019", "😀", "Dav", "lisboa", "rhythm", "iPhone"),
        *("grandma_1954", "Oma_1954", "beach_day", "Made with Love", "Taken with Maria", "Home: 2, Away: 1"),
        "Created with the children at school",
    ],
)
def test_a_persons_words_are_a_caption(text):
    assert captions_in({DESCRIPTION: (text,)}) == captions_in({EXIF_DESCRIPTION: (text,)}) == (text,)


@needs_exiftool
@pytest.mark.parametrize(
    ("text", "is_filler"),
    [("Zorbo", True), ("Shot on Zorbo Q7", True), ("ZORBO Camera", True), ("Zorbo at dawn", False)],
)
def test_a_maker_that_no_list_names_is_known_from_the_file(tmp_path, text, is_filler):
    path = tag(photo(tmp_path / "a.jpg"), "-Make=Zorbo Ltd.", "-Model=Q7", f"-EXIF:ImageDescription={text}")
    assert read_metadata(path).caption == (None if is_filler else text)
