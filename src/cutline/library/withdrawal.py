"""Taking out of a photo's files what a review no longer accepts."""

from pathlib import Path

from cutline.errors import PhotoError
from cutline.library.filing import Filer, Outcome
from cutline.library.reverting import Reversal
from cutline.library.undo import runs_of
from cutline.library.whereabouts import Whereabouts, sighting
from cutline.outputs.plain import is_reviewed
from cutline.photos.fingerprint import Fingerprint
from cutline.photos.identity import Sighting, place_of
from cutline.record import Record


class Withdrawal:
    """Only what came from `results` is taken back, and as `cutline undo` would."""

    def __init__(self, filer: Filer, photos: Whereabouts, results: Path, *, dry_run: bool) -> None:
        self._filer, self._photos, self._dry_run = filer, photos, dry_run
        self._folder = place_of(results).parent
        self._runs = runs_of(filer.history, results)
        self._pictures = {photo.picture for run in self._runs for photo in filer.history.photos(run)}

    def take_back(self, record: Record) -> Outcome | None:
        """All that was written for a rejected photo. For one whose decision was undone, what that decision wrote."""
        is_rejected = record.review == "rejected"
        if (is_reviewed(record) and not is_rejected) or (photo := self._sighting(record)) is None:
            return None
        history = self._filer.history
        unwanted = {past.run for past in history.changes(photo) if is_rejected or past.author == "person"}
        runs = unwanted & self._runs
        return Reversal(history, photo, runs).carry_out(dry_run=self._dry_run) if runs else None

    def _sighting(self, record: Record) -> Sighting | None:
        then = Fingerprint.parse(record.file_fingerprint)
        if not self._pictures or (then and self._pictures.isdisjoint((then.picture, ""))):
            return None
        try:
            return self._filer.recognise(self._photos.find(record, surely=False), then)
        except PhotoError:  # its sidecar may still be where the photo was
            return sighting(record, self._folder)
