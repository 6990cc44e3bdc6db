import pytest

from cutline.language.claims import claimed_words, quoted_spans


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two dogs play with a Frisbee by a TV.", []),
        ("Giraffes graze. Snowboarders rest.", []),
        ('A sign that reads "no entry" in Lisbon.', ["no", "entry", "Lisbon"]),
        ("A sign that says slow down on a pole.", ["slow", "down"]),
        ("A man reads a book.", []),
        ('Café sign, 東京, with "出口".', ["出口"]),
        ("Obama waves.", ["Obama"]),
        ("Big Ben at 10:15 with bus 42.", ["Big", "Ben", "10:15", "42"]),
        ("An iPhone beside Larry's cup.", ["iPhone", "Larry's"]),
    ],
)
def test_claimed_words(text, expected):
    assert [text[start:end] for start, end in claimed_words(text)] == expected


def test_a_title_does_not_end_a_quotation():
    assert quoted_spans("A sign says Dentist Dr. Voss. It is red.") == [(12, 28)]
