"""From the evidence to finished captions: the opening, the draft, the last check and length control."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cutline.news.article import Article
from cutline.news.digest import Picture
from cutline.news.selection import Gate
from cutline.news.writing.citing import Citer
from cutline.news.writing.length import Length, Text, extract_draft, normalise
from cutline.news.writing.opening import write_opening
from cutline.news.writing.passages import Sentence, article_sentences
from cutline.record import Caption, Evidence
from cutline.writing.edits import in_order, is_covered, reworded

NO_CONTEXT = "no sentence of the article fits the caption's length with only the selected names"


@dataclass(frozen=True)
class Composer:
    article: Article
    picture: Picture
    gate: Gate

    @cached_property
    def citer(self) -> Citer:
        return Citer(self.article, self.picture, self.gate)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return article_sentences(self.article, self.gate)

    def extracted(self, scene: Caption, length: Length, unlike: Sequence[Text] = ()) -> Text:
        """What is seen, then the article's own words; none that `unlike` has, so that captions differ."""
        used = {passage.span for text in unlike for passage in text.passages}
        source = [sentence for sentence in self.sentences if sentence[0].span not in used]
        opening = write_opening(scene, self.picture, self.gate, length)
        draft = extract_draft(opening, source, self.gate, length)
        return normalise(opening, draft, source if length.is_long else draft, self.gate, length)

    def generated(self, scene: Caption, length: Length, first: Sentence, rest: Sequence[Sentence]) -> Text:
        """A model's checked sentences. Where its first one did not pass, the editor's or the scene's stands in."""
        fitting = [form for form in first if form.words <= length.words]
        if fitting:
            best = max(fitting, key=lambda form: form.words)
            opening = Text((best,), best.names, best.words)
        else:
            opening = write_opening(scene, self.picture, self.gate, length)
        return normalise(opening, rest, self.sentences, self.gate, length)

    def alternatives(self, scenes: Sequence[Caption], length: Length, first: Text | None = None) -> list[Caption]:
        """A caption for each scene, for as long as the article has something else to say."""
        texts = [first or self.extracted(scenes[0], length)]
        for scene in scenes[1:]:
            text = self.extracted(scene, length, unlike=texts)
            if not any(passage.span for passage in text.passages):
                break
            texts.append(text)
        return list(map(self.finished, texts, scenes))

    def finished(self, text: Text, scene: Caption, *, warn: bool = True) -> Caption:
        words = " ".join(passage.text for passage in text.passages)
        lacks_context = self.article.text and len(text.passages) < 2 and not any(it.span for it in text.passages)
        warnings = (*scene.warnings, NO_CONTEXT) if warn and lacks_context else scene.warnings
        return replace(reworded(scene, words), evidence=in_order(self._citations(text, scene)), warnings=warnings)

    def _citations(self, text: Text, scene: Caption) -> Iterator[Evidence]:
        """What the scene's sentence had, such as boxes, carries over."""
        offset = 0
        for passage in text.passages:
            carried = () if passage.span else reworded(scene, passage.text).evidence
            carried = tuple(piece for piece in carried if piece.source != "unverified")
            is_story = passage.span or offset
            cited = self.citer.of_story(passage.text, passage.span) if is_story else self.citer.of_scene(passage.text)
            for piece in (*carried, *(it for it in cited if not is_covered((it.start, it.end), carried))):
                yield replace(piece, start=offset + piece.start, end=offset + piece.end)
            offset += len(passage.text) + 1
