"""A training picture whose truth is known, because it was drawn."""

from dataclasses import dataclass

import PIL.Image


@dataclass(frozen=True)
class Printed:
    """One line as printed. The box is left, top, right and bottom, as fractions of the picture."""

    text: str
    box: tuple[float, float, float, float]


@dataclass(frozen=True)
class Drawn:
    """A picture, every line printed in it, and the caption that the writer should give it.

    `fields` pairs a label such as "total" with its value as printed, `about` holds other known facts,
    and `long` is a description of several sentences, where there is one. `form` is what SigLIP should make of it.
    `if_read` pairs a printed line with the piece of the caption that would be a guess if that line was not read.
    """

    picture: PIL.Image.Image
    kind: str
    lines: tuple[Printed, ...]
    caption: str
    fields: tuple[tuple[str, str], ...] = ()
    about: tuple[tuple[str, str], ...] = ()
    long: str = ""
    form: tuple[str, ...] = ()
    if_read: tuple[tuple[str, str], ...] = ()
