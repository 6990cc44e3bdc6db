import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.errors import CutlineError
from cutline.metrics import CiderScorer, score

REFERENCES = [["A dog runs.", "A dog's ball."], ["A cat sleeps."], ["A red bus stops.", "A bus."]]
CANDIDATES = ["A dog's bus.", "A cat sleeps here.", "A red bus."]

words = st.lists(st.integers(0, 5), max_size=7)


def test_with_a_set_s_own_frequencies_it_gives_that_set_s_scores():
    expected = score(dict(enumerate(CANDIDATES)), dict(enumerate(REFERENCES))).per_image
    rewards = CiderScorer(REFERENCES).score(CANDIDATES, REFERENCES)
    assert rewards == pytest.approx([image.scores["cider"] for image in expected])


@given(st.lists(st.lists(words, min_size=1, max_size=3), min_size=2, max_size=5), st.lists(words, min_size=1))
def test_a_reward_does_not_depend_on_the_rest_of_its_batch(training, samples):
    scorer = CiderScorer(training)
    references = [training[number % len(training)] for number in range(len(samples))]
    alone = [scorer.score([sample], [wanted])[0] for sample, wanted in zip(samples, references, strict=True)]
    assert scorer.score(samples, references) == pytest.approx(alone)


def test_word_numbers_score_as_their_words_do():
    as_words = CiderScorer([["a b c"], ["a d"]]).score(["a b d"], [["a b c"]])
    as_numbers = CiderScorer([[[1, 2, 3]], [[1, 4]]]).score(np.array([[1, 2, 4]]), [[(1, 2, 3)]])
    assert as_numbers == pytest.approx(as_words)
    assert as_words[0] == pytest.approx(10 * (0.5 + 0.5) / 4)


def test_words_that_training_never_saw_count_as_rare():
    assert CiderScorer(REFERENCES).score(["one two three four"], [["one two three four"]]) == pytest.approx([10])


def test_an_empty_batch_has_no_rewards():
    assert CiderScorer(REFERENCES).score([], []).tolist() == []


def test_wrong_calls_say_why():
    with pytest.raises(CutlineError, match="at least two images"):
        CiderScorer(REFERENCES[:1])
    with pytest.raises(CutlineError, match="3 candidates need as many lists of references, not 1"):
        CiderScorer(REFERENCES).score(CANDIDATES, REFERENCES[:1])
