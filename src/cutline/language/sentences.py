"""Where sentences and quotations begin and end."""

import re

from cutline.language.words import AUXILIARIES, CONNECTIVES, DETERMINERS, PREPOSITIONS, WORD
from cutline.record import Span

# A full stop after one of these never ends a sentence; after the second kind, only if a new one plainly starts.
TITLES = "Mr Mrs Ms Dr Prof Sr Rev Gen Col Lt Sgt Capt Cllr Sen Rep Gov Det Insp Supt Mt vs e.g i.e"
SHORT_FORMS = "St Jr Inc Ltd Co Corp Bros Ave Rd Blvd No etc a.m p.m Jan Feb Mar Apr Aug Sep Sept Oct Nov Dec"
OPENERS = DETERMINERS | {"but", "he", "i", "in", "it", "on", "she", "there", "they", "we"}

_END = re.compile(r"""[.!?…]+["'”’)\]]*(?=\s|$)|\n\s*""")
_QUOTATION = re.compile(r""""([^"\n]+)"|“([^”\n]+)”|(?<!\w)['‘](\w(?:[^'’\n]|['’](?=\w))*)['’](?!\w)""")
_INITIALS = re.compile(r"(?:[A-Z]\.)*[A-Z]")


def sentence_spans(text: str) -> list[Span]:
    """Each sentence or line, with its closing quote and without the space round it."""
    spans, start = [], 0
    for end in [match.end() for match in _END.finditer(text) if _ends_sentence(text, match)] + [len(text)]:
        if sentence := text[start:end].strip():
            first = text.index(sentence, start)
            spans.append((first, first + len(sentence)))
        start = end
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def quotations(text: str) -> list[Span]:
    """What stands between each pair of quotation marks."""
    return [match.span(match.lastindex or 0) for match in _QUOTATION.finditer(text)]


def has_a_sentence(text: str) -> bool:
    """Whether text that is still being written has come to the end of its first sentence."""
    if not WORD.search(text) or text.count('"') % 2:
        return False
    may_go_on = re.search(r"\d\.$", text)  # "2." may become "2.5"
    return len(sentence_spans(text if may_go_on else f"{text} Name")) > 1


def without_full_stop(sentence: str) -> str:
    return re.sub(r"""[.,;:!?\s]+$|[.,](?=["”]\.?\s*$)""", "", sentence)


def close(fragment: str) -> str:
    """A fragment as a sentence: capitalised, with a full stop, and without a last word that leads nowhere."""
    text = re.sub(r"\s+([,.;:])", r"\1", " ".join(fragment.split())).lstrip(",;:.- ")
    text = re.sub(r"(?<=\w)\.\.$", ".", text)  # after "St."
    if re.search(r"""[.!?]["'”’)]*$""", text):
        return text[0].upper() + text[1:]
    while (last := re.search(r"(?:^|\s)([a-z]+|An?|The)$", text := text.rstrip(",;:-–—( "))) and _dangles(last[1]):
        text = text[: last.start()]
    return f"{text[0].upper()}{text[1:]}." if WORD.search(text) else ""


def join_with_article(head: str, tail: str) -> str:
    """Put two halves together, mending "a" or "an" at the seam."""
    article = re.search(r"\b(an?) $", head, re.I)
    if not article:
        return head + tail
    return f"{head[: article.start()]}{article[1][0]}{'n' if tail[0].lower() in 'aeiou' else ''} {tail}"


def _dangles(word: str) -> bool:
    leading_words = DETERMINERS | PREPOSITIONS | CONNECTIVES | AUXILIARIES
    return word.lower() in leading_words | {"called", "located", "named", "next", "reads", "says", "very"}


def _ends_sentence(text: str, mark: re.Match[str]) -> bool:
    if mark[0].startswith("\n"):
        return True
    following = text[mark.end() : mark.end() + 40].lstrip()
    if following[:1].islower():
        return False
    line_start = text.rfind("\n", 0, mark.start()) + 1
    if any(start <= mark.end() - line_start < end < start + 80 for start, end in quotations(_line(text, line_start))):
        return False  # inside a short quotation, such as a sign's words
    if mark[0] != ".":
        return True
    word = re.split(r"[^\w.]", text[max(mark.start() - 20, 0) : mark.start()])[-1]
    if word in TITLES.split():
        return False
    if word in SHORT_FORMS.split() or _INITIALS.fullmatch(word):
        opener = WORD.match(following)
        return not following or (opener is not None and opener[0].lower() in OPENERS)
    return True


def _line(text: str, start: int) -> str:
    end = text.find("\n", start)
    return text[start:] if end < 0 else text[start:end]
