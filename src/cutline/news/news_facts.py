"""The facts of a news photo."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cutline.news.article import Article
from cutline.news.digest import Digest, Picture
from cutline.news.selection import Gate
from cutline.record import ArticleMatch, Caption, Record
from cutline.writing.facts import Facts


@dataclass(frozen=True, kw_only=True)
class NewsFacts(Facts):
    scenes: tuple[Caption, ...]
    """The plain, checked captions: VG-Cap's description of the image."""
    picture: Picture
    article: Article
    """Empty if none was found, or if it has nothing to do with the photo."""
    digest: Digest
    gate: Gate
    source_text: str | None = None
    """The article that was given or found, used or not."""
    matches: tuple[ArticleMatch, ...] = ()

    def record(self, image: str, captions: Sequence[Caption]) -> Record:
        plain = super().record(image, captions)
        return replace(plain, entities=self.gate.entities, articles=self.matches, article_text=self.source_text)
