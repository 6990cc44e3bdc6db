"""The second step: captions from the facts. `writers/` has a writer for each sort of model."""

from collections.abc import Sequence
from dataclasses import replace

from PIL.Image import Image

from cutline.language.edits import find
from cutline.options import Options
from cutline.pipeline.brief import Brief, Written, briefs
from cutline.pipeline.check import check
from cutline.pipeline.facts import Facts
from cutline.pipeline.fitting import omitted_spans
from cutline.pipeline.loading import Models
from cutline.pipeline.writers.plain import plain_captions, quoted_line
from cutline.pipeline.writers.summary import summary
from cutline.reading.anchors import line_named
from cutline.reading.lines import phrase
from cutline.record import Caption, Style


def write(models: Models, picture: Image, facts: Facts, options: Options) -> Written:
    """Captions in the order of their styles. A transcript, a decoration and the like load no model."""
    wanted = briefs(options)
    captions, left = ([], wanted) if models.trained_run else plain_captions(picture, facts, wanted)
    summaries = _summaries(facts, left) if models.has_shipped_writer else {}
    captions += summaries.values()
    if left := [brief for brief in left if brief.style not in summaries or brief.count > 1]:
        written = models.writer().write(picture, facts, left, options)
        if written.facts.is_checked:
            captions = [check(caption, facts) for caption in captions]
        else:
            written = _held_to_focus(written, facts, left)
        firsts = {caption.style: caption for caption in reversed(written.captions)}
        captions += [it for it in written.captions if it.style not in summaries or it is not firsts[it.style]]
        facts = written.facts
    styles = [brief.style for brief in wanted]
    return Written(sorted(captions, key=lambda caption: styles.index(caption.style)), facts)


def _summaries(facts: Facts, wanted: Sequence[Brief]) -> dict[Style, Caption]:
    """They stand in for the model's first caption, unless it is asked for more than the fields can give."""
    if facts.is_news or facts.context or facts.tagged:
        return {}
    plain = (it for it in wanted if (it.one_sentence or facts.labels) and not (it.focus or it.instruction))
    return {brief.style: caption for brief in plain if (caption := summary(facts, brief))}


def _held_to_focus(written: Written, read: Facts, wanted: Sequence[Brief]) -> Written:
    """If the focus is a whole line, a first caption that leaves it out or respells it gives way to a plain one."""
    captions, facts = list(written.captions), written.facts
    for brief in wanted:
        if not brief.focus or brief.instruction or brief.style not in ("caption", "alt") or facts.is_news:
            continue
        source = next((it for it in (facts, read) if line_named(brief.focus, it.lines)), None)
        first = next(place for place, caption in enumerate(captions) if caption.style == brief.style)
        if source and (line := line_named(brief.focus, source.lines)):
            plain = quoted_line(line, brief.style, facts.kind)
            is_allowed = brief.limit.allows(plain.text) and not omitted_spans(plain.text, brief.omit)
            if is_allowed and not find(phrase(line.words), captions[first].text):
                captions[first], facts = plain, replace(facts, lines=source.lines)
    return Written(captions, facts)
