import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.metrics import Settings, score
from cutline.metrics.diversity import cover_ratio
from cutline.record import Caption, Record, TextLine

RARE = Settings(frequencies={1: "x", 2: "y"})  # gives every word below the same weight
DIVERSITY = ("div_1", "div_2", "self_cider")

captions = st.lists(st.sampled_from("abcdef"), min_size=4, max_size=4).map(" ".join)
groups = st.lists(captions, min_size=2, max_size=5)


def diversity(group):
    scores = score({"photo": group}, None, RARE)
    return [scores[name] for name in DIVERSITY]


def test_diversity_worked_out_by_hand():
    assert diversity(["a b c d", "e f g h"]) == pytest.approx([1, 6 / 8, 1])
    assert diversity(["a b c d"] * 3) == pytest.approx([4 / 12, 3 / 12, 0])
    similarity = (3 / 4 + 2 / 3 + 1 / 2 + 0) / 4
    first, second = math.sqrt(1 + similarity), math.sqrt(1 - similarity)
    assert diversity(["a b c d", "a b c e"]) == pytest.approx([5 / 8, 4 / 8, math.log2((first + second) / first)])


@given(groups)
def test_equal_captions_have_the_lowest_diversity(group):
    equal = diversity([group[0]] * len(group))
    assert equal[-1] == 0
    assert all(low <= high for low, high in zip(equal, diversity(group), strict=True))


@given(groups, st.randoms(use_true_random=False))
def test_the_order_of_an_image_s_captions_does_not_matter(group, random):
    assert diversity(random.sample(group, len(group))) == pytest.approx(diversity(group), abs=1e-9)


def test_mean_and_best_cider_over_an_image_s_captions():
    references = {1: "a b c d", 2: "e f g h"}
    scores = score({1: ["w x y z", "a b c d"], 2: ["e f g h"]}, references)
    assert [scores[name] for name in ("cider", "cider_mean", "cider_best")] == pytest.approx([5, 7.5, 10])
    assert [image.scores["self_cider"] for image in scores.per_image] == [pytest.approx(1), None]


def test_cover_ratio_counts_each_word_of_the_picture_once():
    assert cover_ratio(['A sign reads "Joe’s Café".', "It is open"], ["JOES CAFÉ", "café", "OPEN 24h", "-"]) == 3 / 4


def test_cover_ratio_leaves_out_photos_without_text_and_prefers_the_references_ocr():
    sign = TextLine("ZULA CAFE", (0, 0, 1, 1), 0.9)
    records = [Record(image="a.jpg", captions=(Caption("Zula"),), text=(sign,)), Record(image="b.jpg")]
    own = score(records)
    given_ocr = score(records, {"a": {"caption": "A shop.", "ocr_tokens": ["zula", "bar", "and", "grill"]}})
    assert (own["cover_ratio"], given_ocr["cover_ratio"]) == (1 / 2, 1 / 4)
    assert "|ocr:predictions|" in own.signature
    assert "|ocr:refs|" in given_ocr.signature
