import random

import pytest
import torch

from cutline.training.settings import Stress
from cutline.training.stress import jittered, misread, stressed
from tests.training import tiny

LINE = tiny.sample([], 0, ["ZULA", "CAFE", "EXIT"], [(0, 0, 0.2, 0.1), (0.25, 0, 0.5, 0.1), (0, 0.8, 0.2, 0.9)])


@pytest.mark.parametrize("rate", [0.05, 0.1, 0.2])
def test_letters_are_damaged_at_the_asked_rate(rate):
    chance = random.Random(0)
    read = [misread("xx", rate, chance) for _ in range(5000)]
    assert sum(word.lower() == "xx" for word in read) / 5000 == pytest.approx((1 - rate) ** 2, abs=0.02)
    assert {len(word) for word in read} >= {1, 2, 3}


def test_only_neighbours_on_a_line_lose_their_space():
    damaged = stressed(LINE.features(), Stress(ocr_noise=1), "a.jpg")
    assert [damaged.box(token) for token in range(len(damaged.words))] == [(0, 0, 0.5, 0.1), (0, 0.8, 0.2, 0.9)]


def test_the_damage_depends_on_the_image_alone():
    first, again, other = (stressed(LINE.features(), Stress(ocr_noise=0.5, box_jitter=0.1), name) for name in "aab")
    assert (first.words, first.box(0)) == (again.words, again.box(0)) != (other.words, other.box(0))


def test_jitter_goes_by_the_size_of_the_box():
    torch.manual_seed(0)
    moved = jittered(torch.tensor([0.3, 0.4, 0.7, 0.5]).expand(5000, 4), 0.1)
    assert moved.std(dim=0).tolist() == pytest.approx([0.04, 0.01, 0.04, 0.01], rel=0.05)
