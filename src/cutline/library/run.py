"""Captioning many photos: list them, leave out what is done, and store each result before writing it anywhere."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cutline.errors import CutlineError, PhotoError
from cutline.library.destinations import Destinations
from cutline.library.filing import Filer, Outcome
from cutline.library.inputs import Item, list_items, settings_fingerprint
from cutline.library.jobs import Job, prepare
from cutline.library.journal import Journal, OtherSettingsError
from cutline.library.ledger import Ledger
from cutline.library.outfiles import OutFiles
from cutline.options import Options
from cutline.photos.fingerprint import Fingerprint, stamp
from cutline.photos.sidecars import Namesakes
from cutline.record import Record

Workers = Callable[[Iterator[Job]], Iterator[Record]]
Status = Literal["done", "skipped", "failed"]

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Order:
    """All that a run was asked for."""

    paths: Sequence[str]
    items: Sequence[Item] = ()
    """The photos, if they have been listed from `paths` already."""
    options: Options = field(default_factory=Options)
    model: Mapping[str, object] = field(default_factory=dict)
    """What names the model, to tell this run's results from another's."""
    outputs: Sequence[Path] = ()
    report: Path | None = None
    destinations: Destinations = field(default_factory=Destinations)


@dataclass(frozen=True)
class Result:
    image: str
    record: Record | None = None
    """None if the photo had nothing to fill."""
    outcome: Outcome | None = None
    fresh: bool = False
    """Whether the record was made in this run."""

    @property
    def error(self) -> str | None:
        return (self.record and self.record.error) or (self.outcome and self.outcome.error) or None

    @property
    def status(self) -> Status:
        if self.error:
            return "failed"
        return "done" if self.fresh or (self.outcome and self.outcome.changes) else "skipped"


@contextmanager
def open_batch(order: Order) -> Iterator["Batch"]:
    """Check the order and list its photos. Any fault in the call is raised here, before a model is loaded."""
    with ExitStack() as stack:
        yield Batch(order, stack)


class Batch:
    def __init__(self, order: Order, stack: ExitStack) -> None:
        self._order, self._to = order, order.destinations
        if order.options.style == "text" and {"xmp", "embed"} & set(self._to.kinds):
            raise CutlineError("a photo has no tag for a transcript: use --style text with --write txt or -o")
        self._settings = settings_fingerprint(order.model, order.options)
        self._namesakes = Namesakes()
        self._ledger = stack.enter_context(closing(Ledger()))
        self._files = OutFiles(order.outputs, order.report, self._to, self._settings)
        writes = self._to.kinds or self._files.exports
        results = self._files.results or next(iter(order.outputs), None)
        self._writer = stack.enter_context(Filer(self._to, results)) if writes else None
        inputs = [*order.paths, order.options.article or ""]
        self._files.claim(stack, self._writer.history if self._writer else None, inputs)
        if self._writer and self._to.kinds and not self._to.overwrite:
            self._files.require_same_run(self._writer.history)
        self._journal = self._load_journal()
        self.total = self._list_photos()
        self._announce_collisions()
        if self._journal and not self._to.dry_run:
            stack.enter_context(closing(self._journal)).open()

    def run(self, workers: Workers, tell: Callable[[Result], None]) -> None:
        """Call `tell` once for each photo."""
        for record in workers(self._jobs(tell)):
            tell(self._finish(record))
        if self._to.dry_run:
            return
        if self._writer:
            self._files.write(self.records, self._writer.history, self._journal.path if self._journal else None)
        self._files.write_report(self.records())

    def records(self) -> Iterator[Record]:
        """The records of this run's photos, with those that an earlier run made."""
        return self._ledger.queued_records()

    def _load_journal(self) -> Journal | None:
        path = self._files.results
        if path is None and self._writer and self._files.exports and not self._to.dry_run:
            path = self._files.private_journal(self._writer.history)
        if path is None:
            return None
        journal = Journal(path, self._ledger)
        try:
            journal.load(self._settings)
        except OtherSettingsError:
            if path == self._files.results:
                raise
            path.unlink()  # an export is written whole, so nothing gets mixed
        return journal

    def _list_photos(self) -> int:
        total = 0
        passed_over: dict[str, str] = {}
        items = self._order.items or list_items(self._order.paths, passed_over.__setitem__)
        for item in filter(self._ledger.enqueue, items):
            total += 1
            if self._journal and (record := self._ledger.get(item.image)) and not self._still_holds(record, item):
                if self._writer and not record.error:
                    self._writer.supersede(Path(item.image))
                self._journal.drop(item.image)
        for path, reason in passed_over.items():
            log.warning("passed over %r: %s", path, reason)
        if passed_over:
            log.warning("pictures passed over: %d", len(passed_over))
        if not total:
            raise CutlineError(f"found no photos in {', '.join(self._order.paths[:3])}")
        return total

    def _still_holds(self, record: Record, item: Item) -> bool:
        then = Fingerprint.parse(record.file_fingerprint)
        if record.error or then is None or record.settings_fingerprint != item.fingerprint(self._settings):
            return False
        if stamp(item.image) in (then.stamp, ""):  # a drive that is unplugged must not cost its captions
            return True
        photo = Path(item.image)
        return bool(self._writer and self._writer.has_written(record, photo)) or then.matches(photo)

    def _announce_collisions(self) -> None:
        """Say it now, while the user is still at the keyboard."""
        count, example = 0, ""
        for item, _ in self._ledger.queue() if self._to.kinds else ():
            try:
                if self._namesakes.rivals(photo := Path(item.image)):
                    self._to.targets(photo, self._namesakes)
            except PhotoError as collision:
                count, example = count + 1, example or f"{item.image}: {collision}"
        if count > 1:
            log.warning("%d photos will be left out, such as %s", count, example)

    def _jobs(self, tell: Callable[[Result], None]) -> Iterator[Job]:
        """The photos that need a model. The others are reported on the way."""
        for item, record in self._ledger.queue():
            if record:
                tell(Result(item.image, record, self._write(record, item.image)))
                continue
            try:
                job = self._job(item)
            except PhotoError as error:
                tell(self._finish(Record(image=item.image, error=str(error))))
                continue
            if job:
                yield job
            else:
                tell(Result(item.image))

    def _job(self, item: Item) -> Job | None:
        try:
            options = item.options(self._order.options)
        except CutlineError as error:  # one row of a table is at fault
            raise PhotoError(str(error)) from error
        job = Job(item.image, options, item.fingerprint(self._settings), has_own_article=bool(item.article))
        photo = Path(item.image)
        if not os.path.isfile(photo):  # noqa: PTH113
            return job  # decoding names the cause
        styles = (options.style, *options.also)
        if self._writer and self._to.kinds and not self._writer.has_room(photo, styles):
            return None
        return prepare(job, self._namesakes.twins(photo), self._to.txt_extension)

    def _finish(self, record: Record) -> Result:
        # The record goes first: whatever stops the run after that, the next one writes it without a model.
        if self._journal:
            self._journal.append(record)
        self._ledger.put(record.image, record)
        return Result(record.image, record, self._write(record, record.image), fresh=True)

    def _write(self, record: Record, image: str) -> Outcome | None:
        if record.error:
            return None
        if not self._writer or not self._to.kinds:
            return None if stamp(image) else Outcome(Path(image), error="no such file")
        photo = Path(image)
        return None if self._writer.has_written(record, photo) else self._writer.write(record, photo)
