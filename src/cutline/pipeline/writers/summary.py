"""A receipt, a chart, a diagram or a screen, summed up from what was read. A small model would add mistakes."""

import re
from collections.abc import Iterator, Mapping, Sequence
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
MAX_COMPARED = 6
SPREADS = (("bar chart",), ("box plot",), ("violin plot",), ("histogram",))
"""The forms that may have their measure on the horizontal axis."""


def summary(facts: Facts, brief: Brief) -> Caption | None:
    """The fullest sentence that fits, or None if the fields do not say what the picture is."""

    def first_of(fields: Mapping[str, str]) -> str | None:
        texts = _sentences(facts, fields)
        return next((it for it in texts if brief.limit.allows(it) and not omitted_spans(it, brief.omit)), None)

    if not (text := first_of(dict(facts.fields))):
        return None
    # A sender in lower case would not look like a claim, and so would pass unchecked.
    sender = (Evidence(*span, "unverified") for name, it in facts.fields if name == "from" for span in find(it, text))
    caption = check(Caption(text, evidence=tuple(sender), style=brief.style), facts)
    doubted = [text[it.start : it.end] for it in unverified(caption)]
    fields = dict(facts.fields)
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
    opening = f"Screenshot of a {(*facts.form, 'window')[0]}" + f' headed "{title}"' * bool(title)
    called = "with fields labeled" if gist[1:] and all(it.endswith(":") for it in gist) else "with the text"
    return _with_passages(opening, called, gist)


def _of_a_figure(facts: Facts, fields: Mapping[str, str], gist: Sequence[str]) -> Iterator[str]:
    title, across = fields.get("title"), fields.get("horizontal axis")
    up = fields["vertical axis"].split(" | ") if "vertical axis" in fields else []
    is_repeated = any([cell.line.text for cell in row].count(across or "") > 1 for row in facts.rows)
    if up[1:]:  # each panel has its own
        up, across = up * bool(facts.form), across if is_repeated else None
    if not up and across and facts.form in SPREADS:
        up, across = [across], None
    axes = f"of {_listed(up)}" + f' against "{across}"' * bool(across) if up else ""
    # SigLIP takes any panels on white for a chart.
    noun = (*facts.form, facts.kind if facts.kind != "chart" or title or axes else "figure")[0].capitalize()
    noun += "s" * bool(up and (up[1:] or is_repeated))
    if title and axes and across:
        yield f'{noun} titled "{title}", {axes}.'
    opening = f'{noun} titled "{title}"' if title else f"{noun} {axes}".strip()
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


def _listed(passages: Sequence[str], *unquoted: str) -> str:
    quoted = (QUOTE + ICONS.sub("", it).strip(AROUND).replace(QUOTE, "'") + QUOTE for it in passages)
    *others, last = *quoted, *unquoted
    return f"{', '.join(others)} and {last}" if others else last


def _closed(sentence: str) -> str:
    return sentence + "." * (sentence.removesuffix(QUOTE)[-1] not in ".?!")
