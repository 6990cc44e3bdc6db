"""Captioning many photos: list them, leave out what is done, and store each result before writing it anywhere."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from cutline.errors import CutlineError, PhotoError
from cutline.library.destinations import Destinations
from cutline.library.filing import Filer, Outcome
from cutline.library.history import History
from cutline.library.inputs import Item, list_items
from cutline.library.jobs import Job, prepare
from cutline.library.journal import Journal
from cutline.library.ledger import Ledger, Listed
from cutline.library.outfiles import OutFiles
from cutline.library.provenance import Provenance
from cutline.library.resuming import Resumption
from cutline.options import Options
from cutline.outputs.results import read_results
from cutline.photos.fingerprint import stamp
from cutline.photos.identity import Sighting, place_of
from cutline.photos.keyword_trees import Branch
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
    model: Mapping[str, str | None] = field(default_factory=dict)
    """What names the model, to tell this run's results from another's."""
    outputs: Sequence[Path] = ()
    report: Path | None = None
    destinations: Destinations = field(default_factory=Destinations)
    recaption: bool = False
    """Whether to make again the records that another writer made, and that nobody has reviewed."""
    keyword_tree: Mapping[str, Branch] = field(default_factory=dict)
    """The ancestors of the vocabulary's keywords, by their casefolded names."""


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
        self._provenance = Provenance(order.model, order.options, recaption=order.recaption)
        self._settings = self._provenance.settings
        self._namesakes = Namesakes()
        self._ledger = stack.enter_context(closing(Ledger()))
        self._files = OutFiles(order.outputs, order.report, self._to, self._settings)
        writes = self._to.kinds or self._files.exports
        results = self._files.results or next(iter(order.outputs), None)
        self._filer = stack.enter_context(Filer(self._to, results, applying=False)) if writes else None
        inputs = [*order.paths, order.options.article or ""]
        self._files.claim(stack, self._filer.history if self._filer else None, inputs)
        self.total = self._list_photos()
        self._journal = self._resume()
        if self._journal:
            stack.callback(self._journal.close)
        self._provenance.announce(listed.record for listed in self._ledger.queue() if listed.record)
        self._announce_collisions()

    def run(self, workers: Workers, tell: Callable[[Result], None]) -> None:
        """Call `tell` once for each photo."""
        for record in workers(self._jobs(tell)):
            tell(self._finish(record))
        if self._to.dry_run:
            return
        if self._journal:
            self._journal.open()
        if self._filer:
            self._files.write(self.records, self._filer.history, self._journal.path if self._journal else None)
        self._files.write_report(self.records())

    def records(self) -> Iterator[Record]:
        """The records of this run's photos, with those that an earlier run made, in this run's order and spelling."""
        return (self._files.addressed(it.record, it.item.image) for it in self._ledger.queue() if it.record)

    def _list_photos(self) -> int:
        passed_over: dict[str, str] = {}
        items = self._order.items or list_items(self._order.paths, passed_over.__setitem__)
        total = sum(map(self._ledger.enqueue, items))
        for path, reason in passed_over.items():
            log.warning("passed over %r: %s", path, reason)
        if passed_over:
            log.warning("pictures passed over: %d", len(passed_over))
        if not total:
            raise CutlineError(f"found no photos in {', '.join(self._order.paths[:3])}")
        return total

    def _resume(self) -> Journal | None:
        """Put an earlier run's records in the ledger."""
        path, filer = self._files.results, self._filer
        if path is None and filer and self._files.exports and not self._to.dry_run:
            path = self._files.private_journal(filer.history)
        sound = (record for record in _stored(path) if record.error is None)
        settings = {
            ((it.settings_fingerprint or "").partition("+")[0], self._provenance.settings_of(it)) for it in sound
        }
        is_other_run = any(then != now for then, now in settings)
        if filer and self._to.kinds and not self._to.overwrite:
            self._files.require_same_run(filer.history, {self._settings, *(now for _, now in settings)})
        if path is None:
            return None
        if is_other_run and path == self._files.results:
            raise CutlineError(
                f"{path} holds results made with other settings; repeat the command that made it, or name another file"
            )
        has_written = filer.has_written if filer else lambda *_: False
        resumption = Resumption(self._ledger, self._files.folder, self._provenance.is_current, has_written)
        resumption.load(() if is_other_run else _stored(path))  # an export is written whole, so nothing gets mixed
        for listed in self._ledger.queue() if resumption.altered else ():
            if filer and listed.earlier:
                filer.supersede(listed.place)
        if self._to.dry_run:
            return None
        _tell_history(resumption.moves)
        return Journal(path, self._ledger.all_records, outdated=resumption.altered or is_other_run)

    def _announce_collisions(self) -> None:
        """Say it now, while the user is still at the keyboard."""
        count, example = 0, ""
        for listed in self._ledger.queue() if self._to.kinds else ():
            try:
                if self._namesakes.rivals(photo := Path(listed.item.image)):
                    self._to.targets(photo, self._namesakes)
            except PhotoError as collision:
                count, example = count + 1, example or f"{listed.item.image}: {collision}"
        if count > 1:
            log.warning("%d photos will be left out, such as %s", count, example)

    def _jobs(self, tell: Callable[[Result], None]) -> Iterator[Job]:
        """The photos that need a model. The others are reported on the way."""
        for listed in self._ledger.queue():
            image, record = listed.item.image, listed.record
            if record:
                outcome = Outcome(Path(image), error=listed.problem) if listed.problem else self._write(record, image)
                tell(Result(image, record, outcome))
                continue
            try:
                job = self._job(listed)
            except PhotoError as error:
                tell(self._finish(Record(image=image, error=str(error))))
                continue
            if job:
                yield job
            else:
                tell(Result(image))

    def _job(self, listed: Listed) -> Job | None:
        item = listed.item
        try:
            options = item.options(self._order.options)
        except CutlineError as error:  # one row of a table is at fault
            raise PhotoError(str(error)) from error
        job = Job(item.image, options, item.fingerprint(self._settings), has_own_article=bool(item.article))
        photo = Path(item.image)
        if not os.path.isfile(photo):  # noqa: PTH113
            return job  # decoding names the cause
        styles = (options.style, *options.also)
        if self._filer and self._to.kinds and not self._filer.has_room(photo, styles):
            return None
        return prepare(job, self._namesakes.twins(photo), self._to.txt_extension, listed.earlier)

    def _finish(self, made: Record) -> Result:
        image, place, tree = made.image, place_of(made.image), self._order.keyword_tree
        record = replace(
            self._files.addressed(made, str(place) if self._ledger.numbers_named(image) else image),
            concepts=tuple(replace(it, parents=tree.get(it.name.casefold(), it.parents)) for it in made.concepts),
            writer=None if made.error else self._provenance.writer(),
        )
        # The record goes first: whatever stops the run after that, the next one writes it without a model.
        if self._journal:
            self._journal.append(record)
        self._ledger.link(place, self._ledger.add(record))
        return Result(image, record, self._write(record, image), fresh=True)

    def _write(self, record: Record, image: str) -> Outcome | None:
        if record.error:
            return None
        if not self._filer or not self._to.kinds:
            return None if stamp(image) else Outcome(Path(image), error="no such file")
        photo = Path(image)
        return None if self._filer.has_written(record, photo) else self._filer.write(record, photo)


def _stored(path: Path | None) -> Iterator[Record]:
    return read_results(path) if path and path.exists() else iter(())


def _tell_history(moves: Sequence[tuple[Sighting, Path]]) -> None:
    """So that undo finds the photos, also if this run writes nothing."""
    if moves:
        with suppress(CutlineError), closing(History()) as history:
            for photo, place in moves:
                history.follow(photo, place)
