"""The news writer: what is seen, then the story, in the article's own words or a capable model's."""

from dataclasses import dataclass

from cutline.encoders.ner import Ner
from cutline.engines.protocol import View
from cutline.errors import PhotoError
from cutline.news.news_facts import NewsFacts
from cutline.news.writing.compose import Composer
from cutline.news.writing.generated import Sieve, caption_request
from cutline.news.writing.length import NEWSROOM_WORDS, PAPER_WORDS, Length
from cutline.news.writing.opening import scene_alone
from cutline.record import Caption
from cutline.writing.brief import Brief

NEWS_STYLES = ("caption", "long")  # alt text says what is seen, and no more


@dataclass(frozen=True)
class NewsWriter:
    capable: View | None = None
    ner: Ner | None = None

    def write(self, facts: NewsFacts, brief: Brief) -> tuple[list[Caption], NewsFacts]:
        composer = Composer(facts.article, facts.picture, facts.gate)
        scenes = [scene for scene in facts.scenes if scene.style == brief.style]
        if brief.style in NEWS_STYLES:
            length, first = length_for(brief), None
            if self.capable and facts.article.text:
                request = caption_request(facts.digest, facts.picture, facts.gate, length, brief.instruction)
                sifted = Sieve(facts, composer.citer, self.ner)(self.capable.generate([request])[0].text)
                first = composer.generated(scenes[0], length, *sifted)
            captions = composer.alternatives((scenes * brief.count)[: brief.count], length, first)
        else:
            captions = [composer.finished(scene_alone(scene, facts.gate), scene, warn=False) for scene in scenes]
        if not (captions := [caption for caption in captions if caption.text]):
            raise PhotoError("nothing that the evidence supports fits the caption's length; raise --words")
        return captions, facts


def length_for(brief: Brief) -> Length:
    return Length(brief.words or (PAPER_WORDS if brief.style == "long" else NEWSROOM_WORDS))
