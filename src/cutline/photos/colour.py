"""Any pixel format, turned into the opaque 8-bit sRGB that models are trained on."""

import io

import numpy as np
from PIL import Image, ImageCms

BACKDROPS = (255, 0, 128)
"""Grey levels to put behind transparency, in order of preference."""
MIN_CONTRAST = 48
MAX_HIDDEN_SHARE = 0.02


def eight_bit(photo: Image.Image) -> Image.Image:
    """A plain image in L, LA, RGB, RGBA or CMYK: the modes that Pillow resamples well."""
    if photo.mode.startswith(("I", "F")):
        return _scale_levels(photo)
    if photo.mode == "LAB":
        lab = ImageCms.createProfile("LAB")
        return ImageCms.buildTransform(lab, ImageCms.createProfile("sRGB"), "LAB", "RGB").apply(photo)
    if photo.mode == "CMYK":
        return photo.copy()
    mode = "L" if photo.mode in ("1", "L", "LA") else "RGB"
    return photo.convert(mode + "A" if photo.has_transparency_data else mode)


def to_srgb(photo: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the colour profile to a result of `eight_bit`, and put a backdrop behind whatever is transparent."""
    if not photo.mode.endswith("A"):
        return _apply_profile(photo, profile)
    alpha = photo.getchannel("A")
    colours = _apply_profile(photo.convert(photo.mode.removesuffix("A")), profile)
    backdrop = Image.new("RGB", photo.size, (_contrasting_level(colours, alpha),) * 3)
    return Image.composite(colours, backdrop, alpha)


def _scale_levels(photo: Image.Image) -> Image.Image:
    """Pillow clips deep greys at 255, which turns them white."""
    levels = np.nan_to_num(np.array(photo, dtype=np.float32), copy=False, posinf=0, neginf=0)
    peak = float(levels.max())
    # Instruments store 10 or 12 bits in 16, and floats come in any range: there the brightest pixel is white.
    white = 65535 if photo.mode != "F" and 4096 <= peak <= 65535 else max(peak, 1)
    levels *= 255 / white
    return Image.fromarray(levels.clip(0, 255).round().astype(np.uint8))


def _apply_profile(photo: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), photo.mode, "RGB").apply(photo)
        except (ImageCms.PyCMSError, OSError, TypeError):
            pass  # viewers, too, ignore a profile that is broken or made for other channels
    return photo.convert("RGB")


def _contrasting_level(colours: Image.Image, alpha: Image.Image) -> int:
    """The first backdrop against which nearly all that is drawn stands out, or else the one that hides least."""
    drawn = np.bincount(np.asarray(colours.convert("L")).ravel(), weights=np.asarray(alpha).ravel(), minlength=256)
    negligible = MAX_HIDDEN_SHARE * drawn.sum()

    def hidden(level: int) -> float:
        return float(max(drawn[max(0, level - MIN_CONTRAST) : level + MIN_CONTRAST].sum(), negligible))

    return min(BACKDROPS, key=hidden)
