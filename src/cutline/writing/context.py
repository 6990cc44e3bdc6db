"""Working what the user knows into a caption.

A small model that is told "Maria, Lisbon, 2019" invents a story round it. So it is not told: the facts are placed
by rule, and the model is only asked whether a name is a person's or a place's.
"""

import re

from cutline.engines.protocol import SteerableView, View
from cutline.language.sentences import sentences, without_full_stop
from cutline.language.shorten import Limit, shorten
from cutline.language.words import MONTH, content_words
from cutline.writing.draft import SCENE_PROMPT
from cutline.writing.facts import split_notes

PERSON_FRAME, PLACE_FRAME = "Her friend, whose name is", "This was taken in the city of"
CLEAR_MARGIN = 1.5
"""In nats, between the two frames. A name such as "Victoria" falls within it and is left in brackets."""

_PERIOD = re.compile(rf"(?:(?:{MONTH}|(?i:spring|summer|autumn|fall|winter)) )?(?:1[89]|20)\d\d|the \d{{3}}0s")
_DAY = re.compile(rf"\d\d? {MONTH}(?: \d{{4}})?|{MONTH} \d\d?(?:, \d{{4}})?|\d{{4}}-\d\d-\d\d")
_ONE_PERSON = re.compile(
    r"^An? (?:(?:young|old|older|little|elderly) )?(?:man|woman|person|boy|girl|child|baby|lady|guy)\b(?!['’])"
)
_DESCRIPTION = re.compile(r"^ (?:in|with|wearing) [^,]+?(?= (?:is|stands|sits|holds) )")  # "Maria, in a hat, is..."
_MORE_PEOPLE = re.compile(r"\b(?:m[ae]n|wom[ae]n|person|people|boys?|girls?|child|children|baby|lady|another)\b")


def with_context(view: View, text: str, context: str, limit: Limit) -> str:
    """`text` with each fact of `context` that it lacks. The scene is shortened to make room for them."""
    facts = [part for part in split_notes(context) if not content_words(part) <= content_words(text)]
    if not facts:
        return text
    kinds = {fact: _kind(view, fact) for fact in facts}
    for words in range(len(text.split()), 1, -1):
        first, *rest = sentences(shorten(text, Limit(words))) or [text]
        if limit.allows(told := " ".join([_placed(first, kinds), *rest])):
            return told
    return text


def _placed(sentence: str, kinds: dict[str, str]) -> str:
    people, places, days, periods = (
        [f for f in kinds if kinds[f] == kind] for kind in ("person", "place", "day", "period")
    )
    stem, placed = without_full_stop(sentence), [*places, *days[:1], *periods[:1]]
    subject = _ONE_PERSON.match(stem)
    # With two people in the picture or two names in the context, nothing says who is who.
    if subject and len(people) == 1 and "name" not in kinds.values() and not _MORE_PEOPLE.search(stem, subject.end()):
        stem = people[0] + _DESCRIPTION.sub(r",\g<0>,", stem[subject.end() :])
        placed += people
    ending = (
        [f"in {', '.join(places)}"] * bool(places)
        + [f"on {day}" for day in days[:1]]
        + [f"in {p}" for p in periods[:1]]
    )
    others = [fact for fact in kinds if fact not in placed]
    return stem + f", {' '.join(ending)}" * bool(ending) + f" ({', '.join(others)})" * bool(others) + "."


def _kind(view: View, fact: str) -> str:
    if _PERIOD.fullmatch(fact):
        return "period"
    if _DAY.fullmatch(fact):
        return "day"
    is_name = len(fact.split()) <= 3 and all(word[0].isupper() for word in fact.split())
    if not is_name or not isinstance(view, SteerableView):
        return "other"
    texts = [PERSON_FRAME, f"{PERSON_FRAME} {fact},", PLACE_FRAME, f"{PLACE_FRAME} {fact},"]
    person_frame, as_person, place_frame, as_place = view.score(SCENE_PROMPT, texts)
    margin = (as_person - person_frame) - (as_place - place_frame)
    return "person" if margin > CLEAR_MARGIN else "place" if margin < -CLEAR_MARGIN else "name"
