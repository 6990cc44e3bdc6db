import os
import subprocess
import sys

import pytest

from cutline.errors import CutlineError
from cutline.runtime import cache
from cutline.runtime.cache import cached

SLOW_BUILD = """
import os, sys, time
from cutline.runtime.cache import cached

def build(folder):
    with open(sys.argv[1], "a") as log:
        log.write("built\\n")
    (folder / "graph").write_text("half")
    if sys.argv[2] == "die":
        os._exit(9)
    time.sleep(0.5)
    (folder / "graph").write_text("whole")

print((cached("model", (1,), build) / "graph").read_text())
"""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))


def start(tmp_path, fate="live"):
    return subprocess.Popen([sys.executable, "-c", SLOW_BUILD, tmp_path / "log", fate], stdout=subprocess.PIPE)


def writing(text):
    return lambda folder: (folder / "graph").write_text(text)


def test_builds_once_for_each_key():
    texts = [(cached("model", (key,), writing(text)) / "graph").read_text() for key, text in ("1a", "1b", "2c")]
    assert texts == ["a", "a", "c"]


def test_a_truncated_file_is_built_again():
    (cached("model", (1,), writing("whole")) / "graph").write_text("wh")
    assert (cached("model", (1,), writing("again")) / "graph").read_text() == "again"


@pytest.mark.parametrize("from_the_release", [False, True])
def test_changed_bytes_are_noticed_although_size_and_time_are_the_same(from_the_release):
    graph = cached("model", (1,), writing("whole")) / "graph"
    if from_the_release:
        graph.with_name(cache.CHECKSUMS).unlink()
        assert (cached("model", (1,), writing("again")) / "graph").read_text() == "whole"
    time = graph.stat().st_mtime_ns
    graph.write_text("whale")
    os.utime(graph, ns=(time, time))
    assert (cached("model", (1,), writing("again")) / "graph").read_text() == "again"


def test_a_graph_is_read_only_after_a_touch_or_a_week(monkeypatch):
    entry, read, digest = cached("model", (1,), writing("whole")), [], cache.file_digest
    monkeypatch.setattr(cache, "file_digest", lambda path: read.append(path) or digest(path))

    def reads():
        read.clear()
        os.utime(entry / cache.CHECKSUMS, (0, (entry / "graph").stat().st_ctime + 1))
        assert (cached("model", (1,), writing("again")) / "graph").read_text() == "whole"
        return len(read)

    assert reads() == 0
    os.utime(entry / "graph", (0, 0))
    assert [reads(), reads()] == [1, 0]
    monkeypatch.setattr(cache, "TRUSTED_SECONDS", -60)
    assert reads() == 1


def test_a_killed_build_is_not_used(tmp_path):
    start(tmp_path, "die").communicate()
    assert start(tmp_path).communicate()[0].split() == [b"whole"]


def test_two_processes_share_one_build(tmp_path):
    builders = [start(tmp_path), start(tmp_path)]
    assert [builder.communicate()[0].strip() for builder in builders] == [b"whole", b"whole"]
    assert (tmp_path / "log").read_text() == "built\n"


def test_an_unusable_folder_names_the_setting(tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(CutlineError, match="CUTLINE_CACHE moves this folder"):
        cached("model", (1,), writing("a"))
