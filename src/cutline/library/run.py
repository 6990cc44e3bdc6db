"""Captioning many photos: list them, leave out what is done, and store each result before writing it anywhere."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from cutline.errors import CutlineError, PhotoError
from cutline.library.inputs import Item, list_items
from cutline.library.jobs import Job, prepare
from cutline.library.metadata_writer import metadata_writer
from cutline.library.output_config import OutputConfig
from cutline.library.output_files import OutputFiles
from cutline.library.provenance import Provenance
from cutline.library.resume import ListedPhoto, Listing, RecordMatcher
from cutline.options import ModelConfig, Options
from cutline.photos.fingerprint import stamp
from cutline.photos.identity import place_of
from cutline.photos.sidecars import SiblingIndex
from cutline.photos.tags import Branch
from cutline.record import Record
from cutline.store.database import Store
from cutline.store.exports import has_captions, records_of
from cutline.store.locate import PhotoLocator
from cutline.store.records import open_results
from cutline.store.targets import Outcome, Result

Workers = Callable[[Iterator[Job]], Iterator[Record]]

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class BatchConfig:
    """All that a run was asked for."""

    paths: Sequence[str]
    items: Sequence[Item] = ()
    """The photos, if they have been listed from `paths` already."""
    options: Options = field(default_factory=Options)
    model: ModelConfig | None = field(default_factory=ModelConfig)
    """None in a run that only checks captions."""
    outputs: OutputConfig = field(default_factory=OutputConfig)
    recaption: bool = False
    """Whether to make again the records that another writer made, and that nobody has reviewed."""
    keyword_tree: Mapping[str, Branch] = field(default_factory=dict)
    """The ancestors of the vocabulary's keywords, by their casefolded names."""


@contextmanager
def open_batch(config: BatchConfig) -> Iterator["Batch"]:
    """Check the call and list its photos. Any fault in the call is raised here, before a model is loaded."""
    with ExitStack() as stack:
        yield Batch(config, stack)


class Batch:
    def __init__(self, config: BatchConfig, stack: ExitStack) -> None:
        self._config, self._to = config, config.outputs
        if config.options.style == "text" and self._to.writes_tags:
            raise CutlineError("a photo has no tag for a transcript: use --style text with --write txt or -o")
        self._provenance = Provenance(config.model, config.options, recaption=config.recaption)
        self._siblings = SiblingIndex()
        self._files = OutputFiles(self._to)
        writer = metadata_writer(self._to, self._files.main, applying=False)
        self._writer = stack.enter_context(writer) if self._to.kinds or self._files.exports else None
        inputs = [*config.paths, config.options.article]
        stack.enter_context(self._files.claimed(self._writer.store if self._writer else None, inputs))
        self._listing = self._list_photos()
        self.total = len(self._listing)
        if self._writer and self._files.exports and not (self._files.results or self._to.dry_run):
            self._records = records_of(self._files.exports[0], self._writer.store)
        else:
            self._records = stack.enter_context(open_results(self._files.results, dry_run=self._to.dry_run))
        self._unstored: dict[str, Record] = {}
        self._locator = PhotoLocator(self._files.main, self.records)
        self._resume()
        self._provenance.announce(self._records[it.number] for it in self._listing.values() if it.number)
        self._announce_collisions()

    def run(self, workers: Workers, on_result: Callable[[Result], None]) -> None:
        """Call `on_result` once for each photo."""
        for record in workers(self._jobs(on_result)):
            on_result(self._finish(record))
        if self._to.dry_run:
            return
        self._records.save()
        if self._writer:
            self._files.write_exports(self.records, self._writer.store)
        self._files.write_report(self.records())

    def records(self) -> Iterator[Record]:
        """The records of this run's photos, with those that an earlier run made, in this run's order and spelling."""
        for place, listed in self._listing.items():
            if record := self._records[listed.number] if listed.number else self._unstored.get(place):
                yield self._files.with_path(record, listed.item.image)

    def _list_photos(self) -> Listing:
        listing: Listing = {}
        skipped: dict[str, str] = {}
        for item in self._config.items or list_items(self._config.paths, skipped.__setitem__):
            listing.setdefault(str(place_of(item.image)), ListedPhoto(item))
        for path, reason in skipped.items():
            log.warning("passed over %r: %s", path, reason)
        if skipped:
            log.warning("pictures passed over: %d", len(skipped))
        if not listing:
            raise CutlineError(f"found no photos in {', '.join(self._config.paths[:3])}")
        return listing

    def _resume(self) -> None:
        """Give the listed photos the records that an earlier run made of them."""
        if not all(record.error or self._provenance.has_our_settings(record) for _, record in self._records):
            if self._files.results:
                raise CutlineError(
                    f"{self._files.results} holds results made with other settings; "
                    "repeat the command that made it, or name another file"
                )
            for number, _ in self._records:  # an export is written anew, so the run can start afresh
                del self._records[number]
        self._require_whole_exports()
        has_written = self._writer.has_written if self._writer else lambda *_: False
        is_current = self._provenance.is_current
        moves = RecordMatcher(self._records, self._listing, self._files.folder, is_current, has_written).match()
        for place, listed in self._listing.items():
            if listed.is_outdated and self._writer:
                self._writer.mark_outdated(Path(place))
        if moves and not self._to.dry_run:  # so that undo finds the photos, also if this run writes nothing
            with suppress(CutlineError), closing(Store()) as store:
                for photo, new_place in moves:
                    store.move(photo, new_place)

    def _require_whole_exports(self) -> None:
        """A run that starts afresh skips the photos with nothing to fill, and an export would lose their rows."""
        if self._writer is None or self._to.dry_run or any(self._records):
            return
        for path in self._files.exports:
            if has_captions(path, self._writer.store) and any(map(self._is_skipped, self._listing.values())):
                raise CutlineError(
                    f"{path} is from a run with other settings or results, and this one would leave out the photos "
                    "that have their captions already; repeat the command that made it, or name another file"
                )

    def _is_skipped(self, listed: ListedPhoto) -> bool:
        with suppress(PhotoError):
            return not self._has_room(Path(listed.item.image))
        return False

    def _has_room(self, photo: Path) -> bool:
        styles = (self._config.options.style, *self._config.options.also)
        return not (self._writer and self._to.kinds) or self._writer.has_room(photo, styles)

    def _announce_collisions(self) -> None:
        """Warn of sidecar names that collide at the start, not hours into the run."""
        refused = []
        for listed in self._listing.values() if self._to.kinds else ():
            try:
                if self._siblings.collisions(photo := Path(listed.item.image)):
                    self._to.targets(photo, self._siblings)
            except PhotoError as collision:
                refused.append(f"{listed.item.image}: {collision}")
        if len(refused) > 1:
            log.warning("%d photos will be left out, such as %s", len(refused), refused[0])

    def _jobs(self, on_result: Callable[[Result], None]) -> Iterator[Job]:
        """The photos that need a model. The others are reported on the way."""
        for listed in self._listing.values():
            image = listed.item.image
            if listed.number:
                record = self._records[listed.number]
                outcome = Outcome(Path(image), error=listed.problem) if listed.problem else self._write(record, image)
                on_result(Result(image, record, outcome))
                continue
            try:
                job = self._job(listed)
            except PhotoError as error:
                on_result(self._finish(Record(image=image, error=str(error))))
                continue
            if job:
                yield job
            else:
                on_result(Result(image))

    def _job(self, listed: ListedPhoto) -> Job | None:
        item = listed.item
        try:
            options = item.options(self._config.options)
        except CutlineError as error:  # one row of a table is at fault
            raise PhotoError(str(error)) from error
        job = Job(item.image, options, item.fingerprint(self._provenance.settings), has_own_article=bool(item.article))
        photo = Path(item.image)
        if not os.path.isfile(photo):  # noqa: PTH113
            return job  # decoding names the cause
        if not self._has_room(photo):
            return None
        return prepare(job, self._siblings.raw_pairs(photo), self._to.txt_extension, listed.earlier_texts)

    def _finish(self, made: Record) -> Result:
        image, place, tree = made.image, str(place_of(made.image)), self._config.keyword_tree
        record = replace(
            self._files.with_path(made, place if self._records.numbers_of(image) else image),
            concepts=tuple(replace(it, parents=tree.get(it.name.casefold(), it.parents)) for it in made.concepts),
            writer=None if made.error else self._provenance.writer(),
        )
        if (listed := self._listing[place]).has_unwritten_edit:
            self._unstored[place] = record
            note = f"{image}: {self._files.results} holds an edit that is not written yet; the text on disk was checked"
            return Result(image, record, Outcome(Path(image), kept=(note,)), fresh=True)
        # The record goes first: whatever stops the run after that, the next one writes it without a model.
        listed.number = self._records.add(record)
        return Result(image, record, self._write(record, image), fresh=True)

    def _write(self, record: Record, image: str) -> Outcome | None:
        if record.error:
            return None
        if not self._writer or not self._to.kinds:
            return None if stamp(image) else Outcome(Path(image), error="no such file")
        if record.review == "rejected":
            return self._writer.withdraw(record, self._locator)
        photo = Path(image)
        return None if self._writer.has_written(record, photo) else self._writer.write(record, photo)
