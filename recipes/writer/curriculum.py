"""The first adapter's lessons: photos with the captions of captions.tsv, and drawn pictures with known truth."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import cast

from cutline.language.casing import readable
from cutline.language.sentences import quotations
from cutline.language.words import count_words, fold, similarity
from cutline.pipeline.facts import Facts, split_notes
from cutline.pipeline.prompts import Cues, select_cues
from cutline.reading.fields import fields_of
from cutline.reading.headings import find_blocks
from cutline.record import Kind
from cutline.training.writer.samples import CaptionSample
from recipes.writer.drawn import Drawn
from recipes.writer.kinds import draw_kinds
from recipes.writer.kinds.collages import SHORT_CAPTION
from recipes.writer.pictures import HERE, read_table
from recipes.writer.signs import draw_signs

Row = Mapping[str, str]

NOT_WRITTEN = ("decoration", "unclear")
CONFUSED: Mapping[str, Sequence[Kind]] = {
    "chart": ("diagram", "screenshot"),
    "diagram": ("chart", "screenshot"),
    "screenshot": ("document", "diagram"),
    "document": ("screenshot",),
    "logo": ("icon", "drawing"),
    "icon": ("logo", "drawing"),
    "drawing": ("icon", "photo"),
}
# How often each is done.
WRONG_KIND, NOTE_AS_TAG, SHORT = 0.12, 0.4, 0.1
NO_FORM, NO_GOODS, NO_CONTAINER = 0.45, 0.65, 0.12
MISREAD = 0.75
"""A line that is this like what was printed counts as read."""


def written_photos() -> dict[str, list[Row]]:
    """The rows of each photo or crop, by the name that `open_picture` takes."""
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in read_table(HERE / "captions.tsv"):
        rows[f"coco_more/{row['photo']}#{row['crop']}".removesuffix("#")].append(row)
    return rows


def drawn_pictures(photos: Path, every_sign: int = 1) -> Iterator[Drawn]:
    yield from islice(draw_signs(photos), 0, None, every_sign)
    held_out = set((HERE / "held_out.txt").read_text().split())
    yield from (drawn for drawn in draw_kinds(photos, skip=held_out) if drawn.kind not in NOT_WRITTEN)


def photo_lessons(
    facts: Facts, rows: Sequence[Row], references: Sequence[str], random: Random
) -> tuple[CaptionSample, ...]:
    cues = select_cues(replace(facts, kind="photo", form=(), fields=()))
    lessons = []
    for row in rows:
        text, given = row["text"], row.get("given", "")
        read = _with_quotations(cues, text)
        if row["role"] == "about":
            lessons.append(_about_a_sign(read, given, text))
        elif row["role"] == "told":
            notes = split_notes(given)
            tags = [
                note for note in notes if note.islower() and count_words(note) <= 3 and random.random() < NOTE_AS_TAG
            ]
            told = replace(read, notes=tuple(note for note in notes if note not in tags), subjects=tuple(tags))
            lessons.append(_whole(told, text))
        else:
            lessons.append(_whole(read, text, paragraph=row["role"] == "long"))
    # People's captions teach it to keep to a low limit.
    short = [text for text in map(str.strip, references) if SHORT_CAPTION.fullmatch(text)]
    if short and random.random() < SHORT:
        text = random.choice(short)
        lessons.append(CaptionSample(replace(cues, words=count_words(text) + random.randrange(2)), text))
    return tuple(lessons)


def drawn_lessons(drawn: Drawn, read: Facts | None, random: Random) -> tuple[CaptionSample, ...]:
    """A photo's text is what the OCR `read`, faults and all. For a page it is what was printed."""
    if read and drawn.form:
        return tuple(dict.fromkeys(_packet_lesson(drawn, read, random) for _ in range(2)))
    if not read:
        return _page_lessons(drawn, random)
    cues = select_cues(replace(read, kind="photo", form=(), fields=()))
    return (
        _whole(cues, drawn.caption),
        *[_whole(cues, drawn.long, paragraph=True)] * bool(drawn.long),
        *(_about_a_sign(cues, f'"{sign}"', text) for sign, text in drawn.about),
    )


def _packet_lesson(drawn: Drawn, read: Facts, random: Random) -> CaptionSample:
    """The goods are named only if SigLIP is sure of them, or if they were read."""
    container, goods = drawn.form
    form = ("packet" if random.random() < NO_CONTAINER else container, *[goods] * (random.random() > NO_GOODS))
    cues = select_cues(replace(read, kind="photo", form=form, fields=()))
    return _whole(cues, _as_far_as_read(drawn, cues).replace(" of.", "."))


def _page_lessons(drawn: Drawn, random: Random) -> tuple[CaptionSample, ...]:
    kind = cast(Kind, drawn.kind)
    rows = drawn.rows
    lines = tuple(cell.line for row in rows for cell in row)
    fields = drawn.fields if kind == "document" else fields_of(kind, rows, find_blocks(rows, drawn.picture, kind))
    cues = select_cues(Facts(kind=kind, form=drawn.form, lines=lines, rows=tuple(rows), fields=fields))
    lessons = [_whole(cues, drawn.caption), *[_whole(cues, drawn.long, paragraph=True)] * bool(drawn.long)]
    if drawn.if_read:
        lost = random.choice(drawn.if_read)[0]
        text = tuple(it for it in cues.text if fold(lost) not in fold(it))
        poorer = replace(cues, text=text, fields=tuple(it for it in cues.fields if it[1] != lost))
        lessons.append(_whole(poorer, _as_far_as_read(drawn, poorer)))
    elif drawn.form and random.random() < NO_FORM:  # it cannot tell one real chart from another, so it must not guess
        caption = re.sub(rf"^{drawn.form[0]}(?: chart)?", "Chart", drawn.caption, flags=re.I)
        is_unknown = kind == "chart" and drawn.form != ("table",)
        lessons.append(_whole(replace(cues, concepts=()), caption if is_unknown else drawn.caption))
    if kind in CONFUSED and random.random() < WRONG_KIND:
        lessons.append(_whole(replace(cues, kind=random.choice(CONFUSED[kind]), concepts=()), drawn.caption))
    return tuple(lessons)


def _as_far_as_read(drawn: Drawn, cues: Cues) -> str:
    told, caption = [fold(text) for text in (*cues.text, *cues.concepts, *dict(cues.fields).values())], drawn.caption
    for printed, piece in drawn.if_read:
        if fold(printed) not in "".join(told) and all(similarity(fold(printed), it) < MISREAD for it in told):
            caption = caption.replace(piece, "", 1)
    return caption


def _whole(cues: Cues, text: str, *, paragraph: bool = False) -> CaptionSample:
    return CaptionSample(replace(cues, paragraph=paragraph, words=cues.usual_words(paragraph=paragraph)), text)


def _about_a_sign(cues: Cues, quoted: str, text: str) -> CaptionSample:
    opening = f"{readable(quoted)}\n"
    return CaptionSample(replace(cues, about_a_sign=True), opening + text, opening)


def _with_quotations(cues: Cues, text: str) -> Cues:
    """These photos are small, so the OCR misses some text. Left out of the cues, it would teach guessing."""
    quoted = (text[start:end].rstrip(".,") for start, end in quotations(text))
    return replace(cues, text=(*(it for it in quoted if fold(it) not in fold(" ".join(cues.text))), *cues.text))
