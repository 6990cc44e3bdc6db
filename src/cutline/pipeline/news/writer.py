"""The news writer: a sentence on what is seen, from the settled facts; then why it is news; then the credit."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from cutline.errors import PhotoError
from cutline.language.edits import reworded
from cutline.language.words import count_words
from cutline.news.photo_notes import PhotoNotes
from cutline.news.writing.length import NEWSROOM_WORDS, PAPER_WORDS, Length
from cutline.news.writing.opening import editors_opening, unsettled_names, without_doubted_ending, writers_opening
from cutline.pipeline.brief import ONE_SENTENCE_WORDS, Brief, Written
from cutline.pipeline.facts import Facts, split_notes
from cutline.pipeline.fitting import OmittedError
from cutline.pipeline.news.compose import Composer
from cutline.pipeline.news.facts import NewsFacts
from cutline.record import Caption, Evidence

NEWS_STYLES = ("caption", "long")  # alt text says what is seen, and no more
CREDIT_SHARE = 1 / 4
SCENE_OMITTED = "the caption does not say what is seen, as the model kept using a word to omit"

WriteScene = Callable[[Facts, Brief], Written]


@dataclass(frozen=True)
class NewsWriter:
    scene: WriteScene
    main: Brief
    """The user's length is for this style alone."""

    def write(self, facts: Facts, brief: Brief) -> Written:
        assert isinstance(facts, NewsFacts)
        brief = brief if brief == self.main else replace(brief, words=None)
        if brief.style in NEWS_STYLES:
            captions, facts = self._wire_captions(facts, brief)
        else:
            scenes, facts = self._scenes(facts, brief, named=False)
            captions = [reworded(it, writers_opening(it, facts.gate)) for it in scenes]
        if not (captions := [caption for caption in captions if caption.text]):
            raise PhotoError("nothing that the evidence supports fits the caption's length; raise --words")
        return Written(captions, facts)

    def _wire_captions(self, facts: NewsFacts, brief: Brief) -> tuple[list[Caption], NewsFacts]:
        notes, scenes = facts.picture.notes, [Caption("", style=brief.style)]
        length = length_for(brief, notes)
        if not (editors := editors_opening(notes, facts.gate, length)):
            try:
                scenes, facts = self._scenes(facts, _scene_brief(facts, brief, length), named=True)
            except OmittedError:
                if not facts.article.text:
                    raise
                scenes = [Caption("", style=brief.style, warnings=(SCENE_OMITTED,))]
        if facts.sentences and not (facts.as_paper or length.is_long):
            scenes = [without_doubted_ending(it) for it in scenes]
        composer = Composer(facts, length)
        openings = [(editors or writers_opening(it, facts.gate), it) for it in scenes]  # several only with no story
        composer = composer if facts.is_settled else composer.settled(openings[0][0], brief.count)
        captions = (it for opening, scene in openings for it in composer.captions(opening, scene, brief.count))
        return [credited(it, brief, facts) for it in captions], composer.facts

    def _scenes(self, facts: NewsFacts, brief: Brief, *, named: bool) -> tuple[list[Caption], NewsFacts]:
        """The writer is told nothing that the gate stops."""
        gate = facts.gate

        def passing(notes: Iterable[str]) -> tuple[str, ...]:
            return tuple(note for note in notes if not gate.rejected(note))

        cited, seen = facts.cited, facts.picture.seen
        if seen and (place := re.search(rf"\b{re.escape(seen)}", facts.article.text)):  # or its plural
            cited += ((seen, place.span()),)
        withheld = tuple(line for line in facts.lines if gate.rejected(line.text))
        told = replace(
            facts,
            lines=tuple(line for line in facts.lines if line not in withheld),
            context="\n".join(passing(split_notes(facts.context))),
            tagged="\n".join(passing(split_notes(facts.picture.notes.known))),
            subjects=passing(facts.subjects),
            cited=cited if named else (),
        )
        scenes, settled = self.scene(told, brief)
        if names := unsettled_names(scenes[0], gate):
            with suppress(OmittedError):  # the sentence is then left out
                scenes, settled = self.scene(told, replace(brief, omit=(*brief.omit, *names)))
        return scenes, replace(facts, lines=(*settled.lines, *withheld), keywords=settled.keywords)


def length_for(brief: Brief, notes: PhotoNotes) -> Length:
    """The caption's length, less the words of the credit."""
    return Length(_limit(brief) - count_words(_credit(brief, notes)))


def credited(caption: Caption, brief: Brief, facts: NewsFacts) -> Caption:
    credit = _credit(brief, facts.picture.notes)
    if not (caption.text and credit) or facts.gate.rejected(credit):
        return caption
    end, verified = len(caption.text), caption.verified_text
    return replace(
        caption,
        text=f"{caption.text} {credit}",
        evidence=(*caption.evidence, Evidence(end + 2, end + len(credit), "metadata")),  # inside the brackets
        verified_text=verified and f"{verified} {credit}",
    )


def _scene_brief(facts: NewsFacts, brief: Brief, length: Length) -> Brief:
    if brief.style == "long":
        words = max(length.words // 2, min(length.words, NEWSROOM_WORDS))
    else:
        words = min(Composer(facts, length).room_for_scene(), ONE_SENTENCE_WORDS)
    return replace(brief, words=words, count=1 if facts.article.text else brief.count)


def _limit(brief: Brief) -> int:
    return brief.words or (PAPER_WORDS if brief.style == "long" else NEWSROOM_WORDS)


def _credit(brief: Brief, notes: PhotoNotes) -> str:
    credit = f"(Photo: {notes.credit})"
    return credit if notes.credit and count_words(credit) <= CREDIT_SHARE * _limit(brief) else ""
