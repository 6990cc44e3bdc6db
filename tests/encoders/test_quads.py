import numpy as np
import pytest

from cutline.encoders.quads import joined


def quad(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


@pytest.mark.parametrize("turn", [((1, 0), (0, 1)), ((0.8, 0.6), (-0.6, 0.8))], ids=["level", "slanted"])
def test_pieces_that_share_a_letter_are_joined(turn):
    first, second, whole = (
        corners @ turn for corners in (quad(0, 0, 90, 40), quad(70, 0, 200, 40), quad(0, 0, 200, 40))
    )
    assert joined(first, second).tolist() == whole.tolist()
    assert joined(second, first) is None


@pytest.mark.parametrize(
    "other",
    [quad(85, 0, 200, 40), quad(70, 30, 200, 70), quad(70, 0, 200, 20), quad(20, 0, 60, 40)],
    ids=["next word", "next row", "smaller print", "inside"],
)
def test_other_lines_stay_apart(other):
    assert joined(quad(0, 0, 90, 40), other) is None
