"""Writing records into their photos and sidecars."""

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from cutline.errors import CutlineError, PhotoError, PictureChangedError
from cutline.library import fields
from cutline.library.output_config import OutputConfig
from cutline.outputs.plain import NOTHING_LEFT, keyword_branches, one_line, publishable
from cutline.photos import exiftool
from cutline.photos.fingerprint import Fingerprint, stamp
from cutline.photos.identity import FileIdentity, match_moved, picture_at, place_of
from cutline.photos.retag import require_unsigned
from cutline.photos.sidecars import SiblingIndex, existing_sidecars
from cutline.photos.tags import Tags
from cutline.record import Record, Style
from cutline.store.authorship import Authorship
from cutline.store.database import Store
from cutline.store.locate import PhotoLocator, identity_of
from cutline.store.precedence import author_of
from cutline.store.targets import Change, Outcome, Target
from cutline.store.writer import RunWriter

Contents = Mapping[Target, Tags]


@contextmanager
def metadata_writer(
    to: OutputConfig, results: Path | None = None, *, applying: bool = True
) -> Iterator["MetadataWriter"]:
    """Where no history can be kept, it still fills empty fields."""
    if to.writes_tags:
        exiftool.require()
    try:
        store = Store()
    except CutlineError as error:
        if to.overwrite:
            raise
        logging.getLogger(__name__).warning("%s. This run cannot be undone.", error)
        store = Store(temporary=True)
    with closing(store), MetadataWriter(store, to, results, applying=applying and bool(to.kinds)).running() as writer:
        yield writer


class MetadataWriter(RunWriter):
    def __init__(self, store: Store, to: OutputConfig, results: Path | None, *, applying: bool) -> None:
        super().__init__(store, results, overwrite=to.overwrite, dry_run=to.dry_run, applying=applying)
        self._to, self._siblings = to, SiblingIndex()
        self._outdated_in_dry_run: set[Path] = set()

    def has_room(self, photo: Path, styles: Sequence[Style]) -> bool:
        """Whether captions in these styles would be written anywhere. Raises PhotoError if the files are unusable."""
        targets = self._to.targets(photo, self._siblings)
        contents = _read(photo, targets)
        if self._to.overwrite or self._is_outdated(place_of(photo)):
            return True
        past = cache(lambda: Authorship.read(self.store, self._recognise(photo, None)))
        tagged = [] if self._to.wording.tags else [style for style in styles if style != "text"]

        def is_open(target: Target) -> bool:
            if target.kind == "txt":
                return not fields.texts_in(contents[target], "text")
            if any(not _texts_in_the_way(target, style, contents, past) for style in tagged):
                return True
            return self._to.keywords and not past().own_writes(target.kind, "keywords")

        return any(map(is_open, targets))

    def has_written(self, record: Record, photo: Path) -> bool:
        """Whether the photo's files follow this record, and none has changed since. This opens none of them."""
        with suppress(PhotoError):
            applied, _ = self.store.decision(place_of(photo))
            return applied is not None and applied == self._decision(record, photo)
        return False

    def mark_outdated(self, place: Path) -> None:
        """Let the photo's next record replace what the model wrote for it."""
        if self._dry_run:
            self._outdated_in_dry_run.add(place)
        else:
            self.store.set_decision(place, None, outdated=True)

    def write(self, record: Record, photo: Path) -> Outcome:
        """Write all that may be written. A file that fails does not stop the photo's others."""
        if not publishable(record):
            return Outcome(photo)
        try:
            with self._lock():
                return self._write(record, photo)
        except PhotoError as error:
            return Outcome(photo, error=str(error))

    def write_located(self, record: Record, photos: PhotoLocator) -> Outcome:
        try:
            return self.write(record, photos.find(record))
        except PhotoError as error:
            return Outcome(Path(record.image), error=str(error))

    def withdraw(self, record: Record, photos: PhotoLocator) -> Outcome | None:
        """Take back what was written for a record that has since been rejected, or whose decision was undone."""
        if not self.own_runs:
            return None
        with self._lock():
            file: FileIdentity | None
            try:
                file = self._recognise(photos.find(record, surely=False), Fingerprint.parse(record.file_fingerprint))
            except PhotoError:  # its sidecar may still be where the photo was
                file = identity_of(record, photos.folder)
            return self._withdraw(file, self._precedence(record, Authorship()).is_retracted) if file else None

    def _write(self, record: Record, photo: Path) -> Outcome:
        then = Fingerprint.parse(record.file_fingerprint)
        if not os.path.isfile(photo):  # noqa: PTH113  (it does not raise for a folder that cannot be entered)
            raise PhotoError("no such file")
        if then and not then.matches(photo):
            raise PictureChangedError
        file = self._recognise(photo, then)
        self._withdraw_moved_keywords(record, file)
        stamps = {target: stamp(target.path) for target in self._to.targets(photo, self._siblings)}
        contents = _read(photo, list(stamps))
        past = cache(lambda: Authorship.read(self.store, file))
        changes, kept, errors = [], [], []
        if self._to.wording.leaves_nothing(record):
            field: Style = record.captions[0].style if record.captions[0].style != "text" else "caption"
            if all(fields.texts_in(contents[it], "text" if it.kind == "txt" else field) for it in stamps):
                kept.append(f"{photo}: kept the caption that it has, since {NOTHING_LEFT}")
            else:
                errors.append(NOTHING_LEFT)
        for target, read_at in stamps.items():
            try:
                planned, reasons = self._plan(record, photo, target, contents, past)
                kept += reasons
                if planned:
                    if target.kind == "embed":
                        require_unsigned(target.path)
                    self._commit(file, planned, read_at, keep_time=self._to.keeps_time)
                    changes += planned
            except PhotoError as error:
                errors.append(str(error))
        if not errors and not self._dry_run:
            self.store.set_decision(file.place, self._decision(record, photo))
        return Outcome(photo, tuple(changes), tuple(kept), "; ".join(errors) or None)

    def _withdraw_moved_keywords(self, record: Record, file: FileIdentity) -> None:
        """Our earlier writes must go before a keyword can get other parents, or one that we removed can come back."""
        applied = json.loads((self._to.keywords and self.store.decision(file.place)[0]) or "{}")
        before = {tuple(levels) for levels in applied.get("keywords") or ()}
        moved = {levels[-1] for levels in before} & {levels[-1] for levels in set(keyword_branches(record)) - before}
        if moved or set(applied.get("dropped", ())) - set(record.dropped_keywords):
            self._withdraw(file, lambda write: write.change.field == "keywords" and write.run in self.own_runs)

    def _plan(
        self, record: Record, photo: Path, target: Target, contents: Contents, past: Callable[[], Authorship]
    ) -> tuple[list[Change], list[str]]:
        """The changes to one target, and a line for each field whose text stays."""
        tags, embedded, kept = contents[target], contents.get(Target(photo, "embed"), {}), []
        wanted: dict[str, Tags] = {}
        for field, text in self._texts(record, target):
            if [one_line(held) for held in fields.texts_in(tags, field)[:1]] == [text]:
                continue
            for present in sorted(set(_texts_in_the_way(target, field, contents, past)) - {text}):
                rule = self._precedence(record, past(), outdated=self._is_outdated(place_of(photo)))
                if reason := rule.reason_to_keep(present, text, target.kind, field):
                    kept.append(f"{target.path}: kept the {field} {reason}")
                    break
            else:
                wanted[field] = fields.text_tags(tags, field, text, embedded)
        if self._to.keywords and target.kind != "txt":
            wanted["keywords"] = fields.keyword_tags(
                tags, target.kind, keyword_branches(record), embedded, record.dropped_keywords
            )
        if self._to.app == "darktable" and target.kind == "xmp" and not tags and any(wanted.values()):
            wanted["own tags"] = fields.copied_tags(embedded, {tag for after in wanted.values() for tag in after})
        changes = (
            Change(target, field, {tag: tags.get(tag, ()) for tag in after}, after, author_of(record))
            for field, after in wanted.items()
        )
        return [change for change in changes if change.before != change.after], kept

    def _texts(self, record: Record, target: Target) -> list[tuple[Style, str]]:
        wording = self._to.wording
        if target.kind != "txt":
            return [] if wording.tags else list(wording.by_style(record).items())
        if line := wording.training_line(record):
            return [("text", line)]
        if wording.is_meant_empty(record) or wording.leaves_nothing(record):
            return []
        missing = "keywords" if wording.tags else "caption"
        raise PhotoError(f"cannot write {target.path}: the record has no {missing}")

    def _decision(self, record: Record, photo: Path) -> str:
        """All that `write` depends on. While this stays the same, writing again would change nothing."""
        targets = self._to.targets(photo, self._siblings)
        return json.dumps(
            {
                "record": [record.review, author_of(record), record.file_fingerprint],
                "texts": [[it.path.name, stamp(it.path), self._texts(record, it)] for it in targets],
                "keywords": keyword_branches(record) if self._to.keywords else None,
                "flags": [self._to.overwrite, self._to.app],
                "photo": stamp(photo),
            }
            | ({"dropped": record.dropped_keywords} if self._to.keywords and record.dropped_keywords else {})
        )

    def _is_outdated(self, place: Path) -> bool:
        return place in self._outdated_in_dry_run or self.store.decision(place)[1]

    def _recognise(self, photo: Path, then: Fingerprint | None) -> FileIdentity:
        """The photo as the store knows it. One that has moved here brings its writes along."""
        file = FileIdentity(place_of(photo), stamp(photo), then.picture if then else picture_at(photo))
        here = {known.picture for known in self.store.files_at(file.place)}
        if here & {file.picture, ""}:
            self.store.move(file, file.place)
        else:
            copies = self.store.files_showing(file.picture)
            lost = [copy for copy in copies if not copy.seems_at(copy.place) and not copy.is_at(copy.place)]
            for moved in match_moved(lost, [file.place], named=True):
                self.store.move(moved, file.place)
        return file


def _read(photo: Path, targets: list[Target]) -> Contents:
    """The targets' tags and, as far as they can be read, those of the photo's other places for XMP."""
    contents = {target: target.read() for target in targets}
    if any(target.kind != "txt" for target in targets):
        for other in (Target(photo, "embed"), *(Target(path, "xmp") for path in existing_sidecars(photo))):
            if other not in contents:
                with suppress(PhotoError):
                    contents[other] = other.read()
    return contents


def _texts_in_the_way(
    target: Target, field: Style, contents: Contents, past: Callable[[], Authorship]
) -> Sequence[str]:
    """The target's own texts, or else a person's in the photo or another sidecar, which a new one would hide."""
    if (own := fields.texts_in(contents[target], field)) or target.kind == "txt":
        return own
    texts = ((it.kind, text) for it in contents if it.kind != "txt" for text in fields.texts_in(contents[it], field))
    writes = {text: past().write_of(text, kind, field) for kind, text in texts}
    return [text for text, write in writes.items() if write is None or write.change.author == "person"]
