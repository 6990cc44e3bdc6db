"""Making files follow a review's decisions."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from cutline.documents.reviewing import write_accepted
from cutline.library.apply import write_found
from cutline.library.destinations import Destinations
from cutline.library.filing import Filer, Outcome
from cutline.library.withdrawal import Withdrawal
from cutline.photos import exiftool
from cutline.web.changes import ACCEPTED
from cutline.web.reviewed_run import ReviewedRun

MAX_NOTES = 20
TARGET_NAMES = {"txt": "text files", "xmp": "XMP sidecars", "embed": "the photos"}


@dataclass(frozen=True)
class Published:
    """What came of one record."""

    outcome: Outcome
    withdrawn: bool = False
    """Whether its text was to be taken out of the files, not put in."""
    into_document: bool = False
    """Whether it was put into a document, whose outcome lists no changes."""


@dataclass(frozen=True)
class Publisher:
    """What the review's Write button does."""

    targets: str
    """Ends the button's label, "Write accepted to"."""
    publish: Callable[[ReviewedRun], Iterable[Published]]


def to_photos(destinations: Destinations) -> Publisher | None:
    if {"xmp", "embed"} & set(destinations.kinds):
        exiftool.require()  # now, not after an hour's reviewing
    targets = " and ".join(TARGET_NAMES[kind] for kind in destinations.kinds)
    return Publisher(targets, partial(_write_to_photos, destinations)) if targets else None


def _write_to_photos(destinations: Destinations, run: ReviewedRun) -> Iterator[Published]:
    photos = run.whereabouts()
    with Filer(destinations, run.path) as filer:
        withdrawal = Withdrawal(filer, photos, run.path, dry_run=destinations.dry_run)
        for record in run.records():
            if record.review in ACCEPTED:
                yield Published(write_found(filer, photos, record))
            elif outcome := withdrawal.take_back(record):
                yield Published(outcome, withdrawn=True)


def _write_to_documents(run: ReviewedRun) -> Iterator[Published]:
    for result in write_accepted(run.records(), run.path):
        if result.outcome:
            yield Published(result.outcome, into_document=result.fresh)


TO_DOCUMENTS = Publisher("the documents", _write_to_documents)


def account(published: list[Published]) -> list[str]:
    """A summary, and a line for each failure and each text that was kept."""
    failures = [f"{it.outcome.photo}: {it.outcome.error}" for it in published if it.outcome.error]
    done = [it for it in published if (it.outcome.changes or it.into_document) and not it.outcome.error]
    withdrawn = sum(it.withdrawn for it in done)
    tally = [
        f"{len(done) - withdrawn:,} written",
        *[f"{withdrawn:,} taken back"] * bool(withdrawn),
        f"{len(published) - len(done) - len(failures):,} left as they were",
        f"{len(failures):,} failed.",
    ]
    notes = failures + [line for it in published for line in it.outcome.kept]
    more = [f"… and {len(notes) - MAX_NOTES:,} more."] * (len(notes) > MAX_NOTES)
    return [", ".join(tally), *notes[:MAX_NOTES], *more]
