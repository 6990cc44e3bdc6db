import math

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from cutline.encoders.ctc import Alphabet, spelling_cost
from cutline.encoders.ocr import Ocr, model_file
from cutline.encoders.reading import ReadWord
from tests.encoders.test_quads import quad


@pytest.fixture(scope="module")
def ocr():
    return Ocr()


def poster(text, size=(640, 400)):
    picture = Image.new("RGB", size, "white")
    ImageDraw.Draw(picture).text((40, 40), text, "black", ImageFont.load_default(56))
    return picture


@pytest.mark.parametrize(
    ("text", "weakest", "is_doubtful"),
    [("Hardware", 0.8, False), ("Hardware", 0.5, True), ("Hardwaré", 0.8, True), ("Café", 0.99, False)],
)
def test_a_listed_word_may_have_a_weak_letter_unless_it_has_an_accent(text, weakest, is_doubtful):
    assert ReadWord(text, (0, 0, 1, 1), 0.95, weakest=weakest).is_doubtful == is_doubtful


def test_spellings_cost_what_the_frames_say():
    alphabet = Alphabet(["", "a", "A", "b", "é"])
    frames = np.array([[0, 0.4, 0.4, 0.2, 0], [1, 0, 0, 0, 0], [0, 0, 0, 0.1, 0.9], [0, 0, 0, 0, 1]], np.float32)
    costs = alphabet.letter_costs(frames)
    assert [(character.text, character.frame) for character in alphabet.best_reading(frames)] == [("a", 0), ("é", 2)]
    assert spelling_cost(costs, "AE") == pytest.approx(0)
    assert spelling_cost(costs, "be") == pytest.approx(math.log(0.8 / 0.2))
    assert spelling_cost(costs, "abe") == pytest.approx(math.log(0.9 / 0.1))
    assert spelling_cost(costs, "aaaa") == spelling_cost(costs, "東京") == math.inf


@pytest.mark.parametrize(("last", "chance", "text"), [("b", 0.3, "a b"), ("b", 0.1, "ab"), ("1", 0.3, "a1")])
def test_a_likely_space_parts_two_letters(last, chance, text):
    frames = np.array([[0, 1, 0, 0], [1 - chance, 0, 0, chance], [0, 0, 1, 0]], np.float32)
    assert "".join(it.text for it in Alphabet(["", "a", last, " "]).best_reading(frames)) == text


def test_reads_words_with_their_boxes(ocr):
    (line,) = ocr.read(poster("ZULA CAFE"))
    zula, cafe = line.words
    assert line.text == "ZULA CAFE"
    assert (*zula.box, cafe.box[2]) == pytest.approx((0.06, 0.12, 0.28, 0.25, 0.51), abs=0.04)
    assert spelling_cost(zula.letter_costs, "zula") < 0.1 < 5 < spelling_cost(zula.letter_costs, "zulu")


@pytest.mark.parametrize(("degrees", "axis", "first_is_less"), [(90, 1, False), (180, 0, False), (270, 1, True)])
def test_reads_turned_text(ocr, degrees, axis, first_is_less):
    (line,) = ocr.read(poster("GARDEN CENTRE").rotate(degrees, expand=True))
    assert line.text == "GARDEN CENTRE"
    assert (line.words[0].box[axis] < line.words[1].box[axis]) is first_is_less


@pytest.mark.parametrize("size", [(1, 1), (2000, 3), (300, 300)])
def test_a_blank_picture_has_no_text(ocr, size):
    assert ocr.read(Image.new("RGB", size, "grey")) == ()


def test_a_word_found_in_two_pieces_is_read_as_one(ocr, monkeypatch):
    monkeypatch.setattr(ocr, "_detect", lambda _: [quad(30, 40, 170, 110), quad(140, 40, 290, 110)])
    assert [line.text for line in ocr.read(poster("GARDEN"))] == ["GARDEN"]


def test_a_model_that_was_downloaded_beside_the_shipped_ones_is_not_taken(tmp_path, monkeypatch):
    for name in (
        "rapidocr/models/A_det_big.onnx",
        "rapidocr/models/B_det_small.onnx",
        "rapidocr-9.dist-info/METADATA",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Name: rapidocr\n")
    (tmp_path / "rapidocr-9.dist-info/RECORD").write_text("rapidocr/models/B_det_small.onnx,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert model_file("det") == tmp_path / "rapidocr/models/B_det_small.onnx"
