import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.language.removal import GAP, remove


def remove_marked(marked):
    """Remove what stands in [brackets]."""
    found = re.finditer(r"\[.*?\]", marked)
    spans = [(match.start() - 2 * index, match.end() - 2 * index - 2) for index, match in enumerate(found)]
    return remove(re.sub(r"[\[\]]", "", marked), spans)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ('A building with a sign that says "[Timberline]" on it.', "A building with a sign."),
        ('A shop with the name "Zula [Cafe]" is on a corner.', "A shop is on a corner."),
        ('A sign that reads "[Stop.]"', "A sign."),
        ("A store called [Dolan's] is on a corner.", "A store is on a corner."),
        ("A [Subway] sign on a building.", "A sign on a building."),
        ("An [Audi] car in a street.", "A car in a street."),
        ("A [red] umbrella.", "An umbrella."),
        ("A [black] and white cat.", "A white cat."),
        ("A black and [white] cat.", "A black cat."),
        ("A dog in [New] [York] on a bench.", "A dog on a bench."),
        ("A man is holding a large [gun].", "A man."),
        ("A man holding a [gun] in a park.", "A man in a park."),
        ("A cat sits in front of a [laptop].", "A cat sits."),
        ("A [man] rides a horse.", "A person rides a horse."),
        ("Two [women] are walking.", "People are walking."),
        ("[Barack Obama] speaks at a podium.", "A person speaks at a podium."),
        ("A bus with the number [42] on it.", "A bus."),
        ("A shelf with over $[3,000] in goods.", "A shelf in goods."),
        ("A quiet street. It is in [Paris].", "A quiet street."),
        ("A dog, in [2019] ([Rex]).", "A dog."),
        ('The words "[Fire Exit]" are on a door. The text reads "[Push]".', "Text is on a door."),
        ("A harbour at night, [Lisbon].", "A harbour at night."),
        ("[Paris].", ""),
        ("Nothing to remove.", "Nothing to remove."),
    ],
)
def test_what_is_left_still_reads(marked, expected):
    assert remove_marked(marked) == expected


@given(st.lists(st.sampled_from(["a", "red", "dog", "on", "and", "sits", "[zzz]", '"[zzz]"', "says", ",", "."])))
def test_the_words_are_always_gone(words):
    left = remove_marked(" ".join(words))
    assert "zzz" not in left.lower()
    assert GAP not in left
