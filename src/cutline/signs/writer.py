"""A photo's captions in one style: draft, settle the spelling, refine under the anchors, fit and check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from PIL.Image import Image

from cutline.encoders.reading import ReadLine
from cutline.engines.protocol import LogitFilter, View
from cutline.errors import PhotoError
from cutline.language.claims import names
from cutline.language.shorten import shorten
from cutline.record import Caption
from cutline.signs.anchors import Anchor, focus_on, propose_anchors
from cutline.signs.guesses import is_sure_of_a_name, without_guessed_place
from cutline.signs.names import complete_name
from cutline.signs.quoting import is_about_signs, lead_with
from cutline.signs.refine import SIGNS_IN_A_SENTENCE, other_views, refine, unsaid_anchors
from cutline.signs.spelling import settle_draft, settle_lines
from cutline.writing.brief import Brief
from cutline.writing.context import with_context
from cutline.writing.draft import Draft, Prompting, prompting_for, write_draft
from cutline.writing.facts import Facts
from cutline.writing.fitting import ALL_OMITTED, fitted, omitted_spans

PROMINENT = 0.05
"""Text with a lower anchor score leads the draft only if the scene itself is about signs."""


class Guide(Protocol):
    filter: LogitFilter

    def credit(self, facts: Facts, captions: Sequence[Caption]) -> Facts: ...


@dataclass(frozen=True)
class SignWriter:
    picture: Image
    view: View
    capable: bool
    guide: Guide | None = None

    def write(self, facts: Facts, brief: Brief) -> tuple[list[Caption], Facts]:
        captions, lines = self._compose(facts, brief)
        facts = replace(facts, lines=tuple(lines))
        return captions, self.guide.credit(facts, captions) if self.guide else facts

    def _compose(self, facts: Facts, brief: Brief) -> tuple[list[Caption], list[ReadLine]]:
        asked, draft = self._draft(facts, brief)
        text, lines = settle_draft(self.view, asked.prompt, draft.text, facts.lines)
        if asked.one_sentence and not asked.steered:
            text = without_guessed_place(self.view, asked.prompt, text, lines)
        lines = settle_lines(self.view, lines, text, signs=brief.count + SIGNS_IN_A_SENTENCE)
        draft = replace(draft, text=text)
        quotable = [line for line in lines if not omitted_spans(line.text, brief.omit)]

        first, anchor = self._first(asked, draft, quotable, brief.focus)
        further = other_views(self.view, asked, draft, unsaid_anchors(first.text, quotable)[: brief.count - 1])
        best, *others = (self._finish(*written, facts, brief) for written in [(first, anchor), *further])
        if not best.text:
            raise PhotoError(ALL_OMITTED)
        return [best, *(caption for caption in others if caption.anchor)], lines

    def _draft(self, facts: Facts, brief: Brief) -> tuple[Prompting, Draft]:
        def prompting(*, has_text: bool) -> Prompting:
            asked = prompting_for(brief, facts.context, capable=self.capable, has_text=has_text)
            return replace(asked, guides=(self.guide.filter,) if self.guide else ())

        asked = prompting(has_text=any(anchor.score >= PROMINENT for anchor in propose_anchors(facts.lines)))
        has_lettering = bool(propose_anchors(facts.lines, garbled=True))
        if has_lettering:  # beams steer round a name, since its letters are unlikely tokens
            asked = replace(asked, beams=1)
        draft, reading = write_draft(self.view, asked), prompting(has_text=True)
        if reading.prompt != asked.prompt and is_about_signs(draft.text):  # the model may read what the OCR could not
            second = write_draft(self.view, reading)
            if has_lettering or is_sure_of_a_name(self.view, reading.prompt, second.text):
                return reading, second
        return asked, draft

    def _first(
        self, brief: Prompting, draft: Draft, lines: Sequence[ReadLine], wanted: str | None
    ) -> tuple[Draft, Anchor | None]:
        focus = focus_on(wanted, lines) if wanted else None
        if focus and brief.one_sentence:
            if focus.is_in(draft.text) and len(names(draft.text)) <= 1:
                return replace(draft, text=complete_name(self.view, brief.prompt, draft.text, focus)), focus
            return lead_with(self.view, brief, draft, [focus])[0], focus
        text = refine(self.view, brief, draft.text, lines)
        if focus:
            opening = lead_with(self.view, brief, draft, [focus])[0].text
            return replace(draft, text=f"{opening} {text}"), focus
        not_found = (f"no text like {wanted!r} was read",) if wanted else ()
        anchor = next((anchor for anchor in propose_anchors(lines, text) if anchor.is_in(text)), None)
        return Draft(text, draft.warnings + not_found), anchor

    def _finish(self, draft: Draft, anchor: Anchor | None, facts: Facts, brief: Brief) -> Caption:
        text = shorten(draft.text, brief.limit)
        if notes := ", ".join(filter(None, (facts.context, facts.tagged))):
            text = with_context(self.view, text, notes, brief.limit)
        caption = fitted(Caption(text, style=brief.style, warnings=draft.warnings), brief.limit, brief.omit)
        return replace(caption, anchor=anchor.word if anchor and anchor.is_in(caption.text) else None)
