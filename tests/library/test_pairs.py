import threading
from functools import partial

import pytest

from cutline.library.local import in_pairs
from cutline.runtime import cores
from tests.library.trivial import Trivial, run


class Watches(Trivial):
    """Notes the threads that a model would get, and where each photo is captioned."""

    def __init__(self):
        super().__init__()
        self.threads, self.in_main_thread = cores.threads(), set()

    def run(self, source, options):
        self.in_main_thread.add(threading.current_thread() is threading.main_thread())
        return super().run(source, options)


@pytest.mark.parametrize(
    ("count", "setting", "photos", "threads", "paired"),
    [(8, "", "", 4, True), (8, "", "a.jpg", 0, False), (8, "6", "", 6, False), (3, "", "", 0, False)],
    ids=["a folder", "one photo", "the user's number", "odd cores"],
)
def test_the_cores_are_halved_only_for_two_photos_at_once(album, monkeypatch, count, setting, photos, threads, paired):
    monkeypatch.setattr(cores, "physical_cores", lambda: count)
    monkeypatch.setenv("CUTLINE_THREADS", setting)
    made = []
    run(album / photos, workers=partial(in_pairs, lambda: made.append(Watches()) or made[0]))
    assert (made[0].threads, made[0].in_main_thread) == (threads, {not paired})
    assert cores.threads() == int(setting or 0)


def test_a_pair_is_captioned_at_once_and_comes_back_in_order(album, monkeypatch):
    class Meets(Trivial):
        barrier = threading.Barrier(2, timeout=30)

        def run(self, source, options):
            self.barrier.wait()
            return super().run(source, options)

    monkeypatch.setattr(cores, "physical_cores", lambda: 2)
    monkeypatch.delenv("CUTLINE_THREADS", raising=False)
    results, _ = run(album / "a.jpg", album / "b.jpg", workers=partial(in_pairs, Meets))
    assert [result.record.captions[0].text for result in results] == ["caption: a red0", "caption: b red0"]
