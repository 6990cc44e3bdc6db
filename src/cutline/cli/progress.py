"""What a long run shows while it works, and its summary and exit status."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from cutline.errors import note, printable
from cutline.runtime.progress import LOG_SECONDS
from cutline.store.targets import Result


class BatchProgress:
    def __init__(self, total: int | None, dry_run: bool, as_json: bool) -> None:
        self._total, self._dry_run, self._as_json = total, dry_run, as_json
        self._has_terminal = sys.stderr.isatty()
        self.counts: Counter[str] = Counter()
        self._first_done_at: float | None = None
        self._logged_at = time.monotonic()
        self._bar = Progress(
            *(BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),  # results that go to a file or a pipe must stay there
            refresh_per_second=4,
        )
        self._task = self._bar.add_task("", total=total)

    def add(self, result: Result) -> None:
        self.counts[result.status] += 1
        if result.error:
            note(f"cutline: {result.image}: {result.error}")
        if result.outcome:
            for line in result.outcome.kept:
                note(line)
            for change in result.outcome.changes if self._dry_run else ():
                line = printable(f"would change {change.summary()}")
                print(line, file=sys.stderr if self._as_json else sys.stdout)
        if result.status == "done" and self._first_done_at is None:
            self._first_done_at = time.monotonic()
        self._show()

    def summary(self) -> str:
        counts = ", ".join(f"{self.counts[status]:,} {status}" for status in ("done", "skipped", "failed"))
        return f"{counts} (dry run: nothing was written)" if self._dry_run else counts

    def hide(self) -> None:
        """Take the bar off the terminal until the next result."""
        if self._bar.live.is_started:
            self._bar.stop()

    def _show(self) -> None:
        seen = self.counts.total()
        if seen == self._total:
            return
        if self._has_terminal:
            self._bar.update(self._task, completed=seen, description=self._pace())
            if self._first_done_at is not None:  # until then, a model's download may be showing its own bar
                self._bar.start()
        elif time.monotonic() - self._logged_at > LOG_SECONDS:
            self._logged_at = time.monotonic()
            note("; ".join(filter(None, (self.summary(), self._pace()))))

    def _pace(self) -> str:
        """Skipped photos and the model's loading time are not counted, since they would skew the estimate."""
        if self._first_done_at is None or self.counts["done"] < 2:
            return ""
        each = max(time.monotonic() - self._first_done_at, 1e-3) / (self.counts["done"] - 1)
        rate = f"{60 / each:,.1f} photos a minute"
        if self._total is None:
            return rate
        return f"{rate}, {timedelta(seconds=round(each * (self._total - self.counts.total())))} left"


@contextmanager
def showing_progress(
    total: int | None, *, dry_run: bool, as_json: bool = False, quiet: bool = False, resumable: bool = False
) -> Iterator[BatchProgress]:
    """End with a summary, unless `quiet`, and with exit status 1 if any photo failed."""
    tally = BatchProgress(total, dry_run, as_json)
    try:
        yield tally
    except KeyboardInterrupt:
        tally.hide()
        note(f"Stopped: {tally.summary()}." + (" The same command goes on from here." if resumable else ""))
        raise typer.Exit(130) from None
    finally:
        tally.hide()
    if not quiet:
        note(tally.summary())
    if tally.counts["failed"]:
        raise typer.Exit(1)
