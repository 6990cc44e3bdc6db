"""An OpenEvents submission: each query's ten best articles, and its caption."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from cutline.errors import CutlineError
from cutline.files import write_text
from cutline.record import Record

RANKS = 10
NO_ARTICLE = "#"
HEADER = ("query_id", *(f"article_id_{rank}" for rank in range(1, RANKS + 1)), "generated_caption")


def write_submission(path: Path, records: Iterable[Record]) -> None:
    """A query's id is its file's name without the extension. A photo that failed keeps its row, with no caption."""
    images: dict[str, str] = {}
    table = io.StringIO()
    rows = csv.writer(table, lineterminator="\n")
    rows.writerow(HEADER)
    for record in records:
        query = PureWindowsPath(record.image).stem
        if images.setdefault(query, record.image) != record.image:
            raise CutlineError(f"{images[query]} and {record.image} would both be the query {query}")
        ids = [*(match.id for match in record.articles), *[NO_ARTICLE] * RANKS][:RANKS]
        caption = record.captions[0].text if record.captions and record.review != "rejected" else ""
        # A program reads this file, so an apostrophe cannot guard the cell. No caption needs to start like a formula.
        rows.writerow([query, *ids, " ".join(caption.split()).lstrip("=+-@ ")])
    write_text(path, table.getvalue())
