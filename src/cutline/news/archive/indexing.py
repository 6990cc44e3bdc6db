"""Adding a corpus to the index. Whatever is there already is skipped, so a run that was killed simply goes on."""

import hashlib
import io
import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cutline.encoders.siglip import Siglip
from cutline.errors import CutlineError, PhotoError, describe
from cutline.files import file_digest
from cutline.news.archive.corpus import ArticleLoader, CorpusArticle, CorpusPhoto
from cutline.news.archive.database import IndexDatabase, StoredPhoto, digest
from cutline.news.archive.keypoints import SIDE
from cutline.news.article import Article
from cutline.photos.decode import decode

ARTICLES_PER_COMMIT = 2000
SECONDS_PER_COMMIT = 3  # the most work that a kill can lose


@dataclass(frozen=True)
class NewPhoto:
    """A photo that the index lacks."""

    key: str
    article_id: str
    photo: CorpusPhoto


Encoded = tuple[StoredPhoto, NDArray[np.float32]] | str
"""A photo's row and vector, or one line on why it has none."""


@dataclass
class IndexCounts:
    articles_added: int = 0
    articles_updated: int = 0
    photos_added: int = 0
    photos_known: int = 0
    problems: list[str] = field(default_factory=list)


def add_corpus(
    store: IndexDatabase, entries: Iterable[ArticleLoader], encode: Callable[[Sequence[NewPhoto]], Iterable[Encoded]]
) -> IndexCounts:
    """Store the articles, then their new photos. `encode` maps `encode_photo` over the jobs, in any order."""
    counts = IndexCounts()
    jobs, outdated = _add_articles(store, _stories(entries, counts), counts)
    lacking = Counter(job.article_id for job in jobs)
    for batch in _timed_batches(encode(jobs) if jobs else ()):
        counts.problems += [result for result in batch if isinstance(result, str)]
        if rows := [result for result in batch if not isinstance(result, str)]:
            store.add_photos([photo for photo, _ in rows], np.stack([vector for _, vector in rows]))
            counts.photos_added += len(rows)
            lacking.subtract(photo.article_id for photo, _ in rows)
    # A photo that failed may have been meant to replace one of these, so the old one is kept.
    if dropped := [key for article_id, keys in outdated.items() if not lacking[article_id] for key in keys]:
        store.remove_photos(dropped)
    store.tidy()
    return counts


def encode_photos(siglip: Siglip, jobs: Iterable[NewPhoto]) -> Iterator[Encoded]:
    return (encode_photo(job, siglip) for job in jobs)


def encode_photo(job: NewPhoto, siglip: Siglip) -> Encoded:
    try:
        picture = decode(job.photo.path)
    except PhotoError as error:
        return f"{job.photo.path}: {error}"
    (vector,) = siglip.embed_images([picture])
    picture.thumbnail((SIDE, SIDE))
    picture.save(thumbnail := io.BytesIO(), "JPEG", quality=80)
    return StoredPhoto(job.key, job.article_id, job.photo.caption, thumbnail.getvalue()), vector


def _stories(entries: Iterable[ArticleLoader], counts: IndexCounts) -> Iterator[CorpusArticle]:
    seen: dict[str, int] = {}
    fields: dict[str, None] = {}
    has_photos = False
    for entry in entries:
        try:
            story = entry()
        except CutlineError as error:
            counts.problems.append(str(error))
            continue
        fields |= dict.fromkeys(story.fields)
        has_photos = has_photos or bool(story.photos)
        if story.article.id not in seen:
            seen[story.article.id] = hash(story)
            yield story
        elif seen[story.article.id] != hash(story):
            counts.problems.append(f"two articles have the id {story.article.id}; the first was kept")
    if seen and not has_photos:
        hint = f'; expected "images", and saw the fields {", ".join(fields)}' if fields else ""
        logging.getLogger(__name__).warning("No article has a photo, so a search will find none of them%s", hint)


def _add_articles(
    store: IndexDatabase, stories: Iterable[CorpusArticle], counts: IndexCounts
) -> tuple[list[NewPhoto], dict[str, set[str]]]:
    """The photos to add, and by article the keys of those that the corpus no longer has."""
    outdated = {}
    digests, known = store.digests(), store.photo_keys()
    jobs: list[NewPhoto] = []
    changed: list[Article] = []
    for story in stories:
        article, problems = story.article, len(counts.problems)
        if digests.get(article.id) != digest(article):
            changed.append(article)
            counts.articles_added += article.id not in digests
            counts.articles_updated += article.id in digests
        wanted = {job.key: job for job in _jobs(story, counts)}
        jobs += [job for key, job in wanted.items() if key not in known[article.id]]
        counts.photos_known += len(known[article.id] & wanted.keys())
        if len(counts.problems) == problems:
            outdated[article.id] = known[article.id] - wanted.keys()
        if len(changed) == ARTICLES_PER_COMMIT:
            store.put_articles(changed)
            changed = []
    store.put_articles(changed)
    return jobs, outdated


def _jobs(story: CorpusArticle, counts: IndexCounts) -> Iterator[NewPhoto]:
    for photo in story.photos:
        try:
            content = file_digest(photo.path)
        except (OSError, ValueError) as error:
            counts.problems.append(f"{photo.path}: {describe(error)}")
            continue
        key = hashlib.sha256(ascii((story.article.id, content, photo.caption)).encode()).hexdigest()[:32]
        yield NewPhoto(key, story.article.id, photo)


def _timed_batches(results: Iterable[Encoded]) -> Iterator[list[Encoded]]:
    batch, started = [], time.monotonic()
    for result in results:
        batch.append(result)
        if time.monotonic() - started > SECONDS_PER_COMMIT:
            yield batch
            batch, started = [], time.monotonic()
    yield batch
