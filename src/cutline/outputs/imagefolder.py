"""The metadata.jsonl of a Hugging Face image folder."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from cutline.outputs.plain import Wording
from cutline.record import Record

NAME = "metadata.jsonl"


def write_metadata(records: Iterable[Record], partial: Path, wording: Wording) -> None:
    with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        for record in records:
            if text := wording.training_line(record):
                entry = {"file_name": _relative(Path(record.image), partial.parent), "text": text}
                stream.write(json.dumps(entry, ensure_ascii=False) + "\n")


def _relative(photo: Path, folder: Path) -> str:
    spellings = (Path(os.path.normpath(photo.absolute())), photo.parent.resolve() / photo.name)
    inside = next((path for path in spellings if path.is_relative_to(folder)), spellings[1])
    return Path(os.path.relpath(inside, folder) if inside.drive == folder.drive else inside).as_posix()
