"""COCO's ids, which its file names hold: 42 is 000000000042.jpg and COCO_val2014_000000000042.jpg."""

import re

_NUMBERED = re.compile(r"(?:COCO_[a-z]+\d{4}_)?([0-9]{1,40})(?:\.0+)?", re.IGNORECASE)  # a spreadsheet writes 42.0


def coco_id(stem: str) -> int | None:
    return int(numbered[1]) if (numbered := _NUMBERED.fullmatch(stem)) else None


def plain_id(stem: str) -> str:
    """One spelling for every name of a numbered image. Any other name stays as it is."""
    return stem if (number := coco_id(stem)) is None else str(number)
