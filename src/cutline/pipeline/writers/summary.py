"""A receipt, a chart, a diagram or a screen, summed up from what was read. A small model would add mistakes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from cutline.language.edits import find
from cutline.language.values import CURRENCIES
from cutline.language.words import fold
from cutline.pipeline.brief import Brief
from cutline.pipeline.check import check, unverified
from cutline.pipeline.facts import Facts
from cutline.pipeline.fitting import omitted_spans
from cutline.record import Caption, Evidence

QUOTE, AROUND = '"', ".,;:•· "
ICONS = re.compile(r"[\u2190-\u21ff\u25a0-\u27bf] ?| \N{MULTIPLICATION SIGN}$")
"""Arrows, shapes and dingbats, which the OCR makes of icons and of a legend's keys."""
MAX_COMPARED, ALT_CHARACTERS = 6, 125
SPREADS = (("bar chart",), ("box plot",), ("violin plot",), ("histogram",))
"""The forms that may have their measure on the horizontal axis."""


def summary(facts: Facts, brief: Brief) -> Caption | None:
    """The fullest sentence that fits, or None if the fields do not say what the picture is."""

    def allowed(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(text for text in texts if not omitted_spans(text, brief.omit))

    def first_of(fields: Mapping[str, str]) -> str | None:
        texts = allowed(filter(brief.limit.allows, _sentences(told, fields)))
        if brief.style == "alt":
            texts = (*(it for it in texts if len(it) <= ALT_CHARACTERS), *texts)
        if texts and not brief.one_sentence:
            return next(filter(brief.limit.allows, _with_other_labels(texts[0], allowed(facts.labels))))
        return next(iter(texts), None)

    told = replace(facts, form=allowed(facts.form), gist=allowed(facts.gist), compared=allowed(facts.compared))
    fields = {name: value for name, value in facts.fields if allowed([value])}
    if not (text := first_of(fields)):
        return None
    # A sender in lower case would not look like a claim, and so would pass unchecked.
    sender = (Evidence(*span, "unverified") for name, it in facts.fields if name == "from" for span in find(it, text))
    caption = check(Caption(text, evidence=tuple(sender), style=brief.style), facts)
    doubted = [text[it.start : it.end] for it in unverified(caption)]
    if total := fields.get("total"):  # an amount is worth having without its currency
        fields["total"] = " ".join(it for it in total.split() if not (it in doubted and it in CURRENCIES))
    sure = {name: value for name, value in fields.items() if not any(it in value for it in doubted)}
    return replace(caption, verified_text=first_of(sure)) if doubted else caption


def _sentences(facts: Facts, fields: Mapping[str, str]) -> Iterator[str]:
    """From the fullest to the shortest."""
    gist = [it for it in facts.gist if not any(fold(it) in fold(value) for _, value in facts.fields)]
    if facts.kind == "screenshot":
        yield from _of_a_screen(facts, fields.get("title"), gist) if facts.gist else ()
    elif facts.kind != "document":
        yield from _of_a_figure(facts, fields, gist)
    elif fields and ("total" in dict(facts.fields) or facts.form == ("receipt",)):
        phrases = {"from": "from {}", "date": "dated {}", "total": "with a total of {}"}
        said = ", ".join(phrases[name].format(value) for name, value in fields.items())
        yield f"{(*facts.form, facts.kind)[0].capitalize()} {said.removesuffix('.')}."


def _of_a_screen(facts: Facts, title: str | None, gist: Sequence[str]) -> Iterator[str]:
    if title and title.endswith("."):  # it is a message
        title, gist = None, facts.gist
    opening = f"Screenshot of a {(*facts.form, 'window')[0]}" + (f" headed {_quoted(title)}" if title else "")
    called = "with fields labeled" if gist[1:] and all(it.endswith(":") for it in gist) else "with the text"
    return _with_passages(opening, called, gist)


def _of_a_figure(facts: Facts, fields: Mapping[str, str], gist: Sequence[str]) -> Iterator[str]:
    title, across = fields.get("title"), fields.get("horizontal axis")
    up = fields["vertical axis"].split(" | ") if "vertical axis" in fields else []
    beside = next((texts for row in facts.rows if across in (texts := [cell.line.text for cell in row])), [])
    if up[1:]:  # each panel has its own
        up, across = up * bool(facts.form), across if set(beside) == {across} else None
    if not up and across and facts.form in SPREADS:
        up, across = [across], None
    axes = f"of {_listed(up)}" + (f" against {_listed([across])}" if across else "") if up else ""
    # SigLIP takes any panels on white for a chart.
    noun = (*facts.form, facts.kind if facts.kind != "chart" or title or axes else "figure")[0].capitalize()
    noun += "s" * bool(up and (up[1:] or beside.count(across or "") > 1))
    if title and axes and across:
        yield f"{noun} titled {_quoted(title)}, {axes}."
    opening = f"{noun} titled {_quoted(title)}" if title else f"{noun} {axes}".strip()
    if facts.kind == "chart" and (title or (axes and across)):
        yield _closed(opening)
    elif facts.compared and facts.form not in ((), ("table",)):
        yield from _with_passages(opening, "comparing", facts.compared[:MAX_COMPARED], of=len(facts.compared))
    else:
        yield from _with_passages(opening, "with labels including" if gist[1:] else "with the label", gist)
    if title and axes:
        yield f"{noun} {axes}."


def _with_passages(opening: str, called: str, passages: Sequence[str], *, of: int = 0) -> Iterator[str]:
    """Fewer and fewer of them, and "others" for the rest `of` a set. An opening stands alone only if it quotes."""
    for count in range(len(passages), 0, -1):
        listed = _listed(passages[:count], *["others"] * (count < of))
        yield _closed(f"{opening}{',' * opening.endswith(QUOTE)} {called} {listed}")
    if opening.endswith(QUOTE):
        yield _closed(opening)


def _with_other_labels(sentence: str, labels: Sequence[str]) -> Iterator[str]:
    """A long description, from the fullest to the shortest."""
    others = list({fold(it): it for it in labels if fold(it) not in fold(sentence)}.values())
    for count in range(len(others), 0, -1):
        yield _closed(f"{sentence} Its other text includes {_listed(others[:count])}")
    yield sentence


def _quoted(text: str) -> str:
    return QUOTE + text.replace(QUOTE, "'") + QUOTE


def _listed(passages: Sequence[str], *unquoted: str) -> str:
    quoted = (_quoted(ICONS.sub("", it).strip(AROUND)) for it in passages)
    *others, last = *quoted, *unquoted
    return f"{', '.join(others)} and {last}" if others else last


def _closed(sentence: str) -> str:
    return sentence + "." * (sentence.removesuffix(QUOTE)[-1] not in ".?!")
