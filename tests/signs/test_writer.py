import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cutline.engines.protocol import Reply
from cutline.errors import PhotoError
from cutline.language.claims import claimed_words
from cutline.options import Options
from cutline.record import Caption, Evidence
from cutline.signs.writer import SignWriter
from cutline.writing.brief import briefs
from cutline.writing.check import check
from cutline.writing.draft import CUT, LOOPED, READING_PROMPT
from cutline.writing.facts import Facts
from tests.fakes import SteerableEngine, TextOnlyEngine, line

NAME = line("ZULA CAFE", (0.3, 0.2, 0.6, 0.3))
MENU = line("Fresh bagels", (0.05, 0.7, 0.25, 0.725))
EXIT = line("FIRE EXIT", (0.8, 0.5, 0.9, 0.52))

both_engines = pytest.mark.parametrize("make", [TextOnlyEngine, SteerableEngine])


def write(engine, lines=(), **settings):
    options = Options(**settings)
    writer = SignWriter(Image.effect_noise((64, 64), 80).convert("RGB"), engine, engine.capable)
    captions, facts = writer.write(Facts(lines=tuple(lines), context=options.context or ""), briefs(options)[0])
    return [check(caption, facts) for caption in captions]


def sources(caption):
    return [(caption.text[piece.start : piece.end], piece.source) for piece in caption.evidence]


@both_engines
@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        ("A brick shop.", 'A brick shop, with a sign that reads "Zula Cafe".'),
        ("A shop with a green sign on it.", 'A shop with a green sign that reads "Zula Cafe".'),
        ("A white mug with a handle.", 'A white mug with a handle and the words "Zula Cafe".'),
        ("A van with a ladder is parked.", 'A van with a ladder is parked, with the words "Zula Cafe".'),
        ("A van with a stripe on it drives by.", 'A van with a stripe on it drives by, with the words "Zula Cafe".'),
        ("A yard with a van parked in it.", 'A yard with a van parked in it, with the words "Zula Cafe".'),
        ("A sign that says Zula on a wall.", 'A sign that says "Zula Cafe" on a wall.'),
        ('A shop with a sign that says "Zula Cafe" on it.', 'A shop with a sign that says "Zula Cafe".'),
        ('A shop called "Zola Cafe".', 'A shop called "Zula Cafe".'),
        ("The Zula Cafe at night.", "The Zula Cafe at night."),
    ],
)
def test_the_sign_is_copied_into_the_draft(make, draft, expected):
    (caption,) = write(make(draft), [NAME])
    assert (caption.text, caption.anchor) == (expected, "ZULA")


def test_evidence_points_to_the_words_box():
    (caption,) = write(TextOnlyEngine("A brick shop."), [NAME])
    assert caption.evidence == (Evidence(38, 47, "text", (0.3, 0.2, 0.6, 0.3)),)


def test_what_only_the_model_says_is_unverified():
    (caption,) = write(TextOnlyEngine('Zula Cafe in New York, by bus 42 and a sign "open late".'), [NAME])
    assert sources(caption) == [
        ("Zula Cafe", "text"),
        ("New York", "unverified"),
        ("42", "unverified"),
        ("open late", "unverified"),
    ]


@pytest.mark.parametrize(
    ("sign", "expected"),
    [
        ("WIN 3,000", [("Win", "text"), ("$", "unverified"), ("3,000", "text")]),
        ("WIN $3,000", [("Win", "text"), ("3,000", "text")]),
    ],
)
def test_a_currency_sign_needs_evidence_of_its_own(sign, expected):
    text, lines = 'A poster says "Win" and offers $3,000.', [line(sign)]
    evidence = check(Caption(text), Facts(lines=tuple(lines))).evidence
    assert [(text[piece.start : piece.end], piece.source) for piece in evidence] == expected


def test_a_small_sign_is_added_to_any_scene_only_if_it_says_what_the_place_is():
    small = (0.4, 0.5, 0.6, 0.53)
    texts = [write(TextOnlyEngine("A statue."), [line(sign, small)])[0].text for sign in ("CITY MUSEUM", "WET PAINT")]
    assert texts == ['A statue, with the words "City Museum".', "A statue."]


@pytest.mark.parametrize(("lines", "beams"), [([], 3), ([MENU], 1), ([NAME], 1)])
def test_only_a_photo_without_lettering_gets_beams(lines, beams):
    write(engine := TextOnlyEngine("A dog."), lines)
    assert [request.beams for request in engine.requests] == [beams]


@pytest.mark.parametrize(("lines", "allowed"), [([], False), ([MENU], True)])
def test_only_a_beam_search_is_kept_from_saying_that_a_thing_is_visible(lines, allowed):
    write(engine := SteerableEngine("A dog."), lines)
    logits = np.zeros(256)
    for rule in engine.requests[0].filters:
        rule(engine.encode(" A dog is visibl"), logits)
    assert np.isfinite(logits[ord("e")]) == allowed


@pytest.mark.parametrize(
    ("reading", "log_probability", "kept"),
    [('A shop called "Zed".', -1.0, True), ('A shop called "Zed".', -3.0, False), ("A big old shop.", 0.0, False)],
)
def test_a_sign_that_the_ocr_did_not_find_is_quoted_only_if_the_model_is_sure(reading, log_probability, kept):
    engine = SteerableEngine(lambda prompt: reading if prompt == READING_PROMPT else "A shop.")
    engine.score = lambda prompt, replies: [log_probability * ("Zed" in reply) for reply in replies]
    assert write(engine)[0].text == (reading if kept else "A shop.")


@pytest.mark.parametrize(
    ("log_probability", "lines", "kept"), [(-1.0, [], False), (-0.5, [], True), (-3.0, [line("DALLAS")], True)]
)
def test_a_place_stays_only_if_a_sign_has_it_or_the_model_is_sure(log_probability, lines, kept):
    engine = SteerableEngine("A busy road in Dallas, Texas.")
    engine.score = lambda prompt, replies: [log_probability * ("Dallas" in reply) for reply in replies]
    assert write(engine, lines)[0].text == ("A busy road in Dallas, Texas." if kept else "A busy road.")


def test_a_guessed_name_gives_way_to_the_sign_unless_the_model_is_sure():
    draft = 'A sign that says "Timberline".'
    assert write(SteerableEngine(draft), [NAME])[0].text == 'A sign that says "Zula Cafe".'
    assert '"Timberline"' in write(SteerableEngine(draft, liked=["Timberline"]), [NAME])[0].text


@both_engines
def test_a_photo_without_text_gets_one_plain_caption(make):
    (caption,) = write(make("In this image we can see a dog on a beach"), n=3)
    assert (caption.text, caption.anchor, caption.evidence) == ("A dog on a beach.", None, ())


def test_further_captions_take_further_anchors_until_there_are_none():
    captions = write(SteerableEngine("The Zula Cafe."), [NAME, MENU, EXIT], n=5)
    assert [(caption.anchor, caption.text) for caption in captions] == [
        ("ZULA", "The Zula Cafe."),
        ("Fresh", 'A sign that reads "Fresh bagels" is on a wall.'),
        ("FIRE", 'The words "Fire Exit" are on a wall.'),
    ]


def test_a_text_only_engine_is_asked_for_each_anchor():
    def answer(prompt):
        return 'A board offers "Fresh bagles".' if "Fresh bagels" in prompt else "The Zula Cafe."

    captions = write(TextOnlyEngine(answer), [NAME, MENU], n=2)
    assert [caption.text for caption in captions] == ["The Zula Cafe.", 'A board offers "Fresh bagels".']


def test_focus_picks_the_anchor_or_says_that_it_cannot():
    (focused,) = write(SteerableEngine("The Zula Cafe."), [NAME, MENU], focus="bagels")
    (missed,) = write(SteerableEngine("The Zula Cafe."), [NAME, MENU], focus="pizza")
    assert (focused.anchor, focused.text) == ("Fresh", 'A sign that reads "Fresh bagels" is on a wall.')
    assert (missed.anchor, missed.warnings) == ("ZULA", ("no text like 'pizza' was read",))


def test_the_sign_outlasts_the_scene_under_a_word_limit():
    (caption,) = write(TextOnlyEngine("A brick shop on a busy street under a blue sky."), [NAME], words=10)
    assert caption.text == 'A brick shop, with a sign that reads "Zula Cafe".'


def test_a_long_description_lists_the_text_that_it_lacks():
    (caption,) = write(TextOnlyEngine("The image shows a shop.\n\nIt is brick."), [NAME, MENU], style="long")
    assert caption.text == 'A shop. It is brick. The text reads "Zula Cafe" and "Fresh bagels".'


def test_alt_text_is_never_over_250_characters():
    (caption,) = write(TextOnlyEngine(" ".join(f"A wonderful {'giraffe' * 6}{n}." for n in "abcdefg")), style="alt")
    assert 200 < len(caption.text) <= 250


@pytest.mark.parametrize(
    ("omit", "expected"),
    [
        ("man", 'A person outside a red shop, with a sign that reads "Zula Cafe".'),
        ("RED, zula", "A man outside a shop."),
    ],
)
def test_omit_holds_even_if_the_model_ignores_it(omit, expected):
    assert write(TextOnlyEngine("A man outside a red shop."), [NAME], omit=omit)[0].text == expected


def test_omitting_everything_is_an_error():
    with pytest.raises(PhotoError, match="without the words to omit"):
        write(TextOnlyEngine("Dogs."), omit="dog")


def test_the_prompt_reaches_the_model():
    engine = TextOnlyEngine()
    write(engine, prompt="Mention the weather.")
    assert engine.requests[-1].prompt.endswith("\nMention the weather.")


@pytest.mark.parametrize(
    ("reply", "expected", "warning"),
    [
        (Reply("A jar" + " on a shelf" * 20), "A jar on a shelf.", LOOPED),
        (Reply("A jar on a shelf in a small", cut=True), "A jar on a shelf.", CUT),
    ],
)
def test_a_broken_reply_is_mended_and_flagged(reply, expected, warning):
    (caption,) = write(TextOnlyEngine(reply))
    assert (caption.text, caption.warnings) == (expected, (warning,))


class KnowsNames(SteerableEngine):
    def score(self, prompt, replies):
        return [5.0 * ("name is Maria" in reply or "city of Lisbon" in reply) for reply in replies]


@pytest.mark.parametrize(
    ("engine", "context", "expected"),
    [
        (KnowsNames("A woman is reading."), "Maria, Lisbon, 2019", "Maria is reading, in Lisbon in 2019."),
        (KnowsNames("A woman in a hat is reading."), "Maria", "Maria, in a hat, is reading."),
        (KnowsNames("A woman is reading."), "Maria, Victoria", "A woman is reading (Maria, Victoria)."),
        (KnowsNames("A woman and a man."), "Maria, May 3, 2019", "A woman and a man, on May 3, 2019 (Maria)."),
        (TextOnlyEngine("A woman is reading."), "Maria, Lisbon, 2019", "A woman is reading, in 2019 (Maria, Lisbon)."),
        (TextOnlyEngine("Maria reads in Lisbon.", capable=True), "Maria, Lisbon", "Maria reads in Lisbon."),
    ],
)
def test_context_is_worked_in_with_its_evidence(engine, context, expected):
    (caption,) = write(engine, context=context)
    assert caption.text == expected
    assert {source for _, source in sources(caption)} == {"context"}
    assert any("Maria" in words for words, _ in sources(caption))


WORDS = st.sampled_from('A a shop sign says "Zula Cafe" Zola and with on the Paris 42 bagels , . ( é &'.split())


@given(st.lists(WORDS, max_size=25), st.integers(3, 30), st.sampled_from(["caption", "alt", "long"]), st.booleans())
def test_any_draft_gives_a_finished_caption_with_evidence_for_every_claim(words, limit, style, steerable):
    engine = (SteerableEngine if steerable else TextOnlyEngine)(" ".join(["Dogs", *words]))
    for caption in write(engine, [NAME, MENU], n=2, words=limit, style=style, context="Lisbon"):
        assert len(caption.text.split()) <= limit
        assert caption.text.rstrip('")').endswith(".")
        covered = [place for piece in caption.evidence for place in range(piece.start, piece.end)]
        assert covered == sorted(set(covered))
        assert all(start in covered for start, _ in claimed_words(caption.text))
