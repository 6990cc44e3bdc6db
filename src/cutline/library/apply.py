"""Writing a finished or edited run, without a model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from cutline.errors import CutlineError
from cutline.library.destinations import Destinations
from cutline.library.filing import Filer
from cutline.library.inputs import TABLE_SUFFIXES
from cutline.library.outfiles import OutFiles
from cutline.library.run import Result
from cutline.outputs.exports import holds_records
from cutline.outputs.plain import publishable
from cutline.outputs.results import located, read_results
from cutline.outputs.spreadsheet import read_csv
from cutline.record import Record


def read_run(results: Path) -> Iterator[Record]:
    """The records in a .jsonl or .csv file, with paths that lead to their photos from here."""
    records = read_csv(results) if results.suffix.lower() in TABLE_SUFFIXES else read_results(results)
    return (replace(record, image=located(record.image, results)) for record in records)


def count_records(results: Path) -> int:
    """Read to the end, so that a mistake in the last line stops the run before the first write."""
    total = sum(1 for _ in read_run(results))
    if not total:
        raise CutlineError(f"{results} holds no records")
    return total


def apply(
    results: Path, outputs: Sequence[Path], report: Path | None, to: Destinations, tell: Callable[[Result], None]
) -> None:
    """Call `tell` once for each record."""
    if not (to.kinds or outputs or report):
        raise CutlineError("say where to write: --write txt, xmp or embed; --for APP; -o FILE; or --report FILE.html")
    if copy := next(filter(holds_records, outputs), None):
        raise CutlineError(f"cannot make {copy}: apply writes NAME.csv, NAME.json (COCO results) or metadata.jsonl")
    files = OutFiles(outputs, report, to)
    with ExitStack() as stack:
        writer = stack.enter_context(Filer(to, results))
        files.claim(stack, writer.history, [str(results)])
        for record in read_run(results):
            if not publishable(record) or not (record.captions or record.concepts):
                tell(Result(record.image))
            else:
                outcome = writer.write(record, Path(record.image)) if to.kinds else None
                tell(Result(record.image, outcome=outcome, fresh=bool(outputs or report)))
        if not to.dry_run:
            files.write(lambda: read_run(results), writer.history)
            files.write_report(read_run(results))
