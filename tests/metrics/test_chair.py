import json

import pytest
from typer.testing import CliRunner

from cutline.cli.app import app
from cutline.errors import CutlineError
from cutline.metrics import Settings, score
from cutline.metrics.chair import ObjectWords

SYNONYMS = "person, man, baby\ndog, puppy\nhot dog\nknife\nfork\ntrain\nbus\n"
PREDICTIONS = {"1": "Two men with knives and a fork.", "2": "A puppy and a hot dog.", "3": "Fog.", "4": "A bus."}
REFERENCES = {"1.jpg": "A kitchen.", "2.jpg": "A dog begs.", "3.jpg": "Mist.", "4.jpg": "A road."}
MAP = {"1.jpg": ["person", {"name": "knife"}], "2.jpg": ["hot dog"], "3.jpg": []}
INSTANCES = {
    "images": [{"id": number, "file_name": f"{number:012}.jpg"} for number in (1, 2, 3)],
    "categories": [{"id": 1, "name": "person"}, {"id": 49, "name": "knife"}, {"id": 58, "name": "hot dog"}],
    "annotations": [{"image_id": image, "category_id": kind} for image, kind in ((1, 1), (1, 49), (2, 58))],
}


def saved(folder, objects, synonyms=SYNONYMS):
    if synonyms:
        (folder / "synonyms.txt").write_text(synonyms)
    (folder / "objects.json").write_text(json.dumps(objects))
    return folder / "objects.json"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Hot dogs for a dog", ["hot dog", "dog"]),
        ("A baby dog and a baby", ["dog", "person"]),
        ("Buses cross the train tracks", ["bus"]),
    ],
)
def test_the_objects_that_a_caption_names(text, names):
    words = ObjectWords(row.split(",") for row in SYNONYMS.splitlines())
    assert [mention.name for mention in words.mentions(text)] == names


@pytest.mark.parametrize("objects", [MAP, INSTANCES])
def test_an_object_is_there_if_it_is_labelled_or_in_a_reference(tmp_path, objects):
    scores = score(PREDICTIONS, REFERENCES, Settings(objects=saved(tmp_path, objects)))
    assert (scores["chair_s"], scores["chair_i"]) == (1 / 3, 1 / 5)
    assert [image.scores["chair_s"] for image in scores.per_image] == [1, 0, 0, None]
    assert f"1 image has no entry in {tmp_path / 'objects.json'}, so no CHAIR (4)" in scores.warnings


def test_without_synonyms_only_the_names_count_and_the_signature_says_so(tmp_path):
    scores = score({"2": "A man with a knife and a hot dog."}, None, Settings(objects=saved(tmp_path, MAP, None)))
    assert (scores["chair_i"], "chair:names" in scores.signature) == (1 / 2, True)


def test_the_command_lists_the_highest_as_the_worst(tmp_path):
    (tmp_path / "ours.json").write_text(json.dumps(PREDICTIONS))
    arguments = ["score", str(tmp_path / "ours.json"), "--objects", str(saved(tmp_path, MAP)), "--worst", "1"]
    lines = CliRunner().invoke(app, arguments).stdout.splitlines()
    assert lines[:5] == ["CHAIRs  66.7", "CHAIRi  40.0", "", "Highest by CHAIRi:", "  50.0  2"]


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        ({"1.jpg": "A dog."}, "is neither COCO's instances"),
        ([1], "is neither COCO's instances"),
        ({"images": [{"id": 1}], "annotations": [{"caption": "A dog."}]}, "is neither COCO's instances"),
        ({"9.jpg": ["dog"]}, "has none of the images"),
    ],
)
def test_a_wrong_file_of_objects_is_named(tmp_path, objects, cause):
    with pytest.raises(CutlineError, match=f"objects.json {cause}"):
        score(PREDICTIONS, REFERENCES, Settings(objects=saved(tmp_path, objects)))
