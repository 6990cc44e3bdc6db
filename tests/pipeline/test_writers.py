from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.engines.adapter import Manner
from cutline.engines.protocol import Reply
from cutline.errors import PhotoError
from cutline.language.claims import claimed_words
from cutline.language.edits import find
from cutline.options import Options
from cutline.outputs.plain import Wording
from cutline.pipeline.brief import Brief
from cutline.pipeline.check import check
from cutline.pipeline.facts import Facts
from cutline.pipeline.loading import Models
from cutline.pipeline.writers.stock import CUT, LOOPED, StockWriter
from cutline.record import Concept, Doubt, Evidence, Record
from tests.fakes import SteerableEngine, TextOnlyEngine, heeding, line

NAME = line("ZULA CAFE", (0.3, 0.2, 0.6, 0.3))
MENU = line("Fresh bagels", (0.05, 0.7, 0.25, 0.725))
EXIT = line("FIRE EXIT", (0.8, 0.5, 0.9, 0.52))
SHOP = "Zula Cafe, a brick shop."


class Trained(SteerableEngine):
    """An engine with an adapter. It gives the first of `captions` that the filters allow, and a token is a word."""

    def __init__(self, *captions, sure=True, manner=Manner()):  # noqa: B008
        super().__init__()
        self.captions, self.sure, self.manner = captions, sure, manner
        self.words = {}

    def adapted(self):
        return self

    def encode(self, text):
        return [self.words.setdefault(word.strip(".,"), len(self.words)) for word in text.replace('"', '" ').split()]

    def generate(self, requests):
        self.requests += requests
        return [Reply(self._answer(request)) for request in requests]

    def score(self, prompt, replies):
        return [0.0 if self.sure else -1.0 * len(reply) for reply in replies]

    def _answer(self, request):
        if request.prefix:
            return f"{request.prefix}A board reads {request.prefix.strip()}."
        return next((text for text in self.captions if self._allows(request, self.encode(text))), self.captions[-1])

    def _allows(self, request, tokens):
        for place, token in enumerate(tokens):
            logits = np.zeros(len(self.words))
            for rule in request.filters:
                rule(tokens[:place], logits)
            if logits[token] == -np.inf:
                return False
        return True


def write(engine, lines=(), *, absent=(), facts=Facts(), **brief):  # noqa: B008
    def judge(captions):
        return [
            replace(it, doubts=tuple(Doubt(*span, 0.1) for word in absent for span in find(word, it.text)))
            for it in captions
        ]

    facts, briefs = replace(facts, lines=tuple(lines)), [Brief(**brief)]
    with patch.object(StockWriter, "_scene_check", lambda *_: judge):
        captions, facts = Models(engine=engine).writer().write(None, facts, briefs, Options())
    return [check(caption, facts) for caption in captions]


@pytest.mark.parametrize(
    ("facts", "lines", "text"),
    [
        (Facts(), (), "A quick view."),
        (Facts(kind="drawing"), (), "A quick view."),
        (Facts(), [NAME], "A close view."),
        (Facts(form=("carton",)), (), "A close view."),
        (Facts(kind="diagram"), (), "A close view."),
    ],
)
def test_only_a_scene_without_text_is_written_from_a_glance(facts, lines, text):
    engine = Trained("A close view.")
    engine.glance = lambda photo: Trained("A quick view.")
    assert write(engine, lines, facts=facts)[0].text == text


def sources(caption):
    return [(caption.text[piece.start : piece.end], piece.source) for piece in caption.evidence]


KNOWN = Facts(concepts=(Concept("cafe", 0.9), Concept("awning", 0.4)), context="Maria,\nLisbon", subjects=("bistro",))


@pytest.mark.parametrize(
    ("brief", "task"),
    [
        ({}, "Caption, photo, 25 words"),
        ({"words": 9}, "Caption, photo, 9 words"),
        ({"style": "long"}, "Paragraph, photo, 70 words"),
        ({"words": 50}, "Paragraph, photo, 50 words"),
    ],
)
def test_the_adapter_is_told_the_selected_facts_in_the_form_that_it_was_trained_on(brief, task):
    write(engine := Trained(SHOP), [NAME, MENU], facts=KNOWN, **brief)
    told = "Seen: cafe, awning\nTags: bistro\nText: Zula Cafe | Fresh bagels\nKnown: Maria, Lisbon\n"
    assert engine.requests[0].prompt == told + task


def test_a_filing_mark_among_the_keywords_is_not_told():
    write(engine := Trained(SHOP), facts=Facts(subjects=("accession 42", "bistro")))
    assert engine.requests[0].prompt == "Tags: bistro\nCaption, photo, 20 words"


def test_a_page_is_told_by_its_fields_and_its_worded_lines():
    facts = replace(KNOWN, kind="document", fields=(("total", "31.50"),), context="", subjects=())
    write(engine := Trained("A bill."), [NAME, line("10 20 30"), MENU], facts=facts)
    assert engine.requests[0].prompt == "Text: Zula Cafe | Fresh bagels\nTotal: 31.50\nCaption, document, 20 words"


def test_an_instruction_goes_to_the_stock_model():
    write(engine := Trained(SHOP), instruction="Mention the weather.")
    assert engine.requests[0].prompt == "Write a short caption for this image.\nMention the weather."


def test_a_sign_gets_its_spelling_its_anchor_and_its_box():
    (caption,) = write(Trained("Zola Cafe, a brick shop."), [NAME])
    assert (caption.text, caption.anchor) == (SHOP, "ZULA")
    assert caption.evidence == (Evidence(0, 9, "text", (0.3, 0.2, 0.6, 0.3)),)


def test_what_only_the_model_says_is_unverified():
    (caption,) = write(TextOnlyEngine('Zula Cafe in New York, by bus 42 and a sign "open late".'), [NAME])
    unread = [(words, "unverified") for words in ("New York", "42", "open late")]
    assert sources(caption) == [("Zula Cafe", "text"), *unread]


def test_a_doubted_claim_is_written_away():
    engine = Trained("A girl eats cake with a fork.", "A girl eats cake with a knife.", "A girl eats cake at home.")
    (caption,) = write(engine, absent=["fork", "knife"])
    assert (caption.text, caption.doubts) == ("A girl eats cake at home.", ())


def test_a_doubt_that_no_rewriting_removes_is_shown():
    (caption,) = write(Trained("A dog runs.", "A cat and a fox run."), absent=["dog", "cat", "fox"])
    assert (caption.text, caption.doubts) == ("A dog runs.", (Doubt(2, 5, 0.1),))


@pytest.mark.parametrize("named", ["A row of Honda motorcycles.", 'A row of motorcycles marked "Honda".'])
def test_an_unread_name_stays_marked_if_the_model_is_sure_and_files_get_a_whole_sentence(named):
    plain = "A row of red motorcycles."
    (caption,) = write(Trained(named, plain))
    assert (caption.text, sources(caption)) == (named, [("Honda", "unverified")])
    assert Wording().main(Record(image="a.jpg", captions=(caption,))) == plain
    assert Wording().main(Record(image="a.jpg", captions=(caption,), review="accepted")) == named
    assert [(it.text, it.verified_text) for it in write(Trained(named, plain, sure=False))] == [(plain, None)]


@pytest.mark.parametrize(("confidence", "is_kept"), [(0.92, True), (0.85, False), (0.7, True)])
def test_a_doubtful_reading_stays_marked_if_it_is_likely_or_the_model_read_the_same_untold(confidence, is_kept):
    named, plain, read = "The front of Zulaq.", "The front of a shop.", line("ZULAQ", confidence=confidence)
    read = replace(read, words=(replace(read.words[0], weakest=0.5),))
    (caption,) = write(Trained(named, plain, sure=False), [read])
    assert (caption.text, caption.verified_text) == ((named, plain) if is_kept else (plain, None))


def test_no_part_of_an_unread_name_comes_back():
    named = [f"A speech by {name}." for name in ("Nora Quill", "Mayor Quill", "Senator Quill", "Quill")]
    (caption,) = write(Trained(*named, "A speech by a woman.", sure=False))
    assert caption.text == "A speech by a woman."


@pytest.mark.parametrize(
    ("draft", "kept"), [("A frosted frosted cake.", "A white cake."), ("A cake in Bora Bora.", "A cake in Bora Bora.")]
)
def test_a_word_said_twice_is_written_away_unless_it_is_a_name(draft, kept):
    assert write(Trained(draft, "A white cake."))[0].text == kept


def test_further_captions_take_the_anchors_and_then_other_words_that_hold_and_differ():
    again = ("Zula Cafe, a brick house.", "A dog waits.", "An oak in Paris.", "The sky is grey.", "A wet road.")
    captions = write(Trained(SHOP, *again), [NAME, MENU, EXIT], absent=["dog"], count=4)
    assert [(caption.anchor, caption.text) for caption in captions] == [
        ("ZULA", SHOP),
        ("Fresh", 'A board reads "Fresh bagels".'),
        ("FIRE", 'A board reads "Fire Exit".'),
        (None, "The sky is grey."),
    ]


def test_a_further_caption_need_differ_only_in_the_riskiest_detail():
    texts = ["A tall red bus passes a church tower on a wet road.", "A tall red bus passes a church tower."]
    assert [caption.text for caption in write(Trained(*texts), count=2)] == texts


def test_a_server_is_asked_for_each_anchor():
    def answer(prompt):
        return 'A board offers "Fresh bagles".' if "Make it about" in prompt else SHOP

    captions = write(TextOnlyEngine(answer), [NAME, MENU], count=2)
    assert [caption.text for caption in captions] == [SHOP, 'A board offers "Fresh bagels".']


def test_focus_picks_the_anchor_or_says_that_it_cannot():
    (focused,) = write(Trained(SHOP), [NAME, MENU], focus="bagels")
    (missed,) = write(Trained(SHOP), [NAME, MENU], focus="pizza")
    (ignored,) = write(TextOnlyEngine(SHOP), [NAME, MENU], focus="bagels")
    assert (focused.anchor, focused.text) == ("Fresh", 'A board reads "Fresh bagels".')
    assert (missed.anchor, missed.warnings) == ("ZULA", ("no text like 'pizza' was read",))
    assert ignored.warnings == ("the caption leaves out 'Fresh bagels'",)


@pytest.mark.parametrize(
    ("written", "expected"),
    [("Maria feeds an okapi in Lisbon.",) * 2, ("Maria feeds an animal.", "Maria feeds an animal (okapi, Lisbon).")],
)
def test_every_note_is_in_the_caption_with_its_evidence(written, expected):
    (caption,) = write(Trained(written), facts=Facts(context="Maria, okapi", tagged="Lisbon"))
    assert caption.text == expected
    assert sources(caption) == [("Maria", "context"), ("okapi", "context"), ("Lisbon", "metadata")]


def test_a_house_style_keeps_its_form_and_its_credit():
    styled = "archive: a dog on a beach. Photo: Studio Nord"
    (caption,) = write(Trained(styled, manner=Manner(12, ("Studio Nord",))))
    assert (caption.text, sources(caption)) == (styled, [("Studio Nord", "context")])


def test_an_omitted_word_is_neither_told_nor_written():
    engine = Trained("A man outside a shop.", "A person outside a shop.")
    assert write(engine, [NAME], omit=("man", "zula"))[0].text == "A person outside a shop."
    assert "Zula" not in engine.requests[0].prompt


@pytest.mark.parametrize(
    ("omit", "first", "second"),
    [
        ("FRISBEE", "A man throws a frisbee to a dog.", "A man plays with a dog."),
        ("woman", "Two women on a bench.", "Two people on a bench."),
        ("fire engine", "Two fire engines by a fire.", "Two trucks by a fire."),
    ],
)
def test_a_sentence_with_an_omitted_word_is_written_again_or_not_at_all(omit, first, second):
    assert write(Trained(first, second), omit=(omit,))[0].text == second
    assert write(heeding(first, second), omit=(omit,))[0].text == second
    with pytest.raises(PhotoError, match="without the words to omit"):
        write(TextOnlyEngine(first), omit=(omit,))


def test_files_get_a_documents_clear_fields_if_the_model_keeps_giving_a_doubtful_one():
    facts = Facts(kind="document", fields=(("from", "ZULA CAFE"), ("total", "31.50")))
    (caption,) = write(TextOnlyEngine("A bill for 31.50."), [NAME, line("31.50", confidence=0.6)], facts=facts)
    assert caption.verified_text == "Document from ZULA CAFE."


def test_files_get_a_sentence_without_the_doubtful_text_that_the_model_keeps_copying():
    engine = TextOnlyEngine(lambda prompt: "A bill for 31.50." if "31.50" in prompt else "A bill.")
    facts = Facts(kind="document", fields=(("total", "31.50"),))
    (caption,) = write(engine, [line("31.50", confidence=0.6)], facts=facts)
    assert (caption.text, caption.verified_text) == ("A bill for 31.50.", "A bill.")


def test_alt_text_is_never_over_250_characters():
    (caption,) = write(TextOnlyEngine(" ".join(f"A wonderful {'giraffe' * 6}{n}." for n in "abcdefg")), style="alt")
    assert 200 < len(caption.text) <= 250


@pytest.mark.parametrize(
    ("reply", "expected", "warnings"),
    [
        (Reply("In this image we can see a dog on a beach"), "A dog on a beach.", ()),
        (Reply("A jar" + " on a shelf" * 20), "A jar on a shelf.", (LOOPED,)),
        (Reply("A jar on a shelf in a small", cut=True), "A jar on a shelf.", (CUT,)),
    ],
)
def test_a_stock_models_reply_is_tidied_and_flagged_if_broken(reply, expected, warnings):
    (caption,) = write(TextOnlyEngine(reply))
    assert (caption.text, caption.warnings) == (expected, warnings)


WORDS = st.sampled_from('A a shop sign says "Zula Cafe" Zola and with on the Paris 42 bagels , . ( é &'.split())


@given(st.lists(WORDS, max_size=25), st.integers(3, 30), st.sampled_from(["caption", "alt", "long"]), st.booleans())
def test_any_draft_gives_a_finished_caption_with_evidence_for_every_claim(words, limit, style, steerable):
    engine = (SteerableEngine if steerable else TextOnlyEngine)(" ".join(["Dogs", *words]))
    for caption in write(engine, [NAME, MENU], facts=Facts(context="Lisbon"), count=2, words=limit, style=style):
        assert len(caption.text.split()) <= limit
        assert caption.text.rstrip('")').endswith(".")
        covered = [place for piece in caption.evidence for place in range(piece.start, piece.end)]
        assert covered == sorted(set(covered))
        assert all(start in covered for start, _ in claimed_words(caption.text))


class Forgetful(Trained):
    """It names the sign only when that is a known fact, and finds that caption less likely by `cost`."""

    def __init__(self, cost):
        super().__init__()
        self.cost = cost

    def _answer(self, request):
        return SHOP if "Known: Zula Cafe" in request.prompt else "A brick shop."

    def score(self, prompt, replies):
        return [-self.cost * (reply == SHOP) for reply in replies]


@pytest.mark.parametrize(
    ("sign", "cost", "text"),
    [(NAME, 4, SHOP), (NAME, 6, "A brick shop."), (line("ZULA CAFE", (0.8, 0.9, 0.85, 0.915)), 0, "A brick shop.")],
)
def test_a_main_sign_that_was_left_out_gets_in_if_it_is_legible_and_the_sentence_stays_likely(sign, cost, text):
    assert write(Forgetful(cost), [sign])[0].text == text


@pytest.mark.parametrize(("form", "told"), [((), "Text: Cleaning Place"), (("bottle",), "Text: Cleaningplace")])
def test_a_packets_unknown_words_are_not_made_into_english_ones(form, told):
    engine = Trained("A bottle.")
    engine.score = SteerableEngine(liked=["Cleaning Place"]).score
    write(engine, [line("CLEANINGPLACE")], facts=Facts(form=form))
    assert told in engine.requests[0].prompt.splitlines()


@pytest.mark.parametrize(("form", "kept"), [("carton", "A carton of juice."), ("packet", "A bottle of juice.")])
def test_a_container_that_siglip_is_sure_of_is_not_called_another(form, kept):
    assert write(Trained("A bottle of juice.", "A carton of juice."), facts=Facts(form=(form,)))[0].text == kept
