import pytest

from cutline.datasets import Entry
from cutline.datasets.matching import match_images


def pairs(left, right):
    sides = ([Entry(name) if isinstance(name, str) else name for name in side] for side in (left, right))
    return [(one.image, other.image) for one, other in match_images(*sides).pairs]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("42", "000000000042.jpg"),
        ("42", "val2014/COCO_val2014_000000000042.jpg"),
        ("42.0", "042"),
        ("42", Entry("cat.jpg", id="42")),
        ("/data/photos/cat.jpg", Entry("cat.jpg", id="42")),
        ("C:\\Photos\\Cat.JPG", "./cat.jpg"),
        ("e897e20a", "queries/e897e20a.jpg"),
        ("v1.2.final", "v1.2.final.png"),
        ("cat.png", "cat.jpg"),
        ("cafe\u0301.jpg", "caf\xe9.jpg"),
    ],
)
def test_two_names_of_one_image_match_both_ways(one, other):
    name = getattr(other, "image", other)
    assert pairs([one, "left.jpg"], ["right.jpg", other]) == [(one, name)]
    assert pairs(["right.jpg", other], [one, "left.jpg"]) == [(name, one)]


@pytest.mark.parametrize(
    ("one", "other"),
    [("1", "IMG_1.jpg"), ("1", "10"), ("v1.2", "v1.3"), ("bobcat.jpg", "cat.jpg"), ("7.jpg", Entry("cat.jpg", id="7"))],
)
def test_names_that_only_look_alike_do_not_match(one, other):
    assert pairs([one], [other]) == []


def test_an_id_wins_over_a_file_that_is_named_like_it():
    assert pairs(["7"], [Entry("7.jpg", id="9"), Entry("9.jpg", id="7")]) == [("7", "9.jpg")]


def test_folders_and_suffixes_tell_namesakes_apart():
    left, right = ["x/cats/1.jpg", "x/dogs/1.jpg", "a.png", "a.jpg"], ["dogs/1", "cats/1", "y/a.jpg", "y/a.png"]
    assert dict(pairs(left, right)) == dict(zip(left, ["cats/1", "dogs/1", "y/a.png", "y/a.jpg"], strict=True))


def test_a_name_that_several_images_share_is_never_guessed():
    assert pairs(["cats/1.jpg", "dogs/1.jpg"], ["cats/1.jpg", "birds/1.jpg"]) == [("cats/1.jpg", "cats/1.jpg")]
    matching = match_images([Entry("cats/1.jpg"), Entry("dogs/1.jpg"), Entry("2.jpg")], [Entry("1.jpg")])
    assert (matching.pairs, len(matching.only_left), len(matching.ambiguous)) == ([], 3, 2)
