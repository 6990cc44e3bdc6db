import json

import pytest

from cutline.datasets import Entry, read_dataset
from cutline.errors import CutlineError
from cutline.outputs.exports import export
from cutline.record import ArticleMatch, Caption, Record, TextLine

DOG, CAFE = ("A dog.", 'A "good" dog, ||| running'), ("Café 東京",)
EXPECTED = {"dog.jpg": DOG, "cafe.jpg": CAFE}
PAIRS = [(image, caption) for image, captions in EXPECTED.items() for caption in captions]
IDS = {"dog.jpg": 1, "cafe.jpg": 2}


def as_json(value):
    return json.dumps(value, ensure_ascii=False, indent=1)


FORMATS = {
    "records": "\n".join(Record(image=i, captions=tuple(map(Caption, c))).to_json() for i, c in EXPECTED.items()),
    "results": as_json([{"image_id": image, "caption": caption, "id": 7} for image, caption in PAIRS]),
    "json lines": "\n\n".join(json.dumps({"File_Name": image, "Text": caption}) for image, caption in PAIRS),
    "coco": as_json(
        {
            "images": [{"id": number, "file_name": image} for image, number in IDS.items()],
            "annotations": [{"id": 9, "image_id": str(IDS[image]), "caption": caption} for image, caption in PAIRS],
        }
    ),
    "karpathy": as_json(
        {"images": [{"filename": i, "sentences": [{"tokens": [], "raw": s} for s in c]} for i, c in EXPECTED.items()]}
    ),
    "textcaps": as_json(
        {"data": [{"image_id": 3, "image_path": i, "caption_str": c, "reference_strs": EXPECTED[i]} for i, c in PAIRS]}
    ),
    "map": as_json({"dog.jpg": DOG, "cafe.jpg": CAFE[0]}),
    "map of objects": as_json({"dog.jpg": [{"caption": c} for c in DOG], "cafe.jpg": {"caption": CAFE[0]}}),
    "repeated keys": "{" + ",".join(f"{as_json(image)}: {as_json(caption)}" for image, caption in PAIRS) + "}",
    "flickr": "".join(f"{image}#{number}\t{caption}\n" for number, (image, caption) in enumerate(PAIRS)),
    "tsv without a header": "".join(f"{image}\t{caption}\n\n" for image, caption in PAIRS),
    "tsv": "image\tcaption\n" + "".join(f"{image}\t{caption}\n" for image, caption in PAIRS),
    "csv": 'id,IMAGE,Caption\n1,dog.jpg,A dog.\n2,cafe.jpg,Café 東京\n,,\n3,dog.jpg,"A ""good"" dog, ||| running"\n',
    "wide": 'File name;Caption 2;Caption 1\ndog.jpg;"A ""good"" dog, ||| running";A dog.\ncafe.jpg;;Café 東京\n',
}


def read(tmp_path, text, name="captions.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return read_dataset(tmp_path / name)


def captions(dataset):
    return {entry.image: entry.captions for entry in dataset.entries}


@pytest.mark.parametrize("text", FORMATS.values(), ids=FORMATS)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_each_format_is_told_from_its_content(tmp_path, text, encoding, newline):
    (tmp_path / "captions").write_text(text, encoding=encoding, newline=newline)
    assert captions(read_dataset(tmp_path / "captions")) == EXPECTED


def test_a_folder_of_sidecars(tmp_path):
    (tmp_path / "sub").mkdir()
    files = {"dog.jpg": "", "dog.txt": "\n".join(DOG), "._dog.txt": "\0", "sub/v1.2.caption": "Bus\n", "a.png.TXT": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8-sig")
    assert captions(read_dataset(tmp_path)) == {"dog.jpg": DOG, "sub/v1.2": ("Bus",), "a.png": ("",)}


def test_a_hugging_face_image_folder(tmp_path):
    (tmp_path / "metadata.jsonl").write_text(FORMATS["json lines"])
    assert captions(read_dataset(tmp_path)) == EXPECTED


def test_a_record_s_latest_line_counts_with_its_text_its_articles_and_one_style(tmp_path):
    done = Record(
        image="a.jpg",
        captions=(Caption("One\u2028line"), Caption("Alt", style="alt"), Caption("Two")),
        text=(TextLine("EXIT", (0, 0, 1, 1), 0.9),),
        articles=(ArticleMatch("x", 0.9),),
    )
    dataset = read(tmp_path, Record(image="a.jpg", error="timed out").to_json() + "\n" + done.to_json())
    assert dataset.entries == (Entry("a.jpg", ("One\u2028line", "Two"), text=("EXIT",), articles=("x",)),)


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.json", "metadata.jsonl"])
def test_each_of_our_exports_reads_back(tmp_path, name):
    image = str(tmp_path / "42.jpg")
    export([Record(image=image, captions=(Caption(DOG[1]), Caption("Alt.", style="alt")))], tmp_path / name)
    (entry,) = read_dataset(tmp_path / name).entries
    assert (tmp_path / entry.image, entry.captions) == (tmp_path / "42.jpg", DOG[1:])


def test_a_karpathy_split_keeps_its_folders_ids_and_splits(tmp_path):
    images = [
        {"filepath": "val2014", "filename": f"{n}.jpg", "cocoid": n, "split": split, "sentences": [{"raw": "A dog."}]}
        for n, split in enumerate(["train", "test"])
    ]
    dataset = read(tmp_path, as_json({"images": images, "dataset": "coco"}))
    assert dataset.only("test").entries == (Entry("val2014/1.jpg", ("A dog.",), id="1", split="test"),)
    with pytest.raises(CutlineError, match=r"no split 'val' \(it has: test, train\)"):
        dataset.only("val")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", " is empty"),
        ("[]", "found no captions in"),
        ('[\n{"image_id": 1, "caption": "a"}\n{"image_id": 2}]', ", line 3: not valid JSON: expecting ',' delimiter"),
        ('{"image": "a", "caption": "x"}\n{"image": "b", "caption": "cut sh', ", line 2: not valid JSON: unterminated"),
        ('[\n{"image_id": 1, "caption": "a"},\n{"image_id": 2}]', ', line 3: 2 has no "caption"'),
        ('{"images": [],\n"annotations": [\n{"caption": "a"}]}', ", line 3: no image is named"),
        ('{"a.jpg": "x",\n"b.jpg": [3]}', ", line 2: expected the text of a caption, not 3"),
        ('["A dog."]', ", line 1: expected an object with an image and a caption, not 'A dog.'"),
        ('{"schema": 2, "image": "a", "captions": []}', ", line 1: the record has schema 2, which needs a newer"),
        ("a.jpg#0\tA dog\nthat runs\n", ", line 2: expected an image's name, a tab and a caption"),
        ("image,caption\na.jpg,A dog\n,A cat\n", ", line 3: no image is named"),
        ("A dog.\nA cat.\n", ", line 1: found no header with a column for image"),
    ],
)
def test_a_broken_file_gives_its_name_the_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(CutlineError) as raised:
        read(tmp_path, text)
    assert "captions.txt" in str(raised.value)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("file", "images", "total"),
    [
        ("coco/captions.json", 300, 1500),
        ("flickr8k/Flickr8k.token.txt", 7000, 35000),
        ("openevents/gt_train.csv", 16, 16),
        ("textcaps/val_text_only.jsonl", 3166, 3166),
        ("news/references.json", 500, 500),
        ("vizwiz/references.json", 15, 15),
    ],
)
def test_real_files(data, file, images, total):
    entries = read_dataset(data / file).entries
    assert (len(entries), sum(len(entry.captions) for entry in entries)) == (images, total)
