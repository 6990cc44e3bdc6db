from html import escape

import pytest

from tests.documents.samples import findings

PLACEHOLDERS = [
    *("hero_2", "hero_2.jpg", "My holiday.PNG", r"C:\Users\me\My Pictures\a b c d.png", "https://example.org/a"),
    *("image", "Picture 3", "Content Placeholder 4", "alt text", "IMG_2041", "Screenshot 2024-05-03 at 10.11.12", "*"),
    "A picture containing text\n\nDescription automatically generated",
    "A blue logo\n\nAI-generated content may be incorrect.",
    "Lightbulb with solid fill",
    "enter image description here",
]
WRITTEN = ["Paris", "Picture of a dog", "Git logo", "The dialog that saves the file as logo.png", "1984", "猫"]


@pytest.mark.parametrize(
    ("alt", "expected"),
    [
        *((alt, "placeholder") for alt in PLACEHOLDERS),
        *((alt, "present") for alt in WRITTEN),
        *((alt, "decorative") for alt in ("", '""', '" "')),
        (" ", "missing"),
    ],
)
def test_findings(alt, expected):
    assert findings("a.html", f'<img src="img/hero_2.jpg" alt="{escape(alt)}">') == [expected]


def test_a_word_that_is_also_the_files_name_is_a_persons():
    assert findings("a.html", '<img src="Paris.jpg" alt="Paris">') == ["present"]
