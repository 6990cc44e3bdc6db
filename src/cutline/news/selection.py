"""The one selection of names that the prompt, the enrichment and the last check all go through."""

import math
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace

from cutline.news.groundedness import DIRECT_EVIDENCE, NEEDED, THRESHOLD, TOP_K
from cutline.news.mentions import Mention, Name, NameFinder, is_part, name_key
from cutline.record import Entity

# A score is twice the log-odds that an editor's caption has the name, counted from even odds at this score.
EVEN_ODDS_SCORE = THRESHOLD + 6.75
WORTH_PER_WORD = 3.0
WORTH_NAMING = 0.25  # the chance above which a name earns its words
GAVE_WAY = "gave its place to a name that the caption's sentences need"


class Gate:
    def __init__(self, entities: Mapping[Name, Entity], omit: Sequence[str] = ()) -> None:
        self._entities, self._omit = entities, omit
        self._finder = NameFinder(entities)
        self._omitted = NameFinder(Name(words.lower(), "OTHER") for words in omit)
        self.selected = [name for name, entity in entities.items() if entity.selected]

    @property
    def entities(self) -> tuple[Entity, ...]:
        """For the record. A rejected name that is part of a selected one ("London", "London Zoo") merges into it."""
        chosen = [name_key(name.text) for name in self.selected]
        return tuple(
            entity
            for entity in self._entities.values()
            if entity.selected or not any(is_part(name_key(entity.name), key) for key in chosen)
        )

    def mentions(self, text: str) -> list[Mention]:
        return self._finder.find(text)

    def rejected(self, text: str) -> list[Mention]:
        """The names in `text` that were not selected, and the words that the user asked to omit."""
        return [it for it in self.mentions(text) if not self._entities[it.name].selected] + self._omitted.find(text)

    def admitting(self, text: str) -> "Gate":
        """A gate that also selects the names in `text`, which the caption is to be written from."""
        names = {mention.name for mention in self.mentions(text)} - set(self.selected)
        return Gate({name: admitted(it) if name in names else it for name, it in self._entities.items()}, self._omit)

    def opened(self, least: float) -> "Gate":
        """A gate that selects every name with this score, however many there are."""
        return Gate({name: replace(it, selected=it.score >= least) for name, it in self._entities.items()}, self._omit)

    def making_room(self, wanted: Iterable[Set[Name]]) -> "Gate":
        """A gate with at most TOP_K names: those with direct evidence, each wanted group that fits, then the rest."""
        entities = dict(self._entities)
        chosen = {name for name in self.selected if entities[name].features.keys() & DIRECT_EVIDENCE}
        for names in (*wanted, *({name} for name in self.selected)):
            if len(chosen | names) <= TOP_K:
                chosen |= names
        for name in chosen.symmetric_difference(self.selected):
            entity = entities[name]
            entities[name] = admitted(entity) if name in chosen else replace(entity, selected=False, reason=GAVE_WAY)
        return Gate(entities, self._omit)

    def worth(self, names: Iterable[Name]) -> float:
        """What saying these names adds to a caption: each word counts by how likely the name is to belong."""
        return WORTH_PER_WORD * sum(
            (self._chance(name) - WORTH_NAMING) * min(len(name.text.split()), 3) for name in names
        )

    def _chance(self, name: Name) -> float:
        entity = self._entities[name]
        score = entity.score - entity.features.get(NEEDED, 0) - entity.features.get("photo_credit", 0)
        return 1 / (1 + math.exp((EVEN_ODDS_SCORE - score) / 2))


def admitted(entity: Entity) -> Entity:
    features = {**entity.features, NEEDED: THRESHOLD}
    return replace(entity, score=round(entity.score + THRESHOLD, 2), selected=True, features=features, reason=None)
