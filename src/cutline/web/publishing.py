"""Writing a review's decisions to the files, and counting those that are not written yet."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, cast, get_args

from cutline.documents.reviewing import is_unwritten, write_decisions
from cutline.errors import CutlineError, PhotoError
from cutline.library.captions_file import write_mended
from cutline.library.metadata_writer import MetadataWriter, metadata_writer
from cutline.library.output_config import OutputConfig
from cutline.options import App
from cutline.outputs.report.preview import CHANGED
from cutline.photos import exiftool
from cutline.record import ACCEPTED, Record
from cutline.store.locate import PhotoLocator, folder_of
from cutline.store.targets import Outcome, TargetKind
from cutline.web.file_texts import FileText, keywords_beside, text_in_document, texts_beside
from cutline.web.reviewed_run import OPEN, ReviewedRun

MAX_NOTES = 20
MAX_READ_TO_COUNT = 200
"""Beyond this, a decision that was never written counts as unwritten, though its file may have the text already."""
SAMPLE = 3
KINDS = {"xmp": "XMP sidecars", "txt": "text files", "embed": "the photos"}
MANAGERS = {"lightroom": "Lightroom", "digikam": "digiKam", "immich": "Immich", "photoprism": "PhotoPrism"}
RESULTS = {
    "written": "{} written",
    "keywords": "only the keywords of {} written",
    "withdrawn": "{} taken back",
    "unchanged": "{} already there",
    "kept": "{} held back by other text",
    "failed": "{} failed",
}
ASKED, ORIGIN, DOCUMENTS, CHECKED = "asked", "origin", "documents", "checked"


class Choice(NamedTuple):
    """What the page has chosen to write, and where."""

    place: str
    keywords: bool


class Publisher:
    """`flags` are the command's. The page may choose any of `places` for them."""

    def __init__(self, run: ReviewedRun, flags: OutputConfig) -> None:
        if run.is_of_documents and flags.kinds:
            raise CutlineError(f"{run.path} is written to its documents, so it takes neither --write nor --for")
        if flags.writes_tags:
            exiftool.require()  # now, not after an hour's reviewing
        self._run, self.flags = run, flags
        self._counting = threading.Lock()
        self._checked: dict[Choice, dict[int, tuple[str, bool]]] = defaultdict(dict)
        """For each choice on the page, each record's version and whether its files lacked it."""

    @cached_property
    def places(self) -> dict[str, str]:
        """Each with the words that end "Write accepted to". The first is the default."""
        if self._run.is_of_documents:
            return {DOCUMENTS: "the documents"}
        asked = " and ".join(KINDS[kind] for kind in self.flags.kinds)
        if self.flags.app and not self.flags.write:
            asked = MANAGERS.get(self.flags.app, self.flags.app)
        others = KINDS | {app: MANAGERS.get(app, app) for app in get_args(App)}
        offered = {ASKED: asked, CHECKED: Path(self._run.checked_file or "").name}
        offered[ORIGIN] = "where they came from" if self._usual_origin else ""
        offered |= {place: label for place, label in others.items() if place == "txt" or exiftool.available()}
        return {place: label for place, label in offered.items() if label and (place == ASKED or label != asked)}

    def texts_of(self, record: Record) -> list[FileText]:
        if record.spot:
            return text_in_document(record, self._run.path)
        with suppress(PhotoError):
            return texts_beside(self._run.photos.find(record, surely=False), record, self.flags.txt_extension)
        return []

    def own_keywords(self, record: Record) -> list[str]:
        with suppress(PhotoError):
            return [] if record.spot else keywords_beside(self._run.photos.find(record, surely=False), record)
        return []

    def write(self, place: str | None, *, keywords: bool | None) -> list[Outcome]:
        choice = self._choice(place, keywords)
        with self._counting:
            self._checked.clear()
            self._checked[choice] = dict.fromkeys(self._run.decided(), ("", True))  # one may be undone later
            if self._run.is_of_documents:
                return list(write_decisions(self._run.records(), self._run.path))
            if choice.place == CHECKED:
                return list(self._to_checked_file(range(len(self._run)), dry_run=False).values())
            outcomes, photos = [], PhotoLocator(self._run.path, self._run.records)  # some may have moved again
            for to, numbers in self._by_destination(choice, range(len(self._run))).items():
                with metadata_writer(to, self._run.path) as writer:
                    for number in numbers:
                        stored = self._run.stored(number)
                        if outcome := _write_decision(stored.record, writer, photos):
                            outcomes.append(outcome)
                            self._checked[choice][number] = stored.version, bool(outcome.error or outcome.kept)
            return outcomes

    def count_unwritten(self, place: str | None, *, keywords: bool | None) -> int:
        """How many records have files that do not follow their decision."""
        choice = self._choice(place, keywords)
        with self._counting:
            checked = self._checked[choice]
            versions = {number: self._run.stored(number).version for number in {*self._run.decided(), *checked}}
            stale = sorted(number for number in versions if checked.get(number, ("",))[0] != versions[number])
            for number, is_behind in self._check(choice, stale):
                checked[number] = versions[number], is_behind
            return sum(is_behind for _, is_behind in checked.values())

    def _check(self, choice: Choice, numbers: list[int]) -> Iterator[tuple[int, bool]]:
        if self._run.is_of_documents:
            yield from ((number, is_unwritten(self._run.record(number), self._run.path)) for number in numbers)
        elif choice.place == CHECKED:
            due = self._to_checked_file(numbers, dry_run=True) if numbers else {}
            yield from ((it, _is_due(due.get(self._run.stored(it).image))) for it in numbers)
        else:
            for to, group in self._by_destination(choice, numbers).items():
                with metadata_writer(replace(to, dry_run=True), self._run.path) as writer:
                    yield from ((it, self._is_behind(self._run.record(it), writer, len(numbers))) for it in group)

    def _to_checked_file(self, numbers: Iterable[int], *, dry_run: bool) -> dict[str, Outcome]:
        run, records = self._run, list(map(self._run.record, numbers))
        changed = {it.image for it in records if it.review in ACCEPTED and run.has_changed(it)}
        file, current = folder_of(run.path) / str(run.checked_file), [it for it in records if it.image not in changed]
        outcomes = write_mended(file, run.images, current, run.path, dry_run=dry_run)
        return outcomes | {photo: Outcome(Path(photo), error=CHANGED.problem) for photo in changed}

    def _is_behind(self, record: Record, writer: MetadataWriter, among: int) -> bool:
        photos = self._run.photos
        if record.review in ACCEPTED:
            with suppress(PhotoError):
                if writer.has_written(record, photos.find(record, surely=False)):
                    return False
            if among > MAX_READ_TO_COUNT:
                return True
        return _is_due(_write_decision(record, writer, photos))

    def _choice(self, place: str | None, keywords: bool | None) -> Choice:
        if place not in (None, *self.places):
            raise CutlineError(f"cannot write to {place!r}; reload the page")
        return Choice(place or next(iter(self.places)), self.flags.keywords if keywords is None else keywords)

    def _by_destination(self, choice: Choice, numbers: Iterable[int]) -> dict[OutputConfig, list[int]]:
        flags = replace(self.flags, keywords=choice.keywords)
        groups: dict[str, list[int]] = defaultdict(list)
        for number in numbers:
            groups[self._origin_of(number) if choice.place == ORIGIN else choice.place].append(number)
        return {_sent_to(place, flags): group for place, group in groups.items()}

    def _origin_of(self, number: int) -> str:
        """The kind of file that holds a text for the photo, in the order in which `cutline check` reads them."""
        texts = [] if self._run.stored(number).status in OPEN else self.texts_of(self._run.record(number))
        return texts[0].kind if texts else str(self._usual_origin)

    @cached_property
    def _usual_origin(self) -> str | None:
        """Where the run's captions are already, if they were read from files or written to them."""
        for record in islice((it for it in self._run.records() if it.captions), SAMPLE):
            for found in self.texts_of(record):
                if found.is_ours or any(found.says(it.text) for it in record.original_captions + record.captions):
                    return found.kind
        return None


def _sent_to(place: str, flags: OutputConfig) -> OutputConfig:
    if place in KINDS:
        return replace(flags, write=(cast(TargetKind, place),))
    return flags if place == ASKED else replace(flags, write=(), app=cast(App, place))


def _write_decision(record: Record, writer: MetadataWriter, photos: PhotoLocator) -> Outcome | None:
    return (writer.write_located if record.review in ACCEPTED else writer.withdraw)(record, photos)


def _is_due(outcome: Outcome | None) -> bool:
    return bool(outcome and (outcome.changes or (not outcome.is_withdrawal and (outcome.kept or outcome.error))))


def summary(outcomes: list[Outcome]) -> list[str]:
    """What was done, and a line for each failure and each text that was kept."""
    counts = Counter(map(_result_of, outcomes))
    tally = ", ".join(phrase.format(f"{counts[result]:,}") for result, phrase in RESULTS.items() if counts[result])
    notes = [f"{it.file}: {it.error}" for it in outcomes if it.error] + [line for it in outcomes for line in it.kept]
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"… and {len(notes) - MAX_NOTES:,} more."]
    return [f"{tally[0].upper()}{tally[1:]}.", *notes]


def _result_of(outcome: Outcome) -> str:
    if outcome.error:
        return "failed"
    if not outcome.changes:
        return "kept" if outcome.kept else "unchanged"
    if outcome.is_withdrawal:
        return "withdrawn"
    return "keywords" if all(it.field in ("keywords", "own tags") for it in outcome.changes) else "written"
