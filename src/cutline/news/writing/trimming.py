"""Shorter forms of a sentence that are still whole and still true: only what the grammar marks as an aside goes.

Whoever vouches for a claim ("police said") stays with it, and so do conditions and denials.
"""

import re
from collections.abc import Iterator

from cutline.language.lexicon import is_plain_word
from cutline.language.words import FUNCTION_WORDS
from cutline.news.candidates import WEEKDAY
from cutline.news.writing.grammar import (
    AUXILIARY,
    NO_SUBJECT,
    closes_its_clauses,
    is_balanced,
    is_clause,
    starts_with_verb,
    verbs,
    words_of,
)
from cutline.record import Span

MAX_FORMS = 16

CONNECTIVE = re.compile(r"^(?:(?:But|And|Yet|So)(?: now| then)?,? (?!far\b)|(?:However|Meanwhile|Now|Indeed|Still), )")
# These speak of the article's own pictures, or count from the day it was published.
PICTURE_MARK = re.compile(
    r" \((?:pictured|above|below|left|right|centre|inset|[LRC]\b)[^()]*\)|, pictured[\w ]*(?:,|(?=\.))"
)
RELATIVE_OPENING = re.compile(r"^(?:Next|Last|(?:Earlier|Later) this) (?:week(?:end)?|month|year), ", re.IGNORECASE)
RELATIVE_DAY = re.compile(
    rf"(?P<before>\w+)(?: on| last| this| earlier)? (?:{WEEKDAY}|today|yesterday|tonight)"
    r"(?: (?:morning|afternoon|evening|night))?(?: \([^()]*\))?(?=[.,]| [a-z])(?!, \w+ \d| and | to \w+day)"
)
RELATIVE_PERIOD = re.compile(
    r"(?P<before>\w+)(?: earlier| later)? (?:this|last|next) (?:week(?:end)?|month|year)(?=[.,]| after | as | when )"
)
AMOUNT = re.compile(
    r"\d|\b(?:once|twice|one|two|three|four|five|six|seven|eight|nine|ten|half|dozens?|hundreds?|thousands?|[mb]illions?"
    r"|few|more|less|again)\b",
    re.IGNORECASE,
)
NEEDS_ITS_DAY = FUNCTION_WORDS | set("since until every next last starting late early than black good easter".split())
SMALL_CAPITALS = re.compile(r"^(?:[AI] )?([A-Z]{2,})(?= [a-z])")  # a magazine's first word: "THIS time"
ACRONYMS = ("US", "WHO", "IT", "AIDS", "SAS", "COP", "ISIS", "EU", "UN", "PM", "AI", "TV")

REPORTING = (
    r"(?:said|says?|told|warn(?:s|ed)?|claim(?:s|ed)?|suggest(?:s|ed)?|found|finds?|reveal(?:s|ed)?|report(?:s|ed)?"
    r"|show(?:s|n|ed)?|heard|alleged?|believes?|fears?|confirm(?:s|ed)|announced|argue[sd]?|predict(?:s|ed)?)"
)
AFTER_LISTENER = re.compile(r"(?:\.com)?(?=[.:]$|[.,:] [\"“'‘]| (?:that|he|she|they|it|the|in an?) )")
# The paper's word for itself, or for the paper that it took the story from.
OUTLET = (
    r"(?:[Tt]he )?(?:[A-Z][a-z]* ?){0,3}"
    r"(?:Live|Online|News|Times|Post|Mail|Mirror|Sun|Star|Echo|Record|Express|Guardian|Observer|Telegraph)(?:\.com)?"
)
SCOOP = rf"{OUTLET} (?:can (?:now |exclusively )?(?:reveal|disclose)|has learn(?:ed|t))"
CREDIT = re.compile(rf"^{SCOOP} that |(?:,| [-–—]) (?:{SCOOP}|reports {OUTLET}|{OUTLET} reports)(?=\.?$)")
ATTRIBUTION = re.compile(
    rf", (?:according to .*|(?!(?:and|but|which|who|as|with|after)\b)(?:[^ ,]+ ){{1,12}}{REPORTING})$"
)
HEDGE = re.compile(
    r"\b(?:if|unless|provided|den(?:y|ies|ied)|acquitted|cleared|overturned|quashed|innocent|false(?:ly)?|untrue"
    r"|according to)\b"
)
SCOPED = re.compile(rf"\b(?:not|no|never|only|first|last|most|than|\w+est|\w+n['’]t|so|such|that|{REPORTING})\b")
PROPER = r"[A-Z][\w-]+(?: [A-Z][\w-]+)*"
APPOSITION = re.compile(r"(?:who|which|an?|the|including|\w+ed) ")
DASH = re.compile(r" [-–—] ")
ASIDE_AT_END = re.compile(
    r", (?=(?:which|who|whose|where|with|and|but|as|after|amid|despite|while|although|though|such as|\w{3,}ing) )"
    rf"|; |{DASH.pattern}"
)
ADJUNCT_AT_END = re.compile(
    r" (?=(?:after|amid|despite|following|ahead of|during|while|because|thanks to|as|before|in a bid to|when) )"
)
OPENING_PHRASE = re.compile(
    r"(?:Speaking|Writing|Last|Earlier|Despite|After|Ahead of|Following|(?:In|On) \w*\s?\d)[^,]*, "
)
NEEDS_ITS_END = re.compile(
    r"\b(?:c[oa]mes?|is|was|\w*[^e]ed|known|seen|looks?|looking|well|same|days?|weeks?|months?|years?"
    r"|hours?|minutes?|an? (?:time|moment|point|period|age|era)|just|shortly|soon|even|partly)$"
)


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


def shorter_forms(sentence: str) -> list[str]:
    """The sentence, then what is left of it as asides go, one after another."""
    forms = [sentence]
    for form in forms:
        body = form.removesuffix(".")
        attribution = found[0] if (found := ATTRIBUTION.search(body)) else ""
        body = body.removesuffix(attribution)
        for cut in (*_without_insertion(body), *_without_opening(body), *_without_ending(body)):
            if len(forms) < MAX_FORMS and is_balanced(cut) and (shorter := finish(cut + attribution)) not in forms:
                forms.append(shorter)
    return forms


def without_epithet(sentence: str, name: Span) -> str | None:
    """From "Countryfile star Sammi Kinghorn has...", "Sammi Kinghorn has..."."""
    epithet, rest = sentence[: name[0]], sentence[name[1] :]
    words = [word.lower() for word in words_of(epithet)]
    is_noun_phrase = not verbs(epithet) and not (FUNCTION_WORDS | NO_SUBJECT).intersection(words)
    plain = re.fullmatch(r"[\w '’-]+ [a-z-]+(?<!ing)(?<!ed)(?<![^s]s) ", epithet)
    is_subject = starts_with_verb(re.sub(r"^, \d+,", "", rest))  # unlike in "Farmers blame Ida Voss for..."
    return sentence[name[0] :] if plain and is_noun_phrase and is_subject and len(words) <= 6 else None


def without_listener(sentence: str, outlet: Span) -> str:
    """From "Ida Voss told the Harwick Post that...", "Ida Voss said that..."."""
    telling = re.search(r"\b(told|tells) (?:the )?$", sentence[: outlet[0]])
    rest = AFTER_LISTENER.match(sentence, outlet[1])
    if not telling or not rest:
        return sentence
    return sentence[: telling.start()] + {"told": "said", "tells": "says"}[telling[1]] + sentence[rest.end() :]


def _without_day(phrase: re.Match[str]) -> str:
    before = phrase.string[: phrase.end("before")]
    is_past = not re.search(r"\b(?:will|would|is|are|to be|set to|due)\b", before)
    can_go = is_past and is_balanced(before) and phrase["before"].lower() not in NEEDS_ITS_DAY
    return phrase["before"] if can_go else phrase[0]


def _without_period(phrase: re.Match[str]) -> str:
    """A count, a record or a denial is true only of its period: "No rain fell this month"."""
    before = phrase.string[: phrase.end("before")]
    depends = AMOUNT.search(before) or SCOPED.search(before.lower()) or phrase["before"].lower() in NEEDS_ITS_DAY
    is_one_of_two = len(re.findall(r"\b(?:week(?:end)?|month|year)s?\b", phrase.string)) > 1
    return phrase[0] if depends or is_one_of_two or not is_clause(before) else phrase["before"]


def _without_insertion(body: str) -> Iterator[str]:
    for aside in re.finditer(r" \([^()]*\)| [-–—] [^-–—]+ [-–—](?= )", body):
        if not HEDGE.search(aside[0]):
            yield body[: aside.start()] + body[aside.end() :]
    # The larger of two places: "near Wisbech, Cambridgeshire".
    for region in re.finditer(rf"\b(?:in|near|at) {PROPER}(, (?:in )?{PROPER}(?:$|,(?= [a-z])(?! (?:and|or) )))", body):
        yield body[: region.start(1)] + body[region.end() :]
    # Whatever commas set off between the subject and its verb: "Cameron, 19, from Inveraray, was".
    subject, *rest = re.split(r", | [-–—] ", body)
    if words_of(subject) and not verbs(subject) and words_of(subject)[0].lower() not in NO_SUBJECT:
        for at, part in enumerate(rest[1:], 1):
            between = ", ".join(rest[:at])
            is_list = " and " in f" {between} " and not APPOSITION.match(between)
            if starts_with_verb(part):
                if not is_list and not HEDGE.search(between):
                    yield f"{subject} {body[body.index(part, len(subject) + len(between)) :]}"
                break


def _without_opening(body: str) -> Iterator[str]:
    if (opening := OPENING_PHRASE.match(body)) and not HEDGE.search(opening[0]):
        main = body[opening.end() :]
        if is_clause(main) and not starts_with_verb(main):
            yield main


def _without_ending(body: str) -> Iterator[str]:
    for joint in (*ASIDE_AT_END.finditer(body), *ADJUNCT_AT_END.finditer(body)):
        head, tail = body[: joint.start()], body[joint.end() :]
        if HEDGE.search(tail) or re.search(rf", (?:[^ ,]+ ){{0,8}}{REPORTING}\b(?:,|$| [A-Z])", tail):
            continue
        if len(head.split()) < 5 or not is_clause(head) or not closes_its_clauses(head) or _resumes(tail):
            continue
        if not is_clause(head, participles=False) and not AUXILIARY.isdisjoint(words_of(tail)):
            continue  # the head's only verb may be a participle: "A sweetener added to drinks"
        if joint.re is ADJUNCT_AT_END and not _is_adjunct(head, tail):
            continue
        after_comma = "," in " ".join(head.split()[-5:]) and not ATTRIBUTION.search(head)
        is_in_list = after_comma and re.match(r"and |(?!including)\w+ing ", tail)
        is_between_dashes = len(DASH.findall(body)) > 1 and DASH.search(body, joint.end())
        if not is_in_list and not is_between_dashes and len(DASH.findall(head)) % 2 == 0:
            yield head


def _resumes(tail: str) -> bool:
    """Whether the main clause goes on after the aside."""
    return any(map(starts_with_verb, re.split(r", | [-–—] ", tail)[1:]))


def _is_adjunct(head: str, tail: str) -> bool:
    """With no comma to go by: whether the head is complete, and means the same without the tail."""
    if SCOPED.search(head) or NEEDS_ITS_END.search(head):
        return False
    if tail.startswith("as ") and (" as " in head or not re.match(r"as (?:he|she|it|they) ", tail)):
        return False
    return not AUXILIARY.isdisjoint(words_of(head)) or AUXILIARY.isdisjoint(words_of(tail))
