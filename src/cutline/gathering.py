"""The first stage: from a picture, and what the user knows of it, to its `Facts`."""

import math
from collections.abc import Sequence
from pathlib import Path

from PIL import ImageOps
from PIL.Image import Image

from cutline.encoders.reading import PageReader, ReadLine
from cutline.language.words import fold
from cutline.loading import Models
from cutline.options import Options
from cutline.photos.decode import MAX_SIDE, decode
from cutline.record import Concept, Kind
from cutline.signs.fields import document_fields
from cutline.signs.flat import is_blank, picture_warnings
from cutline.signs.kinds import STRIP, likeliest
from cutline.writing.facts import Facts
from cutline.writing.fitting import omitted_spans
from cutline.writing.layout import lay_out
from cutline.writing.readings import tidy_lines

SCENES: tuple[Kind, ...] = ("photo", "drawing", "logo")
"""Their largest print is all that a caption needs."""
PAGES: tuple[Kind, ...] = ("chart", "diagram", "screenshot", "document")
"""Their lines stay as they are printed, with every colon and minus sign."""
PAGE_PIXELS = 12_000_000
SMALL_SIDE, ENLARGEMENT = 400, 1.6


def gather(models: Models, picture: Image, options: Options, source: Path | bytes | None = None) -> Facts:
    """`source` is the file that `picture` was shrunk from, for its small print."""
    (vector,) = models.siglip().embed_images([picture])
    scores = models.kinds().scores(picture, vector)
    wants_all = options.focus or "text" in (options.style, *options.also)
    is_page = likeliest(scores) not in SCENES or max(picture.size) >= STRIP * min(picture.size)
    read: tuple[ReadLine, ...] | None = None
    if not models.trained or models.trained().reads_text:  # a trained model gets text as it did in training
        read = _read(models, picture, source, whole=bool(wants_all or is_page) and not models.trained)
    kind = likeliest(scores, read)
    rows = lay_out([line for line in read or () if not _is_speck(line)], picture.size)
    if kind in PAGES and not models.trained:
        lines = tuple(cell.line for row in rows for cell in row)
    else:
        lines = tidy_lines(read or ())

    def find(vocabulary: Sequence[str]) -> tuple[Concept, ...]:
        found = () if kind == "unclear" or is_blank(picture) else models.concepts().find(vector, vocabulary)
        return tuple(concept for concept in found if not omitted_spans(concept.name, options.omit))

    concepts, own = find(()), find(options.vocabulary) if options.vocabulary else ()
    return Facts(
        kind=kind,
        vector=vector,
        lines=lines,
        rows=tuple(rows),
        fields=document_fields(rows) if kind == "document" else (),
        concepts=concepts,
        keywords=own if options.vocabulary else concepts if options.keywords or options.guided else (),
        context=options.context or "",
        tagged="" if options.is_news else options.tagged or "",  # the news desk reads the tags itself
        subjects=(*options.tagged_keywords, *(concept.name for concept in own)),
        warnings=() if kind == "decoration" else picture_warnings(picture, lines),
    )


def _read(models: Models, picture: Image, source: Path | bytes | None, *, whole: bool) -> tuple[ReadLine, ...]:
    reader = models.reader()
    if not whole or not isinstance(reader, PageReader):
        is_small = max(picture.size) <= SMALL_SIDE and not models.trained
        return reader.read(ImageOps.scale(picture, ENLARGEMENT) if is_small else picture)
    if source is not None and max(picture.size) == MAX_SIDE:
        picture = decode(source, max_side=round(math.sqrt(PAGE_PIXELS * MAX_SIDE / min(picture.size))))
    return reader.read_all(picture)


def _is_speck(line: ReadLine) -> bool:
    """What the reader makes of a stain, a rule or a bullet."""
    letters = fold(line.text)
    return not letters or (len(letters) <= 2 and all(word.is_doubtful for word in line.words) and not letters.isdigit())
