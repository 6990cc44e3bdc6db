"""`cutline undo`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from cutline.cli import write_flags as flags
from cutline.errors import CutlineError, printable

if TYPE_CHECKING:
    from cutline.library.run import Result


def undo(
    paths: Annotated[
        list[Path] | None, Argument(help="Results files, photos, documents or folders.", show_default="the last run")
    ] = None,
    dry_run: flags.DryRun = False,
) -> None:
    """Put back what was there before Cutline wrote.

    \b
      cutline undo             the last run; repeat it to go further back
      cutline undo run.jsonl   all that was written from these results
      cutline undo Holiday/    the last run that wrote in this folder

    Text that a person has edited since then stays.
    """
    from cutline.cli.progress import tallying
    from cutline.documents import undo as undoing
    from cutline.library.history import History

    with closing(History()) as history, tallying(None, dry_run=dry_run) as tally:
        for result in undoing.undo(history, paths or (), dry_run=dry_run):
            for line in () if dry_run else _what_was_done(result):
                print(printable(line))
            tally.add(result)
        if not tally.counts:
            raise CutlineError("there is nothing to undo" + (f" for {', '.join(map(str, paths))}" if paths else ""))


def _what_was_done(result: "Result") -> list[str]:
    if result.fresh:  # a document, which is put back whole
        return [f"restored {result.image}"]
    lines = (
        f"restored {it.summary()}" if it.target.path.exists() else f"removed {it.target.path}, which Cutline had made"
        for it in (result.outcome.changes if result.outcome else ())
    )
    return list(dict.fromkeys(lines))
