"""The news pipeline: find the article, gather its context, select names, and write."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from PIL.Image import Image

from cutline.encoders.ner import Ner
from cutline.encoders.qa import Qa
from cutline.encoders.siglip import Siglip
from cutline.engines.protocol import Engine, View
from cutline.errors import PhotoError
from cutline.news.archive.search import Archive, Retrieval, describe
from cutline.news.archive.store import Store
from cutline.news.article import Article
from cutline.news.article_files import parse_article, read_article
from cutline.news.candidates import find_names
from cutline.news.digest import Digest, Picture, extract_digest, generate_digest
from cutline.news.groundedness import DEFAULT, PAPER, measure_features, score_entities
from cutline.news.likeness import Likeness
from cutline.news.mentions import NameFinder
from cutline.news.selection import Gate
from cutline.news.wire import PhotoNotes, clean_caption, read_notes
from cutline.news.writing.casting import recast
from cutline.news.writing.compose import Composer
from cutline.news.writing.generated import Check, caption_request
from cutline.news.writing.length import NEWSROOM_WORDS, PAPER_WORDS, Length
from cutline.news.writing.opening import scene_alone
from cutline.options import Options
from cutline.record import Caption, Record
from cutline.runtime.checkpoint import Floats
from cutline.writing.translate import needs_translating, translate

NOT_IN_INDEX = "the photo is not in the index, so the caption has no article behind it"
UNRELATED = "the article seems to have nothing to do with the photo, so the caption leaves it out"
DOUBTFUL = "the photo looks little like the article's subject; check that they belong together"
UNRELATED_BELOW, DOUBTFUL_BELOW = 0.0, 0.02  # cosines that about 1% and 5% of true pairs fall below
NEWS_STYLES = ("caption", "long")  # alt text and tags say what is seen, and no more
REMEMBERED_ARTICLES = 32


@dataclass(frozen=True)
class Story:
    """All the evidence for one photo."""

    article: Article
    digest: Digest
    picture: Picture
    names: NameFinder


class NewsDesk:
    """Turns plain captions into news captions. Each model loads when it is first needed."""

    def __init__(
        self, engine: Callable[[], Engine], siglip: Siglip | None = None, ner: Ner | None = None, qa: Qa | None = None
    ) -> None:
        self._engine = engine
        self._siglip, self._ner, self._qa = siglip or Siglip(), ner or Ner(), qa or Qa()
        self._likeness = Likeness(self._siglip)
        self._read_article = lru_cache(REMEMBERED_ARTICLES)(lambda source, _version: read_article(source))
        self._archives: dict[str, Archive] = {}
        self._opening_archive = threading.Lock()

    def prepare(self, options: Options) -> Options:
        """The options for the plain captions. A bad article or index is found here, before any model runs."""
        if self._given_article(options) is None and options.index is not None:
            self._archive(options.index)
        needs_translating(options, capable=self._engine().capable)
        words = None if options.style in NEWS_STYLES else options.words
        return replace(options, words=words, language=None, tagged=None)  # `rewrite` sees to these

    def rewrite(self, record: Record, photo: Image, path: Path | None, options: Options) -> Record:
        """`record`, with its plain captions made into news captions."""
        writer = engine.look(photo) if (engine := self._engine()).capable else None
        (vector,) = self._siglip.embed_images([photo])
        notes = read_notes(path) if path else PhotoNotes()
        article, found = self._given_article(options), Retrieval()
        if article is None and options.index is not None:
            archive = self._archive(options.index)
            found = archive.search(photo, vector, copies_only=options.preset != "paper")
            article = archive.store.article(found.articles[0].id) if found.articles else None
            notes = replace(notes, caption=notes.caption or clean_caption(found.caption))
        picture = Picture(
            description=" ".join(caption.text for caption in record.captions),
            lines=record.text,
            notes=notes,
            context=options.context or "",
        )
        story = self.gather(article or Article(""), picture, vector, options, writer)
        warning = None if article else NOT_IN_INDEX
        if article and not found.articles and options.preset != "paper":
            warning = self._doubt(story, vector)
        if warning == UNRELATED:
            story = self.gather(Article(""), picture, vector, options, None)

        gate = self.select(story, options)
        captions = self.write(story, gate, record.captions, options, writer if story.article.text else None)
        if writer and needs_translating(options, capable=True):
            captions = [translate(writer, caption, options, has_article=True) for caption in captions]
        if warning:
            captions = [replace(caption, warnings=(*caption.warnings, warning)) for caption in captions]
        return replace(
            record,
            captions=tuple(captions),
            entities=gate.entities,
            articles=found.articles,
            article_text=article.text if article else None,
        )

    def gather(
        self, article: Article, picture: Picture, vector: Floats, options: Options, writer: View | None
    ) -> Story:
        digest = Digest()
        if article.text:
            digest = generate_digest(article, writer) if writer else extract_digest(article, self._qa)
        keywords = (*picture.notes.names, *digest.keywords)
        names = find_names(article, self._ner, (picture.notes.text, picture.context), keywords)
        if article.text and options.preset != "paper":
            likeness = self._likeness.to_names(vector, names, article)
            picture = replace(picture, portrait=self._likeness.portrait(vector), likeness=likeness)
        return Story(article, digest, picture, names)

    def select(self, story: Story, options: Options) -> Gate:
        length = _length(options.style, options.words)
        features = measure_features(story.names, story.article, story.digest, story.picture, long_form=length.is_long)
        if options.preset == "paper":
            return Gate(score_entities(features, PAPER), options.omit)
        entities = score_entities(features, DEFAULT)
        return Gate(recast(entities, story.article, length, options.omit) if length.is_long else entities, options.omit)

    def write(
        self, story: Story, gate: Gate, scenes: tuple[Caption, ...], options: Options, writer: View | None
    ) -> list[Caption]:
        composer = Composer(story.article, story.picture, gate)
        captions: list[Caption] = []
        for style in dict.fromkeys(scene.style for scene in scenes):
            styled = [scene for scene in scenes if scene.style == style]
            if style not in NEWS_STYLES:
                captions += [composer.finished(scene_alone(scene, gate), scene, warn=False) for scene in styled]
                continue
            words, count = (options.words, options.n) if style == options.style else (None, 1)
            length = _length(style, words)
            first = None
            if writer:
                request = caption_request(story.digest, story.picture, gate, length, options.prompt)
                checked = Check(gate, composer.sources, self._ner)(writer.generate([request])[0].text)
                first = composer.generated(styled[0], length, *checked)
            captions += composer.alternatives((styled * count)[:count], length, first)
        if not (captions := [caption for caption in captions if caption.text]):
            raise PhotoError("nothing that the evidence supports fits the caption's length; raise --words")
        return captions

    def _given_article(self, options: Options) -> Article | None:
        if options.article_text is not None:
            return parse_article(options.article_text)
        return None if options.article is None else self._read_article(options.article, _modified(options.article))

    def _doubt(self, story: Story, vector: Floats) -> str | None:
        """A name that both the article and direct evidence have ties them, however the photo looks."""
        picture = story.picture
        direct = story.names.find("\n".join([picture.notes.text, picture.context, picture.text.upper()]))
        told = {mention.name for mention in story.names.find(story.article.text) if mention.name.type != "DATE"}
        if told.intersection(mention.name for mention in direct):
            return None
        cosine = self._likeness.to_article(vector, story.article)
        return UNRELATED if cosine < UNRELATED_BELOW else DOUBTFUL if cosine < DOUBTFUL_BELOW else None

    def _archive(self, folder: str) -> Archive:
        with self._opening_archive:
            if folder not in self._archives:
                store = Store(Path(folder), self._siglip.name)
                self._archives[folder] = Archive(store, self._siglip, lambda photo: describe(self._engine(), photo))
            return self._archives[folder]


def _length(style: str, words: int | None) -> Length:
    return Length(words or (PAPER_WORDS if style == "long" else NEWSROOM_WORDS))


def _modified(source: str) -> int | None:
    try:
        return Path(source).stat().st_mtime_ns
    except (OSError, ValueError):
        return None
