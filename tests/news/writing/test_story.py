from dataclasses import replace

import pytest

from cutline.news.article import Article
from cutline.news.mentions import Name, NameFinder
from cutline.news.selection import Gate
from cutline.news.writing.length import Draft, normalise
from cutline.news.writing.opening import without_doubted_ending
from cutline.news.writing.sentence_model import Rating, rate
from cutline.news.writing.story import Sentence, ranked, read_sentences, with_surnames
from cutline.record import Caption, Doubt, Entity

QUILL, VOSS = Name("Nora Quill", "PERSON", ("Quill",)), Name("Ida Voss", "PERSON")
GATE = Gate({QUILL: Entity(QUILL.text, "PERSON", 12, True), VOSS: Entity(VOSS.text, "PERSON", 1, False)})
OPENING = ["Ferry strike cuts off island", "A strike by ferry crews has cut off the island of Sula for a third day."]


def sentence(text, label="news", place=0):
    rating = Rating(*(0.96 if field == label else 0.01 for field in Rating._fields))
    return Sentence(text, (0, len(text)), place, rating, frozenset(it.name for it in GATE.mentions(text)))


def read(text):
    return list(read_sentences(Article(text), NameFinder([QUILL, VOSS]), 12))


def texts(sentences):
    return [it.text for it in sentences]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The company has offered a rise of 4%.", "detail"),
        ("However, she said that it was not enough.", "sequel"),
        ("They also work longer hours than crews on the mainland.", "sequel"),
        ("Have you been affected?", "unusable"),
    ],
)
def test_the_model_tells_the_lead_from_what_follows_it(text, label):
    _, lead, last = rate([*OPENING, text], has_headline=True)

    assert [Rating._fields[it.index(max(it))] for it in (lead, last)] == ["news", label]


def test_part_of_a_quotation_is_no_sentence():
    story = 'The race is over.\n"We won.\nIt was hard," she said.\nCrowds left'

    assert texts(read(story)) == ["The race is over.", "Crowds left."]


def test_a_headline_of_two_sentences_is_not_taken():
    article = Article("What a day! Rower wins\nThe race is over.", "What a day! Rower wins")

    assert texts(read_sentences(article, NameFinder([]), 12)) == ["The race is over."]


def test_a_surname_needs_the_full_name_before_it():
    (only,) = read("Quill has won the single sculls at the regatta for the fourth year running.")

    assert (ranked([only], GATE, set(), 30), ranked([only], GATE, {QUILL}, 30)) == ([], [only])


def test_a_full_name_is_given_once_but_keeps_its_title():
    article = Article("Nora Quill won. The crowd cheered Dame Nora Quill. Quill waved.")

    shortened = with_surnames(read(article.text), {QUILL}, article, GATE)

    assert texts(shortened) == ["Quill won.", "The crowd cheered Dame Nora Quill.", "Quill waved."]


def test_the_news_with_a_likely_name_comes_first():
    plain, named = sentence("A rower won."), sentence("Nora Quill won.")
    others = [sentence("Ida Voss paid."), sentence("It rained.", "sequel"), sentence("A rower won a long race.")]

    assert ranked([plain, *others, named], GATE, set(), 5) == [named, plain]


def test_the_story_goes_on_about_whom_the_scene_has_named():
    plain, named = sentence("A rower won."), sentence("Nora Quill won.")

    assert ranked([plain, named], GATE, {QUILL}, 5) == [named, plain]


@pytest.mark.parametrize(
    ("text", "word", "chance", "kept"),
    [
        ("Water pours from a pipe on a pier.", "pier", 0.7, "Water pours from a pipe."),
        ("Water pours from a pipe on a pier.", "pier", 0.85, None),
        ("Water pours from a pipe on a pier.", "pipe", 0.7, None),
        ("A man on a pier.", "pier", 0.7, None),
    ],
)
def test_a_doubted_last_phrase_goes_if_enough_is_left(text, word, chance, kept):
    scene = Caption(text, doubts=(Doubt(text.index(word), text.index(word) + len(word), chance),))

    assert without_doubted_ending(scene).text == (kept or text)


def test_the_normaliser_passes_over_a_sentence_to_meet_the_length():
    lead, short = sentence("Floods closed the bridge."), sentence("Buses were sent north.", "detail", 2)
    long = sentence("Engineers will inspect every pier tomorrow morning.", "detail", 1)

    assert normalise(Draft(2, frozenset()), [lead, long, short], GATE, 10) == (lead, short)


def test_a_sequel_comes_only_with_the_sentence_before_it():
    lead, rejected = sentence("Floods closed the bridge."), sentence("Ida Voss came.", "detail", 1)
    stranded, following = (sentence("She was sorry.", "sequel", place) for place in (2, 1))

    assert normalise(Draft(0, frozenset()), [lead, rejected, stranded], GATE, 50) == (lead,)
    assert normalise(Draft(0, frozenset()), [lead, following], GATE, 50) == (lead, following)


def test_the_long_form_does_not_say_a_thing_twice():
    headline, lead = sentence("Floods closed the bridge."), sentence("Heavy floods closed the old bridge.", place=1)

    assert normalise(Draft(0, frozenset()), [headline, lead], GATE, 50) == (lead,)


def test_the_long_form_takes_only_one_of_the_headline_the_standfirst_and_the_lead():
    headline = replace(sentence("Deluge shuts river crossing.", "aside"), is_headline=True)
    standfirst = sentence("Drivers lose their way over the water.", place=1)
    lead = sentence("Heavy floods have closed the old bridge in the town.", place=2)
    later = sentence("Buses were sent north.", place=3)

    assert normalise(Draft(0, frozenset()), [headline, standfirst, lead, later], GATE, 14) == (lead, later)
    assert normalise(Draft(0, frozenset()), [headline, standfirst, lead, later], GATE, 50) == (lead, later)


@pytest.mark.parametrize(
    ("chances", "is_taken"),
    [
        ((0.3, 0.1, 0.1, 0.1, 0.4), True),
        ((0.1, 0.1, 0.8, 0.0, 0.0), True),
        ((0.02, 0.98, 0.0, 0.0, 0.0), False),
        ((0.3, 0.0, 0.4, 0.3, 0.0), False),
        ((0.4, 0.0, 0.0, 0.0, 0.6), False),
    ],
)
def test_a_second_sentence_may_be_news_and_has_no_likely_fault(chances, is_taken):
    only = replace(sentence("A rower won."), rating=Rating(*chances))

    assert ranked([only], GATE, set(), 30) == [only] * is_taken


def test_a_doubtful_sentence_comes_only_to_reach_the_length():
    lead, empty = sentence("Floods closed the bridge."), Draft(0, frozenset())
    doubtful = replace(sentence("Nora Quill waded across.", place=5), rating=Rating(0.2, 0, 0, 0.8, 0))
    plain = sentence("Buses were sent north.", "detail", 6)

    assert normalise(empty, [lead, doubtful, plain], GATE, 8) == (lead, plain)
    assert normalise(empty, [lead, doubtful], GATE, 8) == (lead, doubtful)
