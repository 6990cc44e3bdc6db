"""Where the photos of a data set are."""

import os
from collections.abc import Sequence
from pathlib import Path

from cutline.datasets.dataset import Entry
from cutline.datasets.matching import match_images
from cutline.errors import CutlineError
from cutline.photos.find import find_photos


class PhotoPaths:
    """Photos are matched with those in `folder` or, without one, looked for as named, beside the `sources`."""

    def __init__(self, folder: Path | None, sources: Sequence[Path]) -> None:
        if folder is not None and not folder.is_dir():
            raise CutlineError(f"the photos' folder {folder} does not exist")
        self.folder = folder
        self._homes = [*filter(Path.is_dir, sources), Path(), *(path.parent for path in sources)]

    def of(self, entries: Sequence[Entry]) -> list[Path | None]:
        if self.folder is None:
            return [next(filter(os.path.isfile, (home / it.image for home in self._homes)), None) for it in entries]
        photos = [Entry(path) for path in find_photos([self.folder])]
        matched = {entry.image: Path(photo.image) for entry, photo in match_images(entries, photos).pairs}
        return [matched.get(entry.image) for entry in entries]
