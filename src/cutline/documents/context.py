"""What a page adds to the facts of a picture. The small writer uses every name that it is given, so it is given few."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

import numpy as np

from cutline.documents.addresses import local_path
from cutline.documents.document import Surroundings
from cutline.documents.purpose import actions
from cutline.encoders.ner import Ner
from cutline.encoders.reading import ReadLine
from cutline.encoders.siglip import Siglip
from cutline.encoders.text_vectors import PROMPT
from cutline.language.lexicon import is_plain_word
from cutline.language.things import things
from cutline.news.article import Article
from cutline.news.candidates import find_names
from cutline.news.digest import Digest, Picture
from cutline.news.groundedness import DEFAULT, measure_features, score_entities
from cutline.news.photo_notes import PhotoNotes, clean_caption
from cutline.pipeline.facts import Facts
from cutline.reading.kinds import TEMPERATURE
from cutline.record import Entity
from cutline.runtime.checkpoint import Floats
from cutline.runtime.lazy import Lazy

MAX_CHARACTERS, MAX_SUBJECTS = 300, 8
OF_THIS_PICTURE = frozenset({"editor_caption", "user_context"})
"""The gate's features for a name that is in the picture's caption, or in its file's name."""
SURE = 0.8
PORTRAITS = ("a portrait of a man", "a portrait of a woman")
OTHER_SUBJECTS = ("two people", "a group of people", "a landscape", "an animal", "food", "a building", "an object")


class PictureClassifier:
    """Zero-shot questions to SigLIP about a picture's vector."""

    def __init__(self, siglip: Callable[[], Siglip]) -> None:
        self._vector = lru_cache(1024)(lambda text: siglip().embed_texts([text])[0])

    def is_portrait(self, picture: Floats) -> bool:
        shares = self._shares(picture, [PROMPT.format(it) for it in (*PORTRAITS, *OTHER_SUBJECTS)])
        return bool(shares[: len(PORTRAITS)].sum() >= SURE)

    def action(self, icon: Floats) -> str | None:
        shares = self._shares(icon, [f"a {names[0]} icon." for names in actions().values()])
        return list(actions())[shares.argmax()] if shares.max() >= SURE else None

    def better_than(self, general: str, nouns: Sequence[str], picture: Floats) -> tuple[str, ...]:
        """The nouns that fit the picture better than the general one: "kingfisher" beside "bird"."""
        least, *shares = self._shares(picture, [PROMPT.format(noun) for noun in (general, *nouns)])
        return tuple(noun for noun, share in zip(nouns, shares, strict=True) if share > least)

    def _shares(self, picture: Floats, texts: Sequence[str]) -> Floats:
        odds: Floats = np.exp([TEMPERATURE * float(self._vector(text) @ picture) for text in texts])
        return odds / float(odds.sum())


class PageContext:
    def __init__(self, classifier: PictureClassifier) -> None:
        self._classifier, self._ner = classifier, Lazy(Ner)

    def inform(self, facts: Facts, surroundings: Surroundings, address: str) -> Facts:
        """Only photos and drawings get names and subjects from the page. Other kinds have words of their own."""
        if facts.kind == "screenshot":
            # A manual's screenshots are mostly parts of a window, which the model names better than their text does.
            return replace(facts, lines=tuple(map(without_prompt, facts.lines)), gist=())
        if facts.kind not in ("photo", "drawing") or facts.vector is None:
            return facts
        file = " ".join(re.findall(r"[^\W\d_]{3,}", PurePosixPath(local_path(address[-MAX_CHARACTERS:])).stem))
        file = "" if address.startswith("data:") else file
        caption, heading = clean_caption(surroundings.caption[:MAX_CHARACTERS]), surroundings.heading[:MAX_CHARACTERS]
        surroundings = replace(surroundings, caption=caption, heading=heading)
        names = self._names(surroundings, file, self._classifier.is_portrait(facts.vector))
        told = (thing.name for thing in things(f"{caption}\n{heading.lower()}"))
        nouns = list(dict.fromkeys((*filter(is_plain_word, file.lower().split()), *told)))
        general = facts.concepts[0].name if facts.concepts else "something"
        subjects = self._classifier.better_than(general, nouns[:MAX_SUBJECTS], facts.vector)
        return replace(facts, context="; ".join(filter(None, (facts.context, *names))), subjects=subjects)

    def _names(self, surroundings: Surroundings, file: str, is_portrait: bool) -> list[str]:
        """The places that are tied to this picture, and the person in a portrait, scored as in a news article."""
        text = "\n".join(filter(None, (surroundings.heading, surroundings.nearby)))
        in_file = any(word.title() in text for word in file.split())
        if not (surroundings.caption or in_file or (is_portrait and text)):
            return []
        article = Article(text, surroundings.heading)
        picture = Picture(notes=PhotoNotes(surroundings.caption), context=file.upper(), portrait=is_portrait)
        features = measure_features(
            find_names(article, self._ner(), [surroundings.caption]), article, Digest(), picture
        )
        selected = [entity for entity in score_entities(features, DEFAULT).values() if entity.selected]
        people = [entity for entity in selected if entity.type == "PERSON"]
        sitters = list(filter(_is_tied, people)) or [it for it in people if _is_introduced(it.name, surroundings)]
        places = [entity for entity in selected if entity.type in ("GPE", "LOC") and _is_tied(entity)]
        sitter = sitters if is_portrait and len(sitters) == 1 else []
        return [entity.name for entity in (*sitter, *places[:2])]


def background(surroundings: Surroundings) -> tuple[tuple[str, str], ...]:
    """For a larger model, which can tell what in them bears on the picture."""
    return (
        ("The heading above it on its page", surroundings.heading[:MAX_CHARACTERS]),
        ("Its caption there, which alt text must not repeat", surroundings.caption[:MAX_CHARACTERS]),
        ("The text beside it, which shows why it is there", surroundings.nearby),
    )


def without_prompt(line: ReadLine) -> ReadLine:
    """In "ana@desk:~/notes$ ls", the user and the folder say nothing of the picture."""
    end = next((at for at, word in enumerate(line.words[:3]) if re.fullmatch(r"\D?[$%#]", word.text[-2:])), None)
    if end is None or not re.search(r"\w[@:]\S", " ".join(word.text for word in line.words[: end + 1])):
        return line
    return replace(line, words=(replace(line.words[end], text="$"), *line.words[end + 1 :]))


def _is_tied(entity: Entity) -> bool:
    return not OF_THIS_PICTURE.isdisjoint(entity.features)


def _is_introduced(name: str, surroundings: Surroundings) -> bool:
    """Whether the picture stands alone between a heading and its text, and they are about that person."""
    text = surroundings.beside or surroundings.after
    opens_alone = bool(text) and not surroundings.before and not surroundings.has_neighbours
    return opens_alone and (name in surroundings.heading or text.startswith(name))
