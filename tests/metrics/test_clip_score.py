import pytest
from PIL import Image, ImageDraw

from cutline.errors import CutlineError
from cutline.metrics import Settings, overall_score, score
from tests.encoders.tiny_clip import expected_vectors, noise, save_tiny_clip

CAPTIONS = {"1.png": "a red bus", "2.png": "blue dog", "3.png": "dog", "4.png": "bus bus"}


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """The model's folder, and each photo's score as the paper defines it."""
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    model, expected = save_tiny_clip(tmp_path / "model"), []
    for seed, (name, caption) in enumerate(CAPTIONS.items()):
        noise(40, 30, seed).save(name)
        photo, text = expected_vectors(model, noise(40, 30, seed), f"a photo depicts {caption}")
        expected.append(2.5 * max(0, float(photo @ text)))
    assert max(expected) > 0.1
    return "model", expected


def per_image(scores):
    return [image.scores["clip_score"] for image in scores.per_image]


def test_clip_score_needs_no_references(tiny):
    model, expected = tiny
    scores = score(CAPTIONS, None, Settings(clip_model=model))
    assert per_image(scores) == pytest.approx(expected, abs=1e-4)
    assert scores.corpus == pytest.approx({"clip_score": sum(expected) / 4}, abs=1e-4)
    assert "|clip:model|" in scores.signature


def test_a_negative_cosine_scores_0(tiny, tmp_path):
    save_tiny_clip(tmp_path / "contrary", agreeing=False)
    assert per_image(score(CAPTIONS, None, Settings(clip_model="contrary"))) == [0, 0, 0, 0]


def test_photos_are_found_in_a_folder_by_their_ids(tiny, tmp_path):
    model, expected = tiny
    by_id = dict(enumerate(CAPTIONS.values(), start=1))
    assert "give --images FOLDER" in score(by_id, None, Settings(clip_model=model)).unavailable["clip_score"]
    found = score(by_id, None, Settings(clip_model=model, images=tmp_path))
    assert per_image(found) == pytest.approx(expected, abs=1e-4)


def test_a_photo_that_cannot_be_read_is_named_and_an_empty_caption_scores_0(tiny, tmp_path):
    model, expected = tiny
    (tmp_path / "2.png").write_bytes(b"")
    (tmp_path / "3.png").unlink()
    scores = score(CAPTIONS | {"4.png": ""}, None, Settings(clip_model=model))
    assert per_image(scores) == [pytest.approx(expected[0], abs=1e-4), None, None, 0]
    assert scores.warnings[-1].endswith("so no clip_score (2.png: the file is empty, 3.png: not found)")


def test_the_overall_score_counts_queries_without_a_row(tiny):
    rows = {name: {"caption": caption, "article_id": name} for name, caption in CAPTIONS.items()}
    truth = rows | {"5.png": {"caption": "a dog", "article_id": "x"}}
    scores = score(rows, truth, Settings(clip_model=tiny[0]), compare=rows)
    assert scores["overall"] == pytest.approx(overall_score(1, 1, 1, scores["clip_score"], scores["cider"], 4 / 5))
    assert scores.comparison.scores["overall"].interval == (0, 0)


def test_another_kind_of_model_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(CutlineError, match=r"needs a CLIP or SigLIP model, and .* is bert"):
        score(CAPTIONS, None, Settings(clip_model=str(tmp_path)))


@pytest.mark.real_model
def test_siglip_prefers_the_true_caption_and_scores_under_its_own_name(tmp_path):
    photo = Image.new("RGB", (300, 200), "white")
    ImageDraw.Draw(photo).ellipse((80, 30, 220, 170), "red")
    for name in ("true", "wrong"):
        photo.save(tmp_path / f"{name}.png")
    captions = {"true": "a red circle.", "wrong": "a dog on a beach."}
    scores = score(captions, None, Settings(clip_model="siglip", images=tmp_path))
    true, wrong = (image.scores["siglip_score"] for image in scores.per_image)
    assert list(scores.corpus) == ["siglip_score"]
    assert true > wrong + 0.1
