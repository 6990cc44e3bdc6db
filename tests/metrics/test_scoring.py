import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.datasets import read_dataset
from cutline.errors import CutlineError
from cutline.metrics import Settings, score
from cutline.record import Caption, Record
from tests.metrics import toolkit

PUBLISHED = {f"bleu_{n}": f"Bleu_{n}" for n in (1, 2, 3, 4)} | {"rouge_l": "ROUGE_L", "cider": "CIDEr"}
REFERENCES = {
    "dog.jpg": ["A dog runs on the grass.", "A brown dog is running."],
    "cat.jpg": ["A cat sleeps on a sofa.", "The cat is asleep."],
    "bus.jpg": ["A red bus in the street.", "A bus waits at a stop."],
}
PREDICTIONS = {"dog.jpg": "A dog runs on sand.", "cat.jpg": "A cat on a sofa.", "bus.jpg": "A train."}

captions = st.lists(st.sampled_from("abcde"), min_size=1, max_size=9).map(" ".join)
groups = st.lists(captions, min_size=1, max_size=4)
image_sets = st.lists(st.tuples(groups, groups), min_size=2, max_size=6)


def sides(images):
    return ({str(number): image[side] for number, image in enumerate(images)} for side in (0, 1))


@pytest.mark.parametrize("results", ["res_tokenized.json", "captions_val2014_fakecap_results.json"])
def test_the_published_scores(data, results):
    published = json.loads((data / "metrics" / "published_scores.json").read_bytes())
    scores = score(data / "metrics" / results, data / "metrics" / "gts_tokenized.json")
    assert scores.corpus == pytest.approx({ours: published[theirs] for ours, theirs in PUBLISHED.items()}, abs=1e-9)
    assert scores.signature.startswith("tok:ptb-1,refs-as-given|images:1000|")


@pytest.mark.skipif(not toolkit.AVAILABLE, reason="needs pycocoevalcap and Java")
@pytest.mark.parametrize("file", ["coco/captions.json", "flickr8k/Flickr8k.token.txt"])
def test_raw_captions_score_as_in_the_toolkit(data, file):
    entries = read_dataset(data / file).entries[:1000]
    predictions = {entry.image: entry.captions[:1] for entry in entries}
    references = {entry.image: entry.captions[1:] for entry in entries}
    expected = toolkit.toolkit_scores(toolkit.toolkit_tokens(predictions), toolkit.toolkit_tokens(references))
    assert max(toolkit.largest_differences(score(predictions, references), expected, references)) < 1e-4


@given(image_sets)
def test_any_captions_score_as_in_the_toolkit(images):
    pytest.importorskip("pycocoevalcap")
    predictions, references = sides(images)
    expected = toolkit.toolkit_scores({image: group[:1] for image, group in predictions.items()}, references)
    assert max(toolkit.largest_differences(score(predictions, references), expected, references)) < 1e-9


def test_a_fraction_is_one_word_for_rouge_and_two_for_bleu():
    scores = score({1: "1 1/2 cups"}, {1: "1 cups"})
    assert (scores["rouge_l"], scores["bleu_1"]) == pytest.approx((1 / 2, 2 / 3))


def test_scores_worked_out_by_hand():
    scores = score({1: "a b c d", 2: "x y"}, {1: "a b c d e", 2: "x z"})
    first, second = (image.scores for image in scores.per_image)
    assert first["bleu_4"] == pytest.approx(math.exp(1 - 5 / 4))
    assert first["rouge_l"] == pytest.approx(2.44 * 0.8 / (0.8 + 1.44))
    cosines = [math.sqrt(shared / (shared + 1)) for shared in (4, 3, 2, 1)]
    assert first["cider"] == pytest.approx(10 * sum(cosines) / 4 * math.exp(-1 / 72))
    assert second["cider"] == pytest.approx(10 * 0.5 / 4)
    assert scores["bleu_1"] == pytest.approx(5 / 6 * math.exp(1 - 7 / 6))


@given(image_sets, st.randoms(use_true_random=False))
def test_the_order_of_images_and_references_does_not_matter(images, random):
    predictions, references = sides(images)
    order = random.sample(list(references), len(references))
    shuffled = {image: random.sample(references[image], len(references[image])) for image in order}
    again = score(dict(reversed(predictions.items())), shuffled)
    assert again.corpus == pytest.approx(score(predictions, references).corpus, abs=1e-9)


@given(image_sets)
def test_scores_stay_in_their_ranges(images):
    scores = score(*sides(images)).corpus
    for name, value in scores.items():
        assert 0 <= value <= (10 if name.startswith("cider") else 1) + 1e-9
    if "cider_best" in scores:
        assert scores["cider_best"] >= max(scores["cider"], scores["cider_mean"]) - 1e-9


@pytest.mark.parametrize("empty", ["", "  ", None, []])
def test_an_empty_caption_scores_0_and_is_reported(empty):
    scores = score(PREDICTIONS | {"bus.jpg": empty}, REFERENCES | {"bus.jpg": ["A bus.", "..."]})
    assert set(scores.per_image[0].scores.values()) == {0}
    assert scores.empty_captions == ("bus.jpg",)
    assert "1 image has an empty or failed caption, scored as 0 (bus.jpg)" in scores.warnings[0]


def test_nothing_but_empty_captions_scores_0():
    assert set(score(dict.fromkeys(REFERENCES, ""), REFERENCES).corpus.values()) == {0}


def test_records_are_scored_and_a_failed_one_counts():
    records = [Record(image=f"photos/{image}", captions=(Caption(text),)) for image, text in PREDICTIONS.items()]
    records[2] = Record(image="photos/bus.jpg", error="the file is empty")
    assert score(records, REFERENCES).corpus == score(PREDICTIONS | {"bus.jpg": ""}, REFERENCES).corpus


@pytest.mark.parametrize("odd", ["A\ntrain\r\n.", "A\u2028train\x85", "A ||| train", "Ein Zug, 東京 🚆"])
def test_odd_text_in_one_caption_does_not_shift_the_others(odd):
    others = score(PREDICTIONS | {"bus.jpg": odd}, REFERENCES).per_image[1:]
    for image, expected in zip(others, score(PREDICTIONS, REFERENCES).per_image[1:], strict=True):
        assert image.scores == pytest.approx(expected.scores)


def test_images_on_one_side_only_are_counted_and_named():
    scores = score({"1": "a", "cat.jpg": "b", 99: "c", 5: "d"}, {1: "a", 2: "b", "cat.jpg": "b", 5: [""]})
    assert [image.image for image in scores.per_image] == ["1", "cat.jpg"]
    assert (scores.without_references, scores.without_predictions) == (("99", "5"), ("2",))
    assert scores.warnings[:2] == (
        "the predictions: 2 images have no references, so not scored (99, 5)",
        "the predictions: 1 image has no prediction, so not scored (2)",
    )


def test_cider_of_one_image_is_not_meaningful_unless_frequencies_are_given():
    same = {"dog.jpg": "A dog runs on the grass."}
    alone, helped = score(same, same), score(same, same, Settings(frequencies=REFERENCES))
    assert (alone["bleu_4"], alone["cider"]) == (pytest.approx(1), None)
    assert "CIDEr is not meaningful for one image" in alone.warnings[0]
    assert helped["cider"] == pytest.approx(10)


@pytest.mark.parametrize(("count", "warns"), [(99, True), (100, False)])
def test_cider_of_few_images_warns(count, warns):
    images = {number: f"dog {number}" for number in range(count)}
    assert any("mean little" in warning for warning in score(images, images).warnings) == warns


def test_the_signature_changes_with_whatever_moves_a_score():
    more = REFERENCES | {"cow.jpg": ["A cow."]}
    settings = [Settings(), Settings(tokenized=True), Settings(frequencies=REFERENCES), Settings(frequencies=more)]
    signatures = [score(PREDICTIONS, REFERENCES, each).signature for each in settings]
    assert signatures[0].startswith("tok:ptb-1|images:3|refs:2|k:1|df:refs|cutline:")
    assert len(set(signatures)) == 4


def test_the_worst_images_come_first():
    scores = score(PREDICTIONS, REFERENCES)
    assert [image.image for image in scores.worst(1)] == ["bus.jpg"]
    assert [image.image for image in scores.worst(9, by="rouge_l")] == ["bus.jpg", "dog.jpg", "cat.jpg"]
    with pytest.raises(CutlineError, match="no score 'blue' to rank by; choose from bleu_1"):
        scores.worst(1, by="blue")


def test_the_lines_of_a_sidecar_are_one_prediction(tmp_path):
    for image, caption in PREDICTIONS.items():
        (tmp_path / image).with_suffix(".txt").write_text(caption.replace(" ", "\n\n", 1))
    assert score(tmp_path, REFERENCES).corpus == score(PREDICTIONS, REFERENCES).corpus


@pytest.mark.parametrize(
    ("references", "message"),
    [
        ({"cow.jpg": "A cow."}, "no image is in both the predictions .dog.jpg, .* and the references .cow.jpg"),
        ({"a/dog.jpg": "A dog.", "b/dog.jpg": "A dog."}, "the names fit several images each"),
        ({"dog.jpg": ""}, "found no captions in the references"),
        (None, "give REFERENCES, or --clip"),
    ],
)
def test_what_cannot_be_scored_says_why(references, message):
    with pytest.raises(CutlineError, match=message):
        score(PREDICTIONS, references)
