"""Freeing a sentence from its page: from the day of publication, the page's pictures and the paper's own name."""

import re

from cutline.language.lexicon import is_plain_word
from cutline.language.tagging import tagged
from cutline.news.candidates import WEEKDAY
from cutline.news.writing.syntax import FINITE, LEADING_ON, TIME, is_balanced, is_clause
from cutline.record import Span

CONNECTIVE = re.compile(r"^(?:(?:But|And|Yet|So)(?: now| then)?,? (?!far\b)|(?:However|Meanwhile|Now|Indeed|Still), )")
# These speak of the article's own pictures, or count from the day it was published.
PICTURE_MARK = re.compile(
    r" \((?:pictured|above|below|left|right|centre|inset|[LRC]\b)[^()]*\)|, pictured[\w ]*(?:,|(?=\.))"
)
RELATIVE_OPENING = re.compile(r"^(?:Next|Last|(?:Earlier|Later) this) (?:week(?:end)?|month|year), ", re.IGNORECASE)
RELATIVE_DAY = re.compile(
    rf"(?: on| last| this| earlier)? (?:{WEEKDAY}|today|yesterday|tonight)"
    r"(?: (?:morning|afternoon|evening|night))?(?: \([^()]*\))?(?=[.,]| [a-z]|$)(?!, \w+ \d| and | to \w+day)"
)
RELATIVE_PERIOD = re.compile(
    r"(?: earlier| later)? (?:this|last|next) (?:week(?:end)?|month|year)(?=[.,]| after | as | when | with |$)"
)
# A count, a denial, a comparison or a record is true only of its period: "No rain fell this month".
BOUND_TO_A_PERIOD = frozenset({"CRD", "ORD", "XX0", "AJC", "AJS", "DT0"})
SMALL_CAPITALS = re.compile(r"^(?:[AI] )?([A-Z]{2,})(?= [a-z])")  # a magazine's first word: "THIS time"
ACRONYMS = ("US", "WHO", "IT", "AIDS", "SAS", "COP", "ISIS", "EU", "UN", "PM", "AI", "TV")

AFTER_LISTENER = re.compile(r"(?:\.com)?(?=[.:]$|[.,:] [\"“'‘]| (?:that|he|she|they|it|the|in an?) )")
# The paper's word for itself, or for the paper that it took the story from.
OUTLET = (
    r"(?:[Tt]he )?(?:[A-Z][a-z]* ?){0,3}"
    r"(?:Live|Online|News|Times|Post|Mail|Mirror|Sun|Star|Echo|Record|Express|Guardian|Observer|Telegraph)(?:\.com)?"
)
SCOOP = rf"{OUTLET} (?:can (?:now |exclusively )?(?:reveal|disclose)|has learn(?:ed|t))"
CREDIT = re.compile(rf"^{SCOOP} that |(?:,| [-–—]) (?:{SCOOP}|reports {OUTLET}|{OUTLET} reports)(?=\.?$)")


def tidy(sentence: str) -> str:
    """The sentence as it can stand away from its article."""
    opening = SMALL_CAPITALS.match(sentence)
    if opening and is_plain_word(opening[1]) and opening[1] not in ACRONYMS:
        sentence = opening[0].capitalize() + sentence[opening.end() :]
    sentence = PICTURE_MARK.sub("", CREDIT.sub("", CONNECTIVE.sub("", sentence.replace(" -- ", " – "))))
    sentence = RELATIVE_DAY.sub(_without_day, RELATIVE_OPENING.sub("", sentence))
    return finish(RELATIVE_PERIOD.sub(_without_period, sentence))


def finish(text: str) -> str:
    """With a capital and a full stop."""
    text = text.strip(" ,;:-–—")
    first = text.partition(" ")[0]
    text = text[:1].upper() + text[1:] if first.islower() else text
    return text if re.search(r"""[.!?]["'”’)]*$""", text) else f"{text}."


def without_listener(sentence: str, outlet: Span) -> str:
    """From "Ida Voss told the Harwick Post that...", "Ida Voss said that..."."""
    telling = re.search(r"\b(told|tells) (?:the )?$", sentence[: outlet[0]])
    rest = AFTER_LISTENER.match(sentence, outlet[1])
    if not telling or not rest:
        return sentence
    return sentence[: telling.start()] + {"told": "said", "tells": "says"}[telling[1]] + sentence[rest.end() :]


def _without_day(phrase: re.Match[str]) -> str:
    """The day of something past can go, unless a word depends on it: "since Monday", "Black Friday"."""
    before = phrase.string[: phrase.start()]
    words = [word for word in tagged(phrase.string) if word.end <= phrase.start()]
    if not words or not is_balanced(before) or words[-1].tag in LEADING_ON | {"ORD", "AJ0", "VVG", "PUN", "VBD"}:
        return phrase[0]
    is_in_a_name = words[-1].tag in ("NP0", "NN1") and before[words[-1].start].isupper() and phrase[0][1].isupper()
    verbs = [word.tag for word in words if word.tag in FINITE]
    is_to_come = not verbs or verbs[-1] in ("VM0", "VBZ", "VBB", "VVZ", "VVB")
    return phrase[0] if is_in_a_name or is_to_come else ""


def _without_period(phrase: re.Match[str]) -> str:
    before = phrase.string[: phrase.start()]
    is_bound = any(word.tag in BOUND_TO_A_PERIOD or word.text in ("no", "than") for word in tagged(before))
    is_one_of_two = sum(bool(TIME.fullmatch(word.text)) for word in tagged(phrase.string)) > 1
    return phrase[0] if is_bound or is_one_of_two or not is_clause(before) else ""
