"""MACap's refiner, as a pipeline: a model writes from the selected facts, and again where a claim does not hold.

No sentence is patched. Only a word's spelling is settled afterwards, against the OCR.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Protocol

from cutline.encoders.reading import ReadLine
from cutline.engines.protocol import SHORT_TASK, Reply, Request, SteerableView, View
from cutline.errors import PhotoError
from cutline.language.edits import find, is_covered, reworded, without_unverified
from cutline.language.sentences import quotations, without_full_stop
from cutline.language.shorten import Limit, shorten
from cutline.language.words import FUNCTION_WORDS, WORD, content_words
from cutline.pipeline.brief import Brief, Written
from cutline.pipeline.check import check, unverified
from cutline.pipeline.facts import SCENES, Facts, split_notes
from cutline.pipeline.fitting import OmittedError, fitted, omitted_spans
from cutline.pipeline.judging import LIKELIER_FALSE
from cutline.pipeline.prompts import MAX_ANCHORS, Cues, select_cues
from cutline.pipeline.writers.summary import summary
from cutline.reading.anchors import Anchor, focus_on, propose_anchors, unsaid_anchors
from cutline.reading.kinds import form_names
from cutline.reading.lines import mentions
from cutline.reading.spelling import settle_draft, settle_lines
from cutline.reading.total import with_printed_total
from cutline.record import Caption

REWRITES = 2
SURE_OF_A_NAME = math.log(1 / 4)
"""A name that the OCR missed stays, marked, if the model gives it this chance. It is then reading, not guessing."""
LIKELY_READ = 0.9
"""So does one that the OCR read with this confidence, or with any if the model was not told it and read the same."""
LEGIBLE = 0.02
"""An anchor's score, which is about the height of its print as a share of the photo's."""
WORTH_OF_A_WORD = 2.5
"""In nats: how much less likely a caption may be for each further word of the main sign, up to two."""
DOUBLED = re.compile(r"\b([a-z]+) \1\b")
"""Only in lower case, since a name may say itself twice."""

Inspect = Callable[[Sequence[Caption]], list[Caption]]
"""The scene check, for a writer that has no judge."""


class Prompter(Protocol):
    """How one sort of model is asked for a caption, and how its reply is read."""

    @property
    def view(self) -> View: ...

    @property
    def limit(self) -> Limit: ...

    @property
    def can_avoid_words(self) -> bool: ...

    def request(self, cues: Cues, avoid: Sequence[str] = (), sign: str | None = None) -> Request:
        """For a caption without the words to `avoid`: of the whole picture, or about one `sign`."""
        ...

    def read(self, request: Request, reply: Reply) -> Caption: ...

    def judged(self, cues: Cues, request: Request, caption: Caption) -> Caption | None:
        """With the judge's marks, or None if no judge has learnt such captions."""
        ...


def refine(view: View, prompter: Prompter, inspect: Inspect, facts: Facts, brief: Brief) -> Written:
    """The captions in one style. `view` is the model without any adapter, which settles spellings."""
    if not facts.is_packet:  # its words are coined or foreign, and the model would make English ones of them
        facts = replace(facts, lines=tuple(settle_lines(view, facts.lines, "", signs=MAX_ANCHORS)))
    cues = select_cues(facts, brief.omit)
    has_room_for_notes = brief.style != "title"
    refiner = Refiner(view, prompter, inspect, brief, facts, cues if has_room_for_notes else replace(cues, notes=()))
    captions = [refiner.best()]
    if brief.one_sentence:
        captions += islice(refiner.others(captions[0]), brief.count - 1)
    return Written(captions, refiner.facts)


@dataclass
class Refiner:
    """The work on one style. `facts` changes as spellings are settled."""

    view: View
    prompter: Prompter
    inspect: Inspect
    brief: Brief
    facts: Facts
    cues: Cues

    def best(self) -> Caption:
        wanted = self.brief.focus
        focus = focus_on(wanted, self._quotable()) if wanted else None
        if focus:
            self.cues = replace(self.cues, text=tuple(dict.fromkeys((focus.phrase, *self.cues.text))))
        sign = focus.phrase if focus and self.brief.one_sentence else None

        def attempt(avoid: Sequence[str]) -> Caption:
            return self._written([self.prompter.request(self.cues, avoid, sign)], [focus])[0]

        caption = attempt(())
        if not caption.text and self.brief.omit:
            caption = attempt(self.brief.omit)
        if not caption.text:
            raise OmittedError if self.brief.omit else PhotoError("the model wrote no caption")
        if not focus and self.brief.style != "title" and self.facts.kind in SCENES:
            caption = self._with_main_sign(caption)
        caption, avoided = self._without(lambda it: _unsound(it) + self._misnamed(it), caption, attempt, ())
        safe, avoided = self._without(_unverified, caption, attempt, avoided)
        if not without_unverified(safe):
            caption = replace(caption, verified_text=self._verified_text(caption, (*avoided, *_unverified(safe))))
        elif safe is not caption and not unverified(safe):
            is_reading = self._is_sure(self.prompter.request(self.cues, (), sign), caption)
            caption = replace(caption, verified_text=safe.text) if is_reading else safe
        if wanted and not (focus and focus.is_in(caption.text)):
            missed = f"the caption leaves out {focus.phrase!r}" if focus else f"no text like {wanted!r} was read"
            caption = replace(caption, warnings=(*caption.warnings, missed))
        return caption

    def others(self, first: Caption) -> Iterator[Caption]:
        """Those that hold, and differ from all before them."""
        said = [content_words(first.text)]
        for caption in chain(self._about_signs(first), self._in_other_words(first)):
            holds = caption.text and not _unsound(caption) and not unverified(caption)
            if holds and (words := content_words(caption.text)) not in said:
                said.append(words)
                yield caption

    def _about_signs(self, first: Caption) -> Iterator[Caption]:
        """One for each further anchor (MACap, Eq. 17)."""
        anchors = unsaid_anchors(first.text, self._quotable())[: self.brief.count - 1]
        cues = (replace(self.cues, notes=(), text=tuple(dict.fromkeys((*self.cues.text, it.phrase)))) for it in anchors)
        requests = [self.prompter.request(own, (), it.phrase) for own, it in zip(cues, anchors, strict=True)]
        yield from (it for it in self._written(requests, anchors, with_notes=False) if it.anchor)

    def _in_other_words(self, caption: Caption) -> Iterator[Caption]:
        """Each is kept from the riskiest words of all before it, so that where they are wrong it may be right."""
        avoid: list[str] = []
        for _ in range((self.brief.count + 1) * (self.prompter.can_avoid_words and self.facts.kind in SCENES)):
            if not (new := [word for word in _riskiest(caption) if word not in avoid]):
                return
            (caption,) = self._written([self.prompter.request(self.cues, avoid := avoid + new)], [None])
            yield caption

    def _with_main_sign(self, caption: Caption) -> Caption:
        """MACap's re-ranking: a second try is told to use the whole sign, and wins if it reads nearly as well."""
        view, best = self.prompter.view, next(iter(propose_anchors(self._quotable())), None)
        if not isinstance(view, SteerableView) or not best or best.score < LEGIBLE:
            return caption
        words = content_words(best.phrase)
        if not (missing := words - content_words(caption.text)):
            return caption
        told = replace(self.cues, notes=(*self.cues.notes, best.phrase))
        (fuller,) = self._written([self.prompter.request(told)], [None])
        if (gain := len(missing) - len(words - content_words(fuller.text))) <= 0:
            return caption
        before, after = view.score(self.prompter.request(self.cues).prompt, [caption.text, fuller.text])
        if after + min(gain, 2) * WORTH_OF_A_WORD < before:
            return caption
        self.cues = told
        return fuller

    def _without(
        self,
        faults: Callable[[Caption], list[str]],
        caption: Caption,
        attempt: Callable[[Sequence[str]], Caption],
        avoid: Sequence[str],
    ) -> tuple[Caption, Sequence[str]]:
        """The attempt with the fewest faults, and the words that it was kept from."""
        attempts = [(caption, avoid)]
        for _ in range(REWRITES * self.prompter.can_avoid_words):
            if not (new := [word for word in faults(caption) if word not in avoid]):
                break
            if (caption := attempt(avoid := (*avoid, *new))).text:
                attempts.append((caption, avoid))
        return min(attempts, key=lambda tried: len(faults(tried[0])))

    def _misnamed(self, caption: Caption) -> list[str]:
        """SigLIP tells a carton from a bottle better than the model does."""
        containers = form_names("container")
        if not (self.facts.is_packet and self.facts.form[0] in containers):
            return []
        return [it for it in containers if it != self.facts.form[0] and find(f"a {it}", caption.text)]

    def _verified_text(self, caption: Caption, avoid: Sequence[str]) -> str | None:
        """A last try at a sentence for files. The model is no longer told the doubtful text that it keeps copying."""
        if (summed := summary(self.facts, self.brief)) and (sure := without_unverified(summed)):
            return sure  # the model would make up the field that it is not told
        claimed = content_words(" ".join(caption.text[it.start : it.end] for it in unverified(caption)))
        text = tuple(line for line in self.cues.text if not claimed & content_words(line))
        fields = tuple(field for field in self.cues.fields if not claimed & content_words(field[1]))
        avoid = tuple(dict.fromkeys(avoid)) * self.prompter.can_avoid_words
        request = self.prompter.request(replace(self.cues, text=text, fields=fields), avoid)
        return without_unverified(self._written([request], [None])[0]) or None

    def _written(
        self, requests: Sequence[Request], about: Sequence[Anchor | None], *, with_notes: bool = True
    ) -> list[Caption]:
        captions = []
        for request, reply, anchor in zip(requests, self.prompter.view.generate(requests), about, strict=True):
            draft = self.prompter.read(request, reply)
            text, lines = settle_draft(self.view, SHORT_TASK, draft.text, self.facts.lines)
            self.facts = replace(self.facts, lines=tuple(lines))
            text = with_printed_total(text, dict(self.facts.fields).get("total", ""))
            caption = fitted(reworded(draft, text), self.prompter.limit, self.brief.omit)
            caption = self._with_every_note(caption) if with_notes and self.cues.notes and caption.text else caption
            named = (
                it for it in ([anchor] if anchor else propose_anchors(lines, caption.text)) if it.is_in(caption.text)
            )
            captions.append(check(replace(caption, anchor=next((it.word for it in named), None)), self.facts))
        judged = [self.prompter.judged(self.cues, *asked) for asked in zip(requests, captions, strict=True)]
        inspected = iter(self.inspect([it for it, marked in zip(captions, judged, strict=True) if not marked]))
        return [marked or next(inspected) for marked in judged]

    def _with_every_note(self, caption: Caption) -> Caption:
        """What the user knows and the model left out follows in brackets, where there is room."""
        notes = (note for notes in (self.facts.context, self.facts.tagged) for note in split_notes(notes))
        said, omit = content_words(caption.text), self.brief.omit
        left = [
            note for note in dict.fromkeys(notes) if not content_words(note) <= said and not omitted_spans(note, omit)
        ]
        brackets = f"({', '.join(left)})"
        scene = shorten(caption.text, self.prompter.limit.less(brackets)) if left else ""
        return reworded(caption, f"{without_full_stop(scene)} {brackets}.") if scene else caption

    def _is_sure(self, request: Request, caption: Caption) -> bool:
        if not isinstance(view := self.prompter.view, SteerableView):
            return True
        told = content_words(" ".join(self.cues.text))
        agreed = [
            it
            for it in mentions(caption.text, self.facts.lines)
            if all(word.confidence >= LIKELY_READ or told.isdisjoint(content_words(word.text)) for word in it.words)
        ]
        guesses = (it for it in unverified(caption) if not any(a.start <= it.start and it.end <= a.end for a in agreed))
        edges = [edge for it in guesses for edge in (it.start, it.end)]
        scores = view.score(request.prompt, [request.prefix + caption.text[:edge].rstrip() for edge in edges])
        return all(after - before >= SURE_OF_A_NAME for before, after in zip(scores[::2], scores[1::2], strict=True))

    def _quotable(self) -> list[ReadLine]:
        return [line for line in self.facts.lines if not omitted_spans(line.text, self.brief.omit)]


def _unsound(caption: Caption) -> list[str]:
    doubted = [caption.text[it.start : it.end].split()[-1] for it in caption.doubts if it.score < LIKELIER_FALSE]
    return doubted + DOUBLED.findall(caption.text)


def _riskiest(caption: Caption) -> list[str]:
    """The doubted words, and the last ones that the writer chose, since a caption ends with its least sure detail."""
    free = (it[0] for it in WORD.finditer(caption.text) if not is_covered(it.span(), caption.evidence))
    last = [word for word in free if word.lower() not in FUNCTION_WORDS][-2:]
    return [*(caption.text[it.start : it.end].split()[-1] for it in caption.doubts), *last]


def _unverified(caption: Caption) -> list[str]:
    """Every word of such a claim, or a surname would come back alone. A quotation is stopped at its mark."""
    opened = {start for start, _ in quotations(caption.text)}
    claims = ('"' if it.start in opened else caption.text[it.start : it.end] for it in unverified(caption))
    return [word for claim in claims for word in claim.split()]
