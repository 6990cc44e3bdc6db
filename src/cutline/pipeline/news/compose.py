"""From an opening to finished captions: the story's sentences and the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cutline.language.edits import find, in_order, is_covered, reworded, shifted
from cutline.language.words import content_words, count_words
from cutline.news.groundedness import THRESHOLD
from cutline.news.writing.citing import Citer
from cutline.news.writing.length import Draft, Length, normalise
from cutline.news.writing.story import Sentence, ranked, with_surnames
from cutline.pipeline.news.facts import NewsFacts
from cutline.record import Caption

NO_CONTEXT = "no sentence of the article stands alone within the caption's length, with only the selected names"
NO_SCENE = "the caption does not say what is seen, as the model kept giving a name that nothing settles"
RECOGNISED = "{} is named because the article has it and the photo looks like it; check that it is"
INFERRED = "{} is named because the story is about one person and the photo shows one; check who it is"
SHORTEST_SCENE, LONGEST_SCENE = 8, 14
"""In words, beside what the writer is told to say."""
AMPLE = 2
"""Names are found for this many times the long form's length, since not all lengths add up."""


@dataclass(frozen=True)
class Composer:
    facts: NewsFacts
    length: Length

    def room_for_scene(self) -> int:
        """The words left once the article's best sentence is in. That has priority, since it carries the names."""
        facts, words = self.facts, self.length.words
        told, sentences = self._after(" ".join([*dict(facts.cited), facts.context, facts.picture.notes.known]))
        gate = facts.gate if facts.is_settled else facts.gate.opened(0)
        best = ranked(sentences, gate, told.names, words - told.words - SHORTEST_SCENE)
        return min(words - best[0].words, told.words + LONGEST_SCENE) if best else words

    def settled(self, opening: str, count: int) -> "Composer":
        """Select the names in the best sentences, which the top ten by score might otherwise shut out.

        A short caption's sentence may have any name. The long form's may have only those that reach the threshold.
        """
        gate, length, (draft, sentences) = self.facts.gate, self.length, self._after(opening)
        if length.is_long:
            wanted = normalise(draft, sentences, gate.opened(THRESHOLD), AMPLE * length.words)
        else:
            wanted = tuple(ranked(sentences, gate.opened(0), draft.names, length.words - draft.words)[:count])
        gate = gate.making_room([draft.names, *(sentence.names for sentence in wanted)])
        return replace(self, facts=replace(self.facts, gate=gate, is_settled=True))

    def captions(self, opening: str, scene: Caption, count: int) -> Iterator[Caption]:
        """Up to `count`, for as long as the article has something else to say."""
        gate, (draft, unused) = self.facts.gate, self._after(opening)
        for number in range(count):
            if self.length.is_long:
                story = normalise(draft, unused, gate, self.length.words)
            else:
                story = tuple(ranked(unused, gate, draft.names, self.length.words - draft.words)[:1])
            if number and not story:
                return
            yield self._finished(opening, story, scene)
            unused = [sentence for sentence in unused if sentence not in story]

    def _after(self, opening: str) -> tuple[Draft, list[Sentence]]:
        facts = self.facts
        names = frozenset(mention.name for mention in facts.gate.mentions(opening))
        draft = Draft(count_words(opening), names, opening_topics=content_words(opening))
        return draft, with_surnames(facts.sentences, names, facts.article, facts.gate)

    def _finished(self, opening: str, story: Sequence[Sentence], scene: Caption) -> Caption:
        facts, text = self.facts, opening
        citer = Citer(facts.article, facts.picture, facts.gate)
        evidence = [piece for piece in reworded(scene, opening).evidence if piece.source != "unverified"]
        evidence += [piece for piece in citer.of_scene(opening) if not is_covered((piece.start, piece.end), evidence)]
        for sentence in story:
            before = f"{text} ".lstrip()
            evidence += shifted(citer.of_story(sentence.text, sentence.span), before, sentence.text)
            text = before + sentence.text
        warnings = [*scene.warnings, *[NO_CONTEXT] * bool(facts.article.text and not story)]
        warnings += [NO_SCENE] * bool(scene.text and story and not opening)
        warnings += [INFERRED.format(name) for name, _ in facts.cited if name in opening]
        if (seen := facts.picture.seen) and find(seen, opening):
            warnings.append(RECOGNISED.format(seen))
        return replace(reworded(scene, text), evidence=in_order(evidence), warnings=tuple(warnings))
