"""Whether the story settles who is in the photo. The article's words choose the person, and never the face."""

import re
from collections import Counter
from collections.abc import Sequence

from cutline.news.article import Article
from cutline.news.digest import Picture
from cutline.news.mentions import Mention, NameFinder

LEAST_MENTIONS = 3
LEAD_OVER_OTHERS = 2
OPENING_LINES = 3
PRONOUN = re.compile(r"\b(?:(?P<he>he|him|his)|(?P<she>she|her))\b", re.IGNORECASE)


def shown_person(names: NameFinder, article: Article, picture: Picture) -> Mention | None:
    """Where the article gives the whole name of its one subject, if the photo shows one person who could be them."""
    is_known = picture.notes.caption or _people(names, f"{picture.notes.text}\n{picture.context}")
    mentions = _people(names, article.text)
    if is_known or not picture.pronoun or not mentions:
        return None
    (person, count), *others = Counter(it.name for it in mentions).most_common(2)
    own = [it for it in mentions if it.name == person]
    headlined = {it.name for it in mentions if it.start < article.body_start}
    opening = "\n".join(article.text.split("\n")[:OPENING_LINES])
    is_read = person in {it.name for it in _people(names, picture.text.upper())}
    stands_out = count >= max(LEAST_MENTIONS, LEAD_OVER_OTHERS * sum(count for _, count in others))
    is_subject = (is_read or (stands_out and own[0].start < len(opening))) and headlined <= {person}
    if not is_subject or " " not in person.text or _pronoun(article.text, own) not in (picture.pronoun, None):
        return None
    return next((it for it in own if article.text[slice(*it.span)] == person.text), None)


def _people(names: NameFinder, text: str) -> list[Mention]:
    return [mention for mention in names.find(text) if mention.name.type == "PERSON"]


def _pronoun(text: str, mentions: Sequence[Mention]) -> str | None:
    """The pronoun that most often follows the name."""
    following = (PRONOUN.search(text, it.end, it.end + 200) for it in mentions)
    votes = Counter(found.lastgroup for found in following if found)
    return max(votes, key=votes.__getitem__, default=None)
