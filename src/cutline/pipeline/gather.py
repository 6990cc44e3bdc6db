"""The first step: from a picture, and what the user knows of it, to its `Facts`."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import ImageOps
from PIL.Image import Image

from cutline.concepts.keyword_check import likely
from cutline.encoders.reading import PageReader, Reader, ReadLine
from cutline.errors import PhotoError
from cutline.language.words import fold
from cutline.options import Options
from cutline.photos.decode import MAX_SIDE, decode, later_pages
from cutline.pipeline.brief import briefs
from cutline.pipeline.facts import SCENES, Facts
from cutline.pipeline.fitting import omitted_spans
from cutline.pipeline.loading import Models
from cutline.pipeline.writers.plain import plain_captions
from cutline.reading.anchors import without_namesakes
from cutline.reading.axes import compared
from cutline.reading.fields import HEADED, fields_of
from cutline.reading.flat import is_blank, picture_warnings
from cutline.reading.headings import find_blocks, find_gist, passages
from cutline.reading.kinds import STRIP, likeliest
from cutline.reading.labels import synonyms
from cutline.reading.layout import Row, lay_out
from cutline.reading.lines import tidy_lines
from cutline.record import Concept, Kind

if TYPE_CHECKING:
    from cutline.pipeline.news.desk import StorySource

AT_A_GLANCE: tuple[Kind, ...] = (*SCENES, "logo")
"""The kinds of which only the largest print is read."""
PAGES: tuple[Kind, ...] = ("chart", "diagram", "screenshot", "document")
"""The kinds whose lines are not tidied, so that they keep every colon and minus sign."""
PAGE_PIXELS = 12_000_000
SMALL_SIDE, ENLARGEMENT = 400, 1.6
PACKET_SIDE = 800
MAX_PAGES = 200
FIRST_PAGE = "this is about the first of {} pages; --style text reads them all"


def gather(models: Models, picture: Image, options: Options, source: Path | bytes | None = None) -> Facts:
    """`source` is the file that `picture` was shrunk from, for its small print."""
    (vector,) = models.siglip().embed_images([picture])
    scores = models.kinds().scores(picture, vector)
    transcribes = "text" in (options.style, *options.also)
    is_whole = transcribes or likeliest(scores) not in AT_A_GLANCE or max(picture.size) >= STRIP * min(picture.size)
    frames = later_pages(source) if source is not None else []
    if transcribes and len(frames) >= MAX_PAGES:
        raise PhotoError(f"the file has {len(frames) + 1:,} pages; the limit for a transcript is {MAX_PAGES}")
    read: tuple[ReadLine, ...] | None
    if models.trained_run:  # it gets text as it did in training
        is_whole, read = False, models.reader().read(picture) if models.trained_run().reads_text else None
    else:
        read = () if is_whole else _read_signs(models.reader(), picture, bool(models.forms().find("photo", vector)))
        if is_whole := is_whole or _needs_small_print(options, read):
            read = _read_whole(models.reader(), picture, source)
    kind = likeliest(scores, read)
    rows = _rows(read or (), picture)
    lines = tuple(cell.line for row in rows for cell in row) if is_whole else read or ()
    lines = lines if is_whole and kind in PAGES else tidy_lines(lines)
    if options.focus and options.focus_box:
        lines = without_namesakes(options.focus, options.focus_box, lines)

    warnings = () if kind in ("decoration", "unclear") and not options.prompt else picture_warnings(picture, lines)
    if frames and is_whole and not transcribes:
        warnings += (FIRST_PAGE.format(len(frames) + 1),)

    def allowed(find: Callable[[], Sequence[Concept]]) -> tuple[Concept, ...]:
        found = () if kind == "unclear" or is_blank(picture) else find()
        return tuple(concept for concept in found if not omitted_spans(concept.name, options.omit))

    finder, listed, wants_keywords = models.concepts, options.vocabulary, options.wants_keywords
    concepts = allowed(lambda: finder().find(vector, ()))
    own = allowed(lambda: finder().find(vector, listed) if listed else ())
    candidates = allowed(lambda: finder().candidates(vector, listed) if wants_keywords else ())
    blocks = find_blocks(rows, picture, kind) if kind in HEADED else []
    fields = fields_of(kind, rows, blocks)
    return Facts(
        kind=kind,
        form=models.forms().find(kind, vector),
        vector=vector,
        lines=lines,
        rows=rows,
        later_pages=tuple(_read_page(models.reader(), source, it) for it in frames) if transcribes and source else (),
        fields=fields,
        gist=find_gist(blocks, rows, is_figure=kind != "screenshot"),
        compared=compared(blocks, dict(fields).values()) if kind == "chart" else (),
        labels=tuple(it.text for it in passages(blocks)) if kind != "screenshot" else (),
        concepts=concepts,
        likely_subjects=allowed(lambda: finder().subjects(vector)) if kind in SCENES else (),
        keywords=likely(candidates) if wants_keywords else concepts if options.guided else (),
        candidates=candidates,
        context=options.context or "",
        tagged="" if options.is_news else options.tagged or "",  # the news desk reads the tags itself
        subjects=(*options.tagged_keywords, *(concept.name for concept in own)),
        warnings=warnings,
    )


def with_story(
    models: Models, facts: Facts, story: "StorySource", picture: Image, options: Options, source: Path | bytes
) -> Facts:
    """The facts with the article's selected names and sentences, unless no caption will have a use for them."""
    if not (left := plain_captions(picture, facts, briefs(options))[1]):
        return facts
    path = str(source) if isinstance(source, Path) else ""
    return models.desk().gather(story, picture, path, facts, left[0], options.preset)


def _needs_small_print(options: Options, signs: Sequence[ReadLine]) -> bool:
    """Whether to read the picture whole for a focus. Not if the line was found: it might be spelt differently."""
    if not options.focus or options.focus_box:
        return False
    is_label = bool(synonyms(options.focus)) or fold(options.focus) == "total"
    return is_label or not any(fold(options.focus) in fold(line.text) for line in signs)


def _read_signs(reader: Reader, picture: Image, shows_packet: bool) -> tuple[ReadLine, ...]:
    if shows_packet:  # its brand is often its smallest print
        return reader.read(ImageOps.scale(picture, max(PACKET_SIDE / max(picture.size), 1)))
    return reader.read(ImageOps.scale(picture, ENLARGEMENT) if max(picture.size) <= SMALL_SIDE else picture)


def _read_whole(reader: Reader, picture: Image, source: Path | bytes | None, frame: int = 0) -> tuple[ReadLine, ...]:
    if not isinstance(reader, PageReader):
        return reader.read(picture)
    if source is not None and max(picture.size) == MAX_SIDE:
        picture = decode(source, max_side=round(math.sqrt(PAGE_PIXELS * MAX_SIDE / min(picture.size))), frame=frame)
    return reader.read_all(picture)


def _read_page(reader: Reader, source: Path | bytes, frame: int) -> tuple[Row, ...]:
    picture = decode(source, frame=frame)
    return _rows(_read_whole(reader, picture, source, frame), picture)


def _rows(lines: Sequence[ReadLine], picture: Image) -> tuple[Row, ...]:
    return tuple(lay_out([line for line in lines if not _is_speck(line)], picture.size))


def _is_speck(line: ReadLine) -> bool:
    """Whether it is only what the OCR makes of a stain, a rule or a bullet."""
    letters = fold(line.text)
    return not letters or (len(letters) <= 2 and all(word.is_doubtful for word in line.words) and not letters.isdigit())
