"""Fonts for drawn pictures, found at run time among these Debian packages:

apt-get install --no-install-recommends fonts-dejavu-core fonts-liberation2 fonts-urw-base35 \\
    fonts-lobster fonts-open-sans fonts-league-spartan fonts-font-awesome fonts-noto-color-emoji
"""

from functools import cache, lru_cache
from pathlib import Path
from random import Random
from typing import Literal

from PIL import ImageFont

Family = Literal["sans", "serif", "mono", "display", "symbol"]

# The file names of each face, regular then bold.
FACES: dict[Family, tuple[tuple[str, str], ...]] = {
    "sans": (
        ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"),
        ("LiberationSans-Regular.ttf", "LiberationSans-Bold.ttf"),
        ("OpenSans-Regular.ttf", "OpenSans-Bold.ttf"),
        ("NimbusSans-Regular.otf", "NimbusSans-Bold.otf"),
        ("NimbusSansNarrow-Regular.otf", "NimbusSansNarrow-Bold.otf"),
    ),
    "serif": (
        ("DejaVuSerif.ttf", "DejaVuSerif-Bold.ttf"),
        ("LiberationSerif-Regular.ttf", "LiberationSerif-Bold.ttf"),
        ("C059-Roman.otf", "C059-Bold.otf"),
        ("P052-Roman.otf", "P052-Bold.otf"),
    ),
    "mono": (
        ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"),
        ("LiberationMono-Regular.ttf", "LiberationMono-Bold.ttf"),
        ("NimbusMonoPS-Regular.otf", "NimbusMonoPS-Bold.otf"),
    ),
    "display": (
        ("lobster.otf", "lobster.otf"),
        ("LeagueSpartan-Medium.otf", "LeagueSpartan-Black.otf"),
        ("URWGothic-Book.otf", "URWGothic-Demi.otf"),
        ("URWBookman-Light.otf", "URWBookman-Demi.otf"),
        ("OpenSans-CondBold.ttf", "OpenSans-ExtraBold.ttf"),
        ("P052-Italic.otf", "P052-BoldItalic.otf"),
    ),
    "symbol": (("FontAwesome.otf", "FontAwesome.otf"),),
}


def font(rng: Random, size: float, family: Family | None = None, bold: bool | None = None) -> ImageFont.FreeTypeFont:
    """A random font, `size` pixels high. The family and the weight are random too, unless given."""
    regular, heavy = face(rng, family)
    return sized(heavy if (rng.random() < 0.5 if bold is None else bold) else regular, round(size))


def face(rng: Random, family: Family | None = None) -> tuple[Path, Path]:
    """The regular and bold files of a random face. A missing one is an error, so that a seed means one picture."""
    names = rng.choice(FACES[family or rng.choice(("sans", "sans", "serif", "display", "display"))])
    found = _installed()
    if missing := [name for name in names if name not in found]:
        raise FileNotFoundError(f"The font {missing[0]} is not installed. {__doc__}")
    return found[names[0]], found[names[1]]


@lru_cache(maxsize=256)
def sized(path: Path, size: int) -> ImageFont.FreeTypeFont:
    """The font in a file, at a size in pixels."""
    return ImageFont.truetype(path, max(size, 1))


@cache
def _installed() -> dict[str, Path]:
    return {path.name: path for path in sorted(Path("/usr/share/fonts").rglob("*.[ot]tf"))}
