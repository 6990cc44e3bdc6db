"""Rough tests of English grammar, by word lists. In doubt they say no, and a sentence is left whole or left out."""

import re
from itertools import pairwise

from cutline.language.words import DETERMINERS, FUNCTION_WORDS, PREPOSITIONS, WORD

AUXILIARY = frozenset(
    "is are was were has have had will would can could may might must should does do did cannot isn't aren't wasn't "
    "weren't hasn't haven't hadn't won't wouldn't can't couldn't doesn't don't didn't".split()
)
IRREGULAR_PAST = frozenset(
    "became began bought broke brought built came caught chose drew drove fell felt fled flew fought found gave got "
    "grew held kept knew led left lost made met paid ran rose said sat saw sent sold spent spoke stood struck swept "
    "taught thought threw told took went withdrew woke won wore wrote".split()
)
# Common verbs of headlines and leads that are seldom nouns.
STEMS = frozenset(
    "accuse add admit agree allow announce appear apologise argue arrive ask avoid beat become begin believe bring "
    "buy celebrate come confirm contain continue create declare defend deny describe destroy die discover eat emerge "
    "enable enjoy expect explain explore face fail feel find follow get give go grow hail help hit hold include "
    "insist join keep kill know launch learn leave lift look loom lose make meet need offer open pay prepare prevent "
    "produce protect prove provide raise reach receive reduce refuse reject remain reveal save say see seek seem "
    "sell send share shock show slam soar speak spend suffer suggest take tell think threaten try turn unveil urge "
    "use vow want warn win".split()
)
PRESENT = frozenset(re.sub(r"(?<=[^aeiou])ys$", "ies", re.sub(r"(ch|o)s$", r"\1es", f"{stem}s")) for stem in STEMS)
SUBORDINATORS = frozenset(
    "who whom whose which that when where while if unless because although though whether what how why until".split()
)
NO_SUBJECT = (PREPOSITIONS | SUBORDINATORS | {"after", "before", "despite", "as", "since", "like", "and", "or"}) - {
    "over"
}
ADVERBS = frozenset({"also", "now", "once", "still", "already", "often", "first", "never", "later", "just"})
PLURALS = frozenset({"people", "police", "women", "men", "children", "staff", "fish", "sheep", "cattle", "they"})

PERSON_NOUN = re.compile(
    r"\b(?:\w*(?:man|[^t]er|or|ist|ian)|boy|girl|mum|dad|mother|father|sister|daughter|son|wife|husband|teen|star|king|"
    r"queen|princess|prince|minister|chef|boss|vet|nurse|child|couple|host|ace|legend|widow|student|presenter)\b"
)
NOT_PEOPLE = frozenset(
    "for or her over under other another never however earlier whether rather together summer number october "
    "november december september former major per power cancer order after water weather".split()
)
ANAPHOR = re.compile(
    r"(?:This(?! (?:week|month|year)\b)|These|That|Those|Such|Here|Then|Both|Another|Others?|Instead|Nor|Or|Not"
    r"|Neither|Because|Sometimes|For (?:example|instance)|In (?:addition|response|total|fact)|As a result)\b"
    r"|(?:\S+ ){0,5}?(?:also|the (?:same|latter)|this(?! (?:week|month|year)))\b"
    r"|(?:\S+ ){0,10}?(?:these|those)\b(?! (?:who|with|in|from|that|of|\w+ing)\b)"
    r"|The (?:\d+-year-old|move|findings?|news|incident|comments?|results?|figures?|issue|following)\b"
)
POINTS_BACK = re.compile(r"\b(?:in|of|for) that \w+\.$|^(?:[^ ,]+ ){1,6}of them\b")
ALREADY_MET = re.compile(
    r"^The (?:team|study|report|research(?:ers)?|company|couple|pair)\b"
    r"|^(?:[^ ,]+ ){1,5}the (?:trend|move|issue|incident|project|scheme|findings|retailer|company)\b(?! (?:of|to)\b)"
)
SPEAKER = frozenset("we we're we've we'll our you you're you've you'll your let's".split())
SINGULAR = frozenset({"he", "she", "him", "his", "her", "he's", "she's", "he'd", "she'd"})
NEUTER = frozenset({"it", "its", "it's", "they", "their", "them", "they're", "they've"})
QUOTATION = re.compile(r'"[^"]*"|“[^”]*”')


def words_of(text: str) -> list[str]:
    return re.findall(rf"{WORD.pattern}(?:-{WORD.pattern})*", text.replace("’", "'"))


def verbs(text: str, *, participles: bool = True) -> list[int]:
    """Which of the words are finite verbs. A headline's "-ed" words are mostly participles, so leave them out there."""
    words = ["", *words_of(text)]
    found: list[int] = []
    for at, (before, word) in enumerate(pairwise(words)):
        before = before.lower()
        if word in AUXILIARY and before != "to" and before not in AUXILIARY:
            found.append(at)
        elif before in DETERMINERS | PREPOSITIONS | {"be", "been", "being"}:
            continue
        elif found and (found[-1] >= at - 2 or all(map(_is_adverb, words[found[-1] + 2 : at + 1]))):
            continue  # part of the same verb: "were once commonly found"
        elif _is_present(word, before) or (participles and _is_past(word) and not _names_agent(words[at + 2 :])):
            found.append(at)
    return found


def starts_with_verb(text: str) -> bool:
    words = words_of(text)
    if words and _is_adverb(words[0]):
        del words[0]
    return 1 in verbs(" ".join(["One", *words[:3]]))


def is_clause(text: str, *, participles: bool = True) -> bool:
    """Whether `text` has a subject and a main verb, and ends where a sentence can."""
    words = [word.lower() for word in words_of(text)]
    if len(words) < 4 or words[-1] in FUNCTION_WORDS | AUXILIARY | SUBORDINATORS | ADVERBS or not is_balanced(text):
        return False
    if re.fullmatch(r"(?:it|he|she|that|there)'s|(?:they|we|you)'(?:re|ve)", words[0]):
        return True
    if words[0] in NO_SUBJECT or re.match(r"\w+ing (?:to|in|on|at|the|a)\b", text):  # the main clause follows a comma
        main = text.partition(", ")[2]
        return is_clause(main, participles=participles)
    found = [at for at in verbs(re.sub(r", sa(?:id|ys) ", ", - ", text), participles=participles) if at]
    # Each "who" or "that" before a verb takes one verb for itself.
    return any(count > sum(word in SUBORDINATORS for word in words[:at]) for count, at in enumerate(found, 1))


def is_sentence(text: str, *, participles: bool = True) -> bool:
    """A laxer test, for a writer's own uncut words: these are seldom a fragment if they have a verb of their own."""
    words = [word.lower() for word in words_of(text)]
    if not words or not is_balanced(text) or (words[0] in SUBORDINATORS and ", " not in text):
        return False
    return any(
        at and SUBORDINATORS.isdisjoint(words[max(at - 2, 0) : at]) for at in verbs(text, participles=participles)
    )


def closes_its_clauses(text: str) -> bool:
    """Whether the last "that" or "which" has its verb."""
    opened = [at for at, word in enumerate(words_of(text)) if word in SUBORDINATORS]
    return not opened or max(verbs(text), default=0) > opened[-1]


def is_balanced(text: str) -> bool:
    """Whether its brackets and quotation marks all close."""
    opened = len(re.findall(r"(?<![\w.,!?])['‘](?=[^\W\d])", text))
    closed = len(re.findall(r"(?<=\S)['’](?!\w)", text))
    pairs = text.count("(") == text.count(")") and text.count("[") == text.count("]")
    closes_first = re.match(r'[^"“]*[\w,.!?]["”]', text)  # it begins inside a quotation
    return pairs and not closes_first and len(re.findall(r'["“”]', text)) % 2 == 0 and opened <= closed


def is_first_person(text: str) -> bool:
    """Whether it has an "I" outside a quotation. In a caption that is nobody."""
    return bool(re.search(r"\b(?:I(?=['’][a-z]| [a-z])|[Mm]y|me|myself)\b", QUOTATION.sub("", text)))


def is_personal(text: str) -> bool:
    """Whether the writer speaks as "we", or to "you", outside a quotation."""
    return any(word.lower() in SPEAKER or word == "us" for word in words_of(QUOTATION.sub("", text)))


def leans_back(text: str, first_person_at: int | None = None) -> bool:
    """Whether it needs the sentence before: it has a "he", an "it" or a "the move" that refers to nothing in it."""
    subject = {word.lower() for word in words_of(text)[: min(verbs(text), default=0)]}
    if ANAPHOR.match(text) or subject & {"he", "she", "it", "they"} or POINTS_BACK.search(text):
        return True
    if "also" in words_of(text)[: min(verbs(text), default=0) + 2]:
        return True
    opening = text.partition(", ")[0] if words_of(text)[0].lower() in NO_SUBJECT else ""
    for word in WORD.finditer(text):
        pronoun, before = word[0].lower().replace("’", "'"), text[: word.start()]
        if pronoun in SINGULAR:
            named = first_person_at is not None and first_person_at < word.start()
            if not named and not any(it[0] not in NOT_PEOPLE for it in PERSON_NOUN.finditer(before.lower())):
                return True
        elif pronoun in NEUTER:
            nouns = [it for it in words_of(before[len(opening) :]) if it.lower() not in FUNCTION_WORDS | NO_SUBJECT]
            if not nouns:
                return True
    return False


def presumes_story(text: str) -> bool:
    """Whether it opens with something that the reader should have met somewhere before: "The insects started..."."""
    subject = words_of(text)[: min(verbs(text), default=0)]
    is_bare = subject[:1] == ["The"] and len(subject) <= 4 and all(map(_is_plain_noun, subject[1:]))
    return is_bare or bool(ALREADY_MET.search(text))


def _is_plain_noun(word: str) -> bool:
    return word.islower() and word not in FUNCTION_WORDS and word not in ("government", "world", "police", "sun")


def _is_adverb(word: str) -> bool:
    return word in ADVERBS or word.endswith("ly")


def _names_agent(following: list[str]) -> bool:
    """Before "by thieves" a past form is a participle, but before "by 36%" it is the verb."""
    return following[:1] == ["by"] and not "".join(following[1:2]).isdigit()


def _is_present(word: str, before: str) -> bool:
    return word in PRESENT or (word in STEMS and (before in PLURALS or bool(re.search(r"[^s']s$", before))))


def _is_past(word: str) -> bool:
    return word in IRREGULAR_PAST or bool(re.fullmatch(r"[a-z]+[^e]ed", word))
