"""MMF's files and the bottom-up features, as their makers publish them."""

import os
import pickle
from collections import Counter

import numpy as np
import pytest

from cutline.errors import CutlineError
from cutline.training.data.example import Example
from cutline.training.data.layouts import find_examples
from cutline.training.pickles import load_pickle
from tests.training import published, tiny
from tests.training.test_features import load

THREES = np.full((2, 8), 3, np.float32)


def test_textcaps_is_read_from_mmfs_imdb_files_and_stores(tmp_path):
    annotations, regions, tokens = published.write_textcaps(tmp_path)
    examples = find_examples(annotations)
    assert Counter((it.split, len(it.captions)) for it in examples) == {("train", 2): 16, ("val", 2): 4, ("test", 0): 2}
    samples, faults = load(examples, regions, tokens)
    by_id = {sample.example.id: sample for sample in samples}
    assert (faults, len(by_id), by_id["000000000000000a"].features().words) == ({}, 22, ())

    sample = by_id["000000000000013a"]
    assert sample.example.captions == ("the cat sleeps by HOTEL", "the cat sleeps by BAKERY")
    features = sample.features()
    assert (features.words, features.box(1)) == (("HOTEL", "BAKERY"), (0.25, 0.25, 0.75, 0.5))
    assert features.regions[:, -4:].tolist() == [[0, 0, 0.5, 1]] * 3
    for found, kind in ((features.regions, 3), (features.tokens, 50)):
        assert found[0, :-4] == pytest.approx(tiny.sample([], kind).features().regions[0, :-4], abs=2e-3)


def test_cocos_imdb_has_tokens_for_captions_and_its_store_numbers_for_names(tmp_path):
    references = [["<s>", "a", "dog", "</s>"], ["<s>", "a", "pup", "</s>"]]
    name = "COCO_val2014_000000000042"
    row = {"image_id": 42, "image_name": name, "feature_path": f"{name}.npy", "reference_tokens": references}
    for file in ("test", "test_by_image", "train_by_image_10_pc"):
        np.save(tmp_path / f"imdb_karpathy_{file}.npy", [published.HEADER, row])
    examples = find_examples(tmp_path)
    assert examples == [Example(f"{name}.jpg", ("a dog", "a pup"), "42", "test")]
    item = {"features": THREES, "bbox": np.array([[0, 0, 50, 10]] * 2), "image_width": 100, "image_height": 20}
    (sample,), _ = load(examples, published.write_lmdb(tmp_path / "trainval2014.lmdb", {"42": item}))
    assert sample.features().regions.tolist() == [[1] * 8 + [0, 0, 0.5, 0.5]] * 2


@pytest.mark.parametrize(
    "content",
    [THREES, THREES[None, None], {"image_feat": THREES}, {"feature": THREES, "info": {}}, {"features": THREES}],
)
@pytest.mark.parametrize("stored", ["npy", "lmdb"])
def test_each_of_mmfs_forms_of_features_is_read(tmp_path, content, stored):
    np.save(tmp_path / "a.npy", content)
    np.save(tmp_path / "a_info.npy", {"image_id": "a", "bbox": None})
    item = {"features": np.load(tmp_path / "a.npy", allow_pickle=True)}
    path = tmp_path if stored == "npy" else published.write_lmdb(tmp_path / "a.lmdb", {"a": item}) / "data.mdb"
    (sample,), _ = load([Example("a.jpg")], path)
    assert sample.features().regions.tolist() == [[1] * 8 + [0] * 4] * 2


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_every_protocol_of_pickle_is_read(protocol):
    content = [np.asfortranarray([[1.0, 2], [3, 4]]), np.zeros((0, 4), "f4"), np.array(["ab"]), np.int64(7)]
    columns, empty, words, number = load_pickle(pickle.dumps(content, protocol), "it")
    assert (columns.tolist(), empty.shape, words.tolist(), number) == ([[1, 2], [3, 4]], (0, 4), ["ab"], 7)


def test_parts_that_a_pickle_shares_are_not_multiplied():
    nested = []
    for _ in range(20):
        nested = [nested, nested]
    first, second = load_pickle(pickle.dumps(nested), "it")
    assert first is second


def test_nothing_in_a_store_or_an_imdb_is_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    store = published.write_lmdb(tmp_path / "a.lmdb", {"a": {"features": MakesAFolder()}})
    np.save(tmp_path / "imdb_train.npy", [published.HEADER, {"image_id": MakesAFolder()}])
    for read in (lambda: load([Example("a.jpg")], store), lambda: find_examples(tmp_path)):
        with pytest.raises(CutlineError, match="mkdir, which is no plain array or container"):
            read()
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(("size", "message"), [(20_000, "is cut short"), (100, "cannot read the LMDB store")])
def test_a_store_that_was_not_downloaded_whole_is_named(tmp_path, size, message):
    store = published.write_lmdb(tmp_path / "a.lmdb", {"a": {"features": np.ones((100, 2048), "f4")}})
    os.truncate(store / "data.mdb", size)
    with pytest.raises(CutlineError, match=message):
        load([Example("a.jpg")], store)


@pytest.mark.parametrize(("words", "vectors", "kept"), [(3, 2, None), (2, 3, None), (120, 100, 100), (60, 70, 60)])
def test_tokens_and_their_vectors_must_agree_as_far_as_mmf_reads_them(tmp_path, words, vectors, kept):
    regions = published.write_lmdb(tmp_path / "regions.lmdb", {"a": {"features": THREES}})
    tokens = published.write_lmdb(tmp_path / "tokens.lmdb", {"a": {"features": np.ones((vectors, 8), "f4")}})
    example = Example("a.jpg", words=("x",) * words, word_boxes=((0, 0, 1, 1),) * words)
    samples, faults = load([example], regions, tokens)
    assert [len(sample.features().words) for sample in samples] == ([kept] if kept else [])
    assert faults == ({} if kept else {"a.jpg": "other OCR tokens than --text-features has"})


def test_a_file_that_is_no_imdb_is_named(tmp_path):
    np.save(tmp_path / "imdb_val.npy", [published.HEADER, {"image_id": 1}])
    with pytest.raises(CutlineError, match="no imdb file of MMF's: a row lacks the field 'image_name'"):
        find_examples(tmp_path)


# Cutting 18 characters leaves a row that decodes, with vectors one narrower.
@pytest.mark.parametrize("cut", [3, 18, 200, 262])
def test_a_torn_last_row_costs_only_its_own_image(tmp_path, cut):
    rows = [published.bottom_up_row(image, tiny.look(image)) for image in (1, 2)]
    (tmp_path / "a.tsv.0").write_text(rows[0] + rows[1][:-cut], newline="")
    examples = [Example("1.jpg"), Example("2.jpg")]
    samples, faults = load(examples, tmp_path)
    assert ([sample.example.image for sample in samples], faults) == (
        ["1.jpg"],
        {"2.jpg": "a torn row at line 2 of a.tsv.0"},
    )
    (tmp_path / "a.tsv.1").write_text(rows[1], newline="")
    samples, faults = load(examples, tmp_path)
    assert ([sample.features().width for sample in samples], faults) == ([tiny.WIDTH] * 2, {})


def test_a_table_of_other_columns_is_refused(tmp_path):
    (tmp_path / "a.tsv").write_text("1\tA dog.\n")
    with pytest.raises(CutlineError, match="expected the columns image_id, image_w"):
        load([Example("1.jpg")], tmp_path)
