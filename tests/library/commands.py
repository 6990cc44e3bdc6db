"""The real command line, round a model that says what it sees."""

import os
from pathlib import Path

from PIL import Image
from typer.testing import CliRunner

from cutline import Captioner
from cutline.cli.app import app
from cutline.outputs.results import read_results
from cutline.record import Caption, Concept, Record
from tests.photos.samples import photo

COLOURS = {"red": (220, 0, 0), "green": (0, 220, 0), "blue": (0, 0, 220)}


class Shell:
    def __init__(self, monkeypatch):
        self.seen, self.options, self.opening = [], [], "A"
        monkeypatch.setenv("CUTLINE_THREADS", "1")  # one photo at a time, so that the lists keep their order
        monkeypatch.setattr(Captioner, "concurrency", 1)
        monkeypatch.setattr(Captioner, "run", self._describe)

    def __call__(self, command, status=0):
        """What the command said. `seen` then has the photos that it captioned."""
        self.seen.clear()
        result = CliRunner().invoke(app, command)
        said = result.output + str(result.exception or "")
        assert (2 if isinstance(result.exception, Exception) else result.exit_code) == status, said
        return said

    def _describe(self, source, options):
        self.seen.append(Path(source).name)
        self.options.append(options)
        with Image.open(source) as picture:
            pixel = picture.getpixel((0, 0))
        caption = Caption(f"{self.opening} {list(COLOURS)[pixel.index(max(pixel))]} square.")
        return Record(image=source, captions=(caption,), concepts=tuple(Concept(it, 0.9) for it in options.vocabulary))


def shoot(folder, **colours):
    """Photos that differ in nothing but their pixels and names: not even in size or time."""
    for name, colour in colours.items():
        path = photo(Path(folder, f"{name}.jpg"), COLOURS[colour])
        path.write_bytes(path.read_bytes().ljust(1000, b"\0"))
        os.utime(path, (1_700_000_000, 1_700_000_000))


def texts(folder):
    return {path.stem: path.read_text().strip() for path in Path(folder).rglob("*.txt")}


def stored(results="run.jsonl"):
    return [(record.image, record.captions[0].text) for record in read_results(Path(results))]


def edit(path, old, new, to=None):
    Path(to or path).write_bytes(Path(path).read_bytes().replace(old.encode(), new.encode()))


def move(old, new, suffixes=(".jpg", ".txt", ".xmp")):
    Path(new).parent.mkdir(parents=True, exist_ok=True)
    for suffix in suffixes:
        if Path(old + suffix).exists():
            Path(old + suffix).rename(new + suffix)
