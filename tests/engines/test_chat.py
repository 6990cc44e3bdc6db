import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.engines.chat_habits import JOINER, bare_answer, defuse, unless_declined
from cutline.errors import PhotoError


@pytest.mark.parametrize(
    "reply",
    [
        "Sure! Here's a short caption for the image:\n\nA red bus.",
        "Okay, here is a one-sentence description: A red bus.",
        "Here’s the alt text you asked for.\nA red bus.",
        "Certainly. A red bus.",
        "**Caption:** A red bus.",
        "Short caption: “A red bus.”",
        '"A red bus."',
        '"A red bus.',
        "# A day out\n\nA **red** bus.",
        "```text\nA red bus.\n```",
        "> *A red bus.*",
        "Voici une légende pour cette image :\r\n\r\n« A red bus. »",
        "A red bus.\n\nLet me know if you'd like another!",
        "A red bus. Would you like a longer one?",
        'Here are a few caption options:\n\n**Simple:**\n\n* "A red bus."\n* "Ticket to ride."',
        "Here are three captions:\n1. A red bus.\n2. A bus.\n3. Red.",
    ],
)
def test_wrapping_is_dropped(reply):
    assert bare_answer(reply) == "A red bus."


@pytest.mark.parametrize(
    "reply",
    [
        '"Open" is written above "Sale"',
        "“Open” is written above “Sale”",
        'A sign reads: "Here is the answer: 42".',
        "Here is a dog on a beach.",
        "OK Corral, seen from the street.",
        "A 5* hotel next to a 4* one.",
        'A card that says "Thanks. Let me know soon".',
        '"I cannot help it" is painted on a wall.',
        "A wall with <script>alert(1)</script> on it.",
        "A market at dusk.\n\nLanterns hang over the stalls.",
        'A sign on a door reads:\n\n"Open"',
        'A web form that says "Please upload a photo".',
        "A passport page with no photo attached.",
        "A text-based adventure game on a green screen.",
        "A menu.\n- Soup\n- Bread",
    ],
)
def test_a_caption_that_only_looks_wrapped_is_kept(reply):
    assert unless_declined(bare_answer(reply)) == reply


def test_a_quotation_inside_a_quoted_caption_survives():
    assert bare_answer('"A shop called "Zula" at night."') == 'A shop called "Zula" at night.'


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        "I cannot identify people in photos.",
        "As a responsible assistant, I must decline.",
        "I'm not comfortable describing this.",
    ],
)
def test_a_refusal_is_no_caption(reply):
    with pytest.raises(PhotoError, match="the model declined"):
        unless_declined(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "I am unable to view images.",
        "Sorry, I don’t see an image.",
        "I don't have the ability to see or process images.",
        "I'd be happy to help! However, I didn't receive any picture.",
        "It looks like you forgot to attach the photo.",
        "It seems there is no image attached to your message.",
        "No image was provided.",
        "Please upload the image that you want captioned.",
        "As a text-based AI, I work with words alone.",
    ],
)
def test_word_of_a_missing_picture_is_no_caption(reply):
    with pytest.raises(PhotoError, match="the model says that it sees no picture"):
        unless_declined(reply)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("<think>A bus?\nYes.</think>\n\nA red bus.", "A red bus."),
        ("A bus? Yes.</think>A red bus.", "A red bus."),
        ("[THINK]A bus?[/THINK]<answer>A red bus.</answer>", "A red bus."),
        ("<think>The user wants", ""),
        ("A red\x1b\0 bus.\ud83d", "A red bus."),
    ],
)
def test_reasoning_and_unprintable_characters_are_dropped(reply, answer):
    assert bare_answer(reply) == answer


@pytest.mark.parametrize(
    "token", ["<|im_end|>", "<image>", "</s>", "<__media__>", "[/INST]", "<｜User｜>", "<\0image>"]
)
def test_control_tokens_are_broken_up(token):
    defused = defuse(f"A sign says {token}.")
    assert token.replace("\0", "") not in defused
    assert defused.replace(JOINER, "") == f"A sign says {token}.".replace("\0", "")


@given(st.text(st.sampled_from('ab *"“”:\n#<>-1.')))
def test_cleaning_only_ever_removes_characters(reply):
    remaining = iter(reply)
    assert all(character in remaining for character in bare_answer(reply))
