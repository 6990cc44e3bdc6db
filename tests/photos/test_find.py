import os
from pathlib import Path

import pytest

from cutline.photos.find import find_photos


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def found(*paths):
    return [path.replace(os.sep, "/") for path in find_photos(paths)]


def test_folders_are_walked_in_order_whatever_the_names():
    make("p/z.JPG", "p/a/東京 #1.HeIc", "p/-b.png", "p/notes.txt", "p/a/z.jpg/c.webp")
    assert found("p") == ["p/-b.png", "p/z.JPG", "p/a/東京 #1.HeIc", "p/a/z.jpg/c.webp"]


@pytest.mark.parametrize("path", ["p", "p/**/*.jpg", "p/*"])
def test_companions_and_thumbnails_are_left_out(path):
    make("p/a.jpg", "p/._a.jpg", "p/__MACOSX/._a.jpg", "p/@eaDir/a.jpg/t.jpg", "p/.cache/b.jpg", "p/x.lrdata/c.jpg")
    assert found(path) == ["p/a.jpg"]


def test_a_hidden_folder_is_walked_when_it_is_named():
    make(".p/a.jpg")
    assert found(".p") == found(".p/*.jpg") == [".p/a.jpg"]


def test_a_raw_file_and_its_jpeg_are_one_photo():
    make("p/a.CR2", "p/a.JPG", "p/b.nef", "p/b.png", "q/a.CR2")
    assert found("p", "q") == ["p/a.JPG", "p/b.nef", "p/b.png", "q/a.CR2"]
    assert found("p/a.CR2", "p/a.JPG") == ["p/a.JPG"]
    assert found("p/a.CR2") == ["p/a.CR2"]


def test_each_photo_comes_once_as_it_was_first_spelt():
    make("p/a.jpg", "p/b.jpg")
    assert found("./p/b.jpg", "p", "p/a.jpg", "p/../p") == ["./p/b.jpg", "p/a.jpg"]


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_links_are_followed_but_never_in_a_loop():
    make("p/real/a.jpg", "elsewhere/b.jpg", "outside.jpg")
    for link, target in {"p/alias": "real", "p/real/up": "../..", "p/out": "../elsewhere", "p/me": "me"}.items():
        Path(link).symlink_to(target)
    Path("elsewhere/back").symlink_to("../p")
    assert found("p") == ["p/out/b.jpg", "p/real/a.jpg"]


def test_wildcards_are_expanded_but_real_names_win():
    make("Rome [2019]/a.jpg", "Rome [2019]/a.txt", "b1.jpg", "b2.jpg", "b[1].jpg")
    assert found("Rome [2019]/*") == ["Rome [2019]/a.jpg"]
    assert found("b[12].jpg") == found("b?.jpg") == ["b1.jpg", "b2.jpg"]
    assert found("b[1].jpg") == ["b[1].jpg"]


def test_what_is_named_is_passed_on_to_fail_alone():
    make("notes.txt")
    assert found("gone.jpg", "*.png", "notes.txt") == ["gone.jpg", "*.png", "notes.txt"]


def test_a_training_sets_masks_are_left_out():
    make("p/a.jpg", "p/a-masklabel.png", "p/a-condlabel.png", "p/a_mask.png", "p/a.npz", "p/masks/a.png")
    make("q/images/b.jpg", "q/masks/b.png")
    assert found("p", "q") == ["p/a.jpg", "q/images/b.jpg"]
    assert found("p/a.jpg", "p/a-masklabel.png") == found("p/*.*") == ["p/a.jpg"]


def test_pictures_of_masks_and_masks_that_are_named_are_found():
    make("venice/a.jpg", "venice/gold-mask.png", "venice/masks/b.jpg", "p/a.jpg", "p/masks/a.png")
    assert found("venice") == ["venice/a.jpg", "venice/gold-mask.png", "venice/masks/b.jpg"]
    assert found("p/masks") == ["p/masks/a.png"]
