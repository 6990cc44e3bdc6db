"""What a page adds to the facts of a picture. The writer uses every name that it gets, so it gets few."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from cutline.concepts.keywords import PROMPT
from cutline.documents.addresses import local_path
from cutline.documents.document import Setting
from cutline.encoders.ner import Ner
from cutline.encoders.siglip import Siglip
from cutline.language.things import things
from cutline.loading import Lazy
from cutline.news.article import Article
from cutline.news.candidates import find_names
from cutline.news.digest import Digest, Picture
from cutline.news.groundedness import DEFAULT, measure_features, score_entities
from cutline.news.likeness import Likeness
from cutline.news.wire import PhotoNotes, clean_caption
from cutline.record import Entity
from cutline.runtime.checkpoint import Floats
from cutline.writing.facts import Facts

PORTRAIT = 0.7
MAX_CHARACTERS, MAX_SUBJECTS = 300, 8
OF_THIS_PICTURE = frozenset({"editor_caption", "user_context"})
"""The gate's features for a name that is in the picture's caption, or in its file's name."""


class PageContext:
    def __init__(self, siglip: Siglip) -> None:
        self._siglip, self._likeness, self._ner = siglip, Likeness(siglip), Lazy(Ner)

    def inform(self, facts: Facts, setting: Setting, address: str) -> Facts:
        """A screenshot, a chart or a page has words of its own to be described by."""
        if facts.kind not in ("photo", "drawing") or facts.vector is None:
            return facts
        file = " ".join(re.findall(r"[^\W\d_]{3,}", PurePosixPath(local_path(address[-MAX_CHARACTERS:])).stem))
        file = "" if address.startswith("data:") else file
        caption, heading = clean_caption(setting.caption[:MAX_CHARACTERS]), setting.heading[:MAX_CHARACTERS]
        setting = replace(setting, caption=caption, heading=heading)
        names = self._names(setting, file, self._likeness.portrait(facts.vector))
        subjects = self._subjects(f"{caption}\n{file.lower()}\n{heading.lower()}", facts, facts.vector)
        return replace(facts, context="; ".join(names), subjects=subjects)

    def _names(self, setting: Setting, file: str, portrait: float) -> list[str]:
        """Of those that pass an article's gate: the places that are tied to this picture, and a portrait's sitter."""
        text = "\n".join(filter(None, (setting.heading, setting.nearby)))
        is_portrait, in_file = portrait >= PORTRAIT, any(word.title() in text for word in file.split())
        if not (setting.caption or in_file or (is_portrait and text)):
            return []
        article = Article(text, setting.heading)
        picture = Picture(notes=PhotoNotes(setting.caption), context=file.upper(), portrait=portrait)
        features = measure_features(find_names(article, self._ner(), [setting.caption]), article, Digest(), picture)
        selected = [entity for entity in score_entities(features, DEFAULT).values() if entity.selected]
        people = [entity for entity in selected if entity.type == "PERSON"]
        sitters = list(filter(_is_tied, people)) or [it for it in people if _is_introduced(it.name, setting)]
        places = [entity for entity in selected if entity.type in ("GPE", "LOC") and _is_tied(entity)]
        return [entity.name for entity in sitters * (is_portrait and len(sitters) == 1) + places[:2]]

    def _subjects(self, text: str, facts: Facts, vector: Floats) -> tuple[str, ...]:
        """The page's nouns that fit the picture better than any general word does: "kingfisher" beside "bird"."""
        nouns = list(dict.fromkeys(thing.name for thing in things(text)))[:MAX_SUBJECTS]
        if not (nouns and facts.concepts):
            return ()
        general, *cosines = (
            self._siglip.embed_texts([PROMPT.format(it) for it in (facts.concepts[0].name, *nouns)]) @ vector
        )
        return tuple(noun for noun, cosine in zip(nouns, cosines, strict=True) if cosine > general)


def _is_tied(entity: Entity) -> bool:
    return not OF_THIS_PICTURE.isdisjoint(entity.features)


def _is_introduced(name: str, setting: Setting) -> bool:
    return name in setting.heading or (setting.beside or setting.after).startswith(name)
