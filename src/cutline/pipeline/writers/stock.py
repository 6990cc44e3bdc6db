"""The writer for a small model as it was published. The adapter's writer and the larger model's build on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from PIL.Image import Image

from cutline.concepts.gate import guide_for
from cutline.concepts.keyword_check import likely, rescored
from cutline.engines.filters import Never, NoRepeats
from cutline.engines.protocol import Engine, LogitFilter, Reply, Request, SteerableView, View, glance
from cutline.language.sentences import has_a_sentence
from cutline.language.shorten import Limit
from cutline.language.tidy import plain_sentences, without_loops
from cutline.language.words import count_words
from cutline.options import Options
from cutline.pipeline.brief import Brief, Written
from cutline.pipeline.facts import SCENES, Facts
from cutline.pipeline.fitting import omitted_forms
from cutline.pipeline.prompts import Cues
from cutline.pipeline.scene import SceneCheck
from cutline.pipeline.writers.refiner import Inspect, Prompter, refine
from cutline.record import Caption

if TYPE_CHECKING:
    from cutline.news.article import Article
    from cutline.news.digest import Digest
    from cutline.pipeline.loading import Models
    from cutline.pipeline.news.writer import NewsWriter, WriteScene

SENTENCE_WORDS = 20
REPEAT_IN_A_SENTENCE, REPEAT_IN_A_PARAGRAPH = 5, 7  # tokens

LOOPED = "the model repeated itself, and the repeats were removed"
CUT = "the model's reply was cut short; raise --words for more"


@dataclass(frozen=True)
class StockWriter:
    engine: Engine
    models: "Models"
    follows_instructions = False

    @property
    def concurrency(self) -> int:
        return getattr(self.engine, "concurrency", 1)

    def write(self, picture: Image, facts: Facts, briefs: Sequence[Brief], options: Options) -> Written:
        has_print = facts.kind not in SCENES or facts.lines or facts.is_packet
        view = self.engine.look(picture) if has_print else glance(self.engine, picture)
        return self._write(view, facts, briefs, options)

    def describe(self, picture: Image) -> str:
        """A sentence written with no evidence, which VG-Cap compares with articles and with other photos'."""
        prompter = self._bare_prompter(self.engine.look(picture))
        (reply,) = prompter.view.generate([request := prompter.request(Cues())])
        return prompter.read(request, reply).text

    def digest(self, article: "Article", picture: Image) -> "Digest | None":
        """None, as a small model cannot summarise an article."""
        return None

    def _write(self, view: View, facts: Facts, briefs: Sequence[Brief], options: Options) -> Written:
        if facts.candidates and isinstance(view, SteerableView):
            facts = replace(facts, keywords=likely(rescored(view, facts.candidates)))
        inspect = self._scene_check(view, facts)
        gate = guide_for(view, facts.keywords) if options.guided else None

        def write_scene(facts: Facts, brief: Brief) -> Written:
            prompter = self._prompter(view, brief, (gate.filter,) if gate else ())
            captions, facts = refine(view, prompter, inspect, facts, brief)
            return Written(captions, replace(facts, keywords=gate.credit(captions)) if gate else facts)

        write = self._news_writer(view, write_scene, briefs[0]).write if facts.is_news else write_scene
        captions: list[Caption] = []
        for brief in briefs:
            written, facts = write(facts, brief)
            captions += written
        return Written(captions, facts)

    def _prompter(self, view: View, brief: Brief, guides: tuple[LogitFilter, ...]) -> Prompter:
        return StockPrompter(view, brief, guides)

    def _bare_prompter(self, view: View) -> Prompter:
        return StockPrompter(view, Brief())

    def _scene_check(self, view: View, facts: Facts) -> Inspect:
        return SceneCheck(view, facts, None if isinstance(view, SteerableView) else self.models.siglip()).inspect

    def _news_writer(self, view: View, scene: "WriteScene", main: Brief) -> "NewsWriter":
        from cutline.pipeline.news.writer import NewsWriter

        return NewsWriter(scene, main)


@dataclass(frozen=True)
class StockPrompter:
    view: View
    brief: Brief
    guides: tuple[LogitFilter, ...] = ()

    @property
    def limit(self) -> Limit:
        return self.brief.limit

    @property
    def can_avoid_words(self) -> bool:
        return isinstance(self.view, SteerableView)

    def request(self, cues: Cues, avoid: Sequence[str] = (), sign: str | None = None) -> Request:
        if sign and isinstance(self.view, SteerableView):  # it would not do as it was asked, so its reply is begun
            return replace(self._request(cues, ('"', "says", "reads")), prefix=f'A sign that reads "{sign}" is')
        return self._request(cues, avoid, about_sign(sign))

    def read(self, request: Request, reply: Reply) -> Caption:
        return tidied(reply, self.brief, stopped=self._is_enough(reply.text))

    def judged(self, cues: Cues, request: Request, caption: Caption) -> None:
        return None

    def _task(self, cues: Cues, avoid: Sequence[str]) -> str:
        told = () if isinstance(self.view, SteerableView) else avoid
        return cues.for_small_model() + f"\nDo not use these words: {', '.join(told)}" * bool(told)

    def _request(self, cues: Cues, avoid: Sequence[str], about: str = "") -> Request:
        brief = self.brief
        words = min(self.limit.words, SENTENCE_WORDS) if brief.one_sentence else self.limit.words
        task = self._task(replace(cues, paragraph=not brief.one_sentence, words=words), avoid)
        prompt = "\n".join(filter(None, (task, brief.instruction, about)))
        rules = (*bans(self.view, brief, avoid), *self.guides) if isinstance(self.view, SteerableView) else ()
        return Request(prompt, max_tokens(self.limit), "", rules, self._is_enough)

    def _is_enough(self, text: str) -> bool:
        return count_words(text) > self.limit.words + 2 or (self.brief.one_sentence and has_a_sentence(text))


def about_sign(sign: str | None) -> str:
    return f'Make it about this text in the picture, and quote the text exactly: "{sign}"' if sign else ""


def max_tokens(limit: Limit) -> int:
    return 2 * limit.words + 24


def bans(view: SteerableView, brief: Brief, avoid: Sequence[str]) -> tuple[LogitFilter, ...]:
    """A word is stopped at its first token: at its last, the model would only misspell it."""
    omitted = (it for form in omitted_forms(brief.omit) for it in (form, form.lower(), form.title(), form.upper()))
    runs = []
    for *before, last in map(str.split, dict.fromkeys((*omitted, *avoid))):
        runs.append((view.encode(" " + " ".join(before)) if before else []) + view.encode(f" {last}")[:1])
    repeat = REPEAT_IN_A_SENTENCE if brief.one_sentence else REPEAT_IN_A_PARAGRAPH
    return Never(tuple(map(tuple, runs))), NoRepeats(repeat)


def tidied(reply: Reply, brief: Brief, *, stopped: bool = False) -> Caption:
    unlooped = without_loops(reply.text)
    looped = count_words(unlooped) < count_words(reply.text)
    text = plain_sentences(unlooped if looped else reply.text, cut=(reply.cut or stopped) and not looped)
    was_cut = reply.cut and not looped and not (brief.one_sentence and re.search(r"[.!?]", reply.text))
    return Caption(text, style=brief.style, warnings=(LOOPED,) * looped + (CUT,) * was_cut)
