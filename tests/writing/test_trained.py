import pytest

from cutline.errors import PhotoError
from cutline.options import Options
from cutline.record import Caption, Evidence
from cutline.writing.trained import finish_all

BOX = (0.1, 0.2, 0.3, 0.4)
BARE = Caption("a red shop called ZULA next to a", "ZULA", (Evidence(18, 22, "text", BOX),))


def test_bare_words_become_a_sentence_and_keep_their_evidence():
    (caption,) = finish_all([BARE], Options(omit=("red",)))
    assert caption.text.startswith("A shop called Zula")
    assert (caption.anchor, caption.evidence) == ("ZULA", (Evidence(14, 18, "text", BOX),))


def test_an_anchor_that_is_cut_away_is_no_anchor():
    assert finish_all([BARE], Options(words=3)) == (Caption("A red shop."),)


def test_equal_captions_are_given_once_and_further_styles_follow():
    captions = finish_all([Caption("a dog"), Caption("a dog on"), Caption("a cat")], Options(also=("alt",)))
    assert [(c.text, c.style) for c in captions] == [("A dog.", "caption"), ("A cat.", "caption"), ("A dog.", "alt")]


def test_a_caption_of_omitted_words_alone_fails_the_photo():
    with pytest.raises(PhotoError, match="nothing is left"):
        finish_all([Caption("dogs")], Options(omit=("dog",)))
