"""The shipped writer's lessons: photos with the captions of the two tables, and drawn pictures with known truth."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import cast

from PIL.Image import Image

from cutline.encoders.reading import ReadLine, ReadWord
from cutline.language.casing import readable
from cutline.language.sentences import quotations
from cutline.language.words import count_words, fold
from cutline.photos.decode import decode
from cutline.record import Kind
from cutline.signs.cueing import select_cues
from cutline.training.writer.lessons import Lesson
from cutline.writing.cues import Cues
from cutline.writing.facts import Facts, split_notes
from recipes.writer.drawn import Drawn, Printed
from recipes.writer.kinds import draw_kinds
from recipes.writer.signs import draw_signs

Row = Mapping[str, str]

HERE = Path(__file__).parent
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
WRONG_KIND, NOTE_AS_TAG, OTHER_PART, SHORT = 0.12, 0.4, 0.6, 0.1
SHORT_CAPTION = re.compile(r"(?:An?|Two) (?:[a-z]+ ){4,8}[a-z]+\.")


def written_photos(photos: Path) -> Iterator[tuple[Image, str, list[Row]]]:
    """Each photo or crop, its name if it is whole, and its rows."""
    rows: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in [*_table("captions.tsv"), *({**row, "role": "wire"} for row in _table("wire.tsv"))]:
        rows[row["photo"], row["crop"]].append(row)
    for (name, crop), own in rows.items():
        picture = decode(photos / "images" / name)
        if crop:
            left, top, right, bottom = (
                round(float(at) * side) for at, side in zip(crop.split(), picture.size * 2, strict=True)
            )
            picture = picture.crop((left, top, right, bottom))
        yield picture, "" if crop else name, own


def drawn_pictures(photos: Path) -> Iterator[Drawn]:
    yield from draw_signs(photos)
    held_out = set((HERE / "held_out.txt").read_text().split())
    yield from (drawn for drawn in draw_kinds(photos, skip=held_out) if drawn.kind not in NOT_WRITTEN)


def photo_lessons(facts: Facts, rows: Sequence[Row], references: Sequence[str], random: Random) -> tuple[Lesson, ...]:
    cues = select_cues(replace(facts, kind="photo", fields=()))
    lessons = []
    for row in rows:
        text, given = row["text"], row.get("given", "")
        read = _with_quotations(cues, text)
        if row["role"] == "about":
            lessons += [_another_part(read, given, text)] * (given.startswith('"') or random.random() < OTHER_PART)
        elif row["role"] == "told":
            notes = split_notes(given)
            tags = [
                note for note in notes if note.islower() and count_words(note) <= 3 and random.random() < NOTE_AS_TAG
            ]
            told = replace(read, notes=tuple(note for note in notes if note not in tags), subjects=tuple(tags))
            lessons.append(_whole(told, text))
        elif row["role"] == "wire":
            lessons.append(_whole(replace(read, story=row["story"], notes=tuple(split_notes(row["known"]))), text))
        else:
            lessons.append(_whole(read, text, paragraph=row["role"] == "long"))
    # People's captions teach it to keep to a low limit.
    short = [text for text in map(str.strip, references) if SHORT_CAPTION.fullmatch(text)]
    if short and random.random() < SHORT:
        text = random.choice(short)
        lessons.append(Lesson(replace(cues, words=count_words(text) + random.randrange(2)), text))
    return tuple(lessons)


def drawn_lessons(drawn: Drawn, read: Facts | None, random: Random) -> tuple[Lesson, ...]:
    """A photo's text is what the OCR `read`, faults and all. For a page it is what was printed."""
    kind = cast(Kind, drawn.kind)
    lines = tuple(map(_as_read, sorted(drawn.lines, key=lambda line: (round(line.box[1], 2), line.box[0]))))
    cues = select_cues(
        replace(read, kind=kind, fields=()) if read else Facts(kind=kind, lines=lines, fields=drawn.fields)
    )
    if kind in CONFUSED and random.random() < WRONG_KIND:
        cues = replace(cues, kind=random.choice(CONFUSED[kind]))
    return (
        _whole(cues, drawn.caption),
        *[_whole(cues, drawn.long, paragraph=True)] * bool(drawn.long),
        *(_another_part(cues, f'"{sign}"', text) for sign, text in drawn.about),
    )


def _table(name: str) -> list[Row]:
    with (HERE / name).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def _whole(cues: Cues, text: str, *, paragraph: bool = False) -> Lesson:
    return Lesson(replace(cues, paragraph=paragraph, words=cues.usual_words(paragraph=paragraph)), text)


def _another_part(cues: Cues, topic: str, text: str) -> Lesson:
    is_sign = topic.startswith('"')
    opening = f"{readable(topic) if is_sign else topic}\n"
    return Lesson(replace(cues, another_part=True), opening + text, opening * is_sign)


def _with_quotations(cues: Cues, text: str) -> Cues:
    """These photos are small, so the OCR misses some text. Left out of the cues, it would teach guessing."""
    quoted = (text[start:end].rstrip(".,") for start, end in quotations(text))
    return replace(cues, text=(*(it for it in quoted if fold(it) not in fold(" ".join(cues.text))), *cues.text))


def _as_read(line: Printed) -> ReadLine:
    left, top, right, bottom = line.box
    words = tuple(ReadWord(word, line.box, 0.99) for word in line.text.split())
    return ReadLine(words, line.box, min(bottom - top, right - left))
