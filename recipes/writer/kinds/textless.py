"""Pictures with nothing to describe: decorations, and photos in which nothing can be seen."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from PIL import Image, ImageFilter, ImageOps

from ..drawn import Drawn
from .camera import expose, photo
from .sheet import COLORS, DARK, Sheet
from .words import pick


def decoration(rng: Random) -> Drawn:
    form, (first, second) = pick(rng, "rule|ornament|gradient|stripes|dots"), rng.sample(list(COLORS.values()), 2)
    width, ink = rng.randint(300, 800), rng.choice(list(DARK.values()))
    if form == "rule":
        sheet = Sheet(rng, width, rng.randint(4, 14))
        for x in range(0, width, 24):
            sheet.pen.rectangle((x, 1, x + (24 if width % 2 else 14), sheet.height - 2), ink)
    elif form == "ornament":
        sheet = Sheet(rng, width, 40)
        sheet.pen.line((10, 20, width - 10, 20), ink, 2)
        for offset, radius in ((-30, 8), (0, 14), (30, 8)):
            sheet.pen.regular_polygon((width / 2 + offset, 20, radius), 4, 45, ink)
    else:
        sheet, step = Sheet(rng, width, rng.randint(60, 400), first), rng.randint(24, 60)
        if form == "gradient":
            ramp = Image.linear_gradient("L").rotate(rng.choice((0, 90))).resize(sheet.image.size)
            sheet.image.paste(ImageOps.colorize(ramp, first, second))
        for x in range(-400, width + step, step):
            if form == "stripes":
                sheet.pen.line((x, -20, x + 440, 420), second, step // 3)
            elif form == "dots":
                for y in range(0, sheet.height + step, step):
                    sheet.pen.circle((x, y), step / 5, second)
    return sheet.drawn("decoration", "")


def unclear(rng: Random, photos: Sequence[Path]) -> Drawn:
    sheet, fault = Sheet(rng, *rng.choice(((480, 640), (640, 480)))), pick(rng, "dark|blurred|bright|covered")
    size = sheet.image.size
    picture = photo(rng, photos, size, rng.uniform(48, 70) if fault == "blurred" else 26)
    caption = "A very blurred picture in which nothing can be made out."
    if fault == "dark":
        picture = Image.blend(Image.new("RGB", size), picture, rng.uniform(0.04, 0.13))
        caption = "A dark, blurred picture in which nothing can be made out."
    elif fault == "bright":
        picture = Image.blend(Image.new("RGB", size, "white"), picture, 0.3).point(lambda level: min(level + 35, 255))
        caption = "An overexposed, almost white picture in which nothing can be made out."
    elif fault == "covered":
        glow = Image.radial_gradient("L").resize(size)
        finger = ImageOps.colorize(glow, pick(rng, "#d9583b|#b5412c|#c97f62"), pick(rng, "#4a0f0a|#2b0a06"))
        center = (rng.randint(90, 166), rng.randint(90, 166))
        mask = Image.radial_gradient("L").transform((256, 256), Image.Transform.AFFINE, _about(center), fillcolor=255)
        mask = mask.point(lambda level: 255 * (level < 200)).filter(ImageFilter.GaussianBlur(12))
        picture = Image.composite(finger, picture, mask.resize(size))
        caption = "A blurred picture, mostly blocked by something close to the lens."
    sheet.image.paste(picture)
    return expose(rng, sheet, 0.03).drawn("unclear", caption)


def _about(center: tuple[int, int]) -> tuple[float, ...]:
    """The affine map that moves the middle of a 256-pixel square to a new center."""
    return (1, 0, 128 - center[0], 0, 1, 128 - center[1])
