import csv
import json

import pytest

from cutline.errors import CutlineError
from cutline.news.archive.corpus import read_corpus

BODY = "The bridge has opened."
EXPECTED = [("7", f"A bridge\n{BODY}", [("a.jpg", "The mayor (L) waves."), ("b.jpg", "")])]
IMAGES = [{"file": "a.jpg", "caption": "The mayor (L) waves."}, "b.jpg"]


def stories(path, **given):
    return [
        (story.article.id, story.article.text, [(photo.path.name, photo.caption) for photo in story.photos])
        for story in (entry() for entry in read_corpus(path, **given))
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.jsonl", json.dumps({"id": 7, "title": "A bridge", "content": BODY, "images": IMAGES}) + "\r\n\r\n"),
        ("c.json", json.dumps([{"ID": "7", "Headline": "A bridge", "text": [BODY], "images": IMAGES}])),
        ("database.json", json.dumps({"7": {"title": "A bridge", "content": BODY, "images": IMAGES}})),
        ("c.csv", f"ID;Title;Text;Image;Caption\n7;A bridge;{BODY};a.jpg;The mayor (L) waves.\n7;;;b.jpg;\n"),
    ],
)
def test_every_format_gives_the_same_story(name, text, tmp_path):
    (tmp_path / name).write_text(text, "utf-8-sig")

    assert stories(tmp_path / name) == EXPECTED


@pytest.mark.parametrize(
    "folder", ["database_images", "database_images_compressed90", "database_images/database_images_compressed90"]
)
def test_openevents_photos_are_found_by_id(folder, tmp_path):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "p1.png").touch()
    (tmp_path / "database_images.zip").touch()
    (tmp_path / "database.json").write_text(json.dumps({"x": {"content": BODY, "images": ["p1"]}}))

    (entry,) = read_corpus(tmp_path / "database.json")

    assert (entry().article.id, [photo.path for photo in entry().photos]) == ("x", [tmp_path / folder / "p1.png"])


def test_in_a_folder_photos_go_by_name_or_with_the_only_article(tmp_path):
    (tmp_path / "fair").mkdir()
    for name in ("s1.txt", "s10.md", "fair/story.txt"):
        (tmp_path / name).write_text(BODY)
    for name in ("s1.jpg", "S1-b.JPG", "s10.png", "stray.jpg", "._s1.jpg", "fair/IMG_1.jpg"):
        (tmp_path / name).touch()

    found = {id: sorted(name for name, _ in photos) for id, _, photos in stories(tmp_path)}

    assert found == {"s1": ["S1-b.JPG", "s1.jpg"], "s10": ["s10.png"], "fair/story": ["IMG_1.jpg"]}


@pytest.mark.parametrize(
    ("line", "message"),
    [("{broken", "not valid JSON"), ("3", "expected an object"), ('{"id": "b"}', "the article is empty")],
)
def test_a_bad_line_is_named_and_the_others_are_read(line, message, tmp_path):
    (tmp_path / "c.jsonl").write_text(f"{line}\n{json.dumps({'id': 'a', 'content': BODY})}\n")
    bad, good = read_corpus(tmp_path / "c.jsonl")

    assert good().article.id == "a"
    with pytest.raises(CutlineError, match=f"c.jsonl, line 1: {message}"):
        bad()


def test_the_openevents_database_is_read_whole(data):
    assert len(stories(data / "openevents/database.json")) == 135


@pytest.mark.parametrize(
    "cell", ['["a.jpg", "b.jpg"]', "['a.jpg','b.jpg']", "a.jpg; b.jpg", "a.jpg,b.jpg", "a.jpg b.jpg"]
)
@pytest.mark.parametrize("heading", ["image", "Photos"])
def test_one_cell_or_field_may_list_the_photos(cell, heading, tmp_path):
    with (tmp_path / "c.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([("id", "text", heading), (7, BODY, cell)])
    (tmp_path / "c.jsonl").write_text(json.dumps({"id": 7, "text": BODY, heading: ["a.jpg", "b.jpg"]}))

    assert stories(tmp_path / "c.csv") == stories(tmp_path / "c.jsonl") == [("7", BODY, [("a.jpg", ""), ("b.jpg", "")])]


def test_a_comma_in_a_photos_name_makes_no_list(tmp_path):
    (tmp_path / "c.jsonl").write_text(json.dumps({"id": 7, "text": BODY, "photo": "Paris, 2019.jpg"}))

    assert stories(tmp_path / "c.jsonl") == [("7", BODY, [("Paris, 2019.jpg", "")])]
