"""The default writer: a small model with our adapter, which was trained to use the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from cutline.engines.adapter import AdaptableView, Manner
from cutline.engines.judge import JudgedView
from cutline.engines.protocol import LogitFilter, Reply, Request, SteerableView, View
from cutline.language.edits import find, in_order
from cutline.language.sentences import has_a_sentence
from cutline.language.shorten import Limit
from cutline.language.tidy import without_loops
from cutline.language.words import count_words
from cutline.pipeline.brief import Brief
from cutline.pipeline.facts import SCENES
from cutline.pipeline.fitting import fitted
from cutline.pipeline.judging import judged
from cutline.pipeline.prompts import Cues
from cutline.pipeline.writers.refiner import Prompter
from cutline.pipeline.writers.stock import StockWriter, bans, max_tokens, tidied
from cutline.record import Caption, Evidence

BEAMS = 3


@dataclass(frozen=True)
class AdapterWriter(StockWriter):
    manner: Manner

    def _prompter(self, view: View, brief: Brief, guides: tuple[LogitFilter, ...]) -> Prompter:
        """The adapter has learnt no instructions, so one of the user's goes to the stock model."""
        if brief.instruction:
            return super()._prompter(view, brief, guides)
        return AdapterPrompter(cast(AdaptableView, view).adapted(), self.manner, brief, guides)


@dataclass(frozen=True)
class AdapterPrompter:
    view: SteerableView
    manner: Manner
    brief: Brief
    guides: tuple[LogitFilter, ...] = ()
    can_avoid_words = True

    @property
    def limit(self) -> Limit:
        """A house style may run longer than ours."""
        usual = self.brief.limit
        return replace(usual, words=self.brief.words or max(usual.words, self.manner.words * 3 // 2))

    def request(self, cues: Cues, avoid: Sequence[str] = (), sign: str | None = None) -> Request:
        paragraph = not self.brief.one_sentence
        words = min(cues.usual_words(paragraph=paragraph, sentence=self.manner.words), self.limit.words)
        cues = replace(cues, paragraph=paragraph, words=words, about_a_sign=sign is not None)
        cues = cues if self.manner.knows_subjects else replace(cues, likely_subjects=())
        rules = (*bans(self.view, self.brief, avoid), *self.guides)
        beams = 1 if paragraph or sign else BEAMS
        stop = _has_its_sentence if sign else None
        return Request(cues.for_adapter(), max_tokens(self.limit), f'"{sign}"\n' if sign else "", rules, stop, beams)

    def read(self, request: Request, reply: Reply) -> Caption:
        text = " ".join((reply.text.partition("\n")[2] if request.prefix else reply.text).split())
        if reply.cut or count_words(without_loops(text)) < count_words(text):
            return tidied(Reply(text, reply.cut), self.brief)
        house = (Evidence(*span, "context") for phrase in self.manner.phrases for span in find(phrase, text))
        others = (Caption(" ".join(other.split())) for other in reply.runners_up)
        fitting = tuple(it.text for it in others if it.text and it == fitted(it, self.limit, self.brief.omit))
        return Caption(text, evidence=in_order(house), style=self.brief.style, runners_up=fitting)

    def judged(self, cues: Cues, request: Request, caption: Caption) -> Caption | None:
        """The judge has learnt single sentences about a whole picture."""
        if not (isinstance(self.view, JudgedView) and self.brief.one_sentence and caption.text) or request.prefix:
            return None
        marked = judged(self.view, self.request(cues), caption)
        # It has seen few pages, and no caption that was told names, so it cannot weigh those as a whole.
        return marked if cues.kind in (*SCENES, "packet") and not cues.notes else replace(marked, confidence=None)


def _has_its_sentence(reply: str) -> bool:
    return has_a_sentence(reply.partition("\n")[2])
