import pytest

from cutline.language.casing import readable
from cutline.language.tidy import plain_sentences, without_loops


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("In this image we can see a dog", "A dog."),
        ("The image depicts a street.\n\n- **Cars** pass.", "A street. Cars pass."),
        ("A picture of a store is shown.", "A store."),
        ("A shop is shown on a corner in the image.", "A shop on a corner."),
        ("A orange on a plate, suggesting a snack.", "An orange on a plate."),
        ("Two men, likely police, in a car.", "Two men in a car."),
        ('A sign that says "Open', 'A sign that says "Open".'),
        ("A picture frame on a wall.", "A picture frame on a wall."),
    ],
)
def test_plain_sentences(reply, expected):
    assert plain_sentences(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("A dog runs. It has a red", "A dog runs."), ("A dog runs on a beach with a red", "A dog runs on a beach.")],
)
def test_a_cut_reply_loses_its_unfinished_end(reply, expected):
    assert plain_sentences(reply, cut=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A jar" + " on a shelf" * 20 + ".", "A jar on a shelf."),
        ("A jar" + " on a shelf" * 9 + " o", "A jar on a shelf"),
        ("A sign for Tea Rooms Tea Rooms.", "A sign for Tea Rooms."),
        ("It is red. It is big. It is red.", "It is red. It is big."),
        ("A sign for Bora Bora.", "A sign for Bora Bora."),
    ],
)
def test_without_loops(text, expected):
    assert without_loops(text) == expected


@pytest.mark.parametrize(
    ("sign", "expected"),
    [
        ("BANK OF THE USA", "Bank of the USA"),
        ("JOE'S BBQ INN", "Joe's BBQ Inn"),
        ("GameStop KFC 24H", "GameStop KFC 24H"),
        ("MCKINNEY ST", "McKinney St"),
    ],
)
def test_readable(sign, expected):
    assert readable(sign) == expected
