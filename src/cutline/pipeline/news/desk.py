"""VG-Cap's gathering: find the article, digest it, select its names, and settle which of them the photo shows."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from PIL.Image import Image

from cutline.concepts.vocabulary import words
from cutline.encoders.ner import Ner
from cutline.encoders.qa import Qa
from cutline.encoders.siglip import DEFAULT_SIGLIP, Siglip
from cutline.news.archive.database import IndexDatabase
from cutline.news.archive.lookup import Archive, Retrieval
from cutline.news.article import Article
from cutline.news.article_files import parse_article, read_article
from cutline.news.candidates import TAGGED_FOR_A_SHORT_CAPTION, TAGGED_SENTENCES, find_names
from cutline.news.digest import Digest, Picture, extract_digest
from cutline.news.groundedness import DEFAULT, PAPER, measure_features, score_entities
from cutline.news.identity import shown_person
from cutline.news.likeness import DOUBTFUL_BELOW, UNRELATED_BELOW, Likeness
from cutline.news.mentions import Mention, NameFinder
from cutline.news.photo_notes import PhotoNotes, clean_caption, read_notes
from cutline.news.selection import Gate
from cutline.news.writing.story import Sentence, read_sentences
from cutline.options import Options, Preset
from cutline.pipeline.brief import Brief
from cutline.pipeline.facts import SCENES, Facts
from cutline.pipeline.fitting import omitted_spans
from cutline.pipeline.news.facts import NewsFacts
from cutline.pipeline.news.subject import SubjectFinder
from cutline.pipeline.news.writer import length_for
from cutline.pipeline.writers.stock import StockWriter
from cutline.record import Concept
from cutline.runtime.checkpoint import Floats

NOT_IN_INDEX = "the photo is not in the index, so the caption has no article behind it"
UNRELATED = "the article seems to have nothing to do with the photo, so the caption leaves it out"
DOUBTFUL = "the photo looks little like the article's subject; check that they belong together"
REMEMBERED_ARTICLES = 32
SENTENCES_READ, SENTENCES_READ_FOR_LONG_FORM = 12, 80
PORTRAIT = 0.5

StorySource = Article | Archive


@dataclass(frozen=True)
class ArticleAnalysis:
    """An article beside its photo, before any name is selected."""

    article: Article
    digest: Digest
    picture: Picture
    names: NameFinder
    sentences: tuple[Sentence, ...]


class NewsDesk:
    """Each model loads when it is first needed."""

    def __init__(
        self, writer: Callable[[], StockWriter], siglip: Siglip, ner: Ner | None = None, qa: Qa | None = None
    ) -> None:
        self._writer, self._siglip = writer, siglip
        self.ner, self._qa = ner or Ner(), qa or Qa()
        self._likeness = Likeness(siglip)
        self._read_article = lru_cache(REMEMBERED_ARTICLES)(lambda source, _version: read_article(source))
        self._archives: dict[str, Archive] = {}
        self._opening_archive = threading.Lock()

    def open(self, options: Options) -> StorySource:
        """A bad article or index is found here, before any model runs."""
        if options.article_text is not None:
            return parse_article(options.article_text)
        if options.article is not None:
            return self._read_article(options.article, _modified(options.article))
        return self._archive(str(options.index))

    def gather(
        self, source: StorySource, photo: Image, path: str, facts: Facts, brief: Brief, preset: Preset
    ) -> NewsFacts:
        vector = self._siglip.embed_images([photo])[0] if facts.vector is None else facts.vector
        notes = read_notes(Path(path)) if path else PhotoNotes()
        found, as_paper = Retrieval(), preset != "default"
        if isinstance(source, Archive):
            found = source.search(photo, vector, copies_only=not as_paper)
            notes = replace(notes, caption=notes.caption or clean_caption(found.caption))
            article = source.store.article(found.articles[0].id) if found.articles else None
        else:
            article = source
        description = self._writer().describe(photo) if as_paper else ""
        picture = Picture(description, facts.lines, notes, facts.context)
        digest = self._writer().digest(article, photo) if as_paper and article and article.text else None
        analysis = self._analyse(article or Article(""), picture, vector, brief, digest, as_paper=as_paper)
        warning = None if article else NOT_IN_INDEX
        if article and not found.articles and not as_paper:
            warning = self._mismatch(analysis, vector)
        if warning == UNRELATED:
            analysis = self._analyse(Article(""), picture, vector, brief)
        if not warning and not as_paper and facts.kind in SCENES and self._siglip.name == DEFAULT_SIGLIP:
            finder = SubjectFinder(self._siglip, words("subjects"), vector, analysis.article)
            facts, analysis = _with_subject(facts, analysis, finder, brief)
        shown = None if warning or as_paper else shown_person(analysis.names, analysis.article, analysis.picture)
        known = replace(facts, tagged=notes.text, warnings=(*facts.warnings, warning) if warning else facts.warnings)
        news = select(known, analysis, brief, shown, preset)
        return replace(news, source_text=article.text if article else None, matches=found.articles)

    def _analyse(
        self,
        article: Article,
        picture: Picture,
        vector: Floats,
        brief: Brief,
        digest: Digest | None = None,
        *,
        as_paper: bool = False,
    ) -> ArticleAnalysis:
        is_long = length_for(brief, picture.notes).is_long
        if digest is None:
            digest = extract_digest(article, self._qa if as_paper else None) if article.text else Digest()
        keywords = (*picture.notes.names, *digest.keywords)
        most = TAGGED_SENTENCES if is_long or as_paper else TAGGED_FOR_A_SHORT_CAPTION
        names = find_names(article, self.ner, (picture.notes.text, picture.context), keywords, most)
        if article.text and not as_paper:
            picture = self._likeness.measured(picture, vector, names, article)
        sentences = read_sentences(article, names, SENTENCES_READ_FOR_LONG_FORM if is_long else SENTENCES_READ)
        return ArticleAnalysis(article, digest, picture, names, tuple(sentences))

    def _mismatch(self, analysis: ArticleAnalysis, vector: Floats) -> str | None:
        """A warning if the photo is unlike the article, unless its tags, text or context share a name with it."""
        picture = analysis.picture
        direct = analysis.names.find("\n".join([picture.notes.text, picture.context, picture.text.upper()]))
        told = {mention.name for mention in analysis.names.find(analysis.article.text) if mention.name.type != "DATE"}
        if told.intersection(mention.name for mention in direct):
            return None
        fit = self._likeness.to_article(vector, analysis.article)
        return UNRELATED if fit < UNRELATED_BELOW else DOUBTFUL if fit < DOUBTFUL_BELOW else None

    def _archive(self, folder: str) -> Archive:
        with self._opening_archive:
            if folder not in self._archives:
                store = IndexDatabase(Path(folder), self._siglip.name)
                self._archives[folder] = Archive(store, self._siglip, lambda photo: self._writer().describe(photo))
            return self._archives[folder]


def _with_subject(
    facts: Facts, analysis: ArticleAnalysis, finder: SubjectFinder, brief: Brief
) -> tuple[Facts, ArticleAnalysis]:
    """A portrait gets no term, which SigLIP would guess from the face. A term with a capital counts as a name."""
    opening = (it.text for it in analysis.sentences[:SENTENCES_READ])
    term = finder.term(opening, analysis.names) if analysis.picture.portrait < PORTRAIT else ""
    things, seen = ((Concept(term, 1.0),), "") if term.islower() else (finder.things(), term)
    picture = replace(analysis.picture, seen="" if omitted_spans(seen, brief.omit) else seen)
    allowed = tuple(thing for thing in things if not omitted_spans(thing.name, brief.omit))
    return replace(facts, likely_subjects=allowed), replace(analysis, picture=picture)


def select(
    facts: Facts, analysis: ArticleAnalysis, brief: Brief, shown: Mention | None, preset: Preset = "default"
) -> NewsFacts:
    """The one selection. It decides what the writer is told, which sentences may follow, and what the record lists."""
    article, picture, length = analysis.article, analysis.picture, length_for(brief, analysis.picture.notes)
    features = measure_features(analysis.names, article, analysis.digest, picture, long_form=length.is_long)
    entities = score_entities(features, DEFAULT if preset == "default" else PAPER, keep_all=preset == "unfiltered")
    gate = Gate(entities, brief.omit)
    cited = ((shown.name.text, shown.span),) if shown and not gate.rejected(shown.name.text) else ()
    return NewsFacts(
        **vars(replace(facts, cited=cited)),
        picture=picture,
        article=article,
        digest=analysis.digest,
        gate=gate,
        sentences=analysis.sentences,
        as_paper=preset != "default",
        is_settled=preset != "default",
    )


def _modified(source: str) -> int | None:
    try:
        return Path(source).stat().st_mtime_ns
    except (OSError, ValueError):
        return None
