import numpy as np
import pytest

from cutline.engines.filters import Never
from cutline.engines.onnx.search import Search
from cutline.engines.protocol import Reply, Request

LETTERS = "$abc."
# The likelier first letter leads to nothing likely.
CHANCES = {"": {"a": 0.6, "b": 0.4}, "a": {"a": 0.4, "b": 0.3, "c": 0.3}, "b": {"c": 0.9, "a": 0.1}}


class LetterChat:
    end = 0
    never_written = (LETTERS.index("."),)

    def after_photo(self, prompt):
        return []

    def reply(self, text):
        return [LETTERS.index(letter) for letter in text]

    def decode(self, tokens):
        return "".join(LETTERS[token] for token in tokens)


def answer(chances=CHANCES, max_tokens=5, **settings):
    """The reply, and the most sequences that one step ran."""
    search, widest = Search(Request("", max_tokens, **settings), chat := LetterChat()), 0
    while sequences := search.waiting:
        rows = [chances.get(chat.decode(tokens), {"$": 1.0}) for tokens in sequences]
        search.advance(np.log([[row.get(letter, 1e-9) for letter in LETTERS] for row in rows], dtype=np.float32))
        widest = max(widest, len(sequences))
    return search.reply(), widest


@pytest.mark.parametrize(
    ("settings", "reply"),
    [
        ({}, Reply("aa")),
        ({"beams": 2}, Reply("bc")),
        ({"beams": 2, "prefix": "a"}, Reply("aa")),
        ({"beams": 2, "filters": (Never(((2, 3),)),)}, Reply("aa")),
        ({"beams": 2, "stop": lambda text: len(text) == 1}, Reply("a")),
        ({"beams": 2, "max_tokens": 2}, Reply("bc", cut=True)),
        ({"beams": 2, "max_tokens": 0, "prefix": "c"}, Reply("c", cut=True)),
    ],
)
def test_one_beam_is_greedy_and_more_look_ahead(settings, reply):
    assert answer(**settings)[0] == reply


def test_a_beam_far_behind_is_not_run():
    assert answer({"": {"a": 0.999, "b": 0.001}}, beams=3) == (Reply("a"), 1)


def test_a_control_token_is_never_written():
    assert answer({"": {".": 0.9, "c": 0.1}}, beams=3)[0] == Reply("c")
