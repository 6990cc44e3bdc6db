from dataclasses import replace

import pytest

from cutline.engines.adapter import Manner
from cutline.engines.filters import NthChoice
from cutline.engines.judge import Verdict, word_spans
from cutline.engines.protocol import Reply
from cutline.language.edits import without_unverified
from cutline.outputs.plain import Wording
from cutline.pipeline.facts import Facts
from cutline.record import Concept, Doubt, Record
from tests.pipeline.test_writers import NAME, Trained, write


class Judged(Trained):
    """A caption is as sure as its least likely word."""

    def __init__(self, *captions, choices=(), clumsy=(), **chances):
        super().__init__(*captions)
        self.chances, self.choices, self.clumsy = chances, choices, clumsy

    def judge(self, prompt, replies):
        return [self._verdict(reply) for reply in replies]

    def _verdict(self, reply):
        words = {span: self.chances.get(reply[slice(*span)], 0.99) for span in word_spans(reply)}
        return Verdict(words, min(words.values()))

    def generate(self, requests):
        return [self._reply(request) for request in requests]

    def score(self, prompt, replies):
        return [-20.0 if reply in self.clumsy else -len(reply) / 10 for reply in replies]

    def _reply(self, request):
        if isinstance(choice := request.filters[-1], NthChoice):
            return Reply(" ".join([request.prefix, *self.choices[choice.rank :][:1], "on"]))
        return Reply(self._answer(request))


def in_files(caption):
    return Wording().main(Record(image="a.jpg", captions=(caption,)))


def test_runners_up_are_kept_unless_they_have_an_unverified_claim_or_a_word_to_omit():
    others = ("A bus in a street.", "A bus in Paris.", "A tram by a wall.", "A bus by a wall.")
    engine = Judged()
    engine.generate = lambda requests: [Reply("A bus by a wall.", runners_up=others) for _ in requests]
    (caption,) = write(engine, omit=("tram",))
    assert (caption.text, caption.runners_up) == ("A bus by a wall.", ("A bus in a street.",))


def test_a_caption_is_written_again_without_a_word_that_is_likelier_false_than_true():
    (caption,) = write(Judged("A red bus.", "A blue bus.", red=0.4, blue=0.9))
    assert (caption.text, caption.confidence, caption.doubts) == ("A blue bus.", 0.9, ())


def test_a_doubted_word_gets_the_alternatives_that_read_well():
    engine = Judged("A red bus.", red=0.6, choices=("red", "yellow", "the", "orange"), clumsy=["A orange bus."])
    (caption,) = write(engine)
    assert caption.doubts == (Doubt(2, 5, 0.6, ("", "yellow")),)
    assert in_files(caption) == "A red bus."


def test_a_word_that_is_likelier_false_than_true_reaches_no_file_until_a_person_accepts_it():
    (caption,) = write(Judged("A cat on a log.", cat=0.3))
    assert (caption.text, without_unverified(caption)) == ("A cat on a log.", "")
    assert Wording().main(Record(image="a.jpg", captions=(caption,), review="accepted")) == caption.text


def test_words_that_were_read_or_told_are_not_doubted():
    engine = Judged("Maria outside Zula Cafe.", Maria=0.1, Zula=0.1)
    (caption,) = write(engine, [NAME], facts=Facts(context="Maria"))
    assert (caption.doubts, caption.confidence, in_files(caption)) == ((), None, "Maria outside Zula Cafe.")


@pytest.mark.parametrize(("facts", "confidence"), [(Facts(form=("carton",)), 0.6), (Facts(kind="chart"), None)])
def test_the_words_about_a_packet_or_a_page_are_marked_too(facts, confidence):
    (caption,) = write(Judged("A board for Zula Cafe.", board=0.6), [NAME], facts=facts)
    assert (caption.confidence, caption.doubts) == (confidence, (Doubt(2, 7, 0.6, ("",)),))


@pytest.mark.parametrize("brief", [{"style": "long"}, {"focus": "Zula"}])
def test_the_judge_keeps_to_what_it_has_learnt(brief):
    (caption,) = write(Judged("A board for Zula Cafe.", board=0.1), [NAME], **brief)
    assert ("board" in caption.text, caption.confidence, caption.doubts) == (True, None, ())


@pytest.mark.parametrize(("knows", "row"), [(True, "Subject: porcupine, hedgehog?\n"), (False, "")])
def test_only_an_adapter_that_was_taught_them_is_told_the_likely_subjects(knows, row):
    engine = Trained("A porcupine.", manner=replace(Manner(), knows_subjects=knows))
    write(engine, facts=Facts(likely_subjects=(Concept("porcupine", 0.75), Concept("hedgehog", 0.2))))
    assert engine.requests[0].prompt == f"{row}Caption, photo, 20 words"
