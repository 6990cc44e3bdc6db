"""One file for a whole run, in the format that its name asks for."""

from collections.abc import Callable, Iterable
from pathlib import Path

from cutline.errors import CutlineError
from cutline.files import replacing
from cutline.outputs import imagefolder
from cutline.outputs.coco import write_coco
from cutline.outputs.plain import Wording
from cutline.outputs.results import write_results
from cutline.outputs.spreadsheet import write_csv
from cutline.record import Record

Format = Callable[[Iterable[Record], Path, Wording], None]


def export(records: Iterable[Record], path: Path, wording: Wording | None = None) -> None:
    """Replace `path` atomically."""
    write = format_of(path)
    with replacing(path) as partial:
        write(records, partial, wording or Wording())


def holds_records(path: Path) -> bool:
    """Whether the format keeps whole records, and so can be resumed and reviewed."""
    return path.suffix.lower() in (".jsonl", ".ndjson") and path.name.lower() != imagefolder.NAME


def format_of(path: Path) -> Format:
    if holds_records(path):
        return lambda records, partial, _: write_results(records, partial)
    if write := {".jsonl": imagefolder.write_metadata, ".csv": write_csv, ".json": write_coco}.get(path.suffix.lower()):
        return write
    raise CutlineError(
        f"cannot tell the format of {path}: name it NAME.jsonl (records), NAME.csv, NAME.json (COCO results) "
        "or metadata.jsonl (Hugging Face)"
    )
