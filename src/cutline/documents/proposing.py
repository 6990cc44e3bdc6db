"""Making a proposal for a use of a picture."""

import logging
import os
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from cutline.documents.addresses import is_local
from cutline.documents.document import PictureUse
from cutline.documents.findings import FAULTS
from cutline.documents.matching import thumbnail, with_context
from cutline.errors import PhotoError
from cutline.options import ModelConfig, Options
from cutline.outputs.plain import captions_fingerprint
from cutline.photos.fingerprint import digest
from cutline.record import Caption, Record, Spot

if TYPE_CHECKING:
    from cutline.documents.describer import Describer

OFFERED = "a person wrote this for the picture, in a place where screen readers do not look"


class Proposer:
    def __init__(self, model: ModelConfig, options: Options, *, overwrite: bool) -> None:
        self._model, self._options, self._overwrite = model, options, overwrite
        told = (options.prompt, options.context) if options.prompt or options.context else ()
        self._settings = digest(repr((model.name, model.server, *told)))

    def is_wanted(self, use: PictureUse, found: Record) -> bool:
        """Whether the use gets a proposal. `found` is its record from the survey."""
        return bool(use.rewrite) and (found.finding in FAULTS or self._overwrite)

    def would_repeat(self, use: PictureUse, earlier: Record) -> bool:
        """Whether `earlier` was made by the same model, from the same picture and the same text round it."""
        with suppress(PhotoError):
            if (spot := earlier.spot) and earlier.settings_fingerprint == self._settings:
                return spot.picture_digest == digest(use.picture()) and spot == with_context(spot, use)
        return False

    def propose(self, use: PictureUse, record: Record) -> Record:
        assert record.spot
        spot = with_context(record.spot, use)
        try:
            data = use.picture()
            spot = replace(spot, picture_digest=digest(data), thumbnail=thumbnail(data))
            if use.offered and record.finding in FAULTS:
                made = Record(image=use.address, captions=(Caption(use.offered, style="alt", warnings=(OFFERED,)),))
            else:
                made = self._describer.propose(data, use.address, use.surroundings())
        except PhotoError as error:
            return replace(record, spot=spot, error=str(error))
        made = replace(made, settings_fingerprint=self._settings, captions_fingerprint=captions_fingerprint(made))
        return placed(made, record, spot)

    @cached_property
    def _describer(self) -> "Describer":
        from cutline.documents.describer import Describer

        return Describer(self._model, self._options)


def placed(made: Record, at: Record, spot: Spot) -> Record:
    """The captions of `made`, with the document and finding of `at`."""
    return replace(made, image=at.image, document=at.document, finding=at.finding, alt_before=at.alt_before, spot=spot)


def warn_of_no_proposal(use: PictureUse, record: Record) -> None:
    warn = partial(logging.getLogger(__name__).warning, "%s:%d: %s: %s", record.document, use.line, record.image)
    if record.finding in FAULTS:
        warn("Cutline cannot edit this markup, so write its text yourself")
    elif use.address and is_local(use.address) and not use.part and not os.path.lexists(record.image):
        warn("no such file")
