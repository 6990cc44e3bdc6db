"""One photo's work, as a value that can be sent to a thread or to another machine."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Protocol, get_args

from cutline.errors import CutlineError, PhotoError, describe
from cutline.language.template import PLACE_FIELDS
from cutline.library import fields
from cutline.news.article import ArticleError
from cutline.options import Options
from cutline.outputs.plain import captions_fingerprint
from cutline.photos import exiftool
from cutline.photos.fingerprint import Fingerprint, digest
from cutline.photos.metadata import keywords_in, read_all_tags, summarise
from cutline.photos.sidecars import existing_sidecars
from cutline.pipeline.facts import as_place
from cutline.record import Record, Style
from cutline.store.authorship import without_our_keywords
from cutline.store.targets import Target

MAX_TAGGED_PEOPLE = MAX_TAGGED_KEYWORDS = 20


class SupportsCaption(Protocol):
    """What a batch needs of `Captioner`."""

    @property
    def concurrency(self) -> int: ...

    def run(self, photo: str, options: Options, /) -> Record: ...


@dataclass(frozen=True)
class Job:
    image: str
    options: Options
    settings_fingerprint: str
    has_own_article: bool = False
    texts: tuple[str, ...] | None = None
    """The captions that the photo has now, if they could be read."""


def prepare(job: Job, raw_pairs: list[Path], txt_extension: str, earlier_texts: frozenset[str] | None = None) -> Job:
    """Add what the photo's files say: tagged people, places and keywords, and the captions that are there."""
    photo = Path(job.image)
    sources = [tags for file in (photo, *raw_pairs) for tags in read_all_tags(file)]
    texts = [text for tags, style in product(sources, get_args(Style)) for text in fields.texts_in(tags, style)]
    for extension in {".txt", ".caption", txt_extension}:
        for sidecar in existing_sidecars(photo, extension):
            with suppress(PhotoError):
                texts += fields.texts_in(Target(sidecar, "txt").read(), "text")
    if earlier_texts is not None:  # what was written after the photo's first record still counts as later text
        texts = [text for text in texts if digest(text) in earlier_texts]
    sources = without_our_keywords(photo, sources)
    metadata = summarise(sources)
    # The writer is not told the people or the place if the template adds them.
    people = () if job.options.template_uses("people") else metadata.people[:MAX_TAGGED_PEOPLE]
    place = None if job.options.template_uses(*PLACE_FIELDS) else metadata.place
    tagged = ", ".join(filter(None, (*people, place and as_place(place))))
    options = replace(job.options, tagged=tagged) if tagged and job.options.tagged is None else job.options
    keywords = options.tagged_keywords or keywords_in(sources)[:MAX_TAGGED_KEYWORDS]
    options = replace(options, tagged_keywords=keywords)
    return replace(job, options=options, texts=tuple(texts) if exiftool.available() else None)


def perform(captioner: SupportsCaption, job: Job) -> Record:
    """Caption one photo. Only a fault in the set-up is raised: any other fails this photo alone."""
    try:
        # First, so that a photo which changes while the model looks at it is done again.
        fingerprint = Fingerprint.take(Path(job.image), job.texts)
        record = captioner.run(job.image, job.options)
    except Exception as error:
        if isinstance(error, PhotoError) or (isinstance(error, ArticleError) and job.has_own_article):
            return Record(image=job.image, error=describe(error))
        if isinstance(error, CutlineError) or os.environ.get("CUTLINE_DEBUG"):
            raise
        return Record(image=job.image, error=f"unexpected {type(error).__name__}: {describe(error)}")
    return replace(
        record,
        image=job.image,
        settings_fingerprint=job.settings_fingerprint,
        file_fingerprint=str(fingerprint),
        captions_fingerprint=captions_fingerprint(record),
    )


def crashed(job: Job) -> Record:
    """The record of a photo that no worker survives."""
    return Record(image=job.image, error="it crashed each worker that took it, perhaps by using up the memory")
