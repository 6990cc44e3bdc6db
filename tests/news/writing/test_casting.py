from dataclasses import replace

from cutline.news.article import Article
from cutline.news.mentions import Name
from cutline.news.writing.casting import GAVE_WAY, recast, with_needed_names
from cutline.news.writing.length import Length
from cutline.news.writing.statements import find_statements
from cutline.record import Entity

TOWNS = [Name(f"Town{letter}", "GPE") for letter in "abcdefghijkl"]
RANKED = {name: Entity(name.text, name.type, 20.0 - rank, rank < 10) for rank, name in enumerate(TOWNS)}
ABOUT_THE_LAST = Article("Floods have closed every road that leads to Townl.")


def traded(entities, article, length):
    return recast(entities, article, find_statements(article, 80), length)


def selected(entities):
    return "".join(entity.name[-1] for entity in entities.values() if entity.selected)


def test_the_weakest_name_gives_way_to_one_that_a_sentence_needs():
    entities = traded(RANKED, ABOUT_THE_LAST, Length(104))

    assert selected(entities) == "abcdefghil"
    assert (entities[TOWNS[9]].reason, entities[TOWNS[11]].reason) == (GAVE_WAY, None)


def test_a_name_with_direct_evidence_keeps_its_place():
    ranked = RANKED | {TOWNS[9]: replace(RANKED[TOWNS[9]], features={"user_context": 12})}

    assert selected(traded(ranked, ABOUT_THE_LAST, Length(104))) == "abcdefghjl"


def test_a_main_person_keeps_their_place():
    ranked = RANKED | {TOWNS[9]: replace(RANKED[TOWNS[9]], type="PERSON")}

    assert selected(traded(ranked, ABOUT_THE_LAST, Length(104))) == "abcdefghjl"


def test_a_name_under_the_threshold_gets_no_place():
    ranked = RANKED | {TOWNS[11]: replace(RANKED[TOWNS[11]], score=2.9)}

    assert selected(traded(ranked, ABOUT_THE_LAST, Length(104))) == "abcdefghij"


def test_nothing_is_traded_when_the_best_ten_have_enough_to_say():
    article = Article("Floods have closed every road that leads to Towna.\n" * 12 + ABOUT_THE_LAST.text)

    assert traded(RANKED, article, Length(50)) == RANKED


def test_the_best_sentence_brings_in_the_name_that_it_needs():
    ranked = RANKED | {TOWNS[11]: replace(RANKED[TOWNS[11]], score=1.0)}

    entities, words = with_needed_names(ranked, ABOUT_THE_LAST, find_statements(ABOUT_THE_LAST, 12), 30, ())

    assert (selected(entities), words) == ("abcdefghil", 9)
    assert (entities[TOWNS[11]].score, entities[TOWNS[11]].features) == (4, {"in_news_sentence": 3})
