"""VG-Cap's gathering: find the article, digest it, and select its names."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from PIL.Image import Image

from cutline.encoders.ner import Ner
from cutline.encoders.qa import Qa
from cutline.encoders.siglip import Siglip
from cutline.engines.protocol import Engine, View
from cutline.news.archive.database import Store
from cutline.news.archive.lookup import Archive, Retrieval, describe
from cutline.news.article import Article
from cutline.news.article_files import parse_article, read_article
from cutline.news.candidates import find_names
from cutline.news.digest import Digest, Picture, extract_digest, generate_digest
from cutline.news.groundedness import DEFAULT, PAPER, measure_features, score_entities
from cutline.news.likeness import Likeness
from cutline.news.mentions import NameFinder
from cutline.news.news_facts import NewsFacts
from cutline.news.selection import Gate
from cutline.news.wire import PhotoNotes, clean_caption, read_notes
from cutline.news.writing.casting import recast
from cutline.news.writing.writer import NEWS_STYLES, NewsWriter, length_for
from cutline.options import Preset
from cutline.record import Caption
from cutline.runtime.checkpoint import Floats
from cutline.writing.brief import Brief
from cutline.writing.facts import Facts

NOT_IN_INDEX = "the photo is not in the index, so the caption has no article behind it"
UNRELATED = "the article seems to have nothing to do with the photo, so the caption leaves it out"
DOUBTFUL = "the photo looks little like the article's subject; check that they belong together"
UNRELATED_BELOW, DOUBTFUL_BELOW = 0.0, 0.02  # cosines that about 1% and 5% of true pairs fall below
REMEMBERED_ARTICLES = 32

StorySource = Article | Archive


@dataclass(frozen=True)
class Study:
    """An article beside its photo, before any name is selected."""

    article: Article
    digest: Digest
    picture: Picture
    names: NameFinder


class NewsDesk:
    """Each model loads when it is first needed."""

    def __init__(
        self, engine: Callable[[], Engine], siglip: Siglip | None = None, ner: Ner | None = None, qa: Qa | None = None
    ) -> None:
        self._engine = engine
        self._siglip, self._ner, self._qa = siglip or Siglip(), ner or Ner(), qa or Qa()
        self._likeness = Likeness(self._siglip)
        self._read_article = lru_cache(REMEMBERED_ARTICLES)(lambda source, _version: read_article(source))
        self._archives: dict[str, Archive] = {}
        self._opening_archive = threading.Lock()

    def open(self, article: str | None, text: str | None, index: str | None) -> StorySource:
        """A bad article or index is found here, before any model runs."""
        if text is not None:
            return parse_article(text)
        return self._archive(str(index)) if article is None else self._read_article(article, _modified(article))

    def gather(
        self,
        source: StorySource,
        photo: Image,
        path: str,
        facts: Facts,
        scenes: Sequence[Caption],
        brief: Brief,
        capable: View | None = None,
        preset: Preset = "default",
    ) -> NewsFacts:
        (vector,) = self._siglip.embed_images([photo])
        notes, found, as_paper = read_notes(Path(path)) if path else PhotoNotes(), Retrieval(), preset == "paper"
        if isinstance(source, Archive):
            found = source.search(photo, vector, copies_only=not as_paper)
            notes = replace(notes, caption=notes.caption or clean_caption(found.caption))
            article = source.store.article(found.articles[0].id) if found.articles else None
        else:
            article = source
        picture = Picture(" ".join(scene.text for scene in scenes), facts.lines, notes, facts.context)
        study = self.study(article or Article(""), picture, vector, capable, as_paper=as_paper)
        warning = NOT_IN_INDEX if not article else None if found.articles or as_paper else self._doubt(study, vector)
        if warning == UNRELATED:
            study = self.study(Article(""), picture, vector)
        known = replace(facts, tagged=notes.text, warnings=(*facts.warnings, warning) if warning else facts.warnings)
        return NewsFacts(
            **vars(known),
            scenes=tuple(scenes),
            picture=study.picture,
            article=study.article,
            digest=study.digest,
            gate=select(study, brief, as_paper=as_paper),
            source_text=article.text if article else None,
            matches=found.articles,
        )

    def writer(self, capable: View | None) -> NewsWriter:
        return NewsWriter(capable, self._ner)

    @staticmethod
    def scene_briefs(briefs: Sequence[Brief]) -> list[Brief]:
        """A length is that of the whole news caption, and so not of its sentence on what is seen."""
        return [replace(brief, words=None) if briefs[0].style in NEWS_STYLES else brief for brief in briefs]

    @staticmethod
    def news_briefs(briefs: Sequence[Brief]) -> list[Brief]:
        return [briefs[0], *(replace(brief, words=None) for brief in briefs[1:])]

    def study(
        self, article: Article, picture: Picture, vector: Floats, capable: View | None = None, *, as_paper: bool = False
    ) -> Study:
        digest = Digest()
        if article.text:
            digest = generate_digest(article, capable) if capable else extract_digest(article, self._qa)
        keywords = (*picture.notes.names, *digest.keywords)
        names = find_names(article, self._ner, (picture.notes.text, picture.context), keywords)
        if article.text and not as_paper:
            likeness = self._likeness.to_names(vector, names, article)
            picture = replace(picture, portrait=self._likeness.portrait(vector), likeness=likeness)
        return Study(article, digest, picture, names)

    def _doubt(self, study: Study, vector: Floats) -> str | None:
        """A name that both the article and direct evidence have ties them, however the photo looks."""
        picture = study.picture
        direct = study.names.find("\n".join([picture.notes.text, picture.context, picture.text.upper()]))
        told = {mention.name for mention in study.names.find(study.article.text) if mention.name.type != "DATE"}
        if told.intersection(mention.name for mention in direct):
            return None
        cosine = self._likeness.to_article(vector, study.article)
        return UNRELATED if cosine < UNRELATED_BELOW else DOUBTFUL if cosine < DOUBTFUL_BELOW else None

    def _archive(self, folder: str) -> Archive:
        with self._opening_archive:
            if folder not in self._archives:
                store = Store(Path(folder), self._siglip.name)
                self._archives[folder] = Archive(store, self._siglip, lambda photo: describe(self._engine(), photo))
            return self._archives[folder]


def select(study: Study, brief: Brief, *, as_paper: bool = False) -> Gate:
    length = length_for(brief)
    features = measure_features(study.names, study.article, study.digest, study.picture, long_form=length.is_long)
    if as_paper:
        return Gate(score_entities(features, PAPER), brief.omit)
    entities = score_entities(features, DEFAULT)
    return Gate(recast(entities, study.article, length, brief.omit) if length.is_long else entities, brief.omit)


def _modified(source: str) -> int | None:
    try:
        return Path(source).stat().st_mtime_ns
    except (OSError, ValueError):
        return None
