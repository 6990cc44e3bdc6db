"""A blind reading: captions of several systems, mixed, each judged beside its picture.

python benchmarks/blind_reading.py sheets WORK NAME=RECORDS.jsonl...
python benchmarks/blind_reading.py collect WORK LABELS.tsv
python benchmarks/blind_reading.py tally LABELS.tsv

`sheets` draws the pictures that all the systems captioned, with their captions in random order. The reader sees only
WORK/sheets, and writes lines such as "12a unchanged" to WORK/read.txt. `collect` joins them with the key.

unchanged  true, specific and fluent: fit to publish
edit       fit to publish once up to three words are changed
unusable   false, or too thin to tell this picture from others of its subject

The labels in readings/ are model-labelled. In news.tsv they are for the whole caption, but only its first sentence
is kept, since the second is the publisher's.
"""

import csv
import json
import sys
from collections import Counter
from pathlib import Path
from random import Random
from string import ascii_lowercase

from PIL import Image, ImageDraw, ImageFont

from cutline import Record
from cutline.photos.decode import decode

LABELS = ("unchanged", "edit", "unusable")
SIDE, COLUMNS, ON_A_SHEET = 620, 2, 4


def sheets(work, *systems):
    runs = {}
    for name, path in (system.split("=") for system in systems):
        records = map(Record.from_json, Path(path).read_text(encoding="utf-8").splitlines())
        runs[name] = {it.image: it.captions[0].text if it.captions else "" for it in records}
    random, key, folder = Random(0), {}, Path(work, "sheets")
    folder.mkdir(parents=True)
    pictures = sorted(set.intersection(*map(set, runs.values())))
    random.shuffle(pictures)
    for first in range(0, len(pictures), ON_A_SHEET):
        sheet, lines = Image.new("RGB", (COLUMNS * SIDE, ON_A_SHEET // COLUMNS * SIDE), "white"), []
        for place, picture in enumerate(pictures[first : first + ON_A_SHEET]):
            shown, corner = decode(Path(picture)), (place % COLUMNS * SIDE, place // COLUMNS * SIDE)
            shown.save(folder / f"picture-{first + place}.png")  # for small print
            shown.thumbnail((SIDE - 10, SIDE - 30))
            sheet.paste(shown, (corner[0], corner[1] + 26))
            ImageDraw.Draw(sheet).text(corner, f"#{first + place}", "red", ImageFont.load_default(22))
            for letter, name in zip(ascii_lowercase, random.sample(list(runs), len(runs)), strict=False):
                path = Path(picture)
                key[f"{first + place}{letter}"] = (path.parents[1].name, path.name, name, runs[name][picture])
                lines.append(f"{first + place}{letter} {runs[name][picture]}\n")
        sheet.save(folder / f"{first:03d}.png")
        (folder / f"{first:03d}.txt").write_text("".join(lines), encoding="utf-8")
    Path(work, "key.json").write_text(json.dumps(key))


def collect(work, labels):
    key = json.loads(Path(work, "key.json").read_bytes())
    read = dict(line.split()[:2] for line in Path(work, "read.txt").read_text().splitlines() if line.strip())
    with Path(labels).open("w", encoding="utf-8", newline="") as stream:
        rows = sorted((*key[number], read[number]) for number in key)
        csv.writer(stream, "excel-tab", lineterminator="\n").writerows(
            [("set", "picture", "system", "caption", "label"), *rows]
        )
    tally(labels)


def tally(labels):
    with Path(labels).open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream, dialect="excel-tab"))
    counts = Counter((row["system"], part, row["label"]) for row in rows for part in ("all", row["set"]))
    for system, part in sorted({key[:2] for key in counts}):
        print(system, part, *(f"{label} {counts[system, part, label]}" for label in LABELS))


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("sheets", "collect", "tally"):
        sys.exit(__doc__)
    globals()[sys.argv[1]](*sys.argv[2:])
