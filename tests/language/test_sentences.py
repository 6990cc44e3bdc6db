import pytest

from cutline.language.sentences import close, has_a_sentence, quotations, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["A dog.", "A cat!"],
        ["Dr. Lee met J. K. Rowling in St. Ives.", "They talked."],
        ["He flew to the U.S.", "The trip cost $2.50."],
        ["The U.S. Senate met."],
        ['A sign says "Stop. Go back." in red.', "It is old."],
        ['She said: "It is over."', "Then she left."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_line_is_a_sentence():
    assert sentences("Headline\n\n  First one. ") == ["Headline", "First one."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('It says "Open" and “Shut”.', ["Open", "Shut"]),
        ("A sign for 'Larry's Bar' by the dogs' bowls.", ["Larry's Bar"]),
        ("Larry's and Mo's.", []),
    ],
)
def test_quotations(text, expected):
    assert [text[start:end] for start, end in quotations(text)] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A dog.", True),
        ("A dog", False),
        ("", False),
        ("Size 2.", False),
        ("Size 2. It", True),
        ("A sign for Dr.", False),
        ('It says "Go.', False),
        ('It says "Go."', True),
    ],
)
def test_has_a_sentence(text, expected):
    assert has_a_sentence(text) is expected


@pytest.mark.parametrize(
    ("fragment", "expected"),
    [("a dog next to the", "A dog."), ("a sign that says", "A sign."), ("Vitamin C", "Vitamin C."), ("of the", "")],
)
def test_close(fragment, expected):
    assert close(fragment) == expected
