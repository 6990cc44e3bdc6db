"""Ask once. Ask again only for what is provably wrong, and never edit a sentence."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from PIL.Image import Image

from cutline.engines.protocol import Reply, View
from cutline.errors import PhotoError
from cutline.language.edits import find
from cutline.language.shorten import shorten
from cutline.language.things import things
from cutline.language.tidy import without_loops
from cutline.language.words import count_words, fold
from cutline.news.article import Article
from cutline.news.digest import Digest, generate_digest
from cutline.options import Options
from cutline.pipeline.brief import Brief, Written
from cutline.pipeline.facts import Facts
from cutline.pipeline.fitting import OmittedError, omitted_spans, without_omitted
from cutline.pipeline.news.facts import NewsFacts
from cutline.pipeline.news.writer import NEWS_STYLES, credited, length_for
from cutline.pipeline.writers.large.answer import Answer, read_answer
from cutline.pipeline.writers.large.claims import Claims
from cutline.pipeline.writers.large.prompt import ReplySlot, request_for, slots_for
from cutline.pipeline.writers.large.story import normalised, with_context
from cutline.pipeline.writers.large.verify import find_faults, marked
from cutline.pipeline.writers.stock import CUT, LOOPED, StockWriter, tidied
from cutline.reading.anchors import propose_anchors
from cutline.record import Caption, Concept

SHORTEST_LOOP = 3
"""In words. Less may be the name of something."""
MAX_KEYWORDS = 10
SHORTENED = "the model wrote too much, so the caption was shortened"


@dataclass(frozen=True)
class CheckedDraft:
    caption: Caption
    answer: Answer
    faults: tuple[str, ...]


class LargeWriter(StockWriter):
    follows_instructions = True

    def write(self, picture: Image, facts: Facts, briefs: Sequence[Brief], options: Options) -> Written:
        if isinstance(facts, NewsFacts):
            words = length_for(briefs[0], facts.picture.notes).words
            facts = with_context(facts, words)
        view, slots = self.engine.look(picture), [slot for brief in briefs for slot in _slots(brief, facts)]
        drafts = self._drafts(view, slots, facts, options)
        if faulty := [slot for slot in slots if drafts[slot].faults and not slot.is_further]:
            told = [f"In “{drafts[slot].caption.text}”: {'; '.join(drafts[slot].faults)}." for slot in faulty]
            with suppress(PhotoError):  # the first reply then waits for review
                for slot, again in self._drafts(view, faulty, facts, options, told).items():
                    drafts[slot] = min(drafts[slot], again, key=lambda it: (not it.caption.text, len(it.faults)))

        captions: dict[tuple[str, str], Caption] = {}
        for slot, draft in drafts.items():
            if not draft.caption.text and not slot.is_further:
                raise OmittedError if options.omit else PhotoError("the model wrote no caption")
            if not (slot.is_further and (draft.faults or not draft.caption.text)):
                brief = next(it for it in briefs if it.style == slot.brief.style)
                caption = draft.caption
                if isinstance(facts, NewsFacts) and brief.style in NEWS_STYLES:
                    caption = credited(caption, brief, facts)
                captions.setdefault((brief.style, fold(draft.caption.text)), caption)
        keywords = self._keywords(drafts[slots[0]], facts, options) if options.wants_keywords else ()
        return Written(list(captions.values()), replace(facts, keywords=keywords, is_checked=True))

    def digest(self, article: Article, picture: Image) -> Digest:
        return generate_digest(article, self.engine.look(picture))

    def _drafts(
        self, view: View, slots: Sequence[ReplySlot], facts: Facts, options: Options, faults: Sequence[str] = ()
    ) -> dict[ReplySlot, CheckedDraft]:
        """One request, unless the model answers with a plain caption: then one for each slot."""
        drafts: dict[ReplySlot, CheckedDraft] = {}
        while left := [slot for slot in slots if slot not in drafts]:
            (reply,) = view.generate([request_for(left, facts, options, faults)])
            answer = read_answer(reply, [slot.key for slot in left])
            drafts |= {it: self._draft(it, answer, facts, options) for it in left if it.key in answer.texts}
        return {slot: drafts[slot] for slot in slots}

    def _draft(self, slot: ReplySlot, answer: Answer, facts: Facts, options: Options) -> CheckedDraft:
        caption, faults = _fitted(_whole(answer.texts[slot.key], slot.brief), slot, facts, options)
        if not (text := caption.text):
            return CheckedDraft(caption, answer, tuple(faults))
        unmet = _unmet(text, slot, options)
        unread = [f"no text like {slot.brief.focus!r} was read"] * bool(slot.brief.focus and not slot.sign)
        signs = [slot.sign] if slot.sign else propose_anchors(facts.lines, text)
        anchor = next((sign.word for sign in signs if sign.is_in(text)), None)
        caption = replace(caption, anchor=anchor, warnings=(*caption.warnings, *unmet, *unread))
        errors = find_faults(claims := Claims(text, answer, facts, options, self.models.ner))
        return CheckedDraft(marked(caption, claims, errors), answer, (*faults, *unmet, *(it.reason for it in errors)))

    def _keywords(self, draft: CheckedDraft, facts: Facts, options: Options) -> tuple[Concept, ...]:
        """The model's own, or else the things in its caption. They are held to the same sources as the caption."""
        text, listed = draft.caption.text, {fold(name): name for name in options.vocabulary}
        if (names := draft.answer.keywords) is None:
            names = (*(it for it in options.vocabulary if omitted_spans(text, [it])), *(it.name for it in things(text)))
        names = tuple(listed[fold(it)] for it in names if fold(it) in listed) if listed else names

        def holds(name: str) -> bool:
            claims = Claims(name, draft.answer, facts, options, self.models.ner)
            return not omitted_spans(name, options.omit) and (bool(listed) or not find_faults(claims))

        return tuple(Concept(name, 1.0) for name in filter(holds, dict.fromkeys(names)))[:MAX_KEYWORDS]


def _slots(brief: Brief, facts: Facts) -> list[ReplySlot]:
    if not isinstance(facts, NewsFacts) or brief.style not in NEWS_STYLES or not facts.article.text:
        return slots_for(brief, facts)
    length = length_for(brief, facts.picture.notes)
    is_firm = brief.words or length.is_long
    slots = slots_for(replace(brief, words=length.words if is_firm else None), facts, length.draft_bounds)
    return [replace(slot, runs_over=length.is_long) for slot in slots]


def _whole(reply: Reply, brief: Brief) -> Caption:
    """The text as the model wrote it, unless it ran on."""
    text = " ".join(reply.text.split())
    if count_words(text) - count_words(without_loops(text)) >= SHORTEST_LOOP:
        return Caption(without_loops(text), style=brief.style, warnings=(LOOPED,))
    if reply.cut and not re.search(r"[.!?。][\"”]?$", text):
        return replace(tidied(reply, brief), warnings=(CUT,))
    return Caption(text, style=brief.style)


def _fitted(caption: Caption, slot: ReplySlot, facts: Facts, options: Options) -> tuple[Caption, list[str]]:
    """Without the sentences that have a word to omit, and within its limit; and what the model should have done."""
    faults = [f"it must not have “{caption.text[slice(*it)]}”" for it in omitted_spans(caption.text, options.omit)]
    allowed = without_omitted(caption.text, options.omit)
    if allowed and isinstance(facts, NewsFacts) and slot.runs_over and not options.foreign_language:
        allowed = normalised(allowed, facts, slot.limit.words)
    text = allowed if slot.limit.allows(allowed) else shorten(allowed, slot.limit)
    if text == allowed or (slot.runs_over and allowed.startswith(text)):
        return replace(caption, text=text), faults
    faults.append(f"it must be shorter, with at most {min(slot.brief.limit.words, count_words(allowed) - 1)} words")
    return replace(caption, text=text, warnings=(*caption.warnings, SHORTENED)), faults


def _unmet(text: str, slot: ReplySlot, options: Options) -> list[str]:
    unmet = [f"the caption leaves out {slot.sign.phrase!r}"] if slot.sign and not slot.sign.is_in(text) else []
    if options.subject and not find(options.subject, text):
        unmet.append(f"the caption does not call the subject {options.subject!r}")
    return unmet
