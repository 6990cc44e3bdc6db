"""Pointing each name, date and number of a caption to its source."""

import re
from collections.abc import Iterator

from cutline.language.claims import NOT_NAMES
from cutline.language.words import FUNCTION_WORDS, fold
from cutline.news.article import Article
from cutline.news.digest import Picture
from cutline.news.mentions import Name, NameFinder
from cutline.news.selection import Gate
from cutline.news.writing.length import Text
from cutline.news.writing.passages import Passage
from cutline.record import Caption, Evidence, Source, Span

NUMBER_WORDS = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen "
    "nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion"
).replace(" ", "|")
NUMBER = re.compile(rf"(?<![\w.,])\d+(?:[.,:]\d+)*\w*|\b(?i:{NUMBER_WORDS})\b")
NO_CLAIMS = FUNCTION_WORDS | NOT_NAMES
CAPITALISED = re.compile(r"(?<=[\w,;)] )(?![a-z])[^\W\d_]\w+")


class Sources:
    """The texts that can vouch for a caption's claims."""

    def __init__(self, article: Article, picture: Picture, gate: Gate) -> None:
        self._article, self._lines, self._gate = article.text, picture.lines, gate
        self._direct: dict[Source, str] = {
            "metadata": picture.notes.text,
            "context": picture.context,
            "text": picture.text.upper(),
        }

    def cite(self, text: Text, scene: Caption) -> tuple[Evidence, ...]:
        """Evidence for the passages, joined by spaces. What the scene's sentence had, such as boxes, carries over."""
        boxed = {scene.text[it.start : it.end]: it for it in scene.evidence if it.source != "unverified"}
        evidence, offset = [], 0
        for passage in text.passages:
            taken: list[Span] = []
            for words, old in boxed.items() if passage.span is None else ():
                if found := re.search(rf"(?<!\w){re.escape(words)}(?!\w)", passage.text):
                    taken.append(found.span())
                    evidence.append(Evidence(offset + found.start(), offset + found.end(), old.source, old.box))
            for start, end in self.claims(passage.text, taken):
                words = passage.text[start:end]
                source, span = self._source(words, passage, is_opening=offset == 0)
                boxes = (
                    line.box for line in self._lines if source == "text" and self._locate(words, line.text.upper())
                )
                if source != "unverified" or not self.counts_what_is_seen(words):
                    evidence.append(Evidence(offset + start, offset + end, source, next(boxes, None), span))
            offset += len(passage.text) + 1
        return tuple(sorted(evidence, key=lambda it: it.start))

    def claims(self, text: str, taken: list[Span] | None = None) -> Iterator[Span]:
        """The names, numbers and other capitalised words of a sentence."""
        taken = list(taken or ())
        others = (it.span() for pattern in (NUMBER, CAPITALISED) for it in pattern.finditer(text))
        for start, end in (*(mention.span for mention in self._gate.mentions(text)), *others):
            if fold(text[start:end]) not in NO_CLAIMS and not any(a < end and start < b for a, b in taken):
                taken.append((start, end))
                yield start, end

    def direct_source(self, words: str) -> Source | None:
        """What says `words` of this very photo."""
        return next((source for source, text in self._direct.items() if self._locate(words, text)), None)

    def has(self, words: str) -> bool:
        return bool(self.direct_source(words) or self._locate(words, self._article))

    @staticmethod
    def counts_what_is_seen(words: str) -> bool:
        """A small count, as in "two men", is description and no figure."""
        return words.lower() in NUMBER_WORDS.split("|")[:9]

    def _source(self, words: str, passage: Passage, is_opening: bool) -> tuple[Source, Span | None]:
        if passage.span:
            start, end = passage.span
            if (found := self._locate(words, self._article[start:end], aliases=False)) is not None:
                return "article", (start + found[0], start + found[1])
        if not passage.span and is_opening:
            return self.direct_source(words) or "unverified", None
        if found := self._locate(words, self._article):
            return "article", found
        return self.direct_source(words) or "unverified", None

    def _locate(self, words: str, text: str, *, aliases: bool = True) -> Span | None:
        """Where `text` has these words, or else another spelling of the same name."""
        if exact := re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)", text):
            return exact.span()
        if words[0].isdigit():
            return None
        found = NameFinder([Name(words.lower(), "OTHER")]).find(text)
        if not found and aliases and [it.span for it in self._gate.mentions(words)] == [(0, len(words))]:
            name = self._gate.mentions(words)[0].name
            found = [mention for mention in self._gate.mentions(text) if mention.name == name]
        return found[0].span if found else None
