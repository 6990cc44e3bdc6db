import numpy as np
import pytest

from cutline.engines.filters import Never, NoRepeats, NthChoice


@pytest.mark.parametrize(
    ("rule", "reply", "allowed"),
    [
        (Never(((0,), (1, 2))), [3], [1, 2, 3]),
        (Never(((0,), (1, 2))), [3, 1], [1, 3]),
        (NoRepeats(3), [0, 1, 2, 0, 1], [0, 1, 3]),
        (NoRepeats(3), [0, 1, 2, 1], [0, 1, 2, 3]),
    ],
)
def test_which_tokens_stay_possible(rule, reply, allowed):
    logits = np.zeros(4, np.float32)
    rule(reply, logits)
    assert np.flatnonzero(logits == 0).tolist() == allowed


@pytest.mark.parametrize(("rank", "reply", "chosen"), [(0, [], 2), (1, [], 0), (2, [], 3), (2, [1], 2)])
def test_the_nth_choice_binds_the_first_token_alone(rank, reply, chosen):
    logits = np.array([3, 1, 4, 2], np.float32)
    NthChoice(rank)(reply, logits)
    assert logits.argmax() == chosen
