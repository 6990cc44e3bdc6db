import pytest

from cutline.language.titles import title_of


@pytest.mark.parametrize(
    ("sentence", "title"),
    [
        ("A yellow rose sits in a clear vase on a wooden table.", "Yellow rose in a clear vase"),
        ("A woman in a white jacket holds an orange umbrella on a street.", "Woman in a white jacket"),
        ("A dog catches a frisbee.", "Dog catches a frisbee"),
        ("A blue bicycle is parked on a stone sidewalk next to a tree.", "Blue bicycle parked on a stone sidewalk"),
        ("", ""),
    ],
)
def test_a_title_is_a_short_phrase(sentence, title):
    assert title_of(sentence, 8) == title
