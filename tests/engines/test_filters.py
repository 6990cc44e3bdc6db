import numpy as np
import pytest

from cutline.engines.filters import Never, NoRepeats, StartWith


@pytest.mark.parametrize(
    ("rule", "reply", "allowed"),
    [
        (StartWith((1, 3)), [], [1, 3]),
        (StartWith((1, 3)), [1], [0, 1, 2, 3]),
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
