"""A photo's captions in one style: draft, settle the spelling, refine under the anchors, fit and check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cutline.encoders.reading import ReadLine
from cutline.engines.protocol import View
from cutline.errors import PhotoError
from cutline.evidence.draft import Brief, Draft, brief_for, write_draft
from cutline.language.sentences import close
from cutline.language.shorten import Limit, shorten
from cutline.language.words import content_words
from cutline.options import Options
from cutline.record import Caption, Style
from cutline.selection.anchors import Anchor, focus_on, propose_anchors
from cutline.selection.graphs import in_reading_order
from cutline.writing import refine
from cutline.writing.check import find_evidence
from cutline.writing.context import with_context
from cutline.writing.omit import omitted_spans, without_omitted
from cutline.writing.spelling import settle_draft, settle_lines

# Anchor scores are about the height of the print, as a fraction of the photo.
WORTH_READING = 0.02
WORTH_ADDING_TO_SIGNS, WORTH_ADDING = 0.02, 0.05
RIVAL_SHARE = 0.4
"""A further sign joins a sentence only if it scores this share of the best one's score."""
COMFORTABLE: dict[Style, Limit] = {"caption": Limit(24), "alt": Limit(30, 125), "long": Limit(1000)}
MAX_SIGNS = 2
MAX_SIGNS_WHEN_LONG = 5
MAX_OVERLAP = 0.6


@dataclass(frozen=True)
class Writer:
    view: View
    options: Options
    style: Style
    capable: bool

    def write(self, lines: Sequence[ReadLine], count: int) -> tuple[list[Caption], list[ReadLine]]:
        """Up to `count` captions, and the lines with their spelling settled."""
        brief, draft = self._draft(lines)
        text, lines = settle_draft(self.view, brief.prompt, draft.text, lines)
        likely = self._anchors(lines, text)[: count + MAX_SIGNS]
        lines = settle_lines(self.view, lines, [line for anchor in likely for line in anchor.graph], text)
        draft = replace(draft, text=text)

        written = [self._first(brief, draft, lines)]
        unsaid = [anchor for anchor in self._anchors(lines, text) if not refine.says(written[0][0].text, anchor)]
        further = unsaid[: count - 1]
        for new, anchor in zip(refine.lead_with(self.view, brief, draft, further), further, strict=True):
            new = replace(new, text=settle_draft(self.view, brief.prompt, new.text, lines)[0])
            if all(_overlap(new.text, earlier.text) <= MAX_OVERLAP for earlier, _ in written):
                written.append((new, anchor))

        first, *others = (self._finish(draft, anchor, brief, lines) for draft, anchor in written)
        if not first.text:
            raise PhotoError("nothing is left of the caption without the words to omit")
        return [first, *(caption for caption in others if caption.anchor)], lines

    def transcribe(self, lines: Sequence[ReadLine]) -> tuple[list[Caption], list[ReadLine]]:
        """Alt text for a picture that is only words."""
        brief = brief_for(self.options, self.style, capable=self.capable, has_text=True)
        lines = settle_lines(self.view, lines, lines, "")
        words = [word for line in in_reading_order(lines) for word in line.words]
        kept = [word for word in words if not omitted_spans(word.text, brief.omit)][: brief.limit.words]
        if not kept:
            return self.write(lines, 1)
        text = refine.phrase(kept)[: brief.limit.characters]
        return [Caption(text, kept[0].text, find_evidence(text, lines, self.options), self.style)], lines

    def _draft(self, lines: Sequence[ReadLine]) -> tuple[Brief, Draft]:
        has_text = any(anchor.score >= WORTH_READING for anchor in self._anchors(lines, ""))
        brief = brief_for(self.options, self.style, capable=self.capable, has_text=has_text)
        draft = write_draft(self.view, brief)
        reading = brief_for(self.options, self.style, capable=self.capable, has_text=True)
        if reading != brief and refine.is_about_signs(draft.text):  # the model may read what the OCR could not
            return reading, write_draft(self.view, reading)
        return brief, draft

    def _anchors(self, lines: Sequence[ReadLine], text: str) -> list[Anchor]:
        return propose_anchors([line for line in lines if not omitted_spans(line.text, self.options.omit)], text)

    def _first(self, brief: Brief, draft: Draft, lines: Sequence[ReadLine]) -> tuple[Draft, Anchor | None]:
        anchors = self._anchors(lines, draft.text)
        if self.options.focus:
            focus = focus_on(self.options.focus, lines)
            if focus is None:
                draft = replace(draft, warnings=(*draft.warnings, f"no text like {self.options.focus!r} was read"))
            elif refine.says(draft.text, focus):
                return replace(draft, text=refine.complete_name(self.view, brief.prompt, draft.text, focus)), focus
            else:
                return refine.lead_with(self.view, brief, draft, [focus])[0], focus
        text = draft.text
        for anchor in anchors[:MAX_SIGNS_WHEN_LONG]:
            text = refine.complete_name(self.view, brief.prompt, text, anchor)
        text = self._with_signs(text, brief, lines, best=anchors[0].score if anchors else 0)
        return replace(draft, text=text), next((anchor for anchor in anchors if refine.says(text, anchor)), None)

    def _with_signs(self, text: str, brief: Brief, lines: Sequence[ReadLine], best: float) -> str:
        """Add the prominent signs that the text leaves out, as many as there is room for."""
        said = [line for line in lines if refine.says(text, Anchor(line, (line,), 0))]
        unsaid = self._anchors([line for line in lines if line not in said], text)
        if not brief.one_sentence:
            signs = [anchor for anchor in unsaid if anchor.score >= WORTH_READING][:MAX_SIGNS_WHEN_LONG]
            ending = refine.quote_in_new_sentence(text, signs).removeprefix(text)
            kept = shorten(text, brief.limit.less(ending))
            return refine.quote_in_new_sentence(kept, signs) if kept else text
        floor = max(WORTH_ADDING_TO_SIGNS if refine.is_about_signs(text) else WORTH_ADDING, RIVAL_SHARE * best)
        signs = [anchor for anchor in unsaid if anchor.score >= floor][: MAX_SIGNS - bool(said)]
        for count in range(len(signs), 0, -1):
            longer = refine.quote_in_sentence(text, signs[:count])
            if COMFORTABLE[self.style].allows(longer) and brief.limit.allows(longer):
                return longer
        if not signs or said:
            return text
        # The main sign is worth more than the draft's last phrases.
        for words in range(len(text.split()), 1, -1):
            longer = refine.quote_in_sentence(shorten(text, Limit(words)), signs[:1])
            if COMFORTABLE[self.style].allows(longer) and brief.limit.allows(longer):
                return longer
        return text

    def _finish(self, draft: Draft, anchor: Anchor | None, brief: Brief, lines: Sequence[ReadLine]) -> Caption:
        text = draft.text
        if self.options.context:
            text = with_context(text, self.options.context)
        text = shorten(close(without_omitted(text, brief.omit)), brief.limit)
        anchor_word = anchor.word if anchor and refine.says(text, anchor) else None
        return Caption(text, anchor_word, find_evidence(text, lines, self.options), self.style, draft.warnings)


def _overlap(first: str, second: str) -> float:
    """Jaccard similarity, as in MACap's Eq. 14."""
    ours, theirs = content_words(first), content_words(second)
    return len(ours & theirs) / max(len(ours | theirs), 1)
