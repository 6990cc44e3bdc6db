"""A photo's captions in one style: draft, settle the spelling, refine under the anchors, fit and check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cutline.encoders.reading import ReadLine
from cutline.engines.protocol import LogitFilter, View
from cutline.errors import PhotoError
from cutline.language.claims import names
from cutline.language.sentences import close
from cutline.language.shorten import shorten
from cutline.options import Options
from cutline.record import Caption, Style
from cutline.signs.anchors import Anchor, focus_on, propose_anchors
from cutline.signs.graphs import in_reading_order
from cutline.signs.guesses import is_sure_of_a_name, without_guessed_place
from cutline.signs.names import complete_name
from cutline.signs.quoting import is_about_signs, lead_with
from cutline.signs.refine import SIGNS_IN_A_SENTENCE, other_views, refine, unsaid_anchors
from cutline.signs.spelling import settle_draft, settle_lines
from cutline.writing.check import find_evidence
from cutline.writing.context import with_context
from cutline.writing.draft import Brief, Draft, brief_for, write_draft
from cutline.writing.omit import omitted_spans, without_omitted
from cutline.writing.readings import phrase

PROMINENT = 0.05
"""Text with a lower anchor score leads the draft only if the scene itself is about signs."""


@dataclass(frozen=True)
class Writer:
    view: View
    options: Options
    style: Style
    capable: bool
    guides: tuple[LogitFilter, ...] = ()

    def write(self, lines: Sequence[ReadLine], count: int) -> tuple[list[Caption], list[ReadLine]]:
        """Up to `count` captions, and the lines with their spelling settled."""
        brief, draft = self._draft(lines)
        text, lines = settle_draft(self.view, brief.prompt, draft.text, lines)
        if brief.one_sentence and not brief.steered:
            text = without_guessed_place(self.view, brief.prompt, text, lines)
        lines = settle_lines(self.view, lines, text, signs=count + SIGNS_IN_A_SENTENCE)
        draft = replace(draft, text=text)
        quotable = [line for line in lines if not omitted_spans(line.text, brief.omit)]

        first, anchor = self._first(brief, draft, quotable)
        further = other_views(self.view, brief, draft, unsaid_anchors(first.text, quotable)[: count - 1])
        best, *others = (self._finish(*written, brief, lines) for written in [(first, anchor), *further])
        if not best.text:
            raise PhotoError("nothing is left of the caption without the words to omit")
        return [best, *(caption for caption in others if caption.anchor)], lines

    def transcribe(self, lines: Sequence[ReadLine]) -> tuple[list[Caption], list[ReadLine]]:
        """Alt text for a picture that is only words: those words."""
        brief = self._brief(has_text=True)
        lines = settle_lines(self.view, lines, "", signs=len(lines))
        text = phrase([word for line in in_reading_order(lines) for word in line.words])
        if omitted_spans(text, brief.omit) or not brief.limit.allows(text):
            return self.write(lines, 1)
        anchor = next((anchor.word for anchor in propose_anchors(lines)), None)
        return [Caption(text, anchor, find_evidence(text, lines, self.options, all_quoted=True), self.style)], lines

    def _brief(self, *, has_text: bool) -> Brief:
        brief = brief_for(self.options, self.style, capable=self.capable, has_text=has_text)
        return replace(brief, guides=self.guides)

    def _draft(self, lines: Sequence[ReadLine]) -> tuple[Brief, Draft]:
        brief = self._brief(has_text=any(anchor.score >= PROMINENT for anchor in propose_anchors(lines)))
        has_lettering = bool(propose_anchors(lines, garbled=True))
        if has_lettering:  # beams steer round a name, since its letters are unlikely tokens
            brief = replace(brief, beams=1)
        draft, reading = write_draft(self.view, brief), self._brief(has_text=True)
        if reading.prompt != brief.prompt and is_about_signs(draft.text):  # the model may read what the OCR could not
            second = write_draft(self.view, reading)
            if has_lettering or is_sure_of_a_name(self.view, reading.prompt, second.text):
                return reading, second
        return brief, draft

    def _first(self, brief: Brief, draft: Draft, lines: Sequence[ReadLine]) -> tuple[Draft, Anchor | None]:
        focus = focus_on(self.options.focus, lines) if self.options.focus else None
        if focus and brief.one_sentence:
            if focus.is_in(draft.text) and len(names(draft.text)) <= 1:
                return replace(draft, text=complete_name(self.view, brief.prompt, draft.text, focus)), focus
            return lead_with(self.view, brief, draft, [focus])[0], focus
        text = refine(self.view, brief, draft.text, lines)
        if focus:
            opening = lead_with(self.view, brief, draft, [focus])[0].text
            return replace(draft, text=f"{opening} {text}"), focus
        not_found = (f"no text like {self.options.focus!r} was read",) if self.options.focus else ()
        anchor = next((anchor for anchor in propose_anchors(lines, text) if anchor.is_in(text)), None)
        return Draft(text, draft.warnings + not_found), anchor

    def _finish(self, draft: Draft, anchor: Anchor | None, brief: Brief, lines: Sequence[ReadLine]) -> Caption:
        text = shorten(draft.text, brief.limit)
        if notes := ", ".join(filter(None, (self.options.context, self.options.tagged))):
            text = with_context(self.view, text, notes, brief.limit)
        text = shorten(close(without_omitted(text, brief.omit)), brief.limit)
        anchor_word = anchor.word if anchor and anchor.is_in(text) else None
        return Caption(text, anchor_word, find_evidence(text, lines, self.options), self.style, draft.warnings)
